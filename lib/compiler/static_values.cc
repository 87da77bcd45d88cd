#include "compiler/static_values.h"

#include <vector>

#include "graph/builder.h"
#include "passes/specialize/specialize.h"

namespace jitc {

absl::StatusOr<GraphPtr> FoldStaticValues(const GraphPtr& graph, const CompileOptions& options) {
  if (options.static_values.empty()) return graph;
  JITC_RETURN_IF_ERROR(CheckStaticIndices(*graph, options));
  for (const auto& [index, value] : options.static_values) {
    if (!value) return MissingStaticValue(*graph, index);
  }
  JITC_ASSIGN_OR_RETURN(const std::vector<TensorType> types, ParameterTypes(*graph, options));

  Builder b(graph->name());
  Values arguments;
  for (size_t i = 0; i < types.size(); ++i) {
    const TensorType empty = {types[i].dtype, {0}};
    b.set_location(graph->parameters()[i].node->location);
    arguments.push_back(b.Parameter(options.static_values.contains(i) ? empty : types[i],
                                    graph->parameter_name(i)));
  }
  b.set_location({});
  for (const auto& [index, value] : options.static_values) arguments[index] = b.Constant(*value);
  return b.Finish(b.Call(graph, arguments));
}

absl::StatusOr<Specialized> SpecializeFor(const GraphPtr& graph, const CompileOptions& options,
                                          std::vector<int32_t>* to_fix) {
  JITC_ASSIGN_OR_RETURN(const GraphPtr folded, FoldStaticValues(graph, options));
  if (folded != graph)
    return Specialize(folded, folded->parameter_types(), options.variation, to_fix);
  JITC_ASSIGN_OR_RETURN(const std::vector<TensorType> types, ParameterTypes(*graph, options));
  return Specialize(graph, types, options.variation, to_fix);
}

absl::StatusOr<Literal> StaticValue(size_t parameter, const TensorType& type, const void* data,
                                    size_t size) {
  if (!type.is_static() || type.byte_size() != size) {
    return InvalidArgument("the value of parameter {} has {} bytes, which is not the size of a {}",
                           parameter, size, ToString(type));
  }
  return Literal::Copy(type, data);
}

absl::Status MissingStaticValue(const Graph& graph, size_t parameter) {
  return InvalidArgument("{} and static, but no value was given for it",
                         DescribeParameter(graph, parameter));
}

}  // namespace jitc

#include "compiler/aot/compile_ahead.h"

#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "llvm/ADT/StringRef.h"

#include "codegen/aot/library.h"
#include "compiler/aot/header.h"
#include "compiler/aot/names.h"
#include "compiler/backends.h"
#include "compiler/files.h"
#include "graph/exchanges.h"
#include "passes/rewriter.h"

namespace jitc::aot {
namespace {

// By target. The name of a better level sorts after that of a worse.
using Variants = std::map<std::string, std::shared_ptr<const Artifact>, std::greater<>>;

absl::Status RefuseCustomCalls(const Graph& graph) {
  absl::Status status;
  AnyNode(graph, [&](const Node& node) {
    if (node.op != Op::kCustomCall) return false;
    status = WithLocation(
        Unimplemented("{} cannot be compiled ahead of time",
                      ExchangeKindOf(node) ? "a channel, a collective or a rank" : "a custom call"),
        node.location);
    return true;
  });
  return status;
}

// One variant serves every size up to the bounds.
absl::StatusOr<CompileOptions> WithBoundedSizes(const Graph& graph, CompileOptions options) {
  JITC_RETURN_IF_ERROR(CheckDimIndices(graph, options));
  for (size_t i = 0; i < graph.parameters().size(); ++i) {
    if (options.static_values.contains(i)) continue;
    const TensorType& declared = graph.parameters()[i].type();
    const auto [given, is_new] = options.parameter_types.try_emplace(i, declared);
    if (!is_new) JITC_RETURN_IF_ERROR(CheckParameterType(graph, i, given->second));
    for (int axis = 0; axis < declared.rank(); ++axis) {
      int64_t& size = given->second.dims[axis];
      const auto bound = options.dim_bounds.find({i, axis});
      if (bound == options.dim_bounds.end()) {
        if (size != kUnknownDim) continue;
        return InvalidArgument("{}, and its dimension {} was given neither a size nor a bound",
                               DescribeParameter(graph, i), axis);
      }
      if (declared.dims[axis] != kUnknownDim) {
        return InvalidArgument("{}, so its dimension {} takes no bound",
                               DescribeParameter(graph, i), axis);
      }
      if (size > bound->second) {
        return InvalidArgument("{}, and the size {} is past its bound of {}",
                               DescribeParameter(graph, i), size, bound->second);
      }
      size = bound->second > 0 ? kUnknownDim : 0;
      if (size == kUnknownDim) options.variation.dims.push_back({0, bound->second});
    }
  }
  return options;
}

absl::StatusOr<Variants> CompileVariants(const Context& context, const GraphPtr& graph,
                                         std::string_view targets, const CompileOptions& options) {
  llvm::SmallVector<llvm::StringRef> listed;
  llvm::StringRef(targets).split(listed, ',');
  Variants variants;
  for (const llvm::StringRef written : listed) {
    const std::string_view target = written.trim();
    JITC_ASSIGN_OR_RETURN(const BackendChoice choice, ChooseBackend(target));
    if (choice.interprets()) return InvalidArgument("the target '{}' generates no code", target);
    JITC_ASSIGN_OR_RETURN(const auto artifact, context.Compile(graph, target, options));
    if (listed.size() > 1 && !artifact->architecture().starts_with("x86-64")) {
      return InvalidArgument("only levels of x86-64 can share a library, and '{}' is not one",
                             target);
    }
    variants.emplace(artifact->target, artifact);
  }
  return variants;
}

absl::Status Write(const std::string& folder, const std::string& name, std::string_view bytes) {
  const std::string path = fmt::format("{}/{}", folder, name);
  std::error_code error =
      llvm::sys::fs::create_directories(folder, /*IgnoreExisting=*/true, llvm::sys::fs::all_all);
  if (!error) error = WriteAtomically(path, bytes);
  return error ? Unavailable("cannot write '{}': {}", path, error.message()) : absl::OkStatus();
}

}  // namespace

absl::Status CompileAhead(const Context& context, const GraphPtr& graph, std::string_view targets,
                          const CompileOptions& options, const std::string& name,
                          const std::string& folder) {
  JITC_RETURN_IF_ERROR(CheckModelName(name));
  if (folder.empty()) return InvalidArgument("the output folder's path is empty");
  JITC_RETURN_IF_ERROR(RefuseCustomCalls(*graph));
  JITC_ASSIGN_OR_RETURN(const CompileOptions bounded, WithBoundedSizes(*graph, options));
  JITC_ASSIGN_OR_RETURN(const Variants compiled, CompileVariants(context, graph, targets, bounded));
  std::vector<const Artifact*> variants;
  variants.reserve(compiled.size());
  for (const auto& [target, artifact] : compiled) variants.push_back(artifact.get());

  JITC_ASSIGN_OR_RETURN(const auto library,
                        ComputeOnLargeStack([&] { return MakeLibrary(name, variants); }));
  JITC_RETURN_IF_ERROR(Write(folder, fmt::format("lib{}.a", name), library->getBuffer()));
  return Write(folder, name + ".h", MakeHeader(name, *graph, bounded, variants));
}

}  // namespace jitc::aot

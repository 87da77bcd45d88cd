#include "graph/custom_call.h"

#include "graph/exchanges.h"
#include "graph/shape_rules/shape_rules.h"

namespace jitc {
namespace {

absl::Status YieldListedTypes(ShapeRuleContext& c) {
  for (DimSpan rest = c.attrs.Ints(Attr::kResultTypes); !rest.empty();) {
    JITC_REQUIRE(rest.size() >= 2 && rest[0] >= 0 && rest[0] < kDTypeCount && rest[1] >= 0 &&
                     rest[1] <= std::ssize(rest) - 2,
                 "result_types is not a list of types");
    const DimSpan dims = rest.subspan(2, rest[1]);
    c.results.push_back({static_cast<DType>(rest[0]), Dims(dims.begin(), dims.end())});
    rest.remove_prefix(2 + dims.size());
  }
  return absl::OkStatus();
}

bool HoldsPairs(const TensorType& type) {
  return (type.dtype == DType::kF32 || type.dtype == DType::kF64) && type.rank() > 0 &&
         type.dims.back() == 2;
}

}  // namespace

absl::Status InferCustomCall(ShapeRuleContext& c) {
  const std::string& target = c.attrs.Text(Attr::kTarget);
  JITC_REQUIRE(!target.empty(), "the op needs a name to call");
  JITC_RETURN_IF_ERROR(YieldListedTypes(c));
  if (c.results.empty()) {
    return Unimplemented("@{} has no result, and a program has no side effects", target);
  }
  for (const TensorType& type : c.results) {
    if (type.is_static()) continue;
    return Unimplemented("@{} returns a {}, but every dimension must be known", target,
                         ToString(type));
  }
  const int64_t inputs = std::ssize(c.operands);
  int64_t previous = -1;
  for (const int64_t i : c.attrs.Ints(Attr::kComplexArrays)) {
    JITC_REQUIRE(i > previous && i < inputs + std::ssize(c.results) &&
                     HoldsPairs(i < inputs ? c.type(i) : c.results[i - inputs]),
                 "complex_arrays must list arrays of pairs in order, but has {}", i);
    previous = i;
  }
  const std::optional<ExchangeKind> kind = ExchangeKindOf(target);
  if (!kind) return absl::OkStatus();
  return CheckExchange(*kind, c.attrs.Text(Attr::kConfig), c.operands, c.results);
}

Attribute ResultTypesAttribute(absl::Span<const TensorType> types) {
  Dims list;
  for (const TensorType& type : types) {
    list.insert(list.end(), {static_cast<int64_t>(type.dtype), type.rank()});
    list.insert(list.end(), type.dims.begin(), type.dims.end());
  }
  return {Attr::kResultTypes, list};
}

CallSite CallSiteOf(const Node& node) {
  CallSite site = {.target = node.attrs.Text(Attr::kTarget),
                   .config = node.attrs.Text(Attr::kConfig),
                   .outputs = {node.types.begin(), node.types.end()}};
  for (const Value operand : node.operands) site.inputs.push_back(operand.type());
  for (const size_t i : node.attrs.Ints(Attr::kComplexArrays)) {
    TensorType& type =
        i < site.inputs.size() ? site.inputs[i] : site.outputs[i - site.inputs.size()];
    type.dtype = type.dtype == DType::kF32 ? DType::kC64 : DType::kC128;
    type.dims.pop_back();
  }
  return site;
}

}  // namespace jitc

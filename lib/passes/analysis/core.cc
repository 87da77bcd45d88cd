#include "passes/analysis/core.h"

#include <string_view>

#include "absl/algorithm/container.h"

#include "passes/analysis/folding.h"
#include "passes/rewriter.h"

namespace jitc {
namespace {

bool IsCoreOp(const Node& node) {
  if (node.op == Op::kBitcastConvert)
    return SizeOf(node.type().dtype) == SizeOf(node.operand(0).dtype());
  return node.op == Op::kShapeAssertion ||
         (!node.info().Has(kDecomposed) && !node.info().Has(kDynamicShape));
}

absl::Status Unsupported(const Node& node, std::string_view circumstance) {
  return WithLocation(Unimplemented("{} is not supported{}", Name(node.op), circumstance),
                      node.location);
}

absl::Status CheckScalarRegion(const Node& owner) {
  for (int i = 0; i < owner.result_count(); ++i) {
    if (owner.types[i].dtype != owner.operand(i).dtype()) {
      return Unsupported(owner, " with a combiner of another element type");
    }
  }
  for (const Node& node : owner.regions[0]->nodes()) {
    if (IsScalarOp(node)) continue;
    return WithLocation(
        Unsupported(node,
                    fmt::format(" inside a {}, whose region must be elementwise ops on scalars",
                                Name(owner.op))),
        owner.location);
  }
  return absl::OkStatus();
}

absl::Status CheckNode(const Node& node) {
  if (!IsCoreOp(node)) return Unsupported(node, " in this form");
  for (const TensorType& type : node.types) {
    if (!type.is_static()) return Unsupported(node, " with unknown dimensions");
    if (IsNarrow(type.dtype)) return Unsupported(node, " on narrow types");
    if (IsComplex(type.dtype)) return Unsupported(node, " on complex numbers");
  }
  if (node.op == Op::kCustomCall) return absl::OkStatus();
  const auto is_empty = [](const TensorType& type) { return type.element_count() == 0; };
  if (absl::c_any_of(node.operands, [&](Value x) { return is_empty(x.type()); }) ||
      (node.op != Op::kParameter && node.op != Op::kConstant &&
       absl::c_any_of(node.types, is_empty))) {
    return Unsupported(node, " on empty arrays");
  }
  if (node.regions.empty() || node.info().Has(kControlFlow)) return absl::OkStatus();
  return CheckScalarRegion(node);
}

}  // namespace

absl::Status CheckIsCore(const Graph& graph) {
  absl::Status status;
  AnyNode(graph, [&](const Node& node) {
    status = CheckNode(node);
    return !status.ok();
  });
  return status;
}

}  // namespace jitc

// Constants that are not given as a dense array.
#include "formats/stablehlo/expansions/expansion.h"
#include "formats/stablehlo/syntax.h"

namespace jitc::stablehlo {
namespace {

Values ExpandScalar(Builder& b, const ExpansionSource& source) {
  if (const auto* literal = FindAs<Literal>(source.attrs, "value")) return {b.Constant(*literal)};
  const auto* integer = FindAs<int64_t>(source.attrs, "value");
  if (integer == nullptr) return source.Needs(b, "its value to be a number");
  return {b.SplatInt({source.result.dtype}, *integer)};
}

Values ExpandConstantLike(Builder& b, const ExpansionSource& source) {
  return {b.BroadcastLike(ExpandScalar(b, source)[0], source.operands[0])};
}

// A scatter into zeros, so that a short text never takes much memory to read.
Values ExpandSparse(Builder& b, const ExpansionSource& source, AttrDictionary parts) {
  const auto* positions = FindAs<Literal>(parts, kSparsePositions);
  const auto* values = FindAs<Literal>(parts, kSparseValues);
  if (positions == nullptr || values == nullptr || !source.result.is_static()) {
    return source.Needs(b, "a dense or sparse value of static shape");
  }
  const DType dtype = source.result.dtype;
  Builder replace;
  replace.Parameter({dtype});
  const absl::StatusOr<GraphPtr> combiner = replace.Finish({replace.Parameter({dtype})});
  if (!combiner.ok()) return {b.Fail(combiner.status())};
  const Value zeros = b.Splat({dtype, {source.result.element_count()}}, 0);
  const Value flat = b.Apply(
      Op::kScatter, {zeros, b.Constant(*positions), b.Constant(*values)},
      {{Attr::kCollapsedDims, Dims{0}}, {Attr::kIndexMap, Dims{0}}, {Attr::kIndexVectorDim, 1}},
      {*combiner});
  return {b.Reshape(flat, source.result.dims)};
}

constexpr Expansion kExpansions[] = {
    {"chlo.constant_like", ExpandConstantLike, 1},
};

}  // namespace

Values ExpandOtherConstant(Builder& b, const ExpansionSource& source) {
  const auto* sparse = FindAs<AttrDictionary>(source.attrs, "value");
  return sparse != nullptr ? ExpandSparse(b, source, *sparse) : ExpandScalar(b, source);
}

absl::Span<const Expansion> ConstantExpansions() { return kExpansions; }

}  // namespace jitc::stablehlo

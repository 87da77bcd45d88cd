#include "passes/attention.h"

#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "llvm/ADT/STLExtras.h"

#include "graph/dims.h"
#include "graph/extents.h"
#include "graph/size.h"
#include "passes/analysis/folding.h"
#include "passes/analysis/layout.h"
#include "passes/decompose/scalar_regions.h"
#include "passes/rewriter.h"
#include "passes/simplify/dead_code.h"

namespace jitc {
namespace {

using enum Attr;

constexpr double kLeast = -std::numeric_limits<double>::infinity();
// Anything smaller leaves most lanes of a vector idle.
constexpr int64_t kMinKeys = 16;
constexpr int64_t kMinHeadSize = 8;

bool IsSplatOf(Value x, double number) {
  const Literal* splat = SplatOf(x);
  return splat != nullptr && splat->FloatAt(0) == number;
}

Value Unreshaped(Value x) {
  while (x.DefinedBy(Op::kReshape) || x.DefinedBy(Op::kPrefix)) x = x.node->operand(0);
  return x;
}

// An array whose rows along some axis are `length` long, and neutral from there on.
struct Rows {
  Value array;
  Size length;

  bool Are(Value x, const Size& size) const {
    return Unreshaped(array) == Unreshaped(x) && length == size;
  }
};

Rows RowsOf(Value x, int64_t axis, double neutral) {
  const Node* mask = x.DefinedBy(Op::kSplice);
  if (mask != nullptr && mask->attrs.Int(kDimension) == axis &&
      IsSplatOf(mask->operand(1), neutral))
    return {mask->operand(0), SizesOf(*mask)[0]};
  return {x, x.dims()[axis]};
}

Rows RowsOf(const Node& reduce, double neutral) {
  return RowsOf(reduce.operand(0), reduce.attrs.Ints(kDimensions)[0], neutral);
}

// Of an array with one element for each row of `x`, along the axes of `x`.
Dims RowStrides(Value x, int64_t axis) {
  Dims dims = x.dims();
  dims[axis] = 1;
  return DenseStrides(dims);
}

// The axis of `x` that is this one of `reshaped`.
std::optional<int64_t> SameAxis(Value x, Value reshaped, int64_t axis) {
  const Dims strides = RowMajorStrides(x.dims());
  const int64_t stride = RowMajorStrides(reshaped.dims())[axis];
  for (int64_t d = 0; d < x.rank(); ++d) {
    if (x.dims()[d] == reshaped.dims()[axis] && strides[d] == stride) return d;
  }
  return std::nullopt;
}

// Whether each element of `x` is computed from one of a product with short sums.
bool ComesFromProduct(Value x, int& budget) {
  const Node& node = *x.node;
  if (node.op == Op::kDotGeneral) {
    int64_t depth = 1;
    for (const int64_t d : node.attrs.Ints(kLhsContracting)) depth *= node.operand(0).dims()[d];
    return depth >= kMinHeadSize && depth <= kMaxHeadSize;
  }
  const bool keeps_elements = node.info().Has(kElementwise) || node.op == Op::kReshape ||
                              node.op == Op::kTranspose || node.op == Op::kSplice ||
                              node.op == Op::kPrefix;
  if (!keeps_elements || budget == 0) return false;
  --budget;
  return absl::c_any_of(node.operands,
                        [&](Value operand) { return ComesFromProduct(operand, budget); });
}

struct Match {
  const Node* product;
  int side;                        // Its operand that is the softmax.
  Value scores;                    // With -infinity past the end of each row.
  bool has_length = false;         // Then they are a kSplice.
  Dims dims;                       // Of the softmax.
  std::vector<const Node*> moves;  // From the product's operand back to the softmax.

  const Dims& Axes(Attr left, Attr right, bool of_scores) const {
    return product->attrs.Ints((side == 0) == of_scores ? left : right);
  }
  const Dims& batching(bool of_scores) const { return Axes(kLhsBatching, kRhsBatching, of_scores); }
  const Dims& contracting(bool of_scores) const {
    return Axes(kLhsContracting, kRhsContracting, of_scores);
  }
  Value values() const { return product->operand(1 - side); }
};

class Matcher {
 public:
  explicit Matcher(const Graph& graph) : uses_(CountUses(graph)) {}

  // `last` is the product, or the division that follows it.
  std::optional<Match> EndingAt(const Node& last) const {
    const bool divides_last = last.op == Op::kDivide && IsUsedOnce(last.operand(0));
    const Node* product = divides_last ? last.operand(0).node : &last;
    if (product->op != Op::kDotGeneral || product->attrs.Ints(kLhsContracting).size() != 1 ||
        !IsFloat(product->type().dtype) || SizeOf(product->type().dtype) > 4) {
      return std::nullopt;
    }
    for (const int side : {0, 1}) {
      Match match{product, side};
      if (HasUsefulShape(match) && FindScores(match, divides_last ? last.operand(1) : Value()))
        return match;
    }
    return std::nullopt;
  }

 private:
  bool IsUsedOnce(Value x) const { return uses_[x.id()] == 1; }

  static bool HasUsefulShape(const Match& match) {
    const Value values = match.values();
    int64_t width = 1;
    for (const int64_t d :
         OtherDims(values.rank(), match.batching(false), match.contracting(false)))
      width *= values.dims()[d];
    return IsFloat(values.dtype()) && SizeOf(values.dtype()) <= 4 && width >= kMinHeadSize &&
           width <= kMaxHeadSize && values.dims()[match.contracting(false)[0]] >= kMinKeys;
  }

  // The reduction that `spread` has with these strides, if it is over an array's rows like those of
  // `x`.
  const Node* RowReduction(Value spread, DimSpan strides, Op combiner, double neutral, Value x,
                           int64_t axis) const {
    const Layout layout = LayoutOf(spread);
    const Node* reduce = layout.source.DefinedBy(Op::kReduce);
    if (reduce == nullptr || reduce->result_count() != 1) return nullptr;
    const std::optional<int64_t> own_axis = SameAxis(reduce->operand(0), x, axis);
    const bool matches = own_axis && reduce->attrs.Ints(kDimensions) == Dims{*own_axis} &&
                         DimSpan(layout.strides) == strides && IsUsedOnce(layout.source) &&
                         decompose::SoleOp(*reduce->regions[0]) == combiner &&
                         IsSplatOf(reduce->operand(1), neutral);
    return matches ? reduce : nullptr;
  }

  // RowStrides of the softmax, along the axes of the product.
  static Dims RowStridesInProduct(const Match& match) {
    const Value softmax = match.product->operand(match.side);
    const Dims own = RowStrides(softmax, match.contracting(true)[0]);
    const Dims& batching = match.batching(true);
    const Dims rows = OtherDims(softmax.rank(), batching, match.contracting(true));
    Dims strides(match.product->rank(), 0);
    const size_t first_row = match.side == 0 ? batching.size() : strides.size() - rows.size();
    for (size_t d = 0; d < batching.size(); ++d) strides[d] = own[batching[d]];
    for (size_t d = 0; d < rows.size(); ++d) strides[first_row + d] = own[rows[d]];
    return strides;
  }

  // Walks back from the product. `divisor` is null unless the product is divided by it.
  bool FindScores(Match& match, Value divisor) const {
    int64_t axis = match.contracting(true)[0];
    auto [x, length] = RowsOf(match.product->operand(match.side), axis, 0);
    Dims strides;
    if (divisor) {
      strides = RowStridesInProduct(match);
    } else {
      if (!IsUsedOnce(match.product->operand(match.side))) return false;
      while (IsUsedOnce(x) && IsFloat(x.dtype()) && !x.DefinedBy(Op::kDivide)) {
        if (x.DefinedBy(Op::kReshape) || x.DefinedBy(Op::kTranspose)) {
          const std::optional<int64_t> before = x.DefinedBy(Op::kReshape)
                                                    ? SameAxis(x.node->operand(0), x, axis)
                                                    : x.node->attrs.Ints(kDimensions)[axis];
          if (!before) return false;
          axis = *before;
          match.moves.push_back(x.node);
        } else if (!x.DefinedBy(Op::kConvert) && !x.DefinedBy(Op::kPrefix)) {
          return false;
        }
        x = x.node->operand(0);
      }
      if (!IsUsedOnce(x) || !x.DefinedBy(Op::kDivide)) return false;
      divisor = x.node->operand(1);
      x = x.node->operand(0);
      strides = RowStrides(x, axis);
    }
    if (x.dtype() != DType::kF32 || !x.DefinedBy(Op::kExponential) || uses_[x.id()] > 2)
      return false;
    const Node* sum = RowReduction(divisor, strides, Op::kAdd, 0, x, axis);
    const Node* difference = x.node->operand(0).DefinedBy(Op::kSubtract);
    if (sum == nullptr || difference == nullptr || !RowsOf(*sum, 0).Are(x, length)) return false;
    const Node* peak =
        RowReduction(difference->operand(1), RowStrides(x, axis), Op::kMaximum, kLeast, x, axis);
    if (peak == nullptr || !RowsOf(*peak, kLeast).Are(difference->operand(0), length)) return false;
    match.scores = peak->operand(0);
    match.dims = x.dims();
    match.has_length = !length.is_constant();
    int budget = 64;
    return ComesFromProduct(match.scores, budget);
  }

  const std::vector<int> uses_;
};

Value BuildAttention(Builder& b, const Match& match, const ValueMap& values) {
  const TensorType& type = match.product->type();
  Value scores = values[match.scores];
  const Size length = match.has_length ? SizesOf(*scores.node)[0] : kMinKeys;
  scores = b.Reshape(scores, match.dims);
  for (const Node* move : llvm::reverse(match.moves)) scores = b.Clone(*move, {scores}, {})[0];
  Value result = b.Apply(Op::kAttention, {scores, b.Convert(values[match.values()], DType::kF32)},
                         {{kDType, type.dtype},
                          {kLhsBatching, match.batching(true)},
                          {kRhsBatching, match.batching(false)},
                          {kLhsContracting, match.contracting(true)},
                          {kRhsContracting, match.contracting(false)}});
  if (match.side == 1) {
    const auto batch = std::ssize(match.batching(true));
    Dims order = Sequence(0, type.rank());
    std::rotate(order.begin() + batch, order.begin() + scores.rank() - 1, order.end());
    result = b.Transpose(result, order);
  }
  if (length.min() > 0) return result;
  // Without keys the product is an empty sum, whereas the softmax of their stand-ins is NaN.
  const Value count = AddWithSizes(b, Op::kSize, {}, {length});
  const Value has_keys = b.Compare(Direction::kGt, count, b.SplatInt(count.type(), 0));
  return b.Select(b.BroadcastInDim(has_keys, type.dims, {}), result, b.Splat(type, 0));
}

}  // namespace

absl::StatusOr<GraphPtr> FindAttention(const GraphPtr& graph) {
  const auto has = [&](Op op) {
    return AnyNode(*graph, [&](const Node& node) { return node.op == op; });
  };
  if (!has(Op::kExponential) || !has(Op::kDotGeneral)) return graph;

  const Matcher matcher(*graph);
  Builder b(graph->name());
  ValueMap values(*graph);
  RegionRewriter regions(FindAttention);
  const Values parameters = CopyParameters(b, *graph);
  for (size_t i = 0; i < parameters.size(); ++i) values[graph->parameters()[i]] = parameters[i];
  bool has_found = false;
  for (const Node& node : graph->nodes()) {
    b.set_location(node.location);
    if (const std::optional<Match> match = b.ok() ? matcher.EndingAt(node) : std::nullopt) {
      values[node.result()] = BuildAttention(b, *match, values);
      has_found = true;
    } else if (node.op != Op::kParameter) {
      values.SetResults(
          node, b.Clone(node, std::as_const(values)[node.operands], regions.Regions(b, node)));
    }
  }
  JITC_ASSIGN_OR_RETURN(GraphPtr found, b.Finish(std::as_const(values)[graph->results()]));
  return has_found ? RemoveDeadCode(found) : found;
}

}  // namespace jitc

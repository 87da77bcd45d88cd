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

// An array whose rows along some axis are `length` long, and neutral from there on.
struct Rows {
  Value array;
  int64_t axis;
  Size length;
};

Rows RowsOf(Value x, int64_t axis, double neutral) {
  const Node* mask = x.DefinedBy(Op::kSplice);
  if (mask != nullptr && mask->attrs.Int(kDimension) == axis &&
      IsSplatOf(mask->operand(1), neutral) && !SizesOf(*mask)[0].is_constant())
    return {mask->operand(0), axis, SizesOf(*mask)[0]};
  return {x, axis, x.dims()[axis]};
}

// Of an array with one element for each row of `x`, along the axes of `x`.
Dims RowStrides(Value x, int64_t axis) {
  Dims dims = x.dims();
  dims[axis] = 1;
  return DenseStrides(dims);
}

// If `x` and `y` have the same rows in any order: the RowStrides of `y`, along the axes of `x`.
std::optional<Dims> MatchRows(const Rows& x, const Rows& y) {
  const Layout own = LayoutOf(x.array), other = LayoutOf(y.array);
  const Dims &dims = x.array.dims(), &other_dims = y.array.dims();
  if (own.source != other.source || x.length != y.length || Product(dims) != Product(other_dims) ||
      dims[x.axis] != other_dims[y.axis] || own.strides[x.axis] != other.strides[y.axis]) {
    return std::nullopt;
  }
  if (own.strides == DenseStrides(dims) && other.strides == DenseStrides(other_dims))
    return RowStrides(x.array, x.axis);
  Dims strides(dims.size(), 0);
  for (size_t d = 0; d < dims.size(); ++d) {
    if (dims[d] == 1) continue;
    const size_t same = absl::c_find(other.strides, own.strides[d]) - other.strides.begin();
    if (own.strides[d] == 0 || same == other_dims.size() || other_dims[same] != dims[d])
      return std::nullopt;
    strides[d] = RowStrides(y.array, y.axis)[same];
  }
  return strides;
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

// Whether each element of `x` is computed from one of a product with short sums, and if
// `needs_mask`, by way of an op that may mask it.
bool ComesFromProduct(Value x, bool needs_mask, int& budget) {
  const Node& node = *x.node;
  if (node.op == Op::kDotGeneral) {
    int64_t depth = 1;
    for (const int64_t d : node.attrs.Ints(kLhsContracting)) depth *= node.operand(0).dims()[d];
    return !needs_mask && depth >= kMinHeadSize && depth <= kMaxHeadSize;
  }
  const bool keeps_elements =
      node.info().Has(kElementwise) || node.op == Op::kReshape || node.op == Op::kTranspose ||
      node.op == Op::kSplice || node.op == Op::kPrefix ||
      (node.op == Op::kBroadcastInDim && Product(node.dims()) == Product(node.operand(0).dims()));
  if (!keeps_elements || budget == 0) return false;
  --budget;
  needs_mask &= node.op != Op::kSelect && node.op != Op::kAdd && node.op != Op::kMulAdd;
  return absl::c_any_of(
      node.operands, [&](Value operand) { return ComesFromProduct(operand, needs_mask, budget); });
}

struct Match {
  const Node* product;
  int side;  // Its operand that is the softmax.
  Value scores;
  int64_t axis = 0;                // Of the keys among the scores.
  Value masked;                    // If the number of keys varies, a kSplice at that size.
  std::vector<const Node*> moves;  // From the product's operand back to the softmax.

  const Dims& Axes(Attr left, Attr right, bool of_scores) const {
    return product->attrs.Ints((side == 0) == of_scores ? left : right);
  }
  const Dims& batching(bool of_scores) const { return Axes(kLhsBatching, kRhsBatching, of_scores); }
  const Dims& contracting(bool of_scores) const {
    return Axes(kLhsContracting, kRhsContracting, of_scores);
  }
  Value values() const { return product->operand(1 - side); }
  // The queries in a batch, or the elements in a value.
  int64_t FreeCount(bool of_scores) const {
    const Value x = of_scores ? product->operand(side) : values();
    int64_t count = 1;
    for (const int64_t d : OtherDims(x.rank(), batching(of_scores), contracting(of_scores)))
      count *= x.dims()[d];
    return count;
  }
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
    const int64_t width = match.FreeCount(false);
    return IsFloat(values.dtype()) && SizeOf(values.dtype()) <= 4 && width >= kMinHeadSize &&
           width <= kMaxHeadSize && values.dims()[match.contracting(false)[0]] >= kMinKeys;
  }

  // The reduction of `rows` that `spread` has for each of them. `spread` has their shape, or if
  // there is a `product`, that of its result.
  const Node* RowReduction(Value spread, const Rows& rows, Op combiner, double neutral,
                           const Match* product = nullptr) const {
    const Layout layout = LayoutOf(spread);
    const Node* reduce = layout.source.DefinedBy(Op::kReduce);
    if (reduce == nullptr || reduce->result_count() != 1 || !IsUsedOnce(layout.source) ||
        reduce->attrs.Ints(kDimensions).size() != 1 ||
        decompose::SoleOp(*reduce->regions[0]) != combiner ||
        !IsSplatOf(reduce->operand(1), neutral)) {
      return nullptr;
    }
    std::optional<Dims> strides =
        MatchRows(rows, RowsOf(reduce->operand(0), reduce->attrs.Ints(kDimensions)[0], neutral));
    if (strides && product != nullptr) strides = AlongProduct(*product, *strides);
    return strides == layout.strides ? reduce : nullptr;
  }

  // Takes strides along the axes of the softmax.
  static Dims AlongProduct(const Match& match, const Dims& own) {
    const Value softmax = match.product->operand(match.side);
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
    const Rows weights = RowsOf(match.product->operand(match.side), axis, 0);
    Value x = weights.array;
    const Match* divided = divisor ? &match : nullptr;
    if (!divisor) {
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
    }
    if (x.dtype() != DType::kF32 || !x.DefinedBy(Op::kExponential) || uses_[x.id()] > 2)
      return false;
    const Node* difference = x.node->operand(0).DefinedBy(Op::kSubtract);
    if (difference == nullptr ||
        RowReduction(divisor, {x, axis, weights.length}, Op::kAdd, 0, divided) == nullptr)
      return false;
    match.scores = difference->operand(0);
    match.axis = axis;
    const Node* peak = RowReduction(difference->operand(1), {match.scores, axis, weights.length},
                                    Op::kMaximum, kLeast);
    if (peak == nullptr) return false;
    if (!weights.length.is_constant()) match.masked = peak->operand(0);
    int budget = 64;
    // A single query does not repay packing the keys, unless it can skip some.
    return ComesFromProduct(match.scores, /*needs_mask=*/match.FreeCount(true) == 1, budget);
  }

  const std::vector<int> uses_;
};

Value BuildAttention(Builder& b, const Match& match, const ValueMap& values) {
  const TensorType& type = match.product->type();
  Value scores = values[match.scores];
  const Size length = match.masked ? SizesOf(*values[match.masked].node)[0] : kMinKeys;
  if (match.masked) scores = Splice(b, scores, match.axis, length, b.Splat(scores.type(), kLeast));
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

// Reductions, sorts and control flow.
#include <optional>
#include <vector>

#include "absl/algorithm/container.h"

#include "graph/dims.h"
#include "passes/analysis/folding.h"
#include "passes/analysis/reduction_order.h"
#include "passes/analysis/trip_count.h"
#include "passes/rewriter.h"
#include "passes/simplify/dead_code.h"
#include "passes/simplify/rules.h"
#include "reference/interpreter.h"

namespace jitc {
namespace {

// The axis along which each window runs from one end of the array to its own position, if it has
// no extent along the others.
std::optional<int64_t> CumulativeAxis(const Node& node) {
  const Attributes& attrs = node.attrs;
  std::optional<int64_t> found;
  for (int64_t i = 0; i < node.rank(); ++i) {
    const int64_t size = attrs.Ints(Attr::kSizes)[i];
    const int64_t low = attrs.Ints(Attr::kPaddingLow)[i];
    const int64_t high = attrs.Ints(Attr::kPaddingHigh)[i];
    for (Attr key : {Attr::kStrides, Attr::kBaseDilations, Attr::kWindowDilations}) {
      if (attrs.Ints(key)[i] != 1) return std::nullopt;
    }
    if (low + high != size - 1 || (low != 0 && high != 0)) return std::nullopt;
    if (size == 1) continue;
    if (found || size < node.dims()[i]) return std::nullopt;
    found = i;
  }
  return found;
}

// Whether the initial values combine with themselves to themselves, so that it does not matter how
// many copies of them a window's padding adds.
bool HasIdempotentInits(const Node& node) {
  const int count = node.result_count();
  std::vector<Literal> twice;
  for (int i = 0; i < 2 * count; ++i) {
    const Literal* init = ConstantOf(node.operand(count + i % count));
    if (init == nullptr) return false;
    twice.push_back(*init);
  }
  const absl::StatusOr<std::vector<Literal>> combined = Interpret(*node.regions[0], twice);
  return combined.ok() && absl::c_equal(*combined, absl::MakeSpan(twice).first(count));
}

// A reverse scan meets the elements last to first, so it gets the combiner with its arguments
// exchanged. That puts the initial values last, where a window has them as padding; it also has
// them first. A window that is exactly the whole row has no padding, and is a plain reduction.
Values SuffixesInOrder(Builder& b, const Node& node, int64_t axis) {
  const int count = node.result_count();
  const Dims& dims = node.dims();
  const ValueSpan inputs = ValueSpan(node.operands).first(count);
  const ValueSpan inits = ValueSpan(node.operands).last(count);
  Builder mirror;
  Values exchanged = CopyParameters(mirror, *node.regions[0]);
  absl::c_rotate(exchanged, exchanged.begin() + count);
  const absl::StatusOr<GraphPtr> mirrored =
      mirror.Finish(mirror.Inline(*node.regions[0], exchanged));
  if (!mirrored.ok()) return {};

  Values arguments;
  for (const Value init : inits) arguments.push_back(b.BroadcastInDim(init, dims, {}));
  absl::c_copy(b.Add(Op::kScan, node.operands, {{Attr::kDimension, axis}, {Attr::kReverse, true}},
                     {*mirrored}),
               std::back_inserter(arguments));
  Values results = ApplyToElements(b, *node.regions[0], arguments);
  if (node.attrs.Ints(Attr::kSizes)[axis] > dims[axis]) return results;

  const Values wholes = b.Reduce(inputs, inits, {axis}, node.regions[0]);
  const TensorType positions = {DType::kI64, dims};
  const Value is_first =
      b.Compare(Direction::kEq, b.Iota(positions, axis), b.SplatInt(positions, 0));
  for (int i = 0; i < count; ++i) {
    results[i] = b.Select(
        is_first, b.BroadcastInDim(wholes[i], dims, OtherDims(node.rank(), {axis})), results[i]);
  }
  return results;
}

// A few rounds of elementwise work on large arrays, as in a counter-based random generator, fuse
// into one pass over memory once they are unrolled. Small state stays in registers as it is.
bool IsWorthUnrolling(const Node& loop, int64_t trips) {
  constexpr int64_t kMaxTrips = 8;
  constexpr int64_t kMaxUnrolledNodes = 512;
  const auto is_large = [](const TensorType& type) { return type.element_count() > 4096; };
  const Graph& body = *loop.regions[1];
  if (trips > kMaxTrips || body.nesting_depth() > 1 || absl::c_none_of(loop.types, is_large)) {
    return false;
  }
  const absl::StatusOr<GraphPtr> live = RemoveDeadCode(loop.regions[1]);
  if (!live.ok() || trips * (*live)->expanded_size() > kMaxUnrolledNodes) return false;
  return absl::c_all_of((*live)->nodes(), [&](const Node& node) {
    if (node.info().Has(kElementwise) || node.operands.empty()) return true;
    return absl::c_none_of(node.operands, [&](Value x) { return is_large(x.type()); }) &&
           node.info().Has(kDataMovement);
  });
}

}  // namespace

bool HasPlainCombiner(const Node& node) {
  for (int i = 0; i < node.result_count(); ++i) {
    if (node.types[i].dtype != node.operand(i).dtype()) return false;
  }
  return IsSimpleScalarRegion(*node.regions[0]);
}

Values ApplyToElements(Builder& b, const Graph& region, ValueSpan arrays) {
  return Replay(b, region, arrays, [&](const Node& node, ValueSpan operands) -> Values {
    if (node.op != Op::kConstant) return b.Clone(node, operands);
    return {b.Constant(node.attrs.literal().WithType({node.type().dtype, arrays[0].dims()}))};
  });
}

// reduce(x, init) over dimensions of size 1 => combiner(init, x).
Values SimplifyReduce(Builder& b, const Node& node) {
  const Dims& dims = node.dims();
  if (Product(dims) != node.operand(0).type().element_count() || !HasPlainCombiner(node)) return {};
  const int count = node.result_count();
  Values arrays(2 * count);
  for (int i = 0; i < count; ++i) {
    arrays[i] = b.BroadcastInDim(node.operand(count + i), dims, {});
    arrays[count + i] = b.Reshape(node.operand(i), dims);
  }
  return ApplyToElements(b, *node.regions[0], arrays);
}

// A cumulative reduce_window => a scan, in linear time.
Values SimplifyReduceWindow(Builder& b, const Node& node) {
  const std::optional<int64_t> axis = CumulativeAxis(node);
  if (!axis || !HasPlainCombiner(node) || !HasIdempotentInits(node)) return {};
  const bool reverse = node.attrs.Ints(Attr::kPaddingHigh)[*axis] > 0;
  if (reverse && DependsOnOrder(node)) return SuffixesInOrder(b, node, *axis);
  return b.Add(Op::kScan, node.operands, {{Attr::kDimension, *axis}, {Attr::kReverse, reverse}},
               node.regions);
}

// Rows of one element are sorted.
Values SimplifySort(Builder& /*b*/, const Node& node) {
  return node.dims()[node.attrs.Int(Attr::kDimension)] == 1 ? node.operands : Values();
}

// A case whose branch is known => that branch. An index out of range picks the last.
Values SimplifyCase(Builder& b, const Node& node) {
  const Literal* index = ConstantOf(node.operand(0));
  const uint64_t last = node.regions.size() - 1;
  if (index == nullptr && last > 0) return {};
  const uint64_t chosen = index != nullptr && index->BitsAt(0) < last ? index->BitsAt(0) : last;
  return b.Inline(*node.regions[chosen], ValueSpan(node.operands).subspan(1));
}

// A short loop => straight code. State that a loop only passes on => the operand.
Values SimplifyWhile(Builder& b, const Node& node) {
  const std::optional<int64_t> trips = TripCount(node);
  Values results = node.operands;
  if (trips && (*trips <= 1 || IsWorthUnrolling(node, *trips))) {
    for (int64_t i = 0; i < *trips; ++i) results = b.Inline(*node.regions[1], results);
    return results;
  }
  for (int i = 0; i < node.result_count(); ++i) {
    if (!IsLoopInvariant(node, i)) results[i] = node.result(i);
  }
  return results;
}

}  // namespace jitc

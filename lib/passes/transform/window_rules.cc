// The derivatives of reduce_window, other than that of a sum.
#include <utility>

#include "absl/algorithm/container.h"

#include "passes/analysis/reduction_order.h"
#include "passes/specialize/shape_values.h"
#include "passes/transform/rules.h"
#include "reference/interpreter.h"

namespace jitc::transform {
namespace {

bool IsPlain(const Window& w) { return w.base_dilation.Is(1) && w.dilation.Is(1); }
bool IsKnown(const Window& w) {
  return AreKnown({w.size, w.stride, w.base_dilation, w.dilation, w.low, w.high});
}
bool IsTrivial(const Window& w) {
  return IsPlain(w) && w.size.Is(1) && w.stride.Is(1) && w.low.Is(0) && w.high.Is(0);
}

// Then it does not matter how many copies of them the padding adds.
bool HasIdempotentInits(const Site& s) {
  const size_t count = s.y.size();
  std::vector<Literal> twice;
  for (size_t i = 0; i < 2 * count; ++i) {
    const std::optional<Literal> init = ShapeValues().Evaluate(s.x[count + i % count]);
    if (!init) return false;
    twice.push_back(*init);
  }
  const absl::StatusOr<std::vector<Literal>> combined = Interpret(*s.node.regions[0], twice);
  return combined.ok() && absl::c_equal(*combined, Part(twice, 0, count));
}

// JAX writes cumulative ops as windows that reach one end of an axis from every element.
std::optional<int64_t> CumulativeAxis(const Site& s, const Windows& windows) {
  const int64_t axis = absl::c_find_if_not(windows, IsTrivial) - windows.begin();
  if (absl::c_count_if(windows, IsTrivial) + 1 != std::ssize(windows)) return std::nullopt;
  const Window& w = windows[axis];
  const bool has_one_end = w.high.Is(0) || (w.low.Is(0) && !DependsOnOrder(s.node));
  if (!IsPlain(w) || !w.stride.Is(1) || !has_one_end || !HasIdempotentInits(s)) return std::nullopt;
  const Quantity missed = Larger(LengthOf(s.x[0], axis) - w.size, 0);
  const Quantity extra = w.low + w.high + 1 - w.size;
  if (w.size.is_known()) return missed.Is(0) && extra.Is(0) ? std::optional(axis) : std::nullopt;
  s.b.Add(Op::kShapeAssertion, {(missed.Scalar(s.b) == 0) & (extra.Scalar(s.b) == 0)},
          {{Attr::kMessage, std::string("a window of unknown size has no derivative, unless it "
                                        "is a sum or a cumulative op")}});
  return axis;
}

// Each window that is more than one element becomes a new last axis.
Term Unfold(Term x, Term padding, const Windows& windows) {
  for (int64_t axis = 0; axis < std::ssize(windows) && x.builder().ok(); ++axis) {
    const Window& w = windows[axis];
    if (IsTrivial(w)) continue;
    Quantities low(x.rank()), high(x.rank()), interior(x.rank());
    low[axis] = w.low;
    high[axis] = w.high;
    interior[axis] = w.base_dilation - 1;
    x = PadBy(x, padding, low, high, interior);
    if (!x.builder().ok()) break;
    Quantities starts(x.rank()), limits = ShapeOf(x), strides(x.rank(), 1);
    const Quantity room = limits[axis] - (w.size - 1) * w.dilation;
    strides[axis] = w.stride;
    Terms taps;
    for (int64_t tap = 0; tap < w.size.known(); ++tap) {
      starts[axis] = w.dilation * tap;
      limits[axis] = starts[axis] + room;
      taps.push_back(InsertAxis(Cut(x, starts, limits, strides), x.rank()));
    }
    x = Concatenate(taps, x.rank());
  }
  return x;
}

}  // namespace

GraphPtr PoolingSelector(const Site& s) {
  const DType dtype = s.x[0].dtype();
  const bool is_maximum = s.combiner() == Op::kMaximum;
  if ((!is_maximum && s.combiner() != Op::kMinimum) || !IsFloat(dtype)) return nullptr;
  const std::optional<Literal> init = ShapeValues().Evaluate(s.x[1]);
  const Windows windows = WindowsOf(s);
  if (!init || init->FloatAt(0) != (is_maximum ? -kInfinity : kInfinity) ||
      !absl::c_all_of(windows, IsPlain) || !absl::c_all_of(windows, IsKnown) ||
      CumulativeAxis(s, windows)) {
    return nullptr;
  }
  return Region(s.b, {{dtype}, {dtype}},
                [&](const Terms& x) { return Terms{is_maximum ? x[0] >= x[1] : x[0] <= x[1]}; });
}

// A third lane tells elements from padding.
Term SelectedElements(const Site& s, const GraphPtr& selector, Term values) {
  const Term x = s.x[0];
  const Terms inits = {Number(s.b, x.dtype(), 0), Number(s.b, values.dtype(), 0),
                       Number(s.b, DType::kBool, 0)};
  GraphPtr pick = Region(s.b, TypesOf(Joined(inits, inits)), [&](const Terms& p) {
    const Term prefers_left = p[0].With(p[0].builder().Inline(*selector, {p[0], p[3]})[0]);
    const Term is_left = p[2] & (prefers_left | !p[5]);
    return Terms{Select(is_left, p[0], p[3]), Select(is_left, p[1], p[4]), p[2] | p[5]};
  });
  const Term is_element = Expand(Number(s.b, DType::kBool, 1), ShapeOf(x));
  return ReduceWindows(Joined({x, values, is_element}, inits), WindowsOf(s), std::move(pick))[1];
}

Term ScatterToSelected(const Site& s, const GraphPtr& selector, Term cotangent) {
  Dims sizes, strides, low, high;
  for (const Window& w : WindowsOf(s)) {
    sizes.push_back(w.size.known());
    strides.push_back(w.stride.known());
    low.push_back(w.low.known());
    high.push_back(w.high.known());
  }
  const DType dtype = cotangent.dtype();
  return AddOp(s.b, Op::kSelectAndScatter, {s.x[0], cotangent, Number(s.b, dtype, 0)},
               {{Attr::kSizes, sizes},
                {Attr::kStrides, strides},
                {Attr::kPaddingLow, low},
                {Attr::kPaddingHigh, high}},
               {selector, Combiner(s.b, Op::kAdd, dtype)}, 1)[0];
}

GraphPtr WithoutWindows(const Site& s) {
  const size_t count = s.y.size();
  const Windows windows = WindowsOf(s);
  const std::optional<int64_t> axis = CumulativeAxis(s, windows);
  if (!axis && !absl::c_all_of(windows, IsKnown)) return nullptr;
  constexpr int64_t kMaxTaps = 1024;
  if (!axis && absl::c_any_of(windows, [](const Window& w) { return w.size.known() > kMaxTaps; })) {
    s.b.Fail(ResourceExhausted(
        "this reduce_window has a reverse derivative only up to a size of {}", kMaxTaps));
  }
  return Region(s.b, TypesOf(Part(s.x, 0, 2 * count)), [&](Terms x) {
    Builder& b = x[0].builder();
    if (axis) {
      return AddOp(b, Op::kScan, x,
                   {{Attr::kDimension, *axis}, {Attr::kReverse, !windows[*axis].high.Is(0)}},
                   s.node.regions, count);
    }
    for (size_t i = 0; i < count; ++i) x[i] = Unfold(x[i], x[count + i], windows);
    const int64_t rank = std::ssize(windows);
    const Dims taps = Sequence(rank, rank - absl::c_count_if(windows, IsTrivial));
    return AddOp(b, Op::kReduce, x, {{Attr::kDimensions, taps}}, s.node.regions, count);
  });
}

}  // namespace jitc::transform

// The transposes of dot_general and convolution, with respect to either factor.
#include <utility>

#include "absl/algorithm/container.h"

#include "graph/dims.h"
#include "passes/transform/rules.h"

namespace jitc::transform {
namespace {

using enum Attr;

Term TransposeDot(const Site& s, int i, Term ct, Term other) {
  const Dims batching[] = {s.Ints(kLhsBatching), s.Ints(kRhsBatching)};
  const Dims contracting[] = {s.Ints(kLhsContracting), s.Ints(kRhsContracting)};
  const Dims free[] = {OtherDims(s.x[0].rank(), batching[0], contracting[0]),
                       OtherDims(s.x[1].rank(), batching[1], contracting[1])};
  const int j = 1 - i;
  const int64_t batch_rank = std::ssize(batching[0]);
  const Dims in_result =
      Sequence(batch_rank + (j == 1 ? std::ssize(free[0]) : 0), std::ssize(free[j]));
  // The axes of this factor that the other's remaining ones meet, in the order of those.
  Dims met;
  for (const int64_t axis : OtherDims(s.x[j].rank(), batching[j], free[j])) {
    met.push_back(contracting[i][absl::c_find(contracting[j], axis) - contracting[j].begin()]);
  }
  // Of the two orders of the factors, take the one that needs no transposing, if either does.
  const bool is_first = met.empty() || free[i].empty() || free[i][0] < met[0];
  Attributes attrs = {{kFullPrecision, s.Int(kFullPrecision)}};
  attrs.Set({is_first ? kLhsBatching : kRhsBatching, Sequence(0, batch_rank)});
  attrs.Set({is_first ? kLhsContracting : kRhsContracting, in_result});
  attrs.Set({is_first ? kRhsBatching : kLhsBatching, batching[j]});
  attrs.Set({is_first ? kRhsContracting : kLhsContracting, free[j]});
  const Term product =
      ct.With(s.b.Apply(Op::kDotGeneral, {is_first ? ct : other, is_first ? other : ct}, attrs));
  const Dims axes = Joined(batching[i], is_first ? Joined(free[i], met) : Joined(met, free[i]));
  if (absl::c_is_sorted(axes)) return product;
  Dims permutation(axes.size());
  for (size_t k = 0; k < axes.size(); ++k) permutation[axes[k]] = k;
  return Transpose(product, permutation);
}

Dims Exchanged(Dims layout) {
  std::swap(layout[0], layout[1]);
  return layout;
}

// Moves the outer factor `groups` of axis `from` to axis `to`.
Term MoveGroups(Term x, int64_t groups, int64_t from, int64_t to) {
  return groups == 1 ? x : MergeAxis(SplitAxis(x, from, groups), from, to);
}

// Reverses the spatial axes whose window_reversal is `flag`.
Term ReverseKernel(const Site& s, Term kernel, int64_t flag) {
  Dims axes;
  for (size_t i = 0; i < s.Ints(kWindowReversal).size(); ++i) {
    if (s.Ints(kWindowReversal)[i] == flag) axes.push_back(s.Ints(kKernelLayout)[i + 2]);
  }
  return axes.empty() ? kernel : Reverse(kernel, axes);
}

Term TransposeInput(const Site& s, Term ct, Term kernel) {
  const Dims& input = s.Ints(kInputLayout);
  const Dims& weights = s.Ints(kKernelLayout);
  const Dims& output = s.Ints(kOutputLayout);
  const int64_t groups = s.Int(kFeatureGroups) * s.Int(kBatchGroups);
  Windows windows = WindowsOf(s);
  for (size_t i = 0; i < windows.size(); ++i) {
    windows[i] = Adjoint(windows[i], LengthOf(s.x[0], input[i + 2]), LengthOf(ct, output[i + 2]));
  }
  kernel = MoveGroups(ReverseKernel(s, kernel, 0), groups, weights[0], weights[1]);
  const Term spread = Convolve(ct, kernel, windows,
                               {{kFullPrecision, s.Int(kFullPrecision)},
                                {kFeatureGroups, groups},
                                {kInputLayout, output},
                                {kKernelLayout, Exchanged(weights)},
                                {kOutputLayout, input}});
  return MoveGroups(spread, s.Int(kBatchGroups), input[1], input[0]);
}

// The cotangent slides over the input, and the batch is what is summed over.
Term TransposeKernel(const Site& s, Term ct, Term x) {
  const Dims& input = s.Ints(kInputLayout);
  const Dims& output = s.Ints(kOutputLayout);
  Windows windows = WindowsOf(s);
  for (size_t i = 0; i < windows.size(); ++i) {
    Window& w = windows[i];
    if (!w.stride.Is(1)) {
      w.high = Spread(LengthOf(ct, output[i + 2]), w.stride) + Spread(w.size, w.dilation) - 1 -
               Spread(LengthOf(x, input[i + 2]), w.base_dilation) - w.low;
    }
    std::swap(w.stride, w.dilation);
  }
  const Term kernel = Convolve(x, ct, windows,
                               {{kFullPrecision, s.Int(kFullPrecision)},
                                {kFeatureGroups, s.Int(kBatchGroups)},
                                {kBatchGroups, s.Int(kFeatureGroups)},
                                {kInputLayout, Exchanged(input)},
                                {kKernelLayout, Exchanged(output)},
                                {kOutputLayout, Exchanged(s.Ints(kKernelLayout))}});
  return ReverseKernel(s, kernel, 1);
}

}  // namespace

Term TransposeProduct(const Site& s, int i, Term cotangent) {
  const DType own = s.x[i].dtype();
  const bool is_wider = IsComplex(cotangent.dtype()) || SizeOf(cotangent.dtype()) > SizeOf(own);
  const DType dtype = is_wider ? cotangent.dtype() : own;
  const Term ct = Convert(cotangent, dtype);
  const Term other = Convert(s.x[1 - i], dtype);
  if (s.node.op == Op::kDotGeneral) return Convert(TransposeDot(s, i, ct, other), own);
  return Convert(i == 0 ? TransposeInput(s, ct, other) : TransposeKernel(s, ct, other), own);
}

}  // namespace jitc::transform

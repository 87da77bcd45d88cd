#include <algorithm>
#include <cfloat>
#include <cmath>

#include "graph/array_ops.h"
#include "graph/dims.h"
#include "reference/array.h"
#include "test/random/steps.h"
#include "test/support/literals.h"

namespace jitc::random {
namespace {

using enum Attr;
using reference::Joined;
using reference::Pick;

DType AnyProductType(Scope& s, DType factors) {
  if (factors == DType::kBool || IsComplex(factors) || s.dice.OneIn(2)) return factors;
  if (SizeOf(factors) <= 2) return IsFloat(factors) ? DType::kF32 : DType::kI32;
  return s.dice.OneIn(4) ? IsFloat(factors) ? DType::kF64 : DType::kI64 : factors;
}

// Puts dims[i] at places[i].
Dims Placed(DimSpan dims, DimSpan places) {
  Dims placed(dims.size());
  for (size_t i = 0; i < dims.size(); ++i) placed[places[i]] = dims[i];
  return placed;
}

Dims AnyLayout(Scope& s, int rank) {
  if (s.dice.OneIn(3)) return s.dice.Permutation(rank);
  if (s.dice.OneIn(2)) return OtherDims(rank, {});
  return Joined({0, rank - 1}, OtherDims(rank, {0, rank - 1}));
}

Value FitOrOperand(Scope& s, Value x, const TensorType& type) {
  return s.dice.OneIn(2) ? s.Fit(x, type) : s.Operand(type);
}

// Matrices whose diagonal outweighs the rest, so that rounding errors stay small.
Value WellConditioned(Scope& s, const TensorType& type) {
  const double most = 0.125 / static_cast<double>(type.dims.back() + 1);
  const Value noise = s.Leaf(RandomLiteral(type, s.dice.Bits(), {.low = -most, .high = most}));
  const Value on_diagonal = s.Compare(Direction::kEq, s.Iota(I32(type.dims), type.rank() - 2),
                                      s.Iota(I32(type.dims), type.rank() - 1));
  return s.Select(on_diagonal, s.Splat(type, 1.5), noise);
}

Value MaskedAtRandom(Scope& s, Value scores) {
  const TensorType positions = {DType::kI32, scores.dims()};
  const Value counts =
      s.Compare(s.dice.OneOf({Direction::kLe, Direction::kGt}), s.Iota(positions, 2),
                s.dice.OneIn(2) ? s.Iota(positions, 1) : s.Pattern(positions));
  const Value filler = s.Splat(scores.type(), s.dice.OneOf<double>({-INFINITY, -FLT_MAX, -1e9}));
  if (s.dice.OneIn(2)) return s.Select(counts, scores, filler);
  return s.Apply(Op::kAdd, {scores, s.Select(counts, s.Splat(scores.type(), 0), filler)});
}

}  // namespace

Value Dot(Scope& s, Value x) {
  Dims batching, contracting;
  for (const int64_t d : s.dice.Permutation(x.rank())) {
    if (s.dice.OneIn(6)) {
      batching.push_back(d);
    } else if (contracting.empty() ? !s.dice.OneIn(10) : s.dice.OneIn(5)) {
      contracting.push_back(d);
    }
  }
  const Dims shared = Pick(x.dims(), Joined(batching, contracting));
  // Summing over an empty dimension makes a result larger than its operand.
  const int64_t rows = Product(Pick(x.dims(), OtherDims(x.rank(), contracting)));
  if (rows > 1 << 22) return x;
  const int64_t largest = std::max({rows, Product(shared), int64_t{1}});
  const int64_t width =
      std::min(4 * s.style.room / largest, (1 << 22) / (x.type().element_count() + 1));
  const Dims dims =
      Joined(shared, s.AnyShape(s.dice.OneOf({0, 1, 1, 1, 1, 2}), std::max<int64_t>(width, 5)));
  const Dims places = s.dice.Permutation(std::ssize(dims));
  const Value y = s.Operand({x.dtype(), Placed(dims, places)});

  const bool swaps = s.dice.OneIn(2);
  return s.Apply(Op::kDotGeneral, {swaps ? y : x, swaps ? x : y},
                 {{kDType, AnyProductType(s, x.dtype())},
                  {kFullPrecision, s.dice.OneIn(2)},
                  {swaps ? kRhsBatching : kLhsBatching, batching},
                  {swaps ? kRhsContracting : kLhsContracting, contracting},
                  {swaps ? kLhsBatching : kRhsBatching, DimSpan(places).first(batching.size())},
                  {swaps ? kLhsContracting : kRhsContracting,
                   DimSpan(places).subspan(batching.size(), contracting.size())}});
}

Value Convolve(Scope& s, Value x) {
  const int64_t room = std::min<int64_t>(s.style.room, 1 << 14);
  const int spatial_rank = s.dice.OneOf({0, 1, 1, 2, 2, 2, 2, 3});
  const int64_t groups = s.dice.OneIn(3) ? s.dice.OneOf({2, 3, 4, 8, 17}) : 1;
  const int64_t batch_groups = s.dice.OneIn(4) ? groups : 1;
  const int64_t most_features = std::clamp<int64_t>(room / 16 / groups, 3, 40);
  const int64_t features = s.AnySize(most_features);
  const int64_t filters = groups * s.AnySize(most_features);
  const int64_t batch = batch_groups * s.AnySize(3);
  const int64_t pixels = room / std::max<int64_t>(features * groups, 1);
  const Dims image = s.AnyShape(spatial_rank, std::max<int64_t>(pixels, 6));
  Dims window, reversal;
  for (const int64_t size : image) {
    window.push_back(s.AnySize(std::min<int64_t>(size, spatial_rank == 1 ? 9 : 4)));
    reversal.push_back(s.dice.OneIn(4));
  }

  const int rank = spatial_rank + 2;
  Attributes attrs = WindowAttributes(s, image, window, /*dilates=*/true);
  for (const Attr layout : {kInputLayout, kKernelLayout, kOutputLayout})
    attrs.Set({layout, AnyLayout(s, rank)});
  attrs.Set({kWindowReversal, reversal});
  attrs.Set({kBatchGroups, batch_groups});
  attrs.Set({kFeatureGroups, groups / batch_groups});
  attrs.Set({kDType, AnyProductType(s, x.dtype())});
  attrs.Set({kFullPrecision, s.dice.OneIn(2)});
  const Dims input =
      Placed(Joined({batch, features * groups / batch_groups}, image), attrs.Ints(kInputLayout));
  const Dims kernel = Placed(Joined({filters, features}, window), attrs.Ints(kKernelLayout));
  return s.Apply(Op::kConvolution,
                 {FitOrOperand(s, x, {x.dtype(), input}), s.Operand({x.dtype(), kernel})}, attrs);
}

// Product, row reduction, product. A softmax fuses them, and with the most room the middle of any
// other is cut into strips.
Value Attend(Scope& s, Value x) {
  const bool is_softmax = !s.dice.OneIn(3);
  const DType dtype =
      is_softmax ? DType::kF32 : s.dice.OneOf({DType::kF32, DType::kF64, DType::kI32});
  const int64_t room = s.style.room >= 1 << 15 ? 1 << 20 : s.style.room;
  const int64_t heads = s.AnySize(4);
  Dims lengths = s.AnyShape(2, std::max<int64_t>(room / std::max<int64_t>(heads, 1), 4));
  int64_t width = s.AnySize(std::min({lengths[0], lengths[1], int64_t{12}}));
  if (is_softmax) {
    lengths = {std::min<int64_t>(lengths[0], 250), std::min<int64_t>(lengths[1], 1200) + 15};
    width = s.AnySize(20) + 7;
  }
  const Value queries = FitOrOperand(s, x, {dtype, {heads, lengths[0], width}});
  Value scores = Matmul(s, queries, s.Operand({dtype, {heads, width, lengths[1]}}));
  if (is_softmax) {
    if (s.dice.OneIn(2)) scores = MaskedAtRandom(s, scores);
    return Matmul(s, Softmax(s, scores, 2), s.Operand({dtype, {heads, lengths[1], width}}));
  }
  const Value weights =
      Elementwise(s, Op::kSubtract, {scores, ReduceMax(s, scores, {2}, /*keep_dims=*/true)});
  return Matmul(s, weights, s.Operand({dtype, {heads, lengths[1], width}}));
}

Value Transform(Scope& s, Value x) {
  const auto kind = static_cast<FftType>(s.dice.Below(4));
  const DType complex = s.dice.OneOf({DType::kC64, DType::kC128});
  const int rank = s.dice.OneOf({1, 1, 1, 2, 2, 3});
  Dims dims = s.AnyShape(rank, std::min<int64_t>(s.style.room, 600));
  const Dims lengths(dims.end() - (s.dice.OneIn(4) ? rank : 1), dims.end());
  if (kind == FftType::kIrfft && dims.back() > 0) dims.back() = dims.back() / 2 + 1;
  x = s.Sharp(FitOrOperand(s, x, {kind == FftType::kRfft ? RealType(complex) : complex, dims}));
  return s.Apply(Op::kFft, {x}, {{kFftType, kind}, {kSizes, lengths}});
}

Value Solve(Scope& s, Value x) {
  const DType dtype = s.AnyDType(Info(Op::kCholesky).dtypes);
  const Dims batch = s.AnyShape(s.dice.Below(2), 3);
  const int64_t size = s.AnySize(s.style.room >= 1 << 12 ? 70 : 9);
  const Value a = WellConditioned(s, {dtype, Joined(batch, {size, size})});
  if (s.dice.OneIn(3)) return s.Apply(Op::kCholesky, {a}, {{kLower, s.dice.OneIn(2)}});
  const bool left_side = s.dice.OneIn(2);
  Dims dims = a.dims();
  dims[a.rank() - (left_side ? 1 : 2)] = s.AnySize(20);
  const Value b = s.Sharp(FitOrOperand(s, x, {dtype, dims}));
  return s.Apply(Op::kTriangularSolve, {a, b},
                 {{kLeftSide, left_side},
                  {kLower, s.dice.OneIn(2)},
                  {kUnitDiagonal, s.dice.OneIn(2)},
                  {kTranspose, s.dice.Below(3)}});
}

// Vectors are left out, since their signs are open.
Value Factorize(Scope& s, Value /*x*/) {
  const DType dtype = s.AnyDType(Info(Op::kLu).dtypes);
  const Dims batch = s.AnyShape(s.dice.Below(3), s.dice.OneIn(2) ? 3 : 20);
  const int64_t size = s.AnySize(s.style.room >= 1 << 12 && Product(batch) <= 3 ? 40 : 5);
  const Value a = WellConditioned(s, {dtype, Joined(batch, {size, size})});
  switch (const Op op =
              s.dice.OneOf({Op::kEigh, Op::kHouseholderProduct, Op::kLu, Op::kQr, Op::kSvd})) {
    case Op::kEigh:
      return s.Add(op, {a}, {{kLower, s.dice.OneIn(2)}, {kVectors, s.dice.Below(2)}})[0];
    case Op::kSvd:
      return s.Add(op, {a}, {{kVectors, s.dice.Below(3)}})[0];
    case Op::kHouseholderProduct: {
      const TensorType scales = {dtype, Joined(batch, {s.dice.Below(size + 1)})};
      return s.Apply(op, {a, s.Leaf(RandomLiteral(scales, s.dice.Bits(), {.low = 0, .high = 1}))});
    }
    default: {
      const Values results = s.Add(op, {a});
      return s.dice.OneIn(3) ? results.back() : results[0];
    }
  }
}

}  // namespace jitc::random

#include <cmath>

#include "passes/decompose/decompose.h"
#include "test/passes/decompose_testing.h"

namespace jitc {
namespace {

double Epsilon(DType dtype) { return RealType(dtype) == DType::kF64 ? 0x1p-52 : 0x1p-23; }

TEST_CASE("special functions of one operand are accurate", "[decompose]") {
  const Op op = GENERATE(Op::kLgamma, Op::kDigamma, Op::kBesselI1e);
  const DType dtype = GENERATE(from_range(DTypesWhere(IsFloat)));
  const double reach = GENERATE(3, 12, 1e4);
  CAPTURE(Name(op), Name(dtype), reach);
  const TensorType type = {dtype, {300}};
  const GraphPtr graph = OneOp(op, {type});
  const uint64_t ulps = IsHalf(dtype) ? 1 : 10;
  CheckDecomposition(graph, {RandomLiteral(type, 1, {.low = 0, .high = reach})}, {.ulps = ulps});
  // The reflection formulas cancel near the roots below zero.
  CheckDecomposition(graph,
                     {RandomLiteral(type, 2, {.low = -reach, .high = 0, .special_values = true})},
                     {.ulps = ulps, .absolute = 16 * Epsilon(dtype)});
}

TEST_CASE("zeta and polygamma are accurate, at poles and below zero too", "[decompose]") {
  const Op op = GENERATE(Op::kZeta, Op::kPolygamma);
  const DType dtype = GENERATE(DType::kF32, DType::kF64);
  CAPTURE(Name(op), Name(dtype));
  std::vector<double> orders, points;
  for (const double order : {-1.0, 0.0, 1.0, 1.5, 2.0, 3.0, 8.0, 12.0, 33.0, std::nan("")}) {
    for (const double x : {-100.25, -3.0, -0.75, 0.0, 1e-3, 1.0, 7.5, 1e3, 1e20, std::nan("")}) {
      orders.push_back(order);
      points.push_back(x);
    }
  }
  const TensorType type = {dtype, {std::ssize(points)}};
  CheckDecomposition(OneOp(op, {type, type}), {Floats(type, orders), Floats(type, points)},
                     {.ulps = 16});
}

GraphPtr FftGraph(FftType kind, DType complex, const Dims& batch, const Dims& lengths) {
  TensorType type = {kind == FftType::kRfft ? RealType(complex) : complex, batch};
  type.dims.insert(type.dims.end(), lengths.begin(), lengths.end());
  if (kind == FftType::kIrfft) type.dims.back() = lengths.back() / 2 + 1;
  return OneOp(Op::kFft, {type}, {{Attr::kFftType, kind}, {Attr::kSizes, lengths}});
}

TEST_CASE("Fourier transforms of any length match the reference", "[decompose]") {
  using enum FftType;
  const FftType kind = GENERATE(kFft, kIfft, kRfft, kIrfft);
  const DType dtype = GENERATE(DType::kC64, DType::kC128);
  // One step, several, a prime radix, Bluestein's convolution, and several dimensions.
  const Dims lengths = GENERATE(Dims{1}, Dims{2}, Dims{3}, Dims{360}, Dims{34}, Dims{131},
                                Dims{3, 4, 5}, Dims{18, 6});
  CAPTURE(kind, Name(dtype), lengths);
  const GraphPtr graph = FftGraph(kind, dtype, {2}, lengths);
  const double size = std::pow(Product(lengths), kind == kFft || kind == kRfft ? 0.5 : -0.5);
  CheckDecomposition(graph, RandomInputs(*graph, 3), {.absolute = 12 * Epsilon(dtype) * size});
}

TEST_CASE("a long Fourier transform takes few steps", "[decompose]") {
  const auto steps = [](int64_t length) {
    return CountOps(*Unwrap(Decompose(FftGraph(FftType::kFft, DType::kC64, {}, {length}))),
                    Op::kConcatenate);
  };
  // One more joins the parts of the result.
  CHECK(steps(1 << 16) == 4 + 1);
  CHECK(steps(10007) == 8 + 1);
  CHECK(absl::IsResourceExhausted(
      Decompose(FftGraph(FftType::kFft, DType::kC64, {}, {1 << 30})).status()));
}

// Matrices with a dominant, positive diagonal. Beyond the named triangle they hold NaN.
Literal Triangles(const TensorType& type, bool lower) {
  const int64_t n = type.dims.back();
  const Literal noise = RandomLiteral(F64({type.element_count(), 2}), 4, {.low = -1, .high = 1});
  std::vector<std::complex<double>> entries;
  for (int64_t i = 0; i < type.element_count(); ++i) {
    const int64_t offset = i % n - i / n % n;
    const std::complex entry(noise.FloatAt(2 * i), noise.FloatAt(2 * i + 1));
    entries.push_back(offset == 0             ? entry + 3.0
                      : (offset < 0) == lower ? entry / static_cast<double>(n)
                                              : std::nan(""));
  }
  return Complexes(type, entries);
}

TEST_CASE("Cholesky factors match the reference", "[decompose]") {
  const DType dtype = GENERATE(DType::kF32, DType::kC128);
  const Dims shape = GENERATE(Dims{1, 1}, Dims{2, 3, 5, 5}, Dims{35, 35}, Dims{0, 0});
  const bool lower = GENERATE(false, true);
  CAPTURE(Name(dtype), shape, lower);
  CheckDecomposition(OneOp(Op::kCholesky, {{dtype, shape}}, {{Attr::kLower, lower}}),
                     {Triangles({dtype, shape}, lower)}, {.absolute = 8 * Epsilon(dtype)});
}

TEST_CASE("a matrix that is not positive definite has NaNs in its factor", "[decompose]") {
  CheckDecomposition(OneOp(Op::kCholesky, {F32({3, 3})}, {{Attr::kLower, true}}),
                     {Floats(F32({3, 3}), {4, 0, 0, 2, 1, 0, 2, 5, 9})});
}

void CheckSolve(DType dtype, int64_t n, bool left, bool lower, bool unit, TransposeKind transpose) {
  CAPTURE(Name(dtype), n, left, lower, unit, transpose);
  const TensorType a = {dtype, {2, n, n}};
  const TensorType b = {dtype, left ? Dims{2, n, 3} : Dims{2, 3, n}};
  CheckDecomposition(OneOp(Op::kTriangularSolve, {a, b},
                           {{Attr::kLeftSide, left},
                            {Attr::kLower, lower},
                            {Attr::kUnitDiagonal, unit},
                            {Attr::kTranspose, transpose}}),
                     {Triangles(a, lower), RandomLiteral(b, 5)},
                     {.ulps = 1, .absolute = 8 * Epsilon(dtype)});
}

TEST_CASE("triangular solves of every form match the reference", "[decompose]") {
  using enum TransposeKind;
  const bool left = GENERATE(false, true);
  const bool lower = GENERATE(false, true);
  const bool unit = GENERATE(false, true);
  for (const TransposeKind transpose : {kNone, kTranspose, kAdjoint}) {
    CheckSolve(DType::kC64, 4, left, lower, unit, transpose);
  }
  CheckSolve(DType::kBF16, 1, left, lower, unit, kNone);
  CheckSolve(DType::kF64, 67, left, lower, unit, kNone);
}

}  // namespace
}  // namespace jitc

// The factorisations of matrices that a CPU gives to its precompiled routines. Results are judged
// by their residuals, since vectors are not unique and the reference would take long.
#include <cmath>
#include <complex>
#include <functional>
#include <vector>

#include "formats/stablehlo/reader.h"
#include "graph/custom_call.h"
#include "passes/specialize/specialize.h"
#include "test/backend/calls.h"
#include "test/backend/devices.h"
#include "test/backend/trial.h"
#include "test/support/dense.h"

namespace jitc {
namespace {

using enum DType;
using enum Attr;
using Literals = std::vector<Literal>;
using Judge = std::function<void(const Literals& results)>;

double Epsilon(DType dtype) { return RealType(dtype) == kF32 ? 0x1p-23 : 0x1p-52; }

GraphPtr GraphOf(Op op, const Attributes& attrs, const std::vector<TensorType>& types) {
  return MakeGraph(types, [&](Builder& b, const Values& x) { return b.Add(op, x, attrs); });
}

// Judges what each CPU target gives. That must not depend on threads or addresses.
void Factorize(Op op, const Attributes& attrs, const Literals& inputs, const Judge& judge) {
  std::vector<TensorType> types;
  for (const Literal& input : inputs) types.push_back(input.type());
  const GraphPtr graph = GraphOf(op, attrs, types);
  for (const TestTarget& target : TestDevices()) {
    if (!target.name.starts_with("cpu")) continue;
    CAPTURE(target.name, ToString(types.back()));
    const auto artifact =
        Unwrap(TestContext().Compile(graph, target.devices[0].device->target(), {}));
    Literals first;
    for (const auto& [name, device] : target.devices) {
      const auto executable = Unwrap(Executable::Load(artifact, device));
      if (first.empty()) {
        judge(first = Launch(*executable, inputs, Placement::kAtPageEnd));
      } else {
        CHECK_THAT(Launch(*executable, inputs, Placement::kMisaligned), AllClose(first, {}));
      }
    }
  }
}

double Allowed(DType dtype, const Dense& a) {
  return 16 * Epsilon(dtype) * std::sqrt(std::max(a.rows, a.columns));
}

// Sizes on both sides of the blocks' and the vectors' widths, and enough for several threads.
auto Shapes() {
  return Catch::Generators::table<DType, int64_t, int64_t>({{kF32, 5, 5},
                                                            {kF32, 33, 17},
                                                            {kF32, 129, 200},
                                                            {kF64, 1, 9},
                                                            {kF64, 32, 64},
                                                            {kF64, 270, 263},
                                                            {kC64, 9, 1},
                                                            {kC64, 130, 65},
                                                            {kC128, 16, 19},
                                                            {kC128, 97, 140}});
}

void CheckEigh(DType dtype, const Dense& a, bool lower = true) {
  const Literals inputs = {a.NanOutsideTriangle(lower).As(dtype)};
  Dense values;
  Factorize(Op::kEigh, {{kLower, lower}, {kVectors, true}}, inputs, [&](const Literals& results) {
    const Dense vectors(results[1]);
    values = Dense::Diagonal(results[0]);
    CHECK(Residual({vectors, values, vectors.Adjoint()}, a) < Allowed(dtype, a));
    CHECK(Orthogonality(vectors) < Allowed(dtype, a));
    for (int64_t i = 1; i < a.rows; ++i)
      REQUIRE(values(i - 1, i - 1).real() <= values(i, i).real());
  });
  Factorize(Op::kEigh, {{kLower, lower}, {kVectors, false}}, inputs, [&](const Literals& results) {
    CHECK(Residual({Dense::Diagonal(results[0])}, values) < Allowed(dtype, a));
  });
}

void CheckSvd(DType dtype, const Dense& a, Vectors vectors = Vectors::kThin) {
  Dense values;
  Factorize(Op::kSvd, {{kVectors, vectors}}, {a.As(dtype)}, [&](const Literals& results) {
    const Dense u(results[1]), vh(results[2]);
    values = Dense::Diagonal(results[0]);
    CHECK(Residual({u, values.Resized(u.columns, vh.rows), vh}, a) < Allowed(dtype, a));
    CHECK(Orthogonality(u) < Allowed(dtype, a));
    CHECK(Orthogonality(vh.Adjoint()) < Allowed(dtype, a));
    for (int64_t i = 1; i < values.rows; ++i)
      REQUIRE(values(i - 1, i - 1).real() >= values(i, i).real());
    CHECK(values.elements.back().real() >= 0);
  });
  Factorize(Op::kSvd, {{kVectors, Vectors::kNone}}, {a.As(dtype)}, [&](const Literals& results) {
    CHECK(Residual({Dense::Diagonal(results[0])}, values) < Allowed(dtype, a));
  });
}

void CheckQr(DType dtype, const Dense& a) {
  Literals factors;
  Factorize(Op::kQr, {}, {a.As(dtype)}, [&](const Literals& results) { factors = results; });
  if (factors.empty()) return;
  const Dense packed(factors[0]);
  for (const int64_t columns : {std::min(a.rows, a.columns), a.rows}) {
    Factorize(Op::kHouseholderProduct, {}, {packed.Resized(a.rows, columns).As(dtype), factors[1]},
              [&](const Literals& results) {
                const Dense q(results[0]), r = packed.Triangle(false).Resized(columns, a.columns);
                CHECK(Residual({q, r}, a) < Allowed(dtype, a));
                CHECK(Orthogonality(q) < Allowed(dtype, a));
              });
  }
}

void CheckLu(DType dtype, const Dense& a) {
  Factorize(Op::kLu, {}, {a.As(dtype)}, [&](const Literals& results) {
    const int64_t k = std::min(a.rows, a.columns);
    const Dense factors(results[0]);
    const Dense lower = factors.Triangle(true, /*has_unit_diagonal=*/true).Resized(a.rows, k);
    const Dense permuted(a.rows, a.columns,
                         [&](int64_t i, int64_t j) { return a(results[2].IntAt(i), j); });
    CHECK(Residual({lower, factors.Triangle(false).Resized(k, a.columns)}, permuted) <
          4 * Allowed(dtype, a));
    CHECK(lower.Largest() < (IsComplex(dtype) ? 1.42 : 1.001));
    std::vector<int64_t> order(a.rows);
    for (int64_t i = 0; i < a.rows; ++i) order[i] = i;
    for (int64_t i = 0; i < k; ++i) std::swap(order[i], order.at(results[1].IntAt(i)));
    CHECK_THAT(results[2], AllClose(Ints(I32({a.rows}), order)));
  });
}

TEST_CASE("routines factor positive definite matrices", "[routines]") {
  const auto [dtype, n, columns] = GENERATE(Shapes());
  const Dense a = Dense::Random(dtype, n, n).Hermitian(/*shift=*/2.0 * n);
  for (const bool lower : {false, true}) {
    Factorize(Op::kCholesky, {{kLower, lower}}, {a.NanOutsideTriangle(lower).As(dtype)},
              [&, dtype = dtype](const Literals& results) {
                const Dense factor = lower ? Dense(results[0]) : Dense(results[0]).Adjoint();
                CHECK(factor.elements == factor.Triangle(true).elements);
                CHECK(Residual({factor, factor.Adjoint()}, a) < Allowed(dtype, a));
              });
  }
}

TEST_CASE("routines solve triangular systems of every form", "[routines]") {
  const auto [dtype, rows, columns] = GENERATE(Shapes());
  const Dense b = Dense::Random(dtype, rows, columns);
  // The shapes take turns at the forms.
  for (int form = static_cast<int>(rows + columns) % 5; form < 24; form += 5) {
    const bool left = (form & 1) != 0, lower = (form & 2) != 0, unit = (form & 4) != 0;
    const auto transpose = static_cast<TransposeKind>(form / 8);
    CAPTURE(left, lower, unit, transpose);
    const int64_t n = left ? rows : columns;
    const Dense noise = Dense::Random(dtype, n, n);
    const Dense a(n, n,
                  [&](int64_t i, int64_t j) { return noise(i, j) / (2.0 * n) + 2.0 * (i == j); });
    Dense triangle = a.Triangle(lower, unit);
    if (transpose != TransposeKind::kNone) triangle = triangle.Adjoint();
    if (transpose == TransposeKind::kTranspose) {
      for (std::complex<double>& z : triangle.elements) z = std::conj(z);
    }
    Factorize(Op::kTriangularSolve,
              {{kLeftSide, left}, {kLower, lower}, {kUnitDiagonal, unit}, {kTranspose, transpose}},
              {a.NanOutsideTriangle(lower).As(dtype), b.As(dtype)},
              [&, dtype = dtype](const Literals& results) {
                const Dense x(results[0]);
                CHECK(Residual({left ? triangle : x, left ? x : triangle}, b) < Allowed(dtype, b));
              });
  }
}

TEST_CASE("routines factor general matrices", "[routines]") {
  const auto [dtype, rows, columns] = GENERATE(Shapes());
  const Dense a = Dense::Random(dtype, rows, columns);
  CheckLu(dtype, a);
  CheckQr(dtype, a);
  CheckSvd(dtype, a, columns % 2 == 0 ? Vectors::kThin : Vectors::kFull);
  CheckEigh(dtype, Dense::Random(dtype, rows, rows).Hermitian(), /*lower=*/columns % 2 == 0);
}

TEST_CASE("routines change their blocks for long columns and large matrices", "[routines]") {
  const Dense tall = Dense::Random(kC128, 2100, 19);
  CheckLu(kC128, tall);
  CheckSvd(kC128, tall);
  const Dense a = Dense::Random(kF32, 1510, 1510).Hermitian(/*shift=*/100);
  Factorize(Op::kCholesky, {{kLower, true}}, {a.As(kF32)}, [&](const Literals& results) {
    const Dense factor(results[0]);
    CHECK(Residual({factor, factor.Adjoint()}, a) < Allowed(kF32, a));
  });
}

TEST_CASE("routines keep their accuracy for repeated, clustered and extreme values", "[routines]") {
  const DType dtype = GENERATE(kF32, kF64);
  constexpr int64_t kSize = 42;
  const double huge = dtype == kF32 ? 1e30 : 1e290;
  const Dense noise = Dense::Random(dtype, kSize, kSize).Hermitian();
  const auto band = [](int64_t i, int64_t j, double diagonal, double beside) {
    return i == j ? diagonal : std::abs(i - j) == 1 ? beside : 0;
  };
  const Dense::Formula kinds[] = {
      [](int64_t, int64_t) { return 0; }, [](int64_t, int64_t) { return 1; },
      [&](int64_t i, int64_t j) { return band(i, j, i % 5 - 2.0, 0); },
      [&](int64_t i, int64_t j) { return band(i, j, 0, 1); },
      // Two of Wilkinson's matrices, with a weak link.
      [&](int64_t i, int64_t j) {
        return band(i, j, std::abs(i % 21 - 10), i + j == 41 ? 1e-6 : 1);
      },
      [](int64_t i, int64_t j) { return 1.0 / (i + j + 1); },
      [&](int64_t i, int64_t j) { return 1.0 * (i == j) + 8 * Epsilon(dtype) * noise(i, j); },
      [&](int64_t i, int64_t j) { return noise(i, j) * std::pow(0.1, i + j); },
      [&](int64_t i, int64_t j) { return noise(i, j) * huge; },
      [&](int64_t i, int64_t j) { return noise(i, j) / huge; }};
  for (const Dense::Formula& kind : kinds) {
    CAPTURE(&kind - kinds);
    const Dense a(kSize, kSize, kind);
    CheckLu(dtype, a);
    CheckQr(dtype, a);
    CheckSvd(dtype, a);
    CheckEigh(dtype, a);
  }
}

TEST_CASE("routines give NaN only for the matrices of a batch that are bad", "[routines]") {
  const double bad = GENERATE(NAN, INFINITY);
  constexpr int64_t kSize = 70, kAt = 40;
  const Dense good = Dense::Random(kF64, kSize, kSize).Hermitian(/*shift=*/2 * kSize);
  std::vector<double> elements;
  elements.reserve(3 * kSize * kSize);
  for (int64_t i = 0; i < 3 * kSize * kSize; ++i)
    elements.push_back(good.elements[i % (kSize * kSize)].real());
  elements[kSize * kSize + kAt * (kSize + 1)] = -bad;
  const Literals inputs = {Floats(F64({3, kSize, kSize}), elements)};
  const auto count_nans = [](const Literal& x) {
    std::vector<int64_t> counts(3);
    const int64_t each = x.type().element_count() / 3;
    for (int64_t i = 0; i < 3 * each; ++i) counts[i / each] += std::isnan(x.FloatAt(i));
    return counts;
  };
  const auto all_nan = [&](const Literals& results) {
    for (const Literal& x : results)
      CHECK(count_nans(x) == std::vector<int64_t>{0, x.type().element_count() / 3, 0});
  };
  Factorize(Op::kEigh, {{kLower, true}, {kVectors, true}}, inputs, all_nan);
  Factorize(Op::kSvd, {{kVectors, Vectors::kThin}}, inputs, all_nan);
  Factorize(Op::kCholesky, {{kLower, true}}, inputs, [&](const Literals& results) {
    CHECK(count_nans(results[0]) ==
          std::vector<int64_t>{0, (kSize - kAt) * (kSize - kAt + 1) / 2, 0});
  });
  Factorize(Op::kLu, {}, inputs, [&](const Literals& results) {
    const std::vector<int64_t> counts = count_nans(results[0]);
    CHECK(counts[0] + counts[2] == 0);
    if (std::isnan(bad)) CHECK(counts[1] > 0);
  });
  if (!std::isnan(bad)) return;
  // The bad column is spoilt, and then all that its reflector reaches.
  Literals qr;
  Factorize(Op::kQr, {}, inputs, [&](const Literals& results) {
    qr = results;
    CHECK(count_nans(qr[0]) == std::vector<int64_t>{0, kAt + (kSize - kAt) * (kSize - kAt), 0});
  });
  if (qr.empty()) return;
  Factorize(Op::kHouseholderProduct, {}, qr, [&](const Literals& results) {
    CHECK(count_nans(results[0]) == std::vector<int64_t>{0, kSize * (kSize - kAt), 0});
  });
}

TEST_CASE("routines agree with the reference on signs, pivots and narrow floats", "[routines]") {
  const DType dtype = GENERATE(kF16, kF64, kC128);
  const Tolerance tolerance = {.absolute = dtype == kF16 ? 0.02 : 1e-11};
  Trial t;
  const Value a = t.Random({dtype, {2, 15, 14}}, {.low = -1, .high = 1});
  const Values qr = t.Add(Op::kQr, {a});
  t.Expect(qr, tolerance);
  t.Expect(t.Apply(Op::kHouseholderProduct, qr), tolerance);
  t.Expect(t.Add(Op::kLu, {a}), tolerance);
  t.Check();
}

TEST_CASE("routines take a batch whose size is known only at run time", "[routines]") {
  const GraphPtr graph = GraphOf(Op::kLu, {}, {C64({kUnknownDim, 2, 17, 17})});
  for (const TestTarget& target : TestDevices()) {
    if (!target.name.starts_with("cpu")) continue;
    const auto function =
        Unwrap(Function::Create(TestContext(), graph, target.devices.back().device, {}));
    for (const int64_t count : {0, 1, 19}) {
      CAPTURE(target.name, count);
      const Literal a = RandomLiteral(C64({count, 2, 17, 17}), /*seed=*/1);
      const GraphPtr exact = Unwrap(Specialize(graph, {a.type()})).graph;
      CHECK_THAT(Run(*function, {a}, Placement::kAtPageEnd),
                 AllClose(Unwrap(Interpret(*exact, {a})), {.absolute = 1e-3, .relative = 1e-3}));
    }
  }
}

TEST_CASE("a routine is one kernel, which is exported as its op", "[routines]") {
  const GraphPtr large = GraphOf(Op::kSvd, {{kVectors, Vectors::kThin}}, {F32({3000, 2000})});
  const auto artifact = Unwrap(TestContext().Compile(large, "cpu", {}));
  REQUIRE(artifact->kernels.size() == 1);
  CHECK(artifact->kernels.back().work.description == "svd of tensor<3000x2000xf32>");

  const GraphPtr graph = GraphOf(Op::kLu, {}, {C64({14, 14})});
  const std::string text =
      Unwrap(TestContext().Export(graph, "cpu", Stage::kOptimized, Format::kText, {}));
  const Literal a = RandomLiteral(C64({14, 14}), /*seed=*/1);
  const Literal pairs(F32({14, 14, 2}), Bytes(a.bytes().begin(), a.bytes().end()));
  CHECK_THAT(Unwrap(Interpret(*Unwrap(ReadStableHlo(text, "lu.mlir")).graph, {pairs}))[2],
             AllClose(Unwrap(Interpret(*graph, {a}))[2]));
}

TEST_CASE("a custom call cannot take a routine's name", "[routines]") {
  const GraphPtr graph =
      GraphOf(Op::kCustomCall,
              {{kTarget, std::string("jitc.routine.lu")}, ResultTypesAttribute({F32()})}, {F32()});
  CHECK_THROWS_WITH(Unwrap(TestContext().Compile(graph, "cpu", {})), Catch::Contains("jitc's own"));
}

TEST_CASE("a routine reads no further than an array of unknown size goes", "[routines]") {
  const auto [a, b] = GENERATE(table<Dims, Dims>({{{9, 9}, {kAny, 9}},
                                                  {{1, 9, 9}, {1, kAny, 9}},
                                                  {{1, kAny, 20, 20}, {1, kAny, 3, 20}},
                                                  {{kAny, kAny}, {3, kAny}}}));
  const GraphPtr graph = MakeGraph({F64(a), F64(b)}, [](Builder& builder, const Values& x) {
    return builder.Add(Op::kTriangularSolve, x, {{Attr::kUnitDiagonal, true}});
  });
  Literals inputs;
  for (Dims dims : {a, b}) {
    std::ranges::replace(dims, kAny, 18);
    inputs.push_back(RandomLiteral(F64(dims), 1, {.low = -0.2, .high = 0.2}));
  }
  CheckCalls(graph, inputs, Exact(graph, inputs), {.absolute = 1e-12});
}

}  // namespace
}  // namespace jitc

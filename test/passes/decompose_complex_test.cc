#include <cmath>
#include <limits>

#include "passes/decompose/decompose.h"
#include "test/passes/decompose_testing.h"

namespace jitc {
namespace {

constexpr double kInf = std::numeric_limits<double>::infinity();
constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

// Every number whose parts are among `magnitudes`, with either sign.
Literal Grid(DType dtype, const std::vector<double>& magnitudes) {
  std::vector<std::complex<double>> points;
  for (const double x : magnitudes) {
    for (const double y : magnitudes)
      points.insert(points.end(), {{x, y}, {-x, y}, {x, -y}, {-x, -y}});
  }
  return Complexes({dtype, {std::ssize(points)}}, points);
}

std::vector<double> FiniteMagnitudes(DType dtype) {
  std::vector<double> magnitudes = {0, 1e-45, 1e-38, 1e-20, 1e-8, 0.6,  0.8,
                                    1, 1.5,   30,    89,    1e8,  1e19, 3e38};
  if (dtype == DType::kC128) {
    magnitudes.insert(magnitudes.end(), {5e-324, 1e-310, 1e-160, 710, 1400, 1e160, 1.7e308});
  }
  return magnitudes;
}

void CheckUnary(Op op, const Literal& z, Tolerance tolerance) {
  CAPTURE(Name(op), Name(z.type().dtype));
  CheckDecomposition(OneOp(op, {z.type()}), {z}, tolerance);
}

TEST_CASE("complex functions are accurate in each part, from tiny to huge", "[decompose]") {
  using enum Op;
  const Op op = GENERATE(kAbs, kSign, kSqrt, kRsqrt, kCbrt, kExponential, kLog, kLog2, kLogPlusOne,
                         kSine, kCosine, kTan, kSinh, kCosh, kTanh, kAsin, kAcos, kAtan, kAsinh,
                         kAcosh, kAtanh, kSquare);
  const DType dtype = GENERATE(DType::kC64, DType::kC128);
  const Tolerance tolerance = {.ulps = dtype == DType::kC64 && op != kSquare ? 1U : 4U};
  CheckUnary(op, Grid(dtype, FiniteMagnitudes(dtype)), tolerance);
  CheckUnary(op, RandomLiteral({dtype, {200}}, 1), tolerance);
}

TEST_CASE("complex functions take infinities and NaN as C does", "[decompose]") {
  using enum Op;
  const Op op =
      GENERATE(kAbs, kSqrt, kLog, kLogPlusOne, kTanh, kAsin, kAcos, kAtan, kAsinh, kAcosh, kAtanh);
  const Literal z = Grid(DType::kC64, {0, 0.5, 2, kInf});
  CheckUnary(op, z, {});
  CheckUnary(op, Complexes(C64({4}), {{kNaN, 1}, {1, kNaN}, {kNaN, kNaN}, {kInf, kNaN}}), {});
}

TEST_CASE("a large part does not hide the infinity or NaN beside it", "[decompose]") {
  using enum Op;
  const Op op = GENERATE(kSqrt, kLog, kTan, kTanh, kAsin, kAcos, kAtan, kAsinh, kAcosh, kAtanh);
  CheckUnary(op, Complexes(C64({4}), {{kInf, -1e8}, {1e8, kInf}, {kNaN, 1e8}, {-1e8, kNaN}}), {});
}

TEST_CASE("complex functions keep the sign of zero", "[decompose]") {
  using enum Op;
  const Op op = GENERATE(kExponential, kSine, kCosine, kSinh, kCosh, kTan, kConj, kNegate);
  CheckUnary(op, Grid(DType::kC64, {0, 1, 800}), {});
}

TEST_CASE("functions whose parts cancel are accurate as whole numbers", "[decompose]") {
  using enum Op;
  const Op op =
      GENERATE(kMultiply, kDivide, kPower, kAtan2, kExp2, kExponentialMinusOne, kLogistic);
  const auto [dtype, error] =
      GENERATE(table<DType, double>({{DType::kC64, 2e-7}, {DType::kC128, 4e-15}}));
  CAPTURE(Name(op), Name(dtype));
  const GraphPtr graph = OneOp(op, std::vector<TensorType>(Info(op).arity, {dtype, {300}}));
  CheckDecomposition(graph, RandomInputs(*graph, 2), {.relative = error});
}

TEST_CASE("the complex logistic function is accurate near its poles", "[decompose]") {
  // On the imaginary axis it is 1/2 + i tan(y / 2) / 2.
  const double y = 3.1415926;
  CHECK_THAT(InterpretDecomposed(OneOp(Op::kLogistic, {C128()}), {Complexes(C128(), {{0, y}})}),
             AllClose(Complexes(C128(), {{0.5, std::tan(y / 2) / 2}}), {.ulps = 4}));
}

TEST_CASE("complex division survives extreme operands", "[decompose]") {
  const std::vector<std::complex<double>> dividends = {
      {1e308, 1e308}, {5e-324, 1e-323}, {1, 2}, {kInf, kInf}, {1, 2}, {0, 0}, {kInf, 1}};
  const std::vector<std::complex<double>> divisors = {
      {1.5e308, 1e308}, {1e-323, 1.5e-323}, {0, 0}, {1, 0}, {kInf, kInf}, {0, 0}, {kInf, kInf}};
  CheckDecomposition(OneOp(Op::kDivide, {C128({7}), C128({7})}),
                     {Complexes(C128({7}), dividends), Complexes(C128({7}), divisors)},
                     {.ulps = 3});
}

TEST_CASE("complex numbers are ordered by real and then imaginary part", "[decompose]") {
  using enum Direction;
  std::vector<GraphPtr> graphs = {OneOp(Op::kMaximum, {C64({500}), C64({500})}),
                                  OneOp(Op::kMinimum, {C64({500}), C64({500})})};
  for (const Direction direction : {kEq, kNe, kGe, kGt, kLe, kLt}) {
    graphs.push_back(
        OneOp(Op::kCompare, {C64({500}), C64({500})}, {{Attr::kDirection, direction}}));
  }
  for (const GraphPtr& graph : graphs) {
    CheckDecomposition(graph, RandomInputs(*graph, 3, {.whole = true, .special_values = true}));
  }
}

TEST_CASE("conversions to and from complex numbers", "[decompose]") {
  const DType other = GENERATE(DType::kBool, DType::kI32, DType::kF16, DType::kC128);
  for (const GraphPtr& graph :
       {OneOp(Op::kConvert, {C64({40})}, {{Attr::kDType, other}}),
        OneOp(Op::kConvert, {{other, {40}}}, {{Attr::kDType, DType::kC64}})}) {
    CheckDecomposition(graph, RandomInputs(*graph, 4, {.whole = true}));
  }
}

TEST_CASE("complex arrays pass through every kind of op", "[decompose]") {
  Builder b;
  const Value z = b.Parameter(C64({4, 4}));
  const Value zero = b.Parameter(C64());
  const Value index = b.Parameter(I32({4}));
  const Value w = b.Apply(Op::kAdd, {b.Iota(C64({4, 4}), 1),
                                     b.Constant(RandomLiteral(C64({4, 4}), 5, {.whole = true}))});
  Values results = {b.Pad(b.Transpose(b.Concatenate({z, w}, 0), {1, 0}), zero, {1, 0}, {0, 2}),
                    b.Slice(z, {0, 0}, {0, 4}),
                    b.Apply(Op::kDotGeneral, {z, w},
                            {{Attr::kLhsContracting, Dims{1}}, {Attr::kRhsContracting, Dims{0}}}),
                    b.Apply(Op::kConvolution, {b.Reshape(z, {1, 2, 8}), b.Reshape(w, {4, 2, 2})},
                            {{Attr::kInputLayout, Dims{0, 1, 2}},
                             {Attr::kKernelLayout, Dims{0, 1, 2}},
                             {Attr::kOutputLayout, Dims{0, 1, 2}}}),
                    b.Apply(Op::kOptimizationBarrier, {z})};
  for (const Op op : {Op::kAdd, Op::kMultiply}) {
    const GraphPtr combiner = Unwrap(BinaryCombiner(op, DType::kC64));
    results.push_back(b.Reduce({z}, {zero}, {1}, combiner)[0]);
    results.push_back(b.Apply(Op::kScan, {z, zero}, {{Attr::kDimension, 0}}, {combiner}));
    results.push_back(
        b.Apply(Op::kReduceWindow, {z, zero}, {{Attr::kSizes, Dims{2, 2}}}, {combiner}));
    results.push_back(b.Apply(Op::kScatter, {z, index, w},
                              {{Attr::kWindowDims, Dims{1}},
                               {Attr::kCollapsedDims, Dims{0}},
                               {Attr::kIndexMap, Dims{0}},
                               {Attr::kIndexVectorDim, 1}},
                              {combiner}));
  }
  const GraphPtr graph = Unwrap(b.Finish(results));
  CheckDecomposition(graph, RandomInputs(*graph, 6, {.low = -2, .high = 3, .whole = true}),
                     {.ulps = 1});
}

TEST_CASE("complex dot products of few and of many terms", "[decompose]") {
  const int64_t terms = GENERATE(0, 1, 2, 9);
  const DType operands = GENERATE(DType::kF32, DType::kC64, DType::kC128);
  CAPTURE(terms, Name(operands));
  const GraphPtr graph =
      OneOp(Op::kDotGeneral, {{operands, {terms, 3, 5, 2}}, {operands, {2, 4, terms, 5}}},
            {{Attr::kDType, DType::kC128},
             {Attr::kLhsBatching, Dims{2}},
             {Attr::kRhsBatching, Dims{3}},
             {Attr::kLhsContracting, Dims{3, 0}},
             {Attr::kRhsContracting, Dims{0, 2}}});
  CheckDecomposition(graph, RandomInputs(*graph, 8), {.absolute = 1e-13});
}

TEST_CASE("sort takes complex keys among real operands", "[decompose]") {
  Builder b;
  Values p;
  for (const DType dtype : {DType::kI32, DType::kI32, DType::kC64, DType::kC64}) {
    p.push_back(b.Parameter({dtype}));
  }
  const GraphPtr comparator = Unwrap(b.Finish({b.Compare(Direction::kLt, p[2], p[3])}));
  const GraphPtr graph =
      OneOp(Op::kSort, {I32({30}), C64({30})}, {{Attr::kDimension, 0}}, {comparator});
  CheckDecomposition(graph, RandomInputs(*graph, 7, {.whole = true}));
}

TEST_CASE("complex parameters and results gain a last dimension of 2", "[decompose]") {
  const GraphPtr core = Unwrap(Decompose(OneOp(Op::kConj, {C128({3})})));
  CHECK(core->parameter_types() == std::vector{F64({3, 2})});
  CHECK(core->result_types() == std::vector{F64({3, 2})});
}

}  // namespace
}  // namespace jitc

// Products large enough for the CPU to tile, with sizes that reach each of its routes.

#include <algorithm>
#include <cmath>
#include <random>

#include "test/backend/devices.h"
#include "test/backend/trial.h"

namespace jitc {
namespace {

using enum Attr;
using enum DType;

Value Dot(Trial& t, Value lhs, Value rhs, DType result, int64_t lhs_axis = 1,
          int64_t rhs_axis = 0) {
  return t.Apply(
      Op::kDotGeneral, {lhs, rhs},
      {{kLhsContracting, Dims{lhs_axis}}, {kRhsContracting, Dims{rhs_axis}}, {kDType, result}});
}

TEST_CASE("tiled products of every type", "[contraction]") {
  const auto [operands, result] = GENERATE(table<DType, DType>({{kF64, kF64},
                                                                {kF32, kF64},
                                                                {kBF16, kBF16},
                                                                {kF16, kF32},
                                                                {kI8, kF32},
                                                                {kI8, kI32},
                                                                {kU8, kU32},
                                                                {kI16, kI32},
                                                                {kU16, kI32},
                                                                {kI32, kI32}}));
  CAPTURE(operands, result);
  Trial t;
  const auto matrix = [&, operands = operands, result = result](const Dims& dims) {
    if (IsFloat(result)) return t.Whole({operands, dims});
    return t.Random({operands, dims}, {.special_values = true});
  };
  t.Expect(Dot(t, matrix({19, 67}), matrix({67, 37}), result), kEitherZero);
  t.Expect(Dot(t, matrix({1030, 7}), matrix({32, 1030}), result, 0, 1), kEitherZero);
  t.Check();
}

TEST_CASE("tiled products of unsigned and signed bytes", "[contraction]") {
  const bool is_constant = GENERATE(false, true);
  const DType dtype = GENERATE(kU8, kI8);
  Trial t;
  for (const auto [m, n, k] :
       {std::tuple(19, 37, 68), {7, 200, 1040}, {130, 64, 66}, {5, 9, 8192}}) {
    const Literal weights = RandomLiteral({kI8, {k, n}}, 1, {.special_values = true});
    const Value rhs = is_constant ? t.Constant(weights) : t.Input(weights);
    t.Expect(Dot(t, t.Special({dtype, {m, k}}), rhs, kI32));
    t.Expect(Dot(t, t.Special({dtype, {k, m}}), rhs, kI32, 0));
  }
  t.Check();
}

TEST_CASE("tiled products of bf16 keep subnormal factors and sums", "[contraction]") {
  // Whole numbers times these powers of two, whose sums are exact.
  const auto [left, right] =
      GENERATE(table<int, int>({{0, 0}, {-56, -56}, {-130, 100}, {100, -130}, {-70, -70}}));
  CAPTURE(left, right);
  Trial t;
  const auto matrix = [&](const Dims& dims, int power) {
    const Literal whole = RandomLiteral(F64(dims), dims[0], {.low = -3, .high = 3, .whole = true});
    std::vector<double> numbers(Product(dims));
    for (size_t i = 0; i < numbers.size(); ++i) numbers[i] = std::ldexp(whole.FloatAt(i), power);
    return Floats(BF16(dims), numbers);
  };
  for (const auto [m, n, k] : {std::tuple(19, 37, 70), {7, 200, 1040}, {40, 9, 64}}) {
    const Value x = t.Input(matrix({m, k}, left));
    t.Expect(Dot(t, x, t.Input(matrix({k, n}, right)), kF32), kEitherZero);
    t.Expect(Dot(t, x, t.Constant(matrix({n, k}, right)), kF32, 1, 1), kEitherZero);
  }
  t.Check();
}

TEST_CASE("tiled products whose rows are neighbours in the result", "[contraction]") {
  const int64_t rows = GENERATE(193, 259, 262);
  Trial t;
  const Value sums = Dot(t, t.Whole(F32({rows, 300})), t.Whole(F32({300, 100})), kF32);
  t.Expect(t.Apply(Op::kAdd, {t.Transpose(sums, {1, 0}), t.Whole(F32({100, rows}))}), kEitherZero);
  t.Check();
}

TEST_CASE("tiled products of awkward shapes", "[contraction]") {
  const auto [m, n, k] = GENERATE(table<int64_t, int64_t, int64_t>({
      {700, 5, 9},      // Narrower than a vector.
      {5, 700, 9},      // Shorter than a tile.
      {31, 32, 33},     // The rhs is read in place.
      {128, 130, 70},   // A transposed lhs is staged.
      {13, 9, 8192},    // The depth is shared between threads.
      {13, 9, 4099},    // It cannot be.
      {14, 529, 1027},  // The next block is prefetched.
      {1, 1029, 640},   // Rows are streamed, in pieces.
      {3, 2777, 131},   // And in several blocks.
      {300, 2, 257},
      {6, 400, 136},
      {103, 91, 300},  // The rhs is copied beforehand, up to a vector that is not full.
      {100, 83, 300},
      {2100, 67, 264},  // The lhs and the result are prefetched.
  }));
  CAPTURE(m, n, k);
  Trial t;
  t.Expect(Dot(t, t.Whole(F32({m, k})), t.Whole(F32({k, n})), kF32), kEitherZero);
  t.Expect(Dot(t, t.Whole(F32({k, m})), t.Whole(F32({k, n})), kF32, 0, 0), kEitherZero);
  t.Expect(Dot(t, t.Whole(F32({m, k})), t.Whole(F32({n, k})), kF32, 1, 1), kEitherZero);
  t.Check();
}

TEST_CASE("a tiled product updates each element in place once", "[contraction]") {
  const int64_t columns = GENERATE(7, 37, 65);
  Trial t;
  const Value weights = t.Whole(F32({130, columns}));
  const Value step = Dot(t, t.Whole(F32({40, 130})), t.Whole(F32({40, columns})), kF32, 0, 0);
  const Value updated = t.Apply(Op::kSubtract, {weights, step});
  t.Expect(updated, kEitherZero);
  t.Donate(weights, updated);
  t.Check();
}

TEST_CASE("tiled products read slices, broadcasts and constants", "[contraction]") {
  Trial t;
  const auto layer = [&](const Dims& dims) {
    return t.Apply(Op::kDynamicSlice, {t.Whole(F32({100, dims[1]})), t.Index(41), t.Index(0)},
                   {{kSizes, dims}});
  };
  t.Expect(Matmul(t, layer({30, 40}), layer({40, 48})), kEitherZero);
  t.Expect(Matmul(t, t.Reverse(t.Whole(F32({30, 40})), {0, 1}), t.Whole(F32({3, 40, 21}))),
           kEitherZero);
  for (const DType dtype : {kF32, kBF16, kI8}) {
    const DType result = dtype == kI8 ? kI32 : kF32;
    const auto constant = [&](const Dims& dims) {
      return t.Constant(RandomLiteral({dtype, dims}, 1, {.low = -3, .high = 3, .whole = true}));
    };
    t.Expect(Dot(t, t.Whole({dtype, {9, 601}}), constant({601, 45}), result), kEitherZero);
    t.Expect(Dot(t, t.Whole({dtype, {70, 64}}), constant({7, 64}), result, 1, 1), kEitherZero);
    t.Expect(Dot(t, constant({40, 33}), t.Whole({dtype, {33, 24}}), result), kEitherZero);
  }
  t.Check();
}

TEST_CASE("tiled convolutions and their gradients", "[contraction]") {
  const auto [operands, result] =
      GENERATE(table<DType, DType>({{kF32, kF32}, {kI8, kI32}, {kBF16, kF32}}));
  CAPTURE(operands);
  Trial t;
  const auto convolve = [&, operands = operands, result = result](
                            const Dims& input, const Dims& kernel, Attributes attrs) {
    attrs.Set({kDType, result});
    attrs.Set({kPaddingLow, Dims{1, 2}});
    attrs.Set({kPaddingHigh, Dims{1, 1}});
    t.Expect(
        t.Apply(Op::kConvolution, {t.Whole({operands, input}), t.Whole({operands, kernel})}, attrs),
        kEitherZero);
  };
  convolve({2, 5, 9, 19}, {21, 5, 3, 3}, {});
  convolve({1, 12, 14, 14}, {32, 6, 3, 3}, {{kFeatureGroups, 2}});
  convolve({1, 4, 21, 22}, {16, 4, 3, 4}, {{kStrides, Dims{2, 3}}, {kWindowDilations, Dims{3, 2}}});
  convolve({2, 22, 23, 3}, {5, 5, 3, 24},
           {{kStrides, Dims{2, 2}},
            {kInputLayout, Dims{0, 3, 1, 2}},
            {kKernelLayout, Dims{3, 2, 0, 1}},
            {kOutputLayout, Dims{0, 3, 1, 2}}});
  // With respect to the input of a strided convolution, then to the weights.
  convolve({2, 7, 8, 10}, {3, 3, 9, 10},
           {{kBaseDilations, Dims{2, 2}},
            {kWindowReversal, Dims{1, 1}},
            {kInputLayout, Dims{0, 3, 1, 2}},
            {kKernelLayout, Dims{2, 3, 0, 1}},
            {kOutputLayout, Dims{0, 3, 1, 2}}});
  convolve({32, 12, 12, 3}, {32, 12, 12, 16},
           {{kInputLayout, Dims{3, 0, 1, 2}},
            {kKernelLayout, Dims{3, 0, 1, 2}},
            {kOutputLayout, Dims{2, 3, 0, 1}}});
  t.Check();
}

TEST_CASE("a convolution stores a padded input, not its patches", "[contraction]") {
  const Attributes attrs = GENERATE(
      Attributes{}, Attributes{{kStrides, Dims{2, 2}}}, Attributes{{kWindowDilations, Dims{2, 2}}},
      Attributes{{kStrides, Dims{2, 1}}, {kWindowDilations, Dims{3, 1}}});
  Attributes padded = attrs;
  padded.Set({kPaddingLow, Dims{2, 2}});
  Builder b;
  const Value input = b.Parameter(F32({2, 16, 62, 62}));
  const Value result = b.Apply(Op::kConvolution, {input, b.Parameter(F32({32, 16, 5, 5}))}, padded);
  const GraphPtr graph = Unwrap(b.Finish({result}));
  CHECK_THAT(Unwrap(TestContext().Export(graph, "cpu", Stage::kKernels)),
             Catch::Contains("contraction"));
  CHECK(Unwrap(TestContext().Compile(graph, "cpu"))->workspace_size <=
        F32({2, 16, 64, 64}).byte_size());
}

TEST_CASE("a transposed convolution stores no more than its dilated input", "[contraction]") {
  Builder b;
  const Value result = b.Apply(
      Op::kConvolution, {b.Parameter(F32({2, 28, 28, 32})), b.Parameter(F32({3, 3, 32, 64}))},
      {{kBaseDilations, Dims{2, 2}},
       {kPaddingLow, Dims{2, 2}},
       {kPaddingHigh, Dims{1, 1}},
       {kInputLayout, Dims{0, 3, 1, 2}},
       {kKernelLayout, Dims{3, 2, 0, 1}},
       {kOutputLayout, Dims{0, 3, 1, 2}}});
  CHECK(Unwrap(TestContext().Compile(Unwrap(b.Finish({result})), "cpu"))->workspace_size <=
        F32({2, 58, 58, 32}).byte_size());
}

TEST_CASE("random convolutions", "[contraction]") {
  const int seed = GENERATE(range(0, 40));
  CAPTURE(seed);
  std::mt19937 random(seed);
  const auto pick = [&](int64_t low, int64_t high) -> int64_t {
    return low + random() % (high - low + 1);
  };
  const auto pair = [&](int64_t low, int64_t high) {
    return Dims{pick(low, high), pick(low, high)};
  };
  Attributes attrs = {{kStrides, pair(1, 3)},         {kBaseDilations, pair(1, 3)},
                      {kWindowDilations, pair(1, 2)}, {kWindowReversal, pair(0, 1)},
                      {kPaddingLow, pair(-1, 3)},     {kPaddingHigh, pair(0, 3)}};
  // Gives an array of these logical dimensions a random layout.
  const auto laid_out = [&](Attr name, const Dims& logical) {
    Dims layout = {0, 1, 2, 3};
    std::shuffle(layout.begin(), layout.end(), random);
    attrs.Set({name, layout});
    Dims dims(logical.size());
    for (size_t i = 0; i < logical.size(); ++i) dims[layout[i]] = logical[i];
    return dims;
  };
  const int64_t groups = pick(1, 2);
  const int64_t features = pick(5, 9);
  const DType dtype = seed % 3 == 0 ? kI8 : kF32;
  attrs.Set({kFeatureGroups, groups});
  attrs.Set({kDType, dtype == kI8 ? kI32 : kF32});
  laid_out(kOutputLayout, {});
  Trial t;
  const Value input = t.Whole(
      {dtype, laid_out(kInputLayout, {pick(1, 3), groups * features, pick(9, 16), pick(9, 16)})});
  const Value kernel = t.Whole(
      {dtype, laid_out(kKernelLayout, {groups * pick(8, 20), features, pick(1, 4), pick(2, 4)})});
  t.Expect(t.Apply(Op::kConvolution, {input, kernel}, attrs), kEitherZero);
  t.Check();
}

TEST_CASE("work on constants alone is done by prepare steps", "[contraction]") {
  Trial t;
  const Value weights =
      t.Constant(RandomLiteral(F32({300, 40}), 1, {.low = -3, .high = 3, .whole = true}));
  const Value sums = ReduceWith(t, Op::kAdd, weights, 0, {1});
  const Value total = ReduceWith(t, Op::kMaximum, sums, -1000, {0});
  const Value x = t.Whole(F32({5, 300}));
  t.Expect(t.Apply(Op::kAdd, {x, t.BroadcastInDim(sums, x.dims(), {1})}), kEitherZero);
  t.Expect(t.Apply(Op::kAdd, {x, t.BroadcastInDim(total, x.dims(), {})}), kEitherZero);
  CHECK_FALSE(Unwrap(TestContext().Compile(t.Check(), "cpu"))->prepare_steps.empty());
}

TEST_CASE("constant weights are packed by a prepare step", "[contraction]") {
  const std::string target =
      GENERATE("cpu:x86-64-v2", "cpu:x86-64-v3", "cpu:x86-64-v4", "cpu:aarch64");
  const int64_t columns = GENERATE(128, 203);
  const bool is_constant = GENERATE(false, true);
  CAPTURE(target, columns, is_constant);
  Builder b;
  const TensorType type = F32({columns, 100});
  const Value weights = is_constant ? b.Constant(RandomLiteral(type, 1)) : b.Parameter(type);
  const GraphPtr graph =
      Unwrap(b.Finish({b.Apply(Op::kDotGeneral, {b.Parameter(F32({500, 100})), weights},
                               {{kLhsContracting, Dims{1}}, {kRhsContracting, Dims{1}}})}));
  const std::string ir = Unwrap(TestContext().Export(graph, target, Stage::kLlvm));
  CHECK((ir.find("@pack") == std::string::npos) == is_constant);
  CHECK(Unwrap(TestContext().Compile(graph, target))->prepare_steps.size() ==
        (is_constant ? 1 : 0));
}

}  // namespace
}  // namespace jitc

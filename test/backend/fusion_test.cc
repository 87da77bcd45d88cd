// What gets fused, by counting kernels and memory, and that the fused code is right.

#include <functional>
#include <vector>

#include "codegen/cpu/policy.h"
#include "lower/memory/memory_plan.h"
#include "passes/pipeline.h"
#include "test/backend/trial.h"

namespace jitc {
namespace {

using Body = std::function<Values(Builder&, const Values&)>;

struct Counts {
  int launches = 0;
  int64_t copied_bytes = 0;
  size_t kernels = 0;
  int64_t workspace = 0;
};

Counts Count(const std::vector<TensorType>& types, const Body& body,
             const std::vector<Donation>& donations = {}) {
  const GraphPtr graph = Unwrap(Optimize(MakeGraph(types, body)));
  const Signature signature{.parameters = types,
                            .results = graph->result_types(),
                            .parameter_alignments = std::vector<int64_t>(types.size(), 4),
                            .result_alignments = std::vector<int64_t>(graph->results().size(), 4),
                            .donations = donations};
  Program program = Unwrap(cpu::LowerFor(Unwrap(cpu::FindTarget("x86-64-v3")), graph, signature));
  PlanMemory(program);
  Counts counts{.kernels = program.kernels.size(), .workspace = program.workspace_size};
  ForEachStep(program.steps, [&](Step& step) {
    counts.launches += std::holds_alternative<LaunchStep>(step);
    if (const auto* copy = std::get_if<CopyStep>(&step)) counts.copied_bytes += copy->size;
  });
  return counts;
}

void CheckResults(const std::vector<TensorType>& types, const Body& body) {
  Trial trial;
  Values inputs;
  for (const TensorType& type : types)
    inputs.push_back(trial.Random(type, {.low = 0.1, .high = 2}));
  trial.Expect(body(trial, inputs), {.absolute = 1e-5, .relative = 1e-4});
  trial.Check();
}

void CheckIsOneKernel(const std::vector<TensorType>& types, const Body& body) {
  const Counts counts = Count(types, body);
  CHECK(counts.launches == 1);
  CHECK(counts.copied_bytes == 0);
  CHECK(counts.workspace == 0);
  CheckResults(types, body);
}

Value Add(Builder& b, Value x, Value y) { return Elementwise(b, Op::kAdd, {x, y}); }
Value Mul(Builder& b, Value x, Value y) { return Elementwise(b, Op::kMultiply, {x, y}); }
Value Div(Builder& b, Value x, Value y) { return Elementwise(b, Op::kDivide, {x, y}); }
Value Times(Builder& b, Value x, double k) { return WithConstant(b, Op::kMultiply, x, k); }

// x[i - 1] + x[i + 1], with zeros beyond the ends.
Value Neighbours(Builder& b, Value x) {
  const Value zero = ScalarLike(b, x, 0);
  return Times(b, Add(b, b.Pad(x, zero, {1}, {-1}), b.Pad(x, zero, {-1}, {1})), 0.5);
}

Values Attention(Builder& b, const Values& qkv) {
  const int last = qkv[0].rank() - 1;
  const Value keys = b.Transpose(qkv[1], last == 2 ? Dims{0, 2, 1} : Dims{1, 0});
  const Value scores = Matmul(b, qkv[0], keys);
  const TensorType positions = I32(scores.dims());
  const Value visible =
      b.Compare(Direction::kGe, b.Iota(positions, last - 1), b.Iota(positions, last));
  const Value masked = b.Select(visible, scores, b.Splat(scores.type(), -1e30));
  return {Matmul(b, Softmax(b, masked, -1), qkv[2])};
}

TEST_CASE("softmax is one kernel with no temporary", "[fusion]") {
  const int64_t width = GENERATE(3, 17, 1024, 4099);
  CAPTURE(width);
  CheckIsOneKernel({F32({70, width})},
                   [](Builder& b, const Values& x) { return Values{Softmax(b, x[0], 1)}; });
}

TEST_CASE("layer norm is one kernel with no temporary", "[fusion]") {
  CheckIsOneKernel({F32({4, 64, 771}), F32({771}), F32({771})}, [](Builder& b, const Values& x) {
    return Values{LayerNorm(b, x[0], {-1}, x[1], x[2], 1e-5)};
  });
}

TEST_CASE("an Adam step is one kernel with no temporary", "[fusion]") {
  const TensorType array = F32({100'003});
  CheckIsOneKernel({array, array, array, array, F32()}, [](Builder& b, const Values& x) {
    const auto unbiased = [&](Value moment, double decay) {
      const Value power = b.Apply(Op::kPower, {ScalarLike(b, x[4], decay), x[4]});
      return Div(b, moment, b.Apply(Op::kSubtract, {ScalarLike(b, power, 1), power}));
    };
    const Value m = Add(b, Times(b, x[2], 0.9), Times(b, x[1], 0.1));
    const Value v = Add(b, Times(b, x[3], 0.5), Times(b, Mul(b, x[1], x[1]), 0.5));
    const Value scale = WithConstant(b, Op::kAdd, b.Apply(Op::kSqrt, {unbiased(v, 0.5)}), 1e-8);
    return Values{Add(b, x[0], Times(b, Div(b, unbiased(m, 0.9), scale), -1e-3)), m, v};
  });
}

TEST_CASE("results that share an input share a kernel", "[fusion]") {
  CheckIsOneKernel({F32({64, 300})}, [](Builder& b, const Values& x) {
    return Values{Times(b, x[0], 3), ReduceMax(b, x[0], {1}),
                  ReduceMean(b, Mul(b, x[0], x[0]), {1})};
  });
}

TEST_CASE("data movement is no kernel of its own", "[fusion]") {
  CheckIsOneKernel({F32({40, 30}), F32({30, 20})}, [](Builder& b, const Values& x) {
    const Value joined = b.Concatenate({b.Transpose(x[0], {1, 0}), b.Reverse(x[1], {0})}, 1);
    return Values{
        b.Apply(Op::kTanh, {b.Slice(b.Reshape(joined, {90, 20}), {1, 2}, {89, 20}, {2, 1})})};
  });
}

TEST_CASE("a vector times weights that are dequantised reads each of them once", "[fusion]") {
  const TensorType codes = {DType::kI8, {256, 8, 32}}, scales = {DType::kF16, {256, 8, 1}};
  CheckIsOneKernel({F32({1, 256}), codes, scales}, [](Builder& b, const Values& x) {
    const Value blocks = Mul(b, b.Convert(x[1], DType::kF32), b.Convert(x[2], DType::kF32));
    return Values{Matmul(b, x[0], b.Transpose(b.Reshape(blocks, {256, 256}), {1, 0}))};
  });
}

TEST_CASE("a vector times 4-bit weights gives every code its value", "[fusion]") {
  const int64_t blocks = GENERATE(1, 9, 18), rows = GENERATE(1, 2, 40);
  Trial t;
  const Value codes = t.Special(U8({70, blocks, 16}));
  const Value nibbles = t.Concatenate(
      {WithConstant(t, Op::kAnd, codes, 15), WithConstant(t, Op::kShiftRightLogical, codes, 4)}, 2);
  const Value steps = WithConstant(t, Op::kSubtract, t.Convert(nibbles, DType::kF32), 8);
  const Value weights = Mul(t, steps, t.Convert(t.Whole(F16({70, blocks, 1})), DType::kF32));
  t.Expect(Matmul(t, t.Whole(F32({rows, 32 * blocks})),
                  t.Transpose(t.Reshape(weights, {70, 32 * blocks}), {1, 0})),
           kEitherZero);
  t.Check();
}

TEST_CASE("a costly value that is broadcast is computed once", "[fusion]") {
  const Counts counts = Count({F32({500, 256}), F32({256})}, [](Builder& b, const Values& x) {
    return Values{Mul(b, x[0], b.Apply(Op::kSine, {x[1]}))};
  });
  CHECK(counts.launches == 2);
  CHECK(counts.workspace == 1024);
}

TEST_CASE("equal layers are compiled once", "[fusion]") {
  const auto layers = [](int depth) {
    return Count({F32({64, 48}), F32({48, 48})}, [=](Builder& b, const Values& x) {
      Value y = x[0];
      for (int i = 0; i < depth; ++i) y = Softmax(b, Matmul(b, y, x[1]), 1);
      return Values{y};
    });
  };
  CHECK(layers(12).launches >= layers(3).launches + 9);
  CHECK(layers(12).kernels == layers(3).kernels);
  CHECK(layers(12).workspace == layers(3).workspace);
}

TEST_CASE("a chain of stencils is not repeated exponentially", "[fusion]") {
  const Counts counts = Count({F32({50'000})}, [](Builder& b, const Values& x) {
    Value y = x[0];
    for (int i = 0; i < 40; ++i) y = Neighbours(b, y);
    return Values{y};
  });
  CHECK(counts.launches >= 10);
  CHECK(counts.kernels <= 4);
}

TEST_CASE("a donated array is updated in place", "[fusion]") {
  const Body body = [](Builder& b, const Values& x) {
    const Value old = b.DynamicSlice(x[0], {x[1]}, {8});
    return Values{b.DynamicUpdateSlice(x[0], b.Reverse(old, {0}), {x[1]})};
  };
  CHECK(Count({F32({10'000}), I32()}, body).copied_bytes == 40'000);
  CHECK(Count({F32({10'000}), I32()}, body, {{0, 0}}).copied_bytes == 0);
}

TEST_CASE("a stencil loop alternates between two arrays rather than copy one", "[fusion]") {
  const int trips = GENERATE(6, 7);
  const Body body = [=](Builder& b, const Values& x) {
    return For(b, b.SplatInt(I32(), trips), x, [](Builder& inner, Value, const Values& u) {
      return Values{Neighbours(inner, u[0])};
    });
  };
  // One copy brings the argument in, and an odd trip needs another.
  CHECK(Count({F32({5000})}, body).copied_bytes == 20'000 * (1 + trips % 2));
  CheckResults({F32({5000})}, body);
}

TEST_CASE("a kernel that frees memory runs before others take more", "[fusion]") {
  const Body body = [](Builder& b, const Values& x) -> Values {
    const Value first = Matmul(b, x[0], x[0]);
    const Value second = Matmul(b, x[1], x[1]);
    return {Matmul(b, second, x[2]), Matmul(b, first, x[3])};
  };
  const std::vector<TensorType> types = {F32({128, 128}), F32({128, 128}), F32({128, 8}),
                                         F32({128, 8})};
  CHECK(Count(types, body).workspace == types[0].byte_size());
  CheckResults(types, body);
}

TEST_CASE("attention is one kernel with no temporary", "[fusion]") {
  const TensorType type = F32(GENERATE(Dims{4, 130, 32}, Dims{300, 8}));
  CheckIsOneKernel({type, type, type}, Attention);
}

TEST_CASE("other chains of products never store their whole middle", "[fusion]") {
  const TensorType type = F64(GENERATE(Dims{16, 512, 32}, Dims{4096, 32}, Dims{3, 2048, 16}));
  const int64_t scores = type.byte_size() / type.dims.back() * type.dims[type.rank() - 2];
  CHECK(Count({type, type, type}, Attention).workspace <= scores / 4);
}

TEST_CASE("attention in strips is right", "[fusion]") {
  const TensorType type = F32(GENERATE(Dims{7, 301, 5}, Dims{801, 5}));
  CheckResults({type, type, type}, Attention);
}

TEST_CASE("the same work on different slices is one kernel", "[fusion]") {
  constexpr int64_t kSteps = 20;
  const Body unrolled = [](Builder& b, const Values& x) -> Values {
    Values states = {x[2]};
    for (int64_t t = 0; t < kSteps; ++t) {
      const Value input = b.Slice(x[0], {16 * t, 0}, {16 * t + 16, 48});
      const Value weights = b.Slice(x[1], {48 * t, 0}, {48 * t + 48, 48});
      states.push_back(b.Apply(Op::kTanh, {Add(b, input, Matmul(b, states.back(), weights))}));
    }
    return {states.back()};
  };
  const std::vector<TensorType> types = {F32({16 * kSteps, 48}), F32({48 * kSteps, 48}),
                                         F32({16, 48})};
  CHECK(Count(types, unrolled).kernels <= 3);  // The first and last have the caller's alignment.
  CheckResults(types, unrolled);
}

}  // namespace
}  // namespace jitc

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numbers>

#include "graph/random.h"
#include "graph/random_variates.h"
#include "graph/three_fry.h"
#include "test/backend/calls.h"
#include "test/backend/devices.h"
#include "test/backend/trial.h"

namespace jitc {
namespace {

using enum DType;
using terms::Term;

Values Sizes(Builder& b, const Dims& dims) {
  Values sizes;
  for (const int64_t size : dims) sizes.push_back(b.SplatInt(I64(), size));
  return sizes;
}

// What `draw` gives for one key, on the first device: all give the same.
Literal Draw(const std::function<Value(Builder&, Value key)>& draw) {
  const GraphPtr graph = MakeGraph(
      {I32()}, [&](Builder& b, const Values& x) { return Values{draw(b, RandomKey(b, x[0]))}; });
  const auto& device = TestDevices().front().devices.front().device;
  const auto function = Unwrap(Function::Create(TestContext(), graph, device, {}));
  return Run(*function, {Ints(I32(), {7})}, Placement::kAligned)[0];
}

// Pearson's test, which a fair sample passes but for odds of about one in a million.
void CheckOdds(const std::vector<double>& counts, std::vector<double> odds = {}) {
  if (odds.empty()) odds.assign(counts.size(), 1.0 / counts.size());
  double total = 0, statistic = 0;
  for (const double count : counts) total += count;
  for (size_t i = 0; i < counts.size(); ++i) {
    statistic += std::pow(counts[i] - total * odds[i], 2) / (total * odds[i]);
  }
  const double freedom = counts.size() - 1;
  CHECK(statistic < freedom + 5 * std::sqrt(2 * freedom) + 15);
}

// `fraction` must take the elements to independent uniform numbers, alone and in pairs.
void CheckUniform(const Literal& x, const std::function<double(double)>& fraction) {
  std::vector<double> singles(64), pairs(64);
  const auto bin = [&](int64_t i, int bins) {
    return static_cast<int>(fraction(x.FloatAt(i)) * bins);
  };
  for (int64_t i = 0; i + 1 < x.type().element_count(); i += 2) {
    ++singles.at(bin(i, 64));
    ++singles.at(bin(i + 1, 64));
    ++pairs.at(8 * bin(i, 8) + bin(i + 1, 8));
  }
  CheckOdds(singles);
  CheckOdds(pairs);
}

constexpr int64_t kCount = 20000;

TEST_CASE("the generator gives Threefry's published answers", "[random]") {
  Trial t;
  const Term key(t, t.Input(FromBits(U64(), {0x03707344'13198a2e})));
  const terms::Terms words =
      ThreeFry(key, key.With(t.Input(FromBits(U64(), {0x85a308d3'243f6a88}))));
  t.ExpectValue(Join(words[0], words[1]), FromBits(U64(), {0x483df7a0'c4923a9c}));
  t.Check();
}

TEST_CASE("samplers keep their bits", "[random]") {
  Trial t;
  const Value key = RandomKey(t, t.Index(42));
  const Values three = Sizes(t, {3});
  const auto pin = [&](Value x, const std::vector<uint64_t>& bits) {
    t.ExpectValue(x, FromBits(x.type(), bits));
  };
  pin(key, {0xbb425ecc6c220585});
  pin(RandomSplit(t, key, 2), {0x81a7c2ab495dd42d, 0x7b7080db7adf1a7e});
  pin(RandomFoldIn(t, key, t.Index(1)), {0x7b7080db7adf1a7e});
  pin(RandomUniform(t, key, kF32, three), {0x3f77f9f4, 0x3df896f0, 0x3e1527d4});
  pin(RandomUniform(t, key, kF64, {}), {0x3feeff3e8e62b051});
  pin(RandomNormal(t, key, kF32, three), {0xbe600a54, 0x3eff3c8d, 0x3e5f2ec3});
  pin(RandomNormal(t, key, kF64, {}), {0x3fc4d015f27d4ff9});
  pin(RandomInteger(t, key, t.Index(10), t.Index(1000), three), {968, 130, 154});
  pin(RandomInteger(t, key, t.SplatInt(U64(), 0), t.SplatInt(U64(), -1), {}), {0xf7f9f47315828c5b});
  pin(RandomBernoulli(t, key, t.Splat(F32(), 0.5), Sizes(t, {6})), {0, 1, 1, 1, 0, 0});
  pin(RandomCategorical(t, key, t.Splat(F32({3, 9}), 0), 1), {4, 5, 2});
  pin(RandomPermutation(t, key, t.SplatInt(I32(), 5)), {3, 1, 2, 0, 4});
  t.Check();
}

TEST_CASE("samplers give the reference's bits on every target", "[random]") {
  Trial t;
  const Value key = t.Random(U64());
  const Values sizes = Sizes(t, {3, 67});
  for (const DType dtype : {kBF16, kF32, kF64}) {
    // The addition must not take in the sampler's last product.
    t.Expect(WithConstant(t, Op::kAdd, RandomNormal(t, key, dtype, sizes), 1));
  }
  t.Expect(RandomUniform(t, key, kF16, sizes));
  t.Expect(RandomInteger(t, key, t.Random(I64({67})), t.Random(I64({3, 1})), sizes));
  t.Expect(RandomBernoulli(t, key, t.Special(F32({67})), sizes));
  t.Expect(RandomCategorical(t, key, t.Random(F32({33, 9})), 0));
  t.Expect(RandomPermutation(t, key, sizes[1]));
  t.Check();
}

TEST_CASE("a sample does not depend on whether its sizes are known", "[random]") {
  const GraphPtr graph = MakeGraph({U64(), F32({kAny, kAny})}, [](Builder& b, const Values& x) {
    const auto size = [&](int axis) { return b.Reshape(b.DimensionSize(x[1], axis), {}); };
    return Values{RandomNormal(b, x[0], kF32, {size(0), size(1)}),
                  RandomCategorical(b, x[0], x[1], -1), RandomPermutation(b, x[0], size(1))};
  });
  const GraphPtr known = MakeGraph({U64(), F32({6, 19})}, [](Builder& b, const Values& x) {
    return Values{RandomNormal(b, x[0], kF32, Sizes(b, {6, 19})),
                  RandomCategorical(b, x[0], x[1], -1),
                  RandomPermutation(b, x[0], Sizes(b, {19})[0])};
  });
  const Literals inputs = RandomInputs(*known, 1);
  CheckCalls(graph, inputs, Exact(known, inputs));
}

TEST_CASE("the samplers' own logarithm and sine are accurate to the ends", "[random]") {
  const int width = GENERATE(32, 64);
  const uint64_t top = ~uint64_t{0} >> (64 - width);
  std::vector<uint64_t> words, seconds;
  for (uint64_t step = 1; step < top / 2; step += step / 3 + 1)
    words.insert(words.end(), {step - 1, top - step + 1, top / 2 + step});
  for (size_t i = 0; i < words.size(); ++i) seconds.push_back(words[7 * i % words.size()]);
  const TensorType type = {width == 32 ? kU32 : kU64, {std::ssize(words)}};
  const GraphPtr graph = MakeGraph({type, type}, [](Builder& b, const Values& x) {
    return Values{terms::NormalFrom({b, x[0]}, {b, x[1]}), terms::GumbelFrom({b, x[0]})};
  });
  const Literals results = Exact(graph, {FromBits(type, words), FromBits(type, seconds)});
  const double epsilon = width == 32 ? 0x1p-23 : 0x1p-52;
  for (size_t i = 0; i < words.size(); ++i) {
    CAPTURE(width, words[i], seconds[i]);
    const long double exponential =
        -std::log(std::ldexp(static_cast<long double>(words[i] | 1), -width));
    const long double turn = std::ldexp(
        static_cast<long double>(static_cast<int64_t>((seconds[i] | 1) << (64 - width))), -63);
    const double normal =
        std::sqrt(2 * exponential) * std::sin(turn * std::numbers::pi_v<long double> / 2);
    const double gumbel = -std::log(exponential);
    CHECK(std::abs(results[0].FloatAt(i) - normal) <= 4 * epsilon * std::abs(normal));
    CHECK(std::abs(results[1].FloatAt(i) - gumbel) <=
          4 * epsilon * std::max(1.0, std::abs(gumbel)));
  }
}

TEST_CASE("floats have their distributions", "[random]") {
  const DType dtype = GENERATE(kBF16, kF32, kF64);
  CheckUniform(
      Draw([&](Builder& b, Value key) { return RandomUniform(b, key, dtype, Sizes(b, {kCount})); }),
      [](double x) { return x; });
  if (dtype == kBF16) return;  // Its rounding would show.
  CheckUniform(
      Draw([&](Builder& b, Value key) { return RandomNormal(b, key, dtype, Sizes(b, {kCount})); }),
      [](double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; });
}

TEST_CASE("integers are fair in ranges that a remainder would skew", "[random]") {
  const DType dtype = GENERATE(kI8, kI32, kI64);
  const int64_t third = int64_t{1} << (BitWidth(dtype) - 2);
  const Literal x = Draw([&](Builder& b, Value key) {
    return RandomInteger(b, key, b.SplatInt({dtype}, -2 * third), b.SplatInt({dtype}, third),
                         Sizes(b, {kCount}));
  });
  std::vector<double> thirds(3), residues(3);
  for (int64_t i = 0; i < kCount; ++i) {
    ++thirds.at((x.IntAt(i) >> (BitWidth(dtype) - 2)) + 2);
    ++residues.at((x.IntAt(i) % 3 + 3) % 3);
  }
  CheckOdds(thirds);
  CheckOdds(residues);
}

TEST_CASE("bools and categories come with their odds", "[random]") {
  const Literal coins = Draw([](Builder& b, Value key) {
    return RandomBernoulli(b, key, b.Constant(Floats(F32({3}), {0, 0.1, 1})),
                           Sizes(b, {kCount, 3}));
  });
  double heads[3] = {};
  for (int64_t i = 0; i < 3 * kCount; ++i) heads[i % 3] += coins.IntAt(i);
  CHECK((heads[0] == 0 && heads[2] == kCount));
  CheckOdds({heads[1], kCount - heads[1]}, {0.1, 0.9});

  // Logits so large that they have no fraction.
  const Literal picks = Draw([](Builder& b, Value key) {
    const Value logits = b.Constant(Floats(F32({4}), {1e7, 1e7 + 1, 1e7 + 3, -INFINITY}));
    return RandomCategorical(b, key, b.BroadcastInDim(logits, {kCount, 4}, {1}), 1);
  });
  std::vector<double> counts(3);
  for (int64_t i = 0; i < kCount; ++i) ++counts.at(picks.IntAt(i));
  const double total = 1 + std::exp(1) + std::exp(3);
  CheckOdds(counts, {1 / total, std::exp(1) / total, std::exp(3) / total});
}

TEST_CASE("a permutation has each index once, anywhere", "[random]") {
  const Literal x = Draw(
      [](Builder& b, Value key) { return RandomPermutation(b, key, b.SplatInt(I32(), 4096)); });
  std::vector<int> seen(4096);
  std::vector<double> moves(64);
  for (int i = 0; i < 4096; ++i) {
    ++seen.at(x.IntAt(i));
    ++moves[8 * (i / 512) + x.IntAt(i) / 512];
  }
  CHECK(std::ranges::count(seen, 1) == 4096);
  CheckOdds(moves);
}

TEST_CASE("close seeds and new keys share no numbers", "[random]") {
  const Literal x = Draw([](Builder& b, Value key) {
    const Value one = b.SplatInt(I32(), 1);
    Values parts = {RandomSplit(b, key, 1000)};
    for (const Value other : {key, RandomKey(b, b.SplatInt(I32(), 8)), RandomFoldIn(b, key, one)}) {
      parts.push_back(
          RandomInteger(b, other, b.SplatInt(U64(), 0), b.SplatInt(U64(), -1), Sizes(b, {1000})));
    }
    return b.Concatenate(parts, 0);
  });
  std::map<uint64_t, int> counts;
  for (int i = 0; i < 4000; ++i) ++counts[x.BitsAt(i) >> 8];
  CHECK(counts.size() == 4000);
}

TEST_CASE("a sampler names what is wrong with its arguments", "[random]") {
  const auto refuses = [](const std::string& cause,
                          const std::function<Value(Builder&, Value)>& draw) {
    Builder b;
    draw(b, b.Parameter(U64()));
    CHECK_THAT(std::string(b.status().message()), Catch::Contains(cause));
  };
  refuses("a key is",
          [](Builder& b, Value) { return RandomNormal(b, b.Parameter(U64({2})), kF32, {}); });
  refuses("the seed must", [](Builder& b, Value) { return RandomKey(b, b.Parameter(F32())); });
  refuses("not i32", [](Builder& b, Value key) { return RandomUniform(b, key, kI32, {}); });
  refuses("negative", [](Builder& b, Value key) { return RandomSplit(b, key, -1); });
  refuses("must be above", [](Builder& b, Value key) {
    return RandomInteger(b, key, b.SplatInt(I32(), 3), b.SplatInt(I32(), 3), {});
  });
  refuses("one type",
          [](Builder& b, Value key) { return RandomInteger(b, key, b.Parameter(I32()), key, {}); });
  refuses("does not broadcast", [](Builder& b, Value key) {
    return RandomBernoulli(b, key, b.Parameter(F32({3})), Sizes(b, {4}));
  });
  refuses("no elements", [](Builder& b, Value key) {
    return RandomCategorical(b, key, b.Parameter(F32({0})), 0);
  });
}

}  // namespace
}  // namespace jitc

#include <algorithm>

#include "test/backend/trial.h"

namespace jitc {
namespace {

using enum DType;

TEST_CASE("transposes of whole and partial tiles", "[movement]") {
  const DType dtype = GENERATE(kU8, kF16, kF32, kF64, kC128);
  Trial t;
  for (const Dims& dims : {Dims{8, 8}, {64, 32}, {67, 33}, {3, 131}, {131, 2}, {517, 263}}) {
    t.Expect(t.Transpose(t.Special({dtype, dims}), {1, 0}));
  }
  const Value square = t.Random({dtype, {37, 37}});
  t.Expect(t.Apply(Op::kAdd, {square, t.Transpose(square, {1, 0})}));
  t.Check();
}

TEST_CASE("every permutation of four dimensions", "[movement]") {
  Trial t;
  const Value x = t.Random(F32({9, 3, 17, 10}));
  Dims order = {0, 1, 2, 3};
  while (std::ranges::next_permutation(order).found) t.Expect(t.Transpose(x, order));
  t.Check();
}

TEST_CASE("borders fall anywhere in a vector", "[movement]") {
  const DType dtype = GENERATE(kI8, kF32);
  Trial t;
  Values parts;
  for (const int64_t size : kSizesAroundVectors) {
    const Value x = parts.emplace_back(t.Random({dtype, {2, size}}));
    t.Expect(t.Pad(x, t.Random({dtype}), {1, size % 11}, {0, 9}));
    t.Expect(t.Reverse(x, {1}));
    t.Expect(t.Slice(x, {0, 0}, x.dims(), {1, 2}));
  }
  t.Expect(t.Concatenate(parts, 1));
  t.Check();
}

TEST_CASE("a stencil over a large padded array", "[movement]") {
  Trial t;
  const Value x = t.Random(F32({403, 611}));
  const Value padded = t.Pad(x, t.Splat(F32(), 5), {1, 1}, {1, 1});
  Value sum = x;
  for (const auto& [row, column] : {std::pair{0, 1}, {2, 1}, {1, 0}, {1, 2}}) {
    sum = t.Apply(Op::kAdd, {sum, t.Slice(padded, {row, column}, {row + 403, column + 611})});
  }
  t.Expect(sum);
  t.Check();
}

TEST_CASE("records in reverse order", "[movement]") {
  const DType dtype = GENERATE(kU8, kF32, kF64);
  Trial t;
  for (const int64_t fields : {2, 3, 4}) {
    const Value x = t.Random({dtype, {67, fields}});
    t.Expect(t.Reverse(x, {0}));
    t.Expect(t.Slice(t.Reverse(x, {0, 1}), {0, 0}, {67, 1}));
  }
  t.Check();
}

}  // namespace
}  // namespace jitc

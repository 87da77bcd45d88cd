// Random chains of data movement and integer arithmetic, where Simplify's rules meet each other.
#include <algorithm>
#include <numeric>
#include <random>

#include "passes/analysis/core.h"
#include "passes/simplify/simplify.h"
#include "test/passes/pass_testing.h"

namespace jitc {
namespace {

class RandomProgram {
 public:
  RandomProgram(Builder& b, uint64_t seed) : b_(b), random_(seed) {}

  Values Build(const Values& parameters) {
    values_ = parameters;
    values_.push_back(b_.Iota(I32({2, 3, 1}), Below(3)));
    for (int i = 0; i < 14; ++i) {
      const Value next = Step(Below(4) == 0 ? values_[Below(values_.size())] : values_.back());
      if (next.type().element_count() <= 300 && next.rank() <= 5) values_.push_back(next);
    }
    return values_;
  }

 private:
  int64_t Below(int64_t limit) { return random_() % limit; }

  Dims Permutation(int size) {
    Dims axes(size);
    std::iota(axes.begin(), axes.end(), 0);
    for (int i = 1; i < size; ++i) std::swap(axes[i], axes[Below(i + 1)]);
    return axes;
  }

  Value Step(Value x) {
    const Dims axes = Permutation(x.rank());
    switch (Below(9)) {
      case 0:
        return b_.Transpose(x, axes);
      case 1:
        return Broadcast(x);
      case 2:
      case 3:
        return Reshape(x);
      case 4:
        return Slice(x);
      case 5:
        return b_.Reverse(x, DimSpan(axes).first(Below(x.rank() + 1)));
      case 6:
        return axes.empty() ? x : b_.Concatenate({x, Combine(x)}, axes[0]);
      case 7:
        return Pad(x);
      default:
        return Combine(x);
    }
  }

  Value Broadcast(Value x) {
    Dims dims(x.rank() + Below(3));
    for (int64_t& size : dims) size = 1 + Below(3);
    Dims axes = Permutation(dims.size());
    axes.resize(x.rank());
    if (Below(2) == 0) std::ranges::sort(axes);
    for (int i = 0; i < x.rank(); ++i) {
      if (x.dims()[i] != 1) dims[axes[i]] = x.dims()[i];
    }
    return b_.BroadcastInDim(x, dims, axes);
  }

  Value Reshape(Value x) {
    Dims dims;
    for (int64_t size : x.dims()) {
      if (Below(4) == 0) dims.push_back(1);
      if (!dims.empty() && Below(5) == 0) {
        dims.back() *= size;
      } else if (size != 1 || Below(2) == 0) {
        dims.push_back(size);
      }
    }
    return b_.Reshape(x, dims);
  }

  Value Slice(Value x) {
    Dims starts, limits, strides;
    for (int64_t size : x.dims()) {
      starts.push_back(size == 0 || Below(2) == 0 ? 0 : Below(size));
      limits.push_back(size == 0 ? 0 : size - Below(size - starts.back()));
      strides.push_back(1 + Below(2));
    }
    return b_.Slice(x, starts, limits, strides);
  }

  Value Pad(Value x) {
    Dims low, high, interior;
    for (int64_t size : x.dims()) {
      low.push_back(size > 0 && Below(4) == 0 ? -1 : 0);
      high.push_back(Below(4) == 0);
      interior.push_back(Below(6) == 0);
    }
    return b_.Pad(x, b_.SplatInt(I32(), 7), low, high, interior);
  }

  Value Combine(Value x) {
    Value y = Below(2) == 0 ? b_.SplatInt(x.type(), Below(4) - 1) : b_.BroadcastLike(values_[0], x);
    for (Value other : values_) {
      if (other.type() == x.type() && Below(3) == 0) y = other;
    }
    constexpr Op kOps[] = {Op::kAdd, Op::kSubtract, Op::kAnd, Op::kMaximum, Op::kMinimum};
    const Value z = b_.Apply(kOps[Below(std::size(kOps))], {x, y});
    return Below(2) == 0 ? z : b_.Select(b_.Compare(static_cast<Direction>(Below(6)), z, y), x, y);
  }

  Builder& b_;
  std::mt19937_64 random_;
  Values values_;
};

TEST_CASE("random programs keep their results", "[simplify]") {
  for (uint64_t seed = 0; seed < 1000; ++seed) {
    CAPTURE(seed);
    const GraphPtr graph =
        MakeGraph({I32(), I32({3, 1}), I32({2, 3, 4})},
                  [&](Builder& b, const Values& x) { return RandomProgram(b, seed).Build(x); });
    RequireOk(CheckIsCore(*RunChecked(Simplify, graph)));
  }
}

}  // namespace
}  // namespace jitc

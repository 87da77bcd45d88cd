#include "test/random/calls.h"

#include <algorithm>
#include <cstring>

#include "compiler/function/size_class.h"
#include "graph/dims.h"
#include "graph/extents.h"
#include "test/support/literals.h"

namespace jitc::random {
namespace {

// Along each axis, the elements at the listed positions.
Literal Picked(const Literal& x, const std::vector<Dims>& positions) {
  TensorType type = {x.type().dtype};
  for (const Dims& along : positions) type.dims.push_back(std::ssize(along));
  const Dims from = RowMajorStrides(x.type().dims), to = RowMajorStrides(type.dims);
  const int size = SizeOf(type.dtype);
  Bytes bytes(type.byte_size());
  for (int64_t i = 0; i < type.element_count(); ++i) {
    int64_t at = 0;
    for (int d = 0; d < type.rank(); ++d) at += positions[d][i / to[d] % type.dims[d]] * from[d];
    std::memcpy(&bytes[i * size], x.element(at), size);
  }
  return {type, std::move(bytes)};
}

// Mostly within its own class, whose code then runs again, and often at an end of that.
int64_t AnotherSize(Dice& dice, int64_t size) {
  const auto [least, most] = ClassOf(size, Grain::kCoarse, kMaxElements);
  const int64_t other =
      dice.OneOf<int64_t>({least, most, most - 1, dice.Between(least, most),
                           dice.Between(least, most), size - 1, size + 1, dice.Below(size), 0, 1});
  return std::min(other, BoundFor(size));
}

}  // namespace

bool IsFromData(const Variety& variety) { return variety.source >= SizeSource::kMask; }

int64_t BoundFor(int64_t size) { return size < 100 ? 4 * size : size + size / 2; }

Dims AnyStrides(Dice& dice, DimSpan dims, bool may_repeat) {
  if (dice.OneIn(4)) return {};
  const auto rank = std::ssize(dims);
  const Dims order = dice.OneIn(3) ? dice.Permutation(rank) : Sequence(0, rank);
  Dims strides(rank);
  int64_t span = 1;
  for (int64_t i = rank; i-- > 0;) {
    if (may_repeat && dice.OneIn(10)) continue;
    const int64_t gap = dice.OneOf<int64_t>({0, 0, 0, 1, 3, span, 6 * span});
    span += span * Product(dims) < 1 << 22 ? gap : 0;
    strides[order[i]] = dice.OneIn(5) ? -span : span;
    span *= std::max<int64_t>(dims[order[i]], 1);
  }
  return strides;
}

SizedCall MakeCall(const Case& subject, int number, Dice& dice) {
  const Variety& variety = subject.variety;
  SizedCall call = {variety.unknown_sizes};
  for (int64_t& size : call.sizes) size = number == 0 ? size : AnotherSize(dice, size);

  // Where data decide a size, these are the elements that count, and the rest is junk.
  std::vector<bool> is_kept(IsFromData(variety) ? call.sizes[0] : 0, true);
  for (int64_t junk = IsFromData(variety) ? dice.OneOf({0, 1, 2, 9}) : 0; junk > 0; --junk) {
    const bool is_anywhere = variety.source == SizeSource::kMask;
    is_kept.insert(is_anywhere ? is_kept.begin() + dice.Below(is_kept.size() + 1) : is_kept.end(),
                   false);
  }

  for (const Literal& original : subject.inputs) {
    const Dims& dims = original.type().dims;
    std::vector<Dims> own, given;
    for (const int64_t size : dims) {
      const size_t which =
          std::ranges::find(variety.unknown_sizes, size) - variety.unknown_sizes.begin();
      own.push_back(Sequence(0, which < call.sizes.size() ? call.sizes[which] : size));
      for (int64_t& position : own.back()) position = (position + position / size) % size;
      given.push_back(own.back());
      for (size_t i = 0; which == 0 && i < is_kept.size(); ++i) {
        if (!is_kept[i]) given.back().insert(given.back().begin() + i, dice.Below(size));
      }
    }
    Dims given_dims;
    for (const Dims& along : given) given_dims.push_back(std::ssize(along));
    const Dims& strides = call.strides.emplace_back(
        variety.has_strides ? AnyStrides(dice, given_dims, /*may_repeat=*/true) : Dims());
    for (size_t axis = 0; axis < strides.size(); ++axis) {
      if (strides[axis] != 0) continue;
      std::ranges::fill(own[axis], 0);
      std::ranges::fill(given[axis], 0);
    }
    call.inputs.push_back(Picked(original, own));
    call.arguments.push_back(Picked(original, given));
  }

  if (!IsFromData(variety)) return call;
  call.strides.emplace_back();
  call.arguments.push_back(
      variety.source == SizeSource::kMask
          ? Ints({DType::kBool, {std::ssize(is_kept)}}, {is_kept.begin(), is_kept.end()})
          : Ints(I32(), {call.sizes[0]}));
  return call;
}

}  // namespace jitc::random

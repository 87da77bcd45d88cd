#include "compiler/function/views.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/functional/function_ref.h"
#include "fmt/ranges.h"
#include "llvm/Support/MathExtras.h"

#include "graph/shape_rules/shape_rules.h"
#include "passes/specialize/variation.h"
#include "support/status.h"

namespace jitc {
namespace {

// Code is made for each stride up to this, at which it can still load whole vectors.
constexpr int64_t kMaxFixedStride = 4;

Dims StridesOf(const View& view) {
  return view.strides != nullptr ? Dims(view.strides, view.strides + view.dims.size())
                                 : RowMajorStrides(view.dims);
}

// The offsets in bytes that the view covers, by those of its axes whose strides `period` does not
// divide; or by all of them, if it is 0.
Range Reach(const View& view, DType dtype, int64_t period = 0) {
  const Dims strides = StridesOf(view);
  Range reach = {0, SizeOf(dtype) - 1};
  for (size_t axis = 0; axis < strides.size(); ++axis) {
    if (view.dims[axis] == 1) continue;
    const int64_t step = strides[axis] * SizeOf(dtype);
    if (period == 0 || step % period != 0)
      (step < 0 ? reach.min : reach.max) += step * (view.dims[axis] - 1);
  }
  return reach;
}

void ForEachElement(const View& view, DType dtype,
                    absl::FunctionRef<void(std::byte*, int64_t)> visit) {
  const Dims strides = StridesOf(view);
  const Dims dense = RowMajorStrides(view.dims);
  for (int64_t i = 0; i < Product(view.dims); ++i) {
    int64_t offset = 0;
    for (size_t d = 0; d < dense.size(); ++d) offset += i / dense[d] % view.dims[d] * strides[d];
    visit(static_cast<std::byte*>(view.data) + offset * SizeOf(dtype), i * SizeOf(dtype));
  }
}

}  // namespace

absl::StatusOr<Footprint> Place(const View& view, DType dtype) {
  auto* data = static_cast<std::byte*>(view.data);
  const int size = SizeOf(dtype);
  if (view.strides == nullptr && view.memory == nullptr) {
    size_t bytes = size;
    const auto fits = [&](int64_t length) {
      return length >= 0 && !__builtin_mul_overflow(bytes, length, &bytes);
    };
    if (absl::c_all_of(view.dims, fits) && bytes <= view.size) [[likely]]
      return Footprint{data, bytes};
  }
  // Doubles cannot overflow, and are exact within the limit.
  double count = 1, before = 0, after = 0;
  bool is_dense = true;
  for (size_t axis = view.dims.size(); axis-- > 0;) {
    const auto length = static_cast<double>(view.dims[axis]);
    const double stride = view.strides != nullptr ? static_cast<double>(view.strides[axis]) : count;
    if (length < 0) return InvalidArgument("the size {} is negative", view.dims[axis]);
    is_dense &= length == 1 || stride == count;
    (stride < 0 ? before : after) += std::abs(stride) * (length - 1);
    count *= length;
  }
  if (count == 0) return Footprint{data};
  if ((before + after + 1) * size > kMaxSpan) {
    return ResourceExhausted("it spans more than the limit of {} bytes", kMaxSpan);
  }
  const Footprint footprint = {data - static_cast<int64_t>(before) * size,
                               static_cast<size_t>(before + after + 1) * size, is_dense};
  const auto memory = reinterpret_cast<uintptr_t>(view.memory != nullptr ? view.memory : data);
  const uintptr_t first = reinterpret_cast<uintptr_t>(footprint.start) - memory;
  if ((first <= view.size && view.size - first >= footprint.span) || view.size == SIZE_MAX)
    return footprint;
  return InvalidArgument(
      "a {} with the strides [{}] takes bytes {} to {} of its memory, which has {}",
      ToString({dtype, {view.dims.begin(), view.dims.end()}}), fmt::join(StridesOf(view), ", "),
      static_cast<int64_t>(first), static_cast<int64_t>(first + footprint.span), view.size);
}

void Striding::Add(size_t array, const View& view, DType dtype, const Footprint& footprint) {
  const size_t rank = view.dims.size();
  patterns.insert(patterns.end(), {static_cast<int64_t>(array), static_cast<int64_t>(rank)});
  patterns.resize(patterns.size() + rank);
  const absl::Span<int64_t> pattern = absl::MakeSpan(patterns).last(rank);
  std::optional<int64_t> dense = 1;  // The stride that would continue the axes after this one.
  for (size_t axis = rank; axis-- > 0;) {
    const int64_t stride = view.dims[axis] == 1 ? dense.value_or(0) : view.strides[axis];
    pattern[axis] = stride == dense                       ? kDenseStride
                    : std::abs(stride) <= kMaxFixedStride ? stride
                                                          : kAnyStride;
    dense = pattern[axis] == kAnyStride ? std::nullopt : std::optional(stride * view.dims[axis]);
  }
  scalars.push_back(static_cast<int64_t>(footprint.span));
  scalars.push_back((static_cast<std::byte*>(view.data) - footprint.start) / SizeOf(dtype));
  for (size_t axis = 0; axis < rank; ++axis) {
    if (pattern[axis] == kAnyStride) scalars.push_back(view.strides[axis]);
  }
}

std::map<size_t, Dims> Striding::Patterns() const {
  std::map<size_t, Dims> by_array;
  for (const int64_t* at = patterns.begin(); at != patterns.end(); at += 2 + at[1]) {
    by_array[at[0]].assign(at + 2, at + 2 + at[1]);
  }
  return by_array;
}

bool MayOverlapItself(const View& view) {
  if (view.strides == nullptr || Product(view.dims) == 0) return false;
  absl::InlinedVector<std::pair<int64_t, int64_t>, 6> axes;
  for (size_t axis = 0; axis < view.dims.size(); ++axis) {
    if (view.dims[axis] > 1) axes.emplace_back(std::abs(view.strides[axis]), view.dims[axis]);
  }
  absl::c_sort(axes);
  int64_t span = 1;
  for (const auto& [stride, size] : axes) {
    if (stride < span) return true;
    span += stride * (size - 1);
  }
  return false;
}

// Two crops of an image, or two fields of a record, are apart modulo one of their strides.
bool MayOverlap(const View& a, DType a_type, const View& b, DType b_type) {
  if (Product(a.dims) == 0 || Product(b.dims) == 0) return false;
  const auto distance = static_cast<int64_t>(reinterpret_cast<uintptr_t>(b.data) -
                                             reinterpret_cast<uintptr_t>(a.data));
  const Range whole_a = Reach(a, a_type);
  const Range whole_b = Reach(b, b_type);
  if (distance + whole_b.min > whole_a.max || distance + whole_b.max < whole_a.min) return false;
  const auto are_apart_by_strides_of = [&](const View& view, DType dtype) {
    const Dims strides = StridesOf(view);
    for (size_t axis = 0; axis < strides.size(); ++axis) {
      if (view.dims[axis] == 1 || strides[axis] == 0) continue;
      const int64_t period = std::abs(strides[axis]) * SizeOf(dtype);
      const Range first = Reach(a, a_type, period);
      const Range second = Reach(b, b_type, period);
      const int64_t gap = llvm::mod(distance + second.min - first.min, period);
      if (gap >= first.size() && gap + second.size() <= period) return true;
    }
    return false;
  };
  return !are_apart_by_strides_of(a, a_type) && !are_apart_by_strides_of(b, b_type);
}

void ReadView(const View& from, DType dtype, std::byte* to) {
  ForEachElement(from, dtype, [&](std::byte* element, int64_t at) {
    std::memcpy(to + at, element, SizeOf(dtype));
  });
}

void WriteView(const std::byte* from, DType dtype, const View& to) {
  ForEachElement(to, dtype, [&](std::byte* element, int64_t at) {
    std::memcpy(element, from + at, SizeOf(dtype));
  });
}

}  // namespace jitc

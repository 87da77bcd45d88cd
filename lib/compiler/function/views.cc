#include "compiler/function/views.h"

#include <algorithm>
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

void FindPattern(const View& view, Placement& placement) {
  const size_t rank = view.dims.size();
  Dims pattern(rank);
  Dims free;
  std::optional<int64_t> dense = 1;  // The stride that would continue the axes after this one.
  for (size_t axis = rank; axis-- > 0;) {
    const int64_t stride = view.dims[axis] == 1 ? dense.value_or(0) : view.strides[axis];
    pattern[axis] = stride == dense                       ? kDenseStride
                    : std::abs(stride) <= kMaxFixedStride ? stride
                                                          : kAnyStride;
    if (pattern[axis] == kAnyStride) free.push_back(stride);
    dense = pattern[axis] == kAnyStride ? std::nullopt : std::optional(stride * view.dims[axis]);
  }
  if (absl::c_count(pattern, kDenseStride) == rank) return placement.scalars.clear();
  placement.pattern = std::move(pattern);
  placement.scalars.insert(placement.scalars.end(), free.rbegin(), free.rend());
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

absl::StatusOr<Placement> Place(const View& view, DType dtype) {
  const TensorType type = {dtype, {view.dims.begin(), view.dims.end()}};
  JITC_RETURN_IF_ERROR(CheckType(type));
  if (!type.is_static()) return InvalidArgument("{} has an unknown dimension", ToString(type));
  auto* data = static_cast<std::byte*>(view.data);
  if (type.element_count() == 0) return Placement{data};
  for (int axis = 0; view.strides != nullptr && axis < type.rank(); ++axis) {
    const int64_t most =
        kMaxSpan / SizeOf(dtype) / std::max<int64_t>(type.dims[axis] - 1, 1) / type.rank();
    if (type.dims[axis] == 1 ||
        Range{-most, most}.Contains({view.strides[axis], view.strides[axis]}))
      continue;
    return ResourceExhausted("with the stride {}, it spans past the limit of {} bytes",
                             view.strides[axis], kMaxSpan);
  }
  const Range reach = Reach(view, dtype);
  const auto start = reinterpret_cast<uintptr_t>(data) + reach.min;
  const auto memory = reinterpret_cast<uintptr_t>(view.memory != nullptr ? view.memory : data);
  const bool is_inside =
      start - memory <= view.size && view.size - (start - memory) >= reach.size();
  if (!is_inside && view.size != SIZE_MAX) {
    const auto first = static_cast<int64_t>(start - memory);
    return InvalidArgument(
        "a {} with the strides [{}] takes bytes {} to {} of its memory, which has {}",
        ToString(type), fmt::join(StridesOf(view), ", "), first, first + reach.size(), view.size);
  }
  Placement placement = {data + reach.min, static_cast<size_t>(reach.size())};
  if (view.strides == nullptr) return placement;
  placement.scalars = {reach.size(), -reach.min / SizeOf(dtype)};
  FindPattern(view, placement);
  return placement;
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

/// The ops of size_ops.h, and others that take a size.
#ifndef JITC_CPP_SIZE_OPS_HPP_
#define JITC_CPP_SIZE_OPS_HPP_

#include <optional>
#include <vector>

#include "jitc/cpp/graph.hpp"
#include "jitc/cpp/ops.hpp"

namespace jitc {
inline namespace cpp {

/// A size or a position: an integer scalar, or a number. `{}` leaves the end of a range open.
class Size {
 public:
  Size() = default;
  Size(Value value) : value_(value) {}
  Size(int64_t number) : number_(number) {}

  jitc_value* In(jitc_graph* graph) const {
    return number_ ? jitc_op_scalar_int(graph, JITC_I64, *number_) : value_.handle;
  }

 private:
  Value value_;
  std::optional<int64_t> number_;
};

namespace detail {

inline std::vector<jitc_value*> Handles(jitc_graph* graph, List<Size> sizes) {
  return Map(sizes, [graph](const Size& size) { return size.In(graph); });
}

}  // namespace detail

inline Value Arange(jitc_dtype dtype, Value length) {
  return {length.graph, jitc_op_arange(length.graph, dtype, length.handle)};
}
inline Value BroadcastTo(Value x, List<Size> sizes) {
  return detail::Apply(jitc_op_broadcast_to, x, detail::Handles(x.graph, sizes).data(),
                       sizes.size());
}
inline Value ReshapeTo(Value x, List<Size> sizes) {
  return detail::Apply(jitc_op_reshape_to, x, detail::Handles(x.graph, sizes).data(), sizes.size());
}
inline Value SliceRange(Value x, int64_t axis, const Size& start, const Size& stop = {},
                        int64_t step = 1) {
  jitc_value* const first = start.In(x.graph);
  return detail::Apply(jitc_op_slice_range, x, axis, first, stop.In(x.graph), step);
}

inline Value SegmentSum(Value x, Value segments, const Size& count) {
  return detail::Apply(jitc_op_segment_sum, x, segments, count.In(x.graph));
}
inline Value Compress(Value x, Value mask, int64_t axis = 0) {
  return detail::Apply(jitc_op_compress, x, mask, axis);
}
inline Value Nonzero(Value x, jitc_dtype index_type = JITC_I32) {
  return detail::Apply(jitc_op_nonzero, x, index_type);
}
inline Value Unique(Value x) { return detail::Apply(jitc_op_unique, x); }

}  // namespace cpp
}  // namespace jitc

#endif  // JITC_CPP_SIZE_OPS_HPP_

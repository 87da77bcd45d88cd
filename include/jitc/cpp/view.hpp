/// Arrays that know their shapes: the views that a function takes, and the results that it makes.
#ifndef JITC_CPP_VIEW_HPP_
#define JITC_CPP_VIEW_HPP_

#include <cstdint>
#include <iterator>
#include <type_traits>
#include <utility>
#include <vector>

#include "jitc/cpp/context.hpp"
#include "jitc/cpp/executable.hpp"

namespace jitc {
inline namespace cpp {

/// A dense array that owns its memory on a device.
class Array {
 public:
  /// Leaves the elements uninitialised.
  Array(const Device& device, Type type, size_t alignment = 1)
      : type_(std::move(type)),
        size_(ByteSize(type_)),
        buffer_(device, size_ + (alignment > kBufferAlignment ? alignment : 0)),
        offset_(-reinterpret_cast<uintptr_t>(buffer_.data()) & (alignment - 1)) {
    detail::Require(alignment > 0 && alignment <= 4096 && (alignment & (alignment - 1)) == 0,
                    "an alignment must be a power of two up to 4096");
  }

  const Type& type() const { return type_; }
  const std::vector<int64_t>& dims() const { return type_.dims; }
  void* data() const { return static_cast<char*>(buffer_.data()) + offset_; }
  /// In bytes.
  size_t size() const { return size_; }

  /// Copies the elements to the host, after the work on `stream`. An unsigned type of their size
  /// gets their bits, which is how to read bools and 16-bit floats.
  template <typename T>
  std::vector<T> Read(const Stream& stream = {}) const {
    const bool is_bits = std::is_unsigned_v<T> && sizeof(T) == DTypeSize(type_.dtype);
    detail::Require(is_bits || DTypeOf<T>() == type_.dtype, "the array has another element type");
    std::vector<T> elements(size_ / sizeof(T));
    buffer_.Read(offset_, elements.data(), size_, stream);
    if (stream.get() != nullptr) stream.Synchronize();
    return elements;
  }

 private:
  static constexpr size_t kBufferAlignment = 64;

  static size_t ByteSize(const Type& type) {
    for (const int64_t dim : type.dims) {
      if (dim == 0) return 0;
    }
    size_t size = DTypeSize(type.dtype);
    for (const int64_t dim : type.dims) {
      detail::Require(dim > 0 && size <= static_cast<size_t>(INT64_MAX / dim),
                      "an array's dimension is unknown or too large");
      size *= static_cast<size_t>(dim);
    }
    return size;
  }

  Type type_;
  size_t size_;
  Buffer buffer_;
  size_t offset_;
};

/// An array in borrowed memory. Its element (i, j) is element `offset + i * strides[0] +
/// j * strides[1]` of that memory, which a call checks. Without strides it is dense and row-major.
///
///     {pixels, {2, 3}, {640, 1}, 10}    // A crop of a container.
///     {{JITC_F32, {4}}, buffer, {-1}, 3}  // A buffer, backwards.
template <typename Void>
class View {
 public:
  View(Type type, Memory<Void> memory, Dims strides = {}, size_t offset = 0)
      : type_(std::move(type)),
        memory_(memory),
        strides_(strides.begin(), strides.end()),
        offset_(offset) {
    detail::Require(strides_.empty() || strides_.size() == type_.dims.size(),
                    "a view needs one stride for each dimension");
    const size_t width = DTypeSize(type_.dtype);
    detail::Require(width == 0 || offset <= memory.size / width,
                    "the view's offset is past the end of its memory");
  }
  template <typename Items,
            typename Element = std::remove_pointer_t<decltype(std::data(std::declval<Items&>()))>,
            typename = std::enable_if_t<!std::is_void_v<Element> &&
                                        std::is_convertible_v<Element*, Void*>>>
  View(Items&& items, Dims dims, Dims strides = {}, size_t offset = 0)
      : View(Type{DTypeOf<std::remove_const_t<Element>>(), {dims.begin(), dims.end()}},
             Memory<Void>(items), strides, offset) {}
  View(const Array& array) : View(array.type(), Memory<Void>(array.data(), array.size())) {}

  /// A tensor does not tell how far its memory reaches, so that goes unchecked.
  static View Of(const jitc_dl_tensor& tensor, const Device& device) {
    jitc_view view = {};
    Check(jitc_dl_tensor_view(&tensor, device.get(), &view));
    const std::vector<int64_t> strides(view.strides, view.strides + (view.strides ? view.rank : 0));
    return View(Type{view.dtype, {view.dims, view.dims + view.rank}},
                Memory<Void>(view.data, view.size), strides);
  }

  const Type& type() const { return type_; }
  /// Borrows from this view.
  jitc_view get() const {
    auto* start = const_cast<char*>(static_cast<const char*>(memory_.data));
    return {start + offset_ * DTypeSize(type_.dtype),
            type_.dtype,
            type_.dims.size(),
            type_.dims.data(),
            strides_.empty() ? nullptr : strides_.data(),
            memory_.data,
            memory_.size};
  }

 private:
  Type type_;
  Memory<Void> memory_;
  std::vector<int64_t> strides_;
  size_t offset_;
};
using InputView = View<const void>;
using OutputView = View<void>;

}  // namespace cpp
}  // namespace jitc

#endif  // JITC_CPP_VIEW_HPP_

/// Errors, ownership, lists and types.
#ifndef JITC_CPP_HANDLE_HPP_
#define JITC_CPP_HANDLE_HPP_

#include <complex>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#include "jitc/jitc.h"

namespace jitc {
inline namespace cpp {

inline const char* Version() { return jitc_version(); }

/// what() is the message, without the position.
class Error : public std::runtime_error {
 public:
  Error(jitc_code code, const std::string& message) : runtime_error(message), code(code) {}
  explicit Error(const jitc_error* error)
      : runtime_error(jitc_error_message(error)),
        code(jitc_error_code(error)),
        file(jitc_error_file(error)),
        line(jitc_error_line(error)),
        column(jitc_error_column(error)) {}

  jitc_code code;
  std::string file;
  int32_t line = 0;
  int32_t column = 0;
};

/// Releases `error` and throws it, unless it is NULL.
inline void Check(jitc_error* error) {
  if (error == nullptr) return;
  const std::unique_ptr<jitc_error, void (*)(jitc_error*)> owned(error, jitc_error_release);
  throw Error(error);
}

/// The sole owner of a C handle, which get() lends to the C API.
template <typename T, void (*kRelease)(T*)>
class Handle {
 public:
  explicit Handle(T* owned) : handle_(owned) {}

  T* get() const { return handle_.get(); }

 protected:
  /// Calls a function whose last parameter receives a new handle.
  template <typename Create, typename... Arguments>
  static T* Make(Create create, Arguments... arguments) {
    T* handle = nullptr;
    Check(create(arguments..., &handle));
    return handle;
  }

 private:
  struct Release {
    void operator()(T* handle) const { kRelease(handle); }
  };
  std::unique_ptr<T, Release> handle_;
};

/// A parameter that takes a braced list or a contiguous container, without a copy.
template <typename T>
class List {
 public:
  List() = default;
  List(const std::initializer_list<T>& items) : data_(std::data(items)), size_(items.size()) {}
  template <typename Items, typename = std::enable_if_t<std::is_convertible_v<
                                decltype(std::data(std::declval<const Items&>())), const T*>>>
  List(const Items& items) : data_(std::data(items)), size_(std::size(items)) {}

  const T* data() const { return data_; }
  size_t size() const { return size_; }
  const T* begin() const { return data_; }
  const T* end() const { return data_ + size_; }

 private:
  const T* data_ = nullptr;
  size_t size_ = 0;
};

using Dims = List<int64_t>;

template <typename T>
constexpr jitc_dtype DTypeOf() {
  if constexpr (std::is_same_v<T, bool>) {
    return JITC_BOOL;
  } else if constexpr (std::is_integral_v<T>) {
    return (std::is_signed_v<T> ? JITC_I8 : JITC_U8) + (sizeof(T) == 8 ? 3 : sizeof(T) / 2);
  } else if constexpr (std::is_same_v<T, float> || std::is_same_v<T, double>) {
    return sizeof(T) == 4 ? JITC_F32 : JITC_F64;
  } else {
    static_assert(std::is_same_v<T, std::complex<float>> || std::is_same_v<T, std::complex<double>>,
                  "jitc has no such element type");
    return sizeof(T) == 8 ? JITC_C64 : JITC_C128;
  }
}

inline const char* DTypeName(jitc_dtype dtype) { return jitc_dtype_name(dtype); }
inline size_t DTypeSize(jitc_dtype dtype) { return jitc_dtype_size(dtype); }
inline jitc_dtype DTypeOf(const jitc_dl_tensor& tensor) { return jitc_dl_tensor_dtype(&tensor); }

/// An element type and a shape, as a value.
struct Type {
  static Type Of(const jitc_type* type) {
    const int64_t* dims = jitc_type_dims(type);
    return {jitc_type_dtype(type), {dims, dims + jitc_type_rank(type)}};
  }

  jitc_dtype dtype = 0;
  std::vector<int64_t> dims;
};

namespace detail {

template <typename Owner>
std::vector<Type> Types(const Owner* owner, size_t count,
                        const jitc_type* (*at)(const Owner*, size_t)) {
  std::vector<Type> types(count);
  for (size_t i = 0; i < count; ++i) types[i] = Type::Of(at(owner, i));
  return types;
}

/// One part of each item.
template <typename T, typename Part>
auto Map(List<T> items, Part part) {
  std::vector<std::decay_t<decltype(part(*items.data()))>> parts;
  parts.reserve(items.size());
  for (const T& item : items) parts.push_back(part(item));
  return parts;
}

/// Types as the C API lists them.
struct TypeLists {
  void Add(const Type& type) {
    dtypes.push_back(type.dtype);
    ranks.push_back(type.dims.size());
    dims.insert(dims.end(), type.dims.begin(), type.dims.end());
  }

  std::vector<jitc_dtype> dtypes;
  std::vector<size_t> ranks;
  std::vector<int64_t> dims;
};

struct Bytes : Handle<jitc_bytes, jitc_bytes_release> {
  template <typename Create, typename... Arguments>
  explicit Bytes(Create create, Arguments... arguments) : Handle(Make(create, arguments...)) {}
  std::string str() const { return {jitc_bytes_data(get()), jitc_bytes_size(get())}; }
};

/// What `work` throws, as the error that a callback returns.
template <typename Work>
jitc_error* Caught(const Work& work) noexcept {
  try {
    work();
    return nullptr;
  } catch (const Error& error) {
    return jitc_error_create(error.code, error.what());
  } catch (const std::exception& error) {
    return jitc_error_create(JITC_UNAVAILABLE, error.what());
  } catch (...) {
    return jitc_error_create(JITC_UNAVAILABLE, "an exception was thrown");
  }
}

inline void Require(bool condition, const char* message) {
  if (!condition) throw Error(JITC_INVALID_ARGUMENT, message);
}

}  // namespace detail

}  // namespace cpp
}  // namespace jitc

#endif  // JITC_CPP_HANDLE_HPP_

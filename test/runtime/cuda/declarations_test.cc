// Compares jitc's own declarations with NVIDIA's, where a toolkit is installed.
#if __has_include(<cuda.h>)

#include <cuda.h>

#include <cstddef>
#include <type_traits>

#include "catch2/catch.hpp"

#include "runtime/cuda/api.h"

namespace jitc::cuda {
namespace {

// Whether two types are passed alike, and point to things that are laid out alike.
template <typename Ours, typename Theirs>
constexpr bool Alike() {
  if constexpr (std::is_pointer_v<Ours> && std::is_pointer_v<Theirs>) {
    return Alike<std::remove_pointer_t<Ours>, std::remove_pointer_t<Theirs>>();
  } else if constexpr (requires { sizeof(Ours) + sizeof(Theirs); }) {
    return sizeof(Ours) == sizeof(Theirs) && std::is_class_v<Ours> == std::is_class_v<Theirs> &&
           std::is_pointer_v<Ours> == std::is_pointer_v<Theirs>;
  } else {
    return !requires { sizeof(Ours); } && !requires { sizeof(Theirs); };
  }
}

template <typename... Ours, typename... Theirs>
constexpr bool SameSignature(Result (*)(Ours...), CUresult (*)(Theirs...)) {
  return (Alike<Ours, Theirs>() && ...);
}

TEST_CASE("constants agree with cuda.h") {
#define JITC_CHECK_CONSTANT(name, nvidia_name, value) CHECK(name == static_cast<int>(nvidia_name));
  JITC_CUDA_CONSTANTS(JITC_CHECK_CONSTANT)
}

#define JITC_SPELLING(name) #name

TEST_CASE("functions agree with cuda.h, which has no later version of any") {
#define JITC_CHECK_FUNCTION(name, symbol, ...)                                             \
  CHECK(SameSignature(decltype(Driver::name)(), static_cast<decltype(&symbol)>(nullptr))); \
  CHECK(std::string(#symbol) == JITC_SPELLING(symbol));
  JITC_CUDA_FUNCTIONS(JITC_CHECK_FUNCTION)
}

TEST_CASE("structures agree with cuda.h") {
  CHECK(offsetof(PoolProperties, handle_types) == offsetof(CUmemPoolProps, handleTypes));
  CHECK(offsetof(PoolProperties, location_type) == offsetof(CUmemPoolProps, location.type));
  CHECK(offsetof(PoolProperties, location_id) == offsetof(CUmemPoolProps, location.id));
  using Node = KernelNodeParameters;
  CHECK(offsetof(Node, grid) == offsetof(CUDA_KERNEL_NODE_PARAMS, gridDimX));
  CHECK(offsetof(Node, block) == offsetof(CUDA_KERNEL_NODE_PARAMS, blockDimX));
  CHECK(offsetof(Node, shared_bytes) == offsetof(CUDA_KERNEL_NODE_PARAMS, sharedMemBytes));
  CHECK(offsetof(Node, arguments) == offsetof(CUDA_KERNEL_NODE_PARAMS, kernelParams));
  CHECK(offsetof(Node, context) == offsetof(CUDA_KERNEL_NODE_PARAMS, ctx));
}

}  // namespace
}  // namespace jitc::cuda

#endif

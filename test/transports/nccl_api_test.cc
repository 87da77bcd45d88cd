// Compares the declarations of NCCL with NVIDIA's, where those are installed.
#if __has_include(<nccl.h>) && __has_include(<cuda_runtime.h>)

#include "pjrt/transports/nccl_api.h"

#include <nccl.h>

#include <cstddef>
#include <type_traits>

#include "catch2/catch.hpp"

namespace jitc::transports::nccl {
namespace {

// Our type for each of NVIDIA's.
template <typename T>
struct Ours : std::type_identity<T> {};
template <typename T>
struct Ours<T*> : std::type_identity<typename Ours<T>::type*> {};
template <typename R, typename... Parameters>
struct Ours<R(Parameters...)>
    : std::type_identity<typename Ours<R>::type(typename Ours<Parameters>::type...)> {};
template <>
struct Ours<ncclResult_t> : std::type_identity<Result> {};
template <>
struct Ours<ncclDataType_t> : std::type_identity<DataType> {};
template <>
struct Ours<ncclComm_t> : std::type_identity<Communicator> {};
template <>
struct Ours<cudaStream_t> : std::type_identity<Stream> {};
template <>
struct Ours<ncclUniqueId> : std::type_identity<UniqueId> {};
template <>
struct Ours<ncclConfig_t> : std::type_identity<Config> {};

TEST_CASE("NCCL is declared as nccl.h declares it") {
#define JITC_COMPARE(result, name, ...) \
  STATIC_REQUIRE(std::is_same_v<Ours<decltype(nccl##name)>::type, result(__VA_ARGS__)>);
  JITC_NCCL_FUNCTIONS(JITC_COMPARE)
#undef JITC_COMPARE
  CHECK(kSuccess == ncclSuccess);
  CHECK(kInProgress == ncclInProgress);
  CHECK(kUint8 == ncclUint8);
  CHECK(sizeof(UniqueId) == sizeof(ncclUniqueId));

  const ncclConfig_t theirs = NCCL_CONFIG_INITIALIZER;
  CHECK(Config().magic == theirs.magic);
  CHECK(Config().version == NCCL_VERSION(2, 14, 0));
  CHECK(Config().cluster_size == NCCL_CONFIG_UNDEF_INT);
  CHECK(offsetof(Config, magic) == offsetof(ncclConfig_t, magic));
  CHECK(offsetof(Config, version) == offsetof(ncclConfig_t, version));
  CHECK(offsetof(Config, blocking) == offsetof(ncclConfig_t, blocking));
}

}  // namespace
}  // namespace jitc::transports::nccl

#endif

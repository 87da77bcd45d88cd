#include "runtime/cuda/gpu.h"

#include <algorithm>
#include <array>
#include <iterator>

#include "absl/cleanup/cleanup.h"

namespace jitc::cuda {
namespace {

// A pool that holds more than this returns its unused memory at the next synchronisation.
constexpr uint64_t kPoolKeepsBytes = uint64_t{256} << 20;

}  // namespace

absl::StatusOr<int> CountGpus() {
  JITC_ASSIGN_OR_RETURN(const Driver* driver, SystemDriver());
  const Result started = driver->Init(0);
  if (started == kErrorNoDevice) return 0;
  JITC_RETURN_IF_ERROR(driver->Check(started, "start the NVIDIA driver"));
  int count = 0;
  JITC_RETURN_IF_ERROR(driver->Check(driver->DeviceGetCount(&count), "count the GPUs"));
  return count;
}

absl::StatusOr<std::shared_ptr<Gpu>> Gpu::Open(int ordinal) {
  JITC_ASSIGN_OR_RETURN(const int count, CountGpus());
  if (ordinal >= count) {
    return Unavailable("there is no CUDA device {}: the NVIDIA driver sees {}", ordinal, count);
  }
  JITC_ASSIGN_OR_RETURN(const Driver* driver, SystemDriver());
  std::shared_ptr<Gpu> gpu(new Gpu(*driver, ordinal));
  JITC_RETURN_IF_ERROR(gpu->Identify());
  JITC_RETURN_IF_ERROR(
      driver->Check(driver->PrimaryCtxRetain(&gpu->context_, gpu->id_), "open the GPU's context"));
  JITC_RETURN_IF_ERROR(gpu->Enter([&] { return gpu->CreatePool(); }));
  return gpu;
}

Gpu::~Gpu() {
  if (context_ == nullptr || !driver_.CheckNotForked().ok()) return;
  CleanUp([&] {
    if (own_stream_ != nullptr) {
      driver_.StreamSynchronize(own_stream_);
      driver_.StreamDestroy(own_stream_);
    }
    if (pool_ != nullptr) driver_.MemPoolDestroy(pool_);
  });
  driver_.PrimaryCtxRelease(id_);
}

absl::Status Gpu::Identify() {
  const auto check = [&](Result result) { return driver_.Check(result, "query the GPU"); };
  std::array<char, 256> name = {};
  int major = 0;
  int minor = 0;
  JITC_RETURN_IF_ERROR(check(driver_.DeviceGet(&id_, ordinal_)));
  JITC_RETURN_IF_ERROR(check(driver_.DeviceGetName(name.data(), name.size() - 1, id_)));
  JITC_RETURN_IF_ERROR(check(driver_.DeviceGetAttribute(&major, kComputeCapabilityMajor, id_)));
  JITC_RETURN_IF_ERROR(check(driver_.DeviceGetAttribute(&minor, kComputeCapabilityMinor, id_)));
  name_ = name.data();
  compute_capability_ = 10 * major + minor;
  return absl::OkStatus();
}

// The default pool is shared with the host, and gives up its memory at every synchronisation.
absl::Status Gpu::CreatePool() {
  const auto check = [&](Result result) {
    return driver_.Check(result, "create a GPU memory pool");
  };
  const PoolProperties properties = {.allocation_type = kAllocationPinned,
                                     .location_type = kLocationDevice,
                                     .location_id = ordinal_};
  uint64_t threshold = kPoolKeepsBytes;
  JITC_RETURN_IF_ERROR(check(driver_.MemPoolCreate(&pool_, &properties)));
  JITC_RETURN_IF_ERROR(
      check(driver_.MemPoolSetAttribute(pool_, kPoolReleaseThreshold, &threshold)));
  return check(driver_.StreamCreate(&own_stream_, kStreamNonBlocking));
}

absl::Status Gpu::Enter(absl::FunctionRef<absl::Status()> work) const {
  JITC_RETURN_IF_ERROR(driver_.CheckNotForked());
  JITC_RETURN_IF_ERROR(driver_.Check(driver_.CtxPushCurrent(context_), "enter the GPU's context"));
  const absl::Cleanup leave = [&] {
    ContextHandle left = nullptr;
    driver_.CtxPopCurrent(&left);
  };
  return work();
}

void Gpu::CleanUp(absl::FunctionRef<void()> work) const {
  const absl::Status entered = Enter([&] {
    work();
    return absl::OkStatus();
  });
  entered.IgnoreError();
}

absl::StatusOr<DevicePointer> Gpu::Allocate(size_t size, StreamHandle stream) {
  DevicePointer data = 0;
  const Result result =
      driver_.MemAllocFromPoolAsync(&data, std::max<size_t>(size, 1), pool_, stream);
  if (result != kSuccess) {
    return driver_.Error(result, fmt::format("allocate {} bytes on {}", size, name_));
  }
  memory_.Add(size);
  return data;
}

void Gpu::Free(DevicePointer data, size_t size, StreamHandle stream) {
  if (data == 0) return;
  driver_.MemFreeAsync(data, stream);
  memory_.Remove(size);
}

absl::StatusOr<DevicePointer> Gpu::AllocateNow(size_t size) {
  JITC_ASSIGN_OR_RETURN(const DevicePointer data, Allocate(size, own_stream_));
  const Result result = driver_.StreamSynchronize(own_stream_);
  if (result == kSuccess) return data;
  FreeNow(data, size);
  return driver_.Error(result, "allocate on the GPU");
}

absl::Status Gpu::UploadNow(DevicePointer to, const void* from, size_t size) const {
  const auto check = [&](Result result) { return driver_.Check(result, "copy to the GPU"); };
  JITC_RETURN_IF_ERROR(check(driver_.MemcpyHtoDAsync(to, from, size, own_stream_)));
  return check(driver_.StreamSynchronize(own_stream_));
}

absl::StatusOr<bool> Gpu::IsCapturing(StreamHandle stream) const {
  int status = kNotCapturing;
  JITC_RETURN_IF_ERROR(driver_.Check(driver_.StreamIsCapturing(stream, &status), "use the stream"));
  return status != kNotCapturing;
}

absl::Status Gpu::CheckAccessible(DevicePointer data, size_t size, bool capturing) const {
  if (size == 0) return absl::OkStatus();
  unsigned memory_type = 0;
  DevicePointer on_device = 0;
  unsigned is_managed = 0;
  int ordinal = 0;
  DevicePointer start = 0;
  size_t length = 0;
  int keys[] = {kPointerMemoryType,    kPointerOnDevice,   kPointerIsManaged,
                kPointerDeviceOrdinal, kPointerRangeStart, kPointerRangeSize};
  void* values[] = {&memory_type, &on_device, &is_managed, &ordinal, &start, &length};
  const Result result = driver_.PointerGetAttributes(std::size(keys), keys, values, data);
  if (result != kSuccess) return driver_.Error(result, "be looked up");

  // Memory that a graph under capture allocates does not exist until that graph runs.
  if (capturing && on_device == 0) return absl::OkStatus();
  if (memory_type == kMemoryTypeDevice && !is_managed && ordinal != ordinal_) {
    return InvalidArgument("is in the memory of CUDA device {}, not {}", ordinal, ordinal_);
  }
  if (on_device != data) return InvalidArgument("is at {:#x}, which is not GPU memory", data);
  if (size > start + length - data) {
    return InvalidArgument("takes {} bytes, but its allocation ends after {}", size,
                           start + length - data);
  }
  return absl::OkStatus();
}

}  // namespace jitc::cuda

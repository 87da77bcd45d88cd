#include "runtime/cuda/device.h"

#include <string>
#include <utility>

#include "absl/strings/numbers.h"

#include "runtime/cuda/gpu.h"
#include "runtime/cuda/program.h"

namespace jitc::cuda {
namespace {

class BorrowedStream : public Stream {
 public:
  explicit BorrowedStream(StreamHandle handle) : handle_(handle) {}
  void* native_handle() const final { return handle_; }

 protected:
  StreamHandle handle_;
};

class OwnedStream final : public BorrowedStream {
 public:
  explicit OwnedStream(std::shared_ptr<Gpu> gpu) : BorrowedStream(nullptr), gpu_(std::move(gpu)) {}
  ~OwnedStream() override {
    if (handle_ != nullptr) gpu_->CleanUp([&] { gpu_->driver().StreamDestroy(handle_); });
  }

  absl::Status Create() {
    const Driver& driver = gpu_->driver();
    return driver.Check(driver.StreamCreate(&handle_, kStreamNonBlocking), "create a stream");
  }

 private:
  std::shared_ptr<Gpu> gpu_;
};

class CudaEvent final : public Event {
 public:
  explicit CudaEvent(std::shared_ptr<Gpu> gpu) : gpu_(std::move(gpu)), driver_(gpu_->driver()) {}
  ~CudaEvent() override {
    if (handle_ != nullptr) gpu_->CleanUp([&] { driver_.EventDestroy(handle_); });
  }

  absl::Status Record(StreamHandle stream) {
    JITC_RETURN_IF_ERROR(
        driver_.Check(driver_.EventCreate(&handle_, kEventDisableTiming), "create an event"));
    return driver_.Check(driver_.EventRecord(handle_, stream), "record an event");
  }

  absl::Status OrderBefore(Stream* stream) const override {
    return gpu_->Enter([&]() -> absl::Status {
      // A wait for work outside of a capture would invalidate that capture.
      JITC_ASSIGN_OR_RETURN(const bool capturing, gpu_->IsCapturing(HandleOf(stream)));
      if (capturing) return absl::OkStatus();
      return driver_.Check(driver_.StreamWaitEvent(HandleOf(stream), handle_, 0),
                           "wait for an event");
    });
  }

 private:
  std::shared_ptr<Gpu> gpu_;
  const Driver& driver_;
  EventHandle handle_ = nullptr;
};

class CudaDevice final : public Device {
 public:
  CudaDevice(std::shared_ptr<Gpu> gpu, int capability, const DeviceEnvironment& environment)
      : Device(fmt::format("cuda:sm_{}", capability), gpu->name()),
        gpu_(std::move(gpu)),
        driver_(gpu_->driver()),
        custom_calls_(environment.custom_calls) {}

  DeviceKind kind() const override { return DeviceKind::kCuda; }
  int ordinal() const override { return gpu_->ordinal(); }
  MemoryCounter& memory() override { return gpu_->memory(); }

  absl::StatusOr<std::unique_ptr<LoadedProgram>> Load(const Artifact& artifact) override {
    return LoadProgram(gpu_, artifact, *custom_calls_, shared_constants());
  }

  absl::StatusOr<void*> Allocate(size_t size) override {
    absl::StatusOr<DevicePointer> data;
    JITC_RETURN_IF_ERROR(gpu_->Enter([&] { return (data = gpu_->AllocateNow(size)).status(); }));
    return reinterpret_cast<void*>(*data);
  }

  void Free(void* data, size_t size) override {
    gpu_->CleanUp([&] {
      driver_.CtxSynchronize();  // Any stream may be using it.
      gpu_->FreeNow(reinterpret_cast<DevicePointer>(data), size);
    });
  }

  absl::Status Copy(CopyKind kind, void* to, const void* from, size_t size,
                    Stream* stream) override {
    if (size == 0) return absl::OkStatus();
    return gpu_->Enter([&] {
      const StreamHandle handle = HandleOf(stream);
      if (kind != CopyKind::kDeviceToHost) {
        JITC_RETURN_IF_ERROR(CheckCopied("destination", to, size, handle));
      }
      if (kind != CopyKind::kHostToDevice) {
        JITC_RETURN_IF_ERROR(CheckCopied("source", from, size, handle));
      }
      return driver_.Check(QueueCopy(kind, to, from, size, handle), "copy GPU memory");
    });
  }

  absl::StatusOr<std::unique_ptr<Stream>> CreateStream() override {
    auto stream = std::make_unique<OwnedStream>(gpu_);
    JITC_RETURN_IF_ERROR(gpu_->Enter([&] { return stream->Create(); }));
    return stream;
  }

  absl::StatusOr<std::unique_ptr<Stream>> WrapStream(void* native_handle) override {
    const auto handle = static_cast<StreamHandle>(native_handle);
    ContextHandle owner = nullptr;
    JITC_RETURN_IF_ERROR(gpu_->Enter(
        [&] { return driver_.Check(driver_.StreamGetCtx(handle, &owner), "use the stream"); }));
    if (owner != gpu_->context()) {
      return InvalidArgument("the stream does not belong to the primary context of {}",
                             gpu_->name());
    }
    return std::make_unique<BorrowedStream>(handle);
  }

  absl::Status Synchronize(Stream* stream) override {
    return gpu_->Enter([&] {
      return driver_.Check(driver_.StreamSynchronize(HandleOf(stream)), "finish the GPU's work");
    });
  }

  absl::StatusOr<std::unique_ptr<Event>> RecordEvent(Stream* stream) override {
    std::unique_ptr<CudaEvent> event;
    JITC_RETURN_IF_ERROR(gpu_->Enter([&]() -> absl::Status {
      JITC_ASSIGN_OR_RETURN(const bool capturing, gpu_->IsCapturing(HandleOf(stream)));
      if (capturing) return absl::OkStatus();
      event = std::make_unique<CudaEvent>(gpu_);
      return event->Record(HandleOf(stream));
    }));
    return event;
  }

 private:
  absl::Status CheckCopied(std::string_view side, const void* data, size_t size,
                           StreamHandle stream) const {
    JITC_ASSIGN_OR_RETURN(const bool capturing, gpu_->IsCapturing(stream));
    const absl::Status status =
        gpu_->CheckAccessible(reinterpret_cast<DevicePointer>(data), size, capturing);
    if (status.ok()) return absl::OkStatus();
    return absl::Status(status.code(),
                        fmt::format("the {} of a copy {}", side, std::string(status.message())));
  }

  Result QueueCopy(CopyKind kind, void* to, const void* from, size_t size,
                   StreamHandle stream) const {
    const auto device_to = reinterpret_cast<DevicePointer>(to);
    const auto device_from = reinterpret_cast<DevicePointer>(from);
    if (kind == CopyKind::kHostToDevice)
      return driver_.MemcpyHtoDAsync(device_to, from, size, stream);
    if (kind == CopyKind::kDeviceToHost)
      return driver_.MemcpyDtoHAsync(to, device_from, size, stream);
    return driver_.MemcpyDtoDAsync(device_to, device_from, size, stream);
  }

  std::shared_ptr<Gpu> gpu_;
  const Driver& driver_;
  std::shared_ptr<const CustomCallRegistry> custom_calls_;
};

}  // namespace

absl::StatusOr<std::shared_ptr<Device>> OpenDevice(std::string_view suffix,
                                                   const DeviceEnvironment& environment) {
  const bool names_capability = suffix.starts_with("sm_");
  const std::string digits(suffix.substr(names_capability ? 3 : 0));
  int number = 0;
  if (!suffix.empty() && (!absl::SimpleAtoi(digits, &number) || number < 0)) {
    return InvalidArgument("unknown device 'cuda:{}'; the forms are cuda, cuda:N and cuda:sm_NN",
                           suffix);
  }
  JITC_ASSIGN_OR_RETURN(std::shared_ptr<Gpu> gpu, Gpu::Open(names_capability ? 0 : number));
  const int capability = names_capability ? number : gpu->compute_capability();
  if (capability > gpu->compute_capability()) {
    return Unavailable("{} is sm_{}, and cannot run code for sm_{}", gpu->name(),
                       gpu->compute_capability(), capability);
  }
  return std::make_shared<CudaDevice>(std::move(gpu), capability, environment);
}

}  // namespace jitc::cuda

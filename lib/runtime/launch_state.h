// What one launch at a time may use and keep. Reusing it is what makes a launch allocation-free.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"

#include "runtime/arguments.h"

namespace jitc {

class Channels;
class Collectives;
class Stream;

inline absl::Status LaunchCancelled() { return absl::CancelledError("the launch was cancelled"); }

// Belongs to one device, and serves any of that device's executables.
class LaunchState {
 public:
  // What the device keeps between launches, such as its workspace. It may outlive the device.
  struct Resources {
    virtual ~Resources() = default;
  };

  Stream* stream() const { return stream_.get(); }
  void set_stream(std::shared_ptr<Stream> stream) { stream_ = std::move(stream); }

  // What serves a program's exchanges: see runtime/exchanges.h. Either may be null.
  Channels* channels() const { return channels_.get(); }
  void set_channels(std::shared_ptr<Channels> channels) { channels_ = std::move(channels); }
  Collectives* collectives() const { return collectives_.get(); }
  int32_t rank() const { return rank_; }
  void set_collectives(int32_t rank, std::shared_ptr<Collectives> collectives) {
    rank_ = rank;
    collectives_ = std::move(collectives);
  }

  // Any thread may call this, to ask programs to stop with LaunchCancelled().
  void set_cancelled(bool cancelled) {
    cancelled_ = cancelled;
    if (cancelled) cancel_flag_ = true;
  }
  // What a running program polls. Once set, it stays so until the launch ends, so that code which
  // has stopped early is never taken to have finished.
  const std::atomic<bool>& cancel_flag() const { return cancel_flag_; }
  // Forgets a cancellation that has been withdrawn. False if one stands.
  bool BeginLaunch() {
    if (!cancel_flag_.load(std::memory_order_relaxed)) [[likely]] {
      return true;
    }
    cancel_flag_ = false;
    if (cancelled_) cancel_flag_ = true;
    return !cancel_flag_;
  }

  std::vector<ArgumentChecker::Extent>& checker_scratch() { return checker_scratch_; }

  bool has_resources() const { return resources_ != nullptr; }
  // Made from `arguments` on first use. A device always asks for the same T.
  template <typename T, typename... Arguments>
  T& resources(const Arguments&... arguments) {
    if (resources_ == nullptr) [[unlikely]] {
      resources_ = std::make_unique<T>(arguments...);
    }
    return static_cast<T&>(*resources_);
  }

 private:
  // First, so that they outlive the queued work that the resources wait for.
  std::shared_ptr<Channels> channels_;
  std::shared_ptr<Collectives> collectives_;
  std::shared_ptr<Stream> stream_;
  std::unique_ptr<Resources> resources_;
  std::vector<ArgumentChecker::Extent> checker_scratch_;
  int32_t rank_ = 0;
  std::atomic<bool> cancelled_ = false;
  std::atomic<bool> cancel_flag_ = false;
};

// States for callers who bring none. Lock-free; grows to the most launches that ever ran at once.
class LaunchStatePool {
  struct Entry;

 public:
  // The use of one state, until the end of the scope.
  class Lease {
   public:
    explicit Lease(LaunchStatePool& pool) : entry_(pool.Acquire()) {}
    Lease(const Lease&) = delete;
    ~Lease() { entry_->taken.store(false, std::memory_order_release); }

    LaunchState& state() const { return entry_->state; }

   private:
    Entry* entry_;
  };

  LaunchStatePool() = default;
  LaunchStatePool(const LaunchStatePool&) = delete;
  ~LaunchStatePool();

  // Visits each state that no launch is using, and keeps launches from it meanwhile.
  void ForEachIdle(absl::FunctionRef<void(LaunchState&)> visit);

 private:
  // Entries are appended and never unlinked, so walking the list needs no protection.
  struct alignas(64) Entry {
    std::atomic<bool> taken = true;
    std::atomic<Entry*> next = nullptr;
    LaunchState state;
  };

  Entry* Acquire();

  std::atomic<Entry*> first_ = nullptr;
};

}  // namespace jitc

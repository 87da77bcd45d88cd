#include "pjrt/event.h"

#include <thread>
#include <utility>

#include "pjrt/failure.h"
#include "pjrt/table.h"

namespace jitc::pjrt {

Event* Event::Ready() {
  static Event& ready = *new Event;
  return &ready;
}

struct QueuedWork::Watcher {
  explicit Watcher(const cpp::Device& device) : device(device) {}

  void Run() {
    while (true) {
      std::unique_lock lock(mutex);
      changed.wait(lock, [&] { return ended || !callbacks.empty(); });
      if (callbacks.empty()) return;
      const std::vector<Callback> batch = std::exchange(callbacks, {});
      lock.unlock();
      const auto synchronize = [&] { return FailureOf([&] { device.Synchronize(); }); };
      // Each callback owns its error, and a GPU that has failed goes on failing.
      Failure* failure = synchronize();
      const bool failed = failure != nullptr;
      for (const Callback& callback : batch) {
        callback(failed && failure == nullptr ? synchronize() : std::exchange(failure, nullptr));
      }
    }
  }

  const cpp::Device device;
  std::mutex mutex;
  std::condition_variable changed;
  std::vector<Callback> callbacks;
  bool ended = false;
};

QueuedWork::QueuedWork(const cpp::Device& device) : watcher_(std::make_shared<Watcher>(device)) {
  std::thread([watcher = watcher_] { watcher->Run(); }).detach();
}

QueuedWork::~QueuedWork() {
  const std::lock_guard lock(watcher_->mutex);
  watcher_->ended = true;
  watcher_->changed.notify_one();
}

// jitc has no call that asks without waiting. An error is left for Await() to report.
bool QueuedWork::IsReady() {
  jitc_error_release(jitc_device_synchronize(watcher_->device.get()));
  return true;
}

void QueuedWork::Await() { watcher_->device.Synchronize(); }

void QueuedWork::OnReady(const Callback& callback) {
  const std::lock_guard lock(watcher_->mutex);
  watcher_->callbacks.push_back(callback);
  watcher_->changed.notify_one();
}

struct Signal::State {
  std::mutex mutex;
  std::condition_variable changed;
  std::vector<Event::Callback> callbacks;
  bool raised = false;
};

class Signal::Listener final : public Event {
 public:
  explicit Listener(std::shared_ptr<State> state) : state_(std::move(state)) {}

  bool IsReady() override {
    const std::lock_guard lock(state_->mutex);
    return state_->raised;
  }
  void Await() override {
    std::unique_lock lock(state_->mutex);
    state_->changed.wait(lock, [&] { return state_->raised; });
  }
  void OnReady(const Callback& callback) override {
    std::unique_lock lock(state_->mutex);
    if (!state_->raised) return state_->callbacks.push_back(callback);
    lock.unlock();
    callback(nullptr);
  }
  void Release() override { delete this; }

 private:
  std::shared_ptr<State> state_;
};

Signal::Signal() : state_(std::make_shared<State>()) {}

Event* Signal::NewEvent() const { return new Listener(state_); }

void Signal::Raise() const {
  std::unique_lock lock(state_->mutex);
  state_->raised = true;
  state_->changed.notify_all();
  const std::vector<Event::Callback> callbacks = std::exchange(state_->callbacks, {});
  lock.unlock();
  for (const Event::Callback& callback : callbacks) callback(nullptr);
}

void ServeEvents(Table table) {
  table.Serve([](abi::Event_Destroy& call) {
    if (call.event != nullptr) call.event->Release();
  });
  table.Serve([](abi::Event_IsReady& call) { call.is_ready = call.event->IsReady(); });
  table.Serve([](abi::Event_Error& call) { call.event->Await(); });
  table.Serve([](abi::Event_Await& call) { call.event->Await(); });
  table.Serve([](abi::Event_OnReady& call) {
    call.event->OnReady([callback = call.callback, data = call.user_arg](Failure* error) {
      callback(error, data);
    });
  });
}

}  // namespace jitc::pjrt

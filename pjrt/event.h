// What callers wait on. They release each event that they get, but most are shared, and stay.
#ifndef JITC_PJRT_EVENT_H_
#define JITC_PJRT_EVENT_H_

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "jitc/jitc.hpp"
#include "pjrt/abi.h"

namespace jitc::pjrt {

// This one has always happened.
class Event {
 public:
  using Callback = std::function<void(Failure*)>;

  static Event* Ready();

  virtual ~Event() = default;
  virtual bool IsReady() { return true; }
  // Throws the error of the work that the event stands for.
  virtual void Await() {}
  virtual void OnReady(const Callback& callback) { callback(nullptr); }
  virtual void Release() {}
};

// Stands for all that has been queued on a GPU by the time that it is asked about.
class QueuedWork final : public Event {
 public:
  explicit QueuedWork(const cpp::Device& device);
  ~QueuedWork() override;

  bool IsReady() override;
  void Await() override;
  void OnReady(const Callback& callback) override;

 private:
  struct Watcher;
  std::shared_ptr<Watcher> watcher_;  // Shared with its thread, since a callback may destroy this.
};

// Happens when its maker says so. The event and its trigger may end in either order.
class Signal {
 public:
  Signal();
  Event* NewEvent() const;
  void Raise() const;

 private:
  struct State;
  class Listener;
  std::shared_ptr<State> state_;
};

}  // namespace jitc::pjrt

#endif  // JITC_PJRT_EVENT_H_

#include "pjrt/store.h"

#include <atomic>
#include <condition_variable>
#include <map>
#include <mutex>

#include "pjrt/failure.h"
#include "pjrt/table.h"

namespace jitc::pjrt {
namespace {

class CallersStore final : public Store {
 public:
  explicit CallersStore(const abi::Client_Create& call)
      : get_(call.kv_get_callback),
        get_argument_(call.kv_get_user_arg),
        put_(call.kv_put_callback),
        put_argument_(call.kv_put_user_arg) {
    if (get_ == nullptr || put_ == nullptr) {
      Fail(JITC_INVALID_ARGUMENT, "several processes need a key-value store to meet through");
    }
    // Processes make their clients in the same order, and a later one must not see older keys.
    static std::atomic<int> generation = 0;
    prefix_ = fmt::format("jitc/{}/", generation++);
  }

  void Put(const std::string& key, std::string_view value) override {
    const std::string path = prefix_ + key;
    abi::KeyValuePutCallback call = {{sizeof(call)}};
    Lend(path, call.key, call.key_size);
    Lend(value, call.value, call.value_size);
    call.callback_error = &make_failure;
    call.user_arg = put_argument_;
    CheckCallback(put_(&call));
  }

  std::string Get(const std::string& key, std::chrono::milliseconds timeout) override {
    const std::string path = prefix_ + key;
    abi::KeyValueGetCallback call = {{sizeof(call)}};
    Lend(path, call.key, call.key_size);
    call.timeout_in_ms = static_cast<int>(timeout.count());
    call.callback_error = &make_failure;
    call.user_arg = get_argument_;
    CheckCallback(get_(&call));
    const std::unique_ptr<char, void (*)(char*)> value(call.value, call.value_deleter_callback);
    return {value.get(), call.value_size};
  }

 private:
  Failure* (*get_)(abi::KeyValueGetCallback*);
  void* get_argument_;
  Failure* (*put_)(abi::KeyValuePutCallback*);
  void* put_argument_;
  std::string prefix_;
};

class LocalStore final : public Store {
 public:
  void Put(const std::string& key, std::string_view value) override {
    const std::lock_guard lock(mutex_);
    values_[key] = value;
    changed_.notify_all();
  }

  std::string Get(const std::string& key, std::chrono::milliseconds timeout) override {
    std::unique_lock lock(mutex_);
    if (!changed_.wait_until(lock, DeadlineAfter(timeout), [&] { return values_.contains(key); })) {
      Fail(JITC_UNAVAILABLE, "no device gave {} in time", key);
    }
    return values_[key];
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<std::string, std::string> values_;
};

}  // namespace

std::unique_ptr<Store> Store::OfCaller(const abi::Client_Create& call) {
  return std::make_unique<CallersStore>(call);
}

std::unique_ptr<Store> Store::InProcess() { return std::make_unique<LocalStore>(); }

}  // namespace jitc::pjrt

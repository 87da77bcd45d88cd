// Where devices meet: keys that are put once, and that others wait for.
#ifndef JITC_PJRT_STORE_H_
#define JITC_PJRT_STORE_H_

#include <chrono>
#include <memory>
#include <string>
#include <string_view>

#include "pjrt/abi.h"

namespace jitc::pjrt {

// On the wall clock, since glibc 2.28 cannot wait on another.
inline std::chrono::system_clock::time_point DeadlineAfter(std::chrono::milliseconds timeout) {
  return std::chrono::system_clock::now() + timeout;
}

class Store {
 public:
  // The caller's, which all its processes share.
  static std::unique_ptr<Store> OfCaller(const abi::Client_Create& call);
  static std::unique_ptr<Store> InProcess();

  virtual ~Store() = default;
  virtual void Put(const std::string& key, std::string_view value) = 0;
  virtual std::string Get(const std::string& key, std::chrono::milliseconds timeout) = 0;
};

}  // namespace jitc::pjrt

#endif  // JITC_PJRT_STORE_H_

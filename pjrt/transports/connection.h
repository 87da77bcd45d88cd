// What the transports share: the store, the time limit, and the C table over a Transport. Gloo
// reports by exceptions, so this folder does too. connection.cc catches them all.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "fmt/format.h"

#include "pjrt/transports/transport.h"

namespace jitc::transports {

using Rank = int32_t;
using Clock = std::chrono::steady_clock;

inline constexpr Rank kNobody = -1;

struct Failure : std::runtime_error {
  template <typename... Args>
  Failure(jitc_code code, fmt::format_string<Args...> format, Args&&... args)
      : runtime_error(fmt::format(format, std::forward<Args>(args)...)), code(code) {}

  jitc_code code;
};

// One call of the table, whose arguments have been checked.
struct Exchange {
  const std::byte* from;
  std::byte* to;
  size_t size;
  void* stream;
  Clock::time_point deadline;
};

struct Group {
  std::span<const Rank> ranks;
  size_t position;
};

// At least one, since libraries take 0 or -1 to mean no limit.
std::chrono::milliseconds TimeLeft(Clock::time_point deadline);

class Meeting {
 public:
  explicit Meeting(const jitc_meeting& given);

  Rank rank() const { return given_.rank; }
  Rank rank_count() const { return given_.rank_count; }
  int32_t device() const { return given_.device; }
  const std::string& host() const { return host_; }
  std::chrono::milliseconds timeout() const { return timeout_; }

  void Put(const std::string& key, std::span<const char> value) const;
  // Waits for what the rank `author` puts.
  std::vector<char> Get(const std::string& key, Rank author, Clock::time_point deadline) const;

 private:
  jitc_meeting given_;
  std::string host_;
  std::chrono::milliseconds timeout_;
};

// It is destroyed as soon as a call fails, before the caller's memory can go.
class Transport {
 public:
  virtual ~Transport() = default;

  virtual void AllGather(const Group& group, const Exchange& exchange) = 0;
  virtual void AllToAll(const Group& group, const Exchange& exchange) = 0;
  virtual void Permute(Rank source, Rank target, const Exchange& exchange) = 0;
  // Precedes destruction if no call has failed.
  virtual void Finish() {}
};

// Each library defines these. `meeting` outlives the transport.
extern const char kTransportName[];
std::unique_ptr<Transport> MakeTransport(const Meeting& meeting);

}  // namespace jitc::transports

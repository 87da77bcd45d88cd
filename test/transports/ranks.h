// Ranks that meet through a folder, and check the bytes that they exchange.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "pjrt/transports/transport.h"

namespace jitc::transports {

struct Library {
  const char* path;
  bool is_cuda;
};

inline constexpr Library kNccl = {JITC_NCCL_TRANSPORT, true};
#ifdef JITC_GLOO_TRANSPORT
inline constexpr Library kGloo = {JITC_GLOO_TRANSPORT, false};
inline constexpr Library kLibraries[] = {kGloo, kNccl};
#else
inline constexpr Library kLibraries[] = {kNccl};
#endif

// For what should succeed, and for waiting in vain.
inline constexpr int64_t kPatientMs = 60'000;
inline constexpr int64_t kImpatientMs = 300;

// An error, or its absence.
struct Outcome {
  jitc_code code = JITC_OK;
  std::string message;
};

// Releases `error`, and throws it as an Outcome unless it is null.
void Throw(jitc_error* error);
void CheckFailure(const Outcome& outcome, jitc_code code, const std::string& cause);

// Loads the stand-in, and returns how many of its rules are broken so far.
int StandInFaults();

// A store with a file for each key.
class Job {
 public:
  Job(const Library& library, int32_t rank_count, int64_t timeout_ms = kPatientMs);
  ~Job();

  const Library& library() const { return library_; }
  jitc_meeting MeetingOf(int32_t rank);
  Outcome Connect(const jitc_meeting* meeting, jitc_connection* connection) const;

 private:
  const Library library_;
  const int32_t rank_count_;
  const int64_t timeout_ms_;
  std::filesystem::path folder_;
};

// Each exchange throws an Outcome if it fails, or if the wrong bytes arrive.
class Member {
 public:
  Member(Job& job, int32_t rank);
  ~Member();

  void AllGather(const std::vector<int32_t>& ranks, size_t size);
  void AllToAll(const std::vector<int32_t>& ranks, size_t size);
  void Permute(int32_t source, int32_t target, size_t size);

  const jitc_connection& connection() const { return connection_; }

  const int32_t rank;

 private:
  using Call = std::function<jitc_error*(const void* from, void* to)>;

  jitc_group GroupOf(const std::vector<int32_t>& ranks) const;
  void Exchange(const std::string& sent, const std::string& expected, const Call& call);

  const bool is_cuda_;
  jitc_connection connection_;
  uint64_t stream_ = 0;
};

Outcome Attempt(const std::function<void()>& function);

// Runs `body` on a thread for each of `ranks`.
std::vector<Outcome> RunRanks(Job& job, const std::vector<int32_t>& ranks,
                              const std::function<void(Member&)>& body);

}  // namespace jitc::transports

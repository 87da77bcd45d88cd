#include "test/transports/ranks.h"

#include <dlfcn.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <stdexcept>
#include <thread>

#include "catch2/catch.hpp"

#include "cudasim/driver/api.h"

namespace jitc::transports {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

template <typename Function>
Function* Find(const char* path, const char* symbol) {
  void* library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  void* function = library ? dlsym(library, symbol) : nullptr;
  if (function == nullptr) throw std::runtime_error(dlerror());
  return reinterpret_cast<Function*>(function);
}

Outcome Take(jitc_error* error) {
  Outcome outcome = {jitc_error_code(error), jitc_error_message(error)};
  jitc_error_release(error);
  return outcome;
}

void Require(bool condition, const char* otherwise) {
  if (!condition) throw Outcome{JITC_INTERNAL, otherwise};
}

void Cuda(cudasim::Result result) { Require(result == 0, "a CUDA call failed"); }

fs::path FileOf(void* store, std::string key) {
  std::ranges::replace(key, '/', '_');
  return *static_cast<const fs::path*>(store) / key;
}

jitc_error* Put(void* store, const char* key, const void* value, size_t size) {
  const fs::path file = FileOf(store, key);
  if (fs::exists(file)) return jitc_error_create(JITC_INVALID_ARGUMENT, "the key exists");
  const fs::path draft = file.string() + ".draft";
  std::ofstream(draft, std::ios::binary).write(static_cast<const char*>(value), size);
  fs::rename(draft, file);
  return nullptr;
}

jitc_error* Get(void* store, const char* key, int64_t timeout_ms,
                void (*take)(void*, const void*, size_t), void* taker) {
  const fs::path file = FileOf(store, key);
  const auto deadline = std::chrono::steady_clock::now() + timeout_ms * 1ms;
  while (!fs::exists(file)) {
    if (std::chrono::steady_clock::now() > deadline) {
      return jitc_error_create(JITC_UNAVAILABLE, "no such key");
    }
    std::this_thread::sleep_for(1ms);
  }
  std::ifstream in(file, std::ios::binary);
  const std::string value(std::istreambuf_iterator<char>(in), {});
  take(taker, value.data(), value.size());
  return nullptr;
}

// What one rank has for another. Its period is prime, so a misplaced piece shows.
std::string Part(int32_t from, int32_t to, size_t size) {
  std::string bytes;
  for (int i = 0; i < 251; ++i) bytes += static_cast<char>(i * 7 + from * 16 + to);
  while (bytes.size() < size) bytes += bytes;
  bytes.resize(size);
  return bytes;
}

}  // namespace

void Throw(jitc_error* error) {
  if (error != nullptr) throw Take(error);
}

void CheckFailure(const Outcome& outcome, jitc_code code, const std::string& cause) {
  CAPTURE(outcome.message);
  CHECK(outcome.code == code);
  CHECK_THAT(outcome.message, Catch::Contains(cause));
}

int StandInFaults() { return Find<int()>(JITC_NCCL_STAND_IN, "stand_in_faults")(); }

Job::Job(const Library& library, int32_t rank_count, int64_t timeout_ms)
    : library_(library), rank_count_(rank_count), timeout_ms_(timeout_ms) {
  std::string name = fs::temp_directory_path() / "jitc-store-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make the store");
  folder_ = name;
  setenv("CUDASIM_DEVICE_COUNT", "8", /*overwrite=*/0);
}

Job::~Job() { fs::remove_all(folder_); }

jitc_meeting Job::MeetingOf(int32_t rank) {
  return {sizeof(jitc_meeting), rank,     rank_count_, rank, "127.0.0.1",
          timeout_ms_,          &folder_, Put,         Get};
}

Outcome Job::Connect(const jitc_meeting* meeting, jitc_connection* connection) const {
  return Take(Find<decltype(jitc_transport_connect)>(library_.path, "jitc_transport_connect")(
      meeting, connection));
}

Member::Member(Job& job, int32_t rank) : rank(rank), is_cuda_(job.library().is_cuda) {
  if (is_cuda_) {
    StandInFaults();  // Once it is loaded, it answers to NCCL's name.
    cudasim::Handle context;
    Cuda(cudasim::cuInit(0));
    Cuda(cudasim::cuDevicePrimaryCtxRetain(&context, rank));
    Cuda(cudasim::cuCtxSetCurrent(context));
    Cuda(cudasim::cuStreamCreate(&stream_, /*non-blocking*/ 1));
  }
  const jitc_meeting meeting = job.MeetingOf(rank);
  const Outcome outcome = job.Connect(&meeting, &connection_);
  if (outcome.code != JITC_OK) throw Outcome(outcome);
}

Member::~Member() {
  connection_.release(connection_.user_data);
  if (is_cuda_) cudasim::cuDevicePrimaryCtxRelease_v2(rank);
}

void Member::AllGather(const std::vector<int32_t>& ranks, size_t size) {
  std::string expected;
  for (int32_t other : ranks) expected += Part(other, other, size);
  const jitc_group group = GroupOf(ranks);
  Exchange(Part(rank, rank, size), expected, [&](const void* from, void* to) {
    return connection_.table->all_gather(connection_.user_data, &group, from, to, size,
                                         reinterpret_cast<void*>(stream_));
  });
}

void Member::AllToAll(const std::vector<int32_t>& ranks, size_t size) {
  std::string sent, expected;
  for (int32_t other : ranks) {
    sent += Part(rank, other, size);
    expected += Part(other, rank, size);
  }
  const jitc_group group = GroupOf(ranks);
  Exchange(sent, expected, [&](const void* from, void* to) {
    return connection_.table->all_to_all(connection_.user_data, &group, from, to, size,
                                         reinterpret_cast<void*>(stream_));
  });
}

void Member::Permute(int32_t source, int32_t target, size_t size) {
  const std::string expected = source < 0 ? std::string(size, '?') : Part(source, rank, size);
  Exchange(Part(rank, target, size), expected, [&](const void* from, void* to) {
    return connection_.table->permute(connection_.user_data, source, target, from, to, size,
                                      reinterpret_cast<void*>(stream_));
  });
}

jitc_group Member::GroupOf(const std::vector<int32_t>& ranks) const {
  return {ranks.data(), ranks.size(),
          static_cast<size_t>(std::ranges::find(ranks, rank) - ranks.begin())};
}

void Member::Exchange(const std::string& sent, const std::string& expected, const Call& call) {
  std::string received(expected.size(), '?');
  Outcome outcome;
  if (is_cuda_) {
    cudasim::DevicePointer from, to;
    Cuda(cudasim::cuMemAlloc_v2(&from, sent.size()));
    Cuda(cudasim::cuMemAlloc_v2(&to, received.size()));
    Cuda(cudasim::cuMemcpyHtoDAsync_v2(from, sent.data(), sent.size(), stream_));
    Cuda(cudasim::cuMemcpyHtoDAsync_v2(to, received.data(), received.size(), stream_));
    outcome = Take(call(reinterpret_cast<void*>(from), reinterpret_cast<void*>(to)));
    // On another stream, so it sees the bytes only if the call has waited for them.
    Cuda(cudasim::cuMemcpyDtoH_v2(received.data(), to, received.size()));
    Cuda(cudasim::cuMemFree_v2(from));
    Cuda(cudasim::cuMemFree_v2(to));
  } else {
    outcome = Take(call(sent.data(), received.data()));
  }
  if (outcome.code != JITC_OK) throw Outcome(outcome);
  Require(received == expected, "the wrong bytes arrived");
}

Outcome Attempt(const std::function<void()>& function) {
  try {
    function();
    return {};
  } catch (const Outcome& outcome) {
    return outcome;
  }
}

std::vector<Outcome> RunRanks(Job& job, const std::vector<int32_t>& ranks,
                              const std::function<void(Member&)>& body) {
  std::vector<Outcome> outcomes(ranks.size());
  std::vector<std::thread> threads;
  threads.reserve(ranks.size());
  for (size_t i = 0; i < ranks.size(); ++i) {
    threads.emplace_back([&, i] {
      outcomes[i] = Attempt([&] {
        Member member(job, ranks[i]);
        body(member);
      });
    });
  }
  for (std::thread& thread : threads) thread.join();
  return outcomes;
}

}  // namespace jitc::transports

// What every transport does, with threads as ranks.
#include <algorithm>

#include "catch2/catch.hpp"

#include "cudasim/driver/api.h"
#include "test/transports/ranks.h"

namespace jitc::transports {
namespace {

using Catch::Contains;
using Ranks = std::vector<int32_t>;

Library EachLibrary() { return GENERATE(from_range(std::begin(kLibraries), std::end(kLibraries))); }

void CheckSuccess(const std::vector<Outcome>& outcomes) {
  for (const Outcome& outcome : outcomes) CHECK_THAT(outcome.message, Catch::Equals(""));
  CHECK(StandInFaults() == 0);
}

TEST_CASE("groups of any members, in any order, exchange their parts") {
  Job job(EachLibrary(), 6);
  CAPTURE(job.library().path);
  // Rank 5 never connects.
  CheckSuccess(RunRanks(job, {0, 1, 2, 3, 4}, [](Member& member) {
    for (const size_t size : {1, 1000}) {
      for (const Ranks& group :
           {Ranks{3, 1}, {4, 0, 2}, {1, 3}, {2, 4, 1, 0, 3}, {0, 1, 2, 3, 4}}) {
        if (std::ranges::count(group, member.rank) == 0) continue;
        member.AllGather(group, size);
        member.AllToAll(group, size);
      }
    }
  }));
}

TEST_CASE("a permutation may be a ring, a chain or a swap") {
  const Library library = EachLibrary();
  // The target of each rank. Each is the first exchange, at which the ranks also meet.
  const Ranks targets = GENERATE(Ranks{1, 2, 3, 4, 0}, Ranks{3, 0, 4, 2, 1}, Ranks{1, 2, 3, -1, -1},
                                 Ranks{4, 2, 1, -1, 0});
  CAPTURE(library.path, targets);
  Job job(library, 5);
  CheckSuccess(RunRanks(job, {0, 1, 2, 3, 4}, [&](Member& member) {
    const auto found = std::ranges::find(targets, member.rank);
    const int32_t source = found == targets.end() ? -1 : found - targets.begin();
    if (source < 0 && targets[member.rank] < 0) return;
    for (const size_t size : {5, 300, 5}) member.Permute(source, targets[member.rank], size);
  }));
}

TEST_CASE("large messages arrive whole, even if their sender leaves at once") {
  Job job(EachLibrary(), 3);
  CAPTURE(job.library().path);
  CheckSuccess(RunRanks(job, {0, 1, 2}, [](Member& member) {
    constexpr size_t kSize = (8 << 20) + 3;
    member.AllToAll({2, 0, 1}, kSize);
    member.AllGather({1, 2, 0}, kSize);
    member.Permute(member.rank - 1, member.rank < 2 ? member.rank + 1 : -1, kSize);
  }));
}

TEST_CASE("a rank that never arrives is an error, and so is every later exchange") {
  const Library library = EachLibrary();
  const int32_t present = GENERATE(0, 1);
  CAPTURE(library.path, present);
  Job job(library, 3, kImpatientMs);
  Member member(job, present);
  const Outcome first = Attempt([&] { member.AllGather({0, 1}, 8); });
  CheckFailure(first, JITC_UNAVAILABLE,
               library.is_cuda && present == 0 ? "ranks 0, 1 did not all arrive"
               : present == 0                  ? "rank 1 did not arrive"
                                               : "rank 0 did not arrive");
  CheckFailure(Attempt([&] { member.Permute(2, 2, 8); }), JITC_UNAVAILABLE,
               "an earlier exchange failed: " + first.message);
  CHECK(StandInFaults() == 0);
}

TEST_CASE("a rank that leaves early is an error") {
  Job job(EachLibrary(), 2);
  CAPTURE(job.library().path);
  const std::vector<Outcome> outcomes = RunRanks(job, {0, 1}, [](Member& member) {
    member.AllToAll({0, 1}, 8);
    if (member.rank == 0) member.AllToAll({0, 1}, 8);
  });
  CheckFailure(outcomes[0], JITC_UNAVAILABLE, job.library().is_cuda ? "ranks 0, 1" : "rank 1");
  CheckSuccess({outcomes[1]});
}

TEST_CASE("ranks that wait for each other reach the time limit") {
  Job job(EachLibrary(), 2, kImpatientMs);
  CAPTURE(job.library().path);
  for (const Outcome& outcome :
       RunRanks(job, {0, 1}, [](Member& member) { member.Permute(1 - member.rank, -1, 8); })) {
    CheckFailure(outcome, JITC_UNAVAILABLE, "rank");
  }
  CHECK(StandInFaults() == 0);
}

TEST_CASE("a group must hold the connection's rank, and only ranks that exist") {
  Job job(EachLibrary(), 3);
  const auto outcome_of = [&](const std::function<void(Member&)>& body) {
    return RunRanks(job, {0}, body)[0];
  };
  CheckFailure(outcome_of([](Member& member) { member.AllGather({1, 2}, 8); }),
               JITC_INVALID_ARGUMENT, "the connection is for rank 0");
  CheckFailure(outcome_of([](Member& member) { member.AllToAll({0, 3}, 8); }),
               JITC_INVALID_ARGUMENT, "no rank 3 among 3");
  CheckFailure(outcome_of([](Member& member) { member.Permute(0, 1, 8); }), JITC_INVALID_ARGUMENT,
               "with itself");
}

TEST_CASE("a meeting is checked") {
  Job job(EachLibrary(), 2);
  const auto refuses = [&](void (*spoil)(jitc_meeting&), const char* cause) {
    jitc_meeting meeting = job.MeetingOf(0);
    spoil(meeting);
    jitc_connection connection;
    CheckFailure(job.Connect(&meeting, &connection), JITC_INVALID_ARGUMENT, cause);
    CHECK(connection.user_data == nullptr);
  };
  refuses([](jitc_meeting& meeting) { meeting.struct_size = 0; }, "struct_size");
  refuses([](jitc_meeting& meeting) { meeting.rank = 2; }, "no rank 2 among 2");
  refuses([](jitc_meeting& meeting) { meeting.timeout_ms = 0; }, "timeout_ms");
  refuses([](jitc_meeting& meeting) { meeting.get = nullptr; }, "put and get");
  CheckFailure(job.Connect(nullptr, nullptr), JITC_INVALID_ARGUMENT, "NULL");
}

TEST_CASE("NCCL needs the context of the connection's device") {
  Job job(kNccl, 2);
  const Outcome outcome = RunRanks(job, {1}, [](Member& member) {
    cudasim::Handle context;
    cudasim::cuDevicePrimaryCtxRetain(&context, 0);
    cudasim::cuCtxSetCurrent(context);
    const int32_t ranks[] = {0, 1};
    const jitc_group group = {ranks, 2, 1};
    const jitc_connection& connection = member.connection();
    Throw(connection.table->all_gather(connection.user_data, &group, nullptr, nullptr, 8, nullptr));
  })[0];
  CheckFailure(outcome, JITC_INVALID_ARGUMENT, "for CUDA device 1");
}

// CTest runs it alone, with an empty file first in the loader's path.
TEST_CASE("without NCCL, connecting says what to install", "[.without_nccl]") {
  Job job(kNccl, 2);
  const jitc_meeting meeting = job.MeetingOf(0);
  jitc_connection connection;
  const Outcome outcome = job.Connect(&meeting, &connection);
  CheckFailure(outcome, JITC_UNAVAILABLE, "cannot load libnccl.so.2");
  CHECK_THAT(outcome.message, Contains("install NCCL 2.14 or later"));
}

}  // namespace
}  // namespace jitc::transports

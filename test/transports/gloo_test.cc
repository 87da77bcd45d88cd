// What is particular to Gloo: sockets, and processes that die.
#ifdef JITC_GLOO_TRANSPORT

#include <netinet/in.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "catch2/catch.hpp"

#include "test/transports/ranks.h"

namespace jitc::transports {
namespace {

// The child exits with the code of its error.
pid_t Spawn(const std::function<void()>& body) {
  const pid_t child = fork();
  if (child != 0) return child;
  signal(SIGPIPE, SIG_DFL);
  signal(SIGABRT, SIG_DFL);
  _exit(Attempt(body).code);
}

// The exit code, or minus the signal.
int Wait(pid_t child) {
  int status = 0;
  REQUIRE(waitpid(child, &status, 0) == child);
  return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

TEST_CASE("a process that is killed amid exchanges is an error for the others") {
  const size_t size = GENERATE(8, 1 << 20);
  const int delay_us = GENERATE(100, 700, 1500, 2900, 6100);
  CAPTURE(size, delay_us);
  // Gloo does not tell a rank that is part of the way through a message.
  Job job(kGloo, 3, /*timeout_ms=*/5000);
  std::vector<pid_t> children;
  for (int32_t rank : {0, 1, 2}) {
    children.push_back(Spawn([&] {
      Member member(job, rank);
      member.AllGather({0, 1, 2}, 1);
      if (rank == 1) ualarm(delay_us, 0);
      while (true) member.AllToAll({0, 1, 2}, size);
    }));
  }
  CHECK(Wait(children[0]) == JITC_UNAVAILABLE);
  CHECK(Wait(children[1]) == -SIGALRM);
  CHECK(Wait(children[2]) == JITC_UNAVAILABLE);
}

TEST_CASE("a process that dies after giving its address is an error") {
  // The lower address listens and the higher one connects.
  const char* host = GENERATE("127.0.0.1", "127.0.0.3");
  CAPTURE(host);
  Job job(kGloo, 2, kImpatientMs);
  const auto exchange = [&](const jitc_meeting& meeting) {
    jitc_connection connection;
    if (Outcome outcome = job.Connect(&meeting, &connection); outcome.code) throw Outcome(outcome);
    char from = 0, to = 0;
    const int32_t peer = 1 - meeting.rank;
    jitc_error* error =
        connection.table->permute(connection.user_data, peer, peer, &from, &to, 1, nullptr);
    connection.release(connection.user_data);
    Throw(error);
  };
  jitc_meeting doomed = job.MeetingOf(1);
  doomed.host = "127.0.0.2";
  doomed.get = [](void*, const char*, int64_t, void (*)(void*, const void*, size_t),
                  void*) -> jitc_error* { _exit(0); };
  REQUIRE(Wait(Spawn([&] { exchange(doomed); })) == 0);

  jitc_meeting meeting = job.MeetingOf(0);
  meeting.host = host;
  CheckFailure(Attempt([&] { exchange(meeting); }), JITC_UNAVAILABLE, "with rank 1");
}

TEST_CASE("ranks that disagree on a size are told so") {
  const size_t sent = GENERATE(4, 16);
  Job job(kGloo, 2);
  const std::vector<Outcome> outcomes = RunRanks(job, {0, 1}, [&](Member& member) {
    member.rank == 0 ? member.Permute(-1, 1, sent) : member.Permute(0, -1, 8);
  });
  CheckFailure(outcomes[0], JITC_UNAVAILABLE, "it expects 8 bytes");
  CheckFailure(outcomes[1], JITC_UNAVAILABLE, "with rank 0");
}

TEST_CASE("Gloo listens only on the given host") {
  Job job(kGloo, 2);
  jitc_meeting meeting = job.MeetingOf(0);
  jitc_connection connection;
  meeting.host = nullptr;
  CheckFailure(job.Connect(&meeting, &connection), JITC_INVALID_ARGUMENT, "host");

  // The socket is listening by the time its address is put in the store.
  std::vector<uint32_t> listeners;
  meeting.host = "127.0.0.2";
  meeting.store = &listeners;
  meeting.put = [](void* store, const char*, const void*, size_t) {
    for (int descriptor = 0; descriptor < 256; ++descriptor) {
      int listens = 0;
      socklen_t size = sizeof listens;
      if (getsockopt(descriptor, SOL_SOCKET, SO_ACCEPTCONN, &listens, &size) || !listens) continue;
      sockaddr_in address = {};
      size = sizeof address;
      getsockname(descriptor, reinterpret_cast<sockaddr*>(&address), &size);
      static_cast<std::vector<uint32_t>*>(store)->push_back(ntohl(address.sin_addr.s_addr));
    }
    return jitc_error_create(JITC_INTERNAL, "it is full");
  };
  REQUIRE(job.Connect(&meeting, &connection).code == JITC_OK);
  char byte = 0;
  const Outcome outcome = Attempt([&] {
    Throw(connection.table->permute(connection.user_data, -1, 1, &byte, nullptr, 1, nullptr));
  });
  connection.release(connection.user_data);
  CheckFailure(outcome, JITC_UNAVAILABLE, "in the store: it is full");
  CHECK(listeners == std::vector<uint32_t>{0x7f000002});
}

}  // namespace
}  // namespace jitc::transports

#endif  // JITC_GLOO_TRANSPORT

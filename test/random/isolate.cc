#include "test/random/isolate.h"

#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstring>
#include <exception>

#include "fmt/format.h"
#include "llvm/Support/Errno.h"

namespace jitc::random {
namespace {

struct Outcome {
  bool has_returned = false;
  absl::StatusCode code = absl::StatusCode::kOk;
  char message[4000] = {};
};

absl::Status Catching(absl::FunctionRef<absl::Status()> run) {
  try {
    return run();
  } catch (const std::exception& error) {
    return absl::UnknownError(error.what());
  }
}

}  // namespace

absl::Status Isolated(absl::FunctionRef<absl::Status()> run) {
  const Shared<Outcome> outcome;
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child < 0) return absl::UnavailableError("cannot start a process");
  if (child == 0) {
    for (const int fault : {SIGSEGV, SIGABRT, SIGILL, SIGFPE})
      std::signal(fault, SIG_DFL);  // Not Catch2's.
    const absl::Status status = Catching(run);
    outcome->code = status.code();
    status.message().copy(outcome->message, sizeof(outcome->message) - 1);
    outcome->has_returned = true;
    std::fflush(nullptr);
    _exit(0);
  }
  int status = 0;
  llvm::sys::RetryAfterSignal(-1, waitpid, child, &status, 0);
  if (outcome->has_returned) return {outcome->code, outcome->message};
  if (!WIFSIGNALED(status))
    return absl::AbortedError(fmt::format("exited with status {}", WEXITSTATUS(status)));
  if (WTERMSIG(status) == SIGPROF) return absl::DeadlineExceededError("took too long");
  return absl::AbortedError(fmt::format("crashed: {}", strsignal(WTERMSIG(status))));
}

void LimitProcessorTime(int seconds) {
  const itimerval limit = {.it_value = {.tv_sec = seconds}};
  setitimer(ITIMER_PROF, &limit, nullptr);
}

}  // namespace jitc::random

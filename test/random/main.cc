// Compares random graphs with the reference in several processes, and shrinks and saves failures.
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <thread>

#include "absl/strings/str_replace.h"
#include "llvm/Support/CommandLine.h"

#include "test/random/checker.h"
#include "test/random/isolate.h"
#include "test/random/shrink.h"

namespace jitc::random {
namespace {

namespace cl = llvm::cl;
using Clock = std::chrono::steady_clock;

constexpr int kMostSecondsForOneGraph = 60;
// Each batch has a new process, which bounds what one fault can spoil.
constexpr int kBatchSize = 1000;

struct Flags {
  cl::OptionCategory category{"Options"};
  cl::opt<std::string> target{"target", cl::desc("cpu, cpu:ARCH or cuda"), cl::init("cpu"),
                              cl::cat(category)};
  cl::opt<uint64_t> graphs{"graphs", cl::desc("How many graphs to try (10000)"), cl::init(10000),
                           cl::cat(category)};
  cl::opt<double> minutes{"minutes", cl::desc("How long to go on instead"), cl::cat(category)};
  cl::opt<uint64_t> first_seed{"first-seed", cl::desc("The seed of the first graph (0)"),
                               cl::cat(category)};
  cl::opt<unsigned> jobs{
      "jobs",
      cl::desc("How many processes (one for each core); 0 stays in this one, for a debugger"),
      cl::init(ThreadPool::DefaultThreadCount()), cl::cat(category)};
  cl::opt<bool> fast_compile{"fast-compile", cl::desc("Use that option for every graph"),
                             cl::cat(category)};
  cl::opt<bool> functions{"functions",
                          cl::desc("Try only the graphs with unknown sizes or strides"),
                          cl::cat(category)};
  cl::opt<unsigned> max_failures{"max-failures", cl::desc("Stop after so many (10)"), cl::init(10),
                                 cl::cat(category)};
  cl::opt<std::string> output_dir{"output-dir", cl::desc("Where failures are saved (build/fuzz)"),
                                  cl::init("build/fuzz"), cl::cat(category)};
};

struct Totals {
  std::atomic<uint64_t> started, finished, failed;
  std::atomic<int64_t> exact, bounded, open, calls;
};

volatile std::sig_atomic_t interrupted = 0;

class Campaign {
 public:
  explicit Campaign(const Flags& flags) : flags_(flags) {}

  // Returns whether every graph passed.
  bool Run() {
    if (flags_.jobs == 0) {
      const absl::Status status = CheckBatch({});
      fmt::print("{}\n", status.ToString());
      return status.ok();
    }
    if (const absl::Status status = Isolated([&] { return Checker(Options()), absl::OkStatus(); });
        !status.ok()) {
      fmt::print(stderr, "error: {}\n", status.message());
      return false;
    }
    for (unsigned job = 0; job < flags_.jobs; ++job) {
      if (fork() == 0) _exit(Work());
    }
    const bool has_ended_well = AwaitJobs();
    const double results = std::max<double>(totals_->exact + totals_->bounded + totals_->open, 1);
    fmt::print(
        "{}: {} graphs from seed {} in {:.0f} s, with {} calls of functions, {} failed; of their "
        "results {:.1f}% are exact, "
        "{:.1f}% bounded and {:.1f}% partly open\n",
        flags_.target.getValue(), totals_->finished.load(), flags_.first_seed.getValue(), Seconds(),
        totals_->calls.load(), totals_->failed.load(), 100 * totals_->exact / results,
        100 * totals_->bounded / results, 100 * totals_->open / results);
    return has_ended_well && totals_->failed == 0 && totals_->finished > 0;
  }

 private:
  double Seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

  CheckOptions Options() const {
    return {flags_.target, [this](GraphPtr&, CompileOptions& options) {
              options.backend.fast_compile |= flags_.fast_compile;
            }};
  }

  bool AwaitJobs() const {
    constexpr double kSecondsBetweenLines = 15;
    bool has_ended_well = true;
    double next_line = kSecondsBetweenLines;
    for (int status = 0, job = 0; (job = waitpid(-1, &status, WNOHANG)) >= 0;) {
      has_ended_well &= job == 0 || status == 0;
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
      if (Seconds() < next_line) continue;
      next_line += kSecondsBetweenLines;
      fmt::print(stderr, "{:.0f} s: {} graphs, {} failed\n", Seconds(), totals_->finished.load(),
                 totals_->failed.load());
    }
    return has_ended_well;
  }

  bool IsOver() const {
    if (interrupted != 0 || totals_->failed >= flags_.max_failures) return true;
    return flags_.minutes > 0 ? Seconds() >= 60 * flags_.minutes
                              : totals_->started >= flags_.graphs;
  }

  absl::Status CheckBatch(const Shared<std::atomic<uint64_t>>& current) const {
    Checker checker(Options());
    for (int i = 0; i < kBatchSize && !IsOver(); ++i) {
      const uint64_t number = totals_->started++;
      if (flags_.minutes <= 0 && number >= flags_.graphs) break;
      const uint64_t seed = flags_.first_seed + number;
      current->store(seed);
      LimitProcessorTime(kMostSecondsForOneGraph);
      const Sharpness before = checker.sharpness();
      const Case subject = Generate(seed);
      if (flags_.functions && subject.variety.empty()) continue;
      JITC_RETURN_IF_ERROR(checker.Check(subject, seed));
      totals_->exact += checker.sharpness().exact - before.exact;
      totals_->bounded += checker.sharpness().bounded - before.bounded;
      totals_->open += checker.sharpness().open - before.open;
      totals_->calls += checker.sharpness().calls - before.calls;
      ++totals_->finished;
    }
    return absl::OkStatus();
  }

  // A job runs nothing itself, so it has no threads and can always fork.
  int Work() const {
    const Shared<std::atomic<uint64_t>> current;
    while (!IsOver()) {
      const absl::Status failure = Isolated([&] { return CheckBatch(current); });
      if (failure.ok()) continue;
      ++totals_->finished;
      ++totals_->failed;
      const uint64_t seed = current->load();
      const absl::Status saved = Isolated([&] { return ShrinkAndSave(seed, failure); });
      if (!saved.ok())
        fmt::print(stderr, "seed {}: {}\nnot saved: {}\n", seed, failure.message(),
                   saved.message());
    }
    return 0;
  }

  // A module cannot say how a function was called, so this shows what was compiled for it.
  void DumpPasses(const Case& subject, uint64_t seed, const std::filesystem::path& folder) const {
    Case dumped = subject;
    dumped.options.dump_dir = folder.string();
    Isolated([&] {
      LimitProcessorTime(kMostSecondsForOneGraph);
      return Checker(Options()).Check(dumped, seed);
    }).IgnoreError();
  }

  absl::Status ShrinkAndSave(uint64_t seed, absl::Status failure) const {
    const auto fails_alike = [&](const Case& candidate) {
      if (interrupted != 0) return false;
      absl::Status status = Isolated([&] {
        LimitProcessorTime(kMostSecondsForOneGraph / 10);
        return Checker(Options()).Check(candidate, seed);
      });
      if (status.code() != failure.code()) return false;
      failure = std::move(status);
      return true;
    };
    const Case whole = Generate(seed);
    const Case small = absl::IsDeadlineExceeded(failure) ? whole : Shrink(whole, fails_alike);
    const std::string command =
        fmt::format("./dev fuzz --target {}{} --first-seed {} --graphs 1", flags_.target.getValue(),
                    flags_.fast_compile ? " --fast-compile" : "", seed);
    const std::filesystem::path folder = flags_.output_dir.getValue();
    const auto path = folder / fmt::format("{}-{}.mlir", flags_.target.getValue(), seed);
    std::filesystem::create_directories(folder);
    std::ofstream file(path);
    file << fmt::format("// {}\n// {}\n{}", command,
                        absl::StrReplaceAll(failure.message(), {{"\n", "\n// "}}),
                        PrintCase(small));
    if (!file.flush()) return Unavailable("cannot write {}", path.string());
    if (!small.variety.empty()) DumpPasses(small, seed, path.parent_path() / path.stem());
    fmt::print(stderr, "seed {}: {}\n  shrunk to {} ops and saved as {}\n", seed, failure.message(),
               OpCount(*small.graph), path.string());
    return absl::OkStatus();
  }

  const Flags& flags_;
  const Clock::time_point start_ = Clock::now();
  const Shared<Totals> totals_;
};

}  // namespace
}  // namespace jitc::random

int main(int argc, char** argv) {
  jitc::random::Flags flags;
  llvm::cl::HideUnrelatedOptions(flags.category);
  llvm::cl::ParseCommandLineOptions(argc, argv, "Compares random graphs with the reference.\n");
  std::signal(SIGINT, [](int) { jitc::random::interrupted = 1; });
  return jitc::random::Campaign(flags).Run() ? 0 : 1;
}

#include <new>
#include <optional>

#include "llvm/Support/raw_ostream.h"

#include "tools/api.h"
#include "tools/commands.h"
#include "tools/flags.h"

namespace jitc::tool {
namespace {

constexpr int kBadInput = 1;
constexpr int kBadUsage = 2;

void Execute(const Flags& flags) {
  const Job job(flags);
  llvm::raw_fd_ostream& out = llvm::outs();
  switch (flags.command) {
    case Command::kRun:
      Run(job, out);
      break;
    case Command::kBench:
      Bench(job, out);
      break;
    case Command::kIr:
      PrintIr(job, out);
      break;
    case Command::kAot:
      CompileAhead(job);
      break;
  }
  out.flush();
  const std::error_code error = out.error();
  out.clear_error();
  if (error) Fail("cannot write to the standard output: {}", error.message());
}

int Main(int argc, const char* const* argv) {
  const std::optional<Flags> flags = ParseFlags(argc, argv);
  if (!flags) return kBadUsage;
  try {
    Execute(*flags);
    return 0;
  } catch (const Failure& failure) {
    llvm::errs() << failure.what() << '\n';
  } catch (const std::bad_alloc&) {
    llvm::errs() << "jitc: error: out of memory\n";
  }
  return kBadInput;
}

}  // namespace
}  // namespace jitc::tool

int main(int argc, char** argv) { return jitc::tool::Main(argc, argv); }

#include "codegen/cpu/target.h"

#include <string>

#include "absl/strings/str_join.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/Triple.h"

#include "runtime/cpu/processor.h"

namespace jitc::cpu {
namespace {

constexpr std::string_view kX86 = "x86_64-unknown-linux-gnu";

// From worst to best for each architecture.
constexpr Target kLevels[] = {
    {"x86-64-v2", kX86, "x86-64-v2", 16, kSse4},
    {"x86-64-v3", kX86, "x86-64-v3", 16, kAvx2},
    {"x86-64-v4", kX86, "x86-64-v4", 32, kAvx512},
    {"aarch64", "aarch64-unknown-linux-gnu", "generic", 32, kNeon},
};

bool IsHostArchitecture(const Target& target) {
  static const auto host = llvm::Triple(llvm::sys::getProcessTriple()).getArch();
  return llvm::Triple(llvm::StringRef(target.triple)).getArch() == host;
}

absl::StatusOr<Target> BestHostLevel() {
  const Target* best = nullptr;
  for (const Target& level : kLevels) {
    if (!IsHostArchitecture(level)) continue;
    const std::string missing = FeaturesMissingFor(level.name);
    if (missing.empty()) best = &level;
    if (best == nullptr) {
      return Unavailable("this processor lacks {}, and jitc needs at least {}", missing,
                         level.name);
    }
  }
  if (best == nullptr) return Unavailable("jitc has no code for this architecture");
  return *best;
}

}  // namespace

absl::StatusOr<Target> FindTarget(std::string_view name) {
  if (name.empty() || name == "native") return BestHostLevel();
  for (const Target& level : kLevels) {
    if (level.name == name) return level;
  }
  const std::string known = absl::StrJoin(
      kLevels, ", ", [](std::string* out, const Target& level) { *out += level.name; });
  return InvalidArgument("unknown CPU architecture '{}'; there are {}", name, known);
}

bool HostCanRun(const Target& target) {
  return IsHostArchitecture(target) && FeaturesMissingFor(target.name).empty();
}

}  // namespace jitc::cpu

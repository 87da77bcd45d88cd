#include "codegen/cpu/target.h"

#include <vector>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/Triple.h"

namespace jitc::cpu {
namespace {

struct Level {
  Target target;
  std::string_view added_features;  // To those of the level before, as LLVM names them.
};

constexpr std::string_view kX86 = "x86_64-unknown-linux-gnu";

// From worst to best for each architecture.
constexpr Level kLevels[] = {
    {{"x86-64-v2", kX86, "x86-64-v2", 16, kSse4}, "cx16 popcnt sahf sse3 sse4.1 sse4.2 ssse3"},
    {{"x86-64-v3", kX86, "x86-64-v3", 16, kAvx2}, "avx2 bmi bmi2 f16c fma lzcnt movbe"},
    {{"x86-64-v4", kX86, "x86-64-v4", 32, kAvx512}, "avx512f avx512bw avx512cd avx512dq avx512vl"},
    {{"aarch64", "aarch64-unknown-linux-gnu", "generic", 32, kNeon}, ""},
};

bool IsHostArchitecture(const Level& level) {
  static const auto host = llvm::Triple(llvm::sys::getProcessTriple()).getArch();
  return llvm::Triple(llvm::StringRef(level.target.triple)).getArch() == host;
}

std::vector<std::string_view> MissingOnHost(const Level& level) {
  static const llvm::StringMap<bool> present = llvm::sys::getHostCPUFeatures();
  std::vector<std::string_view> features =
      absl::StrSplit(level.added_features, ' ', absl::SkipEmpty());
  std::erase_if(features, [](std::string_view feature) { return present.lookup(feature); });
  return features;
}

// A hypervisor may hide any feature, so no level counts unless all those below it do.
absl::StatusOr<const Level*> BestHostLevel() {
  const Level* best = nullptr;
  for (const Level& level : kLevels) {
    if (!IsHostArchitecture(level)) continue;
    const std::vector<std::string_view> missing = MissingOnHost(level);
    if (missing.empty()) {
      best = &level;
    } else if (best != nullptr) {
      break;
    } else {
      return Unavailable("this processor lacks {}, and jitc needs at least {}",
                         absl::StrJoin(missing, ", "), level.target.name);
    }
  }
  return best;
}

absl::StatusOr<const Level*> FindLevel(std::string_view name) {
  if (name.empty() || name == "native") return BestHostLevel();
  for (const Level& level : kLevels) {
    if (level.target.name == name) return &level;
  }
  const std::string known = absl::StrJoin(
      kLevels, ", ", [](std::string* out, const Level& level) { *out += level.target.name; });
  return InvalidArgument("unknown CPU architecture '{}'; there are {}", name, known);
}

}  // namespace

absl::StatusOr<Target> FindTarget(std::string_view name) {
  JITC_ASSIGN_OR_RETURN(const Level* level, FindLevel(name));
  return level->target;
}

bool HostCanRun(const Target& target) {
  const absl::StatusOr<const Level*> best = BestHostLevel();
  const absl::StatusOr<const Level*> level = FindLevel(target.name);
  return best.ok() && level.ok() && IsHostArchitecture(**level) && *level <= *best;
}

}  // namespace jitc::cpu

#include "runtime/cgroup.h"

#include <algorithm>
#include <climits>
#include <cstdint>
#include <cstdio>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "llvm/Support/MathExtras.h"

namespace jitc {
namespace {

constexpr uint64_t kUnlimited = INT_MAX;

// Empty if it cannot be read.
std::string ReadFile(const std::string& path) {
  std::string text;
  if (std::FILE* file = std::fopen(path.c_str(), "re")) {
    for (int c = 0; (c = std::fgetc(file)) != EOF;) text += static_cast<char>(c);
    std::fclose(file);
  }
  return text;
}

uint64_t LimitIn(const std::string& folder, bool is_v2) {
  std::pair<std::string, std::string> texts =
      absl::StrSplit(ReadFile(folder + (is_v2 ? "/cpu.max" : "/cpu.cfs_quota_us")), ' ');
  // A quota of "max" or -1 is none.
  uint64_t quota = 0;
  if (!absl::SimpleAtoi(texts.first, &quota) || quota == 0) return kUnlimited;
  if (!is_v2) texts.second = ReadFile(folder + "/cpu.cfs_period_us");
  uint64_t period = 0;
  const bool is_limited = absl::SimpleAtoi(texts.second, &period) && period > 0;
  return is_limited ? llvm::divideCeil(quota, period) : kUnlimited;
}

// Every ancestor's limit applies. In a container the mount may be the group itself, which the walk
// reaches last.
uint64_t LimitAlong(const std::string& mount, std::string_view group, bool is_v2) {
  uint64_t limit = LimitIn(mount, is_v2);
  for (; group.size() > 1 && group[0] == '/'; group = group.substr(0, group.rfind('/'))) {
    limit = std::min(limit, LimitIn(absl::StrCat(mount, group), is_v2));
  }
  return limit;
}

}  // namespace

std::optional<int> CgroupProcessorLimit(const std::string& root) {
  uint64_t limit = kUnlimited;
  for (const std::string_view line : absl::StrSplit(ReadFile(root + "/proc/self/cgroup"), '\n')) {
    // ID:CONTROLLERS:GROUP, with no controllers in v2.
    const std::vector<std::string_view> fields = absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (fields.size() != 3) continue;
    if (fields[1].empty()) {
      limit = std::min(limit, LimitAlong(root + "/sys/fs/cgroup", fields[2], /*is_v2=*/true));
    } else if (absl::c_linear_search(absl::StrSplit(fields[1], ','), "cpu")) {
      limit = std::min(limit, LimitAlong(root + "/sys/fs/cgroup/cpu", fields[2], /*is_v2=*/false));
    }
  }
  if (limit == kUnlimited) return std::nullopt;
  return static_cast<int>(limit);
}

}  // namespace jitc

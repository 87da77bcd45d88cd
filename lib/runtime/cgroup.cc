// Programs that are compiled ahead have this too, so it does without Abseil.
#include "runtime/cgroup.h"

#include <algorithm>
#include <charconv>
#include <climits>
#include <cstdint>
#include <cstdio>
#include <string_view>
#include <utility>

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

// Removes from `text` what comes before the first `separator`, and that too.
std::string_view TakeField(std::string_view& text, char separator) {
  const std::string_view field = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(field.size() + 1, text.size()));
  return field;
}

// 0 if it starts with none, as "max" and -1 do.
uint64_t NumberIn(std::string_view text) {
  uint64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

uint64_t LimitIn(const std::string& folder, bool is_v2) {
  const std::string text = is_v2 ? ReadFile(folder + "/cpu.max")
                                 : ReadFile(folder + "/cpu.cfs_quota_us") + ' ' +
                                       ReadFile(folder + "/cpu.cfs_period_us");
  std::string_view rest = text;
  const uint64_t quota = NumberIn(TakeField(rest, ' '));
  const uint64_t period = NumberIn(rest);
  return quota > 0 && period > 0 ? llvm::divideCeil(quota, period) : kUnlimited;
}

bool ListsCpu(std::string_view controllers) {
  while (!controllers.empty()) {
    if (TakeField(controllers, ',') == "cpu") return true;
  }
  return false;
}

// Every ancestor's limit applies. In a container the mount may be the group itself, which the walk
// reaches last.
uint64_t LimitAlong(const std::string& mount, std::string_view group, bool is_v2) {
  uint64_t limit = LimitIn(mount, is_v2);
  for (; group.size() > 1 && group[0] == '/'; group = group.substr(0, group.rfind('/'))) {
    limit = std::min(limit, LimitIn(mount + std::string(group), is_v2));
  }
  return limit;
}

}  // namespace

std::optional<int> CgroupProcessorLimit(const std::string& root) {
  uint64_t limit = kUnlimited;
  const std::string text = ReadFile(root + "/proc/self/cgroup");
  for (std::string_view lines = text; !lines.empty();) {
    // ID:CONTROLLERS:GROUP, with no controllers in v2.
    std::string_view line = TakeField(lines, '\n');
    TakeField(line, ':');
    const std::string_view controllers = TakeField(line, ':');
    if (line.empty()) continue;
    if (controllers.empty()) {
      limit = std::min(limit, LimitAlong(root + "/sys/fs/cgroup", line, /*is_v2=*/true));
    } else if (ListsCpu(controllers)) {
      limit = std::min(limit, LimitAlong(root + "/sys/fs/cgroup/cpu", line, /*is_v2=*/false));
    }
  }
  if (limit == kUnlimited) return std::nullopt;
  return static_cast<int>(limit);
}

}  // namespace jitc

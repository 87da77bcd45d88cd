#include "support/status.h"

#include <vector>

#include "absl/strings/cord.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"

namespace jitc {
namespace {

constexpr char kLocationPayload[] = "jitc/location";

}  // namespace

absl::Status WithLocation(absl::Status status, const Location& location) {
  if (status.ok() || !location.known() || status.GetPayload(kLocationPayload)) return status;
  const std::string text =
      fmt::format("{}:{}:{}", location.line, location.column, location.file ? *location.file : "");
  status.SetPayload(kLocationPayload, absl::Cord(text));
  return status;
}

Location LocationOf(const absl::Status& status) {
  const auto payload = status.GetPayload(kLocationPayload);
  if (!payload) return {};
  const std::vector<std::string> parts =
      absl::StrSplit(std::string(*payload), absl::MaxSplits(':', 2));
  Location location{.file = std::make_shared<std::string>(parts[2])};
  if (!absl::SimpleAtoi(parts[0], &location.line) ||
      !absl::SimpleAtoi(parts[1], &location.column)) {
    return {};
  }
  return location;
}

}  // namespace jitc

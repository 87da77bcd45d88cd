#include "artifact/exchanges.h"

#include <algorithm>
#include <array>
#include <charconv>

namespace jitc {
namespace {

// In the order of ExchangeKind.
constexpr std::array<std::string_view, kExchangeKindCount> kTargets = {
    "jitc.rank",       "jitc.send",    "jitc.recv",          "jitc.all_gather",
    "jitc.all_to_all", "jitc.permute", "jitc.end_of_effects"};

// Removes the first part of `text`, and the separator after it.
std::string_view TakePart(std::string_view& text, char separator) {
  const std::string_view part = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(part.size() + 1, text.size()));
  return part;
}

template <typename T>
absl::Status ParseNumber(std::string_view text, T& number) {
  const char* const first = std::to_address(text.begin());
  const auto [end, error] = std::from_chars(first, first + text.size(), number);
  if (error == std::errc() && end == first + text.size()) return absl::OkStatus();
  return InvalidArgument("'{}' is not a rank or a channel", text);
}

absl::Status CheckDistinct(std::vector<int32_t> ranks) {
  std::ranges::sort(ranks);
  if (!ranks.empty() && ranks[0] < 0) return InvalidArgument("the rank {} is negative", ranks[0]);
  const auto twice = std::ranges::adjacent_find(ranks);
  if (twice == ranks.end()) return absl::OkStatus();
  return InvalidArgument("the rank {} is listed twice", *twice);
}

absl::Status CheckGroups(const Exchange& exchange) {
  if (exchange.groups.empty()) return InvalidArgument("there must be a group of ranks");
  const bool has_pairs = exchange.kind == ExchangeKind::kPermute;
  const size_t size = has_pairs ? 2 : std::max<size_t>(exchange.groups[0].size(), 2);
  std::vector<int32_t> ranks, targets;
  for (const std::vector<int32_t>& group : exchange.groups) {
    if (group.size() != size) return InvalidArgument("each group must have {} ranks", size);
    ranks.insert(ranks.end(), group.begin(), group.end() - (has_pairs ? 1 : 0));
    if (has_pairs) targets.push_back(group[1]);
  }
  JITC_RETURN_IF_ERROR(CheckDistinct(std::move(ranks)));
  return CheckDistinct(std::move(targets));
}

}  // namespace

std::string_view TargetOf(ExchangeKind kind) { return kTargets[static_cast<int>(kind)]; }

std::optional<ExchangeKind> ExchangeKindOf(std::string_view target) {
  const auto found = std::ranges::find(kTargets, target);
  if (found == kTargets.end()) return std::nullopt;
  return static_cast<ExchangeKind>(found - kTargets.begin());
}

absl::StatusOr<Exchange> Exchange::Parse(ExchangeKind kind, std::string_view config) {
  Exchange exchange = {kind};
  if (IsChannel(kind)) {
    JITC_RETURN_IF_ERROR(ParseNumber(TakePart(config, ' '), exchange.channel));
    if (config.empty()) return exchange;
    exchange.narrow_type = DTypeNamed(config);
    if (exchange.narrow_type && IsNarrow(*exchange.narrow_type)) return exchange;
    return InvalidArgument("'{}' is not a narrow type", config);
  }
  if (!IsCollective(kind)) {
    if (config.empty()) return exchange;
    return InvalidArgument("@{} takes no config", TargetOf(kind));
  }
  while (!config.empty()) {
    std::vector<int32_t>& group = exchange.groups.emplace_back();
    for (std::string_view ranks = TakePart(config, ' '); !ranks.empty();)
      JITC_RETURN_IF_ERROR(ParseNumber(TakePart(ranks, ','), group.emplace_back()));
  }
  JITC_RETURN_IF_ERROR(CheckGroups(exchange));
  return exchange;
}

std::string Exchange::Config() const {
  if (narrow_type) return fmt::format("{} {}", channel, Name(*narrow_type));
  if (IsChannel(kind)) return std::to_string(channel);
  std::string config;
  for (const std::vector<int32_t>& group : groups) {
    for (size_t i = 0; i < group.size(); ++i) {
      if (!config.empty()) config += i == 0 ? ' ' : ',';
      config += std::to_string(group[i]);
    }
  }
  return config;
}

}  // namespace jitc

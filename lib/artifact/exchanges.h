// An exchange is a custom call under a reserved name, which the runtime serves from the launch
// state. What it is for is in its config, as text, so it is cached and saved as any other call is.
//
// All but kRank have effects. Their last operand and last result are a bool scalar, the *order*,
// whose byte is never read or written: passes/effects.h links them into one chain.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "artifact/types.h"
#include "support/status.h"

namespace jitc {

// The comments leave the order out. n is the size of a group.
enum class ExchangeKind : uint8_t {
  kRank,       // () -> i32
  kSend,       // T -> ()
  kRecv,       // () -> T
  kAllGather,  // T -> n x T
  kAllToAll,   // n x T -> n x T
  kPermute,    // T -> T, or zeros for a rank that is no target
  kEnd,        // Does nothing, and is never dropped: it keeps the chain alive.
};
inline constexpr int kExchangeKindCount = static_cast<int>(ExchangeKind::kEnd) + 1;

// "jitc.all_gather"
std::string_view TargetOf(ExchangeKind kind);
std::optional<ExchangeKind> ExchangeKindOf(std::string_view target);

constexpr bool IsChannel(ExchangeKind kind) {
  return kind == ExchangeKind::kSend || kind == ExchangeKind::kRecv;
}
constexpr bool IsCollective(ExchangeKind kind) {
  return kind >= ExchangeKind::kAllGather && kind <= ExchangeKind::kPermute;
}

struct Exchange {
  // Checks all that the comments below say.
  static absl::StatusOr<Exchange> Parse(ExchangeKind kind, std::string_view config);
  // "7", "7 f8E5M2" or "0,1 2,3"
  std::string Config() const;

  ExchangeKind kind = ExchangeKind::kRank;
  int64_t channel = 0;
  // What the host is told that a channel's u8 array holds.
  std::optional<DType> narrow_type;
  // Of one size, at least 2, and with no rank in two. For kPermute, each is a source and its
  // target, and no rank is twice in one role.
  std::vector<std::vector<int32_t>> groups;
};

}  // namespace jitc

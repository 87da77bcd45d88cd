// VHLO, the versioned form of StableHLO, and the dialects that may stand beside it: how their ops
// store attributes, and the numbers of their types and enumerations.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "artifact/types.h"
#include "formats/stablehlo/bytecode/format.h"

namespace jitc::stablehlo::bytecode {

// The release whose ops are written: the oldest that has all of ours.
inline constexpr std::string_view kWrittenRelease = "1.4.0";
// The newest release of which every op is read, or refused for a reason.
inline constexpr std::string_view kNewestRelease = "1.27.0";

struct Property {
  enum Kind : uint8_t { kRequired, kOptional, kSegmentSizes };

  std::string_view name;
  Kind kind = kRequired;
};
using Properties = std::vector<Property>;

struct StoredOp {
  std::string text_name;  // "stablehlo.gather", "func.call"
  // In the order in which they are stored. Nothing if they are of no use to jitc.
  std::optional<Properties> properties;
};

// Nothing for an op, or a version of one, that jitc has never heard of.
std::optional<StoredOp> DescribeOp(std::string_view dialect, std::string_view name);
// "gather_v2" for "gather".
std::string WrittenVhloName(std::string_view stem);

// The name in text of the type with this code, if it is a type without parts: "f32", "i4".
std::string_view SimpleTypeName(uint64_t code);
// The same for the builtin dialect, whose types the ops of other dialects have.
std::string_view SimpleBuiltinTypeName(uint64_t code);
uint64_t SimpleTypeCode(DType real);

// Nothing if the attribute with this code is no enumeration that an op of ours reads.
std::optional<std::string_view> EnumeratorName(Dialect dialect, uint64_t code, uint64_t value);

struct EncodedEnumerator {
  uint64_t code;
  uint64_t value;
};
EncodedEnumerator EncodeEnumerator(std::string_view enumeration, std::string_view enumerator);

}  // namespace jitc::stablehlo::bytecode

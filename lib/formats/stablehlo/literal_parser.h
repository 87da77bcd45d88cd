// The text syntax of numbers and dense constants.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "formats/stablehlo/scanner.h"
#include "graph/literal.h"

namespace jitc::stablehlo {

// The bits of a Scanner::Number as a real `dtype`, or nothing if that has no such value.
// A decimal is rounded once; a hexadecimal number gives a float's bits.
std::optional<uint64_t> NumberBits(std::string_view number, DType dtype);

// "0x0123", without its first `skipped_bytes`.
Bytes ParseHexBlob(Scanner& scanner, size_t skipped_bytes = 0);

// What follows `dense<`, with the closing bracket. `type` is static.
std::optional<Literal> ParseDenseElements(Scanner& scanner, const TensorType& type);

}  // namespace jitc::stablehlo

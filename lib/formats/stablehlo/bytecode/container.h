// A bytecode file taken apart into its tables, none of whose entries is decoded yet.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "formats/stablehlo/bytecode/cursor.h"
#include "formats/stablehlo/bytecode/format.h"

namespace jitc::stablehlo::bytecode {

struct OpName {
  std::string_view dialect;
  std::string_view name;
};

// An attribute or a type.
struct Entry {
  Dialect dialect;
  Cursor bytes;
};

struct Container {
  // Reads an index, and gives that string.
  std::string_view String(Cursor& in) { return StringAt(in, in.Unsigned()); }
  std::string_view StringAt(Cursor& in, uint64_t index);

  uint64_t version = 0;
  std::string_view producer;  // "StableHLO_v1.4.0"
  std::vector<std::string_view> strings;
  std::vector<OpName> op_names;
  std::vector<Entry> attributes;
  std::vector<Entry> types;
  std::vector<Cursor> properties;
  std::optional<Cursor> ir;  // Always set.
};

Container ReadContainer(Source& source);

// The contents of the section at the cursor, which must be a `wanted` one.
Cursor NestedSection(Cursor& in, Section wanted);

}  // namespace jitc::stablehlo::bytecode

// The primitives and tables of an MLIR bytecode file that is being written.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/types/span.h"

#include "formats/stablehlo/bytecode/format.h"
#include "graph/literal.h"
#include "support/status.h"

namespace jitc::stablehlo::bytecode {

// A position in one of the file's tables.
using Index = uint64_t;
using Indices = std::vector<Index>;

class Output {
 public:
  Output& Byte(uint8_t byte);
  Output& Unsigned(uint64_t value);
  Output& Signed(int64_t value);
  Output& WithFlag(uint64_t value, bool flag) { return Unsigned(value << 1 | uint64_t{flag}); }
  Output& List(absl::Span<const Index> values);
  Output& Append(std::string_view bytes);
  // With the size in front.
  Output& Blob(std::string_view bytes) { return Unsigned(bytes.size()).Append(bytes); }
  Output& AddSection(Section id, const Output& contents);

  const std::string& bytes() const { return bytes_; }
  std::string Release() { return std::move(bytes_); }

 private:
  std::string bytes_;
};

// Each method adds an entry to a table, unless an equal one is there, and returns its index.
class Encoder {
 public:
  using Entries = std::vector<std::pair<std::string_view, Index>>;

  Index OpName(Dialect dialect, std::string_view name);
  Index Properties(const Output& values);

  Index Type(const TensorType& type);
  Index FunctionType(const Indices& inputs, const Indices& results);

  // Attributes of VHLO.
  Index Array(const Indices& items);
  Index Bool(bool value);
  Index Dictionary(Entries entries) { return DictionaryIn(Dialect::kVhlo, std::move(entries)); }
  Index Elements(const Literal& literal);
  Index Enumerator(uint64_t code, uint64_t value);
  Index Integer(DType dtype, int64_t value);
  Index Text(std::string_view text) { return TextIn(Dialect::kVhlo, text); }
  Index TypeAttribute(Index type);

  // Builtin attributes.
  Index OpAttributes(Entries entries) {
    return DictionaryIn(Dialect::kBuiltin, std::move(entries));
  }
  Index Place(const Location& location);
  Index NamedPlace(std::string_view name, Index place);

  // The whole file, around its IR section.
  std::string Finish(const Output& ir) const;

 private:
  class Table {
   public:
    Index Add(std::string bytes, Dialect dialect = Dialect::kOther);
    const std::deque<std::pair<Dialect, std::string>>& rows() const { return rows_; }

   private:
    std::deque<std::pair<Dialect, std::string>> rows_;
    absl::flat_hash_map<std::pair<Dialect, std::string_view>, Index> indices_;
  };

  Index String(std::string_view text) { return strings_.Add(std::string(text)); }
  Index ElementType(DType dtype);
  Index TextIn(Dialect dialect, std::string_view text);
  Index DictionaryIn(Dialect dialect, Entries entries);

  Output DialectSection() const;
  Output StringSection() const;

  Table strings_;
  Table op_names_;  // Each row is the encoded index of a string.
  Table attributes_;
  Table types_;
  Table properties_;
  const Indices dialect_names_ = {String(kDialectNames[0]), String(kDialectNames[1])};
};

}  // namespace jitc::stablehlo::bytecode

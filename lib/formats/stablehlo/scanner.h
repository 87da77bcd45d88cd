// The lexical level of MLIR text.
#pragma once

#include <cstddef>
#include <cstring>
#include <string_view>

#include "absl/functional/function_ref.h"

#include "formats/stablehlo/mlir.h"
#include "support/status.h"

namespace jitc::stablehlo {

// A cursor that always rests on the start of a token. The parser asks for the token it expects,
// since MLIR's depend on context (`2x3xf32`). Tokens are views of the text.
//
// The first error sticks and moves the cursor to the end, which stops every loop.
class Scanner {
 public:
  Scanner(std::string_view text, MlirModule& module);

  bool AtEnd() const { return offset_ == text_.size(); }
  // The token's first character; 0 at the end.
  char Peek() const { return CharAt(offset_); }
  // Unlike starts_with, this compiles to a few instructions where the prefix is a literal.
  [[gnu::always_inline]] bool LookingAt(std::string_view prefix) const {
    return rest().size() >= prefix.size() &&
           std::memcmp(rest().data(), prefix.data(), prefix.size()) == 0;
  }
  bool AtIdentifier() const;
  bool AtNumber() const {
    const char digit = CharAt(offset_ + (Peek() == '-'));
    return digit >= '0' && digit <= '9';
  }
  // True if nothing separates this token from the previous one.
  bool adjacent() const { return offset_ == previous_end_; }

  [[gnu::always_inline]] bool Consume(std::string_view punctuation) {
    if (!LookingAt(punctuation)) return false;
    Take(punctuation.size());
    return true;
  }
  [[gnu::always_inline]] void Expect(std::string_view punctuation) {
    if (!Consume(punctuation)) FailExpectingToken(punctuation);
  }
  [[gnu::always_inline]] bool ConsumeKeyword(std::string_view keyword) {
    return LookingAt(keyword) && !ContinuesIdentifier(keyword.size()) && Consume(keyword);
  }
  void ExpectKeyword(std::string_view keyword);

  std::string_view Identifier();
  // A name with its sigil: "%arg0", "#loc3", "^bb0", "!alias".
  std::string_view Name(char sigil);
  // These three return the text without quotes, escapes or "@".
  std::string_view String();
  std::string_view IdentifierOrString();
  std::string_view Symbol();
  // An integer, hexadecimal or floating-point literal with its sign.
  std::string_view Number();
  // Decimal digits alone, so that `0x4` in a shape is two dimensions.
  int64_t Digits();

  // Calls `item` for each comma-separated item, and consumes `close`.
  [[gnu::always_inline]] void ListUntil(std::string_view close, const auto& item) {
    if (Consume(close)) return;
    do {
      item();
    } while (Consume(","));
    if (!Consume(close)) FailInList(close);
  }
  // Skips from an opening bracket to just past its partner.
  void SkipBrackets();
  // Runs `parse` one level deeper, unless that passes the nesting limit.
  void Nested(absl::FunctionRef<void()> parse);

  // The text from here through the next `last`; empty if that is not within `limit` characters.
  std::string_view Through(char last, size_t limit) const {
    const std::string_view near = rest().substr(0, limit);
    const size_t place = near.find(last);
    return near.substr(0, place == std::string_view::npos ? 0 : place + 1);
  }
  // Moves past `length` characters, which end a token.
  std::string_view Take(size_t length);

  size_t offset() const { return offset_; }
  void Seek(size_t token_offset);
  // From `start` to the end of the previous token.
  std::string_view TextSince(size_t start) const;
  // Takes time in proportion to the distance from the previous query.
  Position PositionOf(size_t offset);
  Position position() { return PositionOf(offset_); }

  void FailAt(Position position, const absl::Status& error);
  void FailAt(size_t offset, const absl::Status& error);
  void Fail(const absl::Status& error) { FailAt(offset_, error); }
  // "expected `what`, found ..."
  void FailExpecting(std::string_view what);
  bool ok() const { return status_.ok(); }
  const absl::Status& status() const { return status_; }

 private:
  std::string_view rest() const { return {text_.data() + offset_, text_.size() - offset_}; }
  char CharAt(size_t offset) const { return offset < text_.size() ? text_[offset] : '\0'; }
  size_t SkipWhile(size_t offset, const auto& accept) const;
  bool ContinuesIdentifier(size_t length) const;
  void FailExpectingToken(std::string_view token);
  void FailInList(std::string_view close);
  void SkipSpaceAndComments();
  // With its escapes intact.
  std::string_view RawString();

  std::string_view text_;
  MlirModule& module_;
  size_t offset_ = 0;
  size_t previous_end_ = 0;
  int depth_ = 0;
  size_t located_offset_ = 0;
  Position located_ = {1, 1};
  absl::Status status_;
};

}  // namespace jitc::stablehlo

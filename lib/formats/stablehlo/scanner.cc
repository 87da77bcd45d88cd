#include "formats/stablehlo/scanner.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>
#include <string>

#include "llvm/ADT/StringExtras.h"

#include "formats/stablehlo/reader.h"

namespace jitc::stablehlo {
namespace {

// Converting a decimal exactly takes quadratic time. No double needs half as many digits.
constexpr size_t kMaxNumberLength = 4096;

// A test of one character, worked out ahead for all of them.
class CharSet {
 public:
  explicit constexpr CharSet(bool (*contains)(char)) {
    for (size_t i = 0; i < members_.size(); ++i) members_[i] = contains(static_cast<char>(i));
  }
  constexpr bool operator()(char c) const { return members_[static_cast<uint8_t>(c)]; }

 private:
  std::array<bool, 256> members_ = {};
};

constexpr bool IsDigit(char c) { return c >= '0' && c <= '9'; }
bool IsHexDigit(char c) { return llvm::isHexDigit(c); }
bool IsInLine(char c) { return c != '\n' && c != '\r'; }
constexpr bool StartsIdentifier(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || (c & 0x80) != 0;
}
constexpr CharSet kIsSpace([](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); });
constexpr CharSet kInIdentifier([](char c) {
  return StartsIdentifier(c) || IsDigit(c) || c == '.' || c == '$';
});
constexpr CharSet kInName([](char c) { return kInIdentifier(c) || c == '-'; });
// What can neither start nor end a bracket, a string, an arrow or a comment.
constexpr CharSet kIsPlain([](char c) {
  return std::string_view("()[]{}<>\"-/").find(c) == std::string_view::npos;
});

// 0 unless `c` is an opening bracket.
char PartnerOf(char c) {
  return c == '(' ? ')' : c == '[' ? ']' : c == '{' ? '}' : c == '<' ? '>' : '\0';
}

std::optional<std::string> Unescape(std::string_view raw) {
  std::string text;
  for (size_t i = 0; i < raw.size(); ++i) {
    if (raw[i] != '\\') {
      text += raw[i];
      continue;
    }
    const char code = raw[++i];
    if (code == '\\' || code == '"') {
      text += code;
    } else if (code == 'n' || code == 't') {
      text += code == 'n' ? '\n' : '\t';
    } else if (i + 1 < raw.size() && IsHexDigit(code) && IsHexDigit(raw[i + 1])) {
      text += static_cast<char>(llvm::hexFromNibbles(code, raw[++i]));
    } else {
      return std::nullopt;
    }
  }
  return text;
}

}  // namespace

Scanner::Scanner(std::string_view text, MlirModule& module) : text_(text), module_(module) {
  SkipSpaceAndComments();
}

size_t Scanner::SkipWhile(size_t offset, const auto& accept) const {
  while (offset < text_.size() && accept(text_[offset])) ++offset;
  return offset;
}

inline void Scanner::SkipSpaceAndComments() {
  offset_ = SkipWhile(offset_, kIsSpace);
  while (LookingAt("//")) offset_ = SkipWhile(SkipWhile(offset_, IsInLine), kIsSpace);
}

std::string_view Scanner::Take(size_t length) {
  const std::string_view token = rest().substr(0, length);
  offset_ += token.size();
  previous_end_ = offset_;
  SkipSpaceAndComments();
  return token;
}

bool Scanner::AtIdentifier() const { return StartsIdentifier(Peek()); }

bool Scanner::ContinuesIdentifier(size_t length) const {
  return kInIdentifier(CharAt(offset_ + length));
}

void Scanner::ExpectKeyword(std::string_view keyword) {
  if (!ConsumeKeyword(keyword)) FailExpectingToken(keyword);
}

std::string_view Scanner::Identifier() {
  if (!AtIdentifier()) FailExpecting("a name");
  return Take(SkipWhile(offset_, kInIdentifier) - offset_);
}

std::string_view Scanner::Name(char sigil) {
  if (Peek() != sigil || !kInName(CharAt(offset_ + 1))) {
    FailExpecting(fmt::format("a name that starts with '{}'", sigil));
  }
  return Take(SkipWhile(offset_ + 1, kInName) - offset_);
}

std::string_view Scanner::RawString() {
  if (Peek() != '"') FailExpecting("a string");
  // Strings hold whole models' weights, so search them with memchr.
  size_t close = offset_;
  bool escaped = true;
  while (escaped && (close = text_.find('"', close + 1)) != std::string_view::npos) {
    escaped = (close - text_.find_last_not_of('\\', close - 1)) % 2 == 0;
  }
  if (escaped || text_.substr(offset_, close - offset_).find('\n') != std::string_view::npos) {
    Fail(InvalidArgument("the string is not closed on its line"));
    return {};
  }
  const std::string_view quoted = Take(close + 1 - offset_);
  return quoted.substr(1, quoted.size() - 2);
}

std::string_view Scanner::String() {
  const size_t start = offset_;
  const std::string_view raw = RawString();
  if (raw.find('\\') == std::string_view::npos) return raw;
  if (std::optional<std::string> text = Unescape(raw)) return module_.Keep(*std::move(text));
  FailAt(start, InvalidArgument("the string has an unknown escape sequence"));
  return {};
}

std::string_view Scanner::IdentifierOrString() { return Peek() == '"' ? String() : Identifier(); }

std::string_view Scanner::Symbol() {
  Expect("@");
  return IdentifierOrString();
}

std::string_view Scanner::Number() {
  if (!AtNumber()) FailExpecting("a number");
  size_t end = offset_ + (Peek() == '-');
  if (CharAt(end) == '0' && CharAt(end + 1) == 'x' && IsHexDigit(CharAt(end + 2))) {
    end = SkipWhile(end + 2, IsHexDigit);
  } else {
    end = SkipWhile(end, IsDigit);
    if (CharAt(end) == '.') end = SkipWhile(end + 1, IsDigit);
    if (CharAt(end) == 'e' || CharAt(end) == 'E') {
      const size_t exponent = end + 1 + (CharAt(end + 1) == '-' || CharAt(end + 1) == '+');
      if (IsDigit(CharAt(exponent))) end = SkipWhile(exponent, IsDigit);
    }
  }
  if (end - offset_ > kMaxNumberLength) {
    Fail(ResourceExhausted("the number has more than {} characters", kMaxNumberLength));
  }
  return Take(end - offset_);
}

int64_t Scanner::Digits() {
  if (!IsDigit(Peek())) FailExpecting("a number");
  int64_t value = 0;
  const char* first = text_.data() + offset_;
  const auto [last, error] = std::from_chars(first, text_.data() + text_.size(), value);
  if (error != std::errc()) Fail(InvalidArgument("the number does not fit in 64 bits"));
  Take(last - first);
  return value;
}

void Scanner::SkipBrackets() {
  if (PartnerOf(Peek()) == '\0') FailExpecting("an opening bracket");
  std::string pending;
  do {
    if (const size_t plain_end = SkipWhile(offset_, kIsPlain); plain_end > offset_) {
      Take(plain_end - offset_);
    } else if (Peek() == '"') {
      RawString();
    } else if (const char partner = PartnerOf(Peek()); partner != '\0') {
      pending += partner;
      if (depth_ + pending.size() > kMaxTextNesting) Fail(NestingTooDeep());
      Take(1);
    } else if (Peek() == '-' || Peek() == '/') {
      if (!Consume("->")) Take(1);
    } else if (!pending.empty()) {
      Expect(std::string_view(&pending.back(), 1));
      pending.pop_back();
    }
  } while (!pending.empty());
}

void Scanner::Nested(absl::FunctionRef<void()> parse) {
  if (depth_ == kMaxTextNesting) return Fail(NestingTooDeep());
  ++depth_;
  parse();
  --depth_;
}

void Scanner::Seek(size_t token_offset) {
  if (ok()) offset_ = token_offset;
}

std::string_view Scanner::TextSince(size_t start) const {
  return text_.substr(start, std::max(previous_end_, start) - start);
}

Position Scanner::PositionOf(size_t offset) {
  if (offset < located_offset_) {
    located_offset_ = 0;
    located_ = {1, 1};
  }
  std::string_view passed = text_.substr(located_offset_, offset - located_offset_);
  for (size_t end; (end = passed.find('\n')) != std::string_view::npos;) {
    passed.remove_prefix(end + 1);
    located_ = {located_.line + 1, 1};
  }
  located_.column += static_cast<int32_t>(passed.size());
  located_offset_ = offset;
  return located_;
}

void Scanner::FailAt(Position position, const absl::Status& error) {
  if (ok()) status_ = WithLocation(error, module_.Locate(position));
  offset_ = text_.size();
}

void Scanner::FailAt(size_t offset, const absl::Status& error) {
  if (ok()) FailAt(PositionOf(offset), error);
}

void Scanner::FailExpectingToken(std::string_view token) {
  FailExpecting(fmt::format("'{}'", token));
}

void Scanner::FailInList(std::string_view close) {
  FailExpecting(fmt::format("',' or '{}'", close));
}

void Scanner::FailExpecting(std::string_view what) {
  constexpr size_t kMaxQuoted = 40;
  if (!ok()) return;
  if (AtEnd()) return Fail(InvalidArgument("expected {}, found the end of the text", what));
  size_t length = 0;
  while (length < kMaxQuoted && llvm::isPrint(CharAt(offset_ + length)) &&
         (length == 0 || (kInIdentifier(CharAt(offset_ + length))))) {
    ++length;
  }
  Fail(length == 0 ? InvalidArgument("expected {}, found the byte {:#04x}", what, uint8_t(Peek()))
                   : InvalidArgument("expected {}, found '{}'", what, rest().substr(0, length)));
}

}  // namespace jitc::stablehlo

#include "formats/stablehlo/attribute_printer.h"

#include <bit>
#include <cmath>
#include <numeric>

#include "absl/algorithm/container.h"
#include "absl/strings/numbers.h"
#include "fmt/ranges.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/raw_ostream.h"

#include "formats/stablehlo/op_attributes.h"
#include "formats/stablehlo/op_names.h"
#include "formats/stablehlo/syntax.h"

namespace jitc::stablehlo {
namespace {

// Larger constants are printed as one hexadecimal string.
constexpr int64_t kMaxListedElements = 100;

std::string_view BoolText(bool value) { return value ? "true" : "false"; }

std::string FloatText(const Literal& literal, int64_t index) {
  const DType dtype = literal.type().dtype;
  const double value = literal.FloatAt(index);
  if (!std::isfinite(value)) {
    return fmt::format("0x{:0{}X}", literal.BitsAt(index), 2 * SizeOf(dtype));
  }
  std::string text = fmt::format("{}", static_cast<float>(value));
  // MLIR rounds to double first, which changes the meaning of a very few short decimals.
  double reread = 0;
  if (dtype == DType::kF64 || !absl::SimpleAtod(text, &reread) ||
      static_cast<float>(reread) != value) {
    text = fmt::format("{}", value);
  }
  if (text.find('.') == std::string::npos) text.insert(std::min(text.find('e'), text.size()), ".0");
  return text;
}

std::string ElementText(const Literal& literal, int64_t index) {
  const DType dtype = literal.type().dtype;
  if (IsComplex(dtype)) {
    const Literal parts = Literal::Copy({RealType(dtype), {2}}, literal.element(index));
    return fmt::format("({}, {})", FloatText(parts, 0), FloatText(parts, 1));
  }
  if (IsFloat(dtype)) return FloatText(literal, index);
  if (dtype == DType::kBool) return std::string(BoolText(literal.BitsAt(index) != 0));
  return IsSigned(dtype) ? fmt::to_string(literal.IntAt(index))
                         : fmt::to_string(literal.BitsAt(index));
}

void AppendList(const Literal& literal, int dimension, int64_t& next, std::string& out) {
  if (dimension == literal.type().rank()) {
    out += ElementText(literal, next++);
    return;
  }
  out += '[';
  for (int64_t i = 0; i < literal.type().dims[dimension]; ++i) {
    if (i > 0) out += ", ";
    AppendList(literal, dimension + 1, next, out);
  }
  out += ']';
}

std::string ArrayText(const Dims& list, bool as_bools) {
  std::string text = as_bools ? "array<i1" : "array<i64";
  for (size_t i = 0; i < list.size(); ++i) {
    text += i == 0 ? ": " : ", ";
    text += as_bools ? std::string(BoolText(list[i] != 0)) : fmt::to_string(list[i]);
  }
  return text + ">";
}

std::string LayoutsText(const Attributes& attrs) {
  std::string text;
  for (const LayoutSyntax& syntax : kLayoutSyntax) {
    const Dims& positions = attrs.Ints(syntax.attr);
    std::vector<std::string> roles(positions.size());
    for (size_t i = 0; i < positions.size(); ++i) {
      roles[positions[i]] = i < 2 ? std::string(1, syntax.letters[i]) : fmt::to_string(i - 2);
    }
    text += fmt::format("{}[{}]", syntax.separator, fmt::join(roles, ", "));
  }
  return text;
}

// Empty for an attribute that has no entry of its own.
std::string ValueText(const Node& node, const AttrSpelling& spelling) {
  const Attr attr = spelling.attr;
  switch (spelling.encoding) {
    case Encoding::kInt32:
      return KeywordValue(node, attr) + " : i32";
    case Encoding::kInt64:
      return KeywordValue(node, attr) + " : i64";
    case Encoding::kBool:
      return KeywordValue(node, attr);
    case Encoding::kEnum:
      return fmt::format("#stablehlo<{} {}>", spelling.enumeration.name, KeywordValue(node, attr));
    case Encoding::kInts:
    case Encoding::kBools:
      return ArrayText(node.attrs.Ints(attr), spelling.encoding == Encoding::kBools);
    case Encoding::kPairFirsts:
      return LiteralText(PaddingPairs(node.attrs));
    case Encoding::kElements:
      return LiteralText(node.attrs.literal());
    case Encoding::kText:
      return Quoted(node.attrs.Text(attr));
    case Encoding::kPrecision:
      if (!node.attrs.Flag(attr)) break;
      return "[#stablehlo<precision HIGHEST>, #stablehlo<precision HIGHEST>]";
    case Encoding::kPairSeconds:
    case Encoding::kLayout:
    case Encoding::kResultType:
      break;
  }
  return {};
}

// Attributes that StableHLO needs and the graph leaves implied.
void AddImpliedEntries(const Node& node, std::vector<std::string>& entries) {
  if (node.op == Op::kSort) entries.emplace_back("is_stable = true");
  if (node.op == Op::kShapeAssertion) entries.emplace_back("has_side_effect = true");
  if (node.op == Op::kMap) {
    Dims all(node.rank());
    std::iota(all.begin(), all.end(), 0);
    entries.push_back("dimensions = " + ArrayText(all, /*as_bools=*/false));
  }
}

}  // namespace

std::string Quoted(std::string_view text) {
  std::string quoted = "\"";
  llvm::raw_string_ostream stream(quoted);
  llvm::printEscapedString(text, stream);
  return quoted + '"';
}

std::string SymbolText(std::string_view name) {
  const auto plain = [](char c) { return llvm::isAlnum(c) || c == '_' || c == '.'; };
  const bool bare =
      !name.empty() && (llvm::isAlpha(name[0]) || name[0] == '_') && absl::c_all_of(name, plain);
  return "@" + (bare ? std::string(name) : Quoted(name));
}

std::string LiteralText(const Literal& literal) {
  const TensorType& type = literal.type();
  std::string elements;
  if (type.element_count() == 0) {
    elements = "";
  } else if (literal.is_splat()) {
    elements = ElementText(literal, 0);
  } else if (type.element_count() <= kMaxListedElements || type.dtype == DType::kBool) {
    // Versions of MLIR disagree on how a string holds bools.
    int64_t next = 0;
    AppendList(literal, 0, next, elements);
  } else {
    const auto* first = reinterpret_cast<const uint8_t*>(literal.bytes().data());
    elements = "\"0x" + llvm::toHex(llvm::ArrayRef(first, literal.bytes().size())) + '"';
  }
  return fmt::format("dense<{}> : {}", elements, ToString(type));
}

std::string KeywordValue(const Node& node, Attr attr) {
  if (KindOf(attr) == AttrKind::kInts) {
    return fmt::format("[{}]", fmt::join(node.attrs.Ints(attr), ", "));
  }
  const AttrSpelling& spelling = SpellingOf(node.op, attr);
  const int64_t value = node.attrs.Int(attr);
  if (spelling.encoding == Encoding::kBool) return std::string(BoolText(value != 0));
  if (spelling.encoding != Encoding::kEnum) return fmt::to_string(value);
  return std::string(spelling.enumeration.enumerators[value]);
}

std::vector<std::string> AttributeEntries(const Node& node) {
  std::vector<std::string> entries;
  std::vector<std::string> fields;
  for (Attr attr : node.info().attributes) {
    const AttrSpelling& spelling = SpellingOf(node.op, attr);
    if (spelling.presence == Presence::kField) {
      if (spelling.encoding == Encoding::kInts && node.attrs.Ints(attr).empty()) continue;
      fields.push_back(fmt::format("{} = {}", spelling.name, KeywordValue(node, attr)));
    } else if (attr == Attr::kComplexArrays && node.attrs.Ints(attr).empty()) {
      continue;
    } else if (const std::string value = ValueText(node, spelling); !value.empty()) {
      entries.push_back(fmt::format("{} = {}", spelling.name, value));
    }
  }
  if (node.attrs.Has(Attr::kInputLayout)) fields.push_back(LayoutsText(node.attrs));
  if (const DimensionNumbers* numbers = DimensionNumbersOf(QualifiedName(node.op))) {
    entries.push_back(
        fmt::format("{} = {}<{}>", numbers->attribute, numbers->type, fmt::join(fields, ", ")));
  }
  AddImpliedEntries(node, entries);
  return entries;
}

}  // namespace jitc::stablehlo

#include "formats/stablehlo/literal_parser.h"

#include <bit>
#include <charconv>
#include <utility>

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MathExtras.h"

#include "graph/float_format.h"

namespace jitc::stablehlo {
namespace {

static_assert(std::endian::native == std::endian::little, "MLIR's blobs are little-endian");

template <typename T, typename... Base>
std::optional<T> FromChars(std::string_view text, Base... base) {
  T value;
  const char* first = text.data();
  const char* last = first + text.size();
  const auto [end, error] = std::from_chars(first, last, value, base...);
  if (error != std::errc() || end != last) return std::nullopt;
  return value;
}

const llvm::fltSemantics& SemanticsOf(DType dtype) {
  if (dtype == DType::kF16) return llvm::APFloat::IEEEhalf();
  if (dtype == DType::kBF16) return llvm::APFloat::BFloat();
  return dtype == DType::kF32 ? llvm::APFloat::IEEEsingle() : llvm::APFloat::IEEEdouble();
}

std::optional<uint64_t> DecimalFloatBits(std::string_view number, DType dtype) {
  // from_chars is many times faster, but has no half types and refuses to round to 0 or infinity.
  if (dtype == DType::kF32) {
    if (auto value = FromChars<float>(number)) return std::bit_cast<uint32_t>(*value);
  } else if (dtype == DType::kF64) {
    if (auto value = FromChars<double>(number)) return std::bit_cast<uint64_t>(*value);
  }
  llvm::APFloat value(SemanticsOf(dtype));  // MLIR too reads a narrow float as a double.
  if (!llvm::expectedToOptional(
          value.convertFromString(number, llvm::APFloat::rmNearestTiesToEven))) {
    return std::nullopt;
  }
  if (IsNarrow(dtype)) return EncodeFloat(dtype, value.convertToDouble());
  return value.bitcastToAPInt().getZExtValue();
}

class DenseParser {
 public:
  DenseParser(Scanner& scanner, const TensorType& type) : scanner_(scanner), type_(type) {}

  Bytes Parse() && {
    if (scanner_.Peek() == '[') {
      List(0);
    } else if (scanner_.Peek() != '>') {
      Element();
    }
    return std::move(bytes_);
  }

 private:
  void List(int dimension) {
    const size_t start = scanner_.offset();
    if (dimension == type_.rank()) {
      if (scanner_.Peek() != '[') return Element();
      return scanner_.Fail(
          InvalidArgument("the constant has more dimensions than {}", ToString(type_)));
    }
    int64_t count = 0;
    scanner_.Expect("[");
    scanner_.ListUntil("]", [&] {
      List(dimension + 1);
      ++count;
    });
    if (count != type_.dims[dimension]) {
      scanner_.FailAt(
          start, InvalidArgument("the list has {} elements, but dimension {} of {} has {}", count,
                                 dimension, ToString(type_), type_.dims[dimension]));
    }
  }

  void Element() {
    if (!IsComplex(type_.dtype)) return Real(type_.dtype);
    scanner_.Expect("(");
    Real(RealType(type_.dtype));
    scanner_.Expect(",");
    Real(RealType(type_.dtype));
    scanner_.Expect(")");
  }

  void Real(DType dtype) {
    const uint64_t bits = RealBits(dtype);
    const auto* first = reinterpret_cast<const std::byte*>(&bits);
    bytes_.insert(bytes_.end(), first, first + SizeOf(dtype));
  }

  uint64_t RealBits(DType dtype) {
    if (dtype == DType::kBool && scanner_.ConsumeKeyword("true")) return 1;
    if (dtype == DType::kBool && scanner_.ConsumeKeyword("false")) return 0;
    const size_t start = scanner_.offset();
    const std::string_view number = scanner_.Number();
    if (std::optional<uint64_t> bits = NumberBits(number, dtype)) return *bits;
    scanner_.FailAt(start, InvalidArgument("{} is not a value of type {}", number, Name(dtype)));
    return 0;
  }

  Scanner& scanner_;
  const TensorType& type_;
  Bytes bytes_;
};

}  // namespace

std::optional<uint64_t> NumberBits(std::string_view number, DType dtype) {
  const bool negative = number.starts_with('-');
  const std::string_view digits = number.substr(negative);
  const bool hex = digits.starts_with("0x");
  if (IsFloat(dtype) && !hex) return DecimalFloatBits(number, dtype);

  const auto magnitude = FromChars<uint64_t>(digits.substr(hex ? 2 : 0), hex ? 16 : 10);
  const uint64_t all_ones = llvm::maxUIntN(BitWidth(dtype));
  // MLIR's `i8` has no sign of its own, so it takes both -128 and 255.
  const uint64_t most_negative = IsUnsigned(dtype) ? 0 : all_ones / 2 + 1;
  if (!magnitude || *magnitude > (negative ? most_negative : all_ones)) return std::nullopt;
  if (negative && IsFloat(dtype)) return std::nullopt;
  return (negative ? -*magnitude : *magnitude) & all_ones;
}

Bytes ParseHexBlob(Scanner& scanner, size_t skipped_bytes) {
  const size_t start = scanner.offset();
  const std::string_view text = scanner.String();
  const size_t prefix = 2 + 2 * skipped_bytes;
  bool valid = text.starts_with("0x") && text.size() >= prefix && text.size() % 2 == 0;
  Bytes bytes(valid ? (text.size() - prefix) / 2 : 0);
  const char* digits = text.data();
  for (size_t i = 0; valid && i < bytes.size(); ++i) {
    uint8_t byte = 0;
    valid = llvm::tryGetHexFromNibbles(digits[prefix + 2 * i], digits[prefix + 2 * i + 1], byte);
    bytes[i] = std::byte{byte};
  }
  if (!valid) {
    scanner.FailAt(start, InvalidArgument("expected \"0x\" and pairs of hexadecimal digits"));
  }
  return bytes;
}

std::optional<Literal> ParseDenseElements(Scanner& scanner, const TensorType& type) {
  const size_t start = scanner.offset();
  Bytes bytes = scanner.Peek() == '"' ? ParseHexBlob(scanner) : DenseParser(scanner, type).Parse();
  scanner.Expect(">");
  if (!scanner.ok()) return std::nullopt;
  if (type.dtype == DType::kBool && scanner.TextSince(start).front() != '"' && bytes.size() == 1) {
    return Literal::SplatInt(type, std::to_integer<int>(bytes[0]));  // Not eight packed bools.
  }
  absl::StatusOr<Literal> literal = LiteralFromBlob(type, std::move(bytes));
  if (literal.ok()) return *std::move(literal);
  scanner.FailAt(start, literal.status());
  return std::nullopt;
}

}  // namespace jitc::stablehlo

#include "tools/elements.h"

#include <cstring>
#include <random>
#include <string>
#include <vector>

#include "llvm/ADT/APFloat.h"

namespace jitc::tool {
namespace {

// The type of a complex number's parts; any other type is returned as it is.
jitc_dtype PartType(jitc_dtype dtype) {
  return dtype == JITC_C64 ? JITC_F32 : dtype == JITC_C128 ? JITC_F64 : dtype;
}

// Null unless `dtype` is a float.
const llvm::fltSemantics* FloatFormat(jitc_dtype dtype) {
  using llvm::APFloat;
  constexpr std::pair<jitc_dtype, APFloat::Semantics> kFormats[] = {
      {JITC_F16, APFloat::S_IEEEhalf},
      {JITC_BF16, APFloat::S_BFloat},
      {JITC_F32, APFloat::S_IEEEsingle},
      {JITC_F64, APFloat::S_IEEEdouble},
      {JITC_F8E3M4, APFloat::S_Float8E3M4},
      {JITC_F8E4M3, APFloat::S_Float8E4M3},
      {JITC_F8E4M3B11FNUZ, APFloat::S_Float8E4M3B11FNUZ},
      {JITC_F8E4M3FN, APFloat::S_Float8E4M3FN},
      {JITC_F8E4M3FNUZ, APFloat::S_Float8E4M3FNUZ},
      {JITC_F8E5M2, APFloat::S_Float8E5M2},
      {JITC_F8E5M2FNUZ, APFloat::S_Float8E5M2FNUZ},
      {JITC_F8E8M0FNU, APFloat::S_Float8E8M0FNU},
      {JITC_F4E2M1FN, APFloat::S_Float4E2M1FN},
  };
  for (const auto& [known, semantics] : kFormats) {
    if (known == dtype) return &APFloat::EnumToSemantics(semantics);
  }
  return nullptr;
}

unsigned BitWidth(jitc_dtype dtype) {
  if (dtype == JITC_I2 || dtype == JITC_U2) return 2;
  const bool has_four = dtype == JITC_I4 || dtype == JITC_U4 || dtype == JITC_F4E2M1FN;
  return has_four ? 4 : 8 * jitc_dtype_size(dtype);
}

uint64_t RandomBits(jitc_dtype dtype, std::minstd_rand& random) {
  const llvm::fltSemantics* format = FloatFormat(dtype);
  if (format == nullptr) return random() % (dtype == JITC_BOOL ? 2 : 100);
  if (dtype == JITC_F8E8M0FNU) return 119 + random() % 8;  // It has only the powers of two.
  llvm::APFloat number(std::uniform_real_distribution(-1.0, 1.0)(random));
  bool inexact = false;
  number.convert(*format, llvm::APFloat::rmTowardZero, &inexact);
  return number.bitcastToAPInt().getZExtValue();
}

std::string FormatReal(jitc_dtype dtype, const char* element) {
  const size_t size = jitc_dtype_size(dtype);
  uint64_t raw = 0;
  std::memcpy(&raw, element, size);
  const llvm::APInt bits(BitWidth(dtype), raw);
  if (const llvm::fltSemantics* format = FloatFormat(dtype)) {
    const llvm::APFloat number(*format, bits);
    // LLVM converts the NaN of a type without a mantissa to infinity.
    if (dtype == JITC_F8E8M0FNU && number.isNaN()) return "nan";
    return dtype == JITC_F64 ? fmt::to_string(number.convertToDouble())
                             : fmt::to_string(number.convertToFloat());
  }
  if (dtype == JITC_BOOL) return fmt::to_string(raw != 0);
  const bool is_signed = jitc_dtype_name(dtype)[0] == 'i';
  return is_signed ? fmt::to_string(bits.getSExtValue()) : fmt::to_string(raw);
}

std::string FormatElement(jitc_dtype dtype, const char* element) {
  const jitc_dtype part = PartType(dtype);
  if (part == dtype) return FormatReal(dtype, element);
  return fmt::format("({}, {})", FormatReal(part, element),
                     FormatReal(part, element + jitc_dtype_size(part)));
}

// Advances `data` past what it prints.
void PrintFrom(size_t dimension, const ArrayType& type, const char*& data, llvm::raw_ostream& out) {
  if (dimension == type.dims.size()) {
    out << FormatElement(type.dtype, data);
    data += type.element_size();
    return;
  }
  const std::string separator =
      dimension + 1 == type.dims.size() ? ", " : ",\n" + std::string(dimension + 1, ' ');
  out << '[';
  for (int64_t i = 0; i < type.dims[dimension]; ++i) {
    if (i > 0) out << separator;
    PrintFrom(dimension + 1, type, data, out);
  }
  out << ']';
}

}  // namespace

void FillRandomly(const ArrayType& type, uint64_t seed, char* data) {
  // Converting a number is slow, so large arrays draw from a pool.
  constexpr size_t kMaxPoolSize = 1 << 14;
  const jitc_dtype part = PartType(type.dtype);
  const size_t size = jitc_dtype_size(part);
  const size_t count = type.byte_size() / size;
  std::minstd_rand random(seed + 1);
  std::vector<uint64_t> pool(std::min(count, kMaxPoolSize));
  for (uint64_t& bits : pool) bits = RandomBits(part, random);
  for (size_t i = 0; i < count; ++i) {
    std::memcpy(data + i * size, &pool[i < pool.size() ? i : random() % kMaxPoolSize], size);
  }
}

void PrintElements(const ArrayType& type, const char* data, llvm::raw_ostream& out) {
  if (type.byte_size() == 0) {
    out << "[]";
  } else {
    PrintFrom(0, type, data, out);
  }
}

}  // namespace jitc::tool

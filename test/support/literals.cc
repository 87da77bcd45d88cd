#include "test/support/literals.h"

#include <algorithm>
#include <cmath>
#include <random>
#include <stdexcept>

#include "fmt/format.h"

#include "reference/array.h"

namespace jitc {
namespace {

using reference::Array;
using reference::Element;
using reference::SignBit;

template <typename T>
Literal FromValues(DType value_type, const TensorType& type, const std::vector<T>& values) {
  if (values.size() != type.element_count()) {
    throw std::invalid_argument(fmt::format("{} values for a {}", values.size(), ToString(type)));
  }
  return reference::Converted(Literal::Of({value_type, type.dims}, values), type.dtype);
}

// Draws elements of one real type. The standard distributions differ between libraries.
class Sampler {
 public:
  Sampler(DType dtype, uint64_t seed, const RandomOptions& options)
      : dtype_(dtype), options_(options), special_(SpecialValues(dtype)), bits_(seed) {}

  uint64_t Next() {
    if (options_.special_values && bits_() % 3 == 0) {
      return special_.BitsAt(bits_() % special_.type().element_count());
    }
    if (dtype_ == DType::kBool) return bits_() % 2;
    if (IsInteger(dtype_) && !options_.low && !options_.high) {
      const int shift = bits_() % 2 == 0 ? 0 : 64 - BitWidth(dtype_) + bits_() % BitWidth(dtype_);
      return reference::FromInt(dtype_, static_cast<int64_t>(bits_()) >> shift).bits;
    }
    const bool whole = options_.whole || IsInteger(dtype_);
    const double low = options_.low.value_or(-2);
    const double width = options_.high.value_or(2) - low + (whole ? 1 : 0);
    const double value = low + width * (static_cast<double>(bits_() >> 11) * 0x1p-53);
    const Element number = reference::FromDouble(DType::kF64, whole ? std::floor(value) : value);
    return reference::Convert(DType::kF64, dtype_, number).bits;
  }

 private:
  DType dtype_;
  RandomOptions options_;
  Literal special_;
  std::mt19937_64 bits_;
};

std::vector<uint64_t> SpecialFloatBits(DType dtype) {
  const auto bits_of = [&](double value) { return reference::FromDouble(dtype, value).bits; };
  const uint64_t smallest_normal = uint64_t{1} << MantissaBits(dtype);
  const uint64_t infinity = bits_of(INFINITY);
  std::vector<uint64_t> all;
  for (const uint64_t bits : {uint64_t{0}, uint64_t{1}, smallest_normal - 1, smallest_normal,
                              bits_of(0.5) - 1, bits_of(0.5), bits_of(1), bits_of(1.5), bits_of(2),
                              bits_of(2.5), bits_of(3), infinity - 1, infinity, bits_of(NAN)}) {
    all.insert(all.end(), {bits, bits | SignBit(dtype)});
  }
  return all;
}

}  // namespace

std::vector<DType> DTypesWhere(bool (*predicate)(DType)) {
  std::vector<DType> dtypes;
  for (int i = 0; i <= static_cast<int>(DType::kC128); ++i) {
    const auto dtype = static_cast<DType>(i);
    if (predicate == nullptr || predicate(dtype)) dtypes.push_back(dtype);
  }
  return dtypes;
}

Literal Floats(const TensorType& type, const std::vector<double>& values) {
  return FromValues(DType::kF64, type, values);
}

Literal Ints(const TensorType& type, const std::vector<int64_t>& values) {
  return FromValues(DType::kI64, type, values);
}

Literal Complexes(const TensorType& type, const std::vector<std::complex<double>>& values) {
  return FromValues(DType::kC128, type, values);
}

Literal FromBits(const TensorType& type, const std::vector<uint64_t>& bits) {
  const DType storage = IntegerType(SizeOf(type.dtype), /*is_signed=*/false);
  return FromValues(DType::kU64, {storage, type.dims}, bits).WithType(type);
}

Literal RandomLiteral(const TensorType& type, uint64_t seed, const RandomOptions& options) {
  Sampler sampler(RealType(type.dtype), seed, options);
  Array result(type);
  const int64_t count = type.element_count();
  for (int64_t i = 0; i < count; ++i) {
    result.Set(i, {sampler.Next(), IsComplex(type.dtype) ? sampler.Next() : 0});
  }
  return std::move(result).Finish();
}

std::vector<Literal> RandomInputs(const Graph& graph, uint64_t seed, const RandomOptions& options) {
  std::mt19937_64 seeds(seed);
  std::vector<Literal> inputs;
  for (const Value parameter : graph.parameters()) {
    inputs.push_back(RandomLiteral(parameter.type(), seeds(), options));
  }
  return inputs;
}

Literal SpecialValues(DType dtype) {
  std::vector<uint64_t> bits = {0, 1};
  if (IsFloat(dtype)) bits = SpecialFloatBits(dtype);
  if (IsInteger(dtype)) {
    const uint64_t top = SignBit(dtype);
    const uint64_t width = BitWidth(dtype);
    bits = {0, 1, 2, 3, width - 1, width, top - 1, top, top + 1, ~uint64_t{1}, ~uint64_t{0}};
  }
  return FromBits({dtype, {std::ssize(bits)}}, bits);
}

std::string ElementToString(const Literal& x, int64_t offset) {
  const DType dtype = x.type().dtype;
  const Element element = reference::At(x, offset);
  const auto part = [&](uint64_t bits) {
    const double value = reference::ToDouble(RealType(dtype), {bits});
    return RealType(dtype) == DType::kF64 ? fmt::to_string(value)
                                          : fmt::to_string(static_cast<float>(value));
  };
  if (IsComplex(dtype)) return fmt::format("({}, {})", part(element.bits), part(element.imag_bits));
  if (IsFloat(dtype)) return part(element.bits);
  return IsSigned(dtype) ? fmt::to_string(x.IntAt(offset)) : fmt::to_string(element.bits);
}

std::ostream& operator<<(std::ostream& out, const Literal& x) {
  const int64_t shown = std::min<int64_t>(x.type().element_count(), 8);
  out << ToString(x.type()) << " [";
  for (int64_t i = 0; i < shown; ++i) out << (i > 0 ? ", " : "") << ElementToString(x, i);
  return out << (shown < x.type().element_count() ? "...]" : "]");
}

}  // namespace jitc

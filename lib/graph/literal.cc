#include "graph/literal.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <mutex>
#include <unordered_map>
#include <utility>

#include "absl/hash/hash.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/APSInt.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/xxhash.h"

#include "graph/float_format.h"

namespace jitc {
namespace {

using llvm::APFloat;

const llvm::fltSemantics& SemanticsOf(DType dtype) {
  if (IsHalf(dtype)) return dtype == DType::kF16 ? APFloat::IEEEhalf() : APFloat::BFloat();
  return RealType(dtype) == DType::kF32 ? APFloat::IEEEsingle() : APFloat::IEEEdouble();
}

// For a complex type, `bits` is the real part.
Literal SplatBits(TensorType type, uint64_t bits) {
  static_assert(std::endian::native == std::endian::little);
  Bytes bytes(SizeOf(type.dtype));
  std::memcpy(bytes.data(), &bits, SizeOf(RealType(type.dtype)));
  return {std::move(type), std::move(bytes)};
}

bool RepeatsOneElement(absl::Span<const std::byte> bytes, size_t size) {
  return bytes.size() > size &&
         std::memcmp(bytes.data(), bytes.data() + size, bytes.size() - size) == 0;
}

// The large blobs that exist. A model that is traced or read again then shares its weights with the
// first, and so shares all that has been made from them.
class LiveBlobs {
 public:
  SharedBlob FindOrAdd(const SharedBlob& blob) {
    const uint64_t hash = llvm::xxh3_64bits(llvm::StringRef(blob->text()));
    const SharedBlob known = FindOrAdd(hash, blob);
    return known == blob || known->text() == blob->text() ? known : blob;
  }

 private:
  SharedBlob FindOrAdd(uint64_t hash, const SharedBlob& blob) {
    const std::lock_guard lock(mutex_);
    if (blobs_.size() >= next_sweep_) {
      std::erase_if(blobs_, [](const auto& entry) { return entry.second.expired(); });
      next_sweep_ = 2 * blobs_.size() + 16;
    }
    std::weak_ptr<const Blob>& entry = blobs_[hash];
    if (SharedBlob known = entry.lock()) return known;
    entry = blob;
    return blob;
  }

  std::mutex mutex_;
  std::unordered_map<uint64_t, std::weak_ptr<const Blob>> blobs_;
  size_t next_sweep_ = 0;  // With so many entries, those that have expired are removed.
};

}  // namespace

Literal::Literal() {
  static const Literal kZero(TensorType{}, Bytes(sizeof(float)));
  blob_ = kZero.blob_;
}

Literal::Literal(TensorType type, Bytes bytes) : type_(std::move(type)) {
  const size_t size = SizeOf(type_.dtype);
  if (type_.dtype == DType::kBool) {
    for (std::byte& byte : bytes) byte = std::byte{byte != std::byte{0}};
  }
  if (IsSubByte(type_.dtype)) {
    for (std::byte& byte : bytes) byte &= std::byte{0xff} >> (8 - BitWidth(type_.dtype));
  }
  if (std::ranges::count(type_.dims, 0) > 0) {
    bytes = Bytes(size);
  } else if (RepeatsOneElement(bytes, size)) {
    bytes = Bytes(bytes.begin(), bytes.begin() + size);
  }
  blob_ = std::make_shared<const Blob>(std::move(bytes));
  static LiveBlobs live;
  if (blob_->is_large()) blob_ = live.FindOrAdd(blob_);
}

Literal Literal::Copy(TensorType type, const void* elements) {
  const auto* first = static_cast<const std::byte*>(elements);
  Bytes bytes(first, first + type.byte_size());
  return {std::move(type), std::move(bytes)};
}

Literal Literal::Unpack(TensorType type, const void* packed) {
  if (!IsSubByte(type.dtype)) return Copy(std::move(type), packed);
  Bytes bytes(type.element_count());
  for (size_t i = 0, bit = 0; i < bytes.size(); ++i, bit += BitWidth(type.dtype))
    bytes[i] = static_cast<const std::byte*>(packed)[bit / 8] >> (bit % 8);
  return {std::move(type), std::move(bytes)};
}

int64_t Literal::PackedSize(const TensorType& type) {
  return IsSubByte(type.dtype) ? (type.element_count() * BitWidth(type.dtype) + 7) / 8
                               : type.byte_size();
}

Literal Literal::Refer(TensorType type, const void* elements, std::shared_ptr<const void> mapping) {
  const absl::Span bytes(static_cast<const std::byte*>(elements), type.byte_size());
  auto blob = std::make_shared<const Blob>(bytes, std::move(mapping));
  const int size = SizeOf(type.dtype);
  if (!blob->is_large() || blob->alignment() < size || BitWidth(type.dtype) < 8 ||
      RepeatsOneElement(bytes, size)) {
    return Copy(std::move(type), elements);
  }
  Literal literal;
  literal.type_ = std::move(type);
  literal.blob_ = std::move(blob);
  return literal;
}

Literal Literal::SplatFloat(TensorType type, double value) {
  const DType dtype = type.dtype;
  if (dtype == DType::kBool) return SplatBits(std::move(type), value != 0);
  APFloat number(value);
  bool ignored = false;
  if (IsInteger(dtype)) {
    // Saturates, and turns NaN into 0.
    llvm::APSInt integer(BitWidth(dtype), IsUnsigned(dtype));
    number.convertToInteger(integer, APFloat::rmTowardZero, &ignored);
    return SplatBits(std::move(type), integer.getZExtValue());
  }
  if (IsNarrow(dtype)) return SplatBits(std::move(type), EncodeFloat(dtype, value));
  number.convert(SemanticsOf(dtype), APFloat::rmNearestTiesToEven, &ignored);
  return SplatBits(std::move(type), number.bitcastToAPInt().getZExtValue());
}

Literal Literal::SplatInt(TensorType type, int64_t value) {
  if (type.dtype == DType::kBool) return SplatBits(std::move(type), value != 0);
  if (IsInteger(type.dtype)) return SplatBits(std::move(type), value);
  if (IsNarrow(type.dtype)) return SplatFloat(std::move(type), static_cast<double>(value));
  APFloat number(SemanticsOf(type.dtype));
  number.convertFromAPInt(llvm::APInt(64, value, /*isSigned=*/true), /*IsSigned=*/true,
                          APFloat::rmNearestTiesToEven);
  return SplatBits(std::move(type), number.bitcastToAPInt().getZExtValue());
}

uint64_t Literal::BitsAt(int64_t index) const {
  uint64_t bits = 0;
  std::memcpy(&bits, element(index), SizeOf(RealType(type_.dtype)));
  return bits;
}

int64_t Literal::IntAt(int64_t index) const {
  if (IsFloat(RealType(type_.dtype))) return SplatFloat({DType::kI64}, FloatAt(index)).IntAt(0);
  const uint64_t bits = BitsAt(index);
  return IsSigned(type_.dtype) ? llvm::SignExtend64(bits, BitWidth(type_.dtype)) : bits;
}

double Literal::FloatAt(int64_t index) const {
  const uint64_t bits = BitsAt(index);
  switch (RealType(type_.dtype)) {
    case DType::kF32:
      return std::bit_cast<float>(static_cast<uint32_t>(bits));
    case DType::kF64:
      return std::bit_cast<double>(bits);
    case DType::kU64:
      return static_cast<double>(bits);
    default:
      return IsFloat(type_.dtype) ? DecodeFloat(type_.dtype, bits)
                                  : static_cast<double>(IntAt(index));
  }
}

void Literal::CopyTo(void* destination) const { blob_->RepeatInto(destination, type_.byte_size()); }

Literal Literal::WithType(TensorType type) const {
  const bool loses_bits = BitWidth(type.dtype) < BitWidth(type_.dtype);
  if (SizeOf(type.dtype) != SizeOf(type_.dtype)) {
    Bytes bytes(type_.byte_size());
    CopyTo(bytes.data());
    return {std::move(type), std::move(bytes)};
  }
  if (loses_bits || type.element_count() == 0)
    return {std::move(type), Bytes(bytes().begin(), bytes().end())};
  Literal retyped = *this;
  retyped.type_ = std::move(type);
  return retyped;
}

bool Literal::operator==(const Literal& other) const {
  return type_ == other.type_ && (blob_ == other.blob_ || blob_->text() == other.blob_->text());
}

size_t Literal::Hash() const {
  // Short arrays are hashed whole, and long ones by runs spread over their length.
  constexpr size_t kRunBytes = 256;
  constexpr size_t kMaxRuns = 16;
  const std::string_view stored = blob_->text();
  const size_t step = std::max(kRunBytes, stored.size() / kMaxRuns);
  size_t hash = absl::HashOf(type_);
  for (size_t start = 0; start < stored.size(); start += step) {
    hash = absl::HashOf(hash, stored.substr(start, kRunBytes));
  }
  return hash;
}

}  // namespace jitc

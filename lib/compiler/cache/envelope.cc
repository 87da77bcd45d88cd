#include "compiler/cache/envelope.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/Endian.h"

namespace jitc {
namespace {

constexpr size_t kWord = 8;
constexpr size_t kVersionOffset = kWord;
constexpr size_t kLengthOffset = 2 * kWord;
constexpr size_t kHeaderBytes = 3 * kWord;
constexpr size_t kChecksumBytes = LLVM_BLAKE3_OUT_LEN;

std::string Word(uint64_t value) {
  std::string word(kWord, '\0');
  llvm::support::endian::write64le(word.data(), value);
  return word;
}

uint64_t WordAt(std::string_view bytes, size_t offset) {
  return llvm::support::endian::read64le(bytes.data() + offset);
}

std::string Checksum(std::string_view bytes) {
  return llvm::toStringRef(llvm::BLAKE3::hash(llvm::arrayRefFromStringRef(bytes))).str();
}

absl::Status CheckEnvelope(const EnvelopeKind& kind, std::string_view bytes) {
  if (bytes.empty() || !kind.magic.starts_with(bytes.substr(0, kWord))) {
    return InvalidArgument("the bytes are not a {}", kind.noun);
  }
  if (bytes.size() < kHeaderBytes + kChecksumBytes) {
    return InvalidArgument("the {} is truncated: it has only {} bytes", kind.noun, bytes.size());
  }
  if (const uint64_t length = WordAt(bytes, kLengthOffset); length != bytes.size()) {
    return InvalidArgument("the {} is {}: it has {} bytes, but should have {}", kind.noun,
                           bytes.size() < length ? "truncated" : "too long", bytes.size(), length);
  }
  if (!bytes.ends_with(Checksum(bytes.substr(0, bytes.size() - kChecksumBytes)))) {
    return InvalidArgument("the {} is corrupt: its checksum does not match", kind.noun);
  }
  if (const uint64_t version = WordAt(bytes, kVersionOffset); version > kind.version) {
    return Unimplemented("the {} has format version {}, and this release reads up to version {}",
                         kind.noun, version, kind.version);
  }
  return absl::OkStatus();
}

}  // namespace

std::string Digest(absl::Span<const std::string_view> parts) {
  llvm::BLAKE3 hasher;
  for (const std::string_view part : parts) {
    hasher.update(Word(part.size()));
    hasher.update(part);
  }
  return llvm::toStringRef(hasher.final()).str();
}

const std::string& DigestOf(const Blob& blob) { return blob.Digest(Checksum); }

std::string Seal(const EnvelopeKind& kind, absl::Span<const std::string_view> parts) {
  size_t length = kHeaderBytes + kChecksumBytes;
  for (const std::string_view part : parts) length += kWord + part.size();
  std::string bytes;
  bytes.reserve(length);
  bytes.append(kind.magic).append(Word(kind.version)).append(Word(length));
  for (const std::string_view part : parts) bytes.append(Word(part.size())).append(part);
  bytes += Checksum(bytes);
  return bytes;
}

absl::StatusOr<Parts> Unseal(const EnvelopeKind& kind, std::string_view bytes) {
  JITC_RETURN_IF_ERROR(CheckEnvelope(kind, bytes));
  bytes.remove_prefix(kHeaderBytes);
  bytes.remove_suffix(kChecksumBytes);
  Parts parts;
  while (!bytes.empty()) {
    if (bytes.size() < kWord || WordAt(bytes, 0) > bytes.size() - kWord) {
      return InvalidArgument("the {} is corrupt: a part runs past its end", kind.noun);
    }
    parts.push_back(bytes.substr(kWord, WordAt(bytes, 0)));
    bytes.remove_prefix(kWord + parts.back().size());
  }
  return parts;
}

}  // namespace jitc

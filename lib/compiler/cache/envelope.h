// The checksummed container of disk cache entries and serialised executables. Its layout is in
// docs/specialisation-and-caching.md.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/types/span.h"

#include "artifact/blob.h"
#include "support/status.h"

namespace jitc {

using Parts = std::vector<std::string_view>;

// The 32 bytes of a BLAKE3 hash that also covers where each part ends.
std::string Digest(absl::Span<const std::string_view> parts);
// Of the blob's bytes, which are hashed only once.
const std::string& DigestOf(const Blob& blob);

struct EnvelopeKind {
  std::string_view magic;  // 8 bytes.
  std::string_view noun;   // For errors.
  uint64_t version;        // The one that is written. Earlier ones are read too.
};

std::string Seal(const EnvelopeKind& kind, absl::Span<const std::string_view> parts);

// The parts, which point into `bytes`.
absl::StatusOr<Parts> Unseal(const EnvelopeKind& kind, std::string_view bytes);

}  // namespace jitc

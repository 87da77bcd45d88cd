// Compiled programs in a folder that processes share.
#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "artifact/artifact.h"
#include "codegen/backend.h"
#include "compiler/cache/statistics.h"
#include "support/status.h"

namespace jitc {

// Nothing here fails: a fault is a miss and a warning. Many threads may use it at once.
class DiskCache {
 public:
  // Entries go in a private folder within `path`. Nothing is touched until the first use.
  DiskCache(std::string_view path, uint64_t limit, Logger log);

  const std::string& folder() const { return folder_; }

  // Blobs that are `at_hand` whenever the key is asked for are not stored, but named by their
  // digests. The artifact lacks its source.
  std::optional<Artifact> Load(std::string_view key, absl::Span<const SharedBlob> at_hand = {});
  void Store(std::string_view key, const Artifact& artifact,
             absl::Span<const SharedBlob> at_hand = {});

  CacheStatistics statistics();

 private:
  std::string PathOf(std::string_view key) const;
  absl::StatusOr<Artifact> Read(std::string_view key, absl::Span<const SharedBlob> at_hand) const;
  absl::Status Write(std::string_view key, const Artifact& artifact,
                     absl::Span<const SharedBlob> at_hand);
  absl::Status MakeFolder() const;
  void MakeRoom(uint64_t bytes);
  void Warn(std::string_view verb, std::string_view key, const absl::Status& fault);

  std::string folder_;
  const uint64_t limit_;
  const Logger log_;

  std::mutex mutex_;
  uint64_t allowance_ = 0;  // What may be written before the folder is measured again.
  CacheStatistics statistics_;
};

}  // namespace jitc

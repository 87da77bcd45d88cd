#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"

#include "artifact/blob.h"
#include "support/status.h"

namespace jitc {

// What a device has made from constants, such as a copy in its own memory or packed weights. Each
// is made once, and lasts as long as some program holds it. May be used from many threads at once.
class SharedConstants {
 public:
  // The memory, with whatever frees it.
  using Held = std::shared_ptr<void>;

  // What `recipe` makes of these very blobs: found, or else made by `make`.
  absl::StatusOr<Held> FindOrMake(std::string recipe, std::vector<SharedBlob> sources,
                                  absl::FunctionRef<absl::StatusOr<Held>()> make);

 private:
  struct Entry {
    Held memory;
    std::vector<SharedBlob> sources;  // Kept, so that no other blob can take their addresses.
  };

  std::mutex mutex_;
  std::map<std::pair<std::string, std::vector<const Blob*>>, std::weak_ptr<Entry>> entries_;
  size_t next_sweep_ = 0;  // With so many entries, those that have expired are removed.
};

}  // namespace jitc

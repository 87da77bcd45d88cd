// Gives loaded kernels names that perf and gdb can see.
#pragma once

#include <memory>
#include <vector>

#include "absl/types/span.h"

#include "artifact/artifact.h"
#include "runtime/environment.h"
#include "support/status.h"

namespace jitc::cpu {

// gdb forgets the code when this is destroyed. perf's map has no way to take a name back.
class VisibleCode {
 public:
  // `functions` has the address of each of the artifact's kernels.
  absl::Status Show(const Artifact& artifact, absl::Span<void* const> functions,
                    CodeVisibility visibility);

 private:
  std::vector<std::shared_ptr<void>> gdb_entries_;
};

}  // namespace jitc::cpu

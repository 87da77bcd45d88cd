// Which devices a program runs on, and which tile of each array they hold, in XLA's messages.
#ifndef JITC_PJRT_PLACEMENT_H_
#define JITC_PJRT_PLACEMENT_H_

#include <string>
#include <string_view>
#include <vector>

#include "jitc/jitc.h"

namespace jitc::pjrt {

struct Placement {
  // From a CompileOptionsProto. The rest of that is for XLA's own compiler.
  static Placement Read(std::string_view compile_options);

  int64_t rank_count() const { return replicas * partitions; }
  // A DeviceAssignmentProto.
  std::string WriteAssignment() const;

  int64_t replicas = 1;
  int64_t partitions = 1;
  // Of rank `replica * partitions + partition`. Empty if the caller left the choice open.
  std::vector<int64_t> device_ids;
  bool is_portable = false;  // Each execution names its device.
};

// An OpSharding.
std::string WriteSharding(const jitc_tiling* tiling, size_t rank, int64_t partitions);

}  // namespace jitc::pjrt

#endif  // JITC_PJRT_PLACEMENT_H_

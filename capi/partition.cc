#include "jitc/partition.h"

#include <string_view>
#include <utility>

#include "capi/error.h"
#include "capi/handles.h"
#include "compiler/large_stack.h"
#include "formats/module.h"
#include "formats/tiling.h"

using namespace jitc;
using namespace jitc::capi;

namespace {

// A jitc_tiling is a Tiling under another name.
const jitc_tiling* TilingAt(const Tilings& tilings, size_t index) {
  if (index >= tilings.size()) return nullptr;
  return reinterpret_cast<const jitc_tiling*>(tilings[index].get());
}

const Tiling::Axis* AxisOf(const jitc_tiling* handle, size_t axis) {
  const auto* tiling = reinterpret_cast<const Tiling*>(handle);
  return tiling != nullptr && axis < tiling->axes.size() ? &tiling->axes[axis] : nullptr;
}

}  // namespace

jitc_error* jitc_graph_parse_partitioned(const void* source, size_t size, const char* file_name,
                                         size_t replicas, size_t partitions,
                                         jitc_graph** out_graph) {
  return Create(out_graph, [&]() -> absl::StatusOr<jitc_graph*> {
    if (size > 0) JITC_REQUIRE(source);
    if (replicas == 0 || partitions == 0 || replicas > kMaxRanks / partitions) {
      return InvalidArgument("{} replicas of {} partitions must make between 1 and {} ranks",
                             replicas, partitions, kMaxRanks);
    }
    const std::string_view text(static_cast<const char*>(source), size);
    const DeviceGrid grid = {static_cast<int64_t>(replicas), static_cast<int64_t>(partitions)};
    const auto read = [&] {
      return ReadModule(text, file_name ? file_name : "<text>", std::nullopt, grid);
    };
    JITC_ASSIGN_OR_RETURN(Module module, ComputeOnLargeStack(read));
    return jitc_graph::Of(std::move(module));
  });
}

const jitc_tiling* jitc_graph_parameter_tiling(const jitc_graph* graph, size_t index) {
  return graph ? TilingAt(graph->parameter_tilings, index) : nullptr;
}

const jitc_tiling* jitc_graph_result_tiling(const jitc_graph* graph, size_t index) {
  return graph ? TilingAt(graph->result_tilings, index) : nullptr;
}

int64_t jitc_tiling_count(const jitc_tiling* tiling, size_t axis) {
  const Tiling::Axis* cut = AxisOf(tiling, axis);
  return cut ? cut->count : 1;
}

int64_t jitc_tiling_position(const jitc_tiling* tiling, size_t partition, size_t axis) {
  const Tiling::Axis* cut = AxisOf(tiling, axis);
  return cut && partition < cut->positions.size() ? cut->positions[partition] : 0;
}

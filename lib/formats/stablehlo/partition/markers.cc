#include "formats/stablehlo/partition/markers.h"

#include <string>

#include "absl/algorithm/container.h"

#include "formats/stablehlo/partition/shardings.h"
#include "graph/custom_call.h"

namespace jitc::stablehlo {
namespace {

// By kind.
constexpr std::string_view kTargets[] = {"jitc.tiles.cut", "jitc.tiles.join", "jitc.tiles.hint"};

}  // namespace

Value Mark(Builder& b, Marker marker, Value x, const TensorType& result) {
  if (IsNarrow(x.dtype())) {  // A custom call takes only their bits.
    const DType bits = IntegerLike(x.dtype(), /*is_signed=*/false);
    const Value bytes = b.Convert(b.Bitcast(x, bits), DType::kU8);
    return b.Bitcast(b.Convert(Mark(b, marker, bytes, {DType::kU8, result.dims}), bits), x.dtype());
  }
  return b.Apply(Op::kCustomCall, {x},
                 {{Attr::kTarget, std::string(kTargets[marker.kind])},
                  {Attr::kConfig, std::to_string(marker.tiling)},
                  ResultTypesAttribute({result})});
}

std::optional<Marker> MarkerOf(const Node& node) {
  if (node.op != Op::kCustomCall) return std::nullopt;
  const auto* target = absl::c_find(kTargets, node.attrs.Text(Attr::kTarget));
  if (target == std::end(kTargets)) return std::nullopt;
  return Marker{static_cast<Marker::Kind>(target - kTargets),
                std::stoll(node.attrs.Text(Attr::kConfig))};
}

bool IsMarkerTarget(std::string_view target) { return absl::c_linear_search(kTargets, target); }

Value WithShardingHint(Builder& b, Devices& devices, Value x, AttrDictionary attrs) {
  if (devices.partitions() == 1 || x.rank() == 0 || !x.type().is_static()) return x;
  const std::optional<Sharding> sharding = FindSharding(devices, attrs).value_or(std::nullopt);
  if (!sharding || (sharding->is_open && sharding->tiling == 0) ||
      !CheckTiling(devices.tiling(sharding->tiling).get(), x.type()).ok()) {
    return x;
  }
  return Mark(b, {Marker::kHint, sharding->tiling}, x, x.type());
}

}  // namespace jitc::stablehlo

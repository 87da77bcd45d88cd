#include "formats/stablehlo/partition/shardings.h"

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

#include "formats/stablehlo/partition/hlo_sharding.h"
#include "formats/stablehlo/partition/mesh.h"
#include "formats/stablehlo/sharding_attributes.h"

namespace jitc::stablehlo {
namespace {

using namespace sharding;

// `all` has the axes of every dimension, and is not empty.
Tiling TilingOver(const Mesh& mesh, const std::vector<MeshAxes>& dimensions, const MeshAxes& all) {
  const auto by_partition = [&](const auto& number, const MeshAxes& axes) {
    std::vector<int64_t> numbers(mesh.size);
    for (int64_t i = 0; i < mesh.size; ++i) numbers[mesh.devices[i]] = number(axes, i);
    return numbers;
  };
  Tiling tiling = {.copies = by_partition(OriginAlong, all)};
  for (const MeshAxes& axes : dimensions) {
    tiling.axes.push_back(axes.empty()
                              ? Tiling::Axis()
                              : Tiling::Axis{SizeAlong(axes), by_partition(PlaceAlong, axes)});
  }
  return tiling;
}

absl::StatusOr<Sharding> Checked(const Devices& devices, Sharding sharding) {
  if (!sharding.holder || (*sharding.holder >= 0 && *sharding.holder < devices.partitions())) {
    return sharding;
  }
  return devices.Mismatch(fmt::format("the module uses partition {}", *sharding.holder));
}

}  // namespace

absl::StatusOr<Sharding> ReadSharding(Devices& devices, const MlirAttr& attr,
                                      const MlirAttr* manual_axes) {
  const AttrDictionary fields = FieldsOf(&attr);
  const std::optional<AttrList> listed = AsList(Find(fields, kDimensions));
  if (!listed || listed->size() > kMaxRank) return InvalidArgument("expected a #sdy.sharding");
  JITC_ASSIGN_OR_RETURN(const Mesh mesh, MeshOf(fields, devices.module()));
  JITC_ASSIGN_OR_RETURN(const MeshAxes manual, ResolveAxes(mesh, manual_axes));
  const auto counted_axes = [&](const MlirAttr* references) -> absl::StatusOr<MeshAxes> {
    JITC_ASSIGN_OR_RETURN(MeshAxes axes, ResolveAxes(mesh, references));
    if (manual_axes == nullptr) return axes;
    const auto is_manual = [&](const MeshAxis& axis) {
      return std::ranges::count(manual, axis.name, &MeshAxis::name) > 0;
    };
    if (!std::ranges::is_partitioned(axes, is_manual) && references != Find(fields, kUnreduced)) {
      return InvalidArgument("a dimension's manual axes must come before its others");
    }
    std::erase_if(axes, std::not_fn(is_manual));
    return axes;
  };

  Sharding sharding;
  if (mesh.axes.empty() && !mesh.devices.empty()) sharding.holder = mesh.devices[0];
  JITC_ASSIGN_OR_RETURN(const MeshAxes unreduced, counted_axes(Find(fields, kUnreduced)));
  sharding.is_unreduced = !unreduced.empty();
  std::vector<MeshAxes> dimensions;
  MeshAxes all;
  for (const MlirAttr& dimension : *listed) {
    const MlirAttr* references = Find(FieldsOf(&dimension), kAxes);
    if (references == nullptr) return InvalidArgument("expected the sharding of a dimension");
    JITC_ASSIGN_OR_RETURN(dimensions.emplace_back(), counted_axes(references));
    all.insert(all.end(), dimensions.back().begin(), dimensions.back().end());
    sharding.is_open |= HasFlag(FieldsOf(&dimension), kIsOpen);
  }
  if ((!all.empty() || !manual.empty()) && mesh.size != devices.partitions()) {
    return devices.Mismatch(fmt::format("the module has a mesh of {} devices", mesh.size));
  }
  JITC_RETURN_IF_ERROR(CheckDisjoint(all));
  if (!all.empty()) sharding.tiling = devices.Number(TilingOver(mesh, dimensions, all));
  return Checked(devices, sharding);
}

absl::StatusOr<std::optional<Sharding>> FindSharding(Devices& devices, AttrDictionary attrs) {
  const MlirAttr* attr = Find(attrs, "sdy.sharding");
  if (attr == nullptr) attr = Find(attrs, "sharding");  // Of Shardy's own ops.
  if (attr != nullptr) {
    const AttrList several = AsList(attr).value_or(AttrList());
    JITC_ASSIGN_OR_RETURN(const Sharding sharding,
                          ReadSharding(devices, several.empty() ? *attr : several[0]));
    return std::optional(sharding);
  }
  if (const auto* text = FindAs<std::string_view>(attrs, "mhlo.sharding")) {
    JITC_ASSIGN_OR_RETURN(Sharding sharding, ParseHloSharding(devices, *text));
    JITC_ASSIGN_OR_RETURN(sharding, Checked(devices, sharding));
    return std::optional(sharding);
  }
  if (Find(FieldsOf(Find(attrs, "mhlo.frontend_attributes")), "xla.sdy.sharding") != nullptr) {
    return Unimplemented(
        "the sharding is text among mhlo.frontend_attributes; serialise the module with Shardy's "
        "own attributes (allow_other_dialects)");
  }
  return std::optional<Sharding>();
}

}  // namespace jitc::stablehlo

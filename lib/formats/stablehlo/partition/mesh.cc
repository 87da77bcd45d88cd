#include "formats/stablehlo/partition/mesh.h"

#include <algorithm>
#include <numeric>

#include "formats/module.h"
#include "formats/stablehlo/sharding_attributes.h"

namespace jitc::stablehlo {
namespace {

using namespace sharding;

constexpr size_t kMaxAxes = 64;

absl::Status ReadAxes(AttrDictionary fields, Mesh& mesh) {
  const std::optional<AttrList> axes = AsList(Find(fields, kAxes));
  if (!axes || axes->size() > kMaxAxes) {
    return InvalidArgument("a mesh needs a list of at most {} axes", kMaxAxes);
  }
  for (const MlirAttr& axis : *axes) {
    const auto* name = FindAs<std::string_view>(FieldsOf(&axis), kName);
    const auto* size = FindAs<int64_t>(FieldsOf(&axis), kSize);
    if (name == nullptr || size == nullptr || *size < 1) {
      return InvalidArgument("an axis of a mesh needs a name and a positive size");
    }
    if (*size > kMaxRanks / mesh.size) {
      return ResourceExhausted("the mesh has more than {} devices", kMaxRanks);
    }
    if (std::ranges::count(mesh.axes, *name, &MeshAxis::name) > 0) {
      return InvalidArgument("the mesh has the axis \"{}\" twice", *name);
    }
    for (MeshAxis& outer : mesh.axes) outer.stride *= *size;
    mesh.axes.push_back({*name, *size, 1});
    mesh.size *= *size;
  }
  return absl::OkStatus();
}

absl::Status ReadDevices(AttrDictionary fields, Mesh& mesh) {
  const MlirAttr* listed = Find(fields, kDeviceIds);
  const std::optional<Dims> ids = listed ? AsIntegers(*listed, kMaxRanks) : Dims();
  if (!ids) return InvalidArgument("the device_ids of a mesh must be integers");
  mesh.devices.assign(ids->begin(), ids->end());
  if (mesh.axes.empty() && ids->size() <= 1) return absl::OkStatus();
  std::vector<int64_t> all(mesh.size);
  std::iota(all.begin(), all.end(), 0);
  if (ids->empty()) mesh.devices = all;
  std::vector<int64_t> sorted = mesh.devices;
  std::ranges::sort(sorted);
  if (sorted == all) return absl::OkStatus();
  return InvalidArgument("the device_ids of the mesh must list 0 to {}, once each", mesh.size - 1);
}

absl::StatusOr<MeshAxis> ResolveAxis(const Mesh& mesh, const MlirAttr& reference) {
  const auto* name = reference.As<std::string_view>();
  if (name == nullptr) name = FindAs<std::string_view>(FieldsOf(&reference), kName);
  if (name == nullptr) return InvalidArgument("expected the name of an axis of the mesh");
  const auto axis = std::ranges::find(mesh.axes, *name, &MeshAxis::name);
  if (axis == mesh.axes.end()) return InvalidArgument("the mesh has no axis \"{}\"", *name);
  const MlirAttr* sub_axis = Find(FieldsOf(&reference), kSubAxis);
  if (sub_axis == nullptr) return *axis;
  const Dims part = AsIntegers(*sub_axis).value_or(Dims());  // The pre-size, and the size.
  if (part.size() != 2 || part[0] < 1 || part[1] < 1 || axis->size % part[0] != 0 ||
      axis->size / part[0] % part[1] != 0) {
    return InvalidArgument("the sub-axis does not divide \"{}\", of size {}", *name, axis->size);
  }
  return MeshAxis{*name, part[1], axis->stride * (axis->size / part[0] / part[1])};
}

}  // namespace

absl::StatusOr<Mesh> MeshOf(AttrDictionary owner, const MlirModule& module) {
  const MlirAttr* attr = Find(owner, kMesh);
  if (attr == nullptr) return InvalidArgument("expected an attribute that has a mesh");
  if (const auto* name = attr->As<std::string_view>()) {
    const auto found = module.meshes.find(*name);
    if (found == module.meshes.end()) return InvalidArgument("the mesh @{} is not defined", *name);
    attr = &found->second;
  }
  Mesh mesh;
  JITC_RETURN_IF_ERROR(ReadAxes(FieldsOf(attr), mesh));
  JITC_RETURN_IF_ERROR(ReadDevices(FieldsOf(attr), mesh));
  return mesh;
}

absl::StatusOr<MeshAxes> ResolveAxes(const Mesh& mesh, const MlirAttr* references) {
  const std::optional<AttrList> list = references ? AsList(references) : AttrList();
  if (!list || list->size() > kMaxAxes) {
    return InvalidArgument("expected a list of at most {} axes of the mesh", kMaxAxes);
  }
  MeshAxes axes;
  for (const MlirAttr& reference : *list) {
    JITC_ASSIGN_OR_RETURN(const MeshAxis axis, ResolveAxis(mesh, reference));
    if (axis.size > 1) axes.push_back(axis);
  }
  JITC_RETURN_IF_ERROR(CheckDisjoint(axes));
  return axes;
}

absl::Status CheckDisjoint(MeshAxes axes) {
  std::ranges::sort(axes, {}, &MeshAxis::stride);
  for (size_t i = 1; i < axes.size(); ++i) {
    if (axes[i].stride % (axes[i - 1].stride * axes[i - 1].size) == 0) continue;
    return InvalidArgument("the axis \"{}\" is used twice, or in parts that overlap", axes[i].name);
  }
  return absl::OkStatus();
}

int64_t SizeAlong(const MeshAxes& axes) {
  int64_t size = 1;
  for (const MeshAxis& axis : axes) size *= axis.size;
  return size;
}

int64_t PlaceAlong(const MeshAxes& axes, int64_t index) {
  int64_t place = 0;
  for (const MeshAxis& axis : axes) place = place * axis.size + index / axis.stride % axis.size;
  return place;
}

int64_t OriginAlong(const MeshAxes& axes, int64_t index) {
  for (const MeshAxis& axis : axes) index -= index / axis.stride % axis.size * axis.stride;
  return index;
}

}  // namespace jitc::stablehlo

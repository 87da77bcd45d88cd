// Meshes and shardings in bytecode, in Shardy's dialect and in VHLO.
#include <utility>
#include <vector>

#include "formats/stablehlo/bytecode/entry_decoder.h"
#include "formats/stablehlo/sharding_attributes.h"

namespace jitc::stablehlo::bytecode {
namespace {

using namespace sharding;

Dims SignedList(Cursor& in) {
  Dims list(in.Count());
  for (int64_t& number : list) number = in.Signed();
  return list;
}

}  // namespace

MlirAttr EntryDecoder::Record(Cursor& in, std::vector<NamedAttr> fields,
                              std::string_view optional_last) {
  if (!optional_last.empty()) {
    const auto [index, is_present] = in.WithFlag();
    if (is_present) fields.push_back({optional_last, AttributeAt(in, index)});
  }
  return {module_.Keep(std::move(fields))};
}

// The items of a braced list are evaluated in order, and so read in order.
MlirAttr EntryDecoder::DecodeSdyAttribute(Cursor& in) {
  switch (AsCode<SdyAttr>(in.Unsigned())) {
    case SdyAttr::kManualAxes:
    case SdyAttr::kShardings:
    case SdyAttr::kUnreducedShardings:
      return Array(in);
    case SdyAttr::kMeshAxis:
      return Record(in, {{kName, {container_.String(in)}}, {kSize, {in.Signed()}}});
    case SdyAttr::kMesh:
      return Record(in, {{kAxes, Array(in)}, {kDeviceIds, {SignedList(in)}}});
    case SdyAttr::kSubAxis:
      return {Dims{in.Signed(), in.Signed()}};
    case SdyAttr::kAxisReference:
      return Record(in, {{kName, {container_.String(in)}}}, kSubAxis);
    case SdyAttr::kDimension:
      return Record(in, {{kAxes, Array(in)}, {kIsOpen, {int64_t{in.Byte() == 0}}}});
    case SdyAttr::kSharding:
      return Record(in, {{kMesh, Attribute(in)}, {kDimensions, Array(in)}});
    case SdyAttr::kUnreducedSharding:
    case SdyAttr::kUnreducedShardingWithOp:
      return Record(in, {{kMesh, Attribute(in)},
                         {kDimensions, Array(in)},
                         {"replicated", Array(in)},
                         {kUnreduced, Array(in)}});
  }
  return {};
}

MlirAttr EntryDecoder::DecodeVhloMeshAttribute(Cursor& in, VhloAttr code) {
  switch (code) {
    case VhloAttr::kSubAxis:
      return {Dims{in.Signed(), in.Signed()}};
    case VhloAttr::kAxisReference: {
      std::vector<NamedAttr> fields = {{kName, Attribute(in)}};
      if (in.Unsigned() != 0) fields.push_back({kSubAxis, Attribute(in)});
      return Record(in, std::move(fields));
    }
    case VhloAttr::kReplicaGroups:
      return Record(in, {{kMesh, Attribute(in)}, {kAxes, Attribute(in)}});
    case VhloAttr::kMeshAxis:
      return Record(in, {{kName, Attribute(in)}, {kSize, {in.Signed()}}});
    default:
      return Record(in, {{kAxes, Attribute(in)}}, kDeviceIds);
  }
}

}  // namespace jitc::stablehlo::bytecode

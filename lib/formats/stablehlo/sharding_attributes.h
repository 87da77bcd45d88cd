// Meshes and shardings as attributes. Text and bytecode both come to these dictionaries.
#pragma once

#include <string_view>

namespace jitc::stablehlo::sharding {

// A mesh:                kAxes, each of kName and kSize; perhaps kDeviceIds.
// A reference to an axis: kName; perhaps kSubAxis, which is a pre-size and a size.
// A dimension:           kAxes, which are references; kIsOpen.
// A sharding:            kMesh, a mesh or its name; kDimensions; perhaps kUnreduced, references.
// Replica groups:        kMesh; kAxes, references.
// The shardings of several values are a list, and so are the names of manual axes.
inline constexpr std::string_view kAxes = "axes";
inline constexpr std::string_view kDeviceIds = "device_ids";
inline constexpr std::string_view kDimensions = "dimensions";
inline constexpr std::string_view kIsOpen = "is_open";
inline constexpr std::string_view kMesh = "mesh";
inline constexpr std::string_view kName = "name";
inline constexpr std::string_view kSize = "size";
inline constexpr std::string_view kSubAxis = "sub_axis_info";
inline constexpr std::string_view kUnreduced = "unreduced";

}  // namespace jitc::stablehlo::sharding

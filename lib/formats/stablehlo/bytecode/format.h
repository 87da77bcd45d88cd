// The numbers of MLIR's bytecode format, and of the dialects within it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <string_view>

namespace jitc::stablehlo::bytecode {

inline constexpr std::string_view kMagic = "ML\xEFR";

// The first version of the format to have each feature.
enum Version : uint8_t {
  kDialectVersions = 1,
  kRegionSections = 2,
  kUseListOrders = 3,
  kOptionalArgumentLocations = 4,  // Also the count of op names.
  kProperties = 5,
  kLatestVersion = 6,
};

enum class Section : uint8_t {
  kStrings = 0,
  kDialects = 1,
  kEntries = 2,  // Attributes, then types.
  kEntrySizes = 3,
  kIr = 4,
  kDialectVersion = 7,
  kProperties = 8,
};
inline constexpr int kSectionCount = 9;
inline constexpr uint8_t kSectionIsAligned = 0x80;

// Which parts an op has.
enum OpPart : uint8_t {
  kHasAttributes = 1 << 0,
  kHasResults = 1 << 1,
  kHasOperands = 1 << 2,
  kHasSuccessors = 1 << 3,
  kHasRegions = 1 << 4,
  kHasUseListOrders = 1 << 5,
  kHasProperties = 1 << 6,
};

// How an attribute or a type is encoded.
enum class Dialect : uint8_t { kBuiltin, kVhlo, kChlo, kSdy, kStableHlo, kOther, kText };
inline constexpr std::string_view kDialectNames[] = {"builtin", "vhlo", "chlo", "sdy", "stablehlo"};

inline constexpr int64_t kDynamicExtent = std::numeric_limits<int64_t>::min();

// An attribute or a type starts with one of the codes below.
template <typename Code>
Code AsCode(uint64_t number) {
  return static_cast<Code>(std::min<uint64_t>(number, std::numeric_limits<uint8_t>::max()));
}

enum class BuiltinAttr : uint8_t {
  kArray = 0,
  kDictionary = 1,
  kString = 2,
  kSymbol = 4,
  kInteger = 8,
  kFloat = 9,
  kCallSiteLocation = 10,
  kPointLocation = 11,
  kFusedLocation = 12,
  kFusedLocationWithMetadata = 13,
  kNameLocation = 14,
  kUnknownLocation = 15,
  kDenseArray = 17,
  kElements = 18,
  kRangeLocation = 22,
};

enum class BuiltinType : uint8_t {
  kInteger = 0,
  kComplex = 9,
  kTensor = 13,
};

// Enumerations and element types have their codes in vhlo.cc.
enum class VhloAttr : uint8_t {
  kArray = 1,
  kBool = 2,
  kApiVersion = 5,
  kDictionary = 6,
  kFloat = 8,
  kInteger = 9,
  kString = 14,
  kTensor = 15,
  kType = 17,
  kBounds = 18,
  kResultAccuracy = 20,
  kSubAxis = 21,
  kAxisReference = 22,
  kReplicaGroups = 23,
  kMeshAxis = 24,
  kMesh = 25,
};

enum class SdyAttr : uint8_t {
  kManualAxes = 0,
  kMeshAxis = 1,
  kMesh = 2,
  kSubAxis = 3,
  kAxisReference = 4,
  kDimension = 5,
  kSharding = 6,
  kShardings = 7,
  kUnreducedSharding = 15,
  kUnreducedShardings = 16,
  kUnreducedShardingWithOp = 17,
};

// The ops of other dialects may take StableHLO's own token.
inline constexpr uint64_t kStableHloTokenType = 0;

enum class VhloType : uint8_t {
  kComplex = 1,
  kFunction = 8,
  kTensor = 20,
  kEncodedTensor = 21,
  kTuple = 23,
  kQuantized = 24,
  kQuantizedByAxis = 30,

  kFuture = 42,
};

}  // namespace jitc::stablehlo::bytecode

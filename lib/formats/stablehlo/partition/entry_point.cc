#include "formats/stablehlo/partition/entry_point.h"

#include <optional>
#include <vector>

#include "formats/stablehlo/partition/partitioner.h"
#include "formats/stablehlo/partition/shardings.h"

namespace jitc::stablehlo {
namespace {

// `tensors` are those of one argument or result.
absl::StatusOr<std::optional<int64_t>> DeclaredTiling(Devices& devices, AttrDictionary attrs,
                                                      ValueSpan tensors, bool is_argument) {
  JITC_ASSIGN_OR_RETURN(const std::optional<Sharding> sharding, FindSharding(devices, attrs));
  if (!sharding) return std::optional<int64_t>();
  if (tensors.size() != 1) return Unimplemented("a tuple with a sharding is not supported");
  const TensorType& type = tensors[0].type();
  if (sharding->is_unreduced) return Unimplemented("an unreduced array is not supported");
  if (is_argument && sharding->holder && !(type.is_static() && type.element_count() == 0)) {
    return Unimplemented("an array that only one partition holds is not supported");
  }
  JITC_RETURN_IF_ERROR(CheckTiling(devices.tiling(sharding->tiling).get(), type));
  if (sharding->is_open && sharding->tiling == 0) return std::optional<int64_t>();
  return std::optional(sharding->tiling);
}

absl::StatusOr<PartialLayout> DeclaredLayout(Devices& devices,
                                             absl::Span<const MlirType* const> types,
                                             const std::vector<AttrDictionary>& attrs,
                                             ValueSpan tensors, bool is_argument) {
  PartialLayout layout;
  for (size_t i = 0; i < types.size(); ++i) {
    const ValueSpan own = tensors.subspan(layout.size(), types[i]->tensor_count);
    const absl::StatusOr<std::optional<int64_t>> tiling =
        DeclaredTiling(devices, i < attrs.size() ? attrs[i] : AttrDictionary(), own, is_argument);
    if (!tiling.ok()) {
      return absl::Status(tiling.status().code(),
                          fmt::format("{} {}: {}", is_argument ? "argument" : "result", i,
                                      std::string(tiling.status().message())));
    }
    layout.insert(layout.end(), own.size(), *tiling);
  }
  return layout;
}

Tilings TilingsOf(const Devices& devices, const Layout& layout) {
  Tilings tilings;
  for (const int64_t number : layout) tilings.push_back(devices.tiling(number));
  return tilings;
}

}  // namespace

absl::Status PartitionEntryPoint(Devices& devices, const MlirFunction& entry, Module& module) {
  const auto argument_types = absl::MakeConstSpan(entry.value_types)
                                  .subspan(entry.body->first_value, entry.body->arguments.size());
  JITC_ASSIGN_OR_RETURN(const PartialLayout arguments,
                        DeclaredLayout(devices, argument_types, entry.argument_attrs,
                                       module.graph->parameters(), /*is_argument=*/true));
  JITC_ASSIGN_OR_RETURN(const PartialLayout results,
                        DeclaredLayout(devices, entry.result_types, entry.result_attrs,
                                       module.graph->results(), /*is_argument=*/false));
  Layout parameters;
  for (const std::optional<int64_t> tiling : arguments) parameters.push_back(tiling.value_or(0));
  JITC_ASSIGN_OR_RETURN(const Partitioned partitioned,
                        Partition(devices, module.graph, parameters, results));
  module.graph = partitioned.graph;
  module.parameter_tilings = TilingsOf(devices, parameters);
  module.result_tilings = TilingsOf(devices, partitioned.results);
  return absl::OkStatus();
}

}  // namespace jitc::stablehlo

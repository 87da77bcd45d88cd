#include "formats/stablehlo/donations.h"

#include <algorithm>
#include <vector>

#include "absl/container/flat_hash_map.h"

namespace jitc::stablehlo {
namespace {

void PlaceDonors(const std::vector<int>& donors, Module& module) {
  if (donors.empty()) return;
  const Graph& graph = *module.graph;
  std::vector<bool> has_donor(graph.results().size());
  for (const auto& [parameter, result] : module.aliases) has_donor[result] = true;
  absl::flat_hash_map<int64_t, std::vector<int>> free_by_size;  // The first is at the back.
  for (int i = static_cast<int>(has_donor.size()) - 1; i >= 0; --i) {
    const TensorType& type = graph.results()[i].type();
    if (!has_donor[i] && type.is_static()) free_by_size[type.byte_size()].push_back(i);
  }
  for (const int parameter : donors) {
    const TensorType& type = graph.parameters()[parameter].type();
    if (!type.is_static()) continue;
    std::vector<int>& results = free_by_size[type.byte_size()];
    if (results.empty()) continue;
    module.aliases.emplace_back(parameter, results.back());
    results.pop_back();
  }
}

// Arrays of one type need not have tiles of one type.
bool TilesDiffer(const Module& module, int parameter, int result) {
  return !module.parameter_tilings.empty() &&
         module.parameter_tilings[parameter] != module.result_tilings[result] &&
         module.graph->parameters()[parameter].type() != module.graph->results()[result].type();
}

}  // namespace

// Aliases count tensors, as the graph's flattened signature does.
absl::Status ReadDonations(const MlirModule& module, const MlirFunction& entry, Module& result) {
  std::vector<int> first_tensor_of_result = {0};
  for (const MlirType* type : entry.result_types) {
    first_tensor_of_result.push_back(first_tensor_of_result.back() + type->tensor_count);
  }
  const MlirRegion& body = *entry.body;
  std::vector<int> donors;
  int parameter = 0;
  for (int i = 0; i < std::min(entry.argument_attrs.size(), body.arguments.size()); ++i) {
    const int64_t tensor_count = entry.value_types[body.first_value + i]->tensor_count;
    const auto* output = FindAs<int64_t>(entry.argument_attrs[i], "tf.aliasing_output");
    if (output != nullptr && (*output < 0 || *output >= entry.result_types.size() ||
                              entry.result_types[*output]->tensor_count != tensor_count)) {
      return WithLocation(
          InvalidArgument("tf.aliasing_output = {} names no result like this argument", *output),
          module.Locate(body.arguments[i].position));
    }
    const bool is_donor = output != nullptr || HasFlag(entry.argument_attrs[i], "jax.buffer_donor");
    for (int k = 0; k < tensor_count; ++k, ++parameter) {
      const int named = output != nullptr ? first_tensor_of_result[*output] + k : -1;
      if (named >= 0 && !TilesDiffer(result, parameter, named)) {
        result.aliases.emplace_back(parameter, named);
      } else if (is_donor) {
        donors.push_back(parameter);
      }
    }
  }
  PlaceDonors(donors, result);
  return absl::OkStatus();
}

}  // namespace jitc::stablehlo

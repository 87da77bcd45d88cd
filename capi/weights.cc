#include "compiler/weights.h"

#include "capi/error.h"
#include "capi/handles.h"

using namespace jitc;
using namespace jitc::capi;

struct jitc_weights {
  Weights arrays;
};

namespace {

absl::Status AddAll(jitc_weights& weights, Weights more) {
  for (const auto& [name, array] : more) {
    if (weights.arrays.contains(name))
      return InvalidArgument("there is a weight '{}' already", name);
  }
  weights.arrays.merge(more);
  return absl::OkStatus();
}

}  // namespace

jitc_error* jitc_weights_create(jitc_weights** out_weights) {
  return Create(out_weights, []() -> absl::StatusOr<jitc_weights*> { return new jitc_weights; });
}

void jitc_weights_release(jitc_weights* weights) { delete weights; }

jitc_error* jitc_weights_add(jitc_weights* weights, const char* name, jitc_dtype dtype,
                             const int64_t* dims, size_t rank, const void* data, size_t size) {
  return Guard([&]() -> absl::Status {
    JITC_REQUIRE(weights);
    JITC_REQUIRE(name);
    if (size > 0) JITC_REQUIRE(data);
    JITC_ASSIGN_OR_RETURN(const TensorType type, ToTensorType(dtype, dims, rank));
    if (!type.is_static() || type.byte_size() != size) {
      return InvalidArgument("the weight '{}' has {} bytes, which is not the size of a {}", name,
                             size, ToString(type));
    }
    return AddAll(*weights, {{name, Literal::Copy(type, data)}});
  });
}

jitc_error* jitc_weights_map_file(jitc_weights* weights, const char* path) {
  return Guard([&]() -> absl::Status {
    JITC_REQUIRE(weights);
    JITC_REQUIRE(path);
    JITC_ASSIGN_OR_RETURN(Weights arrays, MapSafetensors(path));
    return AddAll(*weights, std::move(arrays));
  });
}

jitc_error* jitc_graph_bind_weights(const jitc_graph* graph, const jitc_weights* weights,
                                    const char* const* inputs, size_t input_count,
                                    jitc_graph** out_graph) {
  return Create(out_graph, [&]() -> absl::StatusOr<jitc_graph*> {
    JITC_REQUIRE(weights);
    if (input_count > 0) JITC_REQUIRE(inputs);
    JITC_ASSIGN_OR_RETURN(const GraphPtr source, FinishedGraph(graph));
    std::optional<std::vector<std::string>> names;
    if (inputs != nullptr) names.emplace();
    for (size_t i = 0; names && i < input_count; ++i) {
      JITC_REQUIRE(inputs[i]);
      names->emplace_back(inputs[i]);
    }
    const Module module = {source, graph->aliases, graph->bounds, graph->result_names};
    JITC_ASSIGN_OR_RETURN(Module bound, BindWeights(module, weights->arrays, names));
    return jitc_graph::Of(std::move(bound));
  });
}

#include <algorithm>
#include <cstdint>
#include <limits>

#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"

#include "capi/error.h"
#include "capi/handles.h"
#include "compiler/static_values.h"

using namespace jitc;
using namespace jitc::capi;

namespace {

jitc_error* Edit(jitc_options* options, absl::FunctionRef<absl::Status(CompileOptions&)> edit) {
  return Guard([&] {
    JITC_REQUIRE(options);
    return edit(options->options);
  });
}

template <typename Field, typename T>
absl::Status Assign(Field& field, const T& value) {
  field = value;
  return absl::OkStatus();
}

absl::Status AssignPath(std::string& field, const char* path) {
  JITC_REQUIRE(path);
  return Assign(field, path);
}

}  // namespace

CompileOptions capi::OptionsFor(const jitc_graph& graph, const jitc_options* options) {
  CompileOptions merged = options ? options->options : CompileOptions();
  absl::flat_hash_set<int> parameters;
  absl::flat_hash_set<int> results;
  for (const auto [parameter, result] : merged.donations) {
    parameters.insert(parameter);
    results.insert(result);
  }
  for (const auto& [parameter, result] : graph.aliases) {
    if (parameters.contains(parameter) || results.contains(result)) continue;
    merged.donations.push_back({parameter, result});
  }

  return merged;
}

jitc_error* jitc_options_create(jitc_options** out_options) {
  return Create(out_options, [] { return new jitc_options; });
}

void jitc_options_release(jitc_options* options) { delete options; }

jitc_error* jitc_options_set_parameter_type(jitc_options* options, size_t parameter,
                                            jitc_dtype dtype, const int64_t* dims, size_t rank) {
  return Edit(options, [&](CompileOptions& edited) -> absl::Status {
    JITC_ASSIGN_OR_RETURN(const TensorType type, ToTensorType(dtype, dims, rank));
    return Assign(edited.parameter_types[parameter], type);
  });
}

jitc_error* jitc_options_specialize_dimension(jitc_options* options, size_t parameter,
                                              size_t axis) {
  return Edit(options, [&](CompileOptions& edited) {
    edited.specialized_dims.emplace(parameter, axis);
    return absl::OkStatus();
  });
}

jitc_error* jitc_options_bound_dimension(jitc_options* options, size_t parameter, size_t axis,
                                         int64_t most) {
  return Edit(options, [&](CompileOptions& edited) {
    if (most < 1 || most > kMaxElements) {
      return InvalidArgument("a dimension's bound must be from 1 to {}, not {}", kMaxElements,
                             most);
    }
    edited.dim_bounds[{parameter, axis}] = most;
    return absl::OkStatus();
  });
}

jitc_error* jitc_options_set_static(jitc_options* options, size_t parameter) {
  return Edit(options, [&](CompileOptions& edited) {
    edited.static_values.try_emplace(parameter);
    return absl::OkStatus();
  });
}

jitc_error* jitc_options_set_parameter_value(jitc_options* options, size_t parameter,
                                             jitc_dtype dtype, const int64_t* dims, size_t rank,
                                             const void* data, size_t size) {
  return Edit(options, [&](CompileOptions& edited) -> absl::Status {
    if (size > 0) JITC_REQUIRE(data);
    JITC_ASSIGN_OR_RETURN(const TensorType type, ToTensorType(dtype, dims, rank));
    JITC_ASSIGN_OR_RETURN(const Literal value, StaticValue(parameter, type, data, size));
    return Assign(edited.static_values[parameter], value);
  });
}

jitc_error* jitc_options_set_alignment(jitc_options* options, size_t bytes) {
  return Edit(options, [&](CompileOptions& edited) {
    JITC_RETURN_IF_ERROR(CheckAlignment(bytes));
    return Assign(edited.default_alignment, bytes);
  });
}

jitc_error* jitc_options_set_parameter_alignment(jitc_options* options, size_t parameter,
                                                 size_t bytes) {
  return Edit(options, [&](CompileOptions& edited) {
    JITC_RETURN_IF_ERROR(CheckAlignment(bytes));
    return Assign(edited.parameter_alignments[parameter], bytes);
  });
}

jitc_error* jitc_options_set_result_alignment(jitc_options* options, size_t result, size_t bytes) {
  return Edit(options, [&](CompileOptions& edited) {
    JITC_RETURN_IF_ERROR(CheckAlignment(bytes));
    return Assign(edited.result_alignments[result], bytes);
  });
}

jitc_error* jitc_options_donate(jitc_options* options, size_t parameter, size_t result) {
  return Edit(options, [&](CompileOptions& edited) {
    if (std::max(parameter, result) > std::numeric_limits<int32_t>::max()) {
      return InvalidArgument("no graph has both parameter {} and result {}", parameter, result);
    }
    edited.donations.push_back({static_cast<int32_t>(parameter), static_cast<int32_t>(result)});
    return absl::OkStatus();
  });
}

jitc_error* jitc_options_set_fast_compile(jitc_options* options, bool enabled) {
  return Edit(options,
              [&](CompileOptions& edited) { return Assign(edited.backend.fast_compile, enabled); });
}

jitc_error* jitc_options_set_deterministic_scatter(jitc_options* options, bool enabled) {
  return Edit(options, [&](CompileOptions& edited) {
    return Assign(edited.backend.deterministic_scatter, enabled);
  });
}

jitc_error* jitc_options_set_tf32(jitc_options* options, bool enabled) {
  return Edit(options,
              [&](CompileOptions& edited) { return Assign(edited.backend.tf32, enabled); });
}

jitc_error* jitc_options_set_cuda_data_dir(jitc_options* options, const char* path) {
  return Edit(options, [&](CompileOptions& edited) {
    return AssignPath(edited.backend.cuda_data_dir, path);
  });
}

jitc_error* jitc_options_set_ptxas_path(jitc_options* options, const char* path) {
  return Edit(options,
              [&](CompileOptions& edited) { return AssignPath(edited.backend.ptxas_path, path); });
}

jitc_error* jitc_options_set_embed_ir(jitc_options* options, bool enabled) {
  return Edit(options,
              [&](CompileOptions& edited) { return Assign(edited.backend.embed_ir, enabled); });
}

jitc_error* jitc_options_set_export_locations(jitc_options* options, bool enabled) {
  return Edit(options,
              [&](CompileOptions& edited) { return Assign(edited.export_locations, enabled); });
}

jitc_error* jitc_options_set_dump_dir(jitc_options* options, const char* path) {
  return Edit(options, [&](CompileOptions& edited) { return AssignPath(edited.dump_dir, path); });
}

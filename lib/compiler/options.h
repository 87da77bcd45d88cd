#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "artifact/signature.h"
#include "codegen/backend.h"
#include "graph/graph.h"
#include "passes/specialize/specialize.h"
#include "support/status.h"

namespace jitc {

inline constexpr int64_t kMaxAlignment = 4096;

// The maps are keyed by the index of a parameter or result.
struct CompileOptions {
  // Needed for parameters with unknown dimensions; checked for the others.
  std::map<size_t, TensorType> parameter_types;
  // The parameters that are compiled in. A function gives each its value on every call.
  std::map<size_t, std::optional<Literal>> static_values;

  // By parameter and axis: the unknown dimensions that a function compiles for exactly, and the
  // most that others may be.
  std::set<std::pair<size_t, size_t>> specialized_dims;
  std::map<std::pair<size_t, size_t>, int64_t> dim_bounds;
  Variation variation;  // With its dims, `parameter_types` leave those unknown.
  // In bytes. An array that the maps leave out has `default_alignment`, or that of its element.
  int64_t default_alignment = 1;
  std::map<size_t, int64_t> parameter_alignments;
  std::map<size_t, int64_t> result_alignments;

  std::vector<Donation> donations;
  BackendOptions backend;
  bool export_locations = true;
  std::string dump_dir;  // If set, it gets the IR after each pass.
};

// "parameter 0 ('x') is tensor<?xf32>"
std::string DescribeParameter(const Graph& graph, size_t index);
absl::Status CheckParameterType(const Graph& graph, size_t index, const TensorType& given);
absl::Status CheckStaticIndices(const Graph& graph, const CompileOptions& options);

absl::Status CheckDimIndices(const Graph& graph, const CompileOptions& options);

// The types to specialise `graph` for. Every static parameter must have its value.
absl::StatusOr<std::vector<TensorType>> ParameterTypes(const Graph& graph,
                                                       const CompileOptions& options);

absl::StatusOr<Signature> MakeSignature(const Specialized& specialized,
                                        const CompileOptions& options);

// `bytes` must be a power of two, at most kMaxAlignment.
absl::Status CheckAlignment(uint64_t bytes);

}  // namespace jitc

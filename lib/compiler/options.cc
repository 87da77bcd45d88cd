#include "compiler/options.h"

#include <algorithm>
#include <bit>
#include <string>
#include <string_view>

namespace jitc {
namespace {

template <typename T>
absl::Status CheckIndices(const std::map<size_t, T>& entries, size_t count, std::string_view noun) {
  if (entries.empty() || entries.rbegin()->first < count) return absl::OkStatus();
  return InvalidArgument("the options name {0} {1}, but the graph has {2} {0}s", noun,
                         entries.rbegin()->first, count);
}

int64_t ElementAlignment(const TensorType& type) { return SizeOf(RealType(type.dtype)); }

absl::StatusOr<std::vector<int64_t>> Alignments(const std::vector<TensorType>& types,
                                                const std::map<size_t, int64_t>& declared,
                                                int64_t otherwise, std::string_view noun) {
  JITC_RETURN_IF_ERROR(CheckIndices(declared, types.size(), noun));
  JITC_RETURN_IF_ERROR(CheckAlignment(otherwise));
  std::vector<int64_t> alignments;
  for (size_t i = 0; i < types.size(); ++i) {
    const int64_t least = ElementAlignment(types[i]);
    const int64_t bytes = declared.contains(i) ? declared.at(i) : std::max(otherwise, least);
    JITC_RETURN_IF_ERROR(CheckAlignment(bytes));
    if (bytes < least) {
      return InvalidArgument("{} {} ({}) must be aligned to at least {} bytes, not {}", noun, i,
                             ToString(types[i]), least, bytes);
    }
    alignments.push_back(bytes);
  }
  return alignments;
}

absl::Status CheckDonations(const Signature& signature) {
  std::vector<bool> donated(signature.parameters.size());
  std::vector<bool> received(signature.results.size());
  for (const Donation& donation : signature.donations) {
    const size_t parameter = donation.parameter;
    const size_t result = donation.result;
    const auto refuse = [&](const std::string& reason) {
      return InvalidArgument("cannot donate parameter {} to result {}: {}", parameter, result,
                             reason);
    };
    if (parameter >= donated.size() || result >= received.size()) {
      return refuse(fmt::format("the graph has {} parameters and {} results", donated.size(),
                                received.size()));
    }
    if (donated[parameter] || received[result]) return refuse("one of them is in another donation");
    donated[parameter] = received[result] = true;
    const TensorType& from = signature.parameters[parameter];
    const TensorType& to = signature.results[result];
    if (signature.BytesOf(parameter) != signature.BytesOf(donated.size() + result) ||
        from.byte_size() != to.byte_size()) {
      return refuse(fmt::format("{} and {} differ in size", ToString(from), ToString(to)));
    }
  }
  return absl::OkStatus();
}

}  // namespace

std::string DescribeParameter(const Graph& graph, size_t index) {
  const std::string& name = graph.parameter_name(index);
  return fmt::format("parameter {}{} is {}", index, name.empty() ? "" : " ('" + name + "')",
                     ToString(graph.parameters()[index].type()));
}

absl::Status CheckParameterType(const Graph& graph, size_t index, const TensorType& given) {
  const TensorType& declared = graph.parameters()[index].type();
  const auto refuse = [&](const std::string& detail) {
    return InvalidArgument("{}, but was given {}{}", DescribeParameter(graph, index),
                           ToString(given), detail);
  };
  if (given.dtype != declared.dtype || given.rank() != declared.rank()) return refuse("");
  for (int axis = 0; axis < given.rank(); ++axis) {
    if (given.dims[axis] == kUnknownDim)
      return refuse(fmt::format(": dimension {} needs a size", axis));
    if (Compatible(given.dims[axis], declared.dims[axis])) continue;
    return refuse(fmt::format(": dimension {} must be {}", axis, declared.dims[axis]));
  }
  return absl::OkStatus();
}

absl::Status CheckStaticIndices(const Graph& graph, const CompileOptions& options) {
  return CheckIndices(options.static_values, graph.parameters().size(), "parameter");
}

absl::Status CheckDimIndices(const Graph& graph, const CompileOptions& options) {
  std::set<std::pair<size_t, size_t>> named = options.specialized_dims;
  for (const auto& [dim, bound] : options.dim_bounds) named.insert(dim);
  for (const auto& [parameter, axis] : named) {
    JITC_RETURN_IF_ERROR(
        CheckIndices<int>({{parameter, 0}}, graph.parameters().size(), "parameter"));
    if (axis < graph.parameters()[parameter].rank()) continue;
    return InvalidArgument("{}, but the options name its dimension {}",
                           DescribeParameter(graph, parameter), axis);
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<TensorType>> ParameterTypes(const Graph& graph,
                                                       const CompileOptions& options) {
  std::vector<TensorType> types = graph.parameter_types();
  JITC_RETURN_IF_ERROR(CheckIndices(options.parameter_types, types.size(), "parameter"));
  for (const auto& [index, given] : options.parameter_types) {
    if (options.variation.dims.empty())
      JITC_RETURN_IF_ERROR(CheckParameterType(graph, index, given));
    types[index] = given;
  }
  for (const auto& [index, value] : options.static_values) {
    JITC_RETURN_IF_ERROR(CheckParameterType(graph, index, value->type()));
    types[index] = value->type();
  }
  for (size_t i = 0; i < types.size(); ++i) {
    if (!types[i].is_static() && options.variation.dims.empty()) {
      return InvalidArgument("{}, and no shape was given for it{}", DescribeParameter(graph, i),
                             options.dim_bounds.empty()
                                 ? ""
                                 : "; a bound serves only a function, or compiling ahead of time");
    }
  }
  return types;
}

absl::StatusOr<Signature> MakeSignature(const Specialized& specialized,
                                        const CompileOptions& options) {
  Signature signature = {.parameters = specialized.parameters,
                         .results = specialized.results,
                         .donations = options.donations,
                         .shapes = specialized.shapes};
  const auto is_strided = [&](size_t array) { return options.variation.strides.contains(array); };
  const size_t count = signature.parameters.size();
  std::erase_if(signature.donations, [&](const Donation& donation) {
    return options.static_values.contains(donation.parameter) || is_strided(donation.parameter) ||
           is_strided(count + donation.result);
  });
  JITC_ASSIGN_OR_RETURN(signature.parameter_alignments,
                        Alignments(signature.parameters, options.parameter_alignments,
                                   options.default_alignment, "parameter"));
  JITC_ASSIGN_OR_RETURN(signature.result_alignments,
                        Alignments(signature.results, options.result_alignments,
                                   options.default_alignment, "result"));
  for (const auto& [array, pattern] : options.variation.strides) {
    if (array < count) {
      signature.parameter_alignments[array] = ElementAlignment(signature.parameters[array]);
    } else {
      signature.result_alignments[array - count] =
          ElementAlignment(signature.results[array - count]);
    }
  }
  if (!signature.shapes.decided_dims.empty()) signature.result_alignments.back() = sizeof(int64_t);
  JITC_RETURN_IF_ERROR(CheckDonations(signature));
  // The program reads a donated parameter from its result's memory.
  for (const auto [parameter, result] : signature.donations) {
    int64_t& alignment = signature.result_alignments[result];
    alignment = std::max(alignment, ElementAlignment(signature.parameters[parameter]));
  }
  return signature;
}

absl::Status CheckAlignment(uint64_t bytes) {
  if (std::has_single_bit(bytes) && bytes <= kMaxAlignment) return absl::OkStatus();
  return InvalidArgument("an alignment must be a power of two up to {}, not {}", kMaxAlignment,
                         bytes);
}

}  // namespace jitc

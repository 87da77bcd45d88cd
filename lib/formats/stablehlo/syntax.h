// Facts of StableHLO's text syntax that parsing and printing share.
#pragma once

#include <algorithm>
#include <string_view>

#include "graph/attributes.h"

namespace jitc::stablehlo {

// Custom syntax spells some attributes differently: `stablehlo.transpose %x, dims = [1, 0]`.
struct Keyword {
  std::string_view op;
  std::string_view keyword;
  std::string_view attribute;
};

inline constexpr Keyword kKeywords[] = {
    {"stablehlo.broadcast", "sizes", "broadcast_sizes"},
    {"stablehlo.broadcast_in_dim", "dims", "broadcast_dimensions"},
    {"stablehlo.cholesky", "lower", "lower"},
    {"stablehlo.concatenate", "dim", "dimension"},
    {"stablehlo.dynamic_broadcast_in_dim", "dims", "broadcast_dimensions"},
    {"stablehlo.dynamic_iota", "dim", "iota_dimension"},
    {"stablehlo.dynamic_slice", "sizes", "slice_sizes"},
    {"stablehlo.einsum", "config", "einsum_config"},
    {"stablehlo.fft", "type", "fft_type"},
    {"stablehlo.fft", "length", "fft_length"},
    {"stablehlo.get_dimension_size", "dim", "dimension"},
    {"stablehlo.iota", "dim", "iota_dimension"},
    {"stablehlo.pad", "low", "edge_padding_low"},
    {"stablehlo.pad", "high", "edge_padding_high"},
    {"stablehlo.pad", "interior", "interior_padding"},
    {"stablehlo.reverse", "dims", "dimensions"},
    {"stablehlo.rng", "distribution", "rng_distribution"},
    {"stablehlo.rng_bit_generator", "algorithm", "rng_algorithm"},
    {"stablehlo.set_dimension_size", "dim", "dimension"},
    {"stablehlo.transpose", "dims", "permutation"},
    {"stablehlo.unary_einsum", "config", "einsum_config"},
};

// Stands in for the region of a reduce that `applies` one op, and holds that op's name.
inline constexpr std::string_view kAppliedOp = "jitc.applies";

// A sparse value is a dictionary of two vectors: row-major positions, and the elements there.
inline constexpr std::string_view kSparsePositions = "positions";
inline constexpr std::string_view kSparseValues = "values";

// `dot_dimension_numbers = #stablehlo.dot<...>` gathers several attributes.
struct DimensionNumbers {
  std::string_view op;
  std::string_view attribute;
  std::string_view type;
};

inline constexpr DimensionNumbers kDimensionNumbers[] = {
    {"chlo.ragged_dot", "ragged_dot_dimension_numbers", "#chlo.ragged_dot"},
    {"stablehlo.convolution", "dimension_numbers", "#stablehlo.conv"},
    {"stablehlo.dot_general", "dot_dimension_numbers", "#stablehlo.dot"},
    {"stablehlo.dynamic_conv", "dimension_numbers", "#stablehlo.conv"},
    {"stablehlo.dynamic_gather", "dimension_numbers", "#stablehlo.gather"},
    {"stablehlo.gather", "dimension_numbers", "#stablehlo.gather"},
    {"stablehlo.scatter", "scatter_dimension_numbers", "#stablehlo.scatter"},
};

// `kind` is a type without its dialect: ".dot".
inline bool IsDimensionNumbers(std::string_view kind) {
  return std::ranges::any_of(kDimensionNumbers,
                             [&](const DimensionNumbers& row) { return row.type.ends_with(kind); });
}

// Null for an op that has none.
inline const DimensionNumbers* DimensionNumbersOf(std::string_view op) {
  const auto* row = std::ranges::find(kDimensionNumbers, op, &DimensionNumbers::op);
  return row == std::end(kDimensionNumbers) ? nullptr : row;
}

// The three parts of `[b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f]`.
struct LayoutSyntax {
  Attr attr;
  std::string_view separator;
  std::string_view letters;  // For the layout's first two entries.
};

inline constexpr LayoutSyntax kLayoutSyntax[] = {
    {Attr::kInputLayout, "", "bf"},
    {Attr::kKernelLayout, "x", "oi"},
    {Attr::kOutputLayout, "->", "bf"},
};

}  // namespace jitc::stablehlo

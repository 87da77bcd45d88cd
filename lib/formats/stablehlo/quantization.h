// Uniformly quantised types. A graph holds only their stored integers, so an op on the numbers that
// they stand for is read as that op between conversions.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <vector>

#include "graph/builder.h"

namespace jitc::stablehlo {

// A stored integer q stands for (q - zero_point) * scale.
struct Quantization {
  DType expressed = DType::kF32;
  int64_t min = 0;  // The range of q.
  int64_t max = 0;
  std::optional<int64_t> axis;  // If there is one, each position along it has its own parameters.
  std::vector<double> scales;
  std::vector<int64_t> zero_points;

  auto operator<=>(const Quantization&) const = default;
};

absl::Status CheckQuantization(const Quantization& quantization, const TensorType& stored);

Value Dequantize(Builder& b, Value stored, const Quantization& quantization);
Value Quantize(Builder& b, Value x, const Quantization& quantization, DType storage);

}  // namespace jitc::stablehlo

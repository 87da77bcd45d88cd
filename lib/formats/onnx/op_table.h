// The ops that can be read. Each file of ops/ has the rows for one family.
#pragma once

#include <cstdint>
#include <string_view>
#include <variant>

#include "absl/types/span.h"

#include "formats/onnx/call.h"

namespace jitc::onnx {

inline constexpr int64_t kNewestOpset = 29;

enum Precision : uint8_t {
  kAsGiven,
  // f16 and bf16 inputs become f32, and f32 outputs are rounded to the first input's type.
  kWide,
};

struct OpRow {
  std::string_view name;  // After its domain and a dot, unless that is ONNX's own.
  std::variant<Tensor (*)(Call&), Tensors (*)(Call&)> translate;
  Precision precision = kAsGiven;
};

using OpRows = absl::Span<const OpRow>;

OpRows ActivationOps();
OpRows AttentionOps();
OpRows ControlOps();
OpRows ElementwiseOps();
OpRows IndexingOps();
OpRows LayoutOps();
OpRows NormalizationOps();
OpRows ProductOps();
OpRows QuantizationOps();
OpRows RecurrentOps();
OpRows ReductionOps();
OpRows ResizeOps();
OpRows SamplingOps();
OpRows SelectionOps();
OpRows SignalOps();
OpRows SourceOps();
OpRows WindowOps();

// In the order of their names.
std::vector<const OpRow*> AllOps();

}  // namespace jitc::onnx

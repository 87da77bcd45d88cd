// Matrix products in any layout.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "graph/array_ops.h"
#include "test/support/regions.h"
#include "test/support/testing.h"

namespace jitc {

struct ProductTypes {
  DType lhs, rhs, result;
  bool tf32 = false;

  std::string name() const {
    return fmt::format("{} by {} to {}{}", Name(lhs), Name(rhs), Name(result),
                       tf32 ? " as tf32" : "");
  }
};

// One for each way of multiplying and each layout in shared memory.
inline std::vector<ProductTypes> MainProductTypes() {
  using enum DType;
  return {{kF32, kF32, kF32}, {kF64, kF64, kF64},    {kF32, kF32, kF32, true},
          {kF16, kF16, kF32}, {kBF16, kBF16, kBF16}, {kI8, kI8, kI32}};
}

struct ProductShape {
  int64_t batch, m, n, k;
  bool transposes_lhs = false;
  bool transposes_rhs = false;
};

inline GraphPtr ProductGraph(ProductTypes types, ProductShape shape, bool full_precision = false) {
  const auto [batch, m, n, k, transposes_lhs, transposes_rhs] = shape;
  const Attributes attributes = {{Attr::kLhsBatching, Dims{0}},
                                 {Attr::kRhsBatching, Dims{0}},
                                 {Attr::kLhsContracting, Dims{transposes_lhs ? 1 : 2}},
                                 {Attr::kRhsContracting, Dims{transposes_rhs ? 2 : 1}},
                                 {Attr::kDType, types.result},
                                 {Attr::kFullPrecision, full_precision}};
  return MakeGraph(
      {{types.lhs, transposes_lhs ? Dims{batch, k, m} : Dims{batch, m, k}},
       {types.rhs, transposes_rhs ? Dims{batch, n, k} : Dims{batch, k, n}}},
      [&](Builder& b, const Values& x) {
        const auto factor = [&](Value v) {
          return types.lhs == types.rhs ? v : b.Convert(v, types.result);
        };
        return Values{b.Apply(Op::kDotGeneral, {factor(x[0]), factor(x[1])}, attributes)};
      });
}

// Its arrays have the batch first, and the features second or last.
inline GraphPtr ConvolutionGraph(DType dtype, const Dims& input, const Dims& kernel,
                                 Attributes attributes, bool features_last) {
  if (features_last) {
    attributes.Set({Attr::kInputLayout, Dims{0, 3, 1, 2}});
    attributes.Set({Attr::kKernelLayout, Dims{3, 2, 0, 1}});
    attributes.Set({Attr::kOutputLayout, Dims{0, 3, 1, 2}});
  }
  return MakeGraph({{dtype, input}, {dtype, kernel}}, [&](Builder& b, const Values& x) {
    return Values{b.Apply(Op::kConvolution, x, attributes)};
  });
}

inline Attributes PaddedByOne() {
  return {{Attr::kPaddingLow, Dims{1, 1}}, {Attr::kPaddingHigh, Dims{1, 1}}};
}

}  // namespace jitc

// The activations that recurrent ops name, which are ops of their own too.
#pragma once

#include <string_view>

#include "formats/onnx/tensor.h"

namespace jitc::onnx {

struct Activation {
  std::string_view name;
  Tensor (*function)(Tensor x, double alpha, double beta);
  // The defaults of those that it has.
  std::optional<double> alpha, beta;
};

const Activation& ActivationNamed(std::string_view name);

}  // namespace jitc::onnx

// Loops and branches over tensors. Their bodies may use any tensor from outside.
#pragma once

#include "absl/functional/function_ref.h"

#include "formats/onnx/tensor.h"

namespace jitc::onnx {

// The branches' results may differ in their sizes, but not in their ranks.
Tensors Branch(Tensor predicate, absl::FunctionRef<Tensors()> if_true,
               absl::FunctionRef<Tensors()> if_false);

// Each part of the state keeps its shape.
Tensors While(Editor& editor, const Tensors& state,
              absl::FunctionRef<Tensor(const Tensors&)> condition,
              absl::FunctionRef<Tensors(const Tensors&)> body);

// Runs `step` for each number below `count`. A step returns the next state, and then `stacked` more
// tensors. The result is the last state, and then all the steps' values of each of those, stacked.
Tensors ForEach(Editor& editor, Tensor count, const Tensors& state, size_t stacked,
                absl::FunctionRef<Tensors(Tensor number, const Tensors& state)> step);

}  // namespace jitc::onnx

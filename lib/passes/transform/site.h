// One node of the graph that is being transformed, as the rules see it.
#pragma once

#include <optional>

#include "passes/transform/arrays.h"

namespace jitc::transform {

struct Site {
  Builder& b;
  const Node& node;
  // What stands for its operands and results in the new graph.
  Terms x;
  Terms y;

  int64_t Int(Attr key) const { return node.attrs.Int(key); }
  const Dims& Ints(Attr key) const { return node.attrs.Ints(key); }
  // The list `key` of a static op, or what operand `index` of its dynamic form holds.
  Quantities List(Attr key, size_t index) const;

  // The op of the combiner, if that is all that it does.
  std::optional<Op> combiner() const;
  // The same op on other operands.
  Terms On(const Terms& operands) const;
};

// How a window slides along one axis.
struct Window {
  Quantity size = 1;
  Quantity stride = 1;
  Quantity base_dilation = 1;
  Quantity dilation = 1;
  Quantity low;
  Quantity high;
};
using Windows = std::vector<Window>;

// Of a reduce_window, a select_and_scatter or a convolution, static or dynamic.
Windows WindowsOf(const Site& s);
// The window that spreads the `places` results of `w` back over the `length` elements they read.
Window Adjoint(const Window& w, Quantity length, Quantity places);
// The inputs, then the initial values.
Terms ReduceWindows(const Terms& operands, const Windows& windows, GraphPtr combiner);
// `attrs` give all but the windows, whose sizes are ignored.
Term Convolve(Term input, Term kernel, const Windows& windows, const Attributes& attrs);

}  // namespace jitc::transform

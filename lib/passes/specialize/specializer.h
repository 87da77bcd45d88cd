// Builds one specialised graph or region, into which callees are inlined.
#pragma once

#include <deque>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"

#include "graph/size.h"
#include "passes/specialize/padded_builder.h"
#include "passes/specialize/size_values.h"

namespace jitc {

bool NeedsSpecializing(const Graph& graph);

class Specializer {
 public:
  Specializer(const Graph& graph, SizeAlgebra& algebra)
      : p_(graph.name(), algebra), b_(p_.builder()), sizes_(p_) {}

  PaddedBuilder& padded() { return p_; }

  // A parameter that stands for the graph's of that number.
  Value AddParameter(const Graph& graph, size_t index, const TensorType& type);
  Values Inline(const Graph& graph, ValueSpan arguments);

 private:
  // What passes into the regions of a loop or a branch.
  struct Inputs {
    Values arguments;
    std::vector<bool> is_invariant;
    std::vector<Size::Symbol> data;  // Of the arguments' shapes. Each is passed after them.
  };

  // What leaves them.
  struct Outputs {
    std::vector<Shape> shapes;  // In the terms of the graph around them.
    // By result and axis: the sizes that each branch works out for itself. They follow the results,
    // and `shapes` has their bounds.
    std::vector<std::pair<size_t, size_t>> decided;
  };
  struct Region;

  Values Visit(const Node& node, ValueSpan operands);
  bool HasStaticForm(const Node& node, ValueSpan operands);
  Value AsDeclared(std::string_view what, const TensorType& declared, Value actual);
  GraphPtr ScalarRegion(const GraphPtr& region);
  Values ControlFlow(const Node& node, ValueSpan operands);
  void Open(const Graph& graph, const Inputs& inputs, Region& region);
  Outputs OutputsOfBranches(const std::deque<Region>& regions, const Inputs& inputs);
  GraphPtr Close(Region& region, const Inputs& inputs, const Outputs& outputs, bool is_body);
  bool IsFalseAtFirst(const Graph& condition, Inputs inputs);
  Value KnownInside(Value argument, Value parameter, Specializer& inner);

  PaddedBuilder p_;
  Builder& b_;
  SizeValues sizes_;
};

}  // namespace jitc

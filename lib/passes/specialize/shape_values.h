// Small values that follow from constants alone: what shapes are computed with.
#pragma once

#include <optional>

#include "absl/container/flat_hash_map.h"

#include "graph/graph.h"

namespace jitc {

// Evaluates values on demand, each once. Their graphs must outlive it.
class ShapeValues {
 public:
  // Gives a parameter its value.
  void Assume(Value parameter, const Literal& literal) { known_[parameter] = literal; }
  // Nothing if `value` depends on any other parameter, on control flow or on a large array.
  std::optional<Literal> Evaluate(Value value);
  // The elements of an integer value.
  std::optional<Dims> EvaluateInts(Value value);

 private:
  void EvaluateNode(const Node& node);

  absl::flat_hash_map<Value, std::optional<Literal>> known_;
};

}  // namespace jitc

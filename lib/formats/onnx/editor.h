// A builder whose regions are open: one that uses a value from outside captures it. Equal ops are
// added once, so that equal sizes are one value. Errors are thrown.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"

#include "formats/onnx/tensor.h"
#include "graph/builder.h"
#include "passes/specialize/shape_values.h"

namespace jitc::onnx {

class Editor {
 public:
  // Its parameters are its own, and then one for each of `captures`.
  struct Region {
    GraphPtr graph;
    Values captures;
  };
  // What sizes.h finds out about a value, and the f32 that a half was rounded from.
  enum class Fact : uint8_t { kShape, kElements, kUnrounded };

  explicit Editor(std::string name);

  void set_location(const Location& location);
  const Location& location() const { return frames_.back().builder.location(); }

  Value Parameter(const TensorType& type, std::string name = "");
  Value Constant(Literal literal) {
    return Add(Op::kConstant, {}, {{Attr::kValue, std::move(literal)}})[0];
  }
  Values Add(Op op, ValueSpan operands, Attributes attrs = {}, std::vector<GraphPtr> regions = {});
  // Lends the builder, with what stands there for `operands`.
  Values Build(ValueSpan operands, absl::FunctionRef<Values(Builder&, ValueSpan)> build);
  // Makes `body` add to a region instead. It may add parameters before it captures anything.
  Region BuildRegion(absl::FunctionRef<Values()> body);
  bool is_in_region() const { return frames_.size() > 1; }
  GraphPtr Finish(ValueSpan results);

  // If it is small, and follows from constants alone.
  std::optional<Literal> Evaluate(Value value);
  // The value that a region's parameter has captured, or else `value`.
  Value Origin(Value value) const;

  // A fact lasts as long as the region in which it was noted.
  const Tensors* Recall(Fact fact, Value value) const;
  const Tensors& Note(Fact fact, Value value, Tensors tensors);

  // A new number for each source of random bits.
  int64_t NextStream() { return stream_count_++; }

  // While this is positive, ops are added only to find their shapes.
  int rehearsals = 0;

 private:
  struct Frame {
    Builder builder;
    absl::flat_hash_map<size_t, std::vector<const Node*>> nodes;  // By their hashes.
    absl::flat_hash_map<Value, Value> captured;
    Values captures;
    absl::flat_hash_map<std::pair<Fact, Value>, Tensors> facts;
  };

  Value Local(Value value, size_t depth);

  std::deque<Frame> frames_;
  std::vector<GraphPtr> finished_;  // The maps below refer to their values.
  absl::flat_hash_map<Value, Value> origins_;
  ShapeValues literals_;
  int64_t node_count_ = 0;
  int64_t stream_count_ = 0;
};

}  // namespace jitc::onnx

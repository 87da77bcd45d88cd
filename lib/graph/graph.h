// The graph: immutable SSA with closed regions. Only Builder makes one.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/types/span.h"

#include "artifact/types.h"
#include "graph/attributes.h"
#include "graph/op.h"
#include "support/status.h"

namespace jitc {

struct Node;
class Graph;
using GraphPtr = std::shared_ptr<const Graph>;

// The limit on Graph::nesting_depth(). A call nests as any other region does.
inline constexpr int kMaxNestingDepth = 128;

// One result of a node. A builder that has failed returns null values.
struct Value {
  const Node* node = nullptr;
  int32_t index = 0;

  explicit operator bool() const { return node != nullptr; }
  // A null value reads as an f32 scalar, so that code can build on and check once.
  const TensorType& type() const;
  DType dtype() const { return type().dtype; }
  const Dims& dims() const { return type().dims; }
  int rank() const { return type().rank(); }
  // Dense within its graph: below Graph::value_count().
  int id() const;
  // The defining node if it is an `op`, otherwise null.
  const Node* DefinedBy(Op op) const;

  bool operator==(const Value&) const = default;
  template <typename H>
  friend H AbslHashValue(H h, const Value& value) {
    return H::combine(std::move(h), value.node, value.index);
  }
};

using Values = absl::InlinedVector<Value, 3>;
using ValueSpan = absl::Span<const Value>;

struct Node {
  Op op;
  int32_t id;              // The position in Graph::nodes().
  int32_t first_value_id;  // The id of result 0; the others follow.
  Values operands;
  absl::InlinedVector<TensorType, 1> types;  // One per result.
  Attributes attrs;
  std::vector<GraphPtr> regions;
  Location location;

  Value operand(int i) const { return operands[i]; }
  Value result(int i) const { return {this, i}; }
  int result_count() const { return static_cast<int>(types.size()); }
  const OpInfo& info() const { return Info(op); }

  // Result 0 never stands in for the others: in every build, asking for the sole result of a node
  // that has none or several, or for dimensions that its results do not share, throws
  // std::logic_error, which the API reports as an internal error.
  Value result() const;
  const TensorType& type() const { return result().type(); }
  const Dims& dims() const;
  int rank() const { return static_cast<int>(dims().size()); }
};

inline int Value::id() const { return node->first_value_id + index; }
inline const Node* Value::DefinedBy(Op op) const {
  return node != nullptr && node->op == op ? node : nullptr;
}

class Graph {
 public:
  // In topological order, parameters included.
  const std::deque<Node>& nodes() const { return nodes_; }
  const Values& parameters() const { return parameters_; }
  const Values& results() const { return results_; }
  int value_count() const { return value_count_; }
  std::vector<TensorType> parameter_types() const;
  std::vector<TensorType> result_types() const;

  // Names are for people: they take no part in hashing or equality. Any may be empty.
  const std::string& name() const { return name_; }
  const std::string& parameter_name(int i) const { return parameter_names_[i]; }

  // Equal for graphs that are StructurallyEqual. Computed once, when the graph is finished.
  size_t structural_hash() const { return structural_hash_; }
  // The number of nodes with every region expanded where it is used; saturates.
  int64_t expanded_size() const { return expanded_size_; }
  // 1 for a graph without regions. The builder bounds it, so passes may recurse into regions.
  int nesting_depth() const { return nesting_depth_; }

 private:
  friend class Builder;

  std::deque<Node> nodes_;
  Values parameters_;
  Values results_;
  int value_count_ = 0;
  std::string name_;
  std::vector<std::string> parameter_names_;
  size_t structural_hash_ = 0;
  int64_t expanded_size_ = 0;
  int nesting_depth_ = 1;
};

// The same ops, attributes and types, connected alike. Names and locations are ignored.
bool StructurallyEqual(const Graph& a, const Graph& b);

}  // namespace jitc

#include "graph/graph.h"

#include <stdexcept>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"

namespace jitc {
namespace {

std::vector<TensorType> TypesOf(ValueSpan values) {
  std::vector<TensorType> types;
  types.reserve(values.size());
  for (Value value : values) types.push_back(value.type());
  return types;
}

bool SameIds(ValueSpan a, ValueSpan b) {
  return absl::c_equal(a, b, [](Value x, Value y) { return x.id() == y.id(); });
}

class GraphComparison {
 public:
  bool Equal(const Graph& a, const Graph& b) {
    if (&a == &b) return true;
    if (a.structural_hash() != b.structural_hash()) return false;
    // The first difference ends the comparison, so a pair that was met before is equal.
    if (a.nesting_depth() > 1 && !compared_.insert({&a, &b}).second) return true;
    return SameIds(a.results(), b.results()) &&
           absl::c_equal(a.nodes(), b.nodes(),
                         [this](const Node& x, const Node& y) { return Equal(x, y); });
  }

 private:
  bool Equal(const Node& a, const Node& b) {
    return a.op == b.op && SameIds(a.operands, b.operands) && a.types == b.types &&
           a.attrs == b.attrs &&
           absl::c_equal(a.regions, b.regions,
                         [this](const GraphPtr& x, const GraphPtr& y) { return Equal(*x, *y); });
  }

  absl::flat_hash_set<std::pair<const Graph*, const Graph*>> compared_;
};

}  // namespace

const TensorType& Value::type() const {
  if (node != nullptr) return node->types[index];
  static const TensorType kScalar = {};
  return kScalar;
}

Value Node::result() const {
  if (types.size() == 1) return result(0);
  throw std::logic_error(fmt::format("this {} has {} results, not one", Name(op), types.size()));
}

const Dims& Node::dims() const {
  const auto differ = [](const TensorType& a, const TensorType& b) { return a.dims != b.dims; };
  if (!types.empty() && absl::c_adjacent_find(types, differ) == types.end()) return types[0].dims;
  throw std::logic_error(fmt::format("the results of this {} have no one shape", Name(op)));
}

std::vector<TensorType> Graph::parameter_types() const { return TypesOf(parameters_); }
std::vector<TensorType> Graph::result_types() const { return TypesOf(results_); }

bool StructurallyEqual(const Graph& a, const Graph& b) { return GraphComparison().Equal(a, b); }

}  // namespace jitc

/// Graphs and their values. As in C, an op's error stays in its graph, and Finish() throws it.
#ifndef JITC_CPP_GRAPH_HPP_
#define JITC_CPP_GRAPH_HPP_

#include <string>
#include <string_view>
#include <vector>

#include "jitc/cpp/handle.hpp"

namespace jitc {
inline namespace cpp {

/// Borrowed from its graph.
struct Value {
  Type type() const { return Type::Of(jitc_value_type(handle)); }
  void NameDimension(int64_t axis, const std::string& name) const {
    jitc_graph_name_dimension(graph, handle, axis, name.c_str());
  }

  jitc_graph* graph = nullptr;
  jitc_value* handle = nullptr;
};

using Values = List<Value>;

/// Borrowed from its graph.
struct Attributes {
  Attributes Int(jitc_attribute key, int64_t value) const {
    jitc_attributes_set_int(handle, key, value);
    return *this;
  }
  Attributes Ints(jitc_attribute key, Dims values) const {
    jitc_attributes_set_ints(handle, key, values.data(), values.size());
    return *this;
  }
  Attributes Text(jitc_attribute key, const std::string& text) const {
    jitc_attributes_set_text(handle, key, text.c_str());
    return *this;
  }

  jitc_attributes* handle = nullptr;
};

namespace detail {

inline std::vector<jitc_value*> Handles(Values values) {
  return Map(values, [](Value value) { return value.handle; });
}

/// `add` receives the place for `count` results.
template <typename Add>
std::vector<Value> Results(jitc_graph* graph, size_t count, Add add) {
  std::vector<jitc_value*> handles(count);
  add(handles.data());
  return Map<jitc_value*>(handles, [graph](jitc_value* handle) { return Value{graph, handle}; });
}

inline jitc_graph* GraphOf(Values values) {
  Require(values.size() > 0, "the op needs an operand");
  return values.data()->graph;
}

}  // namespace detail

/// Named arrays for Graph::Bind().
class Weights : public Handle<jitc_weights, jitc_weights_release> {
 public:
  Weights() : Handle(Make(jitc_weights_create)) {}

  Weights& Add(const std::string& name, jitc_dtype dtype, Dims dims, const void* data,
               size_t size) {
    Check(jitc_weights_add(get(), name.c_str(), dtype, dims.data(), dims.size(), data, size));
    return *this;
  }
  template <typename T>
  Weights& Add(const std::string& name, Dims dims, List<T> elements) {
    return Add(name, DTypeOf<T>(), dims, elements.data(), elements.size() * sizeof(T));
  }
  /// Nothing may write to the safetensors file while anything that was made from it is in use.
  Weights& MapFile(const std::string& path) {
    Check(jitc_weights_map_file(get(), path.c_str()));
    return *this;
  }
};

/// Along one axis: which of how many equal tiles a partition holds.
struct Tile {
  int64_t position;
  int64_t count;
};

class Graph : public Handle<jitc_graph, jitc_graph_release> {
 public:
  using Handle::Handle;
  explicit Graph(const std::string& name = "") : Handle(jitc_graph_create(name.c_str())) {}
  /// Reads StableHLO or ONNX.
  static Graph Parse(std::string_view source, const char* file_name = nullptr) {
    return Graph(Make(jitc_graph_parse, source.data(), source.size(), file_name));
  }
  /// The same from a file, with an ONNX model's external data.
  static Graph Load(const std::string& path) { return Graph(Make(jitc_graph_load, path.c_str())); }

  static Graph ParsePartitioned(std::string_view source, size_t replicas, size_t partitions,
                                const char* file_name = nullptr) {
    return Graph(Make(jitc_graph_parse_partitioned, source.data(), source.size(), file_name,
                      replicas, partitions));
  }

  /// Starts a callee, a branch, or a loop's condition or body, which may Use() this graph's values.
  Graph Nested(const std::string& name = "") {
    return Graph(jitc_graph_create_nested(get(), name.c_str()));
  }
  /// A value of a graph that this one is nested in. Ops on the result are added to this graph.
  Value Use(Value outer) { return {get(), outer.handle}; }

  /// This graph, without the parameters that have a weight of their name.
  Graph Bind(const Weights& weights) const {
    return Graph(Make(jitc_graph_bind_weights, get(), weights.get(), nullptr, size_t{0}));
  }
  /// The same, but `inputs` stay, and every other parameter that has a name needs a weight.
  Graph Bind(const Weights& weights, List<std::string> inputs) const {
    auto names = detail::Map(inputs, [](const std::string& name) { return name.c_str(); });
    names.push_back(nullptr);  // An empty list must not be NULL.
    return Graph(Make(jitc_graph_bind_weights, get(), weights.get(), names.data(), inputs.size()));
  }

  Value Parameter(const std::string& name, jitc_dtype dtype, Dims dims = {}) {
    return {get(), jitc_graph_add_parameter(get(), name.c_str(), dtype, dims.data(), dims.size())};
  }
  Value Constant(jitc_dtype dtype, Dims dims, const void* data, size_t size) {
    return {get(), jitc_op_constant(get(), dtype, dims.data(), dims.size(), data, size)};
  }
  template <typename T>
  Value Constant(Dims dims, List<T> elements) {
    return Constant(DTypeOf<T>(), dims, elements.data(), elements.size() * sizeof(T));
  }
  Value Scalar(jitc_dtype dtype, double value) {
    return {get(), jitc_op_scalar(get(), dtype, value)};
  }
  Value ScalarInt(jitc_dtype dtype, int64_t value) {
    return {get(), jitc_op_scalar_int(get(), dtype, value)};
  }
  Value Iota(jitc_dtype dtype, Dims dims, int64_t dimension) {
    return {get(), jitc_op_iota(get(), dtype, dims.data(), dims.size(), dimension)};
  }

  std::vector<Value> Call(const Graph& callee, Values arguments) {
    const size_t count = jitc_graph_result_count(callee.get());
    return detail::Results(get(), count, [&](jitc_value** out) {
      jitc_op_call(get(), callee.get(), detail::Handles(arguments).data(), arguments.size(), out,
                   count);
    });
  }
  std::vector<Value> CustomCall(const std::string& name, Values operands, List<Type> results,
                                std::string_view config = {}) {
    detail::TypeLists types;
    for (const Type& type : results) types.Add(type);
    return detail::Results(get(), results.size(), [&](jitc_value** out) {
      jitc_op_custom_call(get(), name.c_str(), detail::Handles(operands).data(), operands.size(),
                          config.data(), config.size(), types.dtypes.data(), types.ranks.data(),
                          types.dims.data(), out, results.size());
    });
  }
  /// Any op, by its name.
  std::vector<Value> Add(const std::string& name, Values operands, size_t result_count,
                         Attributes attributes = {}, List<const Graph*> regions = {}) {
    const auto graphs = detail::Map(regions, [](const Graph* region) { return region->get(); });
    return detail::Results(get(), result_count, [&](jitc_value** out) {
      jitc_graph_add_op(get(), name.c_str(), detail::Handles(operands).data(), operands.size(),
                        attributes.handle, graphs.data(), graphs.size(), out, result_count);
    });
  }

  Attributes NewAttributes() { return {jitc_graph_add_attributes(get())}; }
  void SetLocation(const char* file, int32_t line, int32_t column = 0) {
    jitc_graph_set_location(get(), file, line, column);
  }
  void Check() const { cpp::Check(jitc_graph_check(get())); }
  void Finish(Values results) {
    cpp::Check(jitc_graph_finish(get(), detail::Handles(results).data(), results.size()));
  }

  std::vector<Type> parameter_types() const {
    return detail::Types(get(), jitc_graph_parameter_count(get()), jitc_graph_parameter_type);
  }
  std::vector<Type> result_types() const {
    return detail::Types(get(), jitc_graph_result_count(get()), jitc_graph_result_type);
  }
  const char* parameter_name(size_t index) const { return jitc_graph_parameter_name(get(), index); }
  const char* result_name(size_t index) const { return jitc_graph_result_name(get(), index); }
  /// An index, or -1.
  int64_t FindParameter(const std::string& name) const {
    return jitc_graph_find_parameter(get(), name.c_str());
  }
  int64_t FindResult(const std::string& name) const {
    return jitc_graph_find_result(get(), name.c_str());
  }
  std::string Print() const { return detail::Bytes(jitc_graph_print, get()).str(); }

  Tile ParameterTile(size_t index, size_t partition, size_t axis) const {
    return TileOf(jitc_graph_parameter_tiling(get(), index), partition, axis);
  }
  Tile ResultTile(size_t index, size_t partition, size_t axis) const {
    return TileOf(jitc_graph_result_tiling(get(), index), partition, axis);
  }

 private:
  static Tile TileOf(const jitc_tiling* tiling, size_t partition, size_t axis) {
    return {jitc_tiling_position(tiling, partition, axis), jitc_tiling_count(tiling, axis)};
  }
};

}  // namespace cpp
}  // namespace jitc

#endif  // JITC_CPP_GRAPH_HPP_

/// The ops of ops.h and array_ops.h.
#ifndef JITC_CPP_OPS_HPP_
#define JITC_CPP_OPS_HPP_

#include <string>
#include <vector>

#include "jitc/cpp/graph.hpp"

namespace jitc {
inline namespace cpp {

namespace detail {

inline jitc_value* Lower(Value value) { return value.handle; }
inline const jitc_attributes* Lower(Attributes attributes) { return attributes.handle; }
inline const jitc_graph* Lower(const Graph& region) { return region.get(); }
template <typename T>
T Lower(const T& plain) {
  return plain;
}

/// Calls the C function of an op whose first operand is `x`.
template <typename Add, typename... Rest>
Value Apply(Add add, Value x, const Rest&... rest) {
  return {x.graph, add(x.graph, x.handle, Lower(rest)...)};
}

/// The same for an op with two lists of operands, and as many results as each has.
template <typename Add, typename... Rest>
std::vector<Value> ApplyToLists(Add add, Values first, Values second, const Rest&... rest) {
  Require(first.size() == second.size(), "the lists of operands differ in length");
  return Results(GraphOf(first), first.size(), [&](jitc_value** out) {
    add(GraphOf(first), Handles(first).data(), Handles(second).data(), first.size(), Lower(rest)...,
        out);
  });
}

/// A list that the C API takes without its length, or NULL if it is empty.
inline const int64_t* Sized(Dims list, size_t size) {
  Require(list.size() == size || list.size() == 0, "the lists of dimensions differ in length");
  return list.size() > 0 ? list.data() : nullptr;
}

}  // namespace detail

inline Value Convert(Value x, jitc_dtype dtype) { return detail::Apply(jitc_op_convert, x, dtype); }
inline Value Bitcast(Value x, jitc_dtype dtype) { return detail::Apply(jitc_op_bitcast, x, dtype); }
inline Value ReducePrecision(Value x, int32_t exponent_bits, int32_t mantissa_bits) {
  return detail::Apply(jitc_op_reduce_precision, x, exponent_bits, mantissa_bits);
}
inline Value FullLike(Value like, double value) {
  return detail::Apply(jitc_op_full_like, like, value);
}
inline Value GetDimensionSize(Value x, int64_t dimension) {
  return detail::Apply(jitc_op_get_dimension_size, x, dimension);
}

// As in NumPy.

inline Value Matmul(Value lhs, Value rhs) { return detail::Apply(jitc_op_matmul, lhs, rhs); }
inline Value Sum(Value x, Dims axes, bool keep_dims = false) {
  return detail::Apply(jitc_op_sum, x, axes.data(), axes.size(), keep_dims);
}
inline Value Product(Value x, Dims axes, bool keep_dims = false) {
  return detail::Apply(jitc_op_product, x, axes.data(), axes.size(), keep_dims);
}
inline Value Max(Value x, Dims axes, bool keep_dims = false) {
  return detail::Apply(jitc_op_max, x, axes.data(), axes.size(), keep_dims);
}
inline Value Min(Value x, Dims axes, bool keep_dims = false) {
  return detail::Apply(jitc_op_min, x, axes.data(), axes.size(), keep_dims);
}
inline Value Mean(Value x, Dims axes, bool keep_dims = false) {
  return detail::Apply(jitc_op_mean, x, axes.data(), axes.size(), keep_dims);
}
inline Value Variance(Value x, Dims axes, bool keep_dims = false, int64_t correction = 0) {
  return detail::Apply(jitc_op_variance, x, axes.data(), axes.size(), keep_dims, correction);
}
inline Value Argmax(Value x, int64_t axis, bool keep_dims = false,
                    jitc_dtype index_type = JITC_I32) {
  return detail::Apply(jitc_op_argmax, x, axis, keep_dims, index_type);
}
inline Value Argmin(Value x, int64_t axis, bool keep_dims = false,
                    jitc_dtype index_type = JITC_I32) {
  return detail::Apply(jitc_op_argmin, x, axis, keep_dims, index_type);
}
inline Value Cumsum(Value x, int64_t axis, bool reverse = false) {
  return detail::Apply(jitc_op_cumsum, x, axis, reverse);
}
inline Value Cumprod(Value x, int64_t axis, bool reverse = false) {
  return detail::Apply(jitc_op_cumprod, x, axis, reverse);
}
inline Value Cummax(Value x, int64_t axis, bool reverse = false) {
  return detail::Apply(jitc_op_cummax, x, axis, reverse);
}
inline Value Cummin(Value x, int64_t axis, bool reverse = false) {
  return detail::Apply(jitc_op_cummin, x, axis, reverse);
}
inline Value Take(Value x, Value indices, int64_t axis = 0) {
  return detail::Apply(jitc_op_take, x, indices, axis);
}
inline Value PadBorder(Value x, jitc_border border, Dims low, Dims high) {
  return detail::Apply(jitc_op_pad_border, x, border, low.data(), detail::Sized(high, low.size()),
                       low.size());
}
inline Value Einsum(const std::string& equation, Values operands) {
  jitc_graph* g = detail::GraphOf(operands);
  return {g,
          jitc_op_einsum(g, equation.c_str(), detail::Handles(operands).data(), operands.size())};
}
inline Value Softmax(Value x, int64_t axis = -1) { return detail::Apply(jitc_op_softmax, x, axis); }
inline Value LayerNorm(Value x, Dims axes, Value scale = {}, Value bias = {},
                       double epsilon = 1e-5) {
  return detail::Apply(jitc_op_layer_norm, x, axes.data(), axes.size(), scale, bias, epsilon);
}
inline std::vector<Value> BroadcastTogether(Values values) {
  jitc_graph* g = detail::GraphOf(values);
  return detail::Results(g, values.size(), [&](jitc_value** out) {
    jitc_op_broadcast_together(g, detail::Handles(values).data(), values.size(), out);
  });
}

// Data movement.

inline Value Concatenate(Values parts, int64_t dimension) {
  jitc_graph* g = detail::GraphOf(parts);
  return {g, jitc_op_concatenate(g, detail::Handles(parts).data(), parts.size(), dimension)};
}
inline Value BroadcastInDim(Value x, Dims dims, Dims positions) {
  return detail::Apply(jitc_op_broadcast_in_dim, x, dims.data(), dims.size(), positions.data(),
                       positions.size());
}
inline Value DynamicSlice(Value x, Values starts, Dims sizes) {
  return detail::Apply(jitc_op_dynamic_slice, x, detail::Handles(starts).data(),
                       detail::Sized(sizes, starts.size()), starts.size());
}
inline Value DynamicUpdateSlice(Value x, Value update, Values starts) {
  return detail::Apply(jitc_op_dynamic_update_slice, x, update, detail::Handles(starts).data(),
                       starts.size());
}
inline Value Gather(Value x, Value indices, Attributes attributes) {
  return detail::Apply(jitc_op_gather, x, indices, attributes);
}
inline Value Pad(Value x, Value padding, Dims low, Dims high, Dims interior = {}) {
  return detail::Apply(jitc_op_pad, x, padding, low.data(), detail::Sized(high, low.size()),
                       detail::Sized(interior, low.size()), low.size());
}
inline Value Reshape(Value x, Dims dims) {
  return detail::Apply(jitc_op_reshape, x, dims.data(), dims.size());
}
inline Value Reverse(Value x, Dims dimensions) {
  return detail::Apply(jitc_op_reverse, x, dimensions.data(), dimensions.size());
}
inline Value Slice(Value x, Dims starts, Dims limits, Dims strides = {}) {
  return detail::Apply(jitc_op_slice, x, starts.data(), detail::Sized(limits, starts.size()),
                       detail::Sized(strides, starts.size()), starts.size());
}
inline Value Transpose(Value x, Dims permutation) {
  return detail::Apply(jitc_op_transpose, x, permutation.data(), permutation.size());
}

// Ops that combine elements.

inline std::vector<Value> Reduce(Values inputs, Values inits, Dims dimensions,
                                 const Graph& combiner) {
  return detail::ApplyToLists(jitc_op_reduce, inputs, inits, dimensions.data(), dimensions.size(),
                              combiner);
}
inline std::vector<Value> ReduceWindow(Values inputs, Values inits, Attributes attributes,
                                       const Graph& combiner) {
  return detail::ApplyToLists(jitc_op_reduce_window, inputs, inits, attributes, combiner);
}
inline std::vector<Value> Scan(Values inputs, Values inits, int64_t dimension, bool reverse,
                               const Graph& combiner) {
  return detail::ApplyToLists(jitc_op_scan, inputs, inits, dimension, reverse, combiner);
}
inline std::vector<Value> Scatter(Values inputs, Values updates, Value indices,
                                  Attributes attributes, const Graph& combiner) {
  return detail::ApplyToLists(jitc_op_scatter, inputs, updates, indices, attributes, combiner);
}
inline std::vector<Value> Sort(Values inputs, int64_t dimension, const Graph& less) {
  jitc_graph* g = detail::GraphOf(inputs);
  return detail::Results(g, inputs.size(), [&](jitc_value** out) {
    jitc_op_sort(g, detail::Handles(inputs).data(), inputs.size(), dimension, less.get(), out);
  });
}
/// The values, then their indices.
inline std::vector<Value> TopK(Value x, int64_t k) {
  return detail::Results(
      x.graph, 2, [&](jitc_value** out) { jitc_op_top_k(x.graph, x.handle, k, out, out + 1); });
}
inline Value SelectAndScatter(Value x, Value source, Value init, Attributes attributes,
                              const Graph& select, const Graph& combiner) {
  return detail::Apply(jitc_op_select_and_scatter, x, source, init, attributes, select, combiner);
}
inline Value DotGeneral(Value lhs, Value rhs, Attributes attributes) {
  return detail::Apply(jitc_op_dot_general, lhs, rhs, attributes);
}
inline Value Convolution(Value input, Value kernel, Attributes attributes) {
  return detail::Apply(jitc_op_convolution, input, kernel, attributes);
}

// Linear algebra, transforms and random bits.

inline Value Cholesky(Value a, bool lower) { return detail::Apply(jitc_op_cholesky, a, lower); }
inline Value TriangularSolve(Value a, Value b, bool left_side, bool lower,
                             bool unit_diagonal = false, jitc_transpose op = JITC_NO_TRANSPOSE) {
  return detail::Apply(jitc_op_triangular_solve, a, b, left_side, lower, unit_diagonal, op);
}
inline Value Fft(Value x, jitc_fft_type type, Dims lengths) {
  return detail::Apply(jitc_op_fft, x, type, lengths.data(), lengths.size());
}
/// The next state, then the bits.
inline std::vector<Value> RngBitGenerator(jitc_rng_algorithm algorithm, Value state,
                                          jitc_dtype dtype, Dims dims) {
  return detail::Results(state.graph, 2, [&](jitc_value** out) {
    jitc_op_rng_bit_generator(state.graph, algorithm, state.handle, dtype, dims.data(), dims.size(),
                              out, out + 1);
  });
}

// Control flow.

inline std::vector<Value> Case(Value index, List<const Graph*> branches, Values arguments) {
  const auto graphs = detail::Map(branches, [](const Graph* branch) { return branch->get(); });
  const size_t count = graphs.empty() ? 0 : jitc_graph_result_count(graphs[0]);
  return detail::Results(index.graph, count, [&](jitc_value** out) {
    jitc_op_case(index.graph, index.handle, graphs.data(), graphs.size(),
                 detail::Handles(arguments).data(), arguments.size(), out, count);
  });
}
inline std::vector<Value> If(Value predicate, const Graph& on_true, const Graph& on_false,
                             Values arguments) {
  const size_t count = jitc_graph_result_count(on_true.get());
  return detail::Results(predicate.graph, count, [&](jitc_value** out) {
    jitc_op_if(predicate.graph, predicate.handle, on_true.get(), on_false.get(),
               detail::Handles(arguments).data(), arguments.size(), out, count);
  });
}
inline Value Map(const Graph& function, Values inputs) {
  jitc_graph* g = detail::GraphOf(inputs);
  return {g, jitc_op_map(g, function.get(), detail::Handles(inputs).data(), inputs.size())};
}
inline std::vector<Value> While(const Graph& condition, const Graph& body, Values state) {
  jitc_graph* g = detail::GraphOf(state);
  return detail::Results(g, state.size(), [&](jitc_value** out) {
    jitc_op_while(g, condition.get(), body.get(), detail::Handles(state).data(), state.size(), out);
  });
}
inline std::vector<Value> BoundedWhile(const Graph& condition, const Graph& body, int64_t limit,
                                       Values state) {
  jitc_graph* g = detail::GraphOf(state);
  return detail::Results(g, state.size(), [&](jitc_value** out) {
    jitc_op_bounded_while(g, condition.get(), body.get(), limit, detail::Handles(state).data(),
                          state.size(), out);
  });
}

}  // namespace cpp
}  // namespace jitc

#endif  // JITC_CPP_OPS_HPP_

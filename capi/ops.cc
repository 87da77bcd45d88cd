#include <cstddef>
#include <optional>
#include <vector>

#include "capi/editor.h"

using namespace jitc;
using namespace jitc::capi;

namespace {

absl::StatusOr<Literal> ToLiteral(const TensorType& type, const void* data, size_t size) {
  if (!type.is_static()) return InvalidArgument("{} has an unknown dimension", ToString(type));
  if (size != type.byte_size() && size != SizeOf(type.dtype)) {
    return InvalidArgument("{} takes {} bytes, or {} for one element, but was given {}",
                           ToString(type), type.byte_size(), SizeOf(type.dtype), size);
  }
  const auto* bytes = static_cast<const std::byte*>(data);
  return Literal(type, {bytes, bytes + size});
}

}  // namespace

void jitc_graph_add_op(jitc_graph* graph, const char* name, jitc_value* const* operands,
                       size_t operand_count, const jitc_attributes* attributes,
                       const jitc_graph* const* regions, size_t region_count,
                       jitc_value** out_results, size_t result_count) {
  AddValues(graph, __func__, out_results, result_count, [&](Editor& e) {
    if (!e.Require(name, 1, "`name`")) return Values();
    const std::optional<Op> op = OpNamed(name);
    if (!op || op == Op::kParameter || op == Op::kConstant) {
      e.Fail(InvalidArgument("'{}' is not an op that can be added by name", name));
      return Values();
    }
    const Values values = e.Operands(operands, operand_count);
    if (op == Op::kCall || op == Op::kCase || op == Op::kIf || op == Op::kWhile) {
      return e.AddControlFlow(*op, values, {regions, region_count}, e.Attrs(attributes));
    }
    return e.Add(*op, values, e.Attrs(attributes), e.Regions(regions, region_count));
  });
}

jitc_value* jitc_op_constant(jitc_graph* graph, jitc_dtype dtype, const int64_t* dims, size_t rank,
                             const void* data, size_t size) {
  return AddValue(graph, __func__, [&](Editor& e) {
    const TensorType type = e.Type(dtype, dims, rank);
    if (!e.Require(data, size, "`data`")) return Value();
    const Literal literal = e.Checked(ToLiteral(type, data, size));
    return e.ok() ? e.builder().Constant(literal) : Value();
  });
}

jitc_value* jitc_op_scalar(jitc_graph* graph, jitc_dtype dtype, double value) {
  return AddValue(graph, __func__,
                  [&](Editor& e) { return e.builder().Splat({e.ElementType(dtype)}, value); });
}

jitc_value* jitc_op_scalar_int(jitc_graph* graph, jitc_dtype dtype, int64_t value) {
  return AddValue(graph, __func__,
                  [&](Editor& e) { return e.builder().SplatInt({e.ElementType(dtype)}, value); });
}

jitc_value* jitc_op_iota(jitc_graph* graph, jitc_dtype dtype, const int64_t* dims, size_t rank,
                         int64_t dimension) {
  return AddValue(graph, __func__, [&](Editor& e) {
    return e.builder().Iota(e.Type(dtype, dims, rank), dimension);
  });
}

jitc_value* jitc_op_get_dimension_size(jitc_graph* graph, jitc_value* x, int64_t dimension) {
  return AddValue(graph, __func__, [&](Editor& e) {
    return e.Apply(Op::kGetDimensionSize, {e.Operand(x)}, {{Attr::kDimension, dimension}});
  });
}

jitc_value* jitc_op_broadcast_in_dim(jitc_graph* graph, jitc_value* x, const int64_t* dims,
                                     size_t rank, const int64_t* positions, size_t position_count) {
  return AddValue(graph, __func__, [&](Editor& e) {
    return e.builder().BroadcastInDim(e.Operand(x), e.List(dims, rank),
                                      e.List(positions, position_count));
  });
}

jitc_value* jitc_op_concatenate(jitc_graph* graph, jitc_value* const* parts, size_t count,
                                int64_t dimension) {
  return AddValue(graph, __func__, [&](Editor& e) {
    return e.builder().Concatenate(e.Operands(parts, count), dimension);
  });
}

jitc_value* jitc_op_dynamic_slice(jitc_graph* graph, jitc_value* x, jitc_value* const* starts,
                                  const int64_t* sizes, size_t rank) {
  return AddValue(graph, __func__, [&](Editor& e) {
    const DimSpan shape = e.List(sizes, rank);
    return e.builder().DynamicSlice(e.Operand(x), e.Operands(starts, rank), shape);
  });
}

jitc_value* jitc_op_dynamic_update_slice(jitc_graph* graph, jitc_value* x, jitc_value* update,
                                         jitc_value* const* starts, size_t rank) {
  return AddValue(graph, __func__, [&](Editor& e) {
    return e.builder().DynamicUpdateSlice(e.Operand(x), e.Operand(update),
                                          e.Operands(starts, rank));
  });
}

jitc_value* jitc_op_gather(jitc_graph* graph, jitc_value* x, jitc_value* indices,
                           const jitc_attributes* attributes) {
  return AddValue(graph, __func__, [&](Editor& e) {
    return e.Apply(Op::kGather, {e.Operand(x), e.Operand(indices)}, e.Attrs(attributes));
  });
}

jitc_value* jitc_op_pad(jitc_graph* graph, jitc_value* x, jitc_value* padding, const int64_t* low,
                        const int64_t* high, const int64_t* interior, size_t rank) {
  return AddValue(graph, __func__, [&](Editor& e) {
    return e.builder().Pad(e.Operand(x), e.Operand(padding), e.List(low, rank), e.List(high, rank),
                           e.List(interior, interior ? rank : 0));
  });
}

jitc_value* jitc_op_reshape(jitc_graph* graph, jitc_value* x, const int64_t* dims, size_t rank) {
  return AddValue(graph, __func__,
                  [&](Editor& e) { return e.builder().Reshape(e.Operand(x), e.List(dims, rank)); });
}

jitc_value* jitc_op_reverse(jitc_graph* graph, jitc_value* x, const int64_t* dimensions,
                            size_t count) {
  return AddValue(graph, __func__, [&](Editor& e) {
    return e.builder().Reverse(e.Operand(x), e.List(dimensions, count));
  });
}

jitc_value* jitc_op_slice(jitc_graph* graph, jitc_value* x, const int64_t* starts,
                          const int64_t* limits, const int64_t* strides, size_t rank) {
  return AddValue(graph, __func__, [&](Editor& e) {
    return e.builder().Slice(e.Operand(x), e.List(starts, rank), e.List(limits, rank),
                             e.List(strides, strides ? rank : 0));
  });
}

jitc_value* jitc_op_transpose(jitc_graph* graph, jitc_value* x, const int64_t* permutation,
                              size_t rank) {
  return AddValue(graph, __func__, [&](Editor& e) {
    return e.builder().Transpose(e.Operand(x), e.List(permutation, rank));
  });
}

void jitc_op_reduce(jitc_graph* graph, jitc_value* const* inputs, jitc_value* const* inits,
                    size_t count, const int64_t* dimensions, size_t dimension_count,
                    const jitc_graph* combiner, jitc_value** out_results) {
  AddValues(graph, __func__, out_results, count, [&](Editor& e) {
    return e.Add(Op::kReduce, e.Join({{inputs, count}, {inits, count}}),
                 {{Attr::kDimensions, e.List(dimensions, dimension_count)}}, {e.Region(combiner)});
  });
}

void jitc_op_reduce_window(jitc_graph* graph, jitc_value* const* inputs, jitc_value* const* inits,
                           size_t count, const jitc_attributes* attributes,
                           const jitc_graph* combiner, jitc_value** out_results) {
  AddValues(graph, __func__, out_results, count, [&](Editor& e) {
    return e.Add(Op::kReduceWindow, e.Join({{inputs, count}, {inits, count}}), e.Attrs(attributes),
                 {e.Region(combiner)});
  });
}

void jitc_op_scan(jitc_graph* graph, jitc_value* const* inputs, jitc_value* const* inits,
                  size_t count, int64_t dimension, bool reverse, const jitc_graph* combiner,
                  jitc_value** out_results) {
  AddValues(graph, __func__, out_results, count, [&](Editor& e) {
    return e.Add(Op::kScan, e.Join({{inputs, count}, {inits, count}}),
                 {{Attr::kDimension, dimension}, {Attr::kReverse, reverse}}, {e.Region(combiner)});
  });
}

void jitc_op_scatter(jitc_graph* graph, jitc_value* const* inputs, jitc_value* const* updates,
                     size_t count, jitc_value* indices, const jitc_attributes* attributes,
                     const jitc_graph* combiner, jitc_value** out_results) {
  AddValues(graph, __func__, out_results, count, [&](Editor& e) {
    return e.Add(Op::kScatter, e.Join({{inputs, count}, {&indices, 1}, {updates, count}}),
                 e.Attrs(attributes), {e.Region(combiner)});
  });
}

jitc_value* jitc_op_select_and_scatter(jitc_graph* graph, jitc_value* x, jitc_value* source,
                                       jitc_value* init, const jitc_attributes* attributes,
                                       const jitc_graph* select, const jitc_graph* combiner) {
  return AddValue(graph, __func__, [&](Editor& e) {
    return e.Apply(Op::kSelectAndScatter, {e.Operand(x), e.Operand(source), e.Operand(init)},
                   e.Attrs(attributes), {e.Region(select), e.Region(combiner)});
  });
}

void jitc_op_sort(jitc_graph* graph, jitc_value* const* inputs, size_t count, int64_t dimension,
                  const jitc_graph* less, jitc_value** out_results) {
  AddValues(graph, __func__, out_results, count, [&](Editor& e) {
    return e.Add(Op::kSort, e.Operands(inputs, count), {{Attr::kDimension, dimension}},
                 {e.Region(less)});
  });
}

void jitc_op_top_k(jitc_graph* graph, jitc_value* x, int64_t k, jitc_value** out_values,
                   jitc_value** out_indices) {
  AddEach(graph, __func__, {out_values, out_indices},
          [&](Editor& e) { return e.Add(Op::kTopK, {e.Operand(x)}, {{Attr::kK, k}}); });
}

jitc_value* jitc_op_dot_general(jitc_graph* graph, jitc_value* lhs, jitc_value* rhs,
                                const jitc_attributes* attributes) {
  return AddValue(graph, __func__, [&](Editor& e) {
    return e.Apply(Op::kDotGeneral, {e.Operand(lhs), e.Operand(rhs)}, e.Attrs(attributes));
  });
}

jitc_value* jitc_op_convolution(jitc_graph* graph, jitc_value* input, jitc_value* kernel,
                                const jitc_attributes* attributes) {
  return AddValue(graph, __func__, [&](Editor& e) {
    return e.Apply(Op::kConvolution, {e.Operand(input), e.Operand(kernel)}, e.Attrs(attributes));
  });
}

jitc_value* jitc_op_cholesky(jitc_graph* graph, jitc_value* a, bool lower) {
  return AddValue(graph, __func__, [&](Editor& e) {
    return e.Apply(Op::kCholesky, {e.Operand(a)}, {{Attr::kLower, lower}});
  });
}

jitc_value* jitc_op_triangular_solve(jitc_graph* graph, jitc_value* a, jitc_value* b,
                                     bool left_side, bool lower, bool unit_diagonal,
                                     jitc_transpose op) {
  return AddValue(graph, __func__, [&](Editor& e) {
    return e.Apply(Op::kTriangularSolve, {e.Operand(a), e.Operand(b)},
                   {{Attr::kLeftSide, left_side},
                    {Attr::kLower, lower},
                    {Attr::kUnitDiagonal, unit_diagonal},
                    e.Int(JITC_ATTR_TRANSPOSE, op)});
  });
}

jitc_value* jitc_op_fft(jitc_graph* graph, jitc_value* x, jitc_fft_type type,
                        const int64_t* lengths, size_t count) {
  return AddValue(graph, __func__, [&](Editor& e) {
    return e.Apply(Op::kFft, {e.Operand(x)},
                   {e.Int(JITC_ATTR_FFT_TYPE, type), {Attr::kSizes, e.List(lengths, count)}});
  });
}

void jitc_op_rng_bit_generator(jitc_graph* graph, jitc_rng_algorithm algorithm, jitc_value* state,
                               jitc_dtype dtype, const int64_t* dims, size_t rank,
                               jitc_value** out_state, jitc_value** out_bits) {
  AddEach(graph, __func__, {out_state, out_bits}, [&](Editor& e) {
    return e.Add(Op::kRngBitGenerator, {e.Operand(state)},
                 {e.Int(JITC_ATTR_ALGORITHM, algorithm),
                  e.Int(JITC_ATTR_DTYPE, dtype),
                  {Attr::kShape, e.List(dims, rank)}});
  });
}

jitc_value* jitc_op_map(jitc_graph* graph, const jitc_graph* function, jitc_value* const* inputs,
                        size_t count) {
  return AddValue(graph, __func__, [&](Editor& e) {
    return e.Apply(Op::kMap, e.Operands(inputs, count), {}, {e.Region(function)});
  });
}

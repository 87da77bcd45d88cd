#include <set>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "catch2/catch.hpp"

#include "formats/stablehlo/bytecode/writer.h"
#include "formats/stablehlo/printer.h"
#include "passes/decompose/plain_forms.h"
#include "test/formats/stablehlo/text.h"

namespace jitc {
namespace {

// An op in one or two spellings. <...> abbreviates tensor<...> after a space or parenthesis.
struct Example {
  std::string_view text;
  std::string_view equivalent;
};

constexpr std::string_view kArguments =
    "%s: <f32>, %i: <i32>, %p: <i1>, %v: <2xf32>, %n: <2xi32>, %m: <2x2xf32>, %z: "
    "<2xcomplex<f32>>, "
    "%x: <1x4x1xf32>, %key: <2xui64>, %pad: <1x2xi32>, %one: <1xi32>, %d: <?xf32>";

constexpr std::string_view kFunctions = R"(
func.func private @add(%a: <f32>, %b: <f32>) -> <f32> {
  %c = stablehlo.add %a, %b : <f32>
  return %c : <f32>
})";

constexpr std::string_view kAdd = R"({ ^bb0(%a: <f32>, %b: <f32>):
  %c = stablehlo.add %a, %b : <f32>
  stablehlo.return %c : <f32> })";
constexpr std::string_view kLess = R"({ ^bb0(%a: <f32>, %b: <f32>):
  %c = stablehlo.compare LT, %a, %b : (<f32>, <f32>) -> <i1>
  stablehlo.return %c : <i1> })";

// clang-format off
constexpr Example kExamples[] = {
    {"stablehlo.constant dense<1> : <i8>",
     R"("stablehlo.constant"() <{value = dense<1> : <i8>}> : () -> <i8>)"},
    {"chlo.constant dense<1> : <i8>", "stablehlo.constant() <{value = dense<1> : <i8>}> : () -> <i8>"},
    {"stablehlo.iota dim = 1 : <2x3xi8>",
     R"("stablehlo.iota"() {iota_dimension = 1 : i64} : () -> <2x3xi8>)"},
    {"stablehlo.convert %v : (<2xf32>) -> <2xi8>"},
    {"stablehlo.bitcast_convert %v : (<2xf32>) -> <2xf32>"},
    {"stablehlo.reduce_precision %v, format = e5m10 : <2xf32>",
     R"("stablehlo.reduce_precision"(%v) {exponent_bits = 5 : i32, mantissa_bits = 10 : i32}
        : (<2xf32>) -> <2xf32>)"},
    {"stablehlo.complex %v, %v : <2xcomplex<f32>>"},
    {"stablehlo.compare GE, %v, %v, TOTALORDER : (<2xf32>, <2xf32>) -> <2xi1>",
     R"("stablehlo.compare"(%v, %v) {compare_type = #stablehlo<comparison_type TOTALORDER>,
        comparison_direction = #stablehlo<comparison_direction GE>} : (<2xf32>, <2xf32>) -> <2xi1>)"},
    {"stablehlo.compare EQ, %v, %v, FLOAT : (<2xf32>, <2xf32>) -> <2xi1>",
     "stablehlo.compare EQ, %v, %v : (<2xf32>, <2xf32>) -> <2xi1>"},
    {"stablehlo.select %p, %v, %v : <i1>, <2xf32>"},
    {"stablehlo.tan %v : <2xf32>", "chlo.tan %v : <2xf32> -> <2xf32>"},
    {"chlo.erf %v : <2xf32> -> <2xf32>",
     "stablehlo.custom_call @mhlo.erf(%v) {mhlo.attributes = {}} : (<2xf32>) -> <2xf32>"},
    {"chlo.zeta %s, %s : <f32>, <f32> -> <f32>",
     R"(stablehlo.composite "chlo.zeta" %s, %s {decomposition = @add} : (<f32>, <f32>) -> <f32>)"},
    {"stablehlo.broadcast_in_dim %v, dims = [1] : (<2xf32>) -> <3x2xf32>",
     "stablehlo.broadcast %v, sizes = [3] : (<2xf32>) -> <3x2xf32>"},
    {"stablehlo.concatenate %v, %v, dim = 0 : (<2xf32>, <2xf32>) -> <4xf32>"},
    {"stablehlo.dynamic_slice %v, %i, sizes = [1] : (<2xf32>, <i32>) -> <1xf32>"},
    {"stablehlo.dynamic_update_slice %v, %v, %i : (<2xf32>, <2xf32>, <i32>) -> <2xf32>"},
    {R"("stablehlo.gather"(%m, %n) <{dimension_numbers = #stablehlo.gather<operand_batching_dims = [0],
        collapsed_slice_dims = [1], start_indices_batching_dims = [0], start_index_map = [1],
        index_vector_dim = 1>, slice_sizes = array<i64: 1, 1>}> : (<2x2xf32>, <2xi32>) -> <2xf32>)"},
    {"stablehlo.pad %v, %s, low = [-1], high = [2], interior = [3] : (<2xf32>, <f32>) -> <6xf32>",
     R"("stablehlo.pad"(%v, %s) {edge_padding_low = dense<-1> : <1xi64>, interior_padding = [3],
        edge_padding_high = array<i64: 2>} : (<2xf32>, <f32>) -> <6xf32>)"},
    {"stablehlo.reshape %m : (<2x2xf32>) -> <4xf32>"},
    {"stablehlo.reverse %m, dims = [1] : <2x2xf32>"},
    {"stablehlo.slice %x [0:1, 1:4:2, 0:0] : (<1x4x1xf32>) -> <1x2x0xf32>",
     R"("stablehlo.slice"(%x) {start_indices = array<i64: 0, 1, 0>, strides = array<i64: 1, 2, 1>,
        limit_indices = array<i64: 1, 4, 0>} : (<1x4x1xf32>) -> <1x2x0xf32>)"},
    {"stablehlo.transpose %m, dims = [1, 0] : (<2x2xf32>) -> <2x2xf32>"},
    {"stablehlo.reduce(%m init: %s) applies stablehlo.add across dimensions = [1] : (<2x2xf32>, <f32>) -> <2xf32>",
     R"("stablehlo.reduce"(%m, %s) (ADD) {dimensions = array<i64: 1>} : (<2x2xf32>, <f32>) -> <2xf32>)"},
    {R"("stablehlo.reduce_window"(%v, %s) <{window_dimensions = array<i64: 2>,
        padding = dense<[[1, 2]]> : <1x2xi64>}> (ADD) : (<2xf32>, <f32>) -> <4xf32>)"},
    {R"("stablehlo.scatter"(%m, %one, %v) <{scatter_dimension_numbers = #stablehlo.scatter<
        update_window_dims = [0], inserted_window_dims = [1], scatter_dims_to_operand_dims = [1]>,
        unique_indices = true}> (ADD) : (<2x2xf32>, <1xi32>, <2xf32>) -> <2x2xf32>)"},
    {R"("stablehlo.select_and_scatter"(%v, %v, %s) <{window_dimensions = array<i64: 1>}> (LESS, ADD)
        : (<2xf32>, <2xf32>, <f32>) -> <2xf32>)"},
    {R"("stablehlo.sort"(%m) (LESS) : (<2x2xf32>) -> <2x2xf32>)",
     R"("stablehlo.sort"(%m) <{dimension = 1 : i64}> (LESS) : (<2x2xf32>) -> <2x2xf32>)"},
    {"chlo.top_k(%v, k = 1) : <2xf32> -> (<1xf32>, <1xi32>)",
     "stablehlo.custom_call @mhlo.topk(%v) {mhlo.attributes = {k = 1 : i64}} : (<2xf32>) -> (<1xf32>, <1xi32>)"},
    {R"(stablehlo.dot_general %m, %v, contracting_dims = [1] x [0], precision = [HIGH, HIGH],
        algorithm = <lhs_precision_type = tf32> : (<2x2xf32>, <2xf32>) -> <2xf64>)",
     "stablehlo.dot %m, %v, precision = [HIGH, HIGH] : (<2x2xf32>, <2xf32>) -> <2xf64>"},
    {"stablehlo.dot_general %m, %m, batching_dims = [0] x [1], contracting_dims = [1] x [0] : (<2x2xf32>, <2x2xf32>) -> <2xf32>",
     R"("stablehlo.dot_general"(%m, %m) {dot_dimension_numbers = #stablehlo.dot<
        lhs_batching_dimensions = [0], rhs_batching_dimensions = [1], lhs_contracting_dimensions = [1],
        rhs_contracting_dimensions = [0]>} : (<2x2xf32>, <2x2xf32>) -> <2xf32>)"},
    {R"(stablehlo.convolution(%x, %x) dim_numbers = [b, 0, f]x[i, o, 0]->[f, b, 0],
        window = {stride = [2], pad = [[0, 1]], reverse = [true]}
        {batch_group_count = 1 : i64, feature_group_count = 1 : i64}
        : (<1x4x1xf32>, <1x4x1xf32>) -> <4x1x3xf32>)",
     R"("stablehlo.convolution"(%x, %x) {dimension_numbers = #stablehlo.conv<raw
        input_batch_dimension = 0, input_feature_dimension = 2, input_spatial_dimensions = [1],
        kernel_input_feature_dimension = 0, kernel_output_feature_dimension = 1,
        kernel_spatial_dimensions = [2], output_batch_dimension = 1, output_feature_dimension = 0,
        output_spatial_dimensions = [2]>, window_strides = array<i64: 2>, window_reversal = array<i1: true>,
        padding = dense<[[0, 1]]> : <1x2xi64>, batch_group_count = 1 : i64, feature_group_count = 1 : i64}
        : (<1x4x1xf32>, <1x4x1xf32>) -> <4x1x3xf32>)"},
    {"stablehlo.cholesky %m, lower = true : <2x2xf32>"},
    {"stablehlo.custom_call @LuDecomposition(%m) : (<2x2xf32>) -> (<2x2xf32>, <2xi32>, <2xi32>)"},
    {"stablehlo.custom_call @Qr(%m) : (<2x2xf32>) -> (<2x2xf32>, <2xf32>)",
     "stablehlo.custom_call @lapack_sgeqrf_ffi(%m) : (<2x2xf32>) -> (<2x2xf32>, <2xf32>)"},
    {"stablehlo.custom_call @ProductOfElementaryHouseholderReflectors(%m, %v) : (<2x2xf32>, <2xf32>) -> <2x2xf32>",
     "stablehlo.custom_call @lapack_sorgqr_ffi(%m, %v) : (<2x2xf32>, <2xf32>) -> <2x2xf32>"},
    {"stablehlo.custom_call @jitc.eigh(%m) {lower = false, vectors = 1} : (<2x2xf32>) -> (<2xf32>, <2x2xf32>)",
     R"(stablehlo.custom_call @Eigh(%m) {backend_config = "0,1,100,1e-6"} : (<2x2xf32>) -> (<2x2xf32>, <2xf32>))"},
    {"stablehlo.custom_call @jitc.svd(%m) {vectors = 0} : (<2x2xf32>) -> <2xf32>"},
    {"stablehlo.fft %z, type = IFFT, length = [2] : (<2xcomplex<f32>>) -> <2xcomplex<f32>>"},
    {"stablehlo.rng_bit_generator %key, algorithm = PHILOX : (<2xui64>) -> (<2xui64>, <5xui32>)"},
    {R"("stablehlo.triangular_solve"(%m, %m) {left_side = true, lower = false, unit_diagonal = true,
        transpose_a = #stablehlo<transpose ADJOINT>} : (<2x2xf32>, <2x2xf32>) -> <2x2xf32>)"},
    {"call @add(%s, %s) : (<f32>, <f32>) -> <f32>",
     R"(stablehlo.composite "my.sum" %s, %s {decomposition = @add} : (<f32>, <f32>) -> <f32>)"},
    {R"("stablehlo.case"(%i) ({ stablehlo.return %s : <f32> }) : (<i32>) -> <f32>)"},
    {R"("stablehlo.if"(%p) ({ stablehlo.return }, { stablehlo.return }) : (<i1>) -> ())"},
    {R"("stablehlo.map"(%v, %v) (ADD) {dimensions = array<i64: 0>} : (<2xf32>, <2xf32>) -> <2xf32>)"},
    {"stablehlo.while(%a = %s) : <f32> cond { stablehlo.return %p : <i1> } do { stablehlo.return %a : <f32> }",
     R"("stablehlo.while"(%s) ({ ^bb0(%a: <f32>): "stablehlo.return"(%p) : (<i1>) -> () },
        { ^bb0(%b: <f32>): stablehlo.return %b : <f32> }) : (<f32>) -> <f32>)"},
    {"stablehlo.optimization_barrier %s, %i : <f32>, <i32>"},
    {"stablehlo.get_dimension_size %d, dim = 0 : (<?xf32>) -> <i32>"},
    {"stablehlo.dynamic_broadcast_in_dim %d, %n, dims = [1] : (<?xf32>, <2xi32>) -> <3x?xf32>"},
    {R"("stablehlo.dynamic_conv"(%x, %x, %pad) {batch_group_count = 1 : i64, feature_group_count = 1 : i64,
        dimension_numbers = #stablehlo.conv<[b, 0, f]x[i, o, 0]->[b, 0, f]>}
        : (<1x4x1xf32>, <1x4x1xf32>, <1x2xi32>) -> <?x?x?xf32>)"},
    {R"("stablehlo.dynamic_gather"(%d, %one, %one) {dimension_numbers = #stablehlo.gather<
        offset_dims = [0], start_index_map = [0]>} : (<?xf32>, <1xi32>, <1xi32>) -> <?xf32>)"},
    {"stablehlo.dynamic_iota %one, dim = 0 : (<1xi32>) -> <?xf32>"},
    {"stablehlo.dynamic_pad %d, %s, %one, %one, %one : (<?xf32>, <f32>, <1xi32>, <1xi32>, <1xi32>) -> <?xf32>"},
    {R"(stablehlo.custom_call @stablehlo.dynamic_reduce_window(%d, %s, %one, %one, %one, %one, %pad)
        {called_computations = [@add]}
        : (<?xf32>, <f32>, <1xi32>, <1xi32>, <1xi32>, <1xi32>, <1x2xi32>) -> <?xf32>)"},
    {R"(stablehlo.custom_call @host(%v) {backend_config = "a\00b"} : (<2xf32>) -> (<3xi8>, <f64>))"},
    {"stablehlo.dynamic_reshape %d, %n : (<?xf32>, <2xi32>) -> <?x2xf32>"},
    {R"(stablehlo.custom_call @stablehlo.dynamic_rng_bit_generator(%key, %n)
        {rng_algorithm = #stablehlo<rng_algorithm THREE_FRY>} : (<2xui64>, <2xi32>) -> (<2xui64>, <?x2xui8>))"},
    {"stablehlo.custom_call @stablehlo.dynamic_top_k(%d, %i) : (<?xf32>, <i32>) -> (<?xf32>, <?xi32>)"},
    {"stablehlo.real_dynamic_slice %d, %one, %one, %one : (<?xf32>, <1xi32>, <1xi32>, <1xi32>) -> <?xf32>"},
    {R"(stablehlo.custom_call @shape_assertion(%p, %i) {error_message = "\"{0}\"\0A\\"} : (<i1>, <i32>) -> ())"},
};
// clang-format on

GraphPtr ReadExample(std::string_view op) {
  const std::string text =
      fmt::format("func.func @main({}) {{\n{}\nreturn\n}}{}", kArguments,
                  absl::StrReplaceAll(op, {{"ADD", kAdd}, {"LESS", kLess}}), kFunctions);
  return ParseModule(absl::StrReplaceAll(
      text, {{" <{", " <{"}, {"= <", "= <"}, {" <", " tensor<"}, {"(<", "(tensor<"}}));
}

// One graph for each op that needs no attribute, and for scans.
std::vector<GraphPtr> BuiltExamples() {
  std::vector<GraphPtr> graphs;
  for (const Dims& dims : {Dims{2, 3}, Dims{2, kUnknownDim}}) {
    for (int i = 0; i < kOpCount; ++i) {
      const OpInfo& info = Info(static_cast<Op>(i));
      if (!info.Has(kElementwise) || !info.attributes.empty() || info.op == Op::kSelect) continue;
      Builder b;
      const Value x = b.Parameter(Contains(info.dtypes, DType::kF32) ? F32(dims) : I32(dims));
      graphs.push_back(Unwrap(b.Finish(b.Add(info.op, Values(info.arity, x)))));
    }
    Builder b;
    graphs.push_back(Unwrap(b.Finish(b.Add(Op::kScan, {b.Parameter(F32(dims)), b.Parameter(F32())},
                                           {{Attr::kDimension, 1}, {Attr::kReverse, true}},
                                           {Unwrap(BinaryCombiner(Op::kAdd, DType::kF32))}))));
    graphs.push_back(MakeGraph({F32(dims), Bool({2})}, [](Builder& inner, const Values& x) {
      return inner.Add(Op::kCompress, x, {{Attr::kDimension, 0}});
    }));
  }
  return graphs;
}

TEST_CASE("an op's spellings give the same graph", "[ops]") {
  for (const auto& [text, equivalent] : kExamples) {
    if (equivalent.empty()) continue;
    CAPTURE(text);
    CHECK(StructurallyEqual(*ReadExample(text), *ReadExample(equivalent)));
  }
}

TEST_CASE("every op reads back as it was written, in text and in bytecode", "[ops]") {
  std::vector<GraphPtr> graphs = BuiltExamples();
  for (const Example& example : kExamples) graphs.push_back(ReadExample(example.text));

  std::set<std::string_view> missing;
  for (int i = 0; i < kOpCount; ++i) {
    if (!Info(static_cast<Op>(i)).Has(kInternal)) missing.insert(Name(static_cast<Op>(i)));
  }
  for (const GraphPtr& graph : graphs) {
    const std::string text = PrintStableHlo(*graph);
    CAPTURE(text);
    CHECK(StructurallyEqual(*graph, *ParseModule(text)));
    CHECK(StructurallyEqual(*graph,
                            *ParseModule(Unwrap(WriteStableHloBytecode(*graph, PlainFormOf)))));
    for (const Node& node : graph->nodes()) missing.erase(Name(node.op));
  }
  CAPTURE(missing);
  CHECK(missing.empty());
}

}  // namespace
}  // namespace jitc

// Tiled products, compiled for the oldest GPU and for the one at hand.

#include <limits>
#include <string>
#include <vector>

#include "absl/strings/match.h"

#include "codegen/cuda/toolkit.h"
#include "reference/interpreter.h"
#include "test/backend/trial.h"
#include "test/codegen/cuda/products.h"
#include "test/codegen/cuda/ptx.h"

namespace jitc {
namespace {

using enum Attr;
using enum DType;

CompileOptions OptionsFor(ProductTypes types) {
  return {.default_alignment = 16, .backend = {.tf32 = types.tf32}};
}

// Whole numbers add up exactly in any order. Integers have random bits, and wrap.
std::vector<Literal> ExactInputs(const Graph& graph) {
  std::vector<Literal> inputs;
  for (const TensorType& type : graph.parameter_types()) {
    const RandomOptions whole = {.low = -9, .high = 9, .whole = true};
    inputs.push_back(
        RandomLiteral(type, inputs.size(), IsFloat(type.dtype) ? whole : RandomOptions{}));
  }
  return inputs;
}

void CheckTiled(const GraphPtr& graph, const std::vector<Literal>& inputs,
                const CompileOptions& options, size_t least_kernels = 1) {
  static const std::shared_ptr<Device> kGpu = Unwrap(TestContext().OpenDevice("cuda"));
  const AllClose is_expected(Unwrap(Interpret(*graph, inputs)), kEitherZero);
  for (const std::string& target : {std::string("cuda:sm_75"), std::string(kGpu->target())}) {
    CAPTURE(target);
    const auto artifact = Unwrap(TestContext().Compile(graph, target, options));
    CHECK_THAT(artifact->kernels.at(0).symbol, Catch::Contains("_tiles"));
    CHECK(artifact->kernels.size() >= least_kernels);
    const auto executable = Unwrap(Executable::Load(artifact, kGpu));
    CHECK_THAT(Launch(*executable, inputs, Placement::kMisaligned), is_expected);
  }
}

void CheckTiled(const GraphPtr& graph, const CompileOptions& options = {.default_alignment = 16},
                size_t least_kernels = 1) {
  CheckTiled(graph, ExactInputs(*graph), options, least_kernels);
}

TEST_CASE("tiled products in every layout, with ragged edges", "[contraction]") {
  const ProductTypes types = GENERATE(from_range(MainProductTypes()));
  const int layout = GENERATE(0, 1, 2, 3);
  CAPTURE(types.name(), layout);
  // Rows of the first allow wide accesses, and those of the second do not.
  ProductShape shape = {2, 80, 48, 144, layout % 2 == 1, layout / 2 == 1};
  CheckTiled(ProductGraph(types, shape), OptionsFor(types));
  if (layout != 0) return;
  shape = {3, 37, 67, 71};
  CheckTiled(ProductGraph(types, shape), OptionsFor(types));
}

TEST_CASE("tiled products of misaligned arrays", "[contraction]") {
  const DType dtype = GENERATE(kF32, kF16, kI8);
  CheckTiled(ProductGraph({dtype, dtype, dtype}, {1, 32, 48, 80}), CompileOptions{});
}

TEST_CASE("tiled products of the remaining types", "[contraction]") {
  const ProductTypes types = GENERATE(values<ProductTypes>({{kU8, kU8, kI32},
                                                            {kI8, kU8, kI32},
                                                            {kU8, kI8, kU32},
                                                            {kI8, kI8, kI8},
                                                            {kI8, kI8, kF32},
                                                            {kI16, kI16, kI16},
                                                            {kU32, kU32, kU32},
                                                            {kI64, kI64, kI64},
                                                            {kF16, kF16, kF16},
                                                            {kF16, kBF16, kF32},
                                                            {kF32, kF32, kF64}}));
  CAPTURE(types.name());
  CheckTiled(ProductGraph(types, {1, 20, 48, 80}));
}

TEST_CASE("the largest tiles, whose sums leave in several passes", "[contraction]") {
  const DType dtype = GENERATE(kF32, kF16);
  CheckTiled(ProductGraph({dtype, dtype, dtype}, {1, 1400, 1528, 40}));
}

TEST_CASE("a long sum with few results is split", "[contraction]") {
  const ProductTypes types = GENERATE(from_range(MainProductTypes()));
  CAPTURE(types.name());
  CheckTiled(ProductGraph(types, {2, 5, 72, 4000}), OptionsFor(types), /*least_kernels=*/2);
}

TEST_CASE("tiles fuse their factors and epilogue", "[contraction]") {
  const DType dtype = GENERATE(kF32, kF16);
  const int64_t k = GENERATE(40, 3000);
  const auto layer = [](Builder& b, const Values& x) {
    // Past the end of k the shifted factor must count as zero.
    const Value product = Matmul(b, WithConstant(b, Op::kAdd, x[0], 1), x[1]);
    const Value hidden =
        WithConstant(b, Op::kMaximum, Elementwise(b, Op::kAdd, {product, x[2]}), 0);
    return Values{b.Transpose(hidden, {1, 0})};
  };
  CheckTiled(MakeGraph({{dtype, {44, k}}, {dtype, {k, 36}}, {dtype, {36}}}, layer));
}

TEST_CASE("an infinity at the ragged end of k stays one", "[contraction]") {
  const DType dtype = GENERATE(kF32, kF16);
  const GraphPtr graph = ProductGraph({dtype, dtype, dtype}, {1, 24, 24, 9});
  const Literal infinities =
      Literal::SplatFloat(graph->parameter_types()[0], std::numeric_limits<double>::infinity());
  CheckTiled(graph, {infinities, Literal::SplatFloat(graph->parameter_types()[1], 1)}, {});
}

TEST_CASE("convolutions are tiled products", "[contraction]") {
  const DType dtype = GENERATE(kF32, kF16, kI8);
  CAPTURE(dtype);
  Attributes grouped = PaddedByOne();
  grouped.Set({kFeatureGroups, 2});
  const Attributes sparse = {{kStrides, Dims{2, 1}},         {kBaseDilations, Dims{1, 2}},
                             {kWindowDilations, Dims{2, 3}}, {kPaddingLow, Dims{-1, 4}},
                             {kPaddingHigh, Dims{2, 1}},     {kWindowReversal, Dims{0, 1}}};
  CheckTiled(ConvolutionGraph(dtype, {2, 9, 7, 16}, {3, 3, 16, 48}, PaddedByOne(), true));
  CheckTiled(ConvolutionGraph(dtype, {2, 8, 9, 7}, {20, 8, 3, 3}, PaddedByOne(), false));
  CheckTiled(ConvolutionGraph(dtype, {1, 9, 7, 32}, {3, 3, 16, 32}, grouped, true));
  CheckTiled(ConvolutionGraph(dtype, {2, 11, 6, 3}, {2, 3, 3, 17}, sparse, true));
  CheckTiled(ConvolutionGraph(dtype, {6, 4, 5, 6}, {24, 4, 2, 2}, {{kBatchGroups, 2}}, false));
}

TEST_CASE("tensor cores multiply what the target allows", "[contraction]") {
  const auto [types, target, instruction] = GENERATE(table<ProductTypes, std::string, std::string>({
      {{kF16, kF16, kF32}, "cuda:sm_75", "m16n8k8.row.col.f32.f16"},
      {{kF16, kF16, kF32}, "cuda:sm_80", "m16n8k16.row.col.f32.f16"},
      {{kBF16, kBF16, kBF16}, "cuda:sm_75", "fma.rn.f32"},
      {{kBF16, kBF16, kBF16}, "cuda:sm_90", "m16n8k16.row.col.f32.bf16"},
      {{kI8, kI8, kI32}, "cuda:sm_75", "m8n8k16.row.col.s32.s8.s8"},
      {{kI8, kU8, kI32}, "cuda:sm_120", "m16n8k32.row.col.s32.s8.u8"},
      {{kF32, kF32, kF32}, "cuda:sm_90", "fma.rn.f32"},
      {{kF32, kF32, kF32, true}, "cuda:sm_75", "fma.rn.f32"},
      {{kF32, kF32, kF32, true}, "cuda:sm_80", "m16n8k8.row.col.f32.tf32"},
  }));
  CAPTURE(types.name(), target, instruction);
  const std::string ptx = PtxOf(ProductGraph(types, {1, 32, 32, 32}), target, OptionsFor(types));
  const bool has_instruction = absl::StrContains(ptx, instruction);
  CHECK(has_instruction);
}

TEST_CASE("tf32 rounds factors to the nearest, unless full precision is asked for",
          "[contraction]") {
  const auto gpu = Unwrap(TestContext().OpenDevice("cuda"));
  const ProductTypes types = {kF32, kF32, kF32, /*tf32=*/GENERATE(false, true)};
  const bool full_precision = GENERATE(false, true);
  const GraphPtr graph = ProductGraph(types, {1, 16, 16, 16}, full_precision);
  const TensorType type = F32({1, 16, 16});
  const double factor = 1 + 0x3p-12;
  const bool rounds = types.tf32 && !full_precision && gpu->target() != "cuda:sm_75";
  const auto executable = Unwrap(TestContext().CompileAndLoad(graph, gpu, OptionsFor(types)));
  CHECK_THAT(Launch(*executable, {Literal::SplatFloat(type, factor), Literal::SplatFloat(type, 1)},
                    Placement::kAligned),
             AllClose(Literal::SplatFloat(type, 16 * (rounds ? 1 + 0x1p-10 : factor))));
}

TEST_CASE("ptxas assembles the largest tiles with no spills", "[toolkit]") {
  CompileOptions options{.default_alignment = 16, .backend = {.ptxas_path = "ptxas"}};
  if (!cuda::FindToolkit(options.backend).ok()) {
    WARN("skipped: ptxas is not installed");
    return;
  }
  const std::string target = GENERATE("cuda:sm_75", "cuda:sm_80", "cuda:sm_90", "cuda:sm_120");
  std::vector<std::string> lines;
  const Context context({.log = [&](LogLevel, const std::string& line) { lines.push_back(line); }});
  for (const ProductTypes types : MainProductTypes()) {
    options.backend.tf32 = types.tf32;
    Unwrap(context.Compile(ProductGraph(types, {1, 4096, 4096, 4096}), target, options));
  }
  const GraphPtr convolution =
      ConvolutionGraph(kF16, {32, 56, 56, 128}, {3, 3, 128, 128}, PaddedByOne(), true);
  Unwrap(context.Compile(convolution, target, options));
  CAPTURE(target);
  CHECK(lines.size() > MainProductTypes().size());
  for (const std::string& line : lines) CHECK_THAT(line, Catch::Contains(" 0 bytes spilled"));
}

}  // namespace
}  // namespace jitc

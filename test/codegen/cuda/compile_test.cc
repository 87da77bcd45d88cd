// Compiling for GPUs, which needs none.

#include <fstream>
#include <thread>

#include "absl/strings/match.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"

#include "codegen/cuda/target.h"
#include "codegen/cuda/toolkit.h"
#include "test/backend/trial.h"
#include "test/codegen/cuda/programs.h"
#include "test/codegen/cuda/ptx.h"

namespace jitc {
namespace {

using Catch::Contains;

GraphPtr GraphOf(Op op, const TensorType& type) {
  return MakeGraph({type, type}, [&](Builder& b, const Values& x) {
    return Values{b.Apply(op, ValueSpan(x).first(Info(op).arity))};
  });
}

std::string ErrorOf(std::string_view target, const BackendOptions& options = {}) {
  const GraphPtr graph = GraphOf(Op::kExponential, F32({4}));
  return std::string(TestContext().Compile(graph, target, {.backend = options}).status().message());
}

TEST_CASE("a target gets the oldest PTX that serves it", "[target]") {
  const auto [target, header] = GENERATE(table<std::string, std::string>({
      {"cuda", ".version 6.5\n.target sm_75"},
      {"cuda:sm_80", ".version 7.0\n.target sm_80"},
      {"cuda:sm_86", ".version 7.1\n.target sm_86"},
      {"cuda:sm_87", ".version 7.4\n.target sm_87"},
      {"cuda:sm_88", ".version 9.0\n.target sm_88"},
      {"cuda:sm_89", ".version 7.8\n.target sm_89"},
      {"cuda:sm_90", ".version 7.8\n.target sm_90"},
      {"cuda:sm_100", ".version 8.6\n.target sm_100"},
      {"cuda:sm_107", ".version 8.8\n.target sm_103"},
      {"cuda:sm_110", ".version 9.0\n.target sm_110"},
      {"cuda:sm_120", ".version 8.7\n.target sm_120"},
      {"cuda:sm_150", ".version 8.8\n.target sm_121"},
  }));
  CHECK_THAT(PtxOf(GraphOf(Op::kMaximum, F32({4})), target), Contains(header));
}

TEST_CASE("old and unknown targets are refused", "[target]") {
  CHECK_THAT(ErrorOf("cuda:sm_70"), Contains("sm_70 is too old"));
  for (const std::string name : {"sm_77", "sm_", "sm_90a", "sm_-80", "sm_99999999999", "gfx90a"}) {
    CHECK_THAT(ErrorOf("cuda:" + name), Contains("unknown GPU architecture '" + name + "'"));
  }
}

TEST_CASE("threads that compile at once get the same PTX", "[target]") {
  const GraphPtr graph = GraphOf(Op::kTanh, F32({1 << 20}));
  std::vector<absl::StatusOr<std::string>> results(4);
  std::vector<std::jthread> threads;
  threads.reserve(results.size());
  for (auto& result : results) {
    threads.emplace_back([&] { result = TestContext().Export(graph, "cuda:sm_90", Stage::kPtx); });
  }
  threads.clear();
  for (const auto& result : results) CHECK(Unwrap(result) == PtxOf(graph, "cuda:sm_90"));
}

TEST_CASE("every stage prints, and the IR can be kept", "[target]") {
  const GraphPtr graph = GraphOf(Op::kAdd, F32({4}));
  const std::string ir = Unwrap(TestContext().Export(graph, "cuda", Stage::kLlvm));
  CHECK_THAT(ir, Contains("ptx_kernel"));
  CHECK_THAT(Unwrap(TestContext().Export(graph, "cuda", Stage::kKernels)), Contains("add"));
  CHECK_FALSE(TestContext().Export(graph, "cuda", Stage::kAsm).ok());
  CHECK(Unwrap(TestContext().Compile(graph, "cuda"))->llvm_ir.empty());
  CHECK(Unwrap(TestContext().Compile(graph, "cuda", {.backend = {.embed_ir = true}}))->llvm_ir ==
        ir);
}

TEST_CASE("grids and indices grow only as far as they must", "[target]") {
  const auto compile = [](int64_t size) {
    return Unwrap(TestContext().Compile(GraphOf(Op::kAdd, F32({size})), "cuda"));
  };
  CHECK_THAT(compile(int64_t{1} << 31)->code[0], Contains("mul.wide.s32") && !Contains("ctaid.y"));
  const auto huge = compile(int64_t{1} << 44);
  CHECK(huge->kernels[0].grid[0] < 1U << 31);
  CHECK(huge->kernels[0].grid[1] > 1);
  CHECK_THAT(huge->code[0], Contains("ctaid.y") && !Contains("mul.wide.s32"));
}

TEST_CASE("arrays that are declared aligned need no second kernel", "[target]") {
  const GraphPtr graph = GraphOf(Op::kAdd, F32({1 << 20}));
  CHECK_THAT(PtxOf(graph), Contains("_unaligned"));
  CHECK_THAT(PtxOf(graph, "cuda", {.default_alignment = 16}),
             Contains("ld.global.nc.v4") && !Contains("_unaligned"));
}

TEST_CASE("a sort of hundreds of arrays takes a table of arguments", "[target]") {
  Trial t;
  Values arrays;
  for (int i = 0; i < 260; ++i) arrays.push_back(t.Random(I32({5})));
  const GraphPtr less = Comparator(Direction::kLt, std::vector<DType>(arrays.size(), DType::kI32));
  const auto sort = [&](Builder& b, const Values& x) {
    return b.Add(Op::kSort, x, {{Attr::kDimension, int64_t{0}}}, {less});
  };
  const GraphPtr graph = MakeGraph(std::vector<TensorType>(arrays.size(), I32({5})), sort);
  CHECK(Unwrap(TestContext().Compile(graph, "cuda"))->kernels.at(0).takes_argument_table);
  t.Expect(sort(t, arrays));
  t.Check();
}

TEST_CASE("math meets its bound with and without a toolkit", "[toolkit]") {
  const DType dtype = GENERATE(DType::kF16, DType::kF32, DType::kF64);
  Trial t;
  t.options().backend.cuda_data_dir = GENERATE("", "none");
  const Value x = t.Special({dtype, {300}});
  const Value y = t.Random(x.type(), {.low = -6e4, .high = 6e4});
  const Value huge = t.Apply(Op::kMultiply, {y, t.Apply(Op::kMultiply, {y, y})});
  for (const Op op :
       {Op::kAtan2, Op::kCosine, Op::kErfcInv, Op::kExponential, Op::kExponentialMinusOne,
        Op::kHypot, Op::kLog, Op::kLogPlusOne, Op::kPower, Op::kRemainder, Op::kRoundNearestAfz,
        Op::kRsqrt, Op::kSine, Op::kSqrt, Op::kTan, Op::kTanh}) {
    const bool is_unary = Info(op).arity == 1;
    t.Expect(t.Apply(op, is_unary ? Values{x} : Values{x, y}), {.ulps = 3});
    t.Expect(t.Apply(op, is_unary ? Values{huge} : Values{huge, x}), {.ulps = 3});
  }
  t.Check();
}

TEST_CASE("libdevice is inlined where there is one", "[toolkit]") {
  const GraphPtr graph = GraphOf(Op::kExponential, F32({4}));
  CHECK_THAT(PtxOf(graph, "cuda", {.backend = {.cuda_data_dir = "none"}}), !Contains("ex2.approx"));
  if (Unwrap(cuda::FindToolkit({})).libdevice.empty()) return;
  CHECK_THAT(PtxOf(graph), Contains("ex2.approx") && !Contains("call") && !Contains("fma.rn.ftz"));
}

TEST_CASE("files that the options name must be usable", "[toolkit]") {
  llvm::SmallString<64> path;
  REQUIRE_FALSE(llvm::sys::fs::createUniqueDirectory("jitc toolkit; ", path));
  const std::string folder(path);
  CHECK_THAT(ErrorOf("cuda", {.cuda_data_dir = folder}),
             Contains(folder) && Contains("lacks nvvm/"));
  CHECK_THAT(ErrorOf("cuda", {.ptxas_path = folder + "/ptxas"}), Contains("not a program"));
  CHECK_THAT(ErrorOf("cuda", {.ptxas_path = "false"}), Contains("false failed"));

  REQUIRE_FALSE(llvm::sys::fs::create_directories(folder + "/nvvm/libdevice"));
  std::ofstream(folder + "/nvvm/libdevice/libdevice.10.bc") << "not bitcode";
  CHECK_THAT(ErrorOf("cuda", {.cuda_data_dir = folder}), Contains("as libdevice"));
  CHECK_THAT(ErrorOf("cuda", {.cuda_data_dir = folder, .ptxas_path = "ptxas"}),
             Contains("lacks bin/ptxas"));
  CHECK_FALSE(llvm::sys::fs::remove_directories(folder));
}

TEST_CASE("ptxas assembles the kernels with no spills", "[toolkit]") {
  const CompileOptions options{.default_alignment = 16, .backend = {.ptxas_path = "ptxas"}};
  if (!cuda::FindToolkit(options.backend).ok()) {
    WARN("skipped: ptxas is not installed");
    return;
  }
  const std::string target = GENERATE("cuda:sm_75", "cuda:sm_120");
  std::vector<std::string> lines;
  const Context context({.log = [&](LogLevel, const std::string& line) { lines.push_back(line); }});
  for (const NamedGraph& program : MemoryBoundPrograms()) {
    CAPTURE(target, program.name);
    lines.clear();
    const auto artifact = Unwrap(context.Compile(program.graph, target, options));
    CHECK(lines.size() == artifact->kernels.size());
    for (const std::string& line : lines) {
      CHECK_THAT(line, Catch::Matches("kernel_\\w+: [1-9]\\d* registers, 0 bytes spilled, .*"));
    }
  }
}

}  // namespace
}  // namespace jitc

#include <csignal>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

#include "absl/strings/str_split.h"
#include "catch2/catch.hpp"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"

#include "compiler/context.h"
#include "reference/interpreter.h"
#include "test/support/testing.h"

namespace jitc {
namespace {

namespace fs = std::filesystem;
namespace json = llvm::json;
using Catch::Contains;

absl::StatusOr<std::string> Export(const GraphPtr& graph, Format format,
                                   std::string_view target = "cpu",
                                   Stage stage = Stage::kOptimized) {
  return Context().Export(graph, target, stage, format);
}

json::Object Json(const GraphPtr& graph, std::string_view target = "cpu") {
  llvm::Expected<json::Value> parsed = json::parse(Unwrap(Export(graph, Format::kJson, target)));
  REQUIRE(static_cast<bool>(parsed));
  return std::move(*parsed->getAsObject());
}

const json::Object& Item(const json::Object& object, llvm::StringRef list, size_t index) {
  REQUIRE(object.getArray(list) != nullptr);
  REQUIRE(index < object.getArray(list)->size());
  return *(*object.getArray(list))[index].getAsObject();
}

// Why each result of each of the graph's own kernels is stored.
std::vector<std::string> Reasons(const GraphPtr& graph) {
  std::vector<std::string> reasons;
  const json::Object report = Json(graph);
  for (const json::Value& op : *report.getObject("graph")->getArray("ops")) {
    for (const json::Value& result : *op.getAsObject()->getArray("results")) {
      if (const auto reason = result.getAsObject()->getString("reason"))
        reasons.emplace_back(*reason);
    }
  }
  return reasons;
}

int Count(std::string_view text, std::string_view word) {
  return static_cast<int>(std::vector<std::string_view>(absl::StrSplit(text, word)).size()) - 1;
}

Value Sum(Builder& b, Value x, DimSpan axes) {
  return b.Reduce({x}, {b.Splat(F32(), 0)}, axes, Unwrap(BinaryCombiner(Op::kAdd, DType::kF32)))[0];
}

// Two kernels with one array between them, which both start from -x.
GraphPtr Centred(const std::string& name = "x") {
  Builder b;
  b.set_location({std::make_shared<const std::string>(name), 3, 4});
  const Value x = b.Apply(Op::kNegate, {b.Parameter(F32({16, 16}), name)});
  const Value sums = b.BroadcastInDim(Sum(b, x, {0, 1}), {16, 16}, {});
  const Value sorted = b.Add(Op::kTopK, {b.Apply(Op::kSubtract, {x, sums})}, {{Attr::kK, 4}})[0];
  return Unwrap(b.Finish({sorted}));
}

GraphPtr ManyParts() {
  Builder b;
  const Value x = b.Parameter(F32({40, 64}));
  Values parts = {x};
  for (int64_t i = 1; i < 40; ++i)
    parts.push_back(b.Apply(Op::kSine, {b.Slice(x, {0, 0}, {i, 64})}));
  return Unwrap(b.Finish({b.Concatenate(parts, 0), b.Reshape(x, {64, 40}), b.Splat(F32({3}), 7)}));
}

GraphPtr Products() {
  return ParseModule(
      R"(func.func @main(%a: tensor<96x96xf32>, %v: tensor<100000xf32>) -> (tensor<96x96xf32>, tensor<f32>) {
    %t = stablehlo.tanh %a : tensor<96x96xf32>
    %p = stablehlo.dot %t, %a : (tensor<96x96xf32>, tensor<96x96xf32>) -> tensor<96x96xf32>
    %z = stablehlo.constant dense<0.0> : tensor<f32>
    %s = stablehlo.reduce(%v init: %z) applies stablehlo.maximum across dimensions = [0] : (tensor<100000xf32>, tensor<f32>) -> tensor<f32>
    return %p, %s : tensor<96x96xf32>, tensor<f32> })");
}

// The loop hands %x on unchanged, and its state is large enough to alternate between buffers.
GraphPtr Loop() {
  return ParseModule(R"(func.func @main(%x: tensor<2048xf32>) -> tensor<2048xf32> {
    %zero = stablehlo.constant dense<0> : tensor<i32>
    %r:3 = stablehlo.while(%i = %zero, %y = %x, %k = %x) : tensor<i32>, tensor<2048xf32>, tensor<2048xf32>
    cond {
      %n = stablehlo.constant dense<5> : tensor<i32>
      %c = stablehlo.compare LT, %i, %n : (tensor<i32>, tensor<i32>) -> tensor<i1>
      stablehlo.return %c : tensor<i1>
    } do {
      %one = stablehlo.constant dense<1> : tensor<i32>
      %j = stablehlo.add %i, %one : tensor<i32>
      %f = stablehlo.reverse %y, dims = [0] : tensor<2048xf32>
      %s = stablehlo.subtract %f, %k : tensor<2048xf32>
      stablehlo.return %j, %s, %k : tensor<i32>, tensor<2048xf32>, tensor<2048xf32>
    }
    %u = stablehlo.slice %r#2 [0:8] : (tensor<2048xf32>) -> tensor<8xf32>
    %d = stablehlo.dynamic_update_slice %r#1, %u, %r#0 : (tensor<2048xf32>, tensor<8xf32>, tensor<i32>) -> tensor<2048xf32>
    return %d : tensor<2048xf32> })");
}

TEST_CASE("the optimized stage calls kernels, and computes what the graph does", "[export]") {
  const GraphPtr graph = GENERATE(Centred(), ManyParts(), Products(), Loop());
  const std::string_view target = GENERATE("cpu", "cuda:sm_90");
  const Format format = GENERATE(Format::kText, Format::kBytecode);
  const GraphPtr exported = ParseModule(Unwrap(Export(graph, format, target)));
  const std::vector<Literal> inputs = RandomInputs(*graph, /*seed=*/1);
  CHECK_THAT(Unwrap(Interpret(*exported, inputs)), AllClose(Unwrap(Interpret(*graph, inputs))));
  for (const Node& node : exported->nodes()) {
    CAPTURE(Name(node.op));
    CHECK((node.operands.empty() || node.info().Has(kControlFlow) || node.op == Op::kCall ||
           node.op == Op::kReshape || node.op == Op::kConcatenate));
  }
}

TEST_CASE("an op that two kernels repeat is in both functions", "[export]") {
  const std::string text = Unwrap(Export(Centred(), Format::kText));
  CHECK(Count(text, "func.call @kernel_") == 2);
  CHECK(Count(text, "stablehlo.negate") == 2);
}

TEST_CASE("JSON ties values to buffers and launches", "[export]") {
  const json::Object report = Json(Centred());
  const json::Object& first = Item(*report.getObject("graph"), "ops", 0);
  CHECK(first.getString("location") == "x:3:4");
  const json::Object& buffer = Item(Item(first, "results", 0), "buffers", 0);
  CHECK(buffer.getString("space") == "workspace");
  const json::Array& arguments = *Item(report, "steps", 0).getArray("arguments");
  CHECK(std::ranges::count(arguments, json::Value(json::Object(buffer))) == 1);
  CHECK(Item(report, "launchable", 0).getString("name") == "kernel_0");
  CHECK(Item(report, "launchable", 0).getInteger("tasks") == 1);
  CHECK(Item(report, "kernels", 0).getNumber("bytes") == 4 * (256 + 1));
  CHECK(Item(report, "kernels", 0).getNumber("flops") == 2 * 256);
  CHECK(Item(Json(Centred(), "cuda:sm_90"), "launchable", 0).getArray("block")->size() == 3);
}

TEST_CASE("a product that runs in phases names them all", "[export]") {
  const json::Object report = Json(Products());
  size_t named = 0;
  for (const json::Value& op : *report.getObject("graph")->getArray("ops")) {
    if (const json::Array* kernels = op.getAsObject()->getArray("kernels"))
      named += kernels->size();
  }
  CHECK(named == report.getArray("steps")->size());
}

TEST_CASE("each stored value has its reason", "[export]") {
  using List = std::vector<std::string>;
  CHECK(Reasons(Centred()) == List{"reduction", "result"});
  CHECK(Reasons(Loop()).back() == "result");

  Builder shared;
  const Value costly = shared.Apply(Op::kSine, {shared.Parameter(F32({64, 64}))});
  const Value both = shared.Apply(Op::kAdd, {costly, shared.Transpose(costly, {1, 0})});
  CHECK(Reasons(Unwrap(shared.Finish({both}))) == List{"costly_to_repeat", "result"});

  Builder chain;
  Value x = chain.Parameter(F32({64}));
  for (int i = 0; i < 200; ++i) x = chain.Apply(Op::kSine, {x});
  CHECK(Reasons(Unwrap(chain.Finish({x}))).front() == "kernel_too_large");
}

TEST_CASE("a value that is used or written whole says so", "[export]") {
  using List = std::vector<std::string>;
  Builder updated;
  const Value whole = updated.Apply(Op::kSine, {updated.Parameter(F32({4096}))});
  const Value start = updated.Parameter({DType::kI32});
  const Value changed =
      updated.Apply(Op::kDynamicUpdateSlice, {whole, updated.Parameter(F32({8})), start});
  CHECK(Reasons(Unwrap(updated.Finish({updated.Apply(Op::kCosine, {changed})}))) ==
        List{"needed_whole", "written_whole", "result"});
}

TEST_CASE("a part that is read before its array is updated says so", "[export]") {
  Builder b;
  const Value whole = b.Apply(Op::kSine, {b.Parameter(F32({4096}))});
  const Value part = b.Slice(whole, {0}, {8});
  const Value changed =
      b.Apply(Op::kDynamicUpdateSlice, {whole, b.Parameter(F32({8})), b.Parameter({DType::kI32})});
  const Value sum = b.Apply(Op::kAdd, {part, b.Slice(changed, {8}, {16})});
  CHECK_THAT(Reasons(Unwrap(b.Finish({sum, changed}))),
             Catch::VectorContains(std::string("source_overwritten")));
}

TEST_CASE("a value that one kernel needs at many indices says so", "[export]") {
  Builder b;
  const Value x = b.Apply(Op::kAbs, {b.Apply(Op::kNot, {b.Parameter({DType::kI32, {40 * 8}})})});
  Value sum = b.Slice(x, {0}, {8});
  for (int64_t i = 1; i < 40; ++i) sum = b.Apply(Op::kAdd, {sum, b.Slice(x, {8 * i}, {8 * i + 8})});
  CHECK(Reasons(Unwrap(b.Finish({sum}))) == std::vector<std::string>{"too_many_copies", "result"});
}

TEST_CASE("users' names stay text in JSON and DOT", "[export]") {
  const GraphPtr graph = Centred("größe \"a\"\\N&lt;\n];\t\xFF");
  CHECK(Item(*Json(graph).getObject("graph"), "parameters", 0).getString("name") ==
        "größe \"a\"\\N&lt;\n];\t\uFFFD");
  const std::string dot = Unwrap(Export(graph, Format::kDot));
  CHECK_THAT(dot, Contains(R"([label="parameter 0: größe \"a\"\\N&amp;lt;\n];\\x09)"
                           "\uFFFD"
                           R"(\n16x16xf32")"));
  CHECK(Count(dot, "subgraph cluster_") == 2);
}

TEST_CASE("a stage refuses a format that it lacks", "[export]") {
  const auto refusal = [](Format format, std::string_view target, Stage stage) {
    return std::string(Export(Centred(), format, target, stage).status().message());
  };
  CHECK_THAT(refusal(Format::kBytecode, "cpu", Stage::kLlvm), Contains("have bytecode"));
  CHECK_THAT(refusal(Format::kDot, "cpu", Stage::kGraph), Contains("only the stage 'optimized'"));
  CHECK_THAT(refusal(Format::kJson, "reference", Stage::kOptimized), Contains("no kernels"));
}

TEST_CASE("LLVM IR is shown before and after LLVM's passes", "[export]") {
  const GraphPtr graph = ParseModule(R"(func.func @main(%x: tensor<f32>) -> tensor<f32> {
    %r = stablehlo.while(%y = %x) : tensor<f32>
    cond {
      %c = stablehlo.compare LT, %x, %y : (tensor<f32>, tensor<f32>) -> tensor<i1>
      stablehlo.return %c : tensor<i1>
    } do {
      %s = stablehlo.sqrt %y : tensor<f32>
      stablehlo.return %s : tensor<f32>
    }
    return %r : tensor<f32> })");
  CHECK_THAT(Unwrap(Export(graph, Format::kText, "cpu", Stage::kLlvm)), Contains("alloca"));
  CHECK_THAT(Unwrap(Export(graph, Format::kText, "cpu", Stage::kLlvmOptimized)),
             Contains("sqrt") && !Contains("alloca"));
}

TEST_CASE("each compile dumps its passes to a folder of its own", "[export]") {
  llvm::SmallString<128> path;
  REQUIRE(!llvm::sys::fs::createUniqueDirectory("jitc dump", path));
  const fs::path folder = fs::path(path.c_str()) / "new";
  const auto read = [&](const std::string& name) {
    return (std::ostringstream() << std::ifstream(folder / name).rdbuf()).str();
  };
  const Context context;
  const GraphPtr graph = Centred();
  const auto usual_handler = std::signal(SIGHUP, SIG_DFL);
  for (int i = 0; i < 2; ++i) Unwrap(context.Compile(graph, "cpu", {.dump_dir = folder}));
  const bool kept_handler = std::signal(SIGHUP, usual_handler) == SIG_DFL;
  CHECK(kept_handler);
  CHECK(StructurallyEqual(*ParseModule(read("compile-0/00-input.mlir")), *graph));
  CHECK_THAT(read("compile-1/03-simplify.mlir"), Contains("stablehlo.negate"));
  CHECK_THAT(read("compile-1/times.txt"),
             Contains("simplify") && Contains("fuse") && Contains(" ms\n"));

  const fs::path file = folder / "compile-0/times.txt";
  CHECK_THAT(std::string(context.Compile(graph, "cpu", {.dump_dir = file}).status().message()),
             Contains("cannot write the dump"));
  fs::remove_all(path.c_str());
}

}  // namespace
}  // namespace jitc

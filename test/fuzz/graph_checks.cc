#include "test/fuzz/graph_checks.h"

#include <string>
#include <vector>

#include "absl/algorithm/container.h"

#include "formats/stablehlo/bytecode/writer.h"
#include "formats/stablehlo/printer.h"
#include "formats/stablehlo/reader.h"
#include "passes/decompose/plain_forms.h"
#include "passes/pipeline.h"
#include "passes/specialize/specialize.h"
#include "passes/transform/transform.h"
#include "test/fuzz/fuzzer.h"

namespace jitc::fuzz {
namespace {

constexpr int64_t kMaxCheckedOps = 1000;
constexpr int64_t kSizeOfUnknownDims = 2;

void RequireReadsAs(const Graph& graph, const std::string& written, const std::string& text) {
  const absl::StatusOr<Module> module = ReadStableHlo(written, "written");
  Require(module.ok(), "what jitc writes can be read", module.status().ToString() + "\n" + text);
  Require(StructurallyEqual(graph, *module->graph), "a graph reads back as it was", text);
}

void CheckWriting(const Graph& graph) {
  const std::string text = PrintStableHlo(graph);
  RequireReadsAs(graph, text, text);
  const absl::StatusOr<std::string> bytecode = WriteStableHloBytecode(graph, PlainFormOf);
  RequireNotInternal(bytecode.status());
  if (bytecode.ok()) RequireReadsAs(graph, *bytecode, text);
}

void CheckPasses(const GraphPtr& graph) {
  std::vector<TensorType> types = graph->parameter_types();
  for (TensorType& type : types) absl::c_replace(type.dims, kUnknownDim, kSizeOfUnknownDims);
  const absl::StatusOr<Specialized> specialized = Specialize(graph, types);
  RequireNotInternal(specialized.ok() ? Optimize(specialized->graph).status()
                                      : specialized.status());
}

void CheckTransformations(const GraphPtr& graph) {
  RequireNotInternal(Jvp(graph).status());
  RequireNotInternal(Vjp(graph).status());
  RequireNotInternal(Vmap(graph, Dims(graph->parameters().size(), 0), kUnknownDim).status());
}

}  // namespace

void RequireNotInternal(const absl::Status& status) {
  Require(status.ok() || (!absl::IsInternal(status) && !status.message().empty()),
          "an error names a cause in the input", status.ToString());
}

void CheckModule(std::string_view source) {
  const absl::StatusOr<Module> module = ReadModule(source, "input");
  if (!module.ok()) {
    RequireNotInternal(module.status());
    Require(LocationOf(module.status()).known(), "a refusal has a position");
  } else if (module->graph->expanded_size() <= kMaxCheckedOps) {
    CheckWriting(*module->graph);
    CheckPasses(module->graph);
    CheckTransformations(module->graph);
  }
}

}  // namespace jitc::fuzz

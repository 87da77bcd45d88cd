#include "compiler/serialization.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

#include "artifact/codec.h"
#include "compiler/backends.h"
#include "compiler/cache/envelope.h"
#include "compiler/cache/key.h"
#include "compiler/large_stack.h"
#include "compiler/source.h"
#include "formats/stablehlo/printer.h"
#include "formats/stablehlo/reader.h"
#include "graph/builder.h"
#include "passes/analysis/needs.h"
#include "passes/specialize/specialize.h"

namespace jitc {
namespace {

namespace json = llvm::json;

constexpr EnvelopeKind kExecutable = {"\x89jitc-x\n", "serialised executable", 1};
enum Part : uint8_t { kOptions, kGraph, kBuildId, kCode, kFirstBlob };
constexpr size_t kMaxTextConstantBytes = 64;

std::string BlobName(size_t index) { return fmt::format("blob{}", index); }

std::string WriteOptions(const Artifact& artifact) {
  // A new option fails to compile until it is stored or knowingly left out.
  const auto& [fast_compile, deterministic_scatter, tf32, embed_ir, cuda_data_dir, ptxas_path] =
      artifact.source->options;
  const Signature& signature = artifact.signature;
  std::vector<int64_t> donors(signature.results.size(), -1);
  for (const auto [parameter, result] : signature.donations) donors[result] = parameter;
  return llvm::formatv(
      "{0}", json::Value(json::Object{{"parameter_alignments", signature.parameter_alignments},
                                      {"result_alignments", signature.result_alignments},
                                      {"donors", donors},
                                      {"fast_compile", fast_compile},
                                      {"deterministic_scatter", deterministic_scatter},
                                      {"tf32", tf32},
                                      {"embed_ir", embed_ir}}));
}

// A file that is older than an option lacks it, which stands for its default.
absl::StatusOr<CompileOptions> ReadOptions(std::string_view text, const BackendOptions& tools) {
  const auto refuse = [](llvm::Error error) {
    return InvalidArgument("the serialised executable's options are malformed: {}",
                           llvm::toString(std::move(error)));
  };
  llvm::Expected<json::Value> value = json::parse(text);
  if (!value) return refuse(value.takeError());
  CompileOptions options = {
      .backend = {.cuda_data_dir = tools.cuda_data_dir, .ptxas_path = tools.ptxas_path}};
  std::vector<int64_t> parameters, results;
  std::vector<int32_t> donors;
  json::Path::Root root;
  json::ObjectMapper object(*value, root);
  if (!object || !object.map("parameter_alignments", parameters) ||
      !object.map("result_alignments", results) || !object.map("donors", donors) ||
      !object.mapOptional("fast_compile", options.backend.fast_compile) ||
      !object.mapOptional("deterministic_scatter", options.backend.deterministic_scatter) ||
      !object.mapOptional("tf32", options.backend.tf32) ||
      !object.mapOptional("embed_ir", options.backend.embed_ir)) {
    return refuse(root.getError());
  }
  for (size_t i = 0; i < parameters.size(); ++i) options.parameter_alignments[i] = parameters[i];
  for (size_t i = 0; i < results.size(); ++i) options.result_alignments[i] = results[i];
  for (int32_t i = 0; i < donors.size(); ++i) {
    if (donors[i] >= 0) options.donations.push_back({donors[i], i});
  }
  return options;
}

// StableHLO has no words for what specialising makes of sizes that depend on data, so a graph that
// has any is only given its parameters' types.
absl::StatusOr<GraphPtr> GraphToStore(const Artifact& artifact) {
  const GraphPtr& source = artifact.source->graph;
  JITC_ASSIGN_OR_RETURN(const Specialized specialized,
                        Specialize(source, artifact.signature.parameters));
  if (!HasSizes(*specialized.graph)) return specialized.graph;
  Builder b(source->name());
  Values arguments;
  for (const TensorType& type : specialized.parameters) {
    arguments.push_back(b.Parameter(type, source->parameter_name(arguments.size())));
  }
  return b.Finish(b.Call(source, arguments));
}

absl::StatusOr<std::string> Write(const Artifact& artifact) {
  JITC_ASSIGN_OR_RETURN(const GraphPtr graph, GraphToStore(artifact));
  Encoder encoder;
  const auto name_resource = [&](const Literal& literal) {
    return literal.bytes().size() > kMaxTextConstantBytes
               ? BlobName(encoder.AddBlob(literal.blob()))
               : "";
  };
  const std::string text =
      PrintStableHlo(*graph, {.locations = false, .name_resource = name_resource});
  encoder.Write(artifact);
  const std::string options = WriteOptions(artifact);
  Parts parts = {options, text, BuildId(), encoder.bytes()};
  for (const SharedBlob& blob : encoder.blobs()) parts.push_back(blob->text());
  return Seal(kExecutable, parts);
}

absl::StatusOr<GraphPtr> ReadGraph(const Parts& parts) {
  std::vector<Resource> resources;
  for (size_t i = kFirstBlob; i < parts.size(); ++i) {
    resources.push_back({BlobName(i - kFirstBlob), parts[i]});
  }
  JITC_ASSIGN_OR_RETURN(const Module module,
                        ReadStableHlo(parts[kGraph], "<serialised executable>", resources));
  return module.graph;
}

// The graph has been read from the same parts, so the code shares its copies of the large ones.
std::vector<SharedBlob> ReadBlobs(const Parts& parts, const Graph& graph) {
  const std::vector<SharedBlob> known = LargeBlobsOf(graph);
  std::vector<SharedBlob> blobs;
  for (const std::string_view part : absl::MakeSpan(parts).subspan(kFirstBlob)) {
    const auto same =
        std::ranges::find(known, part, [](const SharedBlob& blob) { return blob->text(); });
    blobs.push_back(same != known.end() ? *same : CopyToBlob(part));
  }
  return blobs;
}

// The error says why the device cannot use the code.
absl::StatusOr<Artifact> ReadCode(const Parts& parts, const Graph& graph, const Device& device) {
  if (BuildId().empty() || parts[kBuildId] != BuildId()) {
    return Unavailable("another build of jitc made it");
  }
  std::optional<Artifact> decoded = DecodeArtifact(parts[kCode], ReadBlobs(parts, graph));
  if (!decoded) return InvalidArgument("the compiled code is malformed");
  Artifact& artifact = *decoded;
  JITC_ASSIGN_OR_RETURN(const BackendChoice code, ChooseBackend(artifact.target));
  JITC_ASSIGN_OR_RETURN(const BackendChoice host, ChooseBackend(device.target()));
  if (code.backend != host.backend || code.interprets() ||
      !host.backend->can_run(host.suffix, code.suffix)) {
    return Unavailable("it has no code that {} can run, being for {}", device.target(),
                       artifact.target);
  }
  return std::move(artifact);
}

}  // namespace

absl::StatusOr<std::string> Serialize(const Artifact& artifact) {
  return ComputeOnLargeStack([&] { return Write(artifact); });
}

absl::StatusOr<std::unique_ptr<Executable>> Deserialize(std::string_view bytes,
                                                        const Context& context,
                                                        const std::shared_ptr<Device>& device,
                                                        const BackendOptions& tools) {
  JITC_ASSIGN_OR_RETURN(const Parts parts, Unseal(kExecutable, bytes));
  if (parts.size() < kFirstBlob) return InvalidArgument("the serialised executable lacks a part");
  JITC_ASSIGN_OR_RETURN(const CompileOptions options, ReadOptions(parts[kOptions], tools));
  JITC_ASSIGN_OR_RETURN(const GraphPtr graph,
                        ComputeOnLargeStack([&] { return ReadGraph(parts); }));
  absl::StatusOr<Artifact> artifact =
      ComputeOnLargeStack([&] { return ReadCode(parts, *graph, *device); });
  if (!artifact.ok()) {
    context.log()(LogLevel::kInfo, fmt::format("compiling a serialised executable again: {}",
                                               std::string(artifact.status().message())));
    return context.CompileAndLoad(graph, device, options);
  }
  artifact->source = std::make_shared<Source>(Source{graph, options.backend});
  return context.Load(std::make_shared<const Artifact>(*std::move(artifact)), device);
}

}  // namespace jitc

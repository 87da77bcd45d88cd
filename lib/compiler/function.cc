#include "compiler/function.h"

#include <algorithm>
#include <atomic>
#include <string_view>
#include <utility>

#include "absl/algorithm/container.h"

#include "compiler/large_stack.h"
#include "compiler/source.h"
#include "compiler/static_values.h"
#include "graph/shape_rules/shape_rules.h"

namespace jitc {
namespace {

// Shorter arrays gain nothing from alignment, so where they are does not cause a compile.
constexpr size_t kLongArrayBytes = 1024;
// Loaded code takes pages, the linker's records, and memory mappings, which the system rations.
constexpr uint64_t kBytesPerLoadedObject = 32 << 10;

std::atomic<uint64_t> function_count = 0;

template <typename T>
std::string_view BytesOf(const T* first, size_t count = 1) {
  return {reinterpret_cast<const char*>(first), count * sizeof(T)};
}

// Whether there are long arrays, all aligned as the workspace is. With one answer for the whole
// call, a set of shapes has at most two executables.
bool LongArraysAreAligned(const Arguments& arguments) {
  uintptr_t addresses = 0;
  const auto add = [&](const void* const* arrays, const size_t* sizes, size_t count) {
    for (size_t i = 0; i < count; ++i) {
      if (sizes[i] >= kLongArrayBytes) addresses |= reinterpret_cast<uintptr_t>(arrays[i]);
    }
  };
  add(arguments.inputs, arguments.input_sizes, arguments.input_count);
  add(arguments.outputs, arguments.output_sizes, arguments.output_count);
  return addresses != 0 && addresses % kBufferAlignment == 0;
}

void PromiseAlignment(ValueSpan arrays, int64_t otherwise, std::map<size_t, int64_t>& promises) {
  for (size_t i = 0; i < arrays.size(); ++i) {
    if (arrays[i].type().byte_size() < kLongArrayBytes) continue;
    int64_t& promise = promises.try_emplace(i, otherwise).first->second;
    promise = std::max(promise, kBufferAlignment);
  }
}

// The function keeps the large constants of its own `graph`, and all its executables share them and
// what is prepared from them, so none is charged for those.
uint64_t BytesHeldBy(const Executable& executable, const Graph& graph) {
  const Artifact& artifact = *executable.artifact();
  const std::vector<SharedBlob> shared = LargeBlobsOf(graph);
  uint64_t bytes = BytesHeldBy(artifact, shared);
  for (const std::string& code : artifact.code) bytes += code.size() + kBytesPerLoadedObject;
  for (const Constant& constant : artifact.constants) {
    if (constant.blob != nullptr && !constant.is_shared()) bytes += constant.size;
  }
  for (const PrepareStep& step : artifact.prepare_steps) {
    const auto constant = [&](const Address& address) { return artifact.constants[address.index]; };
    if (!absl::c_linear_search(shared, constant(step.launch.arguments.front()).blob))
      bytes += constant(step.launch.arguments.back()).size;
  }
  return bytes;
}

absl::Status Launch(const Executable& executable, const Arguments& arguments, LaunchState* state) {
  return state != nullptr ? executable.Launch(arguments, *state) : executable.Launch(arguments);
}

absl::Status CopyDims(const Dims& from, absl::Span<int64_t> to) {
  if (from.size() != to.size()) {
    return InvalidArgument("the results have {} dimensions in all, but room was given for {}",
                           from.size(), to.size());
  }
  std::ranges::copy(from, to.begin());
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::unique_ptr<Function>> Function::Create(Context context, GraphPtr graph,
                                                           std::shared_ptr<Device> device,
                                                           CompileOptions options) {
  JITC_RETURN_IF_ERROR(CheckStaticIndices(*graph, options));
  return std::unique_ptr<Function>(
      new Function(std::move(context), std::move(graph), std::move(device), std::move(options)));
}

// A GPU's executable already holds kernels for aligned arrays and for others.
Function::Function(Context context, GraphPtr graph, std::shared_ptr<Device> device,
                   CompileOptions options)
    : context_(std::move(context)),
      graph_(std::move(graph)),
      device_(std::move(device)),
      options_(std::move(options)),
      number_(function_count++),
      gains_from_alignment_(device_->kind() == DeviceKind::kCpu) {
  for (const auto& [index, value] : options_.static_values) static_parameters_.push_back(index);
}

Function::~Function() {
  context_.caches().executables().EraseKeysWithPrefix(BytesOf(&number_));
  context_.caches().result_dims().EraseKeysWithPrefix(BytesOf(&number_));
}

absl::Status Function::Call(DimSpan dims, Arguments arguments, LaunchState* state) const {
  const CallInputs inputs = {dims, arguments.inputs, arguments.input_sizes};
  llvm::SmallVector<size_t, 256> sizes;
  if (!static_parameters_.empty()) {
    sizes.assign(inputs.sizes, inputs.sizes + arguments.input_count);
    for (const size_t index : static_parameters_) sizes[index] = 0;
    arguments.input_sizes = sizes.data();
  }
  Key key;
  JITC_RETURN_IF_ERROR(
      MakeKey(inputs, gains_from_alignment_ && LongArraysAreAligned(arguments), key));
  if (const MemoryCache::Pin pin(context_.caches().executables(), key.str());
      pin.get<Executable>()) {
    return Launch(*pin.get<Executable>(), arguments, state);
  }
  JITC_ASSIGN_OR_RETURN(const auto executable, FindOrCompile(key, inputs));
  return Launch(*executable, arguments, state);
}

absl::Status Function::ResultDims(const CallInputs& inputs, absl::Span<int64_t> dims) const {
  Key key;
  JITC_RETURN_IF_ERROR(MakeKey(inputs, /*is_aligned=*/false, key));
  MemoryCache& cache = context_.caches().result_dims();
  if (const MemoryCache::Pin pin(cache, key.str()); pin.get<Dims>()) {
    return CopyDims(*pin.get<Dims>(), dims);
  }
  const auto infer = [&]() -> absl::StatusOr<MemoryCache::Item> {
    JITC_ASSIGN_OR_RETURN(const CompileOptions options, OptionsFor(inputs));
    JITC_ASSIGN_OR_RETURN(const GraphPtr specialized, SpecializeGraph(options));
    auto all = std::make_shared<Dims>();
    for (const Value result : specialized->results()) {
      all->insert(all->end(), result.dims().begin(), result.dims().end());
    }
    return MemoryCache::Item{all, sizeof(Dims) + all->size() * sizeof(int64_t)};
  };
  JITC_ASSIGN_OR_RETURN(const auto inferred, cache.GetOrMake<Dims>(key.str(), infer));
  return CopyDims(*inferred, dims);
}

absl::StatusOr<std::shared_ptr<const Executable>> Function::Specialize(
    const CallInputs& inputs) const {
  Key key;
  JITC_RETURN_IF_ERROR(MakeKey(inputs, /*is_aligned=*/false, key));
  return FindOrCompile(key, inputs);
}

absl::Status Function::MakeKey(const CallInputs& inputs, bool is_aligned, Key& key) const {
  key += BytesOf(&number_);
  key += BytesOf(inputs.dims.data(), inputs.dims.size());
  for (const size_t index : static_parameters_) {
    if (!inputs.data || !inputs.sizes || (!inputs.data[index] && inputs.sizes[index] > 0)) {
      return MissingStaticValue(*graph_, index);
    }
    key += BytesOf(&inputs.sizes[index]);
    key += BytesOf(static_cast<const char*>(inputs.data[index]), inputs.sizes[index]);
  }
  key.push_back(is_aligned);
  return absl::OkStatus();
}

absl::StatusOr<CompileOptions> Function::OptionsFor(const CallInputs& inputs) const {
  CompileOptions options = options_;
  const int64_t* dims = inputs.dims.data();
  for (size_t i = 0; i < graph_->parameters().size(); ++i) {
    const Value parameter = graph_->parameters()[i];
    const TensorType type = {parameter.dtype(), Dims(dims, dims + parameter.rank())};
    dims += parameter.rank();
    JITC_RETURN_IF_ERROR(CheckType(type));
    JITC_RETURN_IF_ERROR(CheckParameterType(*graph_, i, type));
    options.parameter_types[i] = type;
    if (!options.static_values.contains(i)) continue;
    JITC_ASSIGN_OR_RETURN(options.static_values[i],
                          StaticValue(i, type, inputs.data[i], inputs.sizes[i]));
  }
  return options;
}

absl::StatusOr<std::shared_ptr<const Executable>> Function::FindOrCompile(
    const Key& key, const CallInputs& inputs) const {
  MemoryCache& cache = context_.caches().executables();
  return cache.GetOrMake<Executable>(key.str(), [&]() -> absl::StatusOr<MemoryCache::Item> {
    // Alignment is not worth a compile if there is code for these shapes already.
    Key general = key;
    general.back() = false;
    auto executable = std::static_pointer_cast<const Executable>(cache.Peek(general.str()));
    if (executable == nullptr) {
      JITC_ASSIGN_OR_RETURN(executable, Compile(inputs, /*is_aligned=*/key.back()));
    }
    return MemoryCache::Item{executable, BytesHeldBy(*executable, *graph_)};
  });
}

absl::StatusOr<std::shared_ptr<const Executable>> Function::Compile(const CallInputs& inputs,
                                                                    bool is_aligned) const {
  JITC_ASSIGN_OR_RETURN(CompileOptions options, OptionsFor(inputs));
  if (is_aligned) {
    JITC_ASSIGN_OR_RETURN(const GraphPtr specialized, SpecializeGraph(options));
    const int64_t otherwise = options.default_alignment;
    PromiseAlignment(specialized->parameters(), otherwise, options.parameter_alignments);
    PromiseAlignment(specialized->results(), otherwise, options.result_alignments);
  }
  return context_.CompileAndLoad(graph_, device_, options);
}

absl::StatusOr<GraphPtr> Function::SpecializeGraph(const CompileOptions& options) const {
  return ComputeOnLargeStack([&] { return SpecializeFor(graph_, options); });
}

}  // namespace jitc

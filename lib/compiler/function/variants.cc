#include "compiler/function/variants.h"

#include <algorithm>
#include <atomic>
#include <string_view>
#include <utility>

#include "absl/algorithm/container.h"
#include "llvm/ADT/SmallVector.h"

#include "compiler/cache/caches.h"
#include "compiler/large_stack.h"
#include "compiler/source.h"
#include "compiler/static_values.h"
#include "graph/shape_rules/shape_rules.h"
#include "passes/rewriter.h"
#include "support/aligned_memory.h"
#include "support/status.h"

namespace jitc {
namespace {

// Loaded code takes pages, the linker's records, and memory mappings, which the system rations.
constexpr uint64_t kBytesPerLoadedObject = 32 << 10;
// Memory is planned for capacities, so from this size on an array is worth more compiles.
constexpr int64_t kMaxWideBytes = 32 << 20, kMaxCoarseBytes = 256 << 20;
// A graph of so many ops takes long to compile.
constexpr int kManyOps = 1000;

std::atomic<uint64_t> variants_count = 0;

template <typename T>
std::string_view BytesOf(const T* first, size_t count = 1) {
  return {reinterpret_cast<const char*>(first), count * sizeof(T)};
}

void PromiseAlignment(absl::Span<const TensorType> arrays, int64_t otherwise,
                      std::map<size_t, int64_t>& promises) {
  for (size_t i = 0; i < arrays.size(); ++i) {
    if (arrays[i].byte_size() < kLongArrayBytes) continue;
    int64_t& promise = promises.try_emplace(i, otherwise).first->second;
    promise = std::max(promise, kBufferAlignment);
  }
}

// Elementwise ops and broadcasts count too, though they may never be stored.
bool HasArrayOver(const Graph& graph, int64_t bytes) {
  return AnyNode(graph, [&](const Node& node) {
    const bool is_given = node.op == Op::kParameter || node.op == Op::kConstant;
    return !is_given && absl::c_any_of(node.types, [&](const TensorType& type) {
      return type.byte_size() > bytes;
    });
  });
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

}  // namespace

Variants::Variants(Context context, GraphPtr graph, std::shared_ptr<Device> device,
                   CompileOptions options)
    : context_(std::move(context)),
      graph_(std::move(graph)),
      device_(std::move(device)),
      options_(std::move(options)),
      number_(variants_count++),
      interprets_(device_->target() == "reference") {
  int ops = 0;
  const Grain usual = AnyNode(*graph_, [&](const Node&) { return ++ops >= kManyOps; })
                          ? Grain::kWide
                          : Grain::kCoarse;
  for (size_t i = 0; i < graph_->parameters().size(); ++i) {
    const Dims& dims = graph_->parameters()[i].dims();
    for (size_t axis = 0; axis < dims.size(); ++axis) {
      const bool is_exact = dims[axis] != kUnknownDim || interprets_ ||
                            options_.static_values.contains(i) ||
                            options_.specialized_dims.contains({i, axis});
      const auto bound = options_.dim_bounds.find({i, axis});
      const bool has_bound = bound != options_.dim_bounds.end();
      grains_.push_back(is_exact ? Grain::kExact : has_bound ? Grain::kBounded : usual);
      bounds_.push_back(has_bound ? bound->second : kMaxElements);
    }
  }
}

Variants::~Variants() {
  context_.caches().executables().EraseKeysWithPrefix(BytesOf(&number_));
  context_.caches().result_dims().EraseKeysWithPrefix(BytesOf(&number_));
}

absl::Status Variants::WithExecutable(
    const CallInputs& inputs, absl::FunctionRef<bool()> is_aligned,
    absl::FunctionRef<absl::Status(const Executable&, const int64_t*)> use) const {
  return With(inputs, grains_, /*compiles=*/true, is_aligned,
              [&](const Variant& variant, const int64_t* scalars) {
                return use(*variant.executable, scalars);
              });
}

absl::Status Variants::WithShapes(
    const CallInputs& inputs,
    absl::FunctionRef<absl::Status(const ShapeProgram&, const int64_t*)> use) const {
  return With(
      inputs, grains_, /*compiles=*/false, [] { return false; },
      [&](const Variant& variant, const int64_t* scalars) { return use(variant.shapes, scalars); });
}

absl::StatusOr<std::shared_ptr<const Executable>> Variants::Exact(const CallInputs& inputs) const {
  std::shared_ptr<const Executable> executable;
  JITC_RETURN_IF_ERROR(With(
      inputs, Grains(grains_.size(), Grain::kExact), /*compiles=*/true, [] { return false; },
      [&](const Variant& variant, const int64_t*) {
        executable = variant.executable;
        return absl::OkStatus();
      }));
  return executable;
}

absl::Status Variants::With(
    const CallInputs& inputs, const Grains& grains, bool compiles,
    absl::FunctionRef<bool()> is_aligned,
    absl::FunctionRef<absl::Status(const Variant&, const int64_t*)> use) const {
  Key key;
  llvm::SmallVector<int64_t, 64> scalars;
  key += BytesOf(&number_);
  for (size_t d = 0; d < grains.size(); ++d) {
    const Range sizes = ClassOf(inputs.dims[d], grains[d], bounds_[d]);
    key += BytesOf(&sizes);
    if (sizes.min != sizes.max) scalars.push_back(inputs.dims[d]);
  }
  const bool varies = !scalars.empty();
  const size_t pattern_length = inputs.striding != nullptr ? inputs.striding->patterns.size() : 0;
  key += BytesOf(&pattern_length);
  if (pattern_length > 0) {
    key += BytesOf(inputs.striding->patterns.data(), pattern_length);
    scalars.append(inputs.striding->scalars.begin(), inputs.striding->scalars.end());
  }
  for (const auto& [index, value] : options_.static_values) {
    if (!inputs.data || !inputs.sizes || (!inputs.data[index] && inputs.sizes[index] > 0)) {
      return MissingStaticValue(*graph_, index);
    }
    key += BytesOf(&inputs.sizes[index]);
    key += BytesOf(static_cast<const char*>(inputs.data[index]), inputs.sizes[index]);
  }
  // Where sizes vary, alignment would double the compiles. A GPU's code is ready for either case.
  key.push_back(scalars.empty() && device_->kind() == DeviceKind::kCpu && is_aligned());

  MemoryCache& cache = compiles ? context_.caches().executables() : context_.caches().result_dims();
  const MemoryCache::Pin pin(cache, key.str());
  const auto* variant = pin.get<Variant>();
  std::shared_ptr<const Variant> made;
  if (variant == nullptr) [[unlikely]] {
    const auto make = [&] { return Make(key, inputs, grains, compiles); };
    JITC_ASSIGN_OR_RETURN(made, cache.GetOrMake<Variant>(key.str(), make));
    variant = made.get();
  }
  if (!variant->refinement.empty())
    return With(inputs, variant->refinement, compiles, is_aligned, use);
  scalars.resize_for_overwrite(variant->shapes.ranges.size());
  const Requirement* broken = variant->shapes.Run(scalars.data());
  if (broken == nullptr) return use(*variant, scalars.data());
  // With exact shapes the error says more, and what the class took for granted may not be needed.
  if (varies) return With(inputs, Grains(grains.size(), Grain::kExact), compiles, is_aligned, use);
  return absl::InvalidArgumentError(broken->message);
}

absl::StatusOr<MemoryCache::Item> Variants::Make(const Key& key, const CallInputs& inputs,
                                                 const Grains& grains, bool compiles) const {
  // Alignment is not worth a compile if there is code for these shapes already.
  Key general = key;
  general.back() = false;
  std::shared_ptr<const Variant> variant;
  if (compiles) {
    variant = std::static_pointer_cast<const Variant>(
        context_.caches().executables().Peek(general.str()));
  }
  if (variant == nullptr) {
    JITC_ASSIGN_OR_RETURN(CompileOptions options, OptionsFor(inputs, grains));
    Variant made;
    // Exact shapes need no plan, which lets a cached program do without specialising.
    if (!compiles || key.back() || !options.variation.dims.empty()) {
      JITC_ASSIGN_OR_RETURN(
          made, ComputeOnLargeStack([&] { return Plan(inputs, grains, key.back(), options); }));
    }
    if (compiles && made.refinement.empty()) {
      JITC_ASSIGN_OR_RETURN(made.executable, context_.CompileAndLoad(graph_, device_, options));
      made.shapes = made.executable->artifact()->signature.shapes;
    }
    variant = std::make_shared<const Variant>(std::move(made));
  }
  const ShapeProgram& shapes = variant->shapes;
  const size_t amounts =
      shapes.bytes.size() + shapes.result_dims.size() + shapes.requirements.size();
  return MemoryCache::Item{variant, variant->executable != nullptr
                                        ? BytesHeldBy(*variant->executable, *graph_)
                                        : sizeof(Variant) + amounts * sizeof(Requirement)};
}

absl::StatusOr<CompileOptions> Variants::OptionsFor(const CallInputs& inputs,
                                                    const Grains& grains) const {
  CompileOptions options = options_;
  size_t d = 0;
  for (size_t i = 0; i < graph_->parameters().size(); ++i) {
    const Value parameter = graph_->parameters()[i];
    const DimSpan dims = inputs.dims.subspan(d, parameter.rank());
    TensorType type = {parameter.dtype(), {dims.begin(), dims.end()}};
    JITC_RETURN_IF_ERROR(CheckType(type));
    JITC_RETURN_IF_ERROR(CheckParameterType(*graph_, i, type));
    if (options.static_values.contains(i)) {
      JITC_ASSIGN_OR_RETURN(options.static_values[i],
                            StaticValue(i, type, inputs.data[i], inputs.sizes[i]));
    }
    for (int64_t& size : type.dims) {
      if (size > bounds_[d]) {
        return InvalidArgument("{}, and the size {} is past its bound of {}",
                               DescribeParameter(*graph_, i), size, bounds_[d]);
      }
      const Range sizes = ClassOf(size, grains[d], bounds_[d]);
      ++d;
      if (sizes.min == sizes.max) continue;
      options.variation.dims.push_back(sizes);
      size = kUnknownDim;
    }
    options.parameter_types[i] = std::move(type);
  }
  if (inputs.striding != nullptr) options.variation.strides = inputs.striding->Patterns();
  return options;
}

// A variant without its executable, for which this completes `options`.
absl::StatusOr<Variants::Variant> Variants::Plan(const CallInputs& inputs, const Grains& grains,
                                                 bool is_aligned, CompileOptions& options) const {
  std::vector<int32_t> to_fix;
  absl::StatusOr<Specialized> specialized = SpecializeFor(graph_, options, &to_fix);
  if (options.variation.dims.empty()) {
    JITC_RETURN_IF_ERROR(specialized.status());
    if (is_aligned) {
      PromiseAlignment(specialized->parameters, options.default_alignment,
                       options.parameter_alignments);
      PromiseAlignment(specialized->results, options.default_alignment, options.result_alignments);
    }
    return Variant{.shapes = std::move(specialized->shapes)};
  }
  const bool works = specialized.ok() && MakeSignature(*specialized, options).ok();
  if (!specialized.ok()) {
    context_.log()(LogLevel::kInfo, fmt::format("'{}' needs exact sizes: {}", graph_->name(),
                                                std::string(specialized.status().message())));
  }
  const bool is_large = works && HasArrayOver(*specialized->graph, kMaxWideBytes);
  const bool is_huge = is_large && HasArrayOver(*specialized->graph, kMaxCoarseBytes);
  Grains finer = grains;
  int32_t scalar = 0;
  for (size_t d = 0; d < finer.size(); ++d) {
    const Range sizes = ClassOf(inputs.dims[d], grains[d], bounds_[d]);
    if (sizes.size() == 1) continue;
    const bool is_cause = to_fix.empty() || absl::c_linear_search(to_fix, scalar++);
    if (!works && is_cause) finer[d] = Grain::kExact;
    const auto narrows = [&](Grain grain) {
      return ClassOf(inputs.dims[d], grain, bounds_[d]) != sizes;
    };
    if (is_large && grains[d] == Grain::kWide && narrows(Grain::kCoarse)) {
      finer[d] = Grain::kCoarse;
    } else if (is_huge && grains[d] != Grain::kBounded && narrows(Grain::kFine)) {
      finer[d] = Grain::kFine;
    }
  }
  if (finer != grains) return Variant{.refinement = std::move(finer)};
  return Variant{.shapes = std::move(specialized->shapes)};
}

}  // namespace jitc

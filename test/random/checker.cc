#include "test/random/checker.h"

#include <exception>

#include "fmt/ranges.h"

#include "passes/rewriter.h"
#include "test/backend/launch.h"
#include "test/random/bounds.h"
#include "test/random/calls.h"
#include "test/random/unknown_sizes.h"
#include "test/support/unwrap.h"

namespace jitc::random {
namespace {

constexpr int kThreadCounts[] = {2, 3, 5};

void Count(const Bounds& bounds, Sharpness& sharpness) {
  const auto is_wide = [](const Span& x) {
    return !x.is_point() && !x.is_nan() && !(IsFloat(x.dtype) && x.least() == x.greatest());
  };
  if (bounds.is_exact || !bounds.Any(is_wide)) {
    ++sharpness.exact;
  } else {
    ++(bounds.Any(&Span::is_anything) ? sharpness.open : sharpness.bounded);
  }
}

// What a later launch must give. Only the bits of a computed NaN may differ from the first's.
Bounds SameAgain(const Literal& first, const Bounds& expected) {
  return expected.is_exact ? expected : Bounds::Computed(first);
}

absl::Status Judge(const std::vector<Literal>& actual, const std::vector<Bounds>& expected,
                   std::string_view launch) {
  for (size_t i = 0; i < expected.size(); ++i) {
    const std::string violations = Violations(actual[i], expected[i]);
    if (!violations.empty())
      return absl::DataLossError(fmt::format("{}, result {} {}", launch, i, violations));
  }
  return absl::OkStatus();
}

// Null if the graph is not valid for these inputs, or if it is vast.
GraphPtr AtExactSizes(const GraphPtr& graph, const std::vector<Literal>& inputs) {
  std::vector<TensorType> types;
  types.reserve(inputs.size());
  for (const Literal& input : inputs) types.push_back(input.type());
  const absl::StatusOr<Specialized> exact = Specialize(graph, types);
  const auto is_vast = [](const Node& node) {
    return std::ranges::any_of(
        node.types, [](const TensorType& type) { return type.element_count() > 1 << 19; });
  };
  return exact.ok() && !AnyNode(*exact->graph, is_vast) ? exact->graph : nullptr;
}

std::optional<std::vector<Bounds>> BoundAtExactSizes(const GraphPtr& general,
                                                     const std::vector<Literal>& inputs) {
  const GraphPtr exact = AtExactSizes(general, inputs);
  if (exact == nullptr) return std::nullopt;
  try {
    return BoundResults(*exact, inputs);
  } catch (const EndlessLoop&) {
    return std::nullopt;
  }
}

CompileOptions OptionsOfFunction(const Case& subject) {
  CompileOptions options = subject.options;
  options.donations.clear();
  const Variety& variety = subject.variety;
  for (size_t i = 0; variety.source == SizeSource::kBoundedShape && i < subject.inputs.size();
       ++i) {
    const Dims& dims = subject.inputs[i].type().dims;
    for (size_t axis = 0; axis < dims.size(); ++axis) {
      if (dims[axis] == variety.unknown_sizes[0])
        options.dim_bounds[{i, axis}] = BoundFor(dims[axis]);
    }
  }
  return options;
}

}  // namespace

Checker::Checker(CheckOptions options)
    : options_(std::move(options)),
      context_({.calling_thread_only = true, .caches = {.folder = ""}}),
      devices_{Unwrap(context_.OpenDevice(options_.target))} {
  if (devices_[0]->kind() != DeviceKind::kCpu) return;
  for (const int count : kThreadCounts) {
    devices_.push_back(Unwrap(Context({.thread_count = count}).OpenDevice(options_.target)));
  }
}

absl::Status Checker::Check(const Case& subject, uint64_t seed) {
  try {
    return CheckOrThrow(subject, seed);
  } catch (const std::exception& error) {
    return absl::UnknownError(error.what());
  }
}

absl::Status Checker::CheckCalls(const Case& subject, const GraphPtr& general, uint64_t seed) {
  constexpr int kCallCount = 4;
  GraphPtr graph = general;
  if (IsFromData(subject.variety))
    graph = Unwrap(WithSizeFromData(*subject.graph, general, subject.variety));
  CompileOptions options = OptionsOfFunction(subject);
  if (options_.adjust) options_.adjust(graph, options);
  const auto function = Unwrap(Function::Create(context_, graph, devices_[0], options));
  const auto threaded = Unwrap(Function::Create(
      context_, graph, devices_[(1 + seed % std::size(kThreadCounts)) % devices_.size()], options));

  for (int number = 0; number < (subject.variety.unknown_sizes.empty() ? 1 : kCallCount);
       ++number) {
    Dice dice(seed * kCallCount + number);
    SizedCall call = MakeCall(subject, number, dice);
    std::optional<std::vector<Bounds>> expected = BoundAtExactSizes(general, call.inputs);
    if (!expected) continue;
    // Some sizes, such as a window's, cannot come from data that have a bound.
    if (IsFromData(subject.variety) && subject.variety.source != SizeSource::kUnbounded &&
        AtExactSizes(graph, call.arguments) == nullptr)
      continue;
    for (const Bounds& result : *expected) {
      const Dims& dims = result.value.type().dims;
      call.strides.push_back(
          subject.variety.has_strides ? AnyStrides(dice, dims, /*may_repeat=*/false) : Dims());
    }
    ++sharpness_.calls;
    for (const Bounds& bounds : *expected) Count(bounds, sharpness_);
    const std::string where =
        fmt::format("at the sizes {} and the strides {}", call.sizes, call.strides);
    const std::vector<Literal> first =
        Run(*function, call.arguments, Placement::kAtPageEnd, call.strides, seed);
    JITC_RETURN_IF_ERROR(Judge(first, *expected, where));
    if (devices_.size() == 1) continue;
    for (size_t i = 0; i < first.size(); ++i) (*expected)[i] = SameAgain(first[i], (*expected)[i]);
    const Placement placement = dice.OneOf({Placement::kAtPageStart, Placement::kMisaligned});
    JITC_RETURN_IF_ERROR(Judge(Run(*threaded, call.arguments, placement, call.strides, seed),
                               *expected, "with threads, " + where));
  }
  return absl::OkStatus();
}

absl::Status Checker::CheckOrThrow(const Case& subject, uint64_t seed) {
  if (!subject.variety.empty()) {
    // Some ops, such as a bitcast to a wider type, do not take every unknown dimension.
    const auto general = WithUnknownSizes(*subject.graph, subject.variety.unknown_sizes);
    if (general.ok()) return CheckCalls(subject, *general, seed);
  }
  std::vector<Bounds> expected = BoundResults(*subject.graph, subject.inputs);
  for (const Bounds& bounds : expected) Count(bounds, sharpness_);

  GraphPtr graph = subject.dynamic_shapes ? WithDynamicShapes(subject.graph) : subject.graph;
  CompileOptions options = subject.options;
  if (options_.adjust) options_.adjust(graph, options);
  JITC_ASSIGN_OR_RETURN(const auto artifact,
                        context_.Compile(graph, devices_[0]->target(), options));
  JITC_ASSIGN_OR_RETURN(auto executable, Executable::Load(artifact, devices_[0]));
  const auto launch = [&](Placement placement) {
    return Launch(*executable, subject.inputs, placement, seed);
  };
  if (devices_.size() == 1) {
    return Judge(launch(seed % 3 == 0 ? Placement::kMisaligned : Placement::kAtPageEnd), expected,
                 "against the reference");
  }

  const std::vector<Literal> first = launch(Placement::kAtPageEnd);
  JITC_RETURN_IF_ERROR(Judge(first, expected, "against the reference"));
  for (size_t i = 0; i < first.size(); ++i) expected[i] = SameAgain(first[i], expected[i]);
  JITC_ASSIGN_OR_RETURN(executable,
                        Executable::Load(artifact, devices_[1 + seed % std::size(kThreadCounts)]));
  JITC_RETURN_IF_ERROR(Judge(launch(Placement::kMisaligned), expected,
                             "with threads, misaligned, against the first launch"));
  return Judge(launch(Placement::kAtPageStart), expected,
               "with threads, at a page's start, against the first launch");
}

}  // namespace jitc::random

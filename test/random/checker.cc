#include "test/random/checker.h"

#include <exception>

#include "test/backend/launch.h"
#include "test/random/bounds.h"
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

absl::Status Checker::CheckOrThrow(const Case& subject, uint64_t seed) {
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

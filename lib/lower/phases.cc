#include "lower/phases.h"

#include <map>
#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"

#include "kernel/transforms/canonicalize.h"

namespace jitc {
namespace {

struct Phase {
  int32_t kernel;
  std::vector<int> arguments;  // In the numbering that all phases share.
};

class Expansion {
 public:
  Expansion(Program& program, PhasesOf phases_of) : program_(program) {
    for (Kernel& kernel : std::exchange(program.kernels, {})) {
      std::vector<Phase>& phases = phases_.emplace_back();
      for (Kernel& phase : phases_of(kernel)) {
        std::vector<int> arguments = RemoveUnusedBuffers(phase);
        arguments.resize(phase.argument_count());
        Renumber(phase);
        phases.push_back({AddUnlessPresent(std::move(phase)), std::move(arguments)});
      }
      kept_.push_back(static_cast<int32_t>(program.kernels.size()));
      if (phases.empty()) program.kernels.push_back(std::move(kernel));
    }
  }

  void Rewrite(Steps& steps) {
    for (Step& step : std::exchange(steps, {})) {
      ForEachNested(step, [&](Steps& nested) { Rewrite(nested); });
      auto* launch = std::get_if<LaunchStep>(&step);
      if (launch != nullptr && !phases_[launch->kernel].empty()) {
        AppendPhases(*launch, steps);
        continue;
      }
      if (launch != nullptr) launch->kernel = kept_[launch->kernel];
      steps.push_back(std::move(step));
    }
  }

  void Rewrite(std::vector<int32_t>& kernels) const {
    for (const int32_t old : std::exchange(kernels, {})) {
      for (const Phase& phase : phases_[old]) kernels.push_back(phase.kernel);
      if (phases_[old].empty()) kernels.push_back(kept_[old]);
    }
  }

 private:
  int32_t AddUnlessPresent(Kernel kernel) {
    const auto [entry, is_new] = numbers_.try_emplace(ToString(kernel), program_.kernels.size());
    if (is_new) program_.kernels.push_back(std::move(kernel));
    return entry->second;
  }

  void AppendPhases(const LaunchStep& launch, Steps& steps) {
    std::map<int, Address> addresses;
    for (int i = 0; i < launch.arguments.size(); ++i) addresses[i] = launch.arguments[i];
    for (const Phase& phase : phases_[launch.kernel]) {
      LaunchStep part{phase.kernel};
      for (size_t i = 0; i < phase.arguments.size(); ++i) {
        const KernelBuffer& buffer = program_.kernels[phase.kernel].buffers[i];
        const auto [entry, is_new] = addresses.try_emplace(phase.arguments[i]);
        if (is_new) entry->second = program_.AddTemporary(buffer.size * SizeOf(buffer.dtype));
        part.arguments.push_back(entry->second);
      }
      steps.emplace_back(std::move(part));
    }
  }

  Program& program_;
  // For each of the original kernels: its phases or, if it has none, its new number.
  std::vector<std::vector<Phase>> phases_;
  std::vector<int32_t> kept_;
  absl::flat_hash_map<std::string, int32_t> numbers_;  // Of phases, by listing.
};

}  // namespace

void ExpandIntoPhases(Program& program, PhasesOf phases_of) {
  Expansion expansion(program, phases_of);
  expansion.Rewrite(program.steps);
  for (auto& [graph, lowered] : program.provenance.regions) {
    for (std::vector<int32_t>& kernels : lowered.kernels) expansion.Rewrite(kernels);
  }
}

}  // namespace jitc

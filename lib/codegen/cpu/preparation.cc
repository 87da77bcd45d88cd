#include "codegen/cpu/preparation.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "codegen/cpu/contraction/constants.h"

namespace jitc::cpu {
namespace {

int64_t BudgetOf(const Program& program) {
  constexpr int64_t kAlways = 64 << 20;
  constexpr int64_t kFraction = 16;
  int64_t total = 0;
  for (const Constant& constant : program.constants) total += constant.size / kFraction;
  return std::max(total, kAlways);
}

// How many steps write each temporary.
std::vector<int> CountWriters(Program& program) {
  std::vector<int> counts(program.temporary_sizes.size());
  const auto note = [&](const Address& address) {
    if (address.space == Space::kWorkspace) ++counts[address.index];
  };
  ForEachStep(program.steps, [&](Step& step) {
    if (const auto* launch = std::get_if<LaunchStep>(&step)) {
      for (size_t i = 0; i < launch->arguments.size(); ++i) {
        if (program.kernels[launch->kernel].buffers[i].written) note(launch->arguments[i]);
      }
    } else if (const auto* copy = std::get_if<CopyStep>(&step)) {
      note(copy->to);
    } else if (std::holds_alternative<CallStep>(step)) {
      ForEachAddress(step, note);
    }
  });
  return counts;
}

class Hoister {
 public:
  Hoister(Program& program, int64_t budget)
      : program_(program),
        budget_(budget),
        writers_(CountWriters(program)),
        made_(writers_.size()) {}

  void Visit(Steps& steps) {
    Steps kept;
    for (Step& step : steps) {
      ForEachNested(step, [&](Steps& nested) { Visit(nested); });
      ForEachAddress(step, [&](Address& address) {
        if (address.space != Space::kWorkspace) return;
        if (const std::optional<int32_t> constant = made_[address.index])
          address = {Space::kConstant, *constant, address.offset};
      });
      auto* launch = std::get_if<LaunchStep>(&step);
      if (launch == nullptr || !Hoist(*launch)) kept.push_back(std::move(step));
    }
    steps = std::move(kept);
  }

 private:
  // A result that is much larger than its sources is better made where it is used.
  bool Hoist(LaunchStep& launch) {
    constexpr int64_t kMaxGrowth = 2;
    const Kernel& kernel = program_.kernels[launch.kernel];
    // A product is left out, since it may be a long one in a branch that is never taken.
    if (!std::holds_alternative<Loop>(kernel.form) || launch.arguments.size() < 2) return false;
    Address& result = launch.arguments.back();
    if (result.space != Space::kWorkspace || result.offset != 0 || writers_[result.index] != 1 ||
        !kernel.buffers[launch.arguments.size() - 1].written) {
      return false;
    }
    int64_t read = 0;
    for (size_t i = 0; i + 1 < launch.arguments.size(); ++i) {
      if (launch.arguments[i].space != Space::kConstant) return false;
      read += kernel.buffers[i].size * SizeOf(kernel.buffers[i].dtype);
    }
    const int64_t size = program_.temporary_sizes[result.index];
    if (size > kMaxGrowth * read || size > budget_) return false;
    budget_ -= size;
    const auto constant = static_cast<int32_t>(program_.constants.size());
    made_[result.index] = constant;
    result = {Space::kConstant, constant};
    program_.constants.push_back({nullptr, size});
    program_.prepare_steps.push_back({launch, ToString(kernel)});
    return true;
  }

  Program& program_;
  int64_t budget_;  // In bytes.
  const std::vector<int> writers_;
  std::vector<std::optional<int32_t>> made_;  // By temporary: the constant that takes its place.
};

}  // namespace

void PrepareConstants(Program& program, const Target& target) {
  int64_t budget = BudgetOf(program);
  PackConstants(program, target, budget);
  Hoister(program, budget).Visit(program.steps);
}

}  // namespace jitc::cpu

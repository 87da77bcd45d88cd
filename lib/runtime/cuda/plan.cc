#include "runtime/cuda/plan.h"

#include <algorithm>
#include <map>
#include <utility>

#include "llvm/Support/MathExtras.h"

#include "artifact/exchanges.h"
#include "runtime/cuda/helper_kernels.h"

namespace jitc::cuda {
namespace {

constexpr uint32_t kCopyBlockSize = 256;
// Enough to fill any GPU. Each thread loops over the rest.
constexpr uint64_t kMaxCopyBlocks = 8192;

class Planner {
 public:
  explicit Planner(const Artifact& artifact) : artifact_(artifact) {}

  Plan Make() && {
    plan_.kernels = artifact_.kernels;
    plan_.workspace_size = artifact_.workspace_size;
    const Signature& signature = artifact_.signature;
    auto shared_base = static_cast<int32_t>(kFirstArrayBase + signature.parameters.size() +
                                            signature.results.size());
    for (const Constant& constant : artifact_.constants) {
      plan_.constants.push_back(constant.is_shared()
                                    ? Operand{shared_base++}
                                    : Operand{kConstantsBase, plan_.constants_size});
      if (!constant.is_shared())
        plan_.constants_size += llvm::alignTo(constant.size, kBufferAlignment);
    }
    first_scalar_base_ = shared_base;
    plan_.actions = Translate(artifact_.steps);
    return std::move(plan_);
  }

 private:
  Actions Translate(const Steps& steps) {
    Actions actions;
    for (const Step& step : steps) {
      std::visit([&](const auto& specific) { Add(specific, actions); },
                 static_cast<const Step::variant&>(step));
    }
    return actions;
  }

  Operand Locate(const Address& address) const {
    const auto parameter_count = static_cast<int32_t>(artifact_.signature.parameters.size());
    switch (address.space) {
      case Space::kParameter:
        return {kFirstArrayBase + address.index, address.offset};
      case Space::kResult:
        return {kFirstArrayBase + parameter_count + address.index, address.offset};
      case Space::kConstant:
        return {plan_.constants[address.index].base,
                plan_.constants[address.index].offset + address.offset};
      case Space::kScalar:
        return {first_scalar_base_ + address.index, 0, /*is_number=*/true};
      case Space::kWorkspace:
        break;
    }
    return {kWorkspaceBase, address.offset};
  }

  Operand Number(int64_t most, const std::vector<Amount>& limits) {
    if (limits.empty()) return {kZeroBase, most};
    const size_t before = artifact_.signature.shapes.ranges.size() + plan_.counts.size();
    plan_.counts.push_back({most, limits});
    return {first_scalar_base_ + static_cast<int32_t>(before), 0, /*is_number=*/true};
  }

  void Append(Launch launch, Actions& actions) {
    if (actions.empty() || !std::holds_alternative<RunAction>(actions.back())) {
      actions.emplace_back(RunAction{plan_.runs.size()});
      plan_.runs.emplace_back();
    }
    plan_.runs[std::get<RunAction>(actions.back()).run].push_back(std::move(launch));
  }

  void Add(const LaunchStep& step, Actions& actions) {
    const CompiledKernel& kernel = artifact_.kernels[step.kernel];
    Launch launch = {.kernel = step.kernel, .grid = kernel.grid};
    for (const Address& address : step.arguments) launch.arguments.push_back(Locate(address));
    if (kernel.takes_argument_table) {
      FillTable(launch.arguments, actions);
      launch.arguments.insert(launch.arguments.begin(), Table());
    }
    Append(std::move(launch), actions);
  }

  // Launches run one after another, so they can all use one table.
  Operand Table() const {
    return {kWorkspaceBase,
            static_cast<int64_t>(llvm::alignTo(artifact_.workspace_size, kBufferAlignment))};
  }

  void FillTable(const std::vector<Operand>& entries, Actions& actions) {
    const int32_t kernel = Helper({.symbol = "fill_table"}, FillTableKernelPtx);
    Operand part = Table();
    for (size_t first = 0; first < entries.size(); first += kTableEntriesPerFill) {
      Launch fill = {.kernel = kernel, .grid = {1, 1, 1}, .arguments = {part}};
      for (size_t i = first; i < first + kTableEntriesPerFill; ++i) {
        fill.arguments.push_back(i < entries.size() ? entries[i] : Operand());
      }
      Append(std::move(fill), actions);
      part.offset += kTableEntriesPerFill * sizeof(uint64_t);
    }
    plan_.workspace_size = std::max(plan_.workspace_size, part.offset);
  }

  void Add(const CopyStep& step, Actions& actions) {
    if (step.size == 0) return;
    int64_t bits = step.to.offset | step.from.offset | step.size;
    for (const Amount& limit : step.limits) bits |= limit.granule();
    const int width =
        *std::ranges::find_if(kCopyWidths, [&](int candidate) { return bits % candidate == 0; });
    const int32_t kernel = Helper({.symbol = fmt::format("copy_{}", width),
                                   .block = {kCopyBlockSize, 1, 1},
                                   .unaligned_symbol = "copy_1"},
                                  CopyKernelsPtx);
    const uint32_t blocks =
        std::min<uint64_t>(llvm::divideCeil(step.size / width, kCopyBlockSize), kMaxCopyBlocks);
    Append({kernel,
            {blocks, 1, 1},
            {Locate(step.to), Locate(step.from), Number(step.size, step.limits)}},
           actions);
  }

  void Add(const WhileStep& step, Actions& actions) {
    WhileAction loop = {.body = Translate(step.body)};
    if (step.trip_count) {
      loop.trip_count = Number(*step.trip_count, step.limits);
    } else {
      loop.condition = Translate(step.condition);
      loop.predicate = Locate(step.predicate);
      plan_.reads_device_values = true;
    }
    actions.emplace_back(std::move(loop));
  }

  void Add(const CaseStep& step, Actions& actions) {
    CaseAction choice = {.selector = Locate(step.selector)};
    for (const Steps& branch : step.branches) choice.branches.push_back(Translate(branch));
    plan_.reads_device_values = true;
    actions.emplace_back(std::move(choice));
  }

  void Add(const CallStep& step, Actions& actions) {
    const std::optional<ExchangeKind> kind = ExchangeKindOf(step.site.target);
    plan_.uses_channels |= kind && IsChannel(*kind);
    CallAction call = {.site = step.site};
    for (const Address& address : step.arguments) call.arguments.push_back(Locate(address));
    actions.emplace_back(std::move(call));
  }

  void Add(const CheckStep& step, Actions& actions) {
    plan_.reads_device_values = true;
    actions.emplace_back(CheckAction{Locate(step.predicate), step.message});
  }

  // Adds `kernel` and the module that defines it, unless the plan has them.
  int32_t Helper(CompiledKernel kernel, std::string (*module)()) {
    const auto [code, new_code] =
        helper_modules_.try_emplace(module, artifact_.code.size() + plan_.helper_code.size());
    if (new_code) plan_.helper_code.push_back(module());
    kernel.code = code->second;
    const auto [index, new_kernel] =
        helper_kernels_.try_emplace(kernel.symbol, plan_.kernels.size());
    if (new_kernel) plan_.kernels.push_back(std::move(kernel));
    return index->second;
  }

  const Artifact& artifact_;
  Plan plan_;
  int32_t first_scalar_base_ = 0;
  std::map<std::string (*)(), int32_t> helper_modules_;
  std::map<std::string, int32_t> helper_kernels_;
};

}  // namespace

Plan MakePlan(const Artifact& artifact) { return Planner(artifact).Make(); }

}  // namespace jitc::cuda

#include "codegen/cpu/native_loops.h"

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "fmt/ranges.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/Pass.h"
#include "llvm/Transforms/Scalar.h"

#include "codegen/cpu/loop/cost_model.h"
#include "kernel/rewrite.h"

namespace jitc::cpu {
namespace {

constexpr int kMaxLaunches = 48;  // Each is compiled in line.
// LLVM orders a block's memory accesses in quadratic time.
constexpr int kMaxArrayUses = 512;
constexpr int64_t kMaxRegisterArrayBytes = 256;
constexpr int64_t kMaxUncheckedTrips = 16;  // Longer loops look for a cancellation on every trip.
constexpr int64_t kMaxStackBytes = 8192;
constexpr int64_t kMaxSerialCopyBytes = 1 << 18;

bool IsSmall(const Kernel& kernel) {
  double points = 0;
  if (const auto* loop = std::get_if<Loop>(&kernel.form)) {
    for (const Sweep& sweep : loop->sweeps) points += static_cast<double>(PointCount(sweep.dims));
    points *= static_cast<double>(PointCount(loop->parallel));
  } else if (const auto* scatter = std::get_if<Scatter>(&kernel.form)) {
    points = static_cast<double>(PointCount(scatter->parallel)) * PointCount(scatter->serial);
  } else if (const auto* sort = std::get_if<Sort>(&kernel.form)) {
    constexpr double kSortingFactor =
        64;  // An element takes this much longer to sort than to read.
    points = kSortingFactor * static_cast<double>(PointCount(sort->parallel)) * sort->along.extent;
  } else {
    return false;
  }
  constexpr double kInstructionsPerCycle = 8;  // In elements.
  return points * InstructionCount(Reachable(Roots(kernel))) <
         kInstructionsPerCycle * kMinParallelCycles;
}

class Extraction {
 public:
  Extraction(Program& program, const Signature& signature)
      : program_(program), signature_(signature), uses_(CountUses(program.steps)) {}

  std::vector<NativeLoop> Run() {
    Visit(program_.steps);
    return std::move(loops_);
  }

 private:
  static absl::flat_hash_map<ArrayKey, int> CountUses(Steps& steps) {
    absl::flat_hash_map<ArrayKey, int> uses;
    ForEachStep(steps, [&](Step& step) {
      ForEachAddress(step, [&](Address& address) { ++uses[KeyOf(address)]; });
    });
    return uses;
  }

  int64_t SizeOf(const Address& address) const {
    switch (address.space) {
      case Space::kParameter:
        return signature_.parameters[address.index].byte_size();
      case Space::kResult:
        return signature_.results[address.index].byte_size();
      case Space::kConstant:
        return program_.constants[address.index].size;
      case Space::kScalar:
        return 0;
      default:
        return program_.temporary_sizes[address.index];
    }
  }

  // Whether all of its bytes are there in every launch.
  bool IsWhole(const NativeLoop::Array& array) const {
    const auto [space, index] = KeyOf(array.address);
    if (space != Space::kParameter && space != Space::kResult) return space != Space::kScalar;
    const size_t first = space == Space::kResult ? signature_.parameters.size() : 0;
    return signature_.BytesOf(first + index) == Amount{array.size};
  }

  bool HasOnlySmallSteps(Steps& steps) const {
    int launches = 0;
    int array_uses = 0;
    bool is_small = true;
    ForEachStep(steps, [&](Step& step) {
      ForEachAddress(step, [&](Address&) { ++array_uses; });
      if (const auto* launch = std::get_if<LaunchStep>(&step)) {
        is_small =
            is_small && ++launches <= kMaxLaunches && IsSmall(program_.kernels[launch->kernel]);
      } else if (const auto* copy = std::get_if<CopyStep>(&step)) {
        is_small &= copy->size <= kMaxSerialCopyBytes;
      } else if (std::holds_alternative<CallStep>(step) ||
                 std::holds_alternative<CheckStep>(step)) {
        is_small = false;
      }
    });
    return is_small && array_uses <= kMaxArrayUses;
  }

  void Visit(Steps& steps) {
    for (Step& step : steps) {
      Steps alone;
      if (std::holds_alternative<WhileStep>(step)) alone = {step};
      if (!alone.empty() && HasOnlySmallSteps(alone)) {
        step = Extract(std::move(alone));
      } else {
        ForEachNested(step, [&](Steps& nested) { Visit(nested); });
      }
    }
  }

  LaunchStep Extract(Steps steps) {
    LaunchStep launch{static_cast<int32_t>(program_.kernels.size() + loops_.size())};
    NativeLoop& loop = loops_.emplace_back();
    absl::flat_hash_map<ArrayKey, size_t> positions;
    const auto array = [&](const Address& address) -> NativeLoop::Array& {
      const auto [entry, is_new] = positions.try_emplace(KeyOf(address), loop.arrays.size());
      if (is_new) loop.arrays.push_back({{address.space, address.index}, SizeOf(address)});
      return loop.arrays[entry->second];
    };
    ForEachStep(steps, [&](Step& step) {
      ForEachAddress(step, array);
      const auto* copy = std::get_if<CopyStep>(&step);
      const auto* inner_loop = std::get_if<WhileStep>(&step);
      if (copy != nullptr) array(copy->to).is_written = true;
      if (copy != nullptr || inner_loop != nullptr) {
        for (const Amount& limit : copy != nullptr ? copy->limits : inner_loop->limits) {
          for (const Amount::Term& term : limit.terms) array({Space::kScalar, term.scalar});
        }
      }
      if (const auto* inner = std::get_if<LaunchStep>(&step)) {
        for (size_t i = 0; i < inner->arguments.size(); ++i) {
          array(inner->arguments[i]).is_written |=
              program_.kernels[inner->kernel].buffers[i].written;
        }
      }
    });
    const auto own_uses = CountUses(steps);
    int64_t stack_bytes = 0;
    for (NativeLoop::Array& used : loop.arrays) {
      used.is_on_stack =
          IsWhole(used) && used.size <= kMaxRegisterArrayBytes && stack_bytes < kMaxStackBytes;
      if (used.is_on_stack) stack_bytes += std::max(used.size, kBufferAlignment);
      const ArrayKey key = KeyOf(used.address);
      const bool is_private = key.first == Space::kWorkspace && own_uses.at(key) == uses_.at(key);
      if (used.is_on_stack && is_private) continue;
      used.argument = loop.argument_count++;
      launch.arguments.push_back(used.address);
    }
    loop.steps = std::move(steps);
    return launch;
  }

  Program& program_;
  const Signature& signature_;
  const absl::flat_hash_map<ArrayKey, int> uses_;
  std::vector<NativeLoop> loops_;
};

class StepEmitter {
 public:
  StepEmitter(absl::Span<const Kernel> kernels, const Frame& frame)
      : kernels_(kernels), frame_(frame), b_(frame.builder) {}

  absl::StatusOr<KernelNeeds> Emit(const NativeLoop& loop) {
    for (const NativeLoop::Array& array : loop.arrays) {
      llvm::Value*& base = bases_[KeyOf(array.address)];
      if (array.argument >= 0) base = frame_.arguments[array.argument];
      if (!array.is_on_stack) continue;
      llvm::AllocaInst* slot = NewVariable(b_, llvm::ArrayType::get(b_.getInt8Ty(), array.size));
      slot->setAlignment(llvm::Align(kBufferAlignment));
      if (base != nullptr) Copy(slot, base, array.size);
      base = slot;
    }
    Emit(loop.steps);
    for (const NativeLoop::Array& array : loop.arrays) {
      if (!array.is_on_stack || !array.is_written || array.argument < 0) continue;
      Copy(frame_.arguments[array.argument], bases_.at(KeyOf(array.address)), array.size);
    }
    JITC_RETURN_IF_ERROR(status_);
    return KernelNeeds{.scratch_bytes = scratch_bytes_};
  }

 private:
  llvm::Value* Pointer(const Address& address) {
    return b_.CreateConstGEP1_64(b_.getInt8Ty(), bases_.at(KeyOf(address)), address.offset);
  }

  void Copy(llvm::Value* to, llvm::Value* from, int64_t size) {
    b_.CreateMemCpy(to, llvm::Align(1), from, llvm::Align(1), size);
  }

  void Emit(const Steps& steps) {
    for (const Step& step : steps) {
      std::visit([&](const auto& kind) { Emit(kind); }, static_cast<const Step::variant&>(step));
    }
  }

  llvm::Value* Limited(int64_t most, const std::vector<Amount>& limits) {
    llvm::Value* least = b_.getInt64(most);
    for (const Amount& limit : limits) {
      llvm::Value* sum = b_.getInt64(limit.constant);
      for (const auto [scalar, factor] : limit.terms) {
        llvm::Value* value =
            b_.CreatePtrToInt(bases_.at({Space::kScalar, scalar}), b_.getInt64Ty());
        sum = b_.CreateAdd(sum, b_.CreateMul(value, b_.getInt64(factor)));
      }
      least = EmitMin(b_, least, sum);
    }
    return EmitMax(b_, least, b_.getInt64(0));
  }

  void Emit(const CopyStep& copy) {
    b_.CreateMemCpy(Pointer(copy.to), llvm::Align(1), Pointer(copy.from), llvm::Align(1),
                    Limited(copy.size, copy.limits));
  }

  void Emit(const CheckStep&) { status_.Update(Internal("a native loop has a check")); }

  void Emit(const CallStep&) { status_.Update(Internal("a native loop has a custom call")); }

  // A branch that is never taken adds nothing to the latency of a trip.
  void ReturnIfCancelled() {
    llvm::BasicBlock* stop = NewBlock(b_, "cancelled");
    llvm::BasicBlock* next = NewBlock(b_, "trip");
    b_.CreateCondBr(IsCancelled(b_), stop, next);
    b_.SetInsertPoint(stop);
    b_.CreateRetVoid();
    b_.SetInsertPoint(next);
  }

  void Emit(const LaunchStep& launch) {
    Frame inner{b_, frame_.target, {}, nullptr, nullptr, frame_.scratch};
    for (const Address& argument : launch.arguments) inner.arguments.push_back(Pointer(argument));
    const absl::StatusOr<KernelNeeds> needs = EmitKernel(kernels_[launch.kernel], inner);
    status_.Update(needs.status());
    if (needs.ok()) scratch_bytes_ = std::max(scratch_bytes_, needs->scratch_bytes);
  }

  void Emit(const WhileStep& loop) {
    if (loop.trip_count) {
      EmitLoop(b_, b_.getInt64(0), Limited(*loop.trip_count, loop.limits),
               [&](llvm::Value* trip, llvm::Instruction*) {
                 if (*loop.trip_count > kMaxUncheckedTrips) ReturnIfCancelled();
                 Emit(loop.body);
                 return b_.CreateAdd(trip, b_.getInt64(1));
               });
      return;
    }
    llvm::BasicBlock* test = NewBlock(b_, "test");
    llvm::BasicBlock* body = NewBlock(b_, "body");
    llvm::BasicBlock* exit = NewBlock(b_, "exit");
    b_.CreateBr(test);
    b_.SetInsertPoint(test);
    ReturnIfCancelled();
    Emit(loop.condition);
    b_.CreateCondBr(b_.CreateIsNotNull(b_.CreateLoad(b_.getInt8Ty(), Pointer(loop.predicate))),
                    body, exit);
    b_.SetInsertPoint(body);
    Emit(loop.body);
    b_.CreateBr(test);
    b_.SetInsertPoint(exit);
  }

  void Emit(const CaseStep& choice) {
    llvm::BasicBlock* join = NewBlock(b_, "join");
    llvm::SwitchInst* branch =
        b_.CreateSwitch(b_.CreateLoad(b_.getInt32Ty(), Pointer(choice.selector)), join);
    for (size_t i = 0; i < choice.branches.size(); ++i) {
      b_.SetInsertPoint(NewBlock(b_, "case"));
      i + 1 == choice.branches.size() ? branch->setDefaultDest(b_.GetInsertBlock())
                                      : branch->addCase(b_.getInt32(i), b_.GetInsertBlock());
      Emit(choice.branches[i]);
      b_.CreateBr(join);
    }
    b_.SetInsertPoint(join);
  }

  absl::Span<const Kernel> kernels_;
  const Frame& frame_;
  IrBuilder& b_;
  absl::flat_hash_map<ArrayKey, llvm::Value*> bases_;
  int64_t scratch_bytes_ = 0;
  absl::Status status_;
};

// Nothing if that depends on data. Adds the kernels that the steps launch to `used`.
std::optional<double> FlopsOf(const Steps& steps, absl::Span<const Kernel> kernels,
                              std::set<int32_t>& used) {
  double flops = 0;
  bool is_known = true;
  for (const Step& step : steps) {
    if (const auto* launch = std::get_if<LaunchStep>(&step)) {
      used.insert(launch->kernel);
      flops += WorkOf(kernels[launch->kernel]).flops;
    } else if (const auto* loop = std::get_if<WhileStep>(&step)) {
      FlopsOf(loop->condition, kernels, used);
      const std::optional<double> body = FlopsOf(loop->body, kernels, used);
      is_known &= body && loop->trip_count;
      flops += body.value_or(0) * static_cast<double>(loop->trip_count.value_or(0));
    } else if (const auto* choice = std::get_if<CaseStep>(&step)) {
      for (const Steps& branch : choice->branches) FlopsOf(branch, kernels, used);
      is_known = false;
    }
  }
  return is_known ? std::optional(flops) : std::nullopt;
}

}  // namespace

std::vector<NativeLoop> ExtractNativeLoops(Program& program, const Signature& signature) {
  return Extraction(program, signature).Run();
}

absl::StatusOr<KernelNeeds> EmitNativeLoop(const NativeLoop& loop, absl::Span<const Kernel> kernels,
                                           const Frame& frame) {
  return StepEmitter(kernels, frame).Emit(loop);
}

KernelWork WorkOf(const NativeLoop& loop, absl::Span<const Kernel> kernels) {
  std::set<int32_t> used;
  KernelWork work{.flops = FlopsOf(loop.steps, kernels, used).value_or(0)};
  work.description = fmt::format("a whole loop of kernels {}", fmt::join(used, ", "));
  for (const NativeLoop::Array& array : loop.arrays) {
    if (array.argument >= 0) work.bytes += static_cast<double>(array.size);
  }
  return work;
}

std::string ToString(const NativeLoop& loop, absl::Span<const Kernel> kernels) {
  // Kernels and arrays are numbered within the loop, so that the rest of the program is left out.
  std::string arrays;
  absl::flat_hash_map<ArrayKey, int32_t> numbers;
  for (const auto& [address, size, is_written, is_on_stack, argument] : loop.arrays) {
    numbers.emplace(KeyOf(address), numbers.size());
    const int scalar = address.space == Space::kScalar ? address.index : -1;
    arrays +=
        fmt::format("array {} {} {} {} {}\n", size, is_written, is_on_stack, argument, scalar);
  }
  Program alone = {.steps = loop.steps};
  ForEachStep(alone.steps, [&](Step& step) {
    ForEachAddress(step, [&](Address& address) {
      address = {Space::kParameter, numbers.at(KeyOf(address)), address.offset};
    });
    if (auto* launch = std::get_if<LaunchStep>(&step)) {
      alone.kernels.push_back(kernels[launch->kernel]);
      launch->kernel = static_cast<int32_t>(alone.kernels.size() - 1);
    }
  });
  return arrays + ToString(alone);
}

void PromoteArrays(llvm::Function& function) {
  llvm::legacy::FunctionPassManager passes(function.getParent());
  passes.add(llvm::createSROAPass());
  passes.add(llvm::createEarlyCSEPass());
  passes.doInitialization();
  passes.run(function);
  passes.doFinalization();
}

}  // namespace jitc::cpu

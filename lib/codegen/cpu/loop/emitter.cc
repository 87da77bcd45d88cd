// A Loop kernel: its tasks, and its parallel loops.

#include <optional>
#include <vector>

#include "absl/algorithm/container.h"
#include "llvm/IR/IntrinsicsX86.h"
#include "llvm/Support/MathExtras.h"

#include "artifact/steps.h"
#include "codegen/cpu/kernel_emitter.h"
#include "codegen/cpu/loop/borders.h"
#include "codegen/cpu/loop/dim_emitter.h"
#include "codegen/cpu/loop/schedule.h"
#include "codegen/cpu/loop/sweep_emitter.h"
#include "kernel/transforms/loop_transforms.h"

namespace jitc::cpu {
namespace {

// On x86 the IEEE maximum is the negated minimum of negated values. This keeps the accumulators of
// such reductions negated, which takes two negations out of each step.
void ReduceMaximaAsMinima(Kernel& kernel) {
  ExprPool& pool = *kernel.pool;
  const auto negated = [&](const Expr* x) { return pool.Apply(Op::kNegate, {x}); };
  std::vector<Sweep>& sweeps = std::get<Loop>(kernel.form).sweeps;
  for (size_t s = 0; s < sweeps.size(); ++s) {
    for (Reduction& reduction : sweeps[s].reductions) {
      const Expr*& combined = reduction.combiner.results[0];
      const auto is_argument = [](const Expr* x) { return x->kind == ExprKind::kSymbol; };
      if (reduction.results.size() > 1 || !combined->Is(Op::kMaximum)) continue;
      if (!IsFloat(combined->dtype) || !absl::c_all_of(combined->operands, is_argument)) continue;
      combined = pool.Apply(Op::kMinimum, combined->operands);
      reduction.inits[0] = negated(reduction.inits[0]);
      reduction.inputs[0] = negated(reduction.inputs[0]);
      Rewriter restore(pool, [&](Rewriter&, const Expr& expr) {
        return &expr == reduction.results[0] ? negated(&expr) : nullptr;
      });
      for (size_t later = s + 1; later < sweeps.size(); ++later) {
        MapExprs(sweeps[later], [&](const Expr* expr) { return restore(expr); });
      }
    }
  }
}

class LoopEmitter {
 public:
  LoopEmitter(const Kernel& kernel, const LoopSchedule& schedule, const Frame& frame)
      : kernel_(kernel),
        parallel_(std::get<Loop>(kernel.form).parallel),
        schedule_(schedule),
        frame_(frame),
        b_(frame.builder),
        target_(EmitterTargetFor(frame.target)),
        is_idempotent_(
            absl::c_none_of(kernel.buffers, [](auto& buffer) { return buffer.aliased; })),
        emitter_(b_, *kernel.pool, target_, BindBuffers()) {}

  KernelNeeds Emit() {
    const Loop& loop = std::get<Loop>(kernel_.form);
    llvm::Value* tasks = TileCount(emitter_, parallel_, schedule_.tiles);
    const int64_t min_shared_tasks =
        ReportTasks(frame_, tasks, schedule_.cycles / schedule_.task_count);
    if (schedule_.min_streaming_rows > 0) {
      llvm::Value* rows = b_.getInt64(1);
      for (const Dim& dim : parallel_) rows = b_.CreateMul(rows, EmitCount(emitter_, dim));
      emitter_.set_streams(b_.CreateICmpSGE(rows, b_.getInt64(schedule_.min_streaming_rows)));
    }
    ForEachTask(frame_, tasks, [&](llvm::Value* task, llvm::Instruction* entry) {
      const ExprEmitter::Scope scope(emitter_, entry, {}, /*starts_row=*/parallel_.empty());
      EmitNest({loop, kernel_.buffers}, TileBounds(emitter_, task, parallel_, schedule_.tiles), 0,
               kBorderBudget, nullptr);
    });
    // Streaming stores are not ordered with the store that tells other threads of this one's end.
    if (absl::c_linear_search(schedule_.streaming, true) &&
        frame_.target.features.architecture == Architecture::kX86) {
      b_.CreateIntrinsic(llvm::Intrinsic::x86_sse_sfence, {});
    }
    return {schedule_.task_count, scratch_bytes_, min_shared_tasks};
  }

 private:
  // The loop as far as it has been specialised. Replication enlarges its local buffers.
  struct Body {
    Loop loop;
    std::vector<KernelBuffer> buffers;
  };

  std::vector<BufferBinding> BindBuffers() {
    int64_t copies = 1;
    for (const Pace& pace : schedule_.paces) copies *= pace.copies;
    const int lanes = schedule_.has_rows_in_lanes() ? schedule_.paces.back().lanes : 1;
    std::vector<BufferBinding> bindings;
    for (size_t i = 0; i < kernel_.buffers.size(); ++i) {
      KernelBuffer buffer = kernel_.buffers[i];
      if (!buffer.local) {
        bindings.push_back({buffer, frame_.arguments[i], schedule_.streaming[i]});
        continue;
      }
      buffer.size *= copies;
      buffer.alignment = kBufferAlignment;
      bindings.push_back(
          {buffer, b_.CreateConstGEP1_64(b_.getInt8Ty(), frame_.scratch, scratch_bytes_)});
      scratch_bytes_ += llvm::alignTo(buffer.size * lanes * SizeOf(buffer.dtype), kBufferAlignment);
    }
    return bindings;
  }

  Body Specialized(const Body& body, int slot, ExprSpan values) {
    ExprPool& pool = *kernel_.pool;
    if (values.size() == 1) return {Substituted(pool, body.loop, slot, values[0]), body.buffers};
    Body copies{Replicated(pool, body.loop, body.buffers, slot, values), body.buffers};
    for (KernelBuffer& buffer : copies.buffers) {
      if (buffer.local) buffer.size *= static_cast<int64_t>(values.size());
    }
    return copies;
  }

  void EmitNest(const Body& body, const std::vector<Bounds>& bounds, size_t depth, int budget,
                llvm::Value* mask) {
    const std::vector<Sweep>& sweeps = body.loop.sweeps;
    if (depth == parallel_.size()) {
      for (size_t s = 0; s < sweeps.size(); ++s) {
        RowContext row{mask, is_idempotent_, budget};
        if (schedule_.prefetch && schedule_.prefetch->sweep == s) row.prefetch = schedule_.prefetch;
        EmitSweep(emitter_, sweeps[s], schedule_.sweep_paces[s], row);
      }
      return;
    }
    const Dim dim = parallel_[depth];
    std::vector<Part> parts = SplitIntoParts(*kernel_.pool, Roots(body.loop), dim, budget);
    if (schedule_.avoids_overlap)
      parts = SplitOffNarrowVectors(parts, schedule_.paces[depth].lanes);
    for (const Part& part : parts) {
      const Body known = {Within(*kernel_.pool, body.loop, part), body.buffers};
      DimLoop loop{.slot = dim.slot,
                   .range = part.range,
                   .ends = part.bounds,
                   .bounds = bounds[depth],
                   .pace = schedule_.paces[depth],
                   .is_idempotent = is_idempotent_,
                   .starts_row = depth + 1 == parallel_.size()};
      if (part.budget == 0) loop.pace.copies = 1;
      if (is_idempotent_ && sweeps.size() == 1 && sweeps[0].dims.empty()) {
        loop.aligned_store = StoreToAlign(emitter_, sweeps[0], dim.slot, part.range, loop.pace);
      }
      EmitDimLoop(emitter_, loop, [&](ExprSpan values, llvm::Value* step_mask) {
        EmitNest(Specialized(known, dim.slot, values), bounds, depth + 1, part.budget, step_mask);
      });
    }
  }

  const Kernel& kernel_;
  const DimList& parallel_;
  const LoopSchedule& schedule_;
  const Frame& frame_;
  IrBuilder& b_;
  const EmitterTarget target_;
  const bool is_idempotent_;
  int64_t scratch_bytes_ = 0;
  ExprEmitter emitter_;
};

}  // namespace

KernelNeeds EmitLoopKernel(Kernel kernel, const Frame& frame) {
  if (frame.target.features.architecture == Architecture::kX86) ReduceMaximaAsMinima(kernel);
  const LoopSchedule schedule = ScheduleLoop(kernel, frame.target);
  return LoopEmitter(kernel, schedule, frame).Emit();
}

}  // namespace jitc::cpu

#include "codegen/cpu/loop/dim_emitter.h"

#include <numeric>

#include "codegen/cpu/loop/cost_model.h"
#include "kernel/rewrite.h"

namespace jitc::cpu {
namespace {

// From this many steps on, it pays to keep the odd ones at the ends out of the main loop.
constexpr int64_t kManySteps = 8;

class DimEmitter {
 public:
  DimEmitter(ExprEmitter& emitter, const DimLoop& loop, StepBody body)
      : emitter_(emitter),
        b_(emitter.builder()),
        loop_(loop),
        body_(body),
        size_(loop.range.size()),
        overlaps_(loop.is_idempotent &&
                  (!loop.pace.is_block || size_ >= kManySteps * loop.pace.step())),
        pace_(loop.pace.FittedTo(size_, overlaps_)) {}

  void Emit() {
    const bool is_aligned =
        loop_.aligned_store != nullptr && size_ >= 4 * kManySteps * pace_.step();
    llvm::Value* origin = is_aligned ? AlignedOrigin() : Int(loop_.range.min);
    llvm::Value* start = origin;
    llvm::Value* limit = Int(end());
    if (loop_.bounds.start != nullptr) {
      start = NextStep(origin, loop_.bounds.start);
      limit = EmitMin(b_, NextStep(origin, loop_.bounds.limit), limit);
    }
    if (!is_aligned && size_ % pace_.step() == 0) {
      EmitWholeSteps(start, limit, pace_);
    } else if (!overlaps_) {
      const int64_t rest = size_ % pace_.step();
      EmitWholeSteps(start, EmitMin(b_, limit, Int(end() - rest)), pace_);
      EmitRest(EmitMax(b_, start, Int(end() - rest)), limit);
    } else if (size_ >= kManySteps * pace_.step()) {
      EmitOverlappingRuns(start, limit);
    } else {
      EmitOverlappingSteps(start, limit, pace_, /*is_masked=*/false);
    }
  }

 private:
  int64_t end() const { return loop_.range.max + 1; }
  llvm::Value* Int(int64_t value) const { return b_.getInt64(value); }

  // A position at or just before the range from which steps store at aligned addresses.
  llvm::Value* AlignedOrigin() {
    const Store& store = *loop_.aligned_store;
    ExprPool& pool = emitter_.pool();
    const Expr* first = Substitution(pool, loop_.slot, pool.Index(loop_.range.min))(store.offset);
    llvm::Value* address =
        b_.CreatePtrToInt(emitter_.AddressOf(store.buffer, first), b_.getInt64Ty());
    llvm::Value* element =
        b_.CreateUDiv(address, Int(SizeOf(emitter_.binding(store.buffer).buffer.dtype)));
    return b_.CreateSub(Int(loop_.range.min), b_.CreateURem(element, Int(pace_.step())));
  }

  // The first step that belongs to positions from `bound` on.
  llvm::Value* NextStep(llvm::Value* origin, llvm::Value* bound) {
    if (origin == Int(0) && pace_.step() == 1) return bound;
    llvm::Value* distance = b_.CreateAdd(b_.CreateSub(bound, origin), Int(pace_.step() - 1));
    llvm::Value* next = b_.CreateAdd(origin, b_.CreateAnd(distance, Int(-pace_.step())));
    return b_.CreateSelect(b_.CreateICmpSGT(bound, Int(loop_.range.min)), next, origin);
  }

  void EmitStep(llvm::Value* position, llvm::Instruction* entry, int64_t multiple_of, Pace pace,
                llvm::Value* mask) {
    ExprPool& pool = emitter_.pool();
    const int64_t last_copy = (pace.copies - 1) * pace.lanes;
    const Expr* var = pool.Var(loop_.slot, {loop_.range.min, loop_.range.max - last_copy});
    ExprList copies;
    for (int64_t copy = 0; copy < pace.copies; ++copy)
      copies.push_back(pool.Shift(var, copy * pace.lanes));
    const ExprEmitter::Scope scope(
        emitter_, entry, {{loop_.slot, position, multiple_of, pace.lanes}}, loop_.starts_row);
    body_(copies, mask);
  }

  // Calls `step` for each position. A single one needs no loop.
  void ForEachPosition(llvm::Value* start, llvm::Value* limit, Pace pace,
                       absl::FunctionRef<void(llvm::Value*, llvm::Instruction*)> step) {
    if (b_.CreateICmpSLT(start, limit) == b_.getTrue() &&
        b_.CreateICmpSGE(b_.CreateAdd(start, Int(pace.step())), limit) == b_.getTrue()) {
      return step(start, nullptr);
    }
    EmitLoop(b_, start, limit, [&](llvm::Value* position, llvm::Instruction* entry) {
      step(position, entry);
      return b_.CreateNSWAdd(position, Int(pace.step()));
    });
  }

  void EmitWholeSteps(llvm::Value* start, llvm::Value* limit, Pace pace) {
    ForEachPosition(start, limit, pace, [&](llvm::Value* position, llvm::Instruction* entry) {
      EmitStep(position, entry, std::gcd(loop_.range.min, pace.step()), pace, nullptr);
    });
  }

  void EmitRest(llvm::Value* start, llvm::Value* limit) {
    if (pace_.is_block) {
      limit = EmitMin(b_, limit, Int(end() - size_ % pace_.copies + 1));
      const Pace rest{.copies = static_cast<int>(size_ % pace_.copies)};
      return ForEachPosition(start, limit, rest,
                             [&](llvm::Value* position, llvm::Instruction* entry) {
                               EmitStep(position, entry, 1, rest, nullptr);
                             });
    }
    const Pace single{pace_.lanes, 1};
    if (size_ % pace_.lanes == 0) return EmitWholeSteps(start, limit, single);
    EmitOverlappingSteps(start, limit, single, /*is_masked=*/true);
  }

  void EmitOverlappingSteps(llvm::Value* start, llvm::Value* limit, Pace pace, bool is_masked) {
    ForEachPosition(start, limit, pace, [&](llvm::Value* wanted, llvm::Instruction* entry) {
      llvm::Value* position = EmitMin(b_, wanted, Int(end() - pace.step()));
      llvm::Value* mask = nullptr;
      if (is_masked) {
        llvm::Value* done = b_.CreateTrunc(b_.CreateSub(wanted, position), b_.getInt32Ty());
        mask =
            b_.CreateICmpSGE(LaneNumbers(b_.getInt32Ty(), pace.lanes), Splat(b_, done, pace.lanes));
      }
      EmitStep(position, entry, 1, pace, mask);
    });
  }

  // Up to three runs of one plain loop: a first step moved up into the range, all that fit as they
  // are, and a last one moved down.
  void EmitOverlappingRuns(llvm::Value* start, llvm::Value* limit) {
    const int64_t last = end() - pace_.step();
    EmitLoop(b_, start, limit, [&](llvm::Value* wanted, llvm::Instruction* entry) {
      llvm::Value* first = EmitMin(b_, EmitMax(b_, wanted, Int(loop_.range.min)), Int(last));
      llvm::Value* run_limit =
          b_.CreateSelect(b_.CreateICmpEQ(first, wanted), EmitMin(b_, limit, Int(last + 1)),
                          b_.CreateAdd(first, Int(1)));
      llvm::Value* reached =
          EmitLoop(b_, first, run_limit, [&](llvm::Value* position, llvm::Instruction*) {
            EmitStep(position, entry, 1, pace_, nullptr);
            return b_.CreateNSWAdd(position, Int(pace_.step()));
          });
      return b_.CreateAdd(wanted, b_.CreateSub(reached, first));
    });
  }

  ExprEmitter& emitter_;
  IrBuilder& b_;
  const DimLoop& loop_;
  StepBody body_;
  const int64_t size_;
  const bool overlaps_;
  const Pace pace_;
};

}  // namespace

std::vector<Bounds> TileBounds(IrBuilder& b, llvm::Value* task, const DimList& dims,
                               DimSpan tiles) {
  std::vector<Bounds> bounds(dims.size());
  for (int d = static_cast<int>(dims.size()) - 1; d >= 0; --d) {
    const int64_t extent = dims[d].extent;
    const int64_t tile = tiles[d];
    if (tile == extent) continue;
    llvm::Value* count = b.getInt64(llvm::divideCeil(extent, tile));
    bounds[d].start = b.CreateMul(b.CreateURem(task, count), b.getInt64(tile));
    bounds[d].limit = b.CreateAdd(bounds[d].start, b.getInt64(tile));
    task = b.CreateUDiv(task, count);
  }
  return bounds;
}

void EmitDimLoop(ExprEmitter& emitter, const DimLoop& loop, StepBody body) {
  DimEmitter(emitter, loop, body).Emit();
}

}  // namespace jitc::cpu

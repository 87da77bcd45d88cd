#include "codegen/cpu/loop/dim_emitter.h"

#include <numeric>

#include "codegen/cpu/kernel_emitter.h"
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
        count_(CountOf(emitter.pool(), loop.range, loop.ends)),
        is_fixed_(count_.min == loop.range.size()),
        size_(count_.max),
        overlaps_(loop.is_idempotent &&
                  (!loop.pace.is_block || count_.min >= kManySteps * loop.pace.step())),
        pace_(FittedPace()),
        first_(Int(loop.range.min)),
        end_(Int(loop.range.max + 1)) {
    if (is_fixed_) return;
    for (const Expr* start : loop.ends.starts)
      first_ = EmitMax(b_, first_, emitter.EmitScalar(start));
    for (const Expr* limit : loop.ends.limits) end_ = EmitMin(b_, end_, emitter.EmitScalar(limit));
  }

  void Emit() {
    if (size_ == 0) return;
    const bool is_aligned = loop_.aligned_store != nullptr &&
                            size_ >= 4 * kManySteps * pace_.step() && count_.min >= pace_.step();
    llvm::Value* origin = is_aligned ? AlignedOrigin() : first_;
    llvm::Value* start = origin;
    llvm::Value* limit = end_;
    if (loop_.bounds.start != nullptr) {
      start = NextStep(origin, loop_.bounds.start);
      limit = EmitMin(b_, NextStep(origin, loop_.bounds.limit), limit);
    }
    if (!is_aligned && IsMultipleOf(pace_.step())) {
      EmitWholeSteps(start, limit, pace_);
    } else if (!overlaps_ || count_.min < pace_.step()) {
      llvm::Value* size = EmitMax(b_, b_.CreateSub(end_, first_), Int(0));
      llvm::Value* rest = b_.CreateSub(end_, b_.CreateURem(size, Int(pace_.step())));
      EmitWholeSteps(start, EmitMin(b_, limit, rest), pace_);
      EmitRest(EmitMax(b_, start, rest), limit);
    } else if (size_ >= kManySteps * pace_.step()) {
      EmitOverlappingRuns(start, limit);
    } else {
      EmitOverlappingSteps(start, limit, pace_, /*is_masked=*/false);
    }
  }

 private:
  llvm::Value* Int(int64_t value) const { return b_.getInt64(value); }

  // A loop whose length varies little takes steps that always fit, and so needs no narrower ones.
  Pace FittedPace() const {
    const bool varies_little = !is_fixed_ && count_.min > 0 && size_ <= 2 * kManySteps * count_.min;
    return loop_.pace.FittedTo(std::max<int64_t>(varies_little ? count_.min : size_, 1),
                               is_fixed_ && overlaps_);
  }

  bool IsMultipleOf(int64_t step) const {
    if (is_fixed_ || step == 1) return size_ % step == 0;
    const auto divides = [&](int64_t number) { return number % step == 0; };
    const auto is_even = [&](const Expr* limit) {
      const AffineView view(limit);
      return divides(view.constant - loop_.range.min) && absl::c_all_of(view.coefficients, divides);
    };
    return loop_.ends.starts.empty() && divides(loop_.range.size()) &&
           absl::c_all_of(loop_.ends.limits, is_even);
  }

  // A position at or just before the range from which steps store at aligned addresses.
  llvm::Value* AlignedOrigin() {
    const Store& store = *loop_.aligned_store;
    ExprPool& pool = emitter_.pool();
    const Expr* first = Substitution(pool, loop_.slot, pool.Index(loop_.range.min))(store.offset);
    llvm::Value* address =
        b_.CreatePtrToInt(emitter_.AddressOf(store.buffer, first), b_.getInt64Ty());
    llvm::Value* element =
        b_.CreateUDiv(address, Int(SizeOf(emitter_.binding(store.buffer).buffer.dtype)));
    element = b_.CreateAdd(element, b_.CreateSub(first_, Int(loop_.range.min)));
    return b_.CreateSub(first_, b_.CreateURem(element, Int(pace_.step())));
  }

  // The first step that belongs to positions from `bound` on.
  llvm::Value* NextStep(llvm::Value* origin, llvm::Value* bound) {
    if (origin == Int(0) && pace_.step() == 1) return bound;
    llvm::Value* distance = b_.CreateAdd(b_.CreateSub(bound, origin), Int(pace_.step() - 1));
    llvm::Value* next = b_.CreateAdd(origin, b_.CreateAnd(distance, Int(-pace_.step())));
    return b_.CreateSelect(b_.CreateICmpSGT(bound, first_), next, origin);
  }

  void EmitStep(llvm::Value* position, llvm::Instruction* entry, int64_t multiple_of, Pace pace,
                llvm::Value* mask) {
    ExprPool& pool = emitter_.pool();
    const int64_t last_copy = (pace.copies - 1) * pace.lanes;
    const Expr* var = pool.Var(loop_.slot, {loop_.range.min, loop_.range.max - last_copy});
    ExprList copies;
    for (int64_t copy = 0; copy < pace.copies; ++copy)
      copies.push_back(pool.Shift(var, copy * pace.lanes));
    // Loads that are safe only within the loop must stay there, even if the variable is a constant.
    if (!is_fixed_ && var->vars == 0) entry = nullptr;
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
      const bool starts_fixed = is_fixed_ || loop_.ends.starts.empty();
      EmitStep(position, entry, starts_fixed ? std::gcd(loop_.range.min, pace.step()) : 1, pace,
               nullptr);
    });
  }

  void EmitRest(llvm::Value* start, llvm::Value* limit) {
    if (pace_.is_block && is_fixed_) {
      const Pace rest{.copies = static_cast<int>(size_ % pace_.copies)};
      limit = EmitMin(b_, limit, Int(loop_.range.max + 2 - rest.copies));
      return ForEachPosition(start, limit, rest,
                             [&](llvm::Value* position, llvm::Instruction* entry) {
                               EmitStep(position, entry, 1, rest, nullptr);
                             });
    }
    const Pace single{pace_.lanes, 1};
    if (IsMultipleOf(pace_.lanes)) return EmitWholeSteps(start, limit, single);
    if (count_.min >= pace_.lanes)
      return EmitOverlappingSteps(start, limit, single, /*is_masked=*/true);
    // There may be too few points for a vector. Then the first of these loops takes none.
    llvm::Value* fills_vector = b_.CreateICmpSGE(b_.CreateSub(end_, first_), Int(pace_.lanes));
    llvm::Value* middle = b_.CreateSelect(fills_vector, limit, start);
    EmitOverlappingSteps(start, middle, single, /*is_masked=*/true);
    EmitWholeSteps(middle, limit, {});
  }

  void EmitOverlappingSteps(llvm::Value* start, llvm::Value* limit, Pace pace, bool is_masked) {
    ForEachPosition(start, limit, pace, [&](llvm::Value* wanted, llvm::Instruction* entry) {
      llvm::Value* position = EmitMin(b_, wanted, b_.CreateSub(end_, Int(pace.step())));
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
    llvm::Value* last = b_.CreateSub(end_, Int(pace_.step()));
    EmitLoop(b_, start, limit, [&](llvm::Value* wanted, llvm::Instruction* entry) {
      llvm::Value* first = EmitMin(b_, EmitMax(b_, wanted, first_), last);
      llvm::Value* run_limit = b_.CreateSelect(b_.CreateICmpEQ(first, wanted),
                                               EmitMin(b_, limit, b_.CreateAdd(last, Int(1))),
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
  const Range count_;  // Of the points.
  const bool is_fixed_;
  const int64_t size_;  // The most.
  const bool overlaps_;
  const Pace pace_;
  llvm::Value* first_;
  llvm::Value* end_;
};

llvm::Value* TilesAlong(ExprEmitter& emitter, Dim dim, int64_t tile) {
  IrBuilder& b = emitter.builder();
  return b.CreateUDiv(b.CreateAdd(EmitCount(emitter, dim), b.getInt64(tile - 1)), b.getInt64(tile));
}

}  // namespace

llvm::Value* TileCount(ExprEmitter& emitter, const DimList& dims, DimSpan tiles) {
  IrBuilder& b = emitter.builder();
  llvm::Value* count = b.getInt64(1);
  for (size_t d = 0; d < dims.size(); ++d) {
    if (tiles[d] < dims[d].extent)
      count = b.CreateMul(count, TilesAlong(emitter, dims[d], tiles[d]));
  }
  return count;
}

std::vector<Bounds> TileBounds(ExprEmitter& emitter, llvm::Value* task, const DimList& dims,
                               DimSpan tiles) {
  IrBuilder& b = emitter.builder();
  std::vector<Bounds> bounds(dims.size());
  for (int d = static_cast<int>(dims.size()) - 1; d >= 0; --d) {
    const int64_t extent = dims[d].extent;
    const int64_t tile = tiles[d];
    if (tile == extent) continue;
    llvm::Value* count = TilesAlong(emitter, dims[d], tile);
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

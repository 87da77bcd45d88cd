// A Scatter kernel: its loops, and the two ways in which a vector of updates is applied.

#include <vector>

#include "codegen/cpu/elements.h"
#include "codegen/cpu/kernel_emitter.h"
#include "codegen/cpu/loop/cost_model.h"
#include "codegen/cpu/loop/dim_emitter.h"
#include "codegen/cpu/scatter/schedule.h"
#include "kernel/rewrite.h"

namespace jitc::cpu {
namespace {

// A longer combiner is emitted once, not once for each lane.
constexpr int kMaxUnrolledCombiner = 8;
constexpr int64_t kStagedUpdates = 128;

// The expressions of a scatter at one position of its loops.
struct Point {
  const Expr* guard;
  const Expr* offset;
  ExprList updates;
};

// A block of updates on the stack, ready to be applied.
struct Stage {
  struct Column {
    llvm::Type* type;
    llvm::Value* addresses;
    llvm::Value* updates;
    llvm::Value* uniform;  // Instead of `updates`, if they are all the same.
  };

  llvm::AllocaInst* count;
  llvm::Value* sinks;  // Where dropped updates go, which saves a branch. One for each lane.
  std::vector<Column> columns;  // One for each target.
};

class ScatterEmitter {
 public:
  ScatterEmitter(const Kernel& kernel, const Frame& frame)
      : scatter_(std::get<Scatter>(kernel.form)),
        schedule_(ScheduleScatter(kernel, frame.target)),
        frame_(frame),
        b_(frame.builder),
        pool_(*kernel.pool),
        target_(EmitterTargetFor(frame.target)),
        emitter_(b_, pool_, target_, BindArguments(kernel, frame)) {}

  KernelNeeds Emit() {
    llvm::Value* tasks = TileCount(emitter_, schedule_.loops, schedule_.tiles);
    const int64_t min_shared_tasks =
        ReportTasks(frame_, tasks, schedule_.cycles / schedule_.task_count);
    ForEachTask(frame_, tasks, [&](llvm::Value* task, llvm::Instruction* entry) {
      const ExprEmitter::Scope scope(emitter_, entry, {}, /*starts_row=*/true);
      bounds_ = TileBounds(emitter_, task, schedule_.loops, schedule_.tiles);
      EmitNest({scatter_.guard, scatter_.offset, scatter_.updates}, 0);
    });
    return {.task_count = schedule_.task_count, .min_shared_tasks = min_shared_tasks};
  }

 private:
  Point At(const Point& point, int slot, const Expr* value) {
    Rewriter substitution = Substitution(pool_, slot, value);
    return {substitution(point.guard), substitution(point.offset), substitution(point.updates)};
  }

  // The guard is tested outside all of the loops that it does not depend on.
  void EmitNest(const Point& point, size_t depth) {
    const VarSet inner = SlotsOf(absl::MakeConstSpan(schedule_.loops).subspan(depth));
    if ((point.guard->vars & inner) != 0) return EmitLoops(point, depth);
    EmitIf(b_, emitter_.EmitScalar(point.guard),
           [&] { EmitLoops({pool_.Bool(true), point.offset, point.updates}, depth); });
  }

  void EmitLoops(const Point& point, size_t depth) {
    if (schedule_.loops.empty()) return ApplyTogether(point);
    const Dim dim = schedule_.loops[depth];
    DimLoop loop{.slot = dim.slot, .range = dim.range(), .bounds = bounds_[depth]};
    if (dim.limit != nullptr) loop.ends.limits = {dim.limit};
    if (depth + 1 < schedule_.loops.size()) {
      return EmitDimLoop(emitter_, loop,
                         [&](ExprSpan, llvm::Value*) { EmitNest(point, depth + 1); });
    }
    schedule_.is_contiguous ? EmitContiguousLoop(point, loop) : EmitStagedLoop(point, loop);
  }

  // Ends with ever narrower vectors: a masked store is slow, and stalls the next update's load.
  void EmitContiguousLoop(const Point& point, DimLoop loop) {
    constexpr int kShortBody = 8;
    const bool is_short =
        InstructionCount(Reachable(point.updates), VarBit(loop.slot)) <= kShortBody;
    if (!loop.ends.limits.empty()) {
      loop.pace = {schedule_.lanes, is_short ? 4 : 1};
      return EmitDimLoop(emitter_, loop, [&](ExprSpan copies, llvm::Value* mask) {
        for (const Expr* copy : copies) ApplyTogether(At(point, loop.slot, copy), mask);
      });
    }
    const int64_t extent = loop.range.size();
    for (int64_t start = 0; start < extent; start = loop.range.max + 1) {
      const int lanes = LanesFor(extent - start, schedule_.lanes);
      loop.range = {start, start + (extent - start) / lanes * lanes - 1};
      loop.pace = {lanes, is_short ? 4 : 1};
      EmitDimLoop(emitter_, loop, [&](ExprSpan copies, llvm::Value*) {
        for (const Expr* copy : copies) ApplyTogether(At(point, loop.slot, copy));
      });
    }
  }

  void ApplyTogether(const Point& point, llvm::Value* mask = nullptr) {
    IrValues addresses;
    for (int target : scatter_.targets)
      addresses.push_back(emitter_.AddressOf(target, point.offset));
    const IrValues updates = emitter_.Emit(point.updates);
    llvm::Value* guard = emitter_.Emit(point.guard);
    if (emitter_.lanes() == 1) return EmitIf(b_, guard, [&] { Combine(addresses, updates); });
    if (ConstantInt(point.guard) != 1) mask = mask != nullptr ? b_.CreateAnd(guard, mask) : guard;
    Combine(addresses, updates, mask);
  }

  // Addresses and updates are computed as vectors, a block at a time. Only the combiner is scalar.
  void EmitStagedLoop(const Point& point, DimLoop loop) {
    const Stage stage = NewStage(point, loop.slot);
    loop.pace.lanes = schedule_.lanes;
    llvm::Value* start = loop.bounds.start != nullptr ? loop.bounds.start : b_.getInt64(0);
    llvm::Value* limit = EmitCount(emitter_, schedule_.loops.back());
    if (loop.bounds.limit != nullptr) limit = EmitMin(b_, loop.bounds.limit, limit);
    EmitLoop(b_, start, limit, [&](llvm::Value* block, llvm::Instruction*) {
      llvm::Value* next = EmitMin(b_, b_.CreateAdd(block, b_.getInt64(kStagedUpdates)), limit);
      if (loop.bounds.start != nullptr || loop.range.size() > kStagedUpdates)
        loop.bounds = {block, next};
      b_.CreateStore(b_.getInt64(0), stage.count);
      EmitDimLoop(emitter_, loop, [&](ExprSpan, llvm::Value* mask) { Append(stage, point, mask); });
      if (!loop.ends.limits.empty()) FillWithSinks(stage);
      ApplyInTurn(stage);
      return next;
    });
  }

  Stage NewStage(const Point& point, int slot) {
    const auto array = [&](llvm::Type* type, int64_t size) {
      llvm::AllocaInst* variable = NewVariable(b_, llvm::ArrayType::get(type, size));
      variable->setAlignment(llvm::Align(kCacheLineBytes));
      return variable;
    };
    Stage stage{.count = NewVariable(b_, b_.getInt64Ty()),
                .sinks = array(b_.getInt64Ty(), schedule_.lanes)};
    for (const Expr* update : point.updates) {
      const bool varies = update->DependsOn(slot);
      stage.columns.push_back(
          {.type = emitter_.TypeOf(update->dtype, 1),
           .addresses = array(b_.getPtrTy(), kStagedUpdates + schedule_.lanes),
           .updates =
               varies ? array(b_.getIntNTy(8 * SizeOf(update->dtype)), kStagedUpdates) : nullptr,
           .uniform = varies ? nullptr : emitter_.EmitScalar(update)});
    }
    return stage;
  }

  void Append(const Stage& stage, const Point& point, llvm::Value* mask) {
    const int lanes = emitter_.lanes();
    llvm::Value* guard = emitter_.Emit(point.guard);
    if (mask != nullptr) guard = b_.CreateAnd(guard, mask);
    llvm::Value* offsets = emitter_.Emit(point.offset);
    llvm::Value* sinks =
        ElementAt(b_, b_.getInt64Ty(), stage.sinks, LaneNumbers(b_.getInt64Ty(), lanes));
    llvm::Value* count = Read(b_, stage.count);
    for (size_t i = 0; i < stage.columns.size(); ++i) {
      const Stage::Column& column = stage.columns[i];
      llvm::Value* addresses =
          ElementAt(b_, column.type, frame_.arguments[scatter_.targets[i]], offsets);
      b_.CreateAlignedStore(b_.CreateSelect(guard, addresses, sinks),
                            ElementAt(b_, b_.getPtrTy(), column.addresses, count), llvm::Align(8));
      if (column.uniform != nullptr) continue;
      llvm::Value* updates = emitter_.Emit(point.updates[i]);
      StoreElements(b_, updates, ElementAt(b_, column.type, column.updates, count));
    }
    b_.CreateStore(b_.CreateAdd(count, b_.getInt64(lanes)), stage.count);
  }

  // A short loop takes narrower steps, so its updates may not fill the last round of them.
  void FillWithSinks(const Stage& stage) {
    for (const Stage::Column& column : stage.columns) {
      b_.CreateAlignedStore(Splat(b_, stage.sinks, schedule_.lanes),
                            ElementAt(b_, b_.getPtrTy(), column.addresses, Read(b_, stage.count)),
                            llvm::Align(8));
    }
  }

  // Several addresses are loaded before any is used, so that these loads wait for no store.
  void ApplyInTurn(const Stage& stage) {
    const bool unrolls =
        InstructionCount(Reachable(scatter_.combiner.results)) <= kMaxUnrolledCombiner;
    const int step = unrolls ? schedule_.lanes : 1;
    EmitLoop(b_, b_.getInt64(0), Read(b_, stage.count),
             [&](llvm::Value* first, llvm::Instruction*) {
               const auto at = [&](llvm::Type* type, llvm::Value* array, int i) {
                 return ElementAt(b_, type, ElementAt(b_, type, array, first), b_.getInt64(i));
               };
               std::vector<IrValues> addresses(step);
               for (int i = 0; i < step; ++i) {
                 for (const Stage::Column& column : stage.columns) {
                   addresses[i].push_back(
                       b_.CreateLoad(b_.getPtrTy(), at(b_.getPtrTy(), column.addresses, i)));
                 }
               }
               for (int i = 0; i < step; ++i) {
                 IrValues updates;
                 for (const Stage::Column& column : stage.columns) {
                   updates.push_back(
                       column.uniform != nullptr
                           ? column.uniform
                           : LoadElements(b_, column.type, at(column.type, column.updates, i)));
                 }
                 Combine(addresses[i], updates);
               }
               return b_.CreateAdd(first, b_.getInt64(step));
             });
  }

  // Touches no memory outside `mask`, unless that is null.
  void Combine(const IrValues& addresses, const IrValues& updates, llvm::Value* mask = nullptr) {
    IrValues arguments;
    for (size_t i = 0; i < updates.size(); ++i) {
      arguments.push_back(LoadElements(b_, updates[i]->getType(), addresses[i], mask));
    }
    arguments.append(updates);
    const IrValues results = emitter_.Call(scatter_.combiner, arguments);
    for (size_t i = 0; i < results.size(); ++i) StoreElements(b_, results[i], addresses[i], mask);
  }

  const Scatter& scatter_;
  const ScatterSchedule schedule_;
  const Frame& frame_;
  IrBuilder& b_;
  ExprPool& pool_;
  const EmitterTarget target_;
  ExprEmitter emitter_;
  std::vector<Bounds> bounds_;  // Of the current task, for each loop.
};

}  // namespace

KernelNeeds EmitScatterKernel(const Kernel& kernel, const Frame& frame) {
  return ScatterEmitter(kernel, frame).Emit();
}

}  // namespace jitc::cpu

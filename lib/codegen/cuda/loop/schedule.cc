// The schedule that serves every Loop: elementwise code, rows, columns and scans. See LoopPlan.

#include "codegen/cuda/schedule.h"

#include <optional>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"

#include "codegen/cuda/intrinsics.h"
#include "codegen/cuda/kernel_emitter.h"
#include "codegen/cuda/loop/plan.h"
#include "codegen/cuda/loop/thread_group.h"
#include "codegen/cuda/points.h"
#include "codegen/cuda/traffic.h"
#include "codegen/cuda/variables.h"
#include "kernel/transforms/limits.h"

namespace jitc::cuda {
namespace {

template <typename T>
void Append(std::vector<T>& all, const std::vector<T>& more) {
  all.insert(all.end(), more.begin(), more.end());
}

// Local buffers whose elements stay with the thread that computes them: a value for each item.
using RegisterRows = absl::flat_hash_map<int, IrValues>;

// Those that only straight code uses, and each point only for its own element.
RegisterRows FindRegisterRows(ExprPool& pool, const Loop& loop, const LoopPlan& plan,
                              absl::Span<const KernelBuffer> buffers) {
  RegisterRows rows;
  for (int buffer = 0; buffer < buffers.size(); ++buffer) {
    if (buffers[buffer].local) rows[buffer] = {};
  }
  for (const Sweep& sweep : loop.sweeps) {
    const auto check = [&](int buffer, const Expr* offset) {
      const bool is_own = offset == FlatIndex(pool, sweep.dims) &&
                          PointCount(sweep.dims) * plan.groups == buffers[buffer].size;
      if (!is_own || !plan.IsStraight(sweep)) rows.erase(buffer);
    };
    for (const Store& store : sweep.stores)
      check(store.buffer, store.guard == nullptr ? store.offset : nullptr);
    for (const Expr* expr : Reachable(Roots(sweep))) {
      if (expr->kind == ExprKind::kLoad) check(expr->buffer(), expr->operands[0]);
    }
  }
  return rows;
}

// One sweep, for the rows of a thread's group.
class SweepEmitter {
 public:
  SweepEmitter(KernelEmitter& e, ThreadGroup& group, const LoopPlan& plan, const Sweep& sweep,
               RegisterRows& registers)
      : e_(e),
        pool_(e.pool()),
        group_(group),
        plan_(plan),
        sweep_(sweep),
        registers_(registers),
        lanes_(plan.LanesOf(sweep)) {
    for (const Reduction& r : sweep.reductions)
      partials_.emplace_back(e.builder(), e.Evaluate(r.inits));
    for (const Reduction& scan : sweep.scans)
      carries_.emplace_back(e.builder(), e.Evaluate(scan.inits));
  }

  void Emit() {
    const int64_t step_points = int64_t{plan_.group_size} * lanes_;
    int64_t done = 0;
    if (!plan_.IsStraight(sweep_)) {
      // Steps that may reach past the end are left out, so that the loop tests nothing.
      const Dim counter{kStepSlot, PointCount(sweep_.dims) / step_points / plan_.unroll,
                        RunsWithinLimit(pool_, sweep_.dims, step_points * plan_.unroll)};
      const Items items = ItemsOf(pool_.Scale(VarOf(pool_, counter), plan_.unroll), plan_.unroll);
      e_.Repeat(counter, RootsOf(items), [&] { EmitItems(items); });
      done = counter.extent * plan_.unroll;
    }
    EmitItems(ItemsOf(pool_.Index(done), plan_.StepsOf(sweep_) - done));

    std::vector<Reduction> unfinished;
    std::vector<IrValues> results;
    for (size_t r = 0; r < partials_.size(); ++r) {
      if (sweep_.reductions[r].keeps_order) {
        Define(sweep_.reductions[r].results, partials_[r].Get());
      } else {
        unfinished.push_back(sweep_.reductions[r]);
        results.push_back(partials_[r].Get());
      }
    }
    group_.Reduce(unfinished, results);
    for (size_t r = 0; r < results.size(); ++r) Define(unfinished[r].results, results[r]);
  }

 private:
  // The sweep's work at one point.
  struct Item {
    Sweep work;
    const Expr* is_inside;
  };
  using Items = std::vector<Item>;

  Items ItemsOf(const Expr* first_step, int64_t steps) const {
    Items items;
    for (int64_t step = 0; step < steps; ++step) {
      const Expr* run = pool_.Affine({first_step, group_.member()}, {plan_.group_size, 1},
                                     step * plan_.group_size);
      for (int lane = 0; lane < lanes_; ++lane) {
        const Point point = PointAt(pool_, sweep_.dims, run, lanes_, lane);
        if (ConstantInt(point.is_inside) == 0) break;
        Rewriter at = At(pool_, point);
        Item& item = items.emplace_back(Item{sweep_, point.is_inside});
        MapExprs(item.work, [&](const Expr* expr) { return at(expr); });
        for (Store& store : item.work.stores)
          store.guard = Both(pool_, store.guard, point.is_inside);
      }
    }
    return items;
  }

  static std::vector<const Expr*> RootsOf(const Items& items) {
    std::vector<const Expr*> roots;
    for (const Item& item : items) Append(roots, Roots(item.work));
    return roots;
  }

  void Define(ExprSpan symbols, const IrValues& values) {
    for (size_t i = 0; i < symbols.size(); ++i) e_.Define(symbols[i], values[i]);
  }

  void ReadRegisterRows(const Items& items) {
    for (size_t i = 0; i < items.size() && !registers_.empty(); ++i) {
      for (const Expr* expr : Reachable(Roots(items[i].work))) {
        if (expr->kind != ExprKind::kLoad || !registers_.contains(expr->buffer())) continue;
        e_.Define(expr, registers_[expr->buffer()][i]);
      }
    }
  }

  void EmitItems(const Items& items) {
    ReadRegisterRows(items);
    for (size_t s = 0; s < sweep_.scans.size(); ++s) {
      ExprList inputs;
      for (const Item& item : items)
        absl::c_copy(item.work.scans[s].inputs, std::back_inserter(inputs));
      e_.Load(inputs);
      for (size_t first = 0; first < items.size(); first += lanes_) {
        ScanStep(s, absl::MakeSpan(items).subspan(first, lanes_));
      }
    }
    e_.Load(RootsOf(items));
    for (size_t r = 0; r < partials_.size(); ++r) {
      for (size_t first = 0; sweep_.reductions[r].keeps_order && first < items.size();
           first += lanes_) {
        AccumulateInOrder(r, absl::MakeSpan(items).subspan(first, lanes_));
      }
    }
    std::vector<Store> stores;
    for (const Item& item : items) {
      for (size_t r = 0; r < partials_.size(); ++r) {
        if (sweep_.reductions[r].keeps_order) continue;
        Accumulate(item.work.reductions[r], item.is_inside, partials_[r]);
      }
      for (const Store& store : item.work.stores) {
        const auto row = registers_.find(store.buffer);
        row != registers_.end() ? row->second.push_back(e_.Evaluate(store.value))
                                : stores.push_back(store);
      }
    }
    e_.StoreAll(stores);
  }

  // A scan's initial values are used exactly once. Points past the end come last, and do no harm.
  void ScanStep(size_t s, absl::Span<const Item> run) {
    const ScalarFunction& combiner = sweep_.scans[s].combiner;
    std::vector<IrValues> within_run;
    for (const Item& item : run) {
      const IrValues inputs = e_.Evaluate(item.work.scans[s].inputs);
      within_run.push_back(within_run.empty() ? inputs
                                              : e_.Call(combiner, within_run.back(), inputs));
    }
    IrValues carry = carries_[s].Get();
    const IrValues before = group_.ExclusiveScan(combiner, within_run.back(), carry);
    carries_[s].Set(carry);
    for (size_t lane = 0; lane < run.size(); ++lane) {
      Define(run[lane].work.scans[s].results, e_.Call(combiner, before, within_run[lane]));
    }
  }

  // Members take turns along the sweep, so they meet after every step, and all hold the total so
  // far.
  void AccumulateInOrder(size_t r, absl::Span<const Item> run) {
    const ScalarFunction& combiner = sweep_.reductions[r].combiner;
    IrValues own;
    for (const Item& item : run) {
      const Reduction& reduction = item.work.reductions[r];
      const IrValues inputs =
          e_.Choose(item.is_inside, e_.Evaluate(reduction.inputs), e_.Evaluate(reduction.inits));
      own = own.empty() ? inputs : e_.Call(combiner, own, inputs);
    }
    IrValues total = partials_[r].Get();
    group_.ExclusiveScan(combiner, own, total);
    partials_[r].Set(total);
  }

  void Accumulate(const Reduction& reduction, const Expr* is_inside, Variables& partial) {
    const IrValues before = partial.Get();
    const Expr* input = reduction.inputs[0];
    IrValues after;
    if (reduction.may_fuse_product && input->Is(Op::kMultiply) && IsFloat(input->dtype)) {
      const IrValues factors = e_.Evaluate(input->operands);
      after = {e_.builder().CreateFMA(factors[0], factors[1], before[0])};
    } else {
      after = e_.Call(sweep_.StepOf(reduction), before, e_.Evaluate(reduction.inputs));
    }
    partial.Set(e_.Choose(is_inside, after, before));
  }

  KernelEmitter& e_;
  ExprPool& pool_;
  ThreadGroup& group_;
  const LoopPlan& plan_;
  const Sweep& sweep_;
  RegisterRows& registers_;
  const int lanes_;
  std::vector<Variables> partials_;
  std::vector<Variables> carries_;
};

class LoopEmitter {
 public:
  LoopEmitter(KernelEmitter& e, const Loop& loop, const LoopPlan& plan)
      : e_(e),
        pool_(e.pool()),
        loop_(loop),
        plan_(plan),
        group_(e, plan.group_size, plan.along_sweeps) {}

  void Emit() {
    const int64_t last = plan_.BlocksFor(loop_) - 1;
    if (PointCount(loop_.parallel) % plan_.row_lanes == 0) return EmitBlock(e_.block());
    // Only the last block has a partial run, so only it gives up wide accesses.
    const Expr* is_last = pool_.InRange(e_.block(), {last, last});
    e_.If(is_last, [&] { EmitBlock(pool_.Index(last)); });
    e_.If(pool_.Apply(Op::kNot, {is_last}), [&] { EmitBlock(VarOf(pool_, {kBlockSlot, last})); });
  }

 private:
  void EmitBlock(const Expr* block) {
    std::vector<Sweep> sweeps;
    sweeps.reserve(loop_.sweeps.size());
    for (const Sweep& sweep : loop_.sweeps) sweeps.push_back({.dims = sweep.dims});
    for (int repeat = 0; repeat < plan_.repeats; ++repeat) {
      const Expr* run = pool_.Affine({block, group_.index()}, {plan_.groups * plan_.repeats, 1},
                                     repeat * plan_.groups);
      for (int lane = 0; lane < plan_.row_lanes; ++lane) {
        AddRow(sweeps, PointAt(pool_, loop_.parallel, run, plan_.row_lanes, lane),
               repeat * plan_.row_lanes + lane);
      }
    }
    RegisterRows registers = FindRegisterRows(pool_, loop_, plan_, e_.buffers());
    const auto is_in_memory = [&](int buffer) { return !registers.contains(buffer); };
    const bool must_wait =
        plan_.group_size > 1 && absl::c_any_of(ChangingInputs(loop_, e_.buffers()), is_in_memory);
    for (const Sweep& sweep : sweeps) {
      const bool waits = must_wait && &sweep != &sweeps.back();
      if (waits && sweep.dims.empty() && sweep.scans.empty()) {
        e_.Load(Roots(sweep));  // Every member reads what the first is about to overwrite.
        EmitBarrier(e_.builder());
      }
      SweepEmitter(e_, group_, plan_, sweep, registers).Emit();
      if (waits) EmitBarrier(e_.builder());
    }
  }

  // Each group has its part of a local buffer, laid out so that adjacent threads use adjacent
  // banks.
  const Expr* OwnPart(int buffer, const Expr* offset) const {
    const int64_t row_size = e_.buffers()[buffer].size / plan_.groups;
    return plan_.along_sweeps ? pool_.Affine({group_.index(), offset}, {row_size, 1})
                              : pool_.Affine({group_.index(), offset}, {1, plan_.groups});
  }

  // Adds the work of the thread's row number `number`, which has symbols of its own, to `sweeps`.
  void AddRow(std::vector<Sweep>& sweeps, const Point& row, int number) const {
    Rewriter own(pool_, [&](Rewriter& self, const Expr& expr) -> const Expr* {
      if (expr.kind == ExprKind::kSymbol) {
        ExprList indices = expr.operands;
        indices.push_back(pool_.Index(number));
        return pool_.Symbol(expr.dtype, expr.number(), indices);
      }
      if (expr.kind != ExprKind::kLoad || !e_.buffers()[expr.buffer()].local) return nullptr;
      return pool_.Rebuild(expr, {OwnPart(expr.buffer(), self(expr.operands[0]))});
    });
    Rewriter at = At(pool_, row);
    for (size_t s = 0; s < sweeps.size(); ++s) {
      Sweep sweep = loop_.sweeps[s];
      MapExprs(sweep, [&](const Expr* expr) { return at(own(expr)); });
      for (Store& store : sweep.stores) {
        if (e_.buffers()[store.buffer].local) {
          store.offset = OwnPart(store.buffer, store.offset);
        } else {
          store.guard = Both(pool_, store.guard, row.is_inside);
        }
      }
      Append(sweeps[s].reductions, sweep.reductions);
      Append(sweeps[s].scans, sweep.scans);
      Append(sweeps[s].stores, sweep.stores);
    }
  }

  KernelEmitter& e_;
  ExprPool& pool_;
  const Loop& loop_;
  const LoopPlan& plan_;
  ThreadGroup group_;
};

// Only the blocks that a size cuts through have to test each row, and so give up wide accesses.
void EmitRows(KernelEmitter& e, const Loop& loop, const LoopPlan& plan) {
  ExprPool& pool = e.pool();
  const Expr* first = pool.Scale(e.block(), plan.rows_per_block());
  const Expr* all = AllWithinLimits(pool, loop.parallel, first, plan.rows_per_block());
  if (ConstantInt(all) == 1) return LoopEmitter(e, loop, plan).Emit();
  std::vector<VarBounds> bounds;
  for (const Dim& dim : loop.parallel) {
    if (dim.limit != nullptr) bounds.push_back({.slot = dim.slot, .limits = {dim.limit}});
  }
  Loop inside = loop;
  Rewriter assuming = Assuming(pool, std::move(bounds));
  MapExprs(inside, [&](const Expr* expr) { return assuming(expr); });
  e.If(all, [&] { LoopEmitter(e, inside, plan).Emit(); });
  const Expr* any = AnyWithinLimits(pool, loop.parallel, first, plan.rows_per_block());
  e.If(pool.And(any, pool.Apply(Op::kNot, {all})), [&] { LoopEmitter(e, loop, plan).Emit(); });
}

}  // namespace

void ScheduleLoop(Schedule& schedule, Loop loop) {
  const LoopPlan plan = PlanLoop(schedule.pool(), loop, schedule.buffers());
  for (KernelBuffer& buffer : schedule.kernel.buffers) {
    if (!buffer.local) continue;
    buffer.size *= plan.groups;
    buffer.alignment = kWidestAccess;
  }
  const bool is_elementwise = loop.sweeps.size() == 1 && loop.sweeps[0].dims.empty();
  const int64_t blocks = plan.BlocksFor(loop);
  schedule.launches.push_back(
      {is_elementwise ? "elementwise" : (plan.along_sweeps ? "rows" : "columns"), blocks,
       plan.threads(),
       [loop = std::move(loop), plan](KernelEmitter& e) { EmitRows(e, loop, plan); }});
}

}  // namespace jitc::cuda

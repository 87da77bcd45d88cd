// A stable merge sort. One launch sorts tiles in shared memory, and each further one merges pairs
// of sorted runs. Only the keys and their positions move; other inputs are gathered at the end.
// A run is never longer than what is to be kept, so a top-k discards the rest as it goes.

#include "codegen/cuda/schedule.h"

#include <algorithm>
#include <bit>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"

#include "codegen/cuda/hardware.h"
#include "codegen/cuda/intrinsics.h"
#include "codegen/cuda/kernel_emitter.h"
#include "codegen/cuda/points.h"
#include "codegen/cuda/variables.h"

namespace jitc::cuda {
namespace {

// A thread makes this many consecutive outputs. Odd, so that threads start in different banks.
constexpr int kSlice = 7;
constexpr int kMergeThreads = 128;

// An array of records: a buffer for each field.
using Records = std::vector<int>;

struct SortPlan {
  Sort sort;
  std::vector<int> keys;  // The inputs that the comparator reads.
  ExprList fields;        // Those, and then the position if some other input is wanted.

  bool is_consistent = false;  // The comparator is known to be a strict weak order.

  int64_t length() const { return sort.along.extent; }
  int64_t rows() const { return PointCount(sort.parallel); }
};

// Whether `less` is f(left) < f(right), or the same with >, for an f that gives integers.
bool ComparesIntegerKeys(ExprPool& pool, const Expr* less) {
  if (!less->Is(Op::kCompare) || IsFloat(less->operands[0]->dtype)) return false;
  const auto direction = static_cast<Direction>(less->ints[0]);
  const auto of_side = [&](int side) {
    return Rewriter(pool, [&](Rewriter&, const Expr& expr) {
      const bool is_argument = expr.kind == ExprKind::kSymbol;
      return is_argument ? pool.Symbol(expr.dtype, expr.number() / 2 * 2 + side) : nullptr;
    })(less->operands[0]);
  };
  return (direction == Direction::kLt || direction == Direction::kGt) &&
         less->operands == ExprList{of_side(0), of_side(1)};
}

SortPlan PlanSort(ExprPool& pool, const Sort& sort) {
  SortPlan plan{.sort = sort, .is_consistent = ComparesIntegerKeys(pool, sort.less.results[0])};
  std::vector<bool> is_key(sort.inputs.size());
  for (const Expr* expr : Reachable(sort.less.results)) {
    if (expr->kind == ExprKind::kSymbol) is_key[expr->number() / 2] = true;
  }
  bool needs_position = false;
  for (int i = 0; i < sort.inputs.size(); ++i) {
    needs_position |= !is_key[i] && sort.outputs[i] != kUnusedOutput;
    if (!is_key[i]) continue;
    plan.keys.push_back(i);
    plan.fields.push_back(sort.inputs[i]);
  }
  if (needs_position) {
    const DType dtype = llvm::isInt<32>(plan.length()) ? DType::kI32 : DType::kI64;
    plan.fields.push_back(pool.Convert(VarOf(pool, sort.along), dtype));
  }
  return plan;
}

// What both kinds of launch do for the row of a thread.
class SortEmitter {
 public:
  using Output = absl::FunctionRef<void(llvm::Value* position, const IrValues& record)>;

  SortEmitter(KernelEmitter& e, const SortPlan& plan, const Expr* row)
      : e_(e),
        b_(e.builder()),
        plan_(plan),
        row_(row),
        at_row_(At(e.pool(), PointAt(e.pool(), plan.sort.parallel, row))) {}

  ExprList FieldsAt(const Expr* position) {
    return Substitution(e_.pool(), plan_.sort.along.slot, position)(at_row_(plan_.fields));
  }

  IrValues Get(const Records& records, llvm::Value* index) {
    IrValues record;
    for (const int buffer : records) record.push_back(e_.LoadAt(buffer, index));
    return record;
  }

  void Put(const Records& records, llvm::Value* index, const IrValues& record) {
    for (size_t i = 0; i < records.size(); ++i) e_.StoreAt(records[i], index, record[i]);
  }

  // To `records` if there are any, otherwise to the sort's outputs. `position` is an i64.
  void PutInRow(const std::optional<Records>& records, llvm::Value* position,
                const IrValues& record) {
    if (records) return Put(*records, b_.CreateAdd(RowStart(), position), record);
    const Sort& sort = plan_.sort;
    IrValues values(sort.inputs.size());
    for (size_t k = 0; k < plan_.keys.size(); ++k) values[plan_.keys[k]] = record[k];
    for (size_t i = 0; i < values.size(); ++i) {
      if (values[i] != nullptr || sort.outputs[i] == kUnusedOutput) continue;
      e_.With({{sort.along.slot, record.back()}},
              [&] { values[i] = e_.Evaluate(at_row_(sort.inputs[i])); });
    }
    e_.With({{sort.along.slot, position}}, [&] {
      llvm::Value* offset = e_.Evaluate(at_row_(sort.offset));
      e_.If(sort.guard != nullptr ? at_row_(sort.guard) : e_.pool().Bool(true), [&] {
        for (size_t i = 0; i < values.size(); ++i) {
          if (sort.outputs[i] != kUnusedOutput) e_.StoreAt(sort.outputs[i], offset, values[i]);
        }
      });
    });
  }

  llvm::Value* RowStart() {
    llvm::Value* start = nullptr;
    e_.With({}, [&] { start = e_.Evaluate(e_.pool().Scale(row_, plan_.length())); });
    return start;
  }

  // Sorts the records from `start` up to `limit` in place.
  void SortByInsertion(const Records& records, llvm::Value* start, llvm::Value* limit) {
    EmitLoop(b_, Plus(start, 1), limit, [&](llvm::Value* i, llvm::Instruction*) {
      const IrValues record = Get(records, i);
      Variables hole(b_, {i});
      IrValues before;
      const auto belongs_earlier = [&] {
        before = Get(records, EmitMax(b_, Plus(hole.Get()[0], -1), start));
        return b_.CreateAnd(b_.CreateICmpSGT(hole.Get()[0], start), Less(record, before));
      };
      EmitWhile(b_, belongs_earlier, [&] {
        Put(records, hole.Get()[0], before);
        hole.Set({Plus(hole.Get()[0], -1)});
      });
      Put(records, hole.Get()[0], record);
      return Plus(i, 1);
    });
  }

  // Two sorted runs, `run` apart, start at `a`, where `available` records remain. Gives `output`
  // the slice of their merge that starts at position `first`.
  void MergeSlice(const Records& records, llvm::Value* a, llvm::Value* run, llvm::Value* available,
                  llvm::Value* first, Output output) {
    llvm::Value* keep = Constant(
        run,
        std::min<int64_t>(plan_.sort.keep, llvm::maxIntN(run->getType()->getIntegerBitWidth())));
    const auto run_at = [&](llvm::Value* start, llvm::Value* remaining) {
      return Run{start,
                 EmitMax(b_, EmitMin(b_, remaining, EmitMin(b_, run, keep)), Constant(run, 0))};
    };
    const Run left = run_at(a, available);
    const Run right = run_at(b_.CreateAdd(a, run), b_.CreateSub(available, run));
    llvm::Value* limit =
        EmitMin(b_, Plus(first, kSlice), EmitMin(b_, b_.CreateAdd(left.size, right.size), keep));
    EmitIf(b_, b_.CreateICmpSLT(first, limit), [&] {
      const Runs rest = plan_.is_consistent ? Cut(records, {left, right}, first).second
                                            : SliceByHalving(records, {left, right}, run, first);
      Variables taken(b_, {Constant(first, 0)});
      EmitLoop(b_, first, limit, [&](llvm::Value* position, llvm::Instruction*) {
        output(position, TakeNext(records, rest, b_.CreateSub(position, first), taken));
        return Plus(position, 1);
      });
    });
  }

 private:
  struct Run {
    llvm::Value* start;
    llvm::Value* size;
  };
  struct Runs {
    Run left;
    Run right;
  };

  static llvm::Value* Constant(llvm::Value* like, int64_t value) {
    return llvm::ConstantInt::getSigned(like->getType(), value);
  }
  llvm::Value* Plus(llvm::Value* x, int64_t n) { return b_.CreateAdd(x, Constant(x, n)); }

  llvm::Value* Less(const IrValues& x, const IrValues& y) {
    IrValues arguments(2 * plan_.sort.inputs.size(), b_.getFalse());  // Only keys are read.
    for (size_t k = 0; k < plan_.keys.size(); ++k) {
      arguments[2 * plan_.keys[k]] = x[k];
      arguments[2 * plan_.keys[k] + 1] = y[k];
    }
    return e_.Call(plan_.sort.less, arguments)[0];
  }

  // How many of the first `count` records of the merge come from the left run, by bisection.
  llvm::Value* CountFromLeft(const Records& records, Run left, Run right, llvm::Value* count) {
    Variables bounds(b_, {EmitMax(b_, b_.CreateSub(count, right.size), Constant(count, 0)),
                          EmitMin(b_, count, left.size)});
    const auto is_open = [&] {
      const IrValues range = bounds.Get();
      return b_.CreateICmpSLT(range[0], range[1]);
    };
    EmitWhile(b_, is_open, [&] {
      const IrValues range = bounds.Get();
      llvm::Value* middle = b_.CreateLShr(b_.CreateAdd(range[0], range[1]), 1);
      const IrValues x = Get(records, b_.CreateAdd(left.start, middle));
      const IrValues y =
          Get(records, b_.CreateAdd(right.start, b_.CreateSub(Plus(count, -1), middle)));
      llvm::Value* too_many = Less(y, x);
      bounds.Set({b_.CreateSelect(too_many, range[0], Plus(middle, 1)),
                  b_.CreateSelect(too_many, middle, range[1])});
    });
    return bounds.Get()[0];
  }

  // The parts of `runs` that give the first `count` records of their merge, and the others.
  std::pair<Runs, Runs> Cut(const Records& records, Runs runs, llvm::Value* count) {
    const auto [left, right] = runs;
    llvm::Value* i = CountFromLeft(records, left, right, count);
    llvm::Value* j = b_.CreateSub(count, i);
    const auto after = [&](Run run, llvm::Value* n) {
      return Run{b_.CreateAdd(run.start, n), b_.CreateSub(run.size, n)};
    };
    return {{{left.start, i}, {right.start, j}}, {after(left, i), after(right, j)}};
  }

  // The parts that give the slice at `first`. If the comparator contradicts itself, as < does with
  // NaN, independent cuts may cross and lose records. Nested ones cannot.
  Runs SliceByHalving(const Records& records, Runs runs, llvm::Value* run, llvm::Value* first) {
    const auto state_of = [](Runs r, llvm::Value* skip, llvm::Value* half) {
      return IrValues{r.left.start, r.left.size, r.right.start, r.right.size, skip, half};
    };
    const auto runs_of = [](const IrValues& s) { return Runs{{s[0], s[1]}, {s[2], s[3]}}; };
    Variables state(b_, state_of(runs, first, run));
    const auto is_too_long = [&] {
      return b_.CreateICmpSGE(state.Get().back(), Constant(run, kSlice));
    };
    EmitWhile(b_, is_too_long, [&] {
      const IrValues s = state.Get();
      const auto [skip, half] = std::pair(s[4], s[5]);
      const auto [low, high] =
          Cut(records, runs_of(s), EmitMin(b_, half, b_.CreateAdd(s[1], s[3])));
      llvm::Value* next = b_.CreateLShr(half, 1);
      EmitIf(
          b_, b_.CreateICmpSLT(skip, half), [&] { state.Set(state_of(low, skip, next)); },
          [&] { state.Set(state_of(high, b_.CreateSub(skip, half), next)); });
    });
    return runs_of(state.Get());
  }

  // The record for `position`. Ties go to the left, and `taken` counts those from there.
  IrValues TakeNext(const Records& records, Runs runs, llvm::Value* position, Variables& taken) {
    const auto [left, right] = runs;
    llvm::Value* i = taken.Get()[0];
    llvm::Value* j = b_.CreateSub(position, i);
    llvm::Value* has_left = b_.CreateICmpSLT(i, left.size);
    llvm::Value* has_right = b_.CreateICmpSLT(j, right.size);
    llvm::Value* x_index = b_.CreateAdd(left.start, i);
    llvm::Value* y_index = b_.CreateAdd(right.start, j);
    // Once a run is used up, both of these are the other one's record.
    IrValues x = Get(records, b_.CreateSelect(has_left, x_index, y_index));
    const IrValues y = Get(records, b_.CreateSelect(has_right, y_index, x_index));
    llvm::Value* takes_right =
        b_.CreateAnd(has_right, b_.CreateOr(b_.CreateNot(has_left), Less(y, x)));
    taken.Set({b_.CreateSelect(takes_right, i, Plus(i, 1))});
    for (size_t k = 0; k < x.size(); ++k) x[k] = b_.CreateSelect(takes_right, y[k], x[k]);
    return x;
  }

  KernelEmitter& e_;
  IrBuilder& b_;
  const SortPlan& plan_;
  const Expr* row_;
  Rewriter at_row_;
};

// A group of threads sorts a tile. Rounds of merging alternate between two halves of `shared`.
struct Tiles {
  int group_size = 1;
  int groups = 1;  // In a block.
  int64_t per_row = 1;
  Records shared;

  int length() const { return group_size * kSlice; }
  int half() const { return groups * length(); }
};

class TileEmitter {
 public:
  TileEmitter(KernelEmitter& e, const SortPlan& plan, const Tiles& tiles)
      : e_(e),
        b_(e.builder()),
        pool_(e.pool()),
        plan_(plan),
        tiles_(tiles),
        group_(pool_.FloorDiv(e.thread(), tiles.group_size)),
        member_(pool_.Mod(e.thread(), tiles.group_size)),
        number_(pool_.Affine({e.block(), group_}, {tiles.groups, 1})),
        exists_(pool_.And(pool_.InRange(number_, {0, plan.rows() * tiles.per_row - 1}),
                          pool_.InRange(group_, {0, tiles.groups - 1}))),
        start_(pool_.Scale(pool_.Mod(number_, tiles.per_row), tiles.length())),
        sorter_(e, plan, pool_.FloorDiv(number_, tiles.per_row)) {}

  void Emit(const std::optional<Records>& destination) {
    ForEachRecord(tiles_.length(), [&](const Expr* position, llvm::Value* index) {
      const Expr* in_range = pool_.Clamp(position, plan_.sort.along.range());
      sorter_.Put(tiles_.shared, index, e_.Evaluate(sorter_.FieldsAt(in_range)));
    });
    EmitBarrier(b_);
    SortTile();
    const int rounds = std::countr_zero<unsigned>(tiles_.group_size);
    ForEachRecord(plan_.sort.keep, [&](const Expr* position, llvm::Value* index) {
      index = b_.CreateAdd(index, b_.getInt32(rounds % 2 * tiles_.half()));
      sorter_.PutInRow(destination, e_.Evaluate(position), sorter_.Get(tiles_.shared, index));
    });
  }

 private:
  llvm::Value* Int32(const Expr* index) { return e_.Evaluate(pool_.Convert(index, DType::kI32)); }

  // Adjacent threads take adjacent records, of the tile's first `count`. `body` gets the position
  // in the row and the index in shared memory.
  void ForEachRecord(int64_t count, absl::FunctionRef<void(const Expr*, llvm::Value*)> body) {
    const Dim steps{kStepSlot, std::min<int64_t>(kSlice, CeilDiv(count, tiles_.group_size))};
    const Expr* within = pool_.Affine({VarOf(pool_, steps), member_}, {tiles_.group_size, 1});
    const Expr* position = pool_.Sum(start_, within);
    const Expr* is_wanted = pool_.And(pool_.InRange(within, {0, count - 1}),
                                      pool_.InRange(position, plan_.sort.along.range()));
    e_.Repeat(steps, {}, [&] {
      e_.If(pool_.And(exists_, is_wanted),
            [&] { body(position, Int32(pool_.Affine({group_, within}, {tiles_.length(), 1}))); });
    });
  }

  void SortTile() {
    llvm::Value* base = Int32(pool_.Scale(group_, tiles_.length()));
    llvm::Value* member = Int32(member_);
    llvm::Value* count = b_.CreateSelect(
        e_.Evaluate(exists_),
        Int32(pool_.Clamp(pool_.Scale(start_, -1, plan_.length()), {0, tiles_.length()})),
        b_.getInt32(0));
    const auto slices = [&](llvm::Value* n) { return b_.CreateMul(n, b_.getInt32(kSlice)); };
    llvm::Value* own_limit = EmitMin(b_, slices(b_.CreateAdd(member, b_.getInt32(1))), count);
    sorter_.SortByInsertion(tiles_.shared, b_.CreateAdd(base, slices(member)),
                            b_.CreateAdd(base, own_limit));
    EmitBarrier(b_);

    Variables halves(b_, {base, b_.CreateAdd(base, b_.getInt32(tiles_.half()))});
    const auto merge_round = [&](llvm::Value* threads_per_run, llvm::Instruction*) {
      llvm::Value* threads_per_pair = b_.CreateShl(threads_per_run, 1);
      llvm::Value* pair = slices(b_.CreateAnd(member, b_.CreateNeg(threads_per_pair)));
      const IrValues from_to = halves.Get();
      llvm::Value* to = b_.CreateAdd(from_to[1], pair);
      sorter_.MergeSlice(tiles_.shared, b_.CreateAdd(from_to[0], pair), slices(threads_per_run),
                         b_.CreateSub(count, pair), b_.CreateSub(slices(member), pair),
                         [&](llvm::Value* position, const IrValues& record) {
                           sorter_.Put(tiles_.shared, b_.CreateAdd(to, position), record);
                         });
      halves.Set({from_to[1], from_to[0]});
      EmitBarrier(b_);
      return threads_per_pair;
    };
    EmitLoop(b_, b_.getInt32(1), b_.getInt32(tiles_.group_size), merge_round);
  }

  KernelEmitter& e_;
  IrBuilder& b_;
  ExprPool& pool_;
  const SortPlan& plan_;
  const Tiles& tiles_;
  const Expr* group_;
  const Expr* member_;
  const Expr* number_;  // Of the tile, over all rows.
  const Expr* exists_;
  const Expr* start_;  // The tile's position in its row.
  SortEmitter sorter_;
};

Tiles PlanTiles(Schedule& schedule, const SortPlan& plan) {
  int64_t thread_bytes = 1;
  for (const Expr* field : plan.fields) thread_bytes += 2 * kSlice * SizeOf(field->dtype);
  const int threads = static_cast<int>(std::bit_floor<uint64_t>(
      std::clamp<int64_t>(kMaxTileBytes / thread_bytes, 1, kBlockThreads)));
  Tiles tiles{.group_size = PowerOfTwoFor(CeilDiv(plan.length(), kSlice), threads)};
  tiles.per_row = CeilDiv(plan.length(), tiles.length());
  tiles.groups = PowerOfTwoFor(CeilDiv(plan.rows(), kEnoughBlocks), threads / tiles.group_size);
  tiles.groups = std::max(tiles.groups, std::min(threads, kWarpSize) / tiles.group_size);
  for (const Expr* field : plan.fields) {
    tiles.shared.push_back(schedule.AddShared(field->dtype, 2 * tiles.half()));
  }
  return tiles;
}

GridLaunch MergeLaunch(const std::shared_ptr<const SortPlan>& plan, int64_t run,
                       const Records& source, const std::optional<Records>& destination) {
  const Dims grid = {plan->rows(), CeilDiv(plan->length(), 2 * run),
                     CeilDiv(std::min(2 * run, plan->sort.keep), kSlice)};
  const auto emit = [=](KernelEmitter& e) {
    ExprPool& pool = e.pool();
    IrBuilder& b = e.builder();
    const Expr* number = pool.Affine({e.block(), e.thread()}, {kMergeThreads, 1});
    const ExprList index = pool.Delinearize(number, grid);
    e.If(pool.InRange(number, {0, Product(grid) - 1}), [&] {
      SortEmitter sorter(e, *plan, index[0]);
      llvm::Value* pair = e.Evaluate(pool.Scale(index[1], 2 * run));
      sorter.MergeSlice(source, b.CreateAdd(sorter.RowStart(), pair), b.getInt64(run),
                        b.CreateSub(b.getInt64(plan->length()), pair),
                        e.Evaluate(pool.Scale(index[2], kSlice)),
                        [&](llvm::Value* position, const IrValues& record) {
                          sorter.PutInRow(destination, b.CreateAdd(pair, position), record);
                        });
    });
  };
  return {"sort_merge", CeilDiv(Product(grid), kMergeThreads), kMergeThreads, emit};
}

}  // namespace

void ScheduleSort(Schedule& schedule, const Sort& sort) {
  const auto plan = std::make_shared<const SortPlan>(PlanSort(schedule.pool(), sort));
  const Tiles tiles = PlanTiles(schedule, *plan);

  // Passes alternate between two arrays. The last one writes the outputs instead.
  std::optional<Records> arrays[2];
  const auto destination = [&](int pass) -> std::optional<Records> {
    if (int64_t{tiles.length()} << pass >= plan->length()) return std::nullopt;
    if (arrays[pass % 2]) return arrays[pass % 2];
    Records records;
    for (const Expr* field : plan->fields) {
      records.push_back(schedule.AddTemporary(field->dtype, plan->rows() * plan->length()));
    }
    return arrays[pass % 2] = records;
  };

  std::optional<Records> runs = destination(0);
  schedule.launches.push_back({"sort_tiles", CeilDiv(plan->rows() * tiles.per_row, tiles.groups),
                               std::max(kWarpSize, tiles.groups * tiles.group_size),
                               [=](KernelEmitter& e) { TileEmitter(e, *plan, tiles).Emit(runs); }});
  for (int pass = 0; runs; ++pass) {
    const std::optional<Records> merged = destination(pass + 1);
    schedule.launches.push_back(MergeLaunch(plan, int64_t{tiles.length()} << pass, *runs, merged));
    runs = merged;
  }
}

}  // namespace jitc::cuda

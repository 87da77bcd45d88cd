// Updates that may meet at one element are made atomically, or else in order: by one thread for
// each parallel point or, where that would be too few, by one for each element, after a sort.

#include "codegen/cuda/schedule.h"

#include <algorithm>
#include <optional>

#include "absl/algorithm/container.h"

#include "codegen/cuda/hardware.h"
#include "codegen/cuda/intrinsics.h"
#include "codegen/cuda/kernel_emitter.h"
#include "codegen/cuda/loop/thread_group.h"
#include "codegen/cuda/points.h"
#include "codegen/cuda/traffic.h"

namespace jitc::cuda {
namespace {

using Atomic = llvm::AtomicRMWInst;

// Up to this many updates in a row take a thread no longer than one more launch would.
constexpr int64_t kMaxSerialUpdates = 8;
// And up to this many, no longer than a sort.
constexpr int64_t kMaxUnsortedUpdates = 64;
// A block sums in shared memory first if it makes at least this many updates for each element.
constexpr int64_t kMinUpdatesPerCopy = 8;

// What a scatter does at one point.
struct Update {
  Update(ExprPool& pool, const Scatter& scatter, const Point& point) {
    Rewriter at = At(pool, point);
    happens = Both(pool, scatter.guard != nullptr ? at(scatter.guard) : nullptr, point.is_inside);
    offset = at(scatter.offset);
    values = at(scatter.updates);
  }

  // Calls `apply` if the update happens. Its loads are made first, so that they overlap.
  void Emit(KernelEmitter& e, absl::FunctionRef<void(llvm::Value*, const IrValues&)> apply) const {
    ExprList roots = values;
    roots.insert(roots.end(), {offset, happens});
    e.Load(roots);
    e.If(happens, [&] { apply(e.Evaluate(offset), e.Evaluate(values)); });
  }

  const Expr* happens;
  const Expr* offset;
  ExprList values;
};

const Expr* GlobalThread(KernelEmitter& e) {
  return e.pool().Affine({e.block(), e.thread()}, {e.thread_count(), 1});
}

GridLaunch ThreadForEach(std::string_view name, int64_t count,
                         std::function<void(KernelEmitter&)> emit) {
  return {name, CeilDiv(count, kBlockThreads),
          std::max(kWarpSize, PowerOfTwoFor(count, kBlockThreads)), std::move(emit)};
}

DimList InCoalescingOrder(const Schedule& schedule, const Scatter& scatter, DimList dims) {
  Accesses accesses = LoadAccesses(scatter.updates, schedule.buffers());
  accesses.push_back({scatter.offset, SizeOf(scatter.updates[0]->dtype)});
  MoveCheapestLast(dims, accesses);
  return dims;
}

// For a thread that has the element to itself.
void ApplyAlone(KernelEmitter& e, const Scatter& scatter, const Point& point) {
  Update(e.pool(), scatter, point).Emit(e, [&](llvm::Value* offset, const IrValues& updates) {
    IrValues values;
    for (const int target : scatter.targets) values.push_back(e.LoadAt(target, offset));
    values = e.Call(scatter.combiner, values, updates);
    for (size_t i = 0; i < values.size(); ++i) e.StoreAt(scatter.targets[i], offset, values[i]);
  });
}

void ScheduleSerial(Schedule& schedule, const Scatter& scatter) {
  const DimList parallel = InCoalescingOrder(schedule, scatter, scatter.parallel);
  schedule.launches.push_back(
      ThreadForEach("scatter_serial", PointCount(parallel), [=](KernelEmitter& e) {
        ExprPool& pool = e.pool();
        const Dim counter{kStepSlot, PointCount(scatter.serial)};
        const Point point = Joined(pool, PointAt(pool, parallel, GlobalThread(e)),
                                   PointAt(pool, scatter.serial, VarOf(pool, counter)));
        e.Repeat(counter, {}, [&] { ApplyAlone(e, scatter, point); });
      }));
}

const Expr* Narrowed(ExprPool& pool, const Expr* index) {
  const bool fits = llvm::isInt<32>(index->range.min) && llvm::isInt<32>(index->range.max);
  return pool.Convert(index, fits ? DType::kI32 : DType::kI64);
}

// Sorts the numbers of the serial points by the part of the offset that depends on them.
Sort SortByOffset(Schedule& schedule, const Scatter& scatter) {
  ExprPool& pool = schedule.pool();
  AffineView offset(scatter.offset);
  for (size_t i = 0; i < offset.terms.size(); ++i) {
    if ((offset.terms[i]->vars & SlotsOf(scatter.serial)) == 0) offset.coefficients[i] = 0;
  }
  const Dim along{kPieceSlot, PointCount(scatter.serial)};
  const Expr* number = VarOf(pool, along);
  const Expr* key = At(
      pool, PointAt(pool, scatter.serial, number))(pool.Affine(offset.terms, offset.coefficients));

  Sort sort{.along = along,
            .keep = along.extent,
            .inputs = {Narrowed(pool, key), Narrowed(pool, number)}};
  absl::c_copy_if(scatter.parallel, std::back_inserter(sort.parallel),
                  [&](Dim dim) { return key->DependsOn(dim.slot); });
  const DType key_type = sort.inputs[0]->dtype;
  sort.less = {{pool.Compare(Direction::kLt, pool.Symbol(key_type, 0), pool.Symbol(key_type, 1))}};
  sort.offset = pool.Affine({FlatIndex(pool, sort.parallel), number}, {along.extent, 1});
  for (const Expr* input : sort.inputs) {
    sort.outputs.push_back(schedule.AddTemporary(input->dtype, sort.offset->range.size()));
  }
  return sort;
}

// The thread at the start of a run of equal keys makes all of its updates.
void EmitSortedUpdates(KernelEmitter& e, const Scatter& scatter, const Sort& sort,
                       const DimList& dims) {
  IrBuilder& b = e.builder();
  ExprPool& pool = e.pool();
  const Point point = PointAt(pool, dims, GlobalThread(e));
  Rewriter at = At(pool, point);
  llvm::Value* first = e.Evaluate(at(sort.offset));
  llvm::Value* row = b.CreateSub(first, e.Evaluate(at(VarOf(pool, sort.along))));
  llvm::Value* last = b.CreateAdd(row, b.getInt64(sort.along.extent - 1));
  llvm::Value* key = e.LoadAt(sort.outputs[0], first);
  const auto has_key = [&](llvm::Value* position) {
    llvm::Value* nearest = EmitMin(b, EmitMax(b, position, row), last);
    return b.CreateAnd(b.CreateICmpEQ(nearest, position),
                       b.CreateICmpEQ(e.LoadAt(sort.outputs[0], nearest), key));
  };
  llvm::Value* starts_run = b.CreateNot(has_key(b.CreateSub(first, b.getInt64(1))));
  EmitIf(b, b.CreateAnd(e.Evaluate(point.is_inside), starts_run), [&] {
    llvm::AllocaInst* next = NewVariable(b, b.getInt64Ty());
    b.CreateStore(first, next);
    const auto apply_next = [&] {
      const Point serial =
          PointAt(pool, scatter.serial, VarOf(pool, {kStepSlot, sort.along.extent}));
      e.With({{kStepSlot, e.LoadAt(sort.outputs[1], Read(b, next))}},
             [&] { ApplyAlone(e, scatter, Joined(pool, point, serial)); });
      b.CreateStore(b.CreateAdd(Read(b, next), b.getInt64(1)), next);
    };
    EmitWhile(b, [&] { return has_key(Read(b, next)); }, apply_next);
  });
}

void ScheduleSorted(Schedule& schedule, const Scatter& scatter) {
  const Sort sort = SortByOffset(schedule, scatter);
  ScheduleSort(schedule, sort);
  DimList dims = InCoalescingOrder(schedule, scatter, scatter.parallel);
  dims.insert(dims.begin(), sort.along);
  schedule.launches.push_back(
      ThreadForEach("scatter_sorted", PointCount(dims),
                    [=](KernelEmitter& e) { EmitSortedUpdates(e, scatter, sort, dims); }));
}

std::optional<Atomic::BinOp> AtomicOpOf(const ScalarFunction& combiner) {
  const std::optional<Op> op = CommutativeOpOf(combiner);
  const DType dtype = combiner.results[0]->dtype;
  if (!op || SizeOf(dtype) < 4) return std::nullopt;
  if (IsFloat(dtype)) return op == Op::kAdd ? std::optional(Atomic::FAdd) : std::nullopt;
  switch (*op) {
      // clang-format off
    case Op::kAdd: return Atomic::Add;
    case Op::kAnd: return Atomic::And;
    case Op::kOr: return Atomic::Or;
    case Op::kXor: return Atomic::Xor;
    case Op::kMaximum: return IsSigned(dtype) ? Atomic::Max : Atomic::UMax;
    case Op::kMinimum: return IsSigned(dtype) ? Atomic::Min : Atomic::UMin;
    default: return std::nullopt;
      // clang-format on
  }
}

bool Assigns(const ScalarFunction& combiner) {
  const Expr* result = combiner.results[0];
  return combiner.results.size() == 1 && result->kind == ExprKind::kSymbol && result->number() == 1;
}

bool IsExactInAnyOrder(const ScalarFunction& combiner) {
  const std::optional<Op> op = CommutativeOpOf(combiner);
  return op && (!IsFloat(combiner.results[0]->dtype) || op == Op::kMaximum || op == Op::kMinimum);
}

void SwapUntilDone(KernelEmitter& e, const ScalarFunction& combiner, llvm::Value* address,
                   llvm::Value* update) {
  IrBuilder& b = e.builder();
  llvm::Type* bits = b.getIntNTy(update->getType()->getPrimitiveSizeInBits());
  llvm::AllocaInst* seen = NewVariable(b, bits);
  b.CreateStore(EmitAtomicLoad(b, bits, address), seen);
  const auto fails = [&] {
    llvm::Value* expected = Read(b, seen);
    llvm::Value* result =
        e.Call(combiner, {b.CreateBitCast(expected, update->getType()), update})[0];
    llvm::Value* desired = b.CreateBitCast(result, bits);
    EmitIf(b, b.CreateICmpNE(desired, expected),
           [&] { b.CreateStore(EmitCompareAndSwap(b, address, expected, desired), seen); });
    return b.CreateICmpNE(Read(b, seen), expected);
  };
  EmitWhile(b, fails, [] {});
}

void ApplyAtomically(KernelEmitter& e, const ScalarFunction& combiner, int buffer,
                     llvm::Value* offset, llvm::Value* update) {
  if (Assigns(combiner)) return e.StoreAt(buffer, offset, update);
  IrBuilder& b = e.builder();
  llvm::Value* address = e.AddressAt(buffer, offset);
  const std::optional<Atomic::BinOp> op = AtomicOpOf(combiner);
  llvm::Value* is_native = b.getInt1(op.has_value());
  if (op && update->getType()->isFloatTy() && !e.buffers()[buffer].local) {
    // In global memory, the instruction flushes subnormals. Beside an update this large, a
    // subnormal would be rounded away anyway, and cancellation cannot leave one.
    is_native = b.CreateFCmpUGE(b.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, update),
                                llvm::ConstantFP::get(update->getType(), 0x1p-100));
  }
  EmitIf(
      b, is_native, [&] { EmitAtomic(b, *op, address, update); },
      [&] { SwapUntilDone(e, combiner, address, update); });
}

// Many updates of a small array, as in a histogram, would queue up at its few addresses. So each
// block adds to a copy in shared memory, and then adds that to the array.
void EmitPrivateSums(KernelEmitter& e, const Scatter& scatter, const DimList& dims, int copy,
                     Dim steps) {
  IrBuilder& b = e.builder();
  ExprPool& pool = e.pool();
  const KernelBuffer& info = e.buffers()[copy];
  const uint64_t minus_zero = uint64_t{1} << (8 * SizeOf(info.dtype) - 1);
  const Expr* nothing = pool.Bits(info.dtype, IsFloat(info.dtype) ? minus_zero : 0);
  const Dim rounds{kStepSlot, CeilDiv(info.size, e.thread_count())};
  const Expr* element = pool.Affine({VarOf(pool, rounds), e.thread()}, {e.thread_count(), 1});
  const Expr* exists = pool.InRange(element, {0, info.size - 1});

  e.Repeat(rounds, {}, [&] { e.StoreAll({{copy, element, nothing, exists}}); });
  EmitBarrier(b);
  const Expr* number = pool.Affine({e.block(), VarOf(pool, steps), e.thread()},
                                   {steps.extent * e.thread_count(), e.thread_count(), 1});
  e.Repeat(steps, {}, [&] {
    Update(pool, scatter, PointAt(pool, dims, number))
        .Emit(e, [&](llvm::Value* offset, const IrValues& updates) {
          ApplyAtomically(e, scatter.combiner, copy, offset, updates[0]);
        });
  });
  EmitBarrier(b);
  e.Repeat(rounds, {}, [&] {
    e.If(exists, [&] {
      llvm::Value* offset = e.Evaluate(element);
      llvm::Value* sum = e.LoadAt(copy, offset);
      llvm::Type* bits = b.getIntNTy(8 * SizeOf(info.dtype));
      llvm::Value* matters =
          b.CreateICmpNE(b.CreateBitCast(sum, bits), b.CreateBitCast(e.Evaluate(nothing), bits));
      EmitIf(b, matters,
             [&] { ApplyAtomically(e, scatter.combiner, scatter.targets[0], offset, sum); });
    });
  });
}

void ScheduleAtomic(Schedule& schedule, const Scatter& scatter) {
  DimList dims = scatter.serial;
  dims.insert(dims.end(), scatter.parallel.begin(), scatter.parallel.end());
  dims = InCoalescingOrder(schedule, scatter, dims);
  const int64_t count = PointCount(dims);

  const KernelBuffer target = schedule.buffers()[scatter.targets[0]];
  const Dim steps{kStepSlot, CeilDiv(count, 2 * kEnoughThreads)};
  const bool adds = AtomicOpOf(scatter.combiner) && CommutativeOpOf(scatter.combiner) == Op::kAdd;
  if (adds && target.size * SizeOf(target.dtype) <= kMaxTileBytes &&
      target.size * kMinUpdatesPerCopy <= std::min(count, steps.extent * kBlockThreads)) {
    const int copy = schedule.AddShared(target.dtype, target.size);
    schedule.launches.push_back(
        ThreadForEach("scatter_private", CeilDiv(count, steps.extent),
                      [=](KernelEmitter& e) { EmitPrivateSums(e, scatter, dims, copy, steps); }));
    return;
  }
  schedule.launches.push_back(ThreadForEach("scatter_atomic", count, [=](KernelEmitter& e) {
    const Update update(e.pool(), scatter, PointAt(e.pool(), dims, GlobalThread(e)));
    update.Emit(e, [&](llvm::Value* offset, const IrValues& updates) {
      ApplyAtomically(e, scatter.combiner, scatter.targets[0], offset, updates[0]);
    });
  }));
}

}  // namespace

void ScheduleScatter(Schedule& schedule, const Scatter& scatter, bool deterministic) {
  const int64_t serial = PointCount(scatter.serial);
  // No instruction swaps a single byte, or elements of several arrays at once.
  const bool can_be_atomic = scatter.targets.size() == 1 &&
                             (SizeOf(scatter.updates[0]->dtype) > 1 || Assigns(scatter.combiner));
  const bool may_reorder = !deterministic || IsExactInAnyOrder(scatter.combiner);
  if (serial > kMaxSerialUpdates && can_be_atomic && may_reorder) {
    ScheduleAtomic(schedule, scatter);
  } else if (serial > kMaxUnsortedUpdates && PointCount(scatter.parallel) < kEnoughThreads) {
    ScheduleSorted(schedule, scatter);
  } else {
    ScheduleSerial(schedule, scatter);
  }
}

}  // namespace jitc::cuda

#include "codegen/cpu/contraction/callbacks.h"

#include <cstddef>

#include "absl/algorithm/container.h"

#include "codegen/cpu/contraction/operands.h"
#include "codegen/cpu/loop/cost_model.h"
#include "kernel/rewrite.h"
#include "kernel/transforms/limits.h"

namespace jitc::cpu {
namespace {

constexpr int kTransposedRows = 4;

// One of the driver's callbacks, while it is being emitted.
class Callback {
 public:
  Callback(const Kernel& kernel, const Frame& caller, const char* name)
      : b(caller.builder.getContext()),
        frame(BeginFunction(*caller.builder.GetInsertBlock()->getModule(), b, caller.target, name,
                            kernel.argument_count())),
        target(EmitterTargetFor(caller.target)),
        emitter(b, *kernel.pool, target, BindArguments(kernel, frame)) {}

  llvm::Function* Finish() {
    EndFunction(b);
    llvm::Function* function = b.GetInsertBlock()->getParent();
    function->setLinkage(llvm::Function::InternalLinkage);
    return function;
  }

  llvm::Value* At(llvm::Value* base, llvm::Value* index, int64_t stride) {
    return b.CreatePtrAdd(base, b.CreateMul(index, b.getInt64(stride)));
  }

  // for (i = start; i < limit; i += step)
  void For(llvm::Value* start, llvm::Value* limit, int64_t step,
           absl::FunctionRef<void(llvm::Value*, llvm::Instruction*)> body) {
    EmitLoop(b, start, limit, [&](llvm::Value* i, llvm::Instruction* entry) {
      body(i, entry);
      return b.CreateNSWAdd(i, b.getInt64(step));
    });
  }

  IrBuilder b;
  const Frame frame;
  const EmitterTarget target;
  ExprEmitter emitter;
  llvm::Value* const batch = Field(offsetof(BlockView, batch), b.getInt64Ty());
  llvm::Value* const first_column = Field(offsetof(BlockView, first_column), b.getInt64Ty());
  llvm::Value* const column_limit = Field(offsetof(BlockView, column_limit), b.getInt64Ty());
  llvm::Value* const data = Field(offsetof(BlockView, data), b.getPtrTy());

 private:
  llvm::Value* Field(size_t offset, llvm::Type* type) {
    return b.CreateLoad(type, b.CreatePtrAdd(frame.scratch, b.getInt64(offset)));
  }
};

class CallbackEmitter {
 public:
  CallbackEmitter(const Kernel& kernel, const Blocking& blocking, const Frame& frame)
      : kernel_(kernel), blocking_(blocking), frame_(frame) {}

  llvm::Function* EmitPack() {
    constexpr int kTransposedBytes = 16;  // Of each row, in one block of shuffles.
    Callback f(kernel_, frame_, "pack");
    const ExprEmitter::Scope batch(f.emitter, nullptr, Digits(f.emitter, c_.batch, f.batch));
    const Dim k = c_.k[0];
    const bool transposes = Distance(c_.rhs, kernel_, c_.n[0]) > Distance(c_.rhs, kernel_, k) &&
                            Distance(c_.rhs, kernel_, k) > 0;
    // A last step that is moved back stays within its block.
    const int64_t last_depth = (k.extent - 1) % blocking_.block_depth + 1;
    const int k_copies = !transposes ? 1
                                     : LanesFor(k.limit != nullptr ? k.extent : last_depth,
                                                kTransposedBytes / blocking_.word_bytes);
    llvm::Value* limit = f.frame.limit;
    if (k.limit != nullptr && k_copies > 1) {
      limit = f.b.CreateSub(
          limit, f.b.CreateURem(f.b.CreateSub(limit, f.frame.start), f.b.getInt64(k_copies)));
      PackRows(f, limit, f.frame.limit, 1, transposes);
    }
    PackRows(f, f.frame.start, limit, k_copies, transposes);
    return f.Finish();
  }

  llvm::Function* EmitFinish() {
    Callback f(kernel_, frame_, "finish");
    const ExprEmitter::Scope batch(f.emitter, nullptr, Digits(f.emitter, c_.batch, f.batch));
    llvm::Value* limit = f.frame.limit;
    if (StoresTransposed()) {
      llvm::Value* has_block =
          f.b.CreateICmpSGE(f.b.CreateSub(limit, f.frame.start), f.b.getInt64(kTransposedRows));
      FinishRows(f, f.b.CreateSelect(has_block, limit, f.frame.start), kTransposedRows);
      limit = f.b.CreateSelect(has_block, f.frame.start, limit);
    }
    FinishRows(f, limit, 1);
    return f.Finish();
  }

  llvm::Function* EmitInPlace() {
    Callback f(kernel_, frame_, "replace");
    const ExprEmitter::Scope batch(f.emitter, nullptr, Digits(f.emitter, c_.batch, f.batch));
    ExprList sums, replacements;
    for (const Expr* column : ColumnsFor({c_.lhs}))
      replacements.push_back(At(nullptr, column, sums)(c_.lhs));
    ForEachSum(f, f.frame.limit, 1, sums, [&](llvm::Value* place, llvm::Value* moved_by) {
      if (moved_by != nullptr) place = f.At(place, moved_by, -blocking_.word_bytes);
      const IrValues values = f.emitter.Emit(replacements);
      for (size_t i = 0; i < values.size(); ++i) {
        f.b.CreateAlignedStore(values[i], f.b.CreateConstGEP1_32(values[i]->getType(), place, i),
                               llvm::Align(blocking_.word_bytes));
      }
    });
    return f.Finish();
  }

 private:
  // A last vector that would stick out is moved back, when packing and when finishing alike.
  int lanes() const { return LanesFor(CountOf(c_.n[0]).min, static_cast<int>(blocking_.lanes)); }

  // What stands for `dim` in each of several copies, `step` apart.
  ExprList CopiesOf(Dim dim, int copies, int64_t step) {
    const Expr* first = pool_.Var(dim.slot, {0, dim.extent - 1 - (copies - 1) * step});
    ExprList all;
    for (int copy = 0; copy < copies; ++copy) all.push_back(pool_.Shift(first, copy * step));
    return all;
  }

  // Calls `body` for each step of `copies` vectors, with its first column within the block, and
  // with whether it had to move back.
  void ForEachColumnStep(Callback& f, int copies,
                         absl::FunctionRef<void(llvm::Value*, llvm::Value* moved_by)> body) {
    const int64_t step = int64_t{lanes()} * copies;
    const bool is_even = blocking_.columns % step == 0 && c_.n[0].limit == nullptr;
    llvm::Value* last = f.b.CreateSub(EmitCount(f.emitter, c_.n[0]), f.b.getInt64(step));
    f.For(f.first_column, f.column_limit, step, [&](llvm::Value* wanted, llvm::Instruction* entry) {
      llvm::Value* column = is_even ? wanted : EmitMin(f.b, wanted, last);
      // A single column is a constant, so what uses its sum would leave the loop.
      const ExprEmitter::Scope scope(f.emitter, c_.n[0].extent > 1 ? entry : nullptr,
                                     {{c_.n[0].slot, column, is_even ? step : 1, lanes()}});
      body(f.b.CreateSub(wanted, f.first_column),
           is_even ? nullptr : f.b.CreateSub(wanted, column));
    });
  }

  // Two vectors at a time, where the columns allow it.
  int ColumnCopies() const {
    return blocking_.columns % (2 * blocking_.lanes) == 0 && c_.n[0].limit == nullptr ? 2 : 1;
  }

  void PackRows(Callback& f, llvm::Value* start, llvm::Value* limit, int k_copies,
                bool transposes) {
    const Dim k = c_.k[0];
    const int n_copies = transposes ? 1 : ColumnCopies();
    ExprList words;
    for (const Expr* row : CopiesOf(k, k_copies, 1)) {
      for (const Expr* column : CopiesOf(c_.n[0], n_copies, lanes())) {
        words.push_back(
            Substitution(pool_, c_.n[0].slot, column)(Substitution(pool_, k.slot, row)(c_.rhs)));
      }
    }
    const int64_t row_bytes = blocking_.panel_columns * blocking_.word_bytes;
    const auto for_each_row = [&](absl::FunctionRef<void(llvm::Value*)> body) {
      f.For(start, limit, k_copies, [&](llvm::Value* row, llvm::Instruction* entry) {
        if (k.extent % k_copies != 0) row = EmitMin(f.b, row, f.b.getInt64(k.extent - k_copies));
        // With one place to be, the row is a constant, and its loads would leave the loop.
        const bool may_hoist = k.limit == nullptr || k.extent > k_copies;
        const ExprEmitter::Scope scope(f.emitter, may_hoist ? entry : nullptr, {{k.slot, row}});
        body(f.b.CreateMul(f.b.CreateSub(row, f.frame.start), f.b.getInt64(row_bytes)));
      });
    };
    const auto for_each_column = [&](absl::FunctionRef<void(llvm::Value*)> body) {
      ForEachColumnStep(f, n_copies, [&](llvm::Value* column, llvm::Value*) {
        llvm::Value* width = f.b.getInt64(blocking_.panel_columns);
        llvm::Value* panel = f.At(f.data, f.b.CreateUDiv(column, width), blocking_.panel_stride());
        body(f.At(panel, f.b.CreateURem(column, width), blocking_.word_bytes));
      });
    };
    const auto store = [&](llvm::Value* column, llvm::Value* row) {
      llvm::Value* first = f.b.CreatePtrAdd(column, row);
      const int64_t stride = transposes ? row_bytes : lanes() * blocking_.word_bytes;
      const IrValues values = f.emitter.Emit(words);
      for (size_t i = 0; i < values.size(); ++i) {
        f.b.CreateStore(values[i], f.At(first, f.b.getInt64(i), stride));
      }
    };
    if (transposes) {
      for_each_column([&](auto* column) { for_each_row([&](auto* row) { store(column, row); }); });
    } else {
      for_each_row([&](auto* row) { for_each_column([&](auto* column) { store(column, row); }); });
    }
  }

  // The columns at which each step of a loop evaluates `roots`. Accesses that are not contiguous
  // make long code.
  ExprList ColumnsFor(ExprSpan roots) {
    constexpr int kMaxCopiedInstructions = 100;
    const std::vector<const Expr*> exprs = Reachable(roots);
    const bool is_small =
        InstructionCount(exprs) <= kMaxCopiedInstructions &&
        absl::c_none_of(exprs,
                        [&](const Expr* expr) {
                          return expr->kind == ExprKind::kLoad &&
                                 std::abs(StrideOf(expr->operands[0], c_.n[0].slot).value_or(2)) >
                                     1;
                        }) &&
        absl::c_all_of(c_.stores, [&](const Store& store) {
          return StrideOf(store.offset, c_.n[0].slot) == 1;
        });
    return CopiesOf(c_.n[0], is_small ? ColumnCopies() : 1, lanes());
  }

  // Whether rows are neighbours in memory, so that a few at a time can be turned round in
  // registers.
  bool StoresTransposed() const {
    constexpr int64_t kMinResults = 1 << 14;  // Fewer do not repay compiling it.
    return c_.m.size() == 1 && c_.m[0].extent >= kTransposedRows && !IsInPlace() &&
           !frame_.target.fast_compile &&
           PointCount(Joined({c_.batch, c_.m, c_.n})) >= kMinResults &&
           absl::c_all_of(c_.stores, [&](const Store& store) {
             return StrideOf(store.offset, c_.m[0].slot) == 1;
           });
  }

  void FinishRows(Callback& f, llvm::Value* limit, int rows) {
    ExprList sums;
    std::vector<Store> stores;
    for (const Expr* row : rows > 1 ? CopiesOf(c_.m[0], rows, 1) : ExprList{nullptr}) {
      for (const Expr* column : ColumnsFor(Roots(Sweep{.stores = c_.stores}))) {
        Rewriter place = At(row, column, sums);
        Sweep copy{.stores = c_.stores};
        MapExprs(copy, [&](const Expr* expr) { return place(expr); });
        absl::c_copy(copy.stores, std::back_inserter(stores));
      }
    }
    ForEachSum(f, limit, rows, sums, [&](llvm::Value*, llvm::Value* moved_by) {
      f.emitter.EmitStores(stores, NewLanes(f.b, moved_by));
    });
  }

  // Also adds the symbol for the sum at that place to `sums`. A null `row` leaves the rows as they
  // are.
  Rewriter At(const Expr* row, const Expr* column, ExprList& sums) {
    ExprList position = row != nullptr ? ExprList{row} : VarsOf(pool_, c_.m);
    position.push_back(column);
    const Expr* sum = sums.emplace_back(pool_.Symbol(c_.result->dtype, 0, position));
    return {pool_, [this, row, column, sum](Rewriter&, const Expr& expr) -> const Expr* {
              if (expr.kind == ExprKind::kSymbol) return sum;
              if (expr.kind != ExprKind::kVar) return nullptr;
              if (expr.slot() == c_.n[0].slot) return column;
              return row != nullptr && expr.slot() == c_.m[0].slot ? row : nullptr;
            }};
  }

  // Defines `sums`, row by row, for each step along so many rows at a time. Calls `body` with the
  // address of the first. The last rows are moved back, as the last columns are.
  void ForEachSum(Callback& f, llvm::Value* limit, int rows, ExprSpan sums,
                  absl::FunctionRef<void(llvm::Value* place, llvm::Value* moved_by)> body) {
    const int copies = static_cast<int>(sums.size()) / rows;
    for (const Dim& dim : c_.m) EmitCount(f.emitter, dim);  // Before the loop, for what is hoisted.
    f.For(f.frame.start, limit, rows, [&](llvm::Value* row, llvm::Instruction* entry) {
      if (rows > 1) row = EmitMin(f.b, row, f.b.CreateSub(limit, f.b.getInt64(rows)));
      const ExprEmitter::Scope scope(f.emitter, entry, Digits(f.emitter, c_.m, row));
      llvm::Value* data = f.At(f.data, f.b.CreateSub(row, f.frame.start), blocking_.sums_stride());
      ForEachColumnStep(f, copies, [&](llvm::Value* column, llvm::Value* moved_by) {
        llvm::Value* first = f.At(data, column, blocking_.word_bytes);
        llvm::Type* type = f.emitter.TypeOf(c_.result->dtype, lanes());
        for (int i = 0; i < sums.size(); ++i) {
          llvm::Value* own_row = f.At(first, f.b.getInt64(i / copies), blocking_.sums_stride());
          f.emitter.Define(sums[i],
                           f.b.CreateLoad(type, f.b.CreateConstGEP1_32(type, own_row, i % copies)));
        }
        body(first, moved_by);
      });
    });
  }

  bool IsInPlace() const {
    return absl::c_any_of(kernel_.buffers,
                          [](const KernelBuffer& buffer) { return buffer.aliased; });
  }

  // An update in place must not run twice, so it leaves out the lanes that it moved back over.
  llvm::Value* NewLanes(IrBuilder& b, llvm::Value* moved_by) const {
    if (moved_by == nullptr || !IsInPlace()) return nullptr;
    return b.CreateICmpSGE(LaneNumbers(b.getInt32Ty(), lanes()),
                           Splat(b, b.CreateTrunc(moved_by, b.getInt32Ty()), lanes()));
  }

  const Kernel& kernel_;
  const Blocking& blocking_;
  const Frame& frame_;
  ExprPool& pool_ = *kernel_.pool;
  const Contraction& c_ = std::get<Contraction>(kernel_.form);
};

}  // namespace

llvm::Function* EmitPack(const Kernel& kernel, const Blocking& blocking, const Frame& frame) {
  return CallbackEmitter(kernel, blocking, frame).EmitPack();
}

llvm::Function* EmitFinish(const Kernel& kernel, const Blocking& blocking, const Frame& frame) {
  return CallbackEmitter(kernel, blocking, frame).EmitFinish();
}

llvm::Function* EmitInPlace(const Kernel& kernel, const Blocking& blocking, const Frame& frame) {
  return CallbackEmitter(kernel, blocking, frame).EmitInPlace();
}

llvm::Value* OnStack(IrBuilder& b, IrValueSpan words) {
  llvm::Value* array = NewVariable(b, llvm::ArrayType::get(b.getPtrTy(), words.size()));
  for (size_t i = 0; i < words.size(); ++i) {
    b.CreateStore(words[i], b.CreateConstGEP1_64(b.getPtrTy(), array, i));
  }
  return array;
}

KernelNeeds CallDriver(const Frame& frame, std::string_view symbol, llvm::Value* plan,
                       IrValueSpan operands, llvm::Value* tasks, KernelNeeds needs,
                       double task_cycles) {
  IrBuilder& b = frame.builder;
  const bool is_shared = frame.start != nullptr &&
                         task_cycles * static_cast<double>(needs.task_count) >= kMinParallelCycles;
  if (is_shared) {
    needs.min_shared_tasks = ReportTasks(frame, tasks, task_cycles);
  } else {
    needs.task_count = 1;
  }
  b.CreateCall(b.GetInsertBlock()->getModule()->getOrInsertFunction(
                   symbol, b.getVoidTy(), b.getPtrTy(), b.getPtrTy(), b.getInt64Ty(),
                   b.getInt64Ty(), b.getPtrTy()),
               {plan, OnStack(b, operands), is_shared ? frame.start : b.getInt64(0),
                is_shared ? frame.limit : tasks, frame.scratch});
  return needs;
}

}  // namespace jitc::cpu

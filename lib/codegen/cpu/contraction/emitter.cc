// A Contraction kernel: the plan for the driver, and the two functions that it calls back.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <type_traits>

#include "absl/algorithm/container.h"
#include "llvm/Support/MathExtras.h"

#include "codegen/cpu/contraction/operands.h"
#include "codegen/cpu/contraction/schedule.h"
#include "codegen/cpu/kernel_emitter.h"
#include "codegen/cpu/loop/cost_model.h"
#include "kernel/rewrite.h"
#include "kernel/transforms/limits.h"

namespace jitc::cpu {
namespace {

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

class ContractionEmitter {
 public:
  ContractionEmitter(Kernel kernel, const Frame& frame)
      : kernel_(std::move(kernel)),
        frame_(frame),
        multiplication_(*MultiplicationOf(kernel_)),
        pool_(*kernel_.pool),
        c_(std::get<Contraction>(kernel_.form)) {
    const bool is_prepacked = c_.is_rhs_packed;

    LocateLhs();
    batch_ = c_.batch;
    rows_ = c_.m;
    Unify(c_.m);
    Unify(c_.k);
    const int64_t row_stride = RhsRowStride();
    // Tasks should share out a usual number of rows, which is well below their capacity.
    double usual_rows = 1;
    for (const Dim& dim : c_.m)
      usual_rows *= dim.limit != nullptr ? (dim.extent + 1) / 2 : dim.extent;
    plan_.blocking = ChooseBlocking({PointCount(c_.batch), std::llround(usual_rows),
                                     PointCount(c_.n), PointCount(c_.k), c_.result->dtype},
                                    frame.target, row_stride);
    plan_.blocking.rows = PointCount(c_.m);
    plan_.multiplication = multiplication_;
    plan_.rhs_access = is_prepacked ? RhsAccess::kPrepacked : ChooseAccess(blocking(), row_stride);
    is_prepacked ? LocatePanels() : LocateRhs();
    if (!PrefetchesRhs(blocking())) plan_.run_count = 0;
    Unify(c_.batch);
    plan_.prefetches_lhs = PrefetchesLhs(blocking()) && plan_.lhs_depth.count == 1 &&
                           plan_.lhs_depth.strides[0] == blocking().word_bytes;
    ExpandToPrimitives(kernel_, frame.target.features.math);
    if (PrefetchesEpilogue(blocking())) LocateEpilogueArrays();
  }

  KernelNeeds Emit() {
    IrBuilder& b = frame_.builder;
    const EmitterTarget target = EmitterTargetFor(frame_.target);
    ExprEmitter emitter(b, pool_, target, BindArguments(kernel_, frame_));
    llvm::Value* null = llvm::ConstantPointerNull::get(b.getPtrTy());
    llvm::Module& module = *b.GetInsertBlock()->getModule();
    IrValues operands = {
        // As ContractionOperands has them.
        OnStack(frame_.arguments),
        Origin(emitter, c_.lhs),
        plan_.rhs_depth_stride != 0 ? Origin(emitter, c_.rhs) : null,
        module
            .getOrInsertFunction(
                TileFinderSymbol(blocking().lanes * blocking().word_bytes, c_.group_size > 1),
                b.getPtrTy())
            .getCallee(),
        plan_.rhs_access == RhsAccess::kPacked ? EmitPack() : null,
        EmitFinish(),
        CancelFlag(b)};
    for (const Expr* load : epilogue_arrays_) operands.push_back(Origin(emitter, load));
    operands.resize(sizeof(ContractionOperands) / sizeof(void*), null);

    llvm::Value* tasks = b.getInt64(blocking().task_count());
    llvm::Value* plan = EmitPlan(emitter, tasks);
    const bool is_shared = IsWorthThreads(blocking()) && frame_.start != nullptr;
    KernelNeeds needs = {is_shared ? blocking().task_count() : 1, blocking().scratch_bytes()};
    if (is_shared)
      needs.min_shared_tasks = ReportTasks(frame_, tasks, CyclesOf(blocking()) / needs.task_count);
    b.CreateCall(
        module.getOrInsertFunction(kRunContractionSymbol, b.getVoidTy(), b.getPtrTy(), b.getPtrTy(),
                                   b.getInt64Ty(), b.getInt64Ty(), b.getPtrTy()),
        {plan, OnStack(operands), is_shared ? frame_.start : b.getInt64(0),
         is_shared ? frame_.limit : tasks, frame_.scratch});
    return needs;
  }

 private:
  const Blocking& blocking() const { return plan_.blocking; }
  // A last vector that would stick out is moved back, when packing and when finishing alike.
  int lanes() const { return LanesFor(CountOf(c_.n[0]).min, static_cast<int>(blocking().lanes)); }

  // Replaces the dimensions by at most one, which counts as the driver does, if that is known.
  void Unify(DimList& dims) {
    const auto is_limited = [](Dim dim) { return dim.limit != nullptr; };
    if (dims.size() < 2 || std::any_of(dims.begin() + 1, dims.end(), is_limited)) return;
    Dim whole{dims[0].slot, PointCount(dims)};
    if (is_limited(dims[0]))
      whole.limit = pool_.Scale(dims[0].limit, whole.extent / dims[0].extent);
    const ExprList index = pool_.Delinearize(pool_.Var(whole.slot, whole.range()), ExtentsOf(dims));
    const DimList parts = std::exchange(dims, {whole});
    Rewriter unify(pool_, [&](Rewriter&, const Expr& expr) -> const Expr* {
      for (size_t d = 0; expr.kind == ExprKind::kVar && d < parts.size(); ++d) {
        if (parts[d].slot == expr.slot()) return index[d];
      }
      return nullptr;
    });
    MapExprs(kernel_, [&](const Expr* expr) { return unify(expr); });
  }

  void LocateLhs() {
    const Expr* load = Unconverted(c_.lhs);
    plan_.lhs_batch = AxesOf(load, c_.batch);
    plan_.lhs_rows = AxesOf(load, c_.m);
    plan_.lhs_depth = AxesOf(load, c_.k);
  }

  int64_t RhsRowStride() const {
    const int natural_lanes = frame_.target.features.vector_bytes / SizeOf(c_.result->dtype);
    const bool may_be_narrow = c_.n[0].limit != nullptr && CountOf(c_.n[0]).min < natural_lanes;
    if (!IsStridedLoad(c_.rhs, kernel_) || may_be_narrow) return 0;
    return StrideOf(c_.rhs->operands[0], c_.n[0].slot) == 1 ? AxesOf(c_.rhs, c_.k).strides[0] : 0;
  }

  void LocatePanels() {
    const Blocking& b = blocking();
    plan_.rhs_batch = AxesOf(c_.rhs, c_.batch);
    plan_.rhs_depth_stride = b.panel_columns * b.word_bytes;
    plan_.run_stride = plan_.rhs_panel_stride = b.depth * plan_.rhs_depth_stride;
    plan_.run_count = b.block_columns / b.panel_columns;
    plan_.run_bytes = b.block_depth * plan_.rhs_depth_stride;
  }

  void LocateRhs() {
    const Expr* load = Unconverted(c_.rhs);
    if (!IsStridedLoad(load, kernel_)) return;
    const int64_t along_k = *StrideOf(load->operands[0], c_.k[0].slot);
    const int64_t along_n = *StrideOf(load->operands[0], c_.n[0].slot);
    if (std::min(along_k, along_n) != 1 || SizeOf(load->dtype) > blocking().word_bytes) return;
    plan_.rhs_batch = AxesOf(load, c_.batch);
    plan_.rhs_depth_stride = along_k * SizeOf(load->dtype);
    plan_.rhs_panel_stride = along_n * SizeOf(load->dtype) * blocking().panel_columns;
    const Blocking& b = blocking();
    plan_.run_count = along_n == 1 ? b.block_depth : b.block_columns;
    plan_.run_stride = std::max(along_k, along_n) * SizeOf(load->dtype);
    plan_.run_bytes = (along_n == 1 ? b.block_columns : b.block_depth) * SizeOf(load->dtype);
  }

  void LocateEpilogueArrays() {
    if (c_.batch.size() > 1 || c_.m.size() > 1) return;
    std::vector<const Expr*> accesses = Reachable(Roots(Sweep{.stores = c_.stores}));
    for (const Store& store : c_.stores) {
      accesses.push_back(
          pool_.Load(kernel_.buffers[store.buffer].dtype, store.buffer, store.offset));
    }
    for (const Expr* load : accesses) {
      if (!IsStridedLoad(load, kernel_) || plan_.array_count == EpilogueArray::kCapacity) continue;
      const auto stride = [&](const DimList& dims) { return AxesOf(load, dims).strides[0]; };
      if (stride(c_.m) == 0 || stride(c_.n) != SizeOf(load->dtype)) continue;
      plan_.arrays[plan_.array_count++] = {stride(c_.batch), stride(c_.m), stride(c_.n)};
      epilogue_arrays_.push_back(load);
    }
  }

  // The address that a strided load, converted or not, reads when all variables are 0.
  llvm::Value* Origin(ExprEmitter& emitter, const Expr* operand) {
    const Expr* load = nullptr;
    for (const Expr* expr : Reachable({operand})) {
      if (expr->kind == ExprKind::kLoad) load = expr;
    }
    Rewriter at_zero(pool_, [&](Rewriter&, const Expr& expr) {
      return expr.kind == ExprKind::kVar ? pool_.Index(0) : nullptr;
    });
    return emitter.AddressOf(load->buffer(), at_zero(load->operands[0]));
  }

  llvm::Value* OnStack(IrValueSpan pointers) {
    IrBuilder& b = frame_.builder;
    llvm::Value* array = NewVariable(b, llvm::ArrayType::get(b.getPtrTy(), pointers.size()));
    for (size_t i = 0; i < pointers.size(); ++i) {
      b.CreateStore(pointers[i], b.CreateConstGEP1_64(b.getPtrTy(), array, i));
    }
    return array;
  }

  // Where sizes change the plan, each call has its own copy, and its own number of `tasks`.
  llvm::Value* EmitPlan(ExprEmitter& emitter, llvm::Value*& tasks) {
    static_assert(std::has_unique_object_representations_v<ContractionPlan>);
    IrBuilder& b = frame_.builder;
    const llvm::Align alignment(alignof(ContractionPlan));
    llvm::GlobalVariable* fixed =
        b.CreateGlobalString({reinterpret_cast<const char*>(&plan_), sizeof(plan_)}, "plan", 0,
                             nullptr, /*AddNull=*/false);
    fixed->setAlignment(alignment);
    if (absl::c_all_of(Joined({batch_, rows_, c_.n, c_.k}),
                       [](Dim dim) { return dim.limit == nullptr; })) {
      return fixed;
    }
    llvm::Value* plan =
        NewVariable(b, llvm::ArrayType::get(b.getInt64Ty(), sizeof(plan_) / sizeof(int64_t)));
    b.CreateMemCpy(plan, alignment, fixed, alignment, sizeof(plan_));
    const auto set = [&](const int64_t& field, llvm::Value* value) {
      const auto offset =
          reinterpret_cast<const char*>(&field) - reinterpret_cast<const char*>(&plan_);
      b.CreateStore(value, b.CreatePtrAdd(plan, b.getInt64(offset)));
      return value;
    };
    const auto count = [&](absl::Span<const Dim> dims, std::initializer_list<const Axes*> users) {
      llvm::Value* product = b.getInt64(1);
      for (size_t d = 0; d < dims.size(); ++d) {
        llvm::Value* extent = EmitCount(emitter, dims[d]);
        for (const Axes* axes : users) set(axes->extents[d], extent);
        product = b.CreateMul(product, extent);
      }
      return product;
    };
    const auto parts = [&](llvm::Value* total, int64_t each) {
      return b.CreateUDiv(b.CreateAdd(total, b.getInt64(each - 1)), b.getInt64(each));
    };
    tasks = set(blocking().batches, count(batch_, {&plan_.lhs_batch, &plan_.rhs_batch}));
    tasks = b.CreateMul(
        tasks, parts(set(blocking().rows, count(rows_, {&plan_.lhs_rows})), blocking().task_rows));
    tasks = b.CreateMul(tasks,
                        parts(set(blocking().columns, count(c_.n, {})), blocking().block_columns));
    Dim k = c_.k[0];
    if (k.limit != nullptr && k.limit->vars != 0) {
      k.limit = Rewriter(pool_, [&](Rewriter&, const Expr& expr) {
        return expr.kind == ExprKind::kVar ? pool_.Index(0) : nullptr;
      })(k.limit);
      set(plan_.depth_of_all_pieces, emitter.EmitScalar(k.limit));
      set(plan_.batches_per_piece, count(absl::MakeSpan(batch_).subspan(1), {}));
    }
    set(blocking().depth, EmitCount(emitter, k));
    return plan;
  }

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
    const bool is_even = blocking().columns % step == 0 && c_.n[0].limit == nullptr;
    llvm::Value* last = f.b.CreateSub(EmitCount(f.emitter, c_.n[0]), f.b.getInt64(step));
    f.For(f.first_column, f.column_limit, step, [&](llvm::Value* wanted, llvm::Instruction* entry) {
      llvm::Value* column = is_even ? wanted : EmitMin(f.b, wanted, last);
      const ExprEmitter::Scope scope(f.emitter, entry,
                                     {{c_.n[0].slot, column, is_even ? step : 1, lanes()}});
      body(f.b.CreateSub(wanted, f.first_column),
           is_even ? nullptr : f.b.CreateSub(wanted, column));
    });
  }

  // Two vectors at a time, where the columns allow it.
  int ColumnCopies() const {
    return blocking().columns % (2 * blocking().lanes) == 0 && c_.n[0].limit == nullptr ? 2 : 1;
  }

  llvm::Function* EmitPack() {
    constexpr int kTransposedBytes = 16;  // Of each row, in one block of shuffles.
    Callback f(kernel_, frame_, "pack");
    const ExprEmitter::Scope batch(f.emitter, nullptr, Digits(f.emitter, c_.batch, f.batch));
    const Dim k = c_.k[0];
    const bool transposes = Distance(c_.rhs, kernel_, c_.n[0]) > Distance(c_.rhs, kernel_, k) &&
                            Distance(c_.rhs, kernel_, k) > 0;
    // A last step that is moved back stays within its block.
    const int64_t last_depth = (k.extent - 1) % blocking().block_depth + 1;
    const int k_copies = !transposes ? 1
                                     : LanesFor(k.limit != nullptr ? k.extent : last_depth,
                                                kTransposedBytes / blocking().word_bytes);
    llvm::Value* limit = f.frame.limit;
    if (k.limit != nullptr && k_copies > 1) {
      limit = f.b.CreateSub(
          limit, f.b.CreateURem(f.b.CreateSub(limit, f.frame.start), f.b.getInt64(k_copies)));
      PackRows(f, limit, f.frame.limit, 1, transposes);
    }
    PackRows(f, f.frame.start, limit, k_copies, transposes);
    return f.Finish();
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
    const int64_t row_bytes = blocking().panel_columns * blocking().word_bytes;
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
        llvm::Value* width = f.b.getInt64(blocking().panel_columns);
        llvm::Value* panel = f.At(f.data, f.b.CreateUDiv(column, width), blocking().panel_stride());
        body(f.At(panel, f.b.CreateURem(column, width), blocking().word_bytes));
      });
    };
    const auto store = [&](llvm::Value* column, llvm::Value* row) {
      llvm::Value* first = f.b.CreatePtrAdd(column, row);
      const int64_t stride = transposes ? row_bytes : lanes() * blocking().word_bytes;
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

  llvm::Function* EmitFinish() {
    constexpr int kMaxCopiedInstructions = 100;
    Callback f(kernel_, frame_, "finish");
    const ExprEmitter::Scope batch(f.emitter, nullptr, Digits(f.emitter, c_.batch, f.batch));
    const int size = InstructionCount(Reachable(Roots(Sweep{.stores = c_.stores})));
    const int copies = size <= kMaxCopiedInstructions ? ColumnCopies() : 1;
    ExprList sums;
    std::vector<Store> stores;
    for (const Expr* column : CopiesOf(c_.n[0], copies, lanes())) {
      ExprList position = VarsOf(pool_, c_.m);
      position.push_back(column);
      const Expr* sum = sums.emplace_back(pool_.Symbol(c_.result->dtype, 0, position));
      Rewriter place(pool_, [&](Rewriter&, const Expr& expr) -> const Expr* {
        if (expr.kind == ExprKind::kVar && expr.slot() == c_.n[0].slot) return column;
        return expr.kind == ExprKind::kSymbol ? sum : nullptr;
      });
      Sweep copy{.stores = c_.stores};
      MapExprs(copy, [&](const Expr* expr) { return place(expr); });
      absl::c_copy(copy.stores, std::back_inserter(stores));
    }

    for (const Dim& dim : c_.m) EmitCount(f.emitter, dim);  // Before the loop, for what is hoisted.
    f.For(f.frame.start, f.frame.limit, 1, [&](llvm::Value* row, llvm::Instruction* entry) {
      const ExprEmitter::Scope scope(f.emitter, entry, Digits(f.emitter, c_.m, row));
      llvm::Value* data = f.At(f.data, f.b.CreateSub(row, f.frame.start), blocking().sums_stride());
      ForEachColumnStep(f, copies, [&](llvm::Value* column, llvm::Value* moved_by) {
        llvm::Value* first = f.At(data, column, blocking().word_bytes);
        llvm::Type* type = f.emitter.TypeOf(c_.result->dtype, lanes());
        for (int i = 0; i < copies; ++i) {
          f.emitter.Define(sums[i], f.b.CreateLoad(type, f.b.CreateConstGEP1_32(type, first, i)));
        }
        f.emitter.EmitStores(stores, NewLanes(f.b, moved_by));
      });
    });
    return f.Finish();
  }

  // An update in place must not run twice, so it leaves out the lanes that it moved back over.
  llvm::Value* NewLanes(IrBuilder& b, llvm::Value* moved_by) const {
    const auto is_aliased = [](const KernelBuffer& buffer) { return buffer.aliased; };
    if (moved_by == nullptr || absl::c_none_of(kernel_.buffers, is_aliased)) return nullptr;
    return b.CreateICmpSGE(LaneNumbers(b.getInt32Ty(), lanes()),
                           Splat(b, b.CreateTrunc(moved_by, b.getInt32Ty()), lanes()));
  }

  Kernel kernel_;
  const Frame& frame_;
  const Multiplication multiplication_;
  ExprPool& pool_;
  Contraction& c_;
  DimList batch_, rows_;  // As the plan's Axes have them.
  ContractionPlan plan_;
  ExprList epilogue_arrays_;  // A load from each of the plan's arrays.
};

}  // namespace

KernelNeeds EmitContractionKernel(Kernel kernel, const Frame& frame) {
  return ContractionEmitter(std::move(kernel), frame).Emit();
}

}  // namespace jitc::cpu

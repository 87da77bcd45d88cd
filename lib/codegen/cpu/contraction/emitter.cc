// A Contraction kernel: the plan for the driver, and the call of it.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <type_traits>

#include "absl/algorithm/container.h"
#include "llvm/Support/MathExtras.h"

#include "codegen/cpu/contraction/callbacks.h"
#include "codegen/cpu/contraction/operands.h"
#include "codegen/cpu/contraction/schedule.h"
#include "codegen/cpu/kernel_emitter.h"
#include "codegen/cpu/loop/cost_model.h"
#include "kernel/rewrite.h"
#include "kernel/transforms/limits.h"

namespace jitc::cpu {
namespace {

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
    Unify(kernel_, c_.m);
    Unify(kernel_, c_.k);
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
    Unify(kernel_, c_.batch);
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
        OnStack(b, frame_.arguments),
        Origin(emitter, c_.lhs),
        plan_.rhs_depth_stride != 0 ? Origin(emitter, c_.rhs) : null,
        module
            .getOrInsertFunction(
                TileFinderSymbol(blocking().lanes * blocking().word_bytes, c_.group_size > 1),
                b.getPtrTy())
            .getCallee(),
        plan_.rhs_access == RhsAccess::kPacked ? EmitPack(kernel_, blocking(), frame_) : null,
        EmitFinish(kernel_, blocking(), frame_),
        CancelFlag(b)};
    for (const Expr* load : epilogue_arrays_) operands.push_back(Origin(emitter, load));
    operands.resize(sizeof(ContractionOperands) / sizeof(void*), null);

    llvm::Value* tasks = b.getInt64(blocking().task_count());
    llvm::Value* plan = EmitPlan(emitter, tasks);
    return CallDriver(frame_, kRunContractionSymbol, plan, operands, tasks,
                      {blocking().task_count(), blocking().scratch_bytes()},
                      CyclesOf(blocking()) / static_cast<double>(blocking().task_count()));
  }

 private:
  const Blocking& blocking() const { return plan_.blocking; }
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

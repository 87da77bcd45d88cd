#include "codegen/cpu/kernel_emitter.h"

#include <cmath>

#include "kernel/transforms/canonicalize.h"
#include "kernel/transforms/limits.h"
#include "runtime/cpu/abi.h"
#include "runtime/cpu/hardware.h"
#include "runtime/cpu/rare_math.h"

namespace jitc::cpu {
namespace {

// Passes the lanes through the stack to the precompiled routine.
RareFunction RareFunctionOf(Op op) {
  if (op == Op::kSine) return RareFunction::kSine;
  if (op == Op::kCosine) return RareFunction::kCosine;
  return op == Op::kTan ? RareFunction::kTangent : RareFunction::kRemainder;
}

llvm::Value* CallRareMath(IrBuilder& b, const Expr& rare, IrValueSpan operands) {
  const auto spilled = [&](llvm::Value* value) {
    llvm::AllocaInst* slot = NewVariable(b, value->getType());
    b.CreateStore(value, slot);
    return slot;
  };
  llvm::Value* is_rare = b.CreateZExt(operands[0], operands[0]->getType()->getWithNewBitWidth(8));
  llvm::AllocaInst* values = spilled(operands[1]);
  llvm::AllocaInst* first = spilled(operands[2]);
  const IrValues arguments = {b.getInt32(static_cast<int>(RareFunctionOf(rare.op))),
                              b.getInt32(SizeOf(rare.dtype)),
                              b.getInt32(LaneCount(is_rare)),
                              spilled(is_rare),
                              values,
                              first,
                              operands.size() > 3 ? spilled(operands[3]) : first};
  llvm::SmallVector<llvm::Type*, 7> types;
  for (llvm::Value* argument : arguments) types.push_back(argument->getType());
  llvm::CallInst* call = b.CreateCall(
      b.GetInsertBlock()->getModule()->getOrInsertFunction(
          kRareMathSymbol, llvm::FunctionType::get(b.getVoidTy(), types, /*isVarArg=*/false)),
      arguments);
  call->addFnAttr(llvm::Attribute::Cold);
  return Read(b, values);
}

}  // namespace

EmitterTarget EmitterTargetFor(const Target& target) { return {target.features, CallRareMath}; }

Frame BeginFunction(llvm::Module& module, IrBuilder& b, const Target& target,
                    const std::string& symbol, int argument_count) {
  llvm::Type* pointer = b.getPtrTy();
  auto* type = llvm::FunctionType::get(
      b.getVoidTy(), {pointer, b.getInt64Ty(), b.getInt64Ty(), pointer}, /*isVarArg=*/false);
  auto* function = llvm::Function::Create(type, llvm::Function::ExternalLinkage, symbol, module);
  function->addFnAttr(llvm::Attribute::NoUnwind);
  function->addFnAttr("prefer-vector-width", std::to_string(8 * target.features.vector_bytes));
  b.SetInsertPoint(llvm::BasicBlock::Create(b.getContext(), "entry", function));

  Frame frame{b, target, {}, function->getArg(1), function->getArg(2), function->getArg(3)};
  for (int i = 0; i < argument_count; ++i) {
    frame.arguments.push_back(
        b.CreateLoad(pointer, b.CreateConstGEP1_32(pointer, function->getArg(0), i)));
  }
  return frame;
}

void EndFunction(IrBuilder& b) {
  b.CreateRetVoid();
  PromoteVariables(*b.GetInsertBlock()->getParent());
}

llvm::Value* CancelFlag(IrBuilder& b) {
  llvm::Value* table = b.GetInsertBlock()->getParent()->getArg(0);
  return b.CreateLoad(b.getPtrTy(), b.CreateConstGEP1_64(b.getPtrTy(), table, -1));
}

llvm::Value* IsCancelled(IrBuilder& b) {
  return b.CreateIsNotNull(b.CreateLoad(b.getInt8Ty(), CancelFlag(b), /*isVolatile=*/true));
}

std::vector<BufferBinding> BindArguments(const Kernel& kernel, const Frame& frame) {
  std::vector<BufferBinding> bindings;
  bindings.reserve(frame.arguments.size());
  for (size_t i = 0; i < frame.arguments.size(); ++i) {
    bindings.push_back({kernel.buffers[i], frame.arguments[i]});
  }
  return bindings;
}

llvm::Value* EmitCount(ExprEmitter& emitter, Dim dim) {
  if (dim.limit == nullptr) return emitter.builder().getInt64(dim.extent);
  return emitter.EmitScalar(emitter.pool().Clamp(dim.limit, {0, dim.extent}));
}

std::vector<VarBinding> Digits(ExprEmitter& emitter, const DimList& dims, llvm::Value* point) {
  IrBuilder& b = emitter.builder();
  std::vector<VarBinding> digits(dims.size());
  for (size_t d = dims.size(); d-- > 1;) {
    llvm::Value* count = EmitCount(emitter, dims[d]);
    digits[d] = {dims[d].slot, b.CreateURem(point, count)};
    point = b.CreateUDiv(point, count);
  }
  if (!dims.empty()) digits[0] = {dims[0].slot, point};
  return digits;
}

int64_t ReportTasks(const Frame& frame, llvm::Value* task_count, double task_cycles) {
  IrBuilder& b = frame.builder;
  if (frame.start == nullptr || llvm::isa<llvm::Constant>(task_count)) return 0;
  llvm::BasicBlock* report = NewBlock(b, "report");
  llvm::BasicBlock* run = NewBlock(b, "run");
  b.CreateCondBr(b.CreateICmpEQ(frame.start, b.getInt64(kCountTasks)), report, run);
  b.SetInsertPoint(report);
  b.CreateStore(task_count, frame.scratch);
  b.CreateRetVoid();
  b.SetInsertPoint(run);
  return std::llround(kMinParallelCycles / std::max(task_cycles, 1.0)) + 1;
}

void ForEachTask(const Frame& frame, llvm::Value* task_count,
                 absl::FunctionRef<void(llvm::Value*, llvm::Instruction*)> body) {
  IrBuilder& b = frame.builder;
  if (task_count == b.getInt64(1)) return body(b.getInt64(0), nullptr);
  const bool runs_all = frame.start == nullptr;
  EmitLoop(b, runs_all ? b.getInt64(0) : frame.start, runs_all ? task_count : frame.limit,
           [&](llvm::Value* task, llvm::Instruction* entry) {
             body(task, entry);
             llvm::Value* next = b.CreateAdd(task, b.getInt64(1));
             return runs_all ? next : b.CreateSelect(IsCancelled(b), frame.limit, next);
           });
}

absl::StatusOr<KernelNeeds> EmitKernel(Kernel kernel, const Frame& frame) {
  Renumber(kernel);  // Into a pool of its own: other threads may be reading the original.
  if (const auto* c = std::get_if<Contraction>(&kernel.form)) {
    const auto emit = c->attention ? EmitAttentionKernel : EmitContractionKernel;
    return emit(std::move(kernel), frame);
  }
  kernel = WithinLimits(std::move(kernel));
  if (std::holds_alternative<Sort>(kernel.form)) return EmitSortKernel(std::move(kernel), frame);
  ExpandToPrimitives(kernel, frame.target.features.math);
  if (std::holds_alternative<Loop>(kernel.form)) return EmitLoopKernel(std::move(kernel), frame);
  return EmitScatterKernel(kernel, frame);
}

}  // namespace jitc::cpu

// KernelEmitter: the function, its arguments and control flow.

#include "codegen/cuda/kernel_emitter.h"

#include <utility>

#include "absl/algorithm/container.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/SaveAndRestore.h"

#include "codegen/cuda/hardware.h"
#include "codegen/cuda/intrinsics.h"
#include "codegen/cuda/points.h"

namespace jitc::cuda {
namespace {

int64_t ArgumentCount(absl::Span<const KernelBuffer> buffers) {
  return absl::c_count_if(buffers, [](const KernelBuffer& buffer) { return !buffer.local; });
}

llvm::Function* DeclareKernel(llvm::Module& module, const std::string& symbol,
                              absl::Span<const KernelBuffer> buffers) {
  llvm::LLVMContext& context = module.getContext();
  const std::vector<llvm::Type*> parameters(
      NeedsArgumentTable(buffers) ? 1 : ArgumentCount(buffers),
      llvm::PointerType::get(context, kGlobalSpace));
  auto* type = llvm::FunctionType::get(llvm::Type::getVoidTy(context), parameters, false);
  return llvm::Function::Create(type, llvm::Function::ExternalLinkage, symbol, module);
}

llvm::Value* Argument(IrBuilder& b, int position, const KernelBuffer& buffer, bool is_in_table) {
  llvm::Function* function = b.GetInsertBlock()->getParent();
  llvm::Argument* argument = function->getArg(is_in_table ? 0 : position);
  if (is_in_table || !buffer.aliased) argument->addAttr(llvm::Attribute::NoAlias);
  if (is_in_table || !buffer.written) argument->addAttr(llvm::Attribute::ReadOnly);
  if (!is_in_table) return argument;
  llvm::Type* pointer = argument->getType();
  return b.CreateLoad(pointer, b.CreateConstGEP1_32(pointer, argument, position));
}

class SharedArrays {
 public:
  explicit SharedArrays(llvm::Function& kernel) : kernel_(kernel) {}

  llvm::Value* Add(int64_t bytes) {
    auto* type = llvm::ArrayType::get(llvm::Type::getInt8Ty(kernel_.getContext()),
                                      llvm::alignTo(bytes, kWidestAccess));
    auto* array = new llvm::GlobalVariable(
        *kernel_.getParent(), type, /*isConstant=*/false, llvm::GlobalValue::InternalLinkage,
        llvm::PoisonValue::get(type),
        fmt::format("{}_shared{}", kernel_.getName().str(), arrays_.size()), nullptr,
        llvm::GlobalValue::NotThreadLocal, kSharedSpace);
    array->setAlignment(llvm::Align(kWidestAccess));
    return arrays_.emplace_back(array);
  }

  // Returns the bytes of those that are left.
  int64_t RemoveUnused() {
    int64_t bytes = 0;
    for (llvm::GlobalVariable* array : arrays_) {
      array->removeDeadConstantUsers();
      if (array->use_empty()) {
        array->eraseFromParent();
      } else {
        bytes += array->getValueType()->getArrayNumElements();
      }
    }
    return bytes;
  }

 private:
  llvm::Function& kernel_;
  std::vector<llvm::GlobalVariable*> arrays_;
};

}  // namespace

std::array<uint32_t, 3> GridOf(const GridLaunch& launch) {
  const int64_t height = CeilDiv(launch.blocks, kMaxGridX);
  return {static_cast<uint32_t>(CeilDiv(launch.blocks, height)), static_cast<uint32_t>(height), 1};
}

bool NeedsArgumentTable(absl::Span<const KernelBuffer> buffers) {
  return ArgumentCount(buffers) * sizeof(uint64_t) > kMaxParameterBytes;
}

absl::StatusOr<std::vector<int64_t>> KernelEmitter::Emit(
    llvm::Module& module, const std::string& symbol, const EmitterTarget& target, ExprPool& pool,
    absl::Span<const KernelBuffer> buffers, const GridLaunch& launch) {
  if (launch.blocks > kMaxGridX * kMaxGridY) {
    return ResourceExhausted("a kernel needs {} blocks, more than a GPU can launch", launch.blocks);
  }
  llvm::Function* function = DeclareKernel(module, symbol, buffers);
  MarkKernel(*function, launch.threads, launch.resident_blocks);
  IrBuilder b(llvm::BasicBlock::Create(module.getContext(), "entry", function));

  SharedArrays shared(*function);
  std::vector<BufferBinding> bindings;
  const bool has_table = NeedsArgumentTable(buffers);
  int position = 0;
  for (const KernelBuffer& buffer : buffers) {
    bindings.push_back({buffer, buffer.local ? shared.Add(buffer.size * SizeOf(buffer.dtype))
                                             : Argument(b, position++, buffer, has_table)});
  }
  KernelEmitter emitter(b, pool, target, buffers, bindings, launch, shared.Add(kExchangeBytes));
  emitter.EmitBody();
  b.CreateRetVoid();
  PromoteVariables(*function);

  if (const int64_t bytes = shared.RemoveUnused(); bytes > kMaxSharedBytes) {
    return ResourceExhausted("a kernel needs {} bytes of shared memory, but a block has only {}",
                             bytes, kMaxSharedBytes);
  }
  return std::move(emitter.needed_alignments_);
}

KernelEmitter::KernelEmitter(IrBuilder& b, ExprPool& pool, const EmitterTarget& target,
                             absl::Span<const KernelBuffer> buffers,
                             const std::vector<BufferBinding>& bindings, const GridLaunch& launch,
                             llvm::Value* exchange_area)
    : b_(b),
      exprs_(b, pool, target, bindings),
      buffers_(buffers),
      launch_(launch),
      exchange_area_(exchange_area),
      needed_alignments_(bindings.size(), 1) {}

void KernelEmitter::EmitBody() {
  llvm::Value* block = EmitGeometry(b_, Geometry::kBlockIndex, Axis::kX);
  llvm::Value* has_work = b_.getTrue();
  if (launch_.blocks > kMaxGridX) {
    const auto widened = [&](llvm::Value* x) { return b_.CreateZExt(x, b_.getInt64Ty()); };
    llvm::Value* y = widened(EmitGeometry(b_, Geometry::kBlockIndex, Axis::kY));
    llvm::Value* width = widened(EmitGeometry(b_, Geometry::kGridSize, Axis::kX));
    block = b_.CreateAdd(b_.CreateMul(y, width), widened(block));
    has_work = b_.CreateICmpSLT(block, b_.getInt64(launch_.blocks));
  }
  llvm::Value* thread = EmitGeometry(b_, Geometry::kThreadIndex, Axis::kX);
  EmitIf(b_, has_work,
         [&] { With({{kBlockSlot, block}, {kThreadSlot, thread}}, [&] { launch_.emit(*this); }); });
}

const Expr* KernelEmitter::block() const { return VarOf(pool(), {kBlockSlot, launch_.blocks}); }

const Expr* KernelEmitter::thread() const { return VarOf(pool(), {kThreadSlot, launch_.threads}); }

IrValues KernelEmitter::Evaluate(ExprSpan exprs) {
  Load(exprs);
  return exprs_.Emit(exprs);
}

llvm::Value* KernelEmitter::Evaluate(const Expr* expr) { return Evaluate(ExprSpan(&expr, 1))[0]; }

IrValues KernelEmitter::Call(const ScalarFunction& function, IrValueSpan first, IrValueSpan rest) {
  IrValues arguments(first.begin(), first.end());
  arguments.append(rest.begin(), rest.end());
  return exprs_.Call(function, arguments);
}

IrValues KernelEmitter::Choose(const Expr* condition, const IrValues& on_true, IrValues on_false) {
  if (const std::optional<int64_t> known = ConstantInt(condition))
    return *known != 0 ? on_true : on_false;
  llvm::Value* holds = Evaluate(condition);
  for (size_t i = 0; i < on_true.size(); ++i) {
    on_false[i] = b_.CreateSelect(holds, on_true[i], on_false[i]);
  }
  return on_false;
}

void KernelEmitter::Repeat(Dim counter, ExprSpan roots, absl::FunctionRef<void()> body) {
  if (counter.extent == 1) return With({}, body);
  LoadIf(roots, [&](const Expr* load) { return !load->DependsOn(counter.slot); });
  const llvm::SaveAndRestore in_loop(counter_, VarBit(counter.slot));
  llvm::Type* type = b_.getIntNTy(llvm::isInt<32>(counter.extent) ? 32 : 64);
  const auto constant = [&](int64_t value) { return llvm::ConstantInt::get(type, value); };
  llvm::Value* count = constant(counter.extent);
  if (counter.limit != nullptr)
    count = b_.CreateTrunc(exprs_.Emit(pool().Clamp(counter.limit, {0, counter.extent})), type);
  EmitLoop(b_, constant(0), count, [&](llvm::Value* i, llvm::Instruction* entry) {
    const ExprEmitter::Scope scope(exprs_, entry, {{counter.slot, i}});
    body();
    return b_.CreateNSWAdd(i, constant(1));
  });
}

void KernelEmitter::With(absl::Span<const VarBinding> vars, absl::FunctionRef<void()> body) {
  const llvm::SaveAndRestore no_hoisting(counter_, VarSet{0});
  const ExprEmitter::Scope scope(exprs_, /*entry=*/nullptr, vars);
  body();
}

void KernelEmitter::If(const Expr* condition, absl::FunctionRef<void()> then) {
  EmitIf(b_, Evaluate(condition), [&] { With({}, then); });
}

}  // namespace jitc::cuda

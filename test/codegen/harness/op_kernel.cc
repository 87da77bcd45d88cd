#include "test/codegen/harness/op_kernel.h"

#include <stdexcept>

#include "absl/strings/str_cat.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Verifier.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

#include "codegen/expr_emitter.h"
#include "codegen/op_emitter.h"
#include "codegen/slow_math.h"
#include "kernel/rewrite.h"

namespace jitc {
namespace {

using llvm::Value;

void RegisterTargets() {
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86Target();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86AsmPrinter();
  LLVMInitializeAArch64TargetInfo();
  LLVMInitializeAArch64Target();
  LLVMInitializeAArch64TargetMC();
  LLVMInitializeAArch64AsmPrinter();
  LLVMInitializeNVPTXTargetInfo();
  LLVMInitializeNVPTXTarget();
  LLVMInitializeNVPTXTargetMC();
  LLVMInitializeNVPTXAsmPrinter();
}

Value* EmitRare(IrBuilder& b, const Expr& rare, IrValueSpan operands) {
  llvm::Function* slow = SlowMathFunction(*b.GetInsertBlock()->getModule(), rare.op, rare.dtype);
  const IrValueSpan arguments = operands.subspan(2);
  const int lanes = LaneCount(operands[0]);
  if (lanes == 1) return b.CreateCall(slow, {arguments.data(), arguments.size()});
  Value* result = operands[1];
  for (int lane = 0; lane < lanes; ++lane) {
    IrValues scalars;
    for (Value* argument : arguments) scalars.push_back(b.CreateExtractElement(argument, lane));
    result = b.CreateInsertElement(result, b.CreateCall(slow, scalars), lane);
  }
  return b.CreateSelect(operands[0], result, operands[1]);
}

const Expr* Expanded(ExprPool& pool, const Formula& formula, const MathFeatures& features) {
  ExprList symbols;
  for (const DType dtype : formula.parameters)
    symbols.push_back(pool.Symbol(dtype, symbols.size()));
  Rewriter expand(pool, [&](Rewriter& self, const Expr& expr) -> const Expr* {
    if (expr.kind != ExprKind::kOp) return nullptr;
    return ExpandOp(pool, expr, self(expr.operands), features);
  });
  return expand(formula.build(pool, symbols));
}

TargetFeatures FeaturesOf(const llvm::TargetMachine& machine) {
  const llvm::Triple& triple = machine.getTargetTriple();
  if (!triple.isX86()) return triple.isNVPTX() ? kNvidiaGpu : kNeon;
  const llvm::MCSubtargetInfo& cpu = *machine.getMCSubtargetInfo();
  if (cpu.checkFeatures("+avx512f,+avx512vl,+avx512dq,+avx512bw")) return kAvx512;
  return cpu.checkFeatures("+avx2,+fma,+f16c") ? kAvx2 : kSse4;
}

void AddLoop(llvm::Module& module, const std::string& name, const Formula& formula,
             const TargetFeatures& features, int lanes) {
  llvm::LLVMContext& context = module.getContext();
  IrBuilder b(context);
  auto* function = llvm::Function::Create(
      llvm::FunctionType::get(b.getVoidTy(), {b.getPtrTy(), b.getPtrTy(), b.getInt64Ty()}, false),
      llvm::GlobalValue::ExternalLinkage, name, module);
  b.SetInsertPoint(llvm::BasicBlock::Create(context, "", function));
  IrValues inputs;
  for (size_t i = 0; i < formula.parameters.size(); ++i) {
    inputs.push_back(
        b.CreateLoad(b.getPtrTy(), b.CreateConstGEP1_64(b.getPtrTy(), function->getArg(0), i)));
  }
  const auto stored = [&](DType dtype, int count) {
    return RegisterType(context, dtype == DType::kBool ? DType::kU8 : dtype, count);
  };

  ExprPool pool;
  const Expr* root = Expanded(pool, formula, features.math);
  const EmitterTarget target{features, EmitRare};
  EmitLoop(b, b.getInt64(0), function->getArg(2), [&](Value* i, llvm::Instruction*) {
    IrValues arguments;
    for (const auto [dtype, input] : llvm::zip(formula.parameters, inputs)) {
      Value* x = b.CreateAlignedLoad(stored(dtype, lanes), b.CreateGEP(stored(dtype, 1), input, i),
                                     llvm::Align(SizeOf(dtype)));
      arguments.push_back(dtype == DType::kBool ? b.CreateIsNotNull(x) : x);
    }
    Value* y = ExprEmitter(b, pool, target, {}).Call({.results = {root}}, arguments)[0];
    b.CreateAlignedStore(b.CreateZExt(y, stored(root->dtype, lanes)),
                         b.CreateGEP(stored(root->dtype, 1), function->getArg(1), i),
                         llvm::Align(SizeOf(root->dtype)));
    return b.CreateAdd(i, b.getInt64(lanes));
  });
  b.CreateRetVoid();
  if (llvm::verifyFunction(*function, &llvm::errs())) throw std::logic_error("invalid LLVM IR");
}

}  // namespace

Formula FormulaOf(Op op, DType dtype) {
  return {std::vector(Info(op).arity, dtype),
          [op](ExprPool& pool, ExprSpan arguments) { return pool.Apply(op, arguments); }};
}

struct OpCompiler::Host {
  TargetFeatures features;
  std::unique_ptr<llvm::orc::LLJIT> jit;
};

OpCompiler::OpCompiler(Features features, int lanes)
    : host_(std::make_unique<Host>()), lanes_(lanes) {
  RegisterTargets();
  auto machine = llvm::cantFail(llvm::orc::JITTargetMachineBuilder::detectHost());
  if (features == Features::kBaseline && machine.getTargetTriple().isX86()) {
    machine.setCPU("x86-64-v2").setFeatures("");
  }
  host_->features = FeaturesOf(*llvm::cantFail(machine.createTargetMachine()));
  if (features == Features::kBaseline) host_->features.math = {};
  host_->jit =
      llvm::cantFail(llvm::orc::LLJITBuilder().setJITTargetMachineBuilder(machine).create());
}

OpCompiler::~OpCompiler() = default;

OpCompiler::Loop OpCompiler::Compile(const Formula& formula) {
  const std::string name = absl::StrCat("loop", loop_count_++);
  auto context = std::make_unique<llvm::LLVMContext>();
  auto module = std::make_unique<llvm::Module>(name, *context);
  module->setDataLayout(host_->jit->getDataLayout());
  AddLoop(*module, name, formula, host_->features, lanes_);
  llvm::cantFail(host_->jit->addIRModule({std::move(module), std::move(context)}));
  return llvm::cantFail(host_->jit->lookup(name)).toPtr<Loop>();
}

std::string AssemblyOf(absl::Span<const Formula> formulas, const std::string& triple,
                       const std::string& cpu, int lanes) {
  RegisterTargets();
  std::string error;
  const llvm::Triple target(triple);
  const std::unique_ptr<llvm::TargetMachine> machine(
      llvm::TargetRegistry::lookupTarget(target, error)
          ->createTargetMachine(target, cpu, "", {}, llvm::Reloc::PIC_));
  llvm::LLVMContext context;
  llvm::Module module("loops", context);
  module.setTargetTriple(target);
  module.setDataLayout(machine->createDataLayout());
  for (const auto [i, formula] : llvm::enumerate(formulas)) {
    AddLoop(module, absl::StrCat("loop", i), formula, FeaturesOf(*machine), lanes);
  }
  llvm::SmallString<0> text;
  llvm::raw_svector_ostream stream(text);
  llvm::legacy::PassManager passes;
  machine->addPassesToEmitFile(passes, stream, nullptr, llvm::CodeGenFileType::AssemblyFile);
  passes.run(module);
  return std::string(text);
}

}  // namespace jitc

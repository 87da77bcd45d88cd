#include "codegen/cuda/libdevice.h"

#include <memory>
#include <string_view>
#include <vector>

#include "llvm/ADT/STLExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Pass.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Transforms/IPO/AlwaysInliner.h"
#include "llvm/Transforms/Scalar.h"

namespace jitc::cuda {
namespace {

constexpr std::string_view kPrefix = "__nv_";

struct LibraryFunction {
  Op op;
  std::string_view name;  // Of the f64 form. That for f32 ends in "f".
  // The greatest errors that the CUDA programming guide gives, in ULP.
  int f32_error;
  int f64_error;
};

// Its hypot is left out because it can overflow where the result is finite.
constexpr LibraryFunction kFunctions[] = {
    {Op::kAcos, "acos", 2, 2},
    {Op::kAsin, "asin", 2, 2},
    {Op::kAtan, "atan", 2, 2},
    {Op::kAtan2, "atan2", 3, 2},
    {Op::kAtanh, "atanh", 3, 2},
    {Op::kCbrt, "cbrt", 1, 1},
    {Op::kCosh, "cosh", 2, 1},
    {Op::kCosine, "cos", 2, 2},
    {Op::kErf, "erf", 2, 2},
    {Op::kExponential, "exp", 2, 1},
    {Op::kExponentialMinusOne, "expm1", 1, 1},

    {Op::kLog, "log", 1, 1},
    {Op::kLogPlusOne, "log1p", 1, 1},
    {Op::kPower, "pow", 4, 2},
    {Op::kRemainder, "fmod", 0, 0},
    {Op::kRoundNearestAfz, "round", 0, 0},
    {Op::kRsqrt, "rsqrt", 2, 1},
    {Op::kSine, "sin", 2, 2},
    {Op::kSinh, "sinh", 3, 2},
    {Op::kTan, "tan", 4, 2},
    {Op::kTanh, "tanh", 2, 1},
};

// The guide counts from the correctly rounded result, so its 3 may be 3.5 from the exact one.
constexpr int kMaxDocumentedError = 2;

const LibraryFunction* Find(Op op, DType dtype) {
  if (dtype != DType::kF32 && dtype != DType::kF64) return nullptr;
  for (const LibraryFunction& function : kFunctions) {
    const int error = dtype == DType::kF32 ? function.f32_error : function.f64_error;
    if (function.op == op && error <= kMaxDocumentedError) return &function;
  }
  return nullptr;
}

bool IsUnresolved(const llvm::Function& function) {
  return function.isDeclaration() && function.getName().starts_with(kPrefix);
}

// The library asks how it is being compiled. Whatever else it asks, flush-to-zero included, is off.
void AnswerQueries(llvm::Module& module, const Target& target) {
  llvm::Function* reflect = module.getFunction("__nvvm_reflect");
  if (reflect == nullptr) return;
  for (llvm::User* user : llvm::make_early_inc_range(reflect->users())) {
    auto* query = llvm::cast<llvm::CallInst>(user);
    llvm::StringRef name;
    llvm::getConstantStringInfo(query->getArgOperand(0), name);
    const int answer = name == "__CUDA_ARCH" ? 10 * target.capability : name.contains("_PREC_");
    query->replaceAllUsesWith(llvm::ConstantInt::get(query->getType(), answer));
    query->eraseFromParent();
  }
  reflect->eraseFromParent();
}

// Most of each function serves other answers. It is cheaper to drop that once than in every copy.
void SimplifyAndInline(llvm::Module& module, const std::vector<llvm::Function*>& library) {
  llvm::legacy::FunctionPassManager simplify(&module);
  simplify.add(llvm::createInstSimplifyLegacyPass());
  simplify.add(llvm::createCFGSimplificationPass());
  simplify.add(llvm::createSROAPass());
  simplify.add(llvm::createEarlyCSEPass());
  simplify.add(llvm::createCFGSimplificationPass());
  simplify.doInitialization();
  for (llvm::Function* function : library) {
    function->setLinkage(llvm::GlobalValue::InternalLinkage);
    simplify.run(*function);
  }
  simplify.doFinalization();

  llvm::legacy::PassManager inliner;
  inliner.add(llvm::createAlwaysInlinerLegacyPass());
  inliner.run(module);
  for (llvm::GlobalVariable& global : llvm::make_early_inc_range(module.globals())) {
    global.removeDeadConstantUsers();
    if (global.use_empty()) global.eraseFromParent();
  }
}

}  // namespace

bool LibdeviceHas(Op op, DType dtype) { return Find(op, dtype) != nullptr; }

llvm::Value* CallLibdevice(IrBuilder& b, const Expr& op_expr, IrValueSpan operands) {
  const LibraryFunction* function = Find(op_expr.op, op_expr.dtype);
  if (function == nullptr) return nullptr;
  llvm::Type* type = operands[0]->getType();
  const std::vector<llvm::Type*> parameters(operands.size(), type);
  const llvm::FunctionCallee callee = b.GetInsertBlock()->getModule()->getOrInsertFunction(
      fmt::format("{}{}{}", kPrefix, function->name, type->isFloatTy() ? "f" : ""),
      llvm::FunctionType::get(type, parameters, /*isVarArg=*/false));
  return b.CreateCall(callee, {operands.data(), operands.size()});
}

absl::Status LinkLibdevice(llvm::Module& module, const std::string& path, const Target& target) {
  if (llvm::none_of(module, IsUnresolved)) return absl::OkStatus();
  const auto unusable = [&](std::string_view why) {
    return Unavailable("cannot use {} as libdevice: {}", path, why);
  };
  auto file = llvm::MemoryBuffer::getFile(path);
  if (!file) return unusable(file.getError().message());
  auto library = llvm::getOwningLazyBitcodeModule(std::move(*file), module.getContext());
  if (!library) return unusable(llvm::toString(library.takeError()));
  (*library)->setTargetTriple(module.getTargetTriple());
  (*library)->setDataLayout(module.getDataLayout());

  llvm::SmallPtrSet<const llvm::Function*, 16> own;
  for (const llvm::Function& function : module) {
    if (!function.isDeclaration()) own.insert(&function);
  }
  if (llvm::Linker::linkModules(module, std::move(*library), llvm::Linker::LinkOnlyNeeded) ||
      llvm::any_of(module, IsUnresolved)) {
    return unusable("it does not define the functions that libdevice has");
  }
  AnswerQueries(module, target);
  std::vector<llvm::Function*> linked;
  for (llvm::Function& function : module) {
    if (!function.isDeclaration() && !own.contains(&function)) linked.push_back(&function);
  }
  SimplifyAndInline(module, linked);
  return absl::OkStatus();
}

}  // namespace jitc::cuda

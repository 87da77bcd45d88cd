#include "codegen/slow_math.h"

#include <array>
#include <string>

#include "fmt/format.h"

#include "codegen/expr_emitter.h"
#include "codegen/op_emitter.h"
#include "kernel/math/functions.h"

namespace jitc {
namespace {

using llvm::Value;

constexpr uint64_t kImplicitBit = uint64_t{1} << 52;
constexpr uint64_t kSignBit = uint64_t{1} << 63;
constexpr uint64_t kInfinityBits = uint64_t{0x7ff} << 52;
constexpr int kBias = 1075;

// The magnitude of an f64, which is mantissa * 2^(exponent - kBias).
struct Magnitude {
  Magnitude(IrBuilder& b, Value* x)
      : bits(b.CreateAnd(b.CreateBitCast(x, b.getInt64Ty()), ~kSignBit)),
        exponent(EmitMax(b, b.CreateLShr(bits, 52), b.getInt64(1))),
        mantissa(
            b.CreateAdd(b.CreateSub(bits, b.CreateShl(exponent, 52)), b.getInt64(kImplicitBit))),
        is_finite(b.CreateICmpULT(bits, b.getInt64(kInfinityBits))) {}

  Value* bits;
  Value* exponent;
  Value* mantissa;
  Value* is_finite;
};

Value* NanUnless(IrBuilder& b, Value* condition, Value* x) {
  return b.CreateSelect(condition, x, llvm::ConstantFP::getNaN(x->getType()));
}

Value* NegatedWith(IrBuilder& b, Value* y, Value* x) {
  return b.CreateSelect(b.CreateFCmpOLT(x, llvm::ConstantFP::getZero(x->getType())),
                        b.CreateFNeg(y), y);
}

Value* TurnsTable(llvm::Module& module) {
  constexpr llvm::StringLiteral kName = "jitc_turns_per_radian";
  if (Value* table = module.getNamedGlobal(kName)) return table;
  llvm::Constant* words = llvm::ConstantDataArray::get(module.getContext(), math::kTurnsPerRadian);
  return new llvm::GlobalVariable(module, words->getType(), /*isConstant=*/true,
                                  llvm::GlobalValue::InternalLinkage, words, kName);
}

// The 192 bits of the table from bit `position` on.
std::array<Value*, 3> TurnsWindow(IrBuilder& b, Value* position) {
  Value* first = b.CreateGEP(b.getInt64Ty(), TurnsTable(*b.GetInsertBlock()->getModule()),
                             b.CreateLShr(position, 6));
  const auto word = [&](int i) {
    return b.CreateLoad(b.getInt64Ty(), b.CreateConstGEP1_64(b.getInt64Ty(), first, i));
  };
  std::array<Value*, 3> window;
  Value* current = word(0);
  for (int i = 0; i < 3; ++i) {
    Value* next = word(i + 1);
    window[i] =
        b.CreateIntrinsic(llvm::Intrinsic::fshl, {b.getInt64Ty()}, {current, next, position});
    current = next;
  }
  return window;
}

// Payne and Hanek's reduction: the fraction of |x| / (2 pi), as two words. Bits of 1 / (2 pi)
// before the window give whole turns, and those after it are too small to matter.
IrValues FractionOfTurn(IrBuilder& b, const Magnitude& x) {
  Value* position = EmitMax(b, b.CreateSub(x.exponent, b.getInt64(kBias - 64)), b.getInt64(0));
  const std::array<Value*, 3> window = TurnsWindow(b, position);
  const auto product = [&](Value* word) {
    return b.CreateMul(b.CreateZExt(x.mantissa, b.getInt128Ty()),
                       b.CreateZExt(word, b.getInt128Ty()));
  };
  Value* sum = b.CreateAdd(product(window[1]), b.CreateLShr(product(window[2]), 64));
  Value* carried = b.CreateTrunc(b.CreateLShr(sum, 64), b.getInt64Ty());
  return {b.CreateAdd(b.CreateMul(x.mantissa, window[0]), carried),
          b.CreateTrunc(sum, b.getInt64Ty())};
}

Value* EmitCircular(IrBuilder& b, Op op, Value* x) {
  // What is emitted for a GPU's features is plain IR, which every target takes.
  const EmitterTarget target{.features = {.architecture = Architecture::kNvptx,
                                          .math = {.fma = true, .int64_conversions = true}}};
  ExprPool pool;
  const math::Context context{pool, target.features.math};
  const auto word = [&](int i) { return math::Term(context, pool.Symbol(DType::kU64, i)); };
  const ScalarFunction formula{.results = {math::CircularOfTurns(op, word(0), word(1)).expr()}};

  const Magnitude magnitude(b, x);
  Value* y = ExprEmitter(b, pool, target, {}).Call(formula, FractionOfTurn(b, magnitude))[0];
  return NanUnless(b, magnitude.is_finite, op == Op::kCosine ? y : NegatedWith(b, y, x));
}

// Long division of the mantissas, bringing down as many zeros at a time as a word has room for.
Value* EmitRemainder(IrBuilder& b, Value* x, Value* y) {
  const Magnitude dividend(b, x);
  const Magnitude divisor(b, y);
  Value* modulus = EmitMax(b, divisor.mantissa, b.getInt64(1));
  llvm::AllocaInst* rest = NewVariable(b, b.getInt64Ty());
  b.CreateStore(b.CreateURem(dividend.mantissa, modulus), rest);
  EmitLoop(b, divisor.exponent, dividend.exponent, [&](Value* exponent, llvm::Instruction*) {
    Value* step = EmitMin(b, b.CreateSub(dividend.exponent, exponent), b.getInt64(11));
    b.CreateStore(b.CreateURem(b.CreateShl(Read(b, rest), step), modulus), rest);
    return b.CreateAdd(exponent, step);
  });

  llvm::Type* f64 = b.getDoubleTy();
  Value* fraction =
      b.CreateFMul(b.CreateSIToFP(Read(b, rest), f64), llvm::ConstantFP::get(f64, 0x1p-52));
  Value* scale = b.CreateBitCast(b.CreateShl(divisor.exponent, 52), f64);
  Value* remainder = b.CreateSelect(b.CreateICmpULT(dividend.bits, divisor.bits), x,
                                    NegatedWith(b, b.CreateFMul(fraction, scale), x));
  Value* can_divide = b.CreateFCmpONE(y, llvm::ConstantFP::getZero(f64));
  return NanUnless(b, b.CreateAnd(dividend.is_finite, can_divide), remainder);
}

}  // namespace

llvm::Function* SlowMathFunction(llvm::Module& module, Op op, DType dtype) {
  const std::string name = fmt::format("jitc_slow_{}_{}", Name(op), Name(dtype));
  if (llvm::Function* existing = module.getFunction(name)) return existing;

  llvm::Type* type = RegisterType(module.getContext(), dtype, /*lanes=*/1);
  const llvm::SmallVector<llvm::Type*, 2> parameters(Info(op).arity, type);
  llvm::Function* function =
      llvm::Function::Create(llvm::FunctionType::get(type, parameters, /*isVarArg=*/false),
                             llvm::GlobalValue::InternalLinkage, name, module);
  function->addFnAttr(llvm::Attribute::NoInline);
  function->setDoesNotThrow();

  IrBuilder b(llvm::BasicBlock::Create(module.getContext(), "", function));
  const auto argument = [&](int i) { return b.CreateFPCast(function->getArg(i), b.getDoubleTy()); };
  Value* x = argument(0);
  Value* result = op == Op::kRemainder ? EmitRemainder(b, x, argument(1)) : EmitCircular(b, op, x);
  b.CreateRet(b.CreateFPCast(result, type));
  PromoteVariables(*function);
  return function;
}

}  // namespace jitc

// Scopes, hoisting, and expressions other than indices and memory accesses.

#include "codegen/expr_emitter.h"

#include <algorithm>

#include "codegen/op_emitter.h"
#include "kernel/math/expand.h"
#include "kernel/rewrite.h"

namespace jitc {

void ExpandToPrimitives(Kernel& kernel, const MathFeatures& features,
                        absl::FunctionRef<bool(Op, DType)> library_has) {
  ExprPool& pool = *kernel.pool;
  const auto convert = [&](const Expr* x, DType dtype) {
    return x->dtype == dtype ? x : ExpandOp(pool, *pool.Convert(x, dtype), {x}, features);
  };
  Rewriter expand(pool, [&](Rewriter& self, const Expr& expr) -> const Expr* {
    if (expr.kind != ExprKind::kOp) return nullptr;
    ExprList operands = self(expr.operands);
    const DType wide = IsHalf(expr.dtype) ? DType::kF32 : expr.dtype;
    if (!library_has(expr.op, wide)) return ExpandOp(pool, expr, operands, features);
    for (const Expr*& operand : operands) operand = convert(operand, wide);
    return convert(pool.Apply(expr.op, operands), expr.dtype);
  });
  MapExprs(kernel, [&](const Expr* expr) { return expand(expr); });
  MapScalarFunctions(kernel, [&](const Expr* expr) { return expand(expr); });
}

ExprEmitter::Scope::Scope(ExprEmitter& emitter, llvm::Instruction* entry,
                          absl::Span<const VarBinding> vars, bool starts_row)
    : emitter_(emitter) {
  Level level{.entry = entry,
              .binds = starts_row ? kDependsOnState : 0,
              .outer_lanes = emitter.lanes_,
              .outer_varying = emitter.varying_};
  for (const VarBinding& var : vars) {
    level.binds |= VarBit(var.slot);
    emitter.vars_[var.slot] = var;
    if (var.lanes == 1) continue;
    emitter.lanes_ = var.lanes;
    emitter.vector_slot_ = var.slot;
    emitter.varying_ = VarBit(var.slot);
  }
  if (starts_row && emitter.lanes_ > 1) emitter.varying_ |= kDependsOnState;
  emitter.levels_.push_back(std::move(level));
}

ExprEmitter::Scope::~Scope() {
  const Level& level = emitter_.levels_.back();
  for (const Key& key : level.remembered) emitter_.values_.erase(key);
  emitter_.lanes_ = level.outer_lanes;
  emitter_.varying_ = level.outer_varying;
  emitter_.levels_.pop_back();
}

ExprEmitter::ExprEmitter(IrBuilder& builder, ExprPool& pool, const EmitterTarget& target,
                         std::vector<BufferBinding> buffers)
    : b_(builder), pool_(pool), target_(target), buffers_(std::move(buffers)), levels_(1) {}

llvm::Type* ExprEmitter::TypeOf(DType dtype, int lanes) const {
  return RegisterType(b_.getContext(), dtype, lanes);
}

size_t ExprEmitter::LevelOf(const Expr* expr) const {
  size_t level = levels_.size() - 1;
  while (levels_[level].entry != nullptr && (levels_[level].binds & expr->vars) == 0) --level;
  return level;
}

void ExprEmitter::Remember(Key key, size_t level, llvm::Value* value) {
  values_[key] = value;
  levels_[level].remembered.push_back(key);
}

llvm::Value* ExprEmitter::Remembered(Key key, absl::FunctionRef<llvm::Value*()> emit) {
  if (const auto found = values_.find(key); found != values_.end()) return found->second;
  const size_t level = LevelOf(key.expr);
  if (level + 1 == levels_.size()) {
    llvm::Value* value = emit();
    Remember(key, level, value);
    return value;
  }
  // Emitting may split blocks, so the place to return to is kept as an instruction if it is one.
  llvm::BasicBlock* block = b_.GetInsertBlock();
  llvm::Instruction* next = b_.GetInsertPoint() == block->end() ? nullptr : &*b_.GetInsertPoint();
  b_.SetInsertPoint(levels_[level + 1].entry);
  llvm::Value* value = emit();
  next != nullptr ? b_.SetInsertPoint(next) : b_.SetInsertPoint(block);
  Remember(key, level, value);
  return value;
}

void ExprEmitter::Define(const Expr* symbol, llvm::Value* value) {
  Remember({symbol, Form::kNatural}, levels_.size() - 1, value);
}

// A vector if the expression varies, otherwise a scalar. An index may be narrower than 64 bits.
llvm::Value* ExprEmitter::Natural(const Expr* expr) {
  if (expr->is_index() && !Varies(expr)) return FirstLane(expr);
  return Remembered({expr, Form::kNatural}, [&] { return Compute(*expr); });
}

// With the type of its dtype, in `lanes` lanes.
llvm::Value* ExprEmitter::Widened(const Expr* expr, int lanes) {
  if (expr->kind == ExprKind::kConstant) return EmitConstant(b_.getContext(), *expr, lanes);
  const auto exact = [&] {
    llvm::Value* value = Natural(expr);
    return expr->is_index() ? b_.CreateSExt(value, TypeOf(DType::kI64, LaneCount(value))) : value;
  };
  if (lanes == 1 || Varies(expr)) return exact();
  return Remembered({expr, Form::kSplat, lanes}, [&] {
    // x86 loads a lone f16 into part of a register, and so waits for whatever was in the rest.
    if (expr->Is(Op::kConvert) && expr->operands[0]->dtype == DType::kF16)
      return EmitOp(b_, target_.features, *expr, {Widened(expr->operands[0], lanes)});
    return Splat(b_, exact(), lanes);
  });
}

llvm::Value* ExprEmitter::Compute(const Expr& expr) {
  const int lanes = Varies(&expr) ? lanes_ : 1;
  if (expr.is_index()) return ComputeIndex(expr);
  if (expr.kind == ExprKind::kConstant) return EmitConstant(b_.getContext(), expr, 1);
  if (expr.kind == ExprKind::kInRange) return ComputeInRange(expr);
  if (expr.kind == ExprKind::kLoad) return LoadNow(expr.buffer(), expr.operands[0], expr.guard());
  assert(expr.kind != ExprKind::kSymbol && "a symbol is used where it is not defined");

  if (expr.Is(Op::kConvert) && expr.operands[0]->is_index() && IsInteger(expr.dtype)) {
    return IndexLanes(expr.operands[0], TypeOf(expr.dtype, 1));
  }
  if (llvm::Value* found = LookUp(expr)) return found;
  IrValues operands;
  for (const Expr* operand : expr.operands) operands.push_back(Widened(operand, lanes));
  if (expr.kind == ExprKind::kOp) {
    llvm::Value* call = target_.call_library ? target_.call_library(b_, expr, operands) : nullptr;
    return call != nullptr ? call : EmitOp(b_, target_.features, expr, operands);
  }
  return EmitUnlikely(b_, AnyLane(b_, operands[0]), operands[1],
                      [&] { return target_.emit_rare(b_, expr, operands); });
}

llvm::Value* ExprEmitter::Emit(const Expr* expr) { return Widened(expr, lanes_); }

llvm::Value* ExprEmitter::EmitScalar(const Expr* expr) { return Widened(expr, 1); }

// Walks similar expressions together, so that independent chains of instructions alternate and
// the processor can overlap them.
void ExprEmitter::EmitInStep(ExprSpan exprs) {
  ExprList pending;
  size_t arity = 0;
  for (const Expr* expr : exprs) {
    const bool is_op = expr->kind == ExprKind::kOp || expr->kind == ExprKind::kRare;
    if (!is_op || values_.contains({expr, Form::kNatural}) || SoleNibble(expr) != nullptr) continue;
    pending.push_back(expr);
    arity = std::max(arity, expr->operands.size());
  }
  for (size_t i = 0; i < arity; ++i) {
    ExprList operands;
    for (const Expr* expr : pending) {
      if (i < expr->operands.size()) operands.push_back(expr->operands[i]);
    }
    EmitInStep(operands);
  }
  for (const Expr* expr : pending) Natural(expr);
}

IrValues ExprEmitter::Emit(ExprSpan exprs) {
  constexpr size_t kChainsInStep = 4;  // More would not fit in registers.
  TransposeNeighbouringLoads(exprs);
  IrValues values;
  for (size_t i = 0; i < exprs.size(); ++i) {
    if (i % kChainsInStep == 0) EmitInStep(exprs.subspan(i, kChainsInStep));
    values.push_back(Emit(exprs[i]));
  }
  return values;
}

IrValues ExprEmitter::Call(const ScalarFunction& function, IrValueSpan arguments) const {
  ExprEmitter callee(b_, pool_, target_, {});
  callee.lanes_ = LaneCount(arguments[0]);
  callee.varying_ = callee.lanes_ > 1 ? kDependsOnState : 0;
  for (const Expr* expr : Reachable(function.results)) {
    if (expr->kind == ExprKind::kSymbol) callee.Define(expr, arguments[expr->number()]);
  }
  IrValues results;
  for (const Expr* result : function.results) results.push_back(callee.Emit(result));
  return results;
}

}  // namespace jitc

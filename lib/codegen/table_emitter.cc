// A float that differs between lanes only through half a byte, as a 4-bit weight does, has 16
// values. With as many lanes they are computed once, and one shuffle picks each lane's.

#include "llvm/IR/IntrinsicsX86.h"

#include "codegen/expr_emitter.h"
#include "codegen/op_emitter.h"

namespace jitc {
namespace {

constexpr int kEntries = 16;

bool IsLowNibble(const Expr* expr) {
  return expr->Is(Op::kAnd) && ConstantInt(expr->operands[1]) == 15;
}
bool IsHighNibble(const Expr* expr) {
  return expr->Is(Op::kShiftRightLogical) && ConstantInt(expr->operands[1]) == 4;
}

}  // namespace

// Null unless there is one, and the target can look it up.
const Expr* ExprEmitter::SoleNibble(const Expr* expr, int depth) const {
  if (lanes_ != kEntries || target_.features.vector_bytes != kEntries * SizeOf(DType::kF32) ||
      expr->kind != ExprKind::kOp || !Varies(expr)) {
    return nullptr;
  }
  if (SizeOf(expr->dtype) == 1 && (IsLowNibble(expr) || IsHighNibble(expr))) return expr;
  const Expr* nibble = nullptr;
  for (const Expr* operand : expr->operands) {
    if (!Varies(operand)) continue;
    const Expr* own = depth > 0 ? SoleNibble(operand, depth - 1) : nullptr;
    if (own == nullptr || (nibble != nullptr && own != nibble)) return nullptr;
    nibble = own;
  }
  return nibble;
}

llvm::Value* ExprEmitter::Table(const Expr* expr, const Expr* nibble) {
  if (expr == nibble) return LaneNumbers(b_.getInt8Ty(), kEntries);
  if (!Varies(expr)) return Widened(expr, kEntries);
  IrValues operands;
  for (const Expr* operand : expr->operands) operands.push_back(Table(operand, nibble));
  return EmitOp(b_, target_.features, *expr, operands);
}

llvm::Value* ExprEmitter::LookUp(const Expr& expr) {
  const Expr* nibble = expr.dtype == DType::kF32 ? SoleNibble(&expr) : nullptr;
  if (nibble == nullptr) return nullptr;
  // The shuffle ignores all but an index's low four bits.
  llvm::Value* index =
      b_.CreateZExt(Widened(nibble->operands[0], kEntries), TypeOf(DType::kI32, kEntries));
  if (IsHighNibble(nibble)) index = b_.CreateLShr(index, 4);
  llvm::Value* table = Table(&expr, nibble);
  // LLVM would otherwise shuffle each of the table's operands.
  table = b_.CreateArithmeticFence(table, table->getType());
  return b_.CreateIntrinsic(llvm::Intrinsic::x86_avx512_permvar_sf_512, {table, index});
}

}  // namespace jitc

// ExprEmitter: indices and range tests.

#include "llvm/Support/MathExtras.h"

#include "codegen/expr_emitter.h"

namespace jitc {
namespace {

llvm::Constant* IndexConstant(llvm::Type* type, int64_t value) {
  return llvm::ConstantInt::get(type, llvm::APInt(64, value).trunc(type->getScalarSizeInBits()));
}

// The sum of the terms of `affine`, each given in `type` by `emit_term`.
llvm::Value* EmitSum(IrBuilder& b, const Expr& affine, llvm::Type* type,
                     absl::FunctionRef<llvm::Value*(const Expr*)> emit_term) {
  llvm::Value* sum = nullptr;
  const auto add = [&](llvm::Value* term) { sum = sum != nullptr ? b.CreateAdd(sum, term) : term; };
  for (size_t i = 0; i < affine.operands.size(); ++i) {
    llvm::Value* term = emit_term(affine.operands[i]);
    add(affine.ints[i] == 1 ? term : b.CreateMul(term, IndexConstant(type, affine.ints[i])));
  }
  if (sum == nullptr || affine.ints.back() != 0) add(IndexConstant(type, affine.ints.back()));
  return sum;
}

// The dividend is never negative, and the divisor is within its range.
llvm::Value* EmitDivision(IrBuilder& b, const Expr& division, llvm::Value* dividend) {
  llvm::Value* divisor = IndexConstant(dividend->getType(), division.ints[0]);
  return division.kind == ExprKind::kFloorDiv ? b.CreateUDiv(dividend, divisor)
                                              : b.CreateURem(dividend, divisor);
}

}  // namespace

// Sums wrap, so they may be computed in any width that holds their final value. Narrow indices pay
// in vectors and on GPUs; a CPU's scalar addressing would only have to widen them again.
llvm::Type* ExprEmitter::IndexType(const Expr* index, bool is_vector) const {
  const bool fits = llvm::isInt<32>(index->range.min) && llvm::isInt<32>(index->range.max);
  const bool pays = is_vector || target_.features.architecture == Architecture::kNvptx;
  return b_.getIntNTy(fits && pays ? 32 : 64);
}

std::optional<int64_t> ExprEmitter::LaneStride(const Expr* index) const {
  if (!Varies(index)) return 0;
  if ((index->vars & varying_ & kDependsOnState) != 0) return std::nullopt;
  return StrideOf(index, vector_slot_);
}

// Returns {outer, inner}, whose sum is `affine`: `inner` is its constant if it has one, otherwise
// its terms of the innermost scope. `outer` can then be hoisted, or shared with neighbours.
std::pair<const Expr*, const Expr*> ExprEmitter::SplitOffInnermost(const Expr* affine) const {
  AffineView view(affine);
  const size_t level = LevelOf(affine);
  for (size_t i = 0; view.constant == 0 && i < view.terms.size(); ++i) {
    if (LevelOf(view.terms[i]) == level) view.coefficients[i] = 0;
  }
  const Expr* outer = pool_.Affine(view.terms, view.coefficients);
  return {outer, pool_.Affine({affine, outer}, {1, -1})};
}

llvm::Value* ExprEmitter::FirstLane(const Expr* index) {
  llvm::Type* type = IndexType(index, /*is_vector=*/false);
  const auto emit = [&](const Expr* part) { return b_.CreateSExtOrTrunc(FirstLane(part), type); };
  return Remembered({index, Form::kFirstLane}, [&]() -> llvm::Value* {
    switch (index->kind) {
      case ExprKind::kVar:
        return b_.CreateSExtOrTrunc(vars_.at(index->slot()).value, type);
      case ExprKind::kScalar:
        return b_.CreatePtrToInt(buffers_[index->buffer()].pointer, type);
      case ExprKind::kProduct: {
        llvm::Value* left = emit(index->operands[0]);
        return b_.CreateMul(left, emit(index->operands[1]));
      }
      case ExprKind::kClamp:
        return b_.CreateSExtOrTrunc(ComputeClamp(*index), type);
      case ExprKind::kAffine: {
        const auto [outer, inner] = SplitOffInnermost(index);
        if (ConstantInt(outer)) return EmitSum(b_, *index, type, emit);
        llvm::Value* hoisted = emit(outer);
        return b_.CreateAdd(hoisted, emit(inner));
      }
      default:
        return b_.CreateZExtOrTrunc(EmitDivision(b_, *index, FirstLane(index->operands[0])), type);
    }
  });
}

// `index` wrapped to the integer type `element`; a vector if it varies.
llvm::Value* ExprEmitter::IndexLanes(const Expr* index, llvm::Type* element) {
  const std::optional<int64_t> stride = LaneStride(index);
  if (!stride) {
    return b_.CreateSExtOrTrunc(Natural(index), llvm::FixedVectorType::get(element, lanes_));
  }
  if (!Varies(index)) return b_.CreateSExtOrTrunc(FirstLane(index), element);
  // Unrolled copies differ in their constants only, and share one broadcast.
  const int64_t constant = AffineView(index).constant;
  const Expr* shared = pool_.Shift(index, -constant);
  const int width = static_cast<int>(element->getIntegerBitWidth());
  llvm::Value* first = Remembered({shared, Form::kFirstLaneSplat, width}, [&] {
    return Splat(b_, b_.CreateSExtOrTrunc(FirstLane(shared), element), lanes_);
  });
  return b_.CreateAdd(first, b_.CreateAdd(LaneNumbers(element, lanes_, *stride),
                                          IndexConstant(first->getType(), constant)));
}

// An index that varies between lanes.
llvm::Value* ExprEmitter::ComputeIndex(const Expr& index) {
  llvm::Type* element = IndexType(&index, /*is_vector=*/true);
  llvm::Type* type = llvm::FixedVectorType::get(element, lanes_);
  if (LaneStride(&index)) return IndexLanes(&index, element);
  if (index.kind == ExprKind::kClamp) return b_.CreateSExtOrTrunc(ComputeClamp(index), type);
  const auto in_lanes = [&](const Expr* term) {
    llvm::Value* value = IndexLanes(term, element);
    return Varies(term) ? value : Splat(b_, value, lanes_);
  };
  if (index.kind == ExprKind::kAffine) return EmitSum(b_, index, type, in_lanes);
  if (index.kind != ExprKind::kProduct) {
    return b_.CreateZExtOrTrunc(EmitDivision(b_, index, Natural(index.operands[0])), type);
  }
  llvm::Value* left = in_lanes(index.operands[0]);
  return b_.CreateMul(left, in_lanes(index.operands[1]));
}

llvm::Value* ExprEmitter::ComputeClamp(const Expr& clamp) {
  const Expr* operand = clamp.operands[0];
  llvm::Value* value = Natural(operand);
  const bool is_signed = IsSigned(operand->dtype);
  const unsigned needed =
      llvm::isInt<32>(clamp.ints[0]) && llvm::isInt<32>(clamp.ints[1]) ? 32 : 64;
  llvm::Type* type = value->getType();
  type = type->getWithNewBitWidth(std::max(type->getScalarSizeInBits(), needed));
  value = b_.CreateIntCast(value, type, is_signed);
  value = b_.CreateBinaryIntrinsic(is_signed ? llvm::Intrinsic::smax : llvm::Intrinsic::umax, value,
                                   IndexConstant(type, clamp.ints[0]));
  return b_.CreateBinaryIntrinsic(is_signed ? llvm::Intrinsic::smin : llvm::Intrinsic::umin, value,
                                  IndexConstant(type, clamp.ints[1]));
}

llvm::Value* ExprEmitter::ComputeInRange(const Expr& test) {
  const Expr* index = test.operands[0];
  llvm::Value* value = Natural(index);
  const auto bound = [&](int i) { return IndexConstant(value->getType(), test.ints[i]); };
  if (test.ints[0] == test.ints[1]) return b_.CreateICmpEQ(value, bound(0));
  if (test.ints[0] == index->range.min) return b_.CreateICmpSLE(value, bound(1));
  if (test.ints[1] == index->range.max) return b_.CreateICmpSGE(value, bound(0));
  return b_.CreateICmpULE(b_.CreateSub(value, bound(0)), b_.CreateSub(bound(1), bound(0)));
}

}  // namespace jitc

#include "kernel/expr.h"

#include <bit>
#include <utility>

#include "absl/hash/hash.h"
#include "llvm/Support/MathExtras.h"

namespace jitc {
namespace {

constexpr int64_t kHuge = int64_t{1} << 62;

// The values of an integer type, as far as an index can reach.
Range RangeOf(DType dtype) {
  const int bits = 8 * SizeOf(dtype);
  if (bits == 64) return {IsSigned(dtype) ? -kHuge : 0, kHuge};
  if (IsSigned(dtype)) return {llvm::minIntN(bits), llvm::maxIntN(bits)};
  return {0, static_cast<int64_t>(llvm::maxUIntN(bits))};
}

}  // namespace

std::optional<int64_t> ConstantInt(const Expr* expr) {
  if (expr->kind == ExprKind::kAffine && expr->operands.empty()) return expr->ints[0];
  if (expr->kind != ExprKind::kConstant || IsFloat(expr->dtype)) return std::nullopt;
  return IsSigned(expr->dtype) ? llvm::SignExtend64(expr->ints[0], 8 * SizeOf(expr->dtype))
                               : expr->ints[0];
}

std::optional<double> ConstantFloat(const Expr* expr) {
  if (expr->kind != ExprKind::kConstant) return std::nullopt;
  if (expr->dtype == DType::kF64) return std::bit_cast<double>(expr->ints[0]);
  if (expr->dtype == DType::kF32) return std::bit_cast<float>(static_cast<uint32_t>(expr->ints[0]));
  return std::nullopt;
}

size_t ExprPool::Hash::operator()(const Expr* e) const {
  return absl::HashOf(e->kind, e->dtype, e->op, e->operands, e->ints);
}

bool ExprPool::Equal::operator()(const Expr* a, const Expr* b) const {
  return a->kind == b->kind && a->dtype == b->dtype && a->op == b->op &&
         a->operands == b->operands && a->ints == b->ints;
}

const Expr* ExprPool::Intern(Expr expr) {
  return *interned_.lazy_emplace(&expr, [&](const auto& insert) {
    expr.id = size();
    for (const Expr* operand : expr.operands) {
      expr.vars |= operand->vars;
      expr.has_size |= operand->has_size;
    }
    insert(&exprs_.emplace_back(std::move(expr)));
  });
}

const Expr* ExprPool::Bits(DType dtype, uint64_t bits) {
  bits &= llvm::maskTrailingOnes<uint64_t>(dtype == DType::kBool ? 1 : 8 * SizeOf(dtype));
  return Intern(
      {.kind = ExprKind::kConstant, .dtype = dtype, .ints = {static_cast<int64_t>(bits)}});
}

const Expr* ExprPool::Float(DType dtype, double value) {
  return Bits(dtype, dtype == DType::kF64 ? std::bit_cast<uint64_t>(value)
                                          : std::bit_cast<uint32_t>(static_cast<float>(value)));
}

const Expr* ExprPool::Load(DType dtype, int buffer, const Expr* offset, bool changes,
                           const Expr* guard) {
  const std::optional<int64_t> is_made = guard != nullptr ? ConstantInt(guard) : 1;
  if (is_made == 0) return Bits(dtype, 0);
  return Intern({.kind = ExprKind::kLoad,
                 .dtype = dtype,
                 .operands = is_made ? ExprList{offset} : ExprList{offset, guard},
                 .ints = {buffer, changes, guard != nullptr},
                 .vars = changes ? kDependsOnState : 0});
}

const Expr* ExprPool::Symbol(DType dtype, int number, ExprSpan varies_with) {
  return Intern({.kind = ExprKind::kSymbol,
                 .dtype = dtype,
                 .operands = {varies_with.begin(), varies_with.end()},
                 .ints = {number},
                 .vars = kDependsOnState});
}

const Expr* ExprPool::Rare(Op op, const Expr* is_rare, const Expr* usual, ExprSpan arguments) {
  ExprList operands = {is_rare, usual};
  operands.insert(operands.end(), arguments.begin(), arguments.end());
  return Intern({.kind = ExprKind::kRare, .dtype = usual->dtype, .op = op, .operands = operands});
}

const Expr* ExprPool::AsIndex(const Expr* value) {
  if (value->is_index()) return value;
  if (!IsInteger(value->dtype)) return nullptr;
  const Range representable = RangeOf(value->dtype);
  if (const std::optional<int64_t> constant = ConstantInt(value)) {
    const bool is_small = *constant > -kMaxElements && *constant < kMaxElements;
    return is_small && representable.Contains({*constant, *constant}) ? Index(*constant) : nullptr;
  }
  if (!value->Is(Op::kConvert)) return nullptr;
  const Expr* source = value->operands[0];
  return source->is_index() && representable.Contains(source->range) ? source : nullptr;
}

const Expr* ExprPool::FoldLogic(Op op, ExprSpan operands) {
  if (operands[0]->dtype != DType::kBool) return nullptr;
  if (op == Op::kNot) {
    const std::optional<int64_t> known = ConstantInt(operands[0]);
    return known ? Bool(*known == 0) : nullptr;
  }
  if (op != Op::kAnd && op != Op::kOr) return nullptr;
  if (operands[0] == operands[1]) return operands[0];
  for (int side : {0, 1}) {
    if (const std::optional<int64_t> known = ConstantInt(operands[side])) {
      return (*known != 0) == (op == Op::kAnd) ? operands[1 - side] : operands[side];
    }
  }
  return nullptr;
}

// Arithmetic on iotas stays index arithmetic, so that masks and gathers built from them are
// understood by range analysis.
const Expr* ExprPool::FoldIndexArithmetic(Op op, ExprSpan operands) {
  if (op != Op::kAdd && op != Op::kSubtract && op != Op::kMultiply) return nullptr;
  const Expr* a = AsIndex(operands[0]);
  const Expr* b = a != nullptr ? AsIndex(operands[1]) : nullptr;
  if (b == nullptr) return nullptr;
  const Expr* result = nullptr;
  if (op != Op::kMultiply) {
    result = Affine({a, b}, {1, op == Op::kAdd ? 1 : -1});
  } else if (ConstantInt(a) || ConstantInt(b) || a->has_size || b->has_size) {
    result = Multiply(a, b);
  }
  if (result == nullptr || !Range{-kMaxElements, kMaxElements}.Contains(result->range)) {
    return nullptr;
  }
  return Convert(result, operands[0]->dtype);
}

const Expr* ExprPool::Apply(Op op, ExprSpan operands, DimSpan ints) {
  if (op == Op::kSelect) return Select(operands[0], operands[1], operands[2]);
  if (op == Op::kCompare) {
    return Compare(static_cast<Direction>(ints[0]), operands[0], operands[1], ints[1] != 0);
  }
  if (const Expr* folded = FoldLogic(op, operands)) return folded;
  if (const Expr* folded = FoldIndexArithmetic(op, operands)) return folded;
  return Intern({.kind = ExprKind::kOp,
                 .dtype = op == Op::kIsFinite ? DType::kBool : operands.back()->dtype,
                 .op = op,
                 .operands = {operands.begin(), operands.end()},
                 .ints = {ints.begin(), ints.end()}});
}

const Expr* ExprPool::Convert(const Expr* x, DType dtype) {
  const std::optional<int64_t> constant = ConstantInt(x);
  if (constant && IsInteger(dtype)) return Int(dtype, *constant);
  if (x->dtype == dtype) return x;
  if (const Expr* index = AsIndex(x); index != nullptr && dtype != DType::kBool) {
    if (IsInteger(dtype)) {
      if (dtype == DType::kI64) return index;
      x = index;
    } else if (RangeOf(DType::kI32).Contains(index->range)) {
      x = Convert(index, DType::kI32);  // Vector units convert from 32 bits far more readily.
    }
  }
  return Intern({.kind = ExprKind::kOp, .dtype = dtype, .op = Op::kConvert, .operands = {x}});
}

const Expr* ExprPool::Bitcast(const Expr* x, DType dtype) {
  if (x->Is(Op::kBitcastConvert)) x = x->operands[0];
  if (x->dtype == dtype) return x;
  if (x->kind == ExprKind::kConstant) return Bits(dtype, x->ints[0]);
  return Intern(
      {.kind = ExprKind::kOp, .dtype = dtype, .op = Op::kBitcastConvert, .operands = {x}});
}

const Expr* ExprPool::Compare(Direction direction, const Expr* a, const Expr* b, bool total_order) {
  const Expr* left = AsIndex(a);
  if (const Expr* right = left != nullptr ? AsIndex(b) : nullptr) {
    const Expr* difference = Affine({left, right}, {1, -1});
    switch (direction) {
      case Direction::kEq:
        return InRange(difference, {0, 0});
      case Direction::kNe:
        return Apply(Op::kNot, {InRange(difference, {0, 0})});
      case Direction::kGe:
        return InRange(difference, {0, kHuge});
      case Direction::kGt:
        return InRange(difference, {1, kHuge});
      case Direction::kLe:
        return InRange(difference, {-kHuge, 0});
      case Direction::kLt:
        return InRange(difference, {-kHuge, -1});
    }
  }
  return Intern({.kind = ExprKind::kOp,
                 .dtype = DType::kBool,
                 .op = Op::kCompare,
                 .operands = {a, b},
                 .ints = {static_cast<int64_t>(direction), total_order && IsFloat(a->dtype)}});
}

const Expr* ExprPool::Select(const Expr* condition, const Expr* on_true, const Expr* on_false) {
  if (const std::optional<int64_t> known = ConstantInt(condition)) {
    return *known != 0 ? on_true : on_false;
  }
  if (on_true == on_false) return on_true;
  return Intern({.kind = ExprKind::kOp,
                 .dtype = on_true->dtype,
                 .op = Op::kSelect,
                 .operands = {condition, on_true, on_false}});
}

const Expr* ExprPool::Rebuild(const Expr& like, ExprSpan operands) {
  const DimSpan ints = like.ints;
  switch (like.kind) {
    case ExprKind::kVar:
      return Var(like.slot(), like.range);
    case ExprKind::kAffine:
      return Affine(operands, ints.first(operands.size()), ints.back());
    case ExprKind::kFloorDiv:
      return FloorDiv(operands[0], ints[0]);
    case ExprKind::kMod:
      return Mod(operands[0], ints[0]);
    case ExprKind::kClamp:
      return Clamp(operands[0], {ints[0], ints[1]}, ints[2] != 0);
    case ExprKind::kScalar:
      return Scalar(like.buffer(), like.range);
    case ExprKind::kProduct:
      return Multiply(operands[0], operands[1]);
    case ExprKind::kInRange:
      return InRange(operands[0], {ints[0], ints[1]});
    case ExprKind::kOp:
      if (like.op == Op::kConvert) return Convert(operands[0], like.dtype);
      if (like.op == Op::kBitcastConvert) return Bitcast(operands[0], like.dtype);
      return Apply(like.op, operands, ints);
    case ExprKind::kLoad:
      return Load(like.dtype, like.buffer(), operands[0], ints[1] != 0,
                  operands.size() > 1      ? operands[1]
                  : like.relies_on_guard() ? Bool(true)
                                           : nullptr);
    case ExprKind::kSymbol:
      return Symbol(like.dtype, like.number(), operands);
    case ExprKind::kConstant:
    case ExprKind::kRare:
      break;
  }
  return Intern({.kind = like.kind,
                 .dtype = like.dtype,
                 .op = like.op,
                 .operands = {operands.begin(), operands.end()},
                 .ints = like.ints});
}

}  // namespace jitc

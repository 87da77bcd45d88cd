#include "codegen/cpu/contraction/operands.h"

#include <cstdlib>

#include "absl/algorithm/container.h"
#include "llvm/Support/MathExtras.h"

#include "kernel/rewrite.h"

namespace jitc::cpu {

DimList Joined(std::initializer_list<DimList> lists) {
  DimList all;
  for (const DimList& dims : lists) all.insert(all.end(), dims.begin(), dims.end());
  return all;
}

ExprList VarsOf(ExprPool& pool, const DimList& dims) {
  ExprList vars;
  for (const Dim& dim : dims) vars.push_back(pool.Var(dim.slot, dim.range()));
  return vars;
}

Dims ExtentsOf(const DimList& dims) {
  Dims extents;
  for (const Dim& dim : dims) extents.push_back(dim.extent);
  return extents;
}

const Expr* Unconverted(const Expr* operand) {
  while (operand->Is(Op::kConvert)) operand = operand->operands[0];
  return operand;
}

bool IsStridedLoad(const Expr* operand, const Kernel& kernel) {
  if (operand->kind != ExprKind::kLoad || operand->guard() != nullptr) return false;
  const Expr* offset = operand->operands[0];
  return InBounds(offset, kernel.buffers[operand->buffer()]) &&
         absl::c_all_of(AffineView(offset).terms, [](const Expr* term) {
           return term->kind == ExprKind::kVar || term->vars == 0;
         });
}

Axes AxesOf(const Expr* load, const DimList& dims) {
  Axes axes;
  for (const Dim& dim : dims) {
    axes.extents[axes.count] = dim.extent;
    axes.strides[axes.count++] = *StrideOf(load->operands[0], dim.slot) * SizeOf(load->dtype);
  }
  return axes;
}

const Expr* MainLoad(const Expr* operand, const Kernel& kernel) {
  const auto size = [&](const Expr* expr) {
    return expr != nullptr && expr->kind == ExprKind::kLoad ? kernel.buffers[expr->buffer()].size
                                                            : 0;
  };
  const Expr* largest = nullptr;
  for (const Expr* expr : Reachable({operand})) {
    if (size(expr) > size(largest)) largest = expr;
  }
  return largest;
}

int64_t Distance(const Expr* operand, const Kernel& kernel, Dim dim) {
  const Expr* load = MainLoad(operand, kernel);
  if (load == nullptr) return 0;
  const AffineView view(load->operands[0]);
  int64_t distance = 0;
  for (size_t i = 0; i < view.terms.size(); ++i) {
    if (view.terms[i]->DependsOn(dim.slot)) distance += std::abs(view.coefficients[i]);
  }
  return distance;
}

bool IsOuter(const Expr* operand, const Kernel& kernel, Dim a, Dim b) {
  return std::pair(-Distance(operand, kernel, a), a.slot) <
         std::pair(-Distance(operand, kernel, b), b.slot);
}

std::optional<DType> GroupedType(const Contraction& c, const Target& target) {
  using enum DType;
  const auto source = [](const Expr* operand) {
    return operand->Is(Op::kConvert) ? operand->operands[0]->dtype : operand->dtype;
  };
  const auto fits_half = [](DType dtype) { return dtype == kI8 || dtype == kU8 || dtype == kI16; };
  const DType left = source(c.lhs), right = source(c.rhs);
  if (!IsInteger(c.result->dtype) || SizeOf(c.result->dtype) != 4 || !fits_half(left) ||
      !fits_half(right) || c.k.empty() || c.k.back().limit != nullptr) {
    return std::nullopt;
  }
  const bool has_quads = target.features.vector_bytes == 64 && left == kU8 && right == kI8 &&
                         c.k.back().extent % 4 == 0;
  return has_quads ? kU8 : kI16;
}

void GroupDepth(Kernel& kernel, const Target& target) {
  ExprPool& pool = *kernel.pool;
  auto& c = std::get<Contraction>(kernel.form);
  const std::optional<DType> dtype = GroupedType(c, target);
  if (!dtype) return;
  const Expr* load = c.lhs->operands[0];
  if (load->dtype != *dtype || !IsStridedLoad(load, kernel)) return;
  const Dim k = c.k.back();
  const KernelBuffer& buffer = kernel.buffers[load->buffer()];
  // The last pair of an odd run reaches one element further.
  if (StrideOf(load->operands[0], k.slot) != 1 ||
      (k.extent % 2 != 0 &&
       (buffer.is_partial() || load->operands[0]->range.max + 1 >= buffer.size))) {
    return;
  }
  c.group_size = 4 / SizeOf(*dtype);
  c.k.back().extent = llvm::divideCeilSigned(k.extent, c.group_size);
  const Expr* first = pool.Scale(pool.Var(k.slot, c.k.back().range()), c.group_size);
  const auto word = [&](int64_t value) { return pool.Int(c.rhs->dtype, value); };
  const int64_t bits = int64_t{8} * SizeOf(*dtype);
  const Expr* all = word(0);
  for (int i = 0; i < c.group_size; ++i) {
    const Expr* place = pool.Shift(first, i);
    const Expr* own = pool.Select(pool.InRange(place, k.range()),
                                  Substitution(pool, k.slot, place)(c.rhs), word(0));
    if (i + 1 < c.group_size) own = pool.And(own, word((1 << bits) - 1));
    all = i == 0 ? own
                 : pool.Apply(Op::kOr, {all, pool.Apply(Op::kShiftLeft, {own, word(i * bits)})});
  }
  c.rhs = all;
  c.lhs = Substitution(pool, k.slot, first)(c.lhs);
  if (c.k.back().extent == 1 && c.k.size() > 1) c.k.pop_back();
}

std::optional<Multiplication> MultiplicationOf(const Kernel& kernel) {
  const auto& c = std::get<Contraction>(kernel.form);
  if (c.n.size() != 1 || c.k.empty()) return std::nullopt;
  if (std::max({c.batch.size(), c.m.size(), c.k.size()}) > Axes::kCapacity) return std::nullopt;
  const DType dtype = c.result->dtype;
  if (SizeOf(dtype) < 4 || (SizeOf(dtype) > 4 && dtype != DType::kF64)) return std::nullopt;
  if (c.group_size > 1)
    return c.group_size == 2 ? Multiplication::kI16Pairs : Multiplication::kByteQuads;
  if (!IsStridedLoad(c.lhs, kernel)) return std::nullopt;
  if (IsInteger(dtype)) return Multiplication::kI32;
  return dtype == DType::kF32 ? Multiplication::kF32 : Multiplication::kF64;
}

}  // namespace jitc::cpu

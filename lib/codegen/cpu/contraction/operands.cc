#include "codegen/cpu/contraction/operands.h"

#include <cstdlib>

#include "absl/algorithm/container.h"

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

bool FitsHalfWord(const Expr* operand) {
  if (!operand->Is(Op::kConvert) || !IsInteger(operand->dtype)) return false;
  const DType source = operand->operands[0]->dtype;
  return source == DType::kI8 || source == DType::kU8 || source == DType::kI16;
}

std::optional<Multiplication> MultiplicationOf(const Kernel& kernel) {
  const auto& c = std::get<Contraction>(kernel.form);
  if (c.n.size() != 1 || c.k.empty()) return std::nullopt;
  if (std::max({c.batch.size(), c.m.size(), c.k.size()}) > Axes::kCapacity) return std::nullopt;
  const DType dtype = c.result->dtype;
  if (SizeOf(dtype) < 4 || (SizeOf(dtype) > 4 && dtype != DType::kF64)) return std::nullopt;
  if (IsStridedLoad(c.lhs, kernel)) {
    if (IsInteger(dtype)) return Multiplication::kI32;
    return dtype == DType::kF32 ? Multiplication::kF32 : Multiplication::kF64;
  }
  if (!FitsHalfWord(c.lhs) || !FitsHalfWord(c.rhs) || c.k.back().limit != nullptr)
    return std::nullopt;
  const Expr* load = c.lhs->operands[0];
  if (load->dtype != DType::kI16 || !IsStridedLoad(load, kernel)) return std::nullopt;
  // The last pair of an odd run reaches one element further.
  const Expr* offset = load->operands[0];
  const bool has_pairs =
      StrideOf(offset, c.k.back().slot) == 1 && !kernel.buffers[load->buffer()].is_partial() &&
      offset->range.max + c.k.back().extent % 2 < kernel.buffers[load->buffer()].size;
  return has_pairs ? std::optional(Multiplication::kI16Pairs) : std::nullopt;
}

}  // namespace jitc::cpu

#include "codegen/cpu/contraction/operands.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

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

void Unify(Kernel& kernel, DimList& dims) {
  ExprPool& pool = *kernel.pool;
  const auto is_limited = [](Dim dim) { return dim.limit != nullptr; };
  if (dims.size() < 2 || std::any_of(dims.begin() + 1, dims.end(), is_limited)) return;
  Dim whole{dims[0].slot, PointCount(dims)};
  if (is_limited(dims[0])) whole.limit = pool.Scale(dims[0].limit, whole.extent / dims[0].extent);
  const ExprList index = pool.Delinearize(pool.Var(whole.slot, whole.range()), ExtentsOf(dims));
  const DimList parts = std::exchange(dims, {whole});
  Rewriter unify(pool, [&](Rewriter&, const Expr& expr) -> const Expr* {
    for (size_t d = 0; expr.kind == ExprKind::kVar && d < parts.size(); ++d) {
      if (parts[d].slot == expr.slot()) return index[d];
    }
    return nullptr;
  });
  MapExprs(kernel, [&](const Expr* expr) { return unify(expr); });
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
  if (c.k.empty() || c.k.back().limit != nullptr || !c.lhs->Is(Op::kConvert)) return std::nullopt;
  const bool is_wide = target.features.vector_bytes == 64;
  const int64_t run = c.k.back().extent;
  if (c.result->dtype == kF32 && left == kBF16 && right == kBF16 && c.rhs->Is(Op::kConvert) &&
      is_wide && run % 2 == 0)
    return kBF16;
  if (!IsInteger(c.result->dtype) || SizeOf(c.result->dtype) != 4 || !fits_half(left) ||
      !fits_half(right)) {
    return std::nullopt;
  }
  const bool has_quads = is_wide || target.features.architecture == Architecture::kAArch64;
  return has_quads && SizeOf(left) == 1 && right == kI8 && run % 4 == 0 ? left : kI16;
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
  const bool is_float = IsFloat(*dtype);
  const DType word_type = is_float ? DType::kU32 : c.rhs->dtype;
  const Expr* part =
      is_float ? pool.Convert(pool.Bitcast(c.rhs->operands[0], DType::kU16), word_type) : c.rhs;
  const auto word = [&](int64_t value) { return pool.Int(word_type, value); };
  const int64_t bits = int64_t{8} * SizeOf(*dtype);
  const Expr* all = word(0);
  for (int i = 0; i < c.group_size; ++i) {
    const Expr* place = pool.Shift(first, i);
    const Expr* own = pool.Select(pool.InRange(place, k.range()),
                                  Substitution(pool, k.slot, place)(part), word(0));
    if (i + 1 < c.group_size && !is_float) own = pool.And(own, word((1 << bits) - 1));
    all = i == 0 ? own
                 : pool.Apply(Op::kOr, {all, pool.Apply(Op::kShiftLeft, {own, word(i * bits)})});
  }
  c.rhs = is_float ? pool.Bitcast(all, c.rhs->dtype) : all;
  c.lhs = Substitution(pool, k.slot, first)(c.lhs);
  if (c.k.back().extent == 1 && c.k.size() > 1) c.k.pop_back();
}

std::optional<Multiplication> MultiplicationOf(const Kernel& kernel) {
  const auto& c = std::get<Contraction>(kernel.form);
  if (c.n.size() != 1 || c.k.empty()) return std::nullopt;
  if (std::max({c.batch.size(), c.m.size(), c.k.size()}) > Axes::kCapacity) return std::nullopt;
  const DType dtype = c.result->dtype;
  if (SizeOf(dtype) < 4 || (SizeOf(dtype) > 4 && dtype != DType::kF64)) return std::nullopt;
  if (c.group_size == 2)
    return IsFloat(dtype) ? Multiplication::kBf16Pairs : Multiplication::kI16Pairs;
  if (c.group_size == 4)
    return IsSigned(Unconverted(c.lhs)->dtype) ? Multiplication::kSignedQuads
                                               : Multiplication::kUnsignedQuads;
  if (!IsStridedLoad(c.lhs, kernel)) return std::nullopt;
  if (IsInteger(dtype)) return Multiplication::kI32;
  return dtype == DType::kF32 ? Multiplication::kF32 : Multiplication::kF64;
}

}  // namespace jitc::cpu

// What the schedule of a contraction needs to know about the expressions of its operands.
#pragma once

#include <cstdint>
#include <optional>

#include "codegen/cpu/target.h"
#include "kernel/kernel.h"
#include "runtime/cpu/contraction/axes.h"
#include "runtime/cpu/contraction/tile.h"

namespace jitc::cpu {

// Every dimension of `lists`, in order.
DimList Joined(std::initializer_list<DimList> lists);
ExprList VarsOf(ExprPool& pool, const DimList& dims);
Dims ExtentsOf(const DimList& dims);
// Replaces some of the kernel's dimensions by at most one, unless an inner one has a limit.
void Unify(Kernel& kernel, DimList& dims);

// `operand` without the conversions around it.
const Expr* Unconverted(const Expr* operand);
// Whether `operand` is a load with a constant stride along every dimension.
bool IsStridedLoad(const Expr* operand, const Kernel& kernel);
// `load` has a constant stride along each of `dims`.
Axes AxesOf(const Expr* load, const DimList& dims);
// The load from the largest buffer, or null.
const Expr* MainLoad(const Expr* operand, const Kernel& kernel);
// Roughly how many elements one step along `dim` moves the main load.
int64_t Distance(const Expr* operand, const Kernel& kernel, Dim dim);
// Orders dimensions as the main load has them in memory, outermost first.
bool IsOuter(const Expr* operand, const Kernel& kernel, Dim a, Dim b);

// The type in which the micro-kernels could take the lhs, several neighbours along k to a word.
std::optional<DType> GroupedType(const Contraction& c, const Target& target);
// Makes each step along k such a group, if the lhs lies so in memory.
void GroupDepth(Kernel& kernel, const Target& target);
// How a contraction can be multiplied as it stands, if at all.
std::optional<Multiplication> MultiplicationOf(const Kernel& kernel);

}  // namespace jitc::cpu

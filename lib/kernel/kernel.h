// The kernel IR: a few forms of loop nest over scalar expressions, free of any target.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "absl/functional/function_ref.h"

#include "kernel/expr.h"

namespace jitc {

struct KernelBuffer {
  DType dtype = DType::kF32;
  int64_t size = 0;       // In elements.
  int64_t alignment = 1;  // In bytes.
  bool written = false;
  // May be the same memory as another buffer that is marked so. Each point then reads only the
  // elements that it writes: it must run exactly once, and load before it stores.
  bool aliased = false;
  // Holds one row between sweeps and is no argument. Every parallel point has its own.
  bool local = false;
  // If not 0, its size is only the most that it could hold. Each access then has a guard, unless it
  // is certain to be inside. Its elements come in unbroken runs of this many.
  int64_t granule = 0;
  // No memory, but the place of a scalar among the arguments.
  bool is_scalar = false;

  bool is_partial() const { return granule > 0; }
};

// A loop variable and how many values it takes, from 0. Always more than one.
struct Dim {
  int slot = 0;
  int64_t extent = 0;
  // If not null, the variable must also stay below this index: see transforms/limits.h.
  const Expr* limit = nullptr;

  Range range() const { return {0, extent - 1}; }
};
using DimList = absl::InlinedVector<Dim, 4>;

int64_t PointCount(absl::Span<const Dim> dims);
VarSet SlotsOf(absl::Span<const Dim> dims);

// A function of scalars, whose argument i is symbol i. It sees no other symbol or variable.
struct ScalarFunction {
  ExprList results;

  // The results for the given arguments, in `pool`.
  ExprList Call(ExprPool& pool, ExprSpan arguments) const;
};

// Stores are in bounds wherever their guard holds.
struct Store {
  int buffer = 0;
  const Expr* offset = nullptr;
  const Expr* value = nullptr;
  const Expr* guard = nullptr;  // Null for "always".
  // The sweep's scan counts the points where the guard holds, and each has the offset after that of
  // the one before. Offsets past the last may be overwritten, if the guard would allow their count.
  bool packs = false;
};

// Combines `inputs` over the points of a sweep. `inits` may be combined in any number of times.
struct Reduction {
  ExprList inits;
  ExprList inputs;
  ScalarFunction combiner;  // Takes all accumulators, then all inputs.
  // If not empty, a cheaper combiner for where the inputs come later than all that is accumulated.
  ScalarFunction in_order;
  // Symbols. Those of a reduction are for later sweeps; those of a scan vary within its own.
  ExprList results;
  // The combiner adds, and the input is a product that need not be rounded first.
  bool may_fuse_product = false;
  bool is_full_precision = false;  // No option may round the factors of that product.
  // The combiner may not commute, so points must be combined in row-major order, in any grouping.
  bool keeps_order = false;
};

// One pass over the inner dimensions, or a single step if there are none.
struct Sweep {
  DimList dims;
  std::vector<Reduction> reductions;
  std::vector<Reduction> scans;  // Inclusive, over one dimension. Each may use those before.
  std::vector<Store> stores;

  // Whether a schedule must leave the dimensions in their order.
  bool keeps_order() const { return std::ranges::any_of(reductions, &Reduction::keeps_order); }
  // What adds a point to an accumulator that runs forward along the last dimension.
  const ScalarFunction& StepOf(const Reduction& reduction) const {
    return dims.size() == 1 && !reduction.in_order.results.empty() ? reduction.in_order
                                                                   : reduction.combiner;
  }
};

// Independent rows, each a sequence of sweeps. An elementwise kernel has one, without dimensions.
struct Loop {
  DimList parallel;
  std::vector<Sweep> sweeps;
};

// With this, a contraction's lhs is a score, and the softmax of the scores along k takes its place.
// A score may use `product`, the sum over `depth` of query * key. If none does, all three are null.
struct Attention {
  DimList depth;
  const Expr* query = nullptr;    // It does not depend on n or k.
  const Expr* key = nullptr;      // Nor this on m or n.
  const Expr* product = nullptr;  // A symbol.
};

// For each point of batch, m and n: `result` is the sum over k of lhs * rhs, and then the stores
// are made. lhs does not depend on n, nor rhs on m. Both have the type of `result`.
struct Contraction {
  DimList batch, m, n, k;
  const Expr* lhs = nullptr;
  const Expr* rhs = nullptr;
  const Expr* result = nullptr;  // A symbol.
  std::vector<Store> stores;
  bool is_full_precision = false;  // No option may round the factors.
  // It is loaded from a constant that the target has laid out for itself.
  bool is_rhs_packed = false;
  // If more than 1, each step along k stands for so many narrow integers. The rhs holds them side
  // by side, and the lhs is the first of them in memory.
  int group_size = 1;
  std::optional<Attention> attention;
};

// For each point where `guard` holds: targets[offset] = combiner(targets[offset], updates).
struct Scatter {
  DimList parallel;  // Points that differ in one of these never share an offset.
  DimList serial;    // The others; in row-major order where that matters.
  const Expr* guard = nullptr;
  const Expr* offset = nullptr;  // In bounds where the guard holds.
  ExprList updates;
  absl::InlinedVector<int, 2> targets;  // Buffers.
  ScalarFunction combiner;
};

// For each parallel point: sorts `inputs` along one dimension, stably, and stores the first `keep`
// of them. Element i of input j goes to outputs[j] at `offset`, with i for the variable `along`.
struct Sort {
  DimList parallel;
  Dim along;
  int64_t keep = 0;
  ExprList inputs;
  ScalarFunction less;  // Its arguments 2j and 2j + 1 are the left and right values of input j.
  const Expr* offset = nullptr;
  absl::InlinedVector<int, 2> outputs;  // Buffers, or kUnusedOutput.
  // If a target's earlier kernel has stored the keys: their buffer, and one to sort them in.
  absl::InlinedVector<int, 2> keys_and_records;
  const Expr* guard = nullptr;  // On the stores, in the terms of `offset`. Null for "always".
};
inline constexpr int kUnusedOutput = -1;

// The sweeps of a loop reuse variable slots, which follow those of its parallel dimensions.
struct Kernel {
  // Arguments first, in order, then local buffers.
  std::vector<KernelBuffer> buffers;
  std::variant<Loop, Contraction, Scatter, Sort> form;
  // Copies of a kernel share it, so use them from one thread at a time.
  std::shared_ptr<ExprPool> pool;

  int argument_count() const;
};

// Replace each expression that a kernel holds, but for those in scalar functions.
using ExprMap = absl::FunctionRef<const Expr*(const Expr*)>;
void MapExprs(Sweep& sweep, ExprMap map);
void MapExprs(Loop& loop, ExprMap map);
void MapExprs(Kernel& kernel, ExprMap map);
void MapScalarFunctions(Kernel& kernel, ExprMap map);

// The expressions that MapExprs would visit.
template <typename T>
std::vector<const Expr*> Roots(T holder) {
  std::vector<const Expr*> roots;
  MapExprs(holder, [&](const Expr* expr) { return roots.emplace_back(expr); });
  return roots;
}

// Both conditions. Null stands for true.
const Expr* Both(ExprPool& pool, const Expr* a, const Expr* b);

// The same computation as a loop with one reducing sweep. Not for attention.
Loop AsLoop(const Contraction& contraction, ExprPool& pool);

// Whether an access at `offset`, if it has no guard, is certain to lie inside `buffer`.
inline bool InBounds(const Expr* offset, const KernelBuffer& buffer) {
  return buffer.is_partial() || Range{0, buffer.size - 1}.Contains(offset->range);
}

// A listing for people. Kernels with the same listing are interchangeable.
std::string ToString(const Kernel& kernel);

}  // namespace jitc

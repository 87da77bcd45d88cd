// Scalar expressions: what a kernel computes at one point of its iteration space.
//
// Expressions are interned in a pool, so equal ones are one pointer. They are pure and total:
// any of them may be evaluated early, twice or needlessly.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>

#include "absl/container/flat_hash_set.h"
#include "absl/container/inlined_vector.h"
#include "absl/types/span.h"

#include "artifact/shapes.h"
#include "artifact/types.h"
#include "graph/attributes.h"
#include "graph/op.h"

namespace jitc {

// Loop variables are numbered; a VarSet has one bit for each.
using VarSet = uint64_t;
constexpr VarSet VarBit(int slot) { return VarSet{1} << slot; }
// Marks what changes as a kernel runs: the results of sweeps, and memory that it writes.
inline constexpr VarSet kDependsOnState = VarBit(63);

enum class ExprKind : uint8_t {
  // Indices: exact i64 arithmetic with a known range.
  kVar,       // A loop variable. ints: slot, min, max.
  kAffine,    // The sum of ints[i] * operands[i], plus ints.back(). A constant has no operands.
  kFloorDiv,  // operands[0] / ints[0], rounded down.
  kMod,       // What kFloorDiv leaves; never negative.
  kScalar,    // One of the launch's, which is argument ints[0]. Then its min and max.
  kProduct,   // Of two indices, one of which is a size.
  // An integer value of any type, clamped to [ints[0], ints[1]]: an index from data. ints[2] says
  // whether it is a size.
  kClamp,

  // Values.
  kInRange,   // Whether the index operands[0] lies in [ints[0], ints[1]].
  kConstant,  // ints[0] holds the bits, zero-extended.
  // Element operands[0] of buffer ints[0]. Out of bounds, or where a guard in operands[1] is false,
  // it is harmless and arbitrary.
  kLoad,
  kOp,  // An elementwise `op`. ints: see ExprPool::Apply.
  // operands[1], or where operands[0] is true the exact but slow `op` of the one or two operands
  // that follow. A target keeps the slow form out of line, behind a branch that is rarely taken.
  kRare,
  // Value number ints[0], defined elsewhere: a sweep's result or a combiner's argument. Any
  // operands are the indices with which it varies.
  kSymbol,
};

struct Expr;
using ExprList = absl::InlinedVector<const Expr*, 4>;
using ExprSpan = absl::Span<const Expr* const>;

struct Expr {
  ExprKind kind;
  DType dtype;  // Never complex. i64 for an index.
  Op op = Op::kConstant;
  ExprList operands;
  absl::InlinedVector<int64_t, 4> ints;

  // Derived from the fields above.
  int32_t id = 0;         // Dense within the pool, and above the ids of the operands.
  VarSet vars = 0;        // What the value depends on.
  Range range;            // Of an index.
  bool has_size = false;  // It depends on a size that is not known when compiling.

  bool is_index() const { return kind <= ExprKind::kClamp; }
  bool Is(Op o) const { return kind == ExprKind::kOp && op == o; }
  bool DependsOn(int slot) const { return (vars & VarBit(slot)) != 0; }
  // The first of `ints`, by the names that the kinds give it.
  int slot() const { return static_cast<int>(ints[0]); }
  int buffer() const { return static_cast<int>(ints[0]); }
  int number() const { return static_cast<int>(ints[0]); }
  // A load's, or null.
  const Expr* guard() const { return operands.size() > 1 ? operands[1] : nullptr; }

  // Whether it is a load that nothing but its guard keeps within its buffer.
  bool relies_on_guard() const { return kind == ExprKind::kLoad && ints[2] != 0; }
};

// The value of a constant index, integer or bool.
std::optional<int64_t> ConstantInt(const Expr* expr);
// The value of an f32 or f64 constant.
std::optional<double> ConstantFloat(const Expr* expr);

// Any index, seen as a sum of multiples of indices that are not sums.
struct AffineView {
  explicit AffineView(const Expr* index);

  ExprList terms;
  Dims coefficients;
  int64_t constant = 0;
};

// How much `index` grows with each step of variable `slot`, if that is always the same.
std::optional<int64_t> StrideOf(const Expr* index, int slot);

// Makes and owns expressions, simplifying as it goes. An index may be used as an i64 value.
class ExprPool {
 public:
  ExprPool() = default;
  ExprPool(const ExprPool&) = delete;
  ExprPool& operator=(const ExprPool&) = delete;

  // Indices; see index.cc.
  const Expr* Index(int64_t value);
  // A variable with one possible value is that constant.
  const Expr* Var(int slot, Range range);
  const Expr* Affine(ExprSpan terms, DimSpan coefficients, int64_t constant = 0);
  const Expr* Sum(const Expr* a, const Expr* b) { return Affine({a, b}, {1, 1}); }
  const Expr* Scale(const Expr* x, int64_t factor, int64_t plus = 0) {
    return Affine({x}, {factor}, plus);
  }
  const Expr* Shift(const Expr* x, int64_t plus) { return Scale(x, 1, plus); }
  const Expr* FloorDiv(const Expr* x, int64_t divisor);
  const Expr* Mod(const Expr* x, int64_t divisor);
  const Expr* Scalar(int argument, Range range);
  const Expr* Multiply(const Expr* a, const Expr* b);
  const Expr* Clamp(const Expr* value, Range range, bool is_size = false);
  const Expr* InRange(const Expr* index, Range range);
  const Expr* Below(const Expr* index, const Expr* limit) {
    return Compare(Direction::kLt, index, limit);
  }
  // Between an index per dimension and the offset in a row-major array.
  const Expr* Linearize(ExprSpan index, DimSpan dims);
  ExprList Delinearize(const Expr* offset, DimSpan dims);

  // Values; see expr.cc.
  const Expr* Bits(DType dtype, uint64_t bits);
  const Expr* Int(DType dtype, int64_t value) { return Bits(dtype, value); }
  const Expr* Bool(bool value) { return Bits(DType::kBool, value); }
  // f32 or f64.
  const Expr* Float(DType dtype, double value);
  // `changes` says that the kernel also writes the buffer. A load of a partial buffer has a
  // `guard`, if only one that is always true.

  const Expr* Load(DType dtype, int buffer, const Expr* offset, bool changes = false,
                   const Expr* guard = nullptr);
  const Expr* Symbol(DType dtype, int number, ExprSpan varies_with = {});
  const Expr* Rare(Op op, const Expr* is_rare, const Expr* usual, ExprSpan arguments);

  // An elementwise op whose result has the type of its last operand, or bool for a test.
  // kCompare has the ints {direction, total_order}, kReducePrecision {exponent, mantissa bits}.
  const Expr* Apply(Op op, ExprSpan operands, DimSpan ints = {});
  const Expr* Convert(const Expr* x, DType dtype);
  const Expr* Bitcast(const Expr* x, DType dtype);
  const Expr* Compare(Direction direction, const Expr* a, const Expr* b, bool total_order = false);
  const Expr* Select(const Expr* condition, const Expr* on_true, const Expr* on_false);
  const Expr* And(const Expr* a, const Expr* b) { return Apply(Op::kAnd, {a, b}); }

  // The index that equals the integer `value`, if there is one; otherwise null.
  const Expr* AsIndex(const Expr* value);

  // `like`, which may belong to another pool, over new operands.
  const Expr* Rebuild(const Expr& like, ExprSpan operands);

  int size() const { return static_cast<int>(exprs_.size()); }

 private:
  struct Hash {
    size_t operator()(const Expr* expr) const;
  };
  struct Equal {
    bool operator()(const Expr* a, const Expr* b) const;
  };

  struct Division;

  const Expr* Intern(Expr expr);
  Division Divide(const Expr* x, int64_t divisor);
  const Expr* FoldLogic(Op op, ExprSpan operands);
  const Expr* FoldIndexArithmetic(Op op, ExprSpan operands);

  std::deque<Expr> exprs_;
  absl::flat_hash_set<const Expr*, Hash, Equal> interned_;
};

}  // namespace jitc

#include "codegen/cpu/sort/keys.h"

#include <algorithm>
#include <bit>
#include <optional>
#include <vector>

#include "absl/algorithm/container.h"

#include "kernel/rewrite.h"

namespace jitc::cpu {
namespace {

constexpr int kWordBits = 32;

struct Key {
  const Expr* value;  // Of the comparator's left arguments.
  Direction direction;
  bool is_total_order;
};

bool UsesOnlyLeft(const Expr* expr) {
  return absl::c_none_of(Reachable({expr}), [](const Expr* part) {
    return part->kind == ExprKind::kSymbol && part->number() % 2 == 1;
  });
}

class KeyMatcher {
 public:
  explicit KeyMatcher(ExprPool& pool)
      : mirror_(pool, [&pool](Rewriter&, const Expr& expr) {
          return expr.kind == ExprKind::kSymbol ? pool.Symbol(expr.dtype, expr.number() ^ 1)
                                                : nullptr;
        }) {}

  // The most significant first. Empty if `less` is of another form.
  std::vector<Key> Match(const Expr* less) {
    std::vector<Key> keys;
    while (const Expr* rest = MatchLink(less, keys)) less = rest;
    const std::optional<Key> last = AsOrder(less);
    if (!last) return {};
    keys.push_back(*last);
    return keys;
  }

 private:
  // f(left) compared with f(right), either way round.
  std::optional<Key> AsComparison(const Expr* expr) {
    if (!expr->Is(Op::kCompare) || mirror_(expr->operands[0]) != expr->operands[1]) return {};
    Key key{expr->operands[0], static_cast<Direction>(expr->ints[0]), expr->ints[1] != 0};
    if (UsesOnlyLeft(key.value)) return key;
    key.value = expr->operands[1];
    if (key.direction == Direction::kLt || key.direction == Direction::kGt) {
      key.direction = key.direction == Direction::kLt ? Direction::kGt : Direction::kLt;
    }
    return UsesOnlyLeft(key.value) ? std::optional(key) : std::nullopt;
  }

  std::optional<Key> AsOrder(const Expr* expr) {
    const std::optional<Key> key = AsComparison(expr);
    const bool orders =
        key && (key->direction == Direction::kLt || key->direction == Direction::kGt);
    return orders ? key : std::nullopt;
  }

  // If `less` orders by one key and breaks its ties, adds the key and returns the tie-breaker.
  const Expr* MatchLink(const Expr* less, std::vector<Key>& keys) {
    const auto links = [&](const Expr* order, const Expr* test, Direction direction) {
      const std::optional<Key> key = AsOrder(order);
      const std::optional<Key> tie = key ? AsComparison(test) : std::nullopt;
      const bool matches = tie && tie->value == key->value && tie->direction == direction &&
                           tie->is_total_order == key->is_total_order;
      if (matches) keys.push_back(*key);
      return matches;
    };
    const ExprList& x = less->operands;
    if (less->Is(Op::kSelect)) {
      if (links(x[2], x[0], Direction::kEq)) return x[1];
      return links(x[1], x[0], Direction::kNe) ? x[2] : nullptr;
    }
    for (int i = 0; less->Is(Op::kOr) && i < 2; ++i) {
      const Expr* tied = x[1 - i];
      for (int j = 0; tied->Is(Op::kAnd) && j < 2; ++j) {
        if (links(x[i], tied->operands[j], Direction::kEq)) return tied->operands[1 - j];
      }
    }
    return nullptr;
  }

  Rewriter mirror_;  // Exchanges left and right.
};

const Expr* Shifted(ExprPool& pool, Op shift, const Expr* x, int bits) {
  return bits == 0 ? x : pool.Apply(shift, {x, pool.Int(x->dtype, bits)});
}

// A u32 or u64 whose low bits, as many as `x` has, ascend in the order of `key`.
const Expr* OrderedBits(ExprPool& pool, const Key& key, const Expr* x) {
  constexpr DType kUnsigned[] = {DType::kU8, DType::kU16, DType::kU32, DType::kU64};
  const DType dtype = x->dtype;
  const DType wide = SizeOf(dtype) == 8 ? DType::kU64 : DType::kU32;
  const int width = 8 * SizeOf(wide);
  const int padding = width - 8 * SizeOf(dtype);
  if (IsFloat(dtype)) x = pool.Bitcast(x, kUnsigned[std::countr_zero<unsigned>(SizeOf(dtype))]);
  x = Shifted(pool, Op::kShiftLeft, pool.Convert(x, wide), padding);
  const Expr* sign = pool.Bits(wide, uint64_t{1} << (width - 1));
  if (IsFloat(dtype)) {
    if (!key.is_total_order) {
      x = pool.Select(pool.Compare(Direction::kEq, x, sign), pool.Bits(wide, 0), x);
    }
    const Expr* negative = Shifted(pool, Op::kShiftRightArithmetic, x, width - 1);
    x = pool.Apply(Op::kXor, {x, pool.Apply(Op::kOr, {negative, sign})});
  } else if (IsSigned(dtype)) {
    x = pool.Apply(Op::kXor, {x, sign});
  }
  if (key.direction == Direction::kGt) x = pool.Apply(Op::kNot, {x});
  return Shifted(pool, Op::kShiftRightLogical, x, padding);
}

}  // namespace

ExprList KeyWords(ExprPool& pool, const Sort& sort) {
  if (sort.along.extent > INT32_MAX) return {};  // A record numbers its element in 32 bits.
  ExprList arguments;
  for (const Expr* input : sort.inputs) arguments.insert(arguments.end(), 2, input);
  ExprList words;
  int room = 0;  // In the last word.
  for (const Key& key : KeyMatcher(pool).Match(sort.less.results[0])) {
    const Expr* field =
        OrderedBits(pool, key, ScalarFunction{{key.value}}.Call(pool, arguments)[0]);
    const int bits = 8 * SizeOf(key.value->dtype);
    if (bits <= room) {
      words.back() =
          pool.Apply(Op::kOr, {Shifted(pool, Op::kShiftLeft, words.back(), bits), field});
      room -= bits;
      continue;
    }
    if (bits > kWordBits) {
      words.push_back(
          pool.Convert(Shifted(pool, Op::kShiftRightLogical, field, kWordBits), DType::kU32));
    }
    words.push_back(pool.Convert(field, DType::kU32));
    room = std::max(kWordBits - bits, 0);
  }
  return words;
}

}  // namespace jitc::cpu

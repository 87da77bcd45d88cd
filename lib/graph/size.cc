#include "graph/size.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "absl/algorithm/container.h"

#include "graph/shape_rules/shape_rules.h"

namespace jitc {
namespace {

int64_t Saturated(__int128 value) {
  return static_cast<int64_t>(std::clamp<__int128>(value, -kSizeLimit, kSizeLimit));
}

auto OrderOf(const Size::Symbol& symbol) {
  return std::tuple(symbol.scalar, symbol.data ? symbol.data.id() : 0, symbol.range.min,
                    symbol.range.max);
}

// The attribute `amounts` has, for each size, its constant and its number of terms, and then for
// each term its scalar, its factor and its range. A term with no scalar takes the next operand.
constexpr size_t kNumbersPerTerm = 4;

size_t DataCount(DimSpan amounts) {
  size_t count = 0;
  for (size_t i = 0; i < amounts.size();) {
    const int64_t terms = amounts[i + 1];
    i += 2;
    for (int64_t t = 0; t < terms; ++t, i += kNumbersPerTerm) count += amounts[i] < 0;
  }
  return count;
}

}  // namespace

Range ProductOf(Range a, Range b) {
  const auto times = [](int64_t x, int64_t y) { return Saturated(static_cast<__int128>(x) * y); };
  const auto [least, most] = std::minmax(
      {times(a.min, b.min), times(a.min, b.max), times(a.max, b.min), times(a.max, b.max)});
  return {least, most};
}

Size::Size(const Symbol& symbol) {
  if (symbol.range.size() == 1) {
    constant_ = symbol.range.min;
  } else {
    terms_.push_back({symbol});
  }
}

bool Size::depends_on_data() const {
  return absl::c_any_of(terms_, [](const Term& term) { return term.symbol.scalar < 0; });
}

Range Size::range() const {
  Range sum = {constant_, constant_};
  for (const auto& [symbol, factor] : terms_) {
    const Range part = ProductOf(symbol.range, {factor, factor});
    sum = {Saturated(sum.min + part.min), Saturated(sum.max + part.max)};
  }
  return sum;
}

Size operator+(Size a, const Size& b) {
  a.constant_ = Saturated(static_cast<__int128>(a.constant_) + b.constant_);
  for (const Size::Term& term : b.terms_) {
    auto* at = absl::c_find_if(a.terms_, [&](const Size::Term& other) {
      return OrderOf(other.symbol) >= OrderOf(term.symbol);
    });
    if (at == a.terms_.end() || at->symbol != term.symbol) {
      a.terms_.insert(at, term);
    } else if ((at->factor = Saturated(at->factor + term.factor)) == 0) {
      a.terms_.erase(at);
    }
  }
  return a;
}

Size operator*(Size a, int64_t factor) {
  if (factor == 0) return 0;
  a.constant_ = Saturated(static_cast<__int128>(a.constant_) * factor);
  for (Size::Term& term : a.terms_) {
    term.factor = Saturated(static_cast<__int128>(term.factor) * factor);
  }
  return a;
}

std::optional<Size> ExactQuotient(const Size& size, int64_t divisor) {
  if (divisor == 0 || size.constant() % divisor != 0) return std::nullopt;
  Size quotient = size.constant() / divisor;
  for (const auto& [symbol, factor] : size.terms()) {
    if (factor % divisor != 0) return std::nullopt;
    quotient = quotient + Size(symbol) * (factor / divisor);
  }
  return quotient;
}

Amount AmountOf(const Size& size) {
  Amount amount = {size.constant()};
  for (const auto& [symbol, factor] : size.terms()) amount.terms.push_back({symbol.scalar, factor});
  return amount;
}

Value AddWithSizes(Builder& b, Op op, Values operands, absl::Span<const Size> sizes,
                   Attributes attrs) {
  Dims amounts;
  for (const Size& size : sizes) {
    amounts.insert(amounts.end(), {size.constant(), std::ssize(size.terms())});
    for (const auto& [symbol, factor] : size.terms()) {
      amounts.insert(amounts.end(), {symbol.scalar, factor, symbol.range.min, symbol.range.max});
      if (symbol.scalar < 0) operands.push_back(symbol.data);
    }
  }
  attrs.Set({Attr::kAmounts, amounts});
  return b.Apply(op, operands, std::move(attrs));
}

Shape SizesOf(const Node& node) {
  const Dims& amounts = node.attrs.Ints(Attr::kAmounts);
  const Value* data = ArraysOf(node).end();
  Shape sizes;
  for (const int64_t* at = amounts.begin(); at != amounts.end();) {
    Size size = *at++;
    for (int64_t terms = *at++; terms > 0; --terms, at += kNumbersPerTerm) {
      const Size::Symbol symbol = {
          static_cast<int32_t>(at[0]), at[0] < 0 ? *data++ : Value(), {at[2], at[3]}};
      size = size + Size(symbol) * at[1];
    }
    sizes.push_back(std::move(size));
  }
  return sizes;
}

ValueSpan ArraysOf(const Node& node) {
  const ValueSpan operands = node.operands;
  return operands.first(operands.size() - DataCount(node.attrs.Ints(Attr::kAmounts)));
}

Value Prefix(Builder& b, Value x, int64_t axis, const Size& size) {
  return AddWithSizes(b, Op::kPrefix, {x}, {size}, {{Attr::kDimension, axis}});
}

Value Splice(Builder& b, Value x, int64_t axis, const Size& size, Value others) {
  return AddWithSizes(b, Op::kSplice, {x, others}, {size}, {{Attr::kDimension, axis}});
}

// Only passes make these ops, so their rules check nothing.
absl::Status InferSize(ShapeRuleContext& c) { return c.Yield(DType::kI64, {}); }

absl::Status InferLikeOperand(ShapeRuleContext& c) {
  return c.Yield(c.type(0).dtype, c.type(0).dims);
}

absl::Status InferShift(ShapeRuleContext& c) {
  return c.Yield(c.type(0).dtype, c.attrs.Ints(Attr::kShape));
}

}  // namespace jitc

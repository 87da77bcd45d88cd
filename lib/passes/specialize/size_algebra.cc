#include "passes/specialize/size_algebra.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "absl/algorithm/container.h"
#include "llvm/ADT/STLExtras.h"

namespace jitc {

using Kind = Derivation::Kind;

Range RangeOf(Kind kind, Range left, Range right) {
  if (kind == Kind::kProduct) return ProductOf(left, right);
  if (kind == Kind::kMaximum) return {std::max(left.min, right.min), std::max(left.max, right.max)};
  if (right.min > 0) {
    return {std::min(left.min / right.min, left.min / right.max),
            std::max(left.max / right.min, left.max / right.max)};
  }
  const int64_t reach = std::max(-left.min, left.max);
  return {left.min >= 0 && right.min == 0 ? 0 : -reach, reach};
}

SizeAlgebra::SizeAlgebra(std::vector<Range> given)
    : given_count_(static_cast<int32_t>(given.size())), program_{.ranges = std::move(given)} {}

bool SizeAlgebra::Restart() {
  if (!std::exchange(has_learnt_, false)) return false;
  program_.ranges.resize(given_count_);
  program_.derivations.clear();
  program_.requirements = equalities_;
  factors_.clear();
  to_fix_.clear();
  return true;
}

Size SizeAlgebra::Scalar(int32_t scalar) const {
  return Size({.scalar = scalar, .range = program_.ranges[scalar]});
}

Size SizeAlgebra::Given(int32_t scalar) const { return Substituted(Scalar(scalar)); }

Size SizeAlgebra::Substituted(const Size& size) const {
  Size sum = size.constant();
  for (const auto& [symbol, factor] : size.terms()) {
    const auto equal = equals_.find(symbol.scalar);
    sum = sum + (equal != equals_.end() ? equal->second : Size(symbol)) * factor;
  }
  return sum;
}

Size SizeAlgebra::Intern(Kind kind, const Size& left, const Size& right) {
  const Range range = RangeOf(kind, left.range(), right.range());
  if (range.size() == 1) return range.min;
  // A launch could overflow.
  if (range.min == -kSizeLimit || range.max == kSizeLimit) {
    RequireFixed(left);
    RequireFixed(right);
  }
  const Derivation derivation = {kind, AmountOf(left), AmountOf(right)};
  const auto position =
      absl::c_find(program_.derivations, derivation) - program_.derivations.begin();
  if (position == std::ssize(program_.derivations)) {
    program_.derivations.push_back(derivation);
    program_.ranges.push_back(range);
  }
  return Scalar(given_count_ + static_cast<int32_t>(position));
}

SizeAlgebra::Factors SizeAlgebra::FactorsOf(int32_t scalar) const {
  const auto found = factors_.find(scalar);
  return found != factors_.end() ? found->second : Factors{scalar};
}

// Equal products are one scalar, in whatever order they were multiplied.
Size SizeAlgebra::Monomial(const Factors& factors) {
  if (factors.empty()) return 1;
  if (factors.size() == 1) return Scalar(factors[0]);
  const Size product = Intern(Kind::kProduct, Monomial({factors.begin(), factors.end() - 1}),
                              Scalar(factors.back()));
  if (!product.is_constant()) factors_[product.terms()[0].symbol.scalar] = factors;
  return product;
}

Size SizeAlgebra::Product(const Size& left, const Size& right) {
  Size sum = left * right.constant() + (right - right.constant()) * left.constant();
  for (const Size::Term& a : left.terms()) {
    for (const Size::Term& b : right.terms()) {
      Factors factors;
      absl::c_merge(FactorsOf(a.symbol.scalar), FactorsOf(b.symbol.scalar),
                    std::back_inserter(factors));
      sum = sum + Monomial(factors) * a.factor * b.factor;
    }
  }
  return sum;
}

std::optional<Size> SizeAlgebra::ExactQuotient(const Size& left, const Size& right) {
  if (right.is_constant()) return jitc::ExactQuotient(left, right.constant());
  if (right.min() <= 0) return std::nullopt;
  if (left == right) return 1;
  if (right.terms().size() > 1 || right.constant() != 0 || left.constant() != 0) return {};
  const Factors divisor = FactorsOf(right.terms()[0].symbol.scalar);
  Size quotient;
  for (const auto& [symbol, factor] : left.terms()) {
    const Factors all = FactorsOf(symbol.scalar);
    if (!absl::c_includes(all, divisor)) return std::nullopt;
    Factors rest;
    absl::c_set_difference(all, divisor, std::back_inserter(rest));
    quotient = quotient + Monomial(rest) * factor;
  }
  return jitc::ExactQuotient(quotient, right.terms()[0].factor);
}

Size SizeAlgebra::Derive(Kind kind, const Size& left, const Size& right) {
  if (kind == Kind::kProduct) return Product(left, right);
  if (kind == Kind::kQuotient) {
    if (const std::optional<Size> exact = ExactQuotient(left, right)) return *exact;
    return Intern(kind, left, right);
  }
  if (IsAtMost(left, right)) return right;
  return IsAtMost(right, left) ? left : Intern(kind, left, right);
}

void SizeAlgebra::Add(Requirement requirement) {
  const bool is_known = absl::c_any_of(program_.requirements, [&](const Requirement& other) {
    return other.amount == requirement.amount && other.is_zero >= requirement.is_zero;
  });
  if (!is_known) program_.requirements.push_back(std::move(requirement));
}

bool SizeAlgebra::RequireZero(const Size& size, const std::string& message) {
  const Size rest = Substituted(size);
  if (!rest.range().Contains({0, 0})) return false;
  if (rest.is_constant()) return true;
  const Requirement requirement = {AmountOf(rest), /*is_zero=*/true, message};
  Add(requirement);
  if (rest.terms().back().symbol.scalar >= given_count_) return true;
  for (const auto& [symbol, factor] : llvm::reverse(rest.terms())) {
    if (std::abs(factor) != 1) continue;
    equals_[symbol.scalar] = Size(symbol) - rest * factor;
    for (auto& [scalar, equal] : equals_) equal = Substituted(equal);
    equalities_.push_back(requirement);
    return has_learnt_ = true;
  }
  return true;
}

bool SizeAlgebra::RequireNotNegative(const Size& size, const std::string& message) {
  if (size.min() < 0) Add({AmountOf(size), /*is_zero=*/false, message});
  return size.max() >= 0;
}

void SizeAlgebra::Fix(const Amount& amount) {
  for (const auto [scalar, factor] : amount.terms) {
    if (absl::c_linear_search(to_fix_, scalar)) continue;
    to_fix_.push_back(scalar);
    if (scalar < given_count_) continue;
    Fix(program_.derivations[scalar - given_count_].left);
    Fix(program_.derivations[scalar - given_count_].right);
  }
}

}  // namespace jitc

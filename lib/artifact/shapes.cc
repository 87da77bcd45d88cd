#include "artifact/shapes.h"

#include <numeric>

#include "fmt/format.h"

namespace jitc {

int64_t Amount::granule() const {
  int64_t divisor = constant;
  for (const Term& term : terms) divisor = std::gcd(divisor, term.factor);
  return std::abs(divisor);
}

std::string ToString(const Amount& amount) {
  std::string text;
  for (const auto [scalar, factor] : amount.terms) text += fmt::format("{}*n{} + ", factor, scalar);
  return text + fmt::to_string(amount.constant);
}

const Requirement* ShapeProgram::Run(int64_t* scalars) const {
  int64_t* next = scalars + given_count();
  for (const Derivation& derivation : derivations) {
    const int64_t left = derivation.left.At(scalars);
    const int64_t right = derivation.right.At(scalars);
    switch (derivation.kind) {
      case Derivation::Kind::kProduct:
        *next++ = left * right;
        break;
      case Derivation::Kind::kQuotient:
        *next++ = right == 0 ? 0 : left / right;
        break;
      case Derivation::Kind::kMaximum:
        *next++ = std::max(left, right);
        break;
    }
  }
  for (const Requirement& requirement : requirements) {
    const int64_t value = requirement.amount.At(scalars);
    if (requirement.is_zero ? value != 0 : value < 0) return &requirement;
  }
  return nullptr;
}

}  // namespace jitc

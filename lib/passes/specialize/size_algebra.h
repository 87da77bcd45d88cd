// Arithmetic on sizes that follow from a launch's scalars. What is not a sum becomes a scalar of
// its own, and what cannot be shown becomes a requirement: together, the shape program.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "artifact/shapes.h"
#include "graph/size.h"

namespace jitc {

// The range of a derivation's result.
Range RangeOf(Derivation::Kind kind, Range left, Range right);

class SizeAlgebra {
 public:
  explicit SizeAlgebra(std::vector<Range> given);

  // Forgets all but which of the given scalars must equal sums of others. Returns whether any of
  // that was found since the last time: sizes made meanwhile may be equal without being alike.
  bool Restart();

  bool has_scalars() const { return given_count_ > 0; }
  Size Given(int32_t scalar) const;

  // No argument depends on data, here or below.
  Size Derive(Derivation::Kind kind, const Size& left, const Size& right);

  // These return false if no launch could meet the requirement.
  bool RequireZero(const Size& size, const std::string& message);
  bool RequireNotNegative(const Size& size, const std::string& message);

  // Notes that the graph cannot be specialised while `size` varies.
  void RequireFixed(const Size& size) { Fix(AmountOf(size)); }
  // The scalars that such sizes follow from.
  const std::vector<int32_t>& to_fix() const { return to_fix_; }

  const ShapeProgram& program() const { return program_; }

 private:
  using Factors = std::vector<int32_t>;  // Scalars, in order.

  Size Scalar(int32_t scalar) const;
  Size Intern(Derivation::Kind kind, const Size& left, const Size& right);
  Factors FactorsOf(int32_t scalar) const;
  Size Monomial(const Factors& factors);
  Size Product(const Size& left, const Size& right);
  std::optional<Size> ExactQuotient(const Size& left, const Size& right);
  Size Substituted(const Size& size) const;
  void Fix(const Amount& amount);
  void Add(Requirement requirement);

  const int32_t given_count_;
  ShapeProgram program_;
  std::map<int32_t, Factors> factors_;  // Of the scalars that are products.
  std::map<int32_t, Size> equals_;      // For given scalars, in terms of others that have none.
  std::vector<Requirement> equalities_;
  bool has_learnt_ = false;
  std::vector<int32_t> to_fix_;
};

}  // namespace jitc

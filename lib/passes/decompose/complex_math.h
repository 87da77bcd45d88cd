// Complex arithmetic and elementary functions, on real and imaginary parts.
#pragma once

#include "graph/term.h"

namespace jitc::decompose {

using namespace terms;

struct Complex {
  Term re;
  Term im;
};

inline Complex operator*(const Complex& z, const Complex& w) {
  return {z.re * w.re - z.im * w.im, z.re * w.im + z.im * w.re};
}

inline Complex Conjugate(const Complex& z) { return {z.re, -z.im}; }

inline Complex Map(const Complex& z, absl::FunctionRef<Term(Term)> function) {
  return {function(z.re), function(z.im)};
}

// Complex numbers are ordered by their real parts, and then by their imaginary parts.
Term Compare(Direction direction, const Complex& z, const Complex& w);

// An elementwise op that does not simply act on each part. One of a single operand ignores `w`.
// Branch cuts are C's. If the op's result is real, it is the real part.
Complex ApplyComplex(Op op, const Complex& z, const Complex& w);

}  // namespace jitc::decompose

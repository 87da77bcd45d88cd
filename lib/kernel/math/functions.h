// Math functions of f32 and f64. docs/numerics.md lists their errors.
#pragma once

#include "kernel/math/term.h"
#include "kernel/math/toolbox.h"

namespace jitc::math {

// exponential.cc
Term Exp(Term x);
Term Exp2(Term x);
Term Expm1(Term x);
Term Logistic(Term x);
Term Sinh(Term x);
Term Cosh(Term x);
Term Tanh(Term x);
// Within little more than half an ULP, so that a result which the type can hold is exact.
Term ExpOfWide(Wide x);

// logarithm.cc
Term Log(Term x);
Term Log2(Term x);
Term Log1p(Term x);
Term Asinh(Term x);
Term Acosh(Term x);
Term Atanh(Term x);
// Arbitrary unless `x` is positive, finite and normal.
Term LogOfNormal(Term x);
// With 11 more bits than the type has. Arbitrary unless `x` is positive and finite.
Wide WideLog(Term x);

// trigonometry.cc
Term Sin(Term x);
Term Cos(Term x);
Term Tan(Term x);
// The sine, cosine or tangent, as an f64, of a fraction of a full turn that two u64 spell out.
Term CircularOfTurns(Op op, Term high, Term low);
Term Asin(Term x);
Term Acos(Term x);
Term Atan(Term x);
Term Atan2(Term y, Term x);

// power.cc
Term Power(Term x, Term y);
Term Cbrt(Term x);
Term Hypot(Term x, Term y);
Term IntegerPower(Term x, Term n);

// error_function.cc
Term Erf(Term x);
Term Erfc(Term x);
Term ErfInv(Term x);
Term ErfcInv(Term x);

}  // namespace jitc::math

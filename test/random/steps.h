// The steps that a random graph grows by. Each makes a new value from x, of any type and shape.
#pragma once

#include "test/random/scope.h"

namespace jitc::random {

// Adds so many steps to the scope's pool.
void Grow(Scope& s, int64_t steps);

// steps_elementwise.cc
Value Arithmetic(Scope& s, Value x);
Value AnyElementwise(Scope& s, Value x);
Value Map(Scope& s, Value x);
Value RandomBits(Scope& s, Value x);
Value ThroughNarrowType(Scope& s, Value x);

// steps_movement.cc
Value Move(Scope& s, Value x);
Value Slice(Scope& s, Value x);
Value Reshape(Scope& s, Value x);
// Computes on a block of x and writes it back, which can be done in place.
Value Rework(Scope& s, Value x);
Value Gather(Scope& s, Value x);
Value Scatter(Scope& s, Value x);

// steps_combining.cc
Value Reduce(Scope& s, Value x);
Value Normalize(Scope& s, Value x);
Value Scan(Scope& s, Value x);
Value FoldLongRows(Scope& s, Value x);
Value Pool(Scope& s, Value x);
Value SelectAndScatter(Scope& s, Value x);
Value Sort(Scope& s, Value x);
Value TopK(Scope& s, Value x);
// Real and sharp: complex numbers have no order that is worth testing.
Value Ordered(Scope& s, Value x);
// x, or a vector if it is a scalar.
Value WithAxes(Scope& s, Value x);
// Random strides and padding for windows of these sizes, and dilations if `dilates`.
Attributes WindowAttributes(Scope& s, DimSpan base, DimSpan window, bool dilates);

// steps_numeric.cc
Value Dot(Scope& s, Value x);
Value Convolve(Scope& s, Value x);
Value Attend(Scope& s, Value x);
Value Transform(Scope& s, Value x);
Value Solve(Scope& s, Value x);
Value Factorize(Scope& s, Value x);

// steps_everyday.cc
Value Sample(Scope& s, Value x);
// Take, a segment sum, padding with a border, einsum, variance or a running maximum.
Value Everyday(Scope& s, Value x);

// steps_uses.cc
// Compares, converts, divides or clamps x, or selects or indexes by it.
Value RelyOnRange(Scope& s, Value x);
// Converts x to an integer type, which is mostly its own if it has one.
Value AsIntegers(Scope& s, Value x);

// steps_control.cc
Value Loop(Scope& s, Value x);
Value Branch(Scope& s, Value x);
Value Call(Scope& s, Value x);

}  // namespace jitc::random

// The derivatives of single ops. A null value is a derivative of zero.
//
// Reverse mode transposes forward mode under the pairing Re(sum(cotangent * tangent)), without a
// conjugate, as JAX does. So it needs rules only for the linear ops, and for the few whose
// tangents are not made of those.
#pragma once

#include <optional>
#include <vector>

#include "passes/transform/site.h"

namespace jitc::transform {

// elementwise_rules.cc
// True of the ops whose derivative multiplies each element by a number.
bool IsScaling(const Node& node);
// `t` times the derivative with respect to operand `i`, if there is one. It serves both modes.
std::optional<Term> Scale(const Site& s, int i, Term t);
// False if that derivative is always finite.
bool MayBeSingular(const Node& node, int i);
// `product`, but 0 where it is NaN and `factor` is 0. Other zeros keep their own derivatives.
inline Term KeepZeros(Term factor, Term product) {
  return Select((factor == 0) & IsNan(product), 0, product);
}

// transposes.cc
// Linear in all the inexact operands together; a selector's operand aside.
bool IsLinear(const Site& s);
// Linear in each of the first two operands.
bool IsProduct(const Node& node);
// For either kind: `sum`, which may be null, plus what `cotangent` gives operand `i`.
Term AddTransposed(const Site& s, int i, Term cotangent, Value sum);

// product_transposes.cc
Term TransposeProduct(const Site& s, int i, Term cotangent);

// indexing_rules.cc
// True if the combiner of a scatter returns the update.
bool Overwrites(const Node& scatter);
Term AddTransposedGather(const Site& s, Term cotangent, Term sum);
Term TransposeScatter(const Site& s, int i, Term cotangent);
std::optional<Values> LinearizeScatter(const Site& s, ValueSpan tangents);

// linearize.cc
// The tangents of the results, made of linear ops on those of the operands.
std::optional<Values> Linearize(const Site& s, ValueSpan tangents);

// matrix_rules.cc. Linearize, for linear algebra.
std::optional<Values> LinearizeFactorization(const Site& s, Term tangent);
Term LinearizeHouseholderProduct(const Site& s, ValueSpan tangents);
Term LinearizeTriangularSolve(const Site& s, ValueSpan tangents);
// The first columns of Q, from a matrix and its kQr. They vary smoothly where the reflectors do
// not.
Term OrthogonalFactor(Term a, Term packed);

// window_rules.cc
// For the maximum or minimum of each window: the region that says if the left one of two wins.
GraphPtr PoolingSelector(const Site& s);
// The element of `values` at the place that `selector` picks in each window of operand 0.
Term SelectedElements(const Site& s, const GraphPtr& selector, Term values);
Term ScatterToSelected(const Site& s, const GraphPtr& selector, Term cotangent);
// A graph that computes a reduce_window from its inputs and initial values by other ops; or null.
GraphPtr WithoutWindows(const Site& s);

// fold_rules.cc. For any combiner.
Values TangentsThroughCombiner(const Site& s, ValueSpan tangents);
// Of a reduce or a scan.
Values CotangentsThroughCombiner(const Site& s, ValueSpan cotangents);

}  // namespace jitc::transform

// What each op computes for one element, in terms of elements of its operands.
// This is where data movement becomes index arithmetic.
#pragma once

#include "absl/functional/function_ref.h"

#include "graph/graph.h"
#include "graph/size.h"
#include "kernel/kernel.h"

namespace jitc {

// What an op's element is computed from.
class ElementReader {
 public:
  // The element of a value at an index. The index may be out of range where the result is not used;
  // `share` estimates the fraction of points at which it is.
  virtual const Expr* operator()(Value value, ExprSpan index, double share = 1) const = 0;
  virtual const Expr* IndexOf(const Size& size) const = 0;
  // The element of the parameter that a kReadView reads.
  virtual const Expr* Load(const Node& view, ExprSpan index) const = 0;

 protected:
  ~ElementReader() = default;
};

// Reduce, reduce_window, dot_general and convolution.
bool IsReduction(const Node& node);
// The extents that such an op combines over.
Dims ReducedExtents(const Node& node);
// Whether Element can express the op's results: it is elementwise, moves data, or reduces so few
// elements that it is written out.
bool HasElementForm(const Node& node);
// Whether a concatenation has several parts of one shape, which are computed from the same
// values. Selecting among them would repeat that work for each.
bool PartsShareWork(const Node& concatenate);
// The operand that `value` merely renames: the same elements in the same order. Otherwise null.
Value RenamedOperand(Value value);
// The value whose memory holds `value`: itself, past any renaming.
Value StorageOf(Value value);

// The region of a reduce, scatter or sort.
ScalarFunction TranslateRegion(ExprPool& pool, const Graph& region);

class Elements {
 public:
  Elements(ExprPool& pool, const ElementReader& read) : pool_(pool), read_(read) {}

  // `value` is a renaming or has an element form.
  const Expr* Element(Value value, ExprSpan index);

  // A reduction, less its `results`: what it combines at `index` of its result and `inner` of its
  // ReducedExtents. For a scan, `index` is that of the input and `inner` is empty.
  Reduction ReductionOf(const Node& node, ExprSpan index, ExprSpan inner);

  // Where element `index` of an update lands in the operand.
  ExprList UpdatePosition(const Node& dynamic_update_slice, ExprSpan index);
  // The same for a scatter, which may land outside: `guard` becomes whether it does not.
  ExprList ScatterPosition(const Node& scatter, ExprSpan index, const Expr*& guard);

  // Where a view has its element at `index`, and in `guard` whether it has one.
  const Expr* OffsetInView(const Node& view, ExprSpan index, const Expr*& guard);
  // Whether `index` lies within those of `sizes` that vary. Null if none does.
  const Expr* Within(ExprSpan index, const Shape& sizes);

 private:
  const Expr* Read(Value value, ExprSpan index = {}) { return read_(value, index, 1); }
  const Expr* Inside(ExprSpan index, DimSpan dims);
  const Expr* ReadPadded(Value value, ExprSpan position, DimSpan dilations, const Expr* padding,
                         double share = 1);
  ExprList ClampedStarts(ValueSpan starts, DimSpan dims, DimSpan sizes);
  ExprList IndexedPosition(const Node& node, Value indices, ExprSpan index,
                           absl::FunctionRef<const Expr*(const Expr* start, int64_t dim)> limit);

  const Expr* Concatenated(const Node& node, ExprSpan index, DimSpan starts, int first, int last);
  const Expr* Updated(const Node& node, ExprSpan index);
  const Expr* WithSizes(const Node& node, ExprSpan index);
  const Expr* Unrolled(Value value, ExprSpan index);
  ExprList CombinedInputs(const Node& node, ExprSpan index, ExprSpan inner);
  ExprList DotFactors(const Node& node, ExprSpan index, ExprSpan inner);
  ExprList ConvolutionFactors(const Node& node, ExprSpan index, ExprSpan inner);

  ExprPool& pool_;
  const ElementReader& read_;
};

// How many elements of a view lie together in memory, wherever they are.
int64_t RunLengthOf(const Node& view);

// The element of operand `side` of a dot_general or attention that goes into `index` of its result,
// at `inner` of its ReducedExtents.
ExprList FactorIndex(const Node& dot, int side, ExprSpan index, ExprSpan inner);
// The type in which a dot_general or convolution sums its products.
DType AccumulatorType(const Node& node);

}  // namespace jitc

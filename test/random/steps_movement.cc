#include <algorithm>

#include "graph/dims.h"
#include "reference/array.h"
#include "test/random/folds.h"
#include "test/random/steps.h"
#include "test/support/literals.h"
#include "test/support/regions.h"

namespace jitc::random {
namespace {

using enum Attr;

DType AnyIndexType(Scope& s) {
  return s.dice.OneIn(3) ? s.AnyDType(Info(Op::kPopcnt).dtypes) : DType::kI32;
}

Value Transpose(Scope& s, Value x) { return s.Transpose(x, s.dice.Permutation(x.rank())); }

Value Reverse(Scope& s, Value x) {
  Dims axes = s.dice.Permutation(x.rank());
  if (x.rank() > 0) axes.resize(s.dice.Between(1, x.rank()));
  return s.Reverse(x, axes);
}

Value Pad(Scope& s, Value x) {
  Dims low(x.rank(), 0), high(x.rank(), 0), interior(x.rank(), 0);
  for (int d = 0; d < x.rank(); ++d) {
    if (s.dice.OneIn(2) && x.rank() > 1) continue;
    const int64_t size = x.dims()[d];
    const int64_t most = s.dice.OneIn(4) ? std::min<int64_t>(size + 2, 40) : 3;
    low[d] = s.dice.Between(-std::min(size / 2, most), most);
    high[d] = s.dice.Between(-std::min(size / 2, most), most);
    if (s.dice.OneIn(4)) interior[d] = s.dice.Between(1, 2);
  }
  return s.Pad(x, s.Operand({x.dtype()}), low, high, interior);
}

Value Concatenate(Scope& s, Value x) {
  x = WithAxes(s, x);
  const int64_t axis = s.dice.Below(x.rank());
  const int64_t count = s.dice.OneIn(10) ? s.dice.Between(4, 12) : s.dice.Between(1, 2);
  Values parts = {x};
  for (int64_t i = 0; i < count; ++i) {
    TensorType type = x.type();
    if (count > 2 || s.dice.OneIn(2)) type.dims[axis] = s.AnySize(type.dims[axis] / count + 2);
    const Value part = s.Operand(type);
    parts.insert(parts.begin() + s.dice.Below(parts.size() + 1), part);
  }
  return s.Concatenate(parts, axis);
}

// Also transposes, and repeats along dimensions of size 1.
Value Broadcast(Scope& s, Value x) {
  int64_t left =
      std::max<int64_t>(3, s.style.room / std::max<int64_t>(x.type().element_count(), 1));
  Dims targets = s.dice.Permutation(x.rank() + s.dice.Between(0, 2));
  Dims dims(targets.size(), 1);
  targets.resize(x.rank());
  if (!s.dice.OneIn(4)) std::ranges::sort(targets);
  for (int d = 0; d < x.rank(); ++d) dims[targets[d]] = x.dims()[d];
  for (int64_t& size : dims) {
    if (size != 1) continue;
    size = s.AnySize(left);
    left /= std::max<int64_t>(size, 1);
  }
  return s.BroadcastInDim(x, dims, targets);
}

int64_t PartOf(Scope& s, int64_t size) {
  return s.dice.OneIn(2) ? size : std::min(size, s.AnySize(size));
}

// The sizes of a block within x, and starts that may need clamping.
std::pair<Dims, Values> AnyBlock(Scope& s, Value x) {
  const DType dtype = AnyIndexType(s);
  std::pair<Dims, Values> block;
  for (const int64_t size : x.dims()) {
    block.first.push_back(PartOf(s, size));
    block.second.push_back(s.Indices({dtype}, size - block.first.back()));
  }
  return block;
}

Value DynamicSlice(Scope& s, Value x) {
  const auto [sizes, starts] = AnyBlock(s, x);
  return s.DynamicSlice(x, starts, sizes);
}

// An update that reads its own target tests when it may be done in place.
Value Update(Scope& s, Value x) {
  const auto [sizes, starts] = AnyBlock(s, x);
  if (s.dice.OneIn(2)) return s.DynamicUpdateSlice(x, s.Operand({x.dtype(), sizes}), starts);
  const Value old = s.DynamicSlice(x, s.dice.OneIn(2) ? starts : AnyBlock(s, x).second, sizes);
  return s.DynamicUpdateSlice(x, s.Apply(Op::kAdd, {old, s.Operand(old.type())}), starts);
}

Value Roll(Scope& s, Value x) {
  x = WithAxes(s, x);
  const int64_t axis = s.dice.Below(x.rank());
  const Dims origin(x.rank(), 0);
  Dims starts = origin, limits = x.dims();
  starts[axis] = limits[axis] = s.dice.Between(0, limits[axis]);
  return s.Concatenate({s.Slice(x, starts, x.dims()), s.Slice(x, origin, limits)}, axis);
}

// What a gather and a scatter share.
struct Indexing {
  Attributes attrs;
  TensorType indices;
  Dims sizes;        // Of a window, along each axis of the operand.
  Dims windows;      // The shape of the gather's result, or of the updates.
  int64_t last = 0;  // The largest start that is in range on some axis.
};

Indexing AnyIndexing(Scope& s, const Dims& dims) {
  Indexing indexing;
  Dims batching, collapsed, index_map, window;
  for (int64_t d = 0; d < dims.size(); ++d) {
    const int64_t role = s.dice.Below(6);
    const bool is_window = role >= 3;
    indexing.sizes.push_back(is_window ? PartOf(s, dims[d]) : std::min<int64_t>(dims[d], 1));
    is_window ? window.push_back(indexing.sizes[d])
              : (role == 0 ? batching : collapsed).push_back(d);
    if (role == 0 || s.dice.OneIn(is_window ? 2 : 10)) continue;
    index_map.insert(index_map.begin() + s.dice.Below(index_map.size() + 1), d);
    indexing.last = std::max(indexing.last, dims[d] - indexing.sizes[d]);
  }

  Dims batch = reference::Pick(dims, batching);
  const int64_t left = s.style.room / std::max<int64_t>(Product(batch) * Product(window), 1);
  batch = reference::Joined(batch,
                            s.AnyShape(s.dice.OneOf({0, 1, 1, 1, 2}), std::max<int64_t>(left, 3)));
  const bool has_vector = index_map.size() != 1 || s.dice.OneIn(2);
  if (has_vector) batch.push_back(std::ssize(index_map));
  Dims places = s.dice.Permutation(std::ssize(batch));
  indexing.indices = {AnyIndexType(s), batch};
  for (size_t i = 0; i < batch.size(); ++i) indexing.indices.dims[places[i]] = batch[i];
  const int64_t vector_dim = has_vector ? places.back() : std::ssize(batch);
  places.resize(batching.size());

  indexing.windows = reference::Pick(indexing.indices.dims, OtherDims(batch.size(), {vector_dim}));
  Dims window_dims = s.dice.Permutation(indexing.windows.size() + window.size());
  if (s.dice.OneIn(2)) std::ranges::sort(window_dims, std::greater());
  window_dims.resize(window.size());
  std::ranges::sort(window_dims);
  for (size_t i = 0; i < window.size(); ++i) {
    indexing.windows.insert(indexing.windows.begin() + window_dims[i], window[i]);
  }
  indexing.attrs = {{kWindowDims, window_dims},       {kCollapsedDims, collapsed},
                    {kOperandBatchingDims, batching}, {kIndicesBatchingDims, places},
                    {kIndexMap, index_map},           {kIndexVectorDim, vector_dim}};
  return indexing;
}

// The region that replaces each target by its update, or takes the update from it.
GraphPtr OrderedCombiner(const Values& targets, bool subtracts) {
  std::vector<TensorType> scalars;
  scalars.reserve(2 * targets.size());
  for (size_t i = 0; i < 2 * targets.size(); ++i)
    scalars.push_back({targets[i % targets.size()].dtype()});
  return MakeGraph(scalars, [&](Builder& b, const Values& v) {
    Values results(v.begin() + targets.size(), v.end());
    if (subtracts) results[0] = b.Apply(Op::kSubtract, {results[0], v[0]});
    return results;
  });
}

// Replaces slices along one axis, each at most once.
Value ScatterUniquely(Scope& s, Value x) {
  const int64_t axis = s.dice.Below(x.rank());
  Dims starts = s.dice.Permutation(x.dims()[axis] + 2);
  starts.resize(s.AnySize(std::ssize(starts)));
  TensorType updates = x.type();
  updates.dims[axis] = std::ssize(starts);
  const Values operands = {x, s.Leaf(Literal::Copy(I64({std::ssize(starts)}), starts.data())),
                           s.Operand(updates)};
  return s.Apply(Op::kScatter, operands,
                 {{kWindowDims, OtherDims(x.rank(), {axis})},
                  {kCollapsedDims, Dims{axis}},
                  {kIndexMap, Dims{axis}},
                  {kIndexVectorDim, 1},
                  {kUniqueIndices, s.dice.OneIn(2)}},
                 {s.dice.OneIn(2) ? OrderedCombiner({x}, false) : Combiner(Op::kAdd, x.dtype())});
}

}  // namespace

Value Slice(Scope& s, Value x) {
  Dims starts, limits, strides;
  for (const int64_t size : x.dims()) {
    const int64_t length = s.dice.OneIn(2) ? PartOf(s, size) : size - s.dice.Below(size / 3 + 1);
    starts.push_back(s.dice.Between(0, size - length));
    limits.push_back(starts.back() + length);
    strides.push_back(s.dice.OneIn(4) ? s.dice.OneOf({2, 2, 3, 4, 7}) : 1);
  }
  return s.Slice(x, starts, limits, strides);
}

Value Reshape(Scope& s, Value x) {
  int64_t rest = x.type().element_count();
  Dims dims(s.dice.Between(rest == 1 ? 0 : 1, 4), 1);
  for (int64_t factor = 2; factor * factor <= rest; ++factor) {
    for (; rest % factor == 0; rest /= factor) dims[s.dice.Below(dims.size())] *= factor;
  }
  if (rest != 1) dims[s.dice.Below(dims.size())] *= rest;
  return s.Reshape(x, dims);
}

Value Move(Scope& s, Value x) {
  constexpr Value (*kMoves[])(Scope&, Value) = {
      Transpose, Transpose,   Reshape,   Reshape,      Slice,  Slice,  Pad, Pad,
      Reverse,   Concatenate, Broadcast, DynamicSlice, Update, Update, Roll};
  do {
    x = s.dice.From(kMoves)(s, x);
  } while (s.dice.OneIn(2) && x.type().element_count() <= s.style.room && x.rank() <= 4);
  return x;
}

Value Rework(Scope& s, Value x) {
  x = WithAxes(s, x);
  auto [sizes, starts] = AnyBlock(s, x);
  if (s.dice.OneIn(2)) {
    for (int d = 0; d < x.rank(); ++d) {
      const int64_t last = x.dims()[d] - sizes[d];
      starts[d] = s.SplatInt(I32(), s.dice.OneOf<int64_t>({0, 0, last, last / 2}));
    }
  }
  Value block = s.DynamicSlice(x, starts, sizes);
  do {
    block = Arithmetic(s, block);
  } while (s.dice.OneIn(2) && block.dims() == sizes);
  return s.DynamicUpdateSlice(x, s.Fit(block, {x.dtype(), sizes}), starts);
}

Value Gather(Scope& s, Value x) {
  Indexing indexing = AnyIndexing(s, x.dims());
  indexing.attrs.Set({kSizes, indexing.sizes});
  return s.Apply(Op::kGather, {x, s.Indices(indexing.indices, indexing.last)}, indexing.attrs);
}

Value Scatter(Scope& s, Value x) {
  if (x.rank() > 0 && s.dice.OneIn(5)) return ScatterUniquely(s, x);
  const Indexing indexing = AnyIndexing(s, x.dims());
  const bool is_ordered = s.dice.OneIn(3);
  Values targets = {x};
  if (is_ordered && s.dice.OneIn(2)) targets.push_back(s.Operand({s.AnyDType(), x.dims()}));
  Values operands = targets;
  operands.push_back(s.Indices(indexing.indices, indexing.last));
  for (const Value target : targets)
    operands.push_back(s.Operand({target.dtype(), indexing.windows}));
  if (is_ordered || s.dice.OneIn(8)) s.result.options.backend.deterministic_scatter = true;
  const GraphPtr combiner = is_ordered
                                ? OrderedCombiner(targets, IsInteger(x.dtype()) && s.dice.OneIn(3))
                                : Combiner(AnyCombiningOp(s, x.dtype()), x.dtype());
  const Values results = s.Add(Op::kScatter, operands, indexing.attrs, {combiner});
  if (targets.size() > 1) s.Keep(results[1]);
  return results[0];
}

}  // namespace jitc::random

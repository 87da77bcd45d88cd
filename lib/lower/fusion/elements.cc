// Elementwise ops and data movement.

#include "lower/fusion/elements.h"

#include <algorithm>
#include <bit>
#include <map>

#include "absl/algorithm/container.h"

#include "graph/dims.h"
#include "kernel/transforms/loop_transforms.h"
#include "passes/analysis/folding.h"
#include "passes/analysis/integer_range.h"
#include "passes/analysis/trip_count.h"

namespace jitc {
namespace {

// Wider concatenations are stored piece by piece: a tree of selects would cost more.
constexpr size_t kMaxSelectedParts = 12;
// Reductions and windows this small are written out, and then fuse like elementwise ops.
constexpr int64_t kMaxUnrolledReduction = 4;
constexpr int64_t kMaxUnrolledWindow = 9;
// An update of an array this small is a select; it is not worth a kernel of its own.
constexpr int64_t kMaxSelectedUpdateTarget = 16;

// Whether the dimensions that have more than one element keep their order under `mapping`.
bool KeepsOrder(DimSpan dims, DimSpan mapping) {
  int64_t previous = -1;
  for (size_t d = 0; d < dims.size(); ++d) {
    if (dims[d] == 1) continue;
    if (mapping[d] < std::exchange(previous, mapping[d])) return false;
  }
  return true;
}

// An update that replaces most of its operand, at a known place, is one pass instead of two.
bool IsSelectedUpdate(const Node& node) {
  const int64_t size = node.type().element_count();
  const bool has_known_start =
      std::all_of(node.operands.begin() + 2, node.operands.end(),
                  [](Value start) { return start.DefinedBy(Op::kConstant) != nullptr; });
  return size <= kMaxSelectedUpdateTarget ||
         (has_known_start && 2 * node.operand(1).type().element_count() > size);
}

const Expr* ApplyElementwise(ExprPool& pool, const Node& node, ExprSpan operands) {
  const Attributes& attrs = node.attrs;
  switch (node.op) {
    case Op::kConvert:
      return pool.Convert(operands[0], node.type().dtype);
    case Op::kBitcastConvert:
      return pool.Bitcast(operands[0], node.type().dtype);
    case Op::kCompare:
      return pool.Compare(attrs.Enum<Direction>(Attr::kDirection), operands[0], operands[1],
                          attrs.Flag(Attr::kTotalOrder));
    case Op::kReducePrecision:
      return pool.Apply(node.op, operands,
                        {attrs.Int(Attr::kExponentBits), attrs.Int(Attr::kMantissaBits)});
    default:
      return pool.Apply(node.op, operands);
  }
}

// Whether most parts have an operand in common with another, as the results of a butterfly do.
bool ShareOperands(const Values& parts) {
  constexpr size_t kMinParts = 8;
  constexpr size_t kMaxParts = 32;
  if (parts.size() < kMinParts || parts.size() > kMaxParts) return false;
  const auto shares_work = [&](Value part) {
    const Node* node = StorageOf(part).node;
    return node->info().Has(kElementwise) && absl::c_any_of(node->operands, [&](Value operand) {
             return operand.node->info().Has(kElementwise) &&
                    absl::c_any_of(parts, [&](Value other) {
                      const Node* sibling = StorageOf(other).node;
                      return sibling != node && absl::c_linear_search(sibling->operands, operand);
                    });
           });
  };
  return 2 * absl::c_count_if(parts, shares_work) > std::ssize(parts);
}

// Whether the parts come out of one long elementwise calculation, such as an unrolled
// factorisation, whose ops serve two of them or more on average.
bool ShareCalculation(const Values& parts) {
  constexpr size_t kMaxParts = 64;  // A bit for each.
  constexpr int kMinOps = 40;
  constexpr int kMaxOps = 2000;
  if (parts.size() <= kMaxUnrolledExtent || parts.size() > kMaxParts) return false;
  const auto is_later = [](const Node* a, const Node* b) { return a->id > b->id; };
  std::map<const Node*, uint64_t, decltype(is_later)> pending;
  const auto need = [&](Value value, uint64_t by_parts) {
    const Node* node = StorageOf(value).node;
    if (node->info().Has(kElementwise)) pending[node] |= by_parts;
  };
  for (size_t i = 0; i < parts.size(); ++i) need(parts[i], uint64_t{1} << i);
  int ops = 0, uses = 0;
  for (; !pending.empty() && ops < kMaxOps; ++ops) {
    const auto [node, by_parts] = *pending.begin();
    pending.erase(pending.begin());
    uses += std::popcount(by_parts);
    for (const Value operand : node->operands) need(operand, by_parts);
  }
  return ops >= kMinOps && uses >= 2 * ops;
}

}  // namespace

bool PartsShareWork(const Node& concatenate) {
  const Values& parts = concatenate.operands;
  return absl::c_all_of(parts, [&](Value part) { return part.dims() == parts[0].dims(); }) &&
         (ShareOperands(parts) || ShareCalculation(parts));
}

bool HasElementForm(const Node& node) {
  if (IsReduction(node)) {
    return Product(ReducedExtents(node)) <=
           (node.op == Op::kReduceWindow ? kMaxUnrolledWindow : kMaxUnrolledReduction);
  }
  if (node.op == Op::kConcatenate) {
    return node.operands.size() <= kMaxSelectedParts && !PartsShareWork(node);
  }
  if (node.op == Op::kDynamicUpdateSlice) return IsSelectedUpdate(node);
  if (node.op == Op::kConstant) return node.attrs.literal().is_splat();
  if (node.info().Has(kInternal)) return node.op != Op::kPack && node.op != Op::kAttention;
  return node.op == Op::kIota || node.info().Has(kElementwise) || node.info().Has(kDataMovement);
}

Value RenamedOperand(Value value) {
  const Node& node = *value.node;
  bool renames = node.op == Op::kReshape || node.op == Op::kPrefix;
  if (node.op == Op::kWhile) {
    renames = IsLoopInvariant(node, value.index);
  } else if (node.op == Op::kTranspose) {
    renames = KeepsOrder(value.dims(), node.attrs.Ints(Attr::kDimensions));
  } else if (node.op == Op::kBroadcastInDim) {
    renames = node.operand(0).type().element_count() == node.type().element_count() &&
              KeepsOrder(node.operand(0).dims(), node.attrs.Ints(Attr::kDimensions));
  }
  return renames ? node.operand(value.index) : Value();
}

Value StorageOf(Value value) {
  while (const Value operand = RenamedOperand(value)) value = operand;
  return value;
}

ScalarFunction TranslateRegion(ExprPool& pool, const Graph& region) {
  std::vector<const Expr*> exprs(region.value_count());
  for (size_t i = 0; i < region.parameters().size(); ++i) {
    const Value parameter = region.parameters()[i];
    exprs[parameter.id()] = pool.Symbol(parameter.dtype(), static_cast<int>(i));
  }
  for (const Node& node : region.nodes()) {
    if (node.op == Op::kParameter) continue;
    ExprList operands;
    for (const Value operand : node.operands) operands.push_back(exprs[operand.id()]);
    exprs[node.result().id()] = node.op == Op::kConstant
                                    ? pool.Bits(node.type().dtype, node.attrs.literal().BitsAt(0))
                                    : ApplyElementwise(pool, node, operands);
  }
  ScalarFunction function;
  for (const Value result : region.results()) function.results.push_back(exprs[result.id()]);
  return function;
}

const Expr* Elements::Inside(ExprSpan index, DimSpan dims) {
  const Expr* inside = pool_.Bool(true);
  for (size_t d = 0; d < dims.size(); ++d) {
    inside = pool_.And(inside, pool_.InRange(index[d], {0, dims[d] - 1}));
  }
  return inside;
}

// Reads `value` as if its elements were `dilations` apart, with `padding` between and around them.
const Expr* Elements::ReadPadded(Value value, ExprSpan position, DimSpan dilations,
                                 const Expr* padding, double share) {
  ExprList index;
  Dims spans;
  const Expr* on_grid = pool_.Bool(true);
  for (size_t d = 0; d < position.size(); ++d) {
    index.push_back(pool_.FloorDiv(position[d], dilations[d]));
    spans.push_back((value.dims()[d] - 1) * dilations[d] + 1);
    on_grid = pool_.And(on_grid, pool_.InRange(pool_.Mod(position[d], dilations[d]), {0, 0}));
  }
  const Expr* present = pool_.And(Inside(position, spans), on_grid);
  if (ConstantInt(present) == 0) return padding;
  return pool_.Select(present, read_(value, index, share), padding);
}

ExprList Elements::ClampedStarts(ValueSpan starts, DimSpan dims, DimSpan sizes) {
  ExprList clamped;
  for (size_t d = 0; d < dims.size(); ++d) {
    clamped.push_back(dims[d] == sizes[d] ? pool_.Index(0)
                                          : pool_.Clamp(Read(starts[d]), {0, dims[d] - sizes[d]}));
  }
  return clamped;
}

ExprList Elements::UpdatePosition(const Node& node, ExprSpan index) {
  ExprList position =
      ClampedStarts(ValueSpan(node.operands).subspan(2), node.dims(), node.operand(1).dims());
  for (size_t d = 0; d < index.size(); ++d) position[d] = pool_.Sum(position[d], index[d]);
  return position;
}

const Expr* Elements::Updated(const Node& node, ExprSpan index) {
  const Value update = node.operand(1);
  ExprList within = UpdatePosition(node, {});
  for (size_t d = 0; d < index.size(); ++d)
    within[d] = pool_.Affine({index[d], within[d]}, {1, -1});
  const Expr* is_new = Inside(within, update.dims());
  const double share = static_cast<double>(update.type().element_count()) /
                       static_cast<double>(node.type().element_count());
  if (const std::optional<int64_t> known = ConstantInt(is_new)) {
    return *known != 0 ? Read(update, within) : Read(node.operand(0), index);
  }
  const Expr* fresh = read_(update, within, share);
  return pool_.Select(is_new, fresh, read_(node.operand(0), index, 1 - share));
}

// The position in operand 0 that a gather's result or a scatter's update has at `index`.
ExprList Elements::IndexedPosition(
    const Node& node, Value indices, ExprSpan index,
    absl::FunctionRef<const Expr*(const Expr* start, int64_t dim)> limit) {
  const Attributes& attrs = node.attrs;
  const Dims& batching = attrs.Ints(Attr::kOperandBatchingDims);
  ExprList window;
  ExprList in_indices;
  for (size_t d = 0; d < index.size(); ++d) {
    (absl::c_linear_search(attrs.Ints(Attr::kWindowDims), d) ? window : in_indices)
        .push_back(index[d]);
  }
  const int64_t vector_dim = attrs.Int(Attr::kIndexVectorDim);
  const bool has_vector_dim = vector_dim < indices.rank();
  if (has_vector_dim) in_indices.insert(in_indices.begin() + vector_dim, pool_.Index(0));

  ExprList position;
  auto next_in_window = window.begin();
  for (int64_t d = 0; d < node.operand(0).rank(); ++d) {
    const bool has_window = !absl::c_linear_search(attrs.Ints(Attr::kCollapsedDims), d) &&
                            !absl::c_linear_search(batching, d);
    position.push_back(has_window ? *next_in_window++ : pool_.Index(0));
  }
  for (size_t i = 0; i < batching.size(); ++i) {
    position[batching[i]] = in_indices[attrs.Ints(Attr::kIndicesBatchingDims)[i]];
  }
  const Dims& index_map = attrs.Ints(Attr::kIndexMap);
  for (size_t i = 0; i < index_map.size(); ++i) {
    if (has_vector_dim) in_indices[vector_dim] = pool_.Index(static_cast<int64_t>(i));
    const int64_t d = index_map[i];
    position[d] = pool_.Sum(position[d], limit(Read(indices, in_indices), d));
  }
  return position;
}

ExprList Elements::ScatterPosition(const Node& node, ExprSpan index, const Expr*& guard) {
  const Dims& dims = node.dims();
  const Value indices = node.operand(node.result_count());
  const ExprList position =
      IndexedPosition(node, indices, index, [&](const Expr* start, int64_t d) {
        // A start further out than this misses the operand just the same.
        return pool_.Clamp(start, {IsSigned(start->dtype) ? -dims[d] : 0, dims[d]});
      });
  guard = Inside(position, dims);
  // Indices that are masked out of range say which updates there are.
  const Dims batch_axes =
      OtherDims(static_cast<int>(index.size()), node.attrs.Ints(Attr::kWindowDims));
  for (const Node* mask = indices.DefinedBy(Op::kSplice); mask != nullptr;
       mask = mask->operand(0).DefinedBy(Op::kSplice)) {
    const Literal* rest = SplatOf(mask->operand(1));
    const int64_t axis = mask->attrs.Int(Attr::kDimension);
    const int64_t vector_axis = node.attrs.Int(Attr::kIndexVectorDim);
    if (rest == nullptr || WideIntAt(*rest, 0) < Product(dims) || axis == vector_axis) break;
    const Expr* update = index[batch_axes[axis > vector_axis ? axis - 1 : axis]];
    guard = pool_.And(pool_.Below(update, read_.IndexOf(SizesOf(*mask)[0])), guard);
  }
  return position;
}

// Operands [first, last) of a concatenation, as a balanced tree of selects.
const Expr* Elements::Concatenated(const Node& node, ExprSpan index, DimSpan starts, int first,
                                   int last) {
  const int64_t axis = node.attrs.Int(Attr::kDimension);
  const Range reach = index[axis]->range;
  if (last - first == 1) {
    ExprList within(index.begin(), index.end());
    within[axis] = pool_.Shift(index[axis], -starts[first]);
    const Range used{std::max(reach.min, starts[first]), std::min(reach.max, starts[last] - 1)};
    return read_(node.operand(first), within,
                 static_cast<double>(std::max<int64_t>(used.size(), 0)) / reach.size());
  }
  const int middle = (first + last) / 2;
  if (reach.max < starts[middle]) return Concatenated(node, index, starts, first, middle);
  if (reach.min >= starts[middle]) return Concatenated(node, index, starts, middle, last);
  const Expr* low = Concatenated(node, index, starts, first, middle);
  const Expr* high = Concatenated(node, index, starts, middle, last);
  return pool_.Select(pool_.InRange(index[axis], {reach.min, starts[middle] - 1}), low, high);
}

const Expr* Elements::Element(Value value, ExprSpan index) {
  const Node& node = *value.node;
  const Attributes& attrs = node.attrs;
  if (node.op == Op::kWhile) return Read(node.operand(value.index), index);
  if (IsReduction(node)) return Unrolled(value, index);
  if (node.info().Has(kInternal)) return WithSizes(node, index);

  ExprList at(index.begin(), index.end());
  const Dims& dims = value.dims();
  switch (node.op) {
    case Op::kConstant:
      return pool_.Bits(value.dtype(), attrs.literal().BitsAt(0));
    case Op::kIota:
      return pool_.Convert(index[attrs.Int(Attr::kDimension)], value.dtype());
    case Op::kBroadcastInDim:
      at.clear();
      for (int64_t d : attrs.Ints(Attr::kDimensions)) {
        at.push_back(node.operand(0).dims()[at.size()] == 1 ? pool_.Index(0) : index[d]);
      }
      break;
    case Op::kConcatenate: {
      Dims starts = {0};
      for (const Value part : node.operands) {
        starts.push_back(starts.back() + part.dims()[attrs.Int(Attr::kDimension)]);
      }
      return Concatenated(node, index, starts, 0, static_cast<int>(node.operands.size()));
    }
    case Op::kDynamicSlice:
      at = ClampedStarts(ValueSpan(node.operands).subspan(1), node.operand(0).dims(), dims);
      for (size_t d = 0; d < at.size(); ++d) at[d] = pool_.Sum(at[d], index[d]);
      break;
    case Op::kDynamicUpdateSlice:
      return Updated(node, index);
    case Op::kGather:
      at = IndexedPosition(node, node.operand(1), index, [&](const Expr* start, int64_t d) {
        return pool_.Clamp(start, {0, node.operand(0).dims()[d] - attrs.Ints(Attr::kSizes)[d]});
      });
      break;
    case Op::kPad: {
      Dims dilations;
      for (size_t d = 0; d < at.size(); ++d) {
        at[d] = pool_.Shift(at[d], -attrs.Ints(Attr::kPaddingLow)[d]);
        dilations.push_back(attrs.Ints(Attr::kPaddingInterior)[d] + 1);
      }
      return ReadPadded(node.operand(0), at, dilations, Read(node.operand(1)));
    }
    case Op::kReshape:
      at = pool_.Delinearize(pool_.Linearize(index, dims), node.operand(0).dims());
      break;
    case Op::kReverse:
      for (int64_t d : attrs.Ints(Attr::kDimensions)) at[d] = pool_.Scale(at[d], -1, dims[d] - 1);
      break;
    case Op::kSlice:
      for (size_t d = 0; d < at.size(); ++d) {
        at[d] = pool_.Scale(at[d], attrs.Ints(Attr::kStrides)[d], attrs.Ints(Attr::kStarts)[d]);
      }
      break;
    case Op::kTranspose:
      for (size_t d = 0; d < at.size(); ++d) at[attrs.Ints(Attr::kDimensions)[d]] = index[d];
      break;
    default:
      at.clear();
      for (const Value operand : node.operands) at.push_back(Read(operand, index));
      return ApplyElementwise(pool_, node, at);
  }
  return Read(node.operand(0), at);
}

}  // namespace jitc

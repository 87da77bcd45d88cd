// Fuser: reductions, products and scans become sweeps.

#include <algorithm>
#include <numeric>

#include "absl/algorithm/container.h"

#include "lower/fusion/fuser.h"
#include "passes/analysis/folding.h"
#include "passes/analysis/reduction_order.h"
#include "passes/arg_extremes.h"
#include "passes/decompose/scalar_regions.h"

namespace jitc {
namespace {

bool IsReduced(const Node& reduce, int64_t dim) {
  return absl::c_linear_search(reduce.attrs.Ints(Attr::kDimensions), dim);
}

// Whether the node combines runs of adjacent elements.
bool ReducesContiguously(const Node& node) {
  if (node.op != Op::kReduce) return false;
  const Dims& dims = node.operand(0).dims();
  bool has_begun = false;
  for (size_t d = 0; d < dims.size(); ++d) {
    if (dims[d] == 1) continue;
    if (has_begun && !IsReduced(node, static_cast<int64_t>(d))) return false;
    has_begun = IsReduced(node, static_cast<int64_t>(d));
  }
  return true;
}

Value Unmasked(Value value) {
  while (const Node* mask = value.DefinedBy(Op::kSplice)) value = mask->operand(0);
  return value;
}

bool IsSumOfProducts(const Node& node) {
  return node.op == Op::kReduce && decompose::SoleOp(*node.regions[0]) == Op::kAdd &&
         IsFloat(node.type().dtype) &&
         Unmasked(node.operand(0)).DefinedBy(Op::kMultiply) != nullptr;
}

// A later element replaces the best so far only if it is better, so an argmax or argmin need not
// compare positions as it goes. Empty for any other node.
ScalarFunction ArgExtremeStep(ExprPool& pool, const Node& node) {
  const std::optional<Direction> better = ArgExtremeOf(node);
  const Literal* first_position = better ? ConstantOf(node.operand(3)) : nullptr;
  if (first_position == nullptr || first_position->FloatAt(0) > 0) return {};
  const auto argument = [&](int i) { return pool.Symbol(node.types[i % 2].dtype, i); };
  const Expr* stays = pool.Compare(better == Direction::kGt ? Direction::kGe : Direction::kLe,
                                   argument(0), argument(2));
  if (IsFloat(node.types[0].dtype)) {
    stays = pool.Apply(Op::kOr, {stays, pool.Compare(Direction::kNe, argument(0), argument(0))});
  }
  return {
      {pool.Select(stays, argument(0), argument(2)), pool.Select(stays, argument(1), argument(3))}};
}

// The axis that runs along memory in the array that `value` is read or computed from.
int64_t ContiguousAxis(Value value, absl::Span<const Estimate> estimates) {
  constexpr int kMaxSteps = 16;
  Dims axes(value.rank());  // For each of the source's.
  std::iota(axes.begin(), axes.end(), 0);
  for (int step = 0; step < kMaxSteps; ++step) {
    const Node& node = *Unmasked(value).node;
    if (node.op == Op::kTranspose) {
      const Dims outer = axes;
      for (size_t i = 0; i < outer.size(); ++i)
        axes[node.attrs.Ints(Attr::kDimensions)[i]] = outer[i];
      value = node.operand(0);
      continue;
    }
    const auto whole = absl::c_find_if(node.operands, [](Value operand) {
      return operand.DefinedBy(Op::kBroadcastInDim) == nullptr &&
             (ConstantOf(operand) == nullptr || !ConstantOf(operand)->is_splat());
    });
    // A value with several users may well be stored.
    if (!node.info().Has(kElementwise) || estimates[value.id()].users > 1 ||
        whole == node.operands.end() || whole->rank() != value.rank()) {
      break;
    }
    value = *whole;
  }
  return axes.empty() ? -1 : axes.back();
}

ContractionShape ShapeOfProduct(const Node& node, absl::Span<const Estimate> estimates) {
  ContractionShape shape{.k = Product(ReducedExtents(node)), .accumulator = AccumulatorType(node)};
  if (node.op == Op::kConvolution) {
    shape.batch = node.attrs.Int(Attr::kFeatureGroups) * node.attrs.Int(Attr::kBatchGroups);
  } else {
    for (int64_t d : node.attrs.Ints(Attr::kLhsBatching)) shape.batch *= node.operand(0).dims()[d];
  }
  shape.n = node.operand(1).type().element_count() / shape.k / shape.batch;
  shape.m = node.type().element_count() / shape.n / shape.batch;
  if (node.op == Op::kDotGeneral) {
    const bool is_rhs = shape.n >= shape.m;
    const Value larger = node.operand(is_rhs ? 1 : 0);
    const int64_t last = ContiguousAxis(larger, estimates);
    const auto has_last = [&](Attr dims) {
      return absl::c_linear_search(node.attrs.Ints(dims), last);
    };
    shape.sums_rows = larger.dtype() == shape.accumulator &&
                      !has_last(is_rhs ? Attr::kRhsContracting : Attr::kLhsContracting) &&
                      !has_last(is_rhs ? Attr::kRhsBatching : Attr::kLhsBatching);
  }
  return shape;
}

// The index into a reduce's result at which `plan` would meet its operand, if it has that shape.
std::optional<ExprList> ResultIndexIn(ExprPool& pool, const Group::SweepPlan& plan,
                                      const Node& reduce) {
  const Dims& dims = reduce.operand(0).dims();
  if (plan.shape != WithoutUnitDims(dims, dims)) return std::nullopt;
  ExprList index;
  auto next = plan.index.begin();
  for (size_t d = 0; d < dims.size(); ++d) {
    const Expr* at = dims[d] == 1 ? pool.Index(0) : *next++;
    if (!IsReduced(reduce, static_cast<int64_t>(d))) index.push_back(at);
  }
  return index;
}

// Notes which array the sweep passes over, so that other users of that array can join it.
void DescribeSweep(Group::SweepPlan& plan, const Node& reduce, ExprSpan index, ExprSpan inner) {
  const Dims& dims = reduce.operand(0).dims();
  for (size_t d = 0; d < dims.size(); ++d) {
    ExprSpan& source = IsReduced(reduce, static_cast<int64_t>(d)) ? inner : index;
    if (dims[d] > 1) {
      plan.shape.push_back(dims[d]);
      plan.index.push_back(source.front());
    }
    source.remove_prefix(1);
  }
}

// Whether the group would pass over each row more than once if a sweep were added at `site`.
bool HasInnerDims(const Site& site, DimSpan dims) {
  const Group& group = *site.group;
  for (int sweep = 0; sweep <= group.earliest_sweep(); ++sweep) {
    if (!group.plan(sweep).sweep.dims.empty()) return true;
  }
  return PointCount(group.parallel()) != Product(dims);
}

}  // namespace

Fuser::Demand Fuser::JointDemand(const Node& node) {
  Demand joint;
  for (int i = 0; i < node.result_count(); ++i) {
    const Demand& one = demand(node.result(i));
    joint.requests.insert(joint.requests.end(), one.requests.begin(), one.requests.end());
    joint.needed_by = std::max(joint.needed_by, one.needed_by);
  }
  return joint;
}

// Whether a group whose rows are counted by `site` should have one more sweep of `row_length`.
bool Fuser::RowsPay(const Site& site, int64_t row_length, bool is_contiguous) const {
  const Group& group = *site.group;
  VarSet row_slots = 0;
  for (const Expr* at : site.index) row_slots |= at->vars;
  RowFusion fusion{.rows = 1, .is_contiguous = is_contiguous};
  int64_t body_length = 1;
  for (const Dim& dim : group.parallel()) {
    const bool counts_rows = (row_slots & VarBit(dim.slot)) != 0;
    fusion.is_contiguous &= !counts_rows || body_length == 1;
    (counts_rows ? fusion.rows : body_length) *= dim.extent;
  }
  fusion.row_length = std::max(row_length, body_length);
  for (int sweep = 0; sweep <= group.earliest_sweep(); ++sweep) {
    fusion.row_length = std::max(fusion.row_length, PointCount(group.plan(sweep).sweep.dims));
    fusion.is_contiguous &= group.plan(sweep).is_contiguous;
  }
  return policy_.fuses_rows(fusion);
}

// Whether the node can run in the group's earliest sweep, which must not wait for its result.
bool Fuser::CanShareSweep(const Node& node, const Site& site, const Demand& joint) const {
  const Group& group = *site.group;
  const bool is_awaited = absl::c_any_of(joint.requests, [&](const Request* request) {
    return request->group == &group && request->sweep == group.earliest_sweep();
  });
  return !is_awaited && group.IndexOverEarliestSweep(ReducedExtents(node));
}

std::optional<Site> Fuser::SiteForReduction(const Node& node, const Demand& joint,
                                            bool is_contraction) {
  // In a kernel of its own it can run once, when the program is loaded.
  if (IsPrepared(node.result(0))) return std::nullopt;
  const Dims& dims = node.dims();
  const auto pays = [&](const Site& site) {
    if (site.group->size > kMaxGroupSize) return false;
    if (!HasInnerDims(site, dims)) return true;
    return !is_contraction &&
           (CanShareSweep(node, site, joint) ||
            RowsPay(site, Product(ReducedExtents(node)), ReducesContiguously(node)));
  };
  if (!joint.requests.empty()) {
    const std::optional<Site> site = SiteInRow(joint.requests, dims);
    if (site && site->group->id() > joint.needed_by && pays(*site)) return site;
  }
  if (node.op != Op::kReduce) return std::nullopt;
  return SiteBesideSibling(
      node.result(0), joint.earliest_user(), [&](Group& group) -> std::optional<Site> {
        const auto index = ResultIndexIn(group.pool(), group.plan(group.earliest_sweep()), node);
        if (!index) return std::nullopt;
        const Site site{&group, kEpilogue, *index};
        return CanCountRows(site, dims) && pays(site) ? std::optional(site) : std::nullopt;
      });
}

Site Fuser::StartReduction(const Node& node, const Demand& joint, bool is_contraction) {
  std::optional<Site> site = SiteForReduction(node, joint, is_contraction);
  if (!site) {
    Group& group = NewGroup(node.dims());
    site = Site{&group, kEpilogue, group.root_index()};
  }
  Group& group = *site->group;
  group.FixRows(*group.CoveringVars(site->index, node.dims()));
  if (is_contraction) group.MarkContraction();
  if (stages_[group.id()].task.updates.empty() && !IsPrepared(node.result(0)))
    group.sources |= estimate(node.result(0)).sources;
  return *site;
}

void Fuser::VisitReduction(const Node& node) {
  if (JoinAttention(node)) return;
  const bool is_product = node.op == Op::kDotGeneral || node.op == Op::kConvolution;
  const Demand joint = JointDemand(node);
  const Site site = StartReduction(
      node, joint, is_product && policy_.is_contraction(ShapeOfProduct(node, estimates_)));
  Group& group = *site.group;
  const Dims extents = ReducedExtents(node);
  const bool shares_sweep = CanShareSweep(node, site, joint);
  const ExprList inner =
      shares_sweep ? *group.IndexOverEarliestSweep(extents) : group.AddSweep(extents);
  Group::SweepPlan& plan = group.plan(group.earliest_sweep());
  plan.is_contiguous &= ReducesContiguously(node);
  if (!shares_sweep && node.op == Op::kReduce) DescribeSweep(plan, node, site.index, inner);

  const Reader read{*this, group, group.earliest_sweep()};
  Reduction reduction = Elements(group.pool(), read).ReductionOf(node, site.index, inner);
  reduction.may_fuse_product |=
      IsSumOfProducts(node) && estimate(Unmasked(node.operand(0))).users == 1;
  reduction.keeps_order = !is_product && DependsOnOrder(node);
  reduction.in_order = ArgExtremeStep(group.pool(), node);
  for (int i = 0; i < node.result_count(); ++i) {
    const Expr* result = reduction.results.emplace_back(group.NewSymbol(reduction.inits[i]->dtype));
    Keep(node.result(i), site, group.pool().Convert(result, node.types[i].dtype));
  }
  group.size += 8 * node.result_count();
  plan.sweep.reductions.push_back(std::move(reduction));
}

void Fuser::VisitScan(const Node& node) {
  const int64_t axis = node.attrs.Int(Attr::kDimension);
  const Dims& dims = node.dims();
  const bool is_reversed = node.attrs.Flag(Attr::kReverse);
  std::optional<Site> site;
  if (node.result_count() == 1 && !is_reversed) site = SiteAmongUsers(node.result());
  if (!site || site->sweep == kEpilogue || !CanScan(*site, axis)) {
    Group& group = NewGroup(dims);
    site = Site{&group, kBody, group.root_index()};
  }
  Group& group = *site->group;
  const Expr* along = site->index[axis];
  group.FixRows(SlotsOf(group.parallel()) & ~along->vars);
  if (is_reversed) site->index[axis] = group.pool().Scale(along, -1, dims[axis] - 1);

  const Reader read{*this, group, site->sweep};
  Reduction scan = Elements(group.pool(), read).ReductionOf(node, site->index, {});
  ExprList results;
  if (dims[axis] == 1) {
    scan.inits.insert(scan.inits.end(), scan.inputs.begin(), scan.inputs.end());
    results = scan.combiner.Call(group.pool(), scan.inits);
  } else {
    for (const Expr* init : scan.inits) results.push_back(group.NewSymbol(init->dtype, {along}));
    scan.results = results;
    group.plan(site->sweep).sweep.scans.push_back(std::move(scan));
  }
  for (int i = 0; i < node.result_count(); ++i) {
    Keep(node.result(i), *site, results[i]);
  }
  group.size += 16 * node.result_count();
}

// Each element that is kept goes to the position that a running count gives it.
void Fuser::VisitPack(const Node& node) {
  const int64_t axis = node.attrs.Int(Attr::kDimension);
  const Dims& dims = node.dims();
  Group& group = NewGroup(dims);
  ExprPool& pool = group.pool();
  const ExprList& index = group.root_index();
  group.FixRows(SlotsOf(group.parallel()) & ~index[axis]->vars);
  const Reader read{*this, group, kBody};
  const Expr* is_kept = read(node.operand(1), {index[axis]});
  Sweep& sweep = group.plan(kBody).sweep;
  ExprList position = index;
  if (dims[axis] > 1) {
    const DType dtype = dims[axis] <= INT32_MAX ? DType::kI32 : DType::kI64;
    const Expr* count = group.NewSymbol(dtype, {index[axis]});
    sweep.scans.push_back(
        {.inits = {pool.Int(dtype, 0)},
         .inputs = {pool.Convert(is_kept, dtype)},
         .combiner = {{pool.Apply(Op::kAdd, {pool.Symbol(dtype, 0), pool.Symbol(dtype, 1)})}},
         .results = {count}});
    position[axis] = pool.Shift(pool.Clamp(count, {1, dims[axis]}), -1);
  }
  Shape need = needs_.Of(node.result());
  need[axis] = dims[axis];
  sweep.stores.push_back({.buffer = group.BufferFor(node.result()),
                          .offset = pool.Linearize(position, dims),
                          .value = read(node.operand(0), index),
                          .guard = Both(pool, is_kept, Elements(pool, read).Within(index, need)),
                          .packs = RowMajorStrides(dims)[axis] == 1});
  // Counting the mask in the same sweep saves a pass, but would keep a long scan in one piece.
  if (policy_.plan_scan_split && !policy_.plan_scan_split(Product(dims) / dims[axis], dims[axis])) {
    group.sources |= estimate(node.result()).sources;
  } else {
    group.Close();
  }
}

}  // namespace jitc

#include "lower/fusion/group.h"

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "absl/algorithm/container.h"

#include "kernel/rewrite.h"
#include "kernel/transforms/canonicalize.h"
#include "kernel/transforms/loop_transforms.h"
#include "lower/fusion/elements.h"

namespace jitc {
namespace {

// For how many steps along `dim` the index stays the same, as that of a block's scale does. The
// loop is later split into such runs. Short ones share a vector, and so save nothing.
int64_t RunOf(ExprSpan index, Dim dim) {
  constexpr int64_t kMinRun = 16;
  int64_t run = 0;
  for (const Expr* at : index) {
    if (!at->DependsOn(dim.slot)) continue;
    if (at->kind != ExprKind::kFloorDiv || at->operands[0]->kind != ExprKind::kVar) return 1;
    run = std::gcd(run, at->ints[0]);
  }
  return run >= kMinRun && dim.extent % run == 0 ? run : 1;
}

// The loop as a contraction, if its product has survived simplification.
std::optional<Contraction> AsContraction(const Loop& loop) {
  const Sweep& sum = loop.sweeps.front();
  const Expr* product = sum.reductions[0].inputs[0];
  if (!product->Is(Op::kMultiply)) return std::nullopt;
  Contraction contraction{.k = sum.dims,
                          .lhs = product->operands[0],
                          .rhs = product->operands[1],
                          .result = sum.reductions[0].results[0],
                          .stores = loop.sweeps.back().stores,
                          .is_full_precision = sum.reductions[0].is_full_precision};
  for (const Dim& dim : loop.parallel) {
    const bool in_lhs = contraction.lhs->DependsOn(dim.slot);
    const bool in_rhs = contraction.rhs->DependsOn(dim.slot);
    (in_lhs && in_rhs ? contraction.batch : in_rhs ? contraction.n : contraction.m).push_back(dim);
  }
  return contraction;
}

// Takes attention whose parallel dimensions are all in `batch`.
void SortIntoRowsAndColumns(Contraction& c) {
  const auto varies = [](const Expr* expr, Dim dim) {
    return expr != nullptr && expr->DependsOn(dim.slot);
  };
  for (const Dim& dim : std::exchange(c.batch, {})) {
    const bool in_keys = varies(c.attention->key, dim);
    const bool in_scores = in_keys || varies(c.attention->query, dim) || varies(c.lhs, dim);
    (!in_keys && !varies(c.rhs, dim) ? c.m : in_scores ? c.batch : c.n).push_back(dim);
  }
}

}  // namespace

void Request::Answer(const Expr* expr) const { group->answers_[placeholder->number()] = expr; }

Group::Group(int id, DimSpan shape) : id_(id), sweeps_(2) {
  root_index_ = NewDims(shape, 0, parallel_);
  first_inner_slot_ = static_cast<int>(parallel_.size());
  sweeps_[kBody].shape = WithoutUnitDims(Dims(shape.begin(), shape.end()), shape);
  sweeps_[kBody].index = WithoutUnitDims(root_index_, shape);
  if (parallel_.empty()) FixRows(0);
}

ExprList Group::NewDims(DimSpan extents, int first_slot, DimList& dims) const {
  ExprList index;
  for (const int64_t extent : extents) {
    const Dim dim{first_slot + static_cast<int>(dims.size()), extent};
    if (extent > 1) dims.push_back(dim);
    index.push_back(pool_->Var(dim.slot, dim.range()));
  }
  return index;
}

void Group::FixRows(VarSet row_slots) {
  if (std::exchange(rows_are_fixed_, true)) return;
  SweepPlan& body = sweeps_[kBody];
  for (const Dim& dim : std::exchange(parallel_, {})) {
    if ((row_slots & VarBit(dim.slot)) == 0) {
      body.sweep.dims.push_back(dim);
      continue;
    }
    body.is_contiguous &= body.sweep.dims.empty();
    parallel_.push_back(dim);
    sweeps_[kEpilogue].shape.push_back(dim.extent);
    sweeps_[kEpilogue].index.push_back(pool_->Var(dim.slot, dim.range()));
  }
}

ExprList Group::AddSweep(DimSpan extents) {
  return NewDims(extents, first_inner_slot_, sweeps_.emplace_back().sweep.dims);
}

const Expr* Group::BeginAttention(int64_t keys) {
  MarkContraction();
  attention_ = {.attention = Attention()};
  AddSweep({keys});
  return AddSweep({keys})[0];
}

ExprList Group::AddDepth(DimSpan extents) {
  return NewDims(extents, first_inner_slot_, sweeps_[kFactors].sweep.dims);
}

std::optional<ExprList> Group::IndexOverEarliestSweep(DimSpan extents) const {
  const DimList& dims = sweeps_.back().sweep.dims;
  ExprList index;
  auto dim = dims.begin();
  for (const int64_t extent : extents) {
    if (extent > 1 && (dim == dims.end() || dim->extent != extent)) return std::nullopt;
    index.push_back(extent > 1 ? pool_->Var((dim++)->slot, {0, extent - 1}) : pool_->Index(0));
  }
  if (dim != dims.end()) return std::nullopt;
  return index;
}

std::optional<VarSet> Group::CoveringVars(ExprSpan index, DimSpan dims) const {
  const Expr* offset = pool_->Linearize(index, dims);
  if (offset->range != Range{0, Product(dims) - 1}) return std::nullopt;
  for (size_t d = 0; d < dims.size(); ++d) {
    if (!Range{0, dims[d] - 1}.Contains(index[d]->range)) return std::nullopt;
  }
  // The variables must be the digits of a mixed-radix number.
  const AffineView view(offset);
  std::vector<std::pair<int64_t, int64_t>> digits;
  for (size_t i = 0; i < view.terms.size(); ++i) {
    if (view.terms[i]->kind != ExprKind::kVar) return std::nullopt;
    digits.emplace_back(std::abs(view.coefficients[i]), view.terms[i]->range.size());
  }
  absl::c_sort(digits);
  int64_t place = 1;
  for (const auto& [weight, radix] : digits) {
    if (weight != place) return std::nullopt;
    place *= radix;
  }
  return offset->vars;
}

double Group::Evaluations(const Request& request) const {
  // A contraction packs its operands, which reads each element about once.
  const bool is_packed = is_contraction_ && request.sweep > kBody;
  const VarSet used = request.placeholder->vars;
  double count = is_packed ? 2 : 1;
  double skipped = 1;  // Loops that the answer ignores repeat it, unless it is hoisted from them.
  for (const DimList* dims : {&parallel_, &sweeps_[request.sweep].sweep.dims}) {
    for (const Dim& dim : *dims) {
      if ((used & VarBit(dim.slot)) != 0) {
        count *= std::exchange(skipped, 1) * static_cast<double>(dim.extent);
      } else if (!is_packed && (dims != &parallel_ || dim.extent > kMaxUnrolledExtent)) {
        skipped *= static_cast<double>(dim.extent);
      }
    }
  }
  const DimList& inner = sweeps_[request.sweep].sweep.dims;
  if (!is_packed && !inner.empty())
    count /= static_cast<double>(RunOf(request.index, inner.back()));
  return count * request.share;
}

std::pair<Request*, bool> Group::Ask(int sweep, Value value, ExprSpan index, double share) {
  ExprList at(index.begin(), index.end());
  for (size_t d = 0; d < at.size(); ++d) {
    if (value.dims()[d] == 1) at[d] = pool_->Index(0);
  }
  const auto [entry, is_new] = request_index_.try_emplace({sweep, value, at}, nullptr);
  if (is_new) {
    entry->second =
        &requests_.emplace_back(Request{this, sweep, at, 0, NewSymbol(value.dtype(), at)});
  }
  entry->second->share = std::max(entry->second->share, share);
  return {entry->second, is_new};
}

const Expr* Group::NewSymbol(DType dtype, ExprSpan varies_with) {
  answers_.push_back(nullptr);
  return pool_->Symbol(dtype, static_cast<int>(answers_.size()) - 1, varies_with);
}

int Group::BufferFor(Value value, int64_t offset, int64_t size) {
  const auto [entry, is_new] = buffer_index_.try_emplace(value, buffers_.size());
  if (is_new) {
    buffers_.push_back({.dtype = value.dtype(), .size = size});
    slices_.push_back({value, offset});
  }
  return entry->second;
}

int Group::BufferForView(Value value, const Node& view) {
  const int buffer = BufferFor(value);
  buffers_[buffer].granule = RunLengthOf(view);
  return buffer;
}

const Expr* Group::Scalar(int32_t scalar, Range range) {
  const auto [entry, is_new] = scalar_index_.try_emplace(scalar, buffers_.size());
  if (is_new) {
    buffers_.push_back({.dtype = DType::kI64, .is_scalar = true});
    slices_.push_back({.scalar = scalar});
  }
  return pool_->Scalar(entry->second, range);
}

int Group::NewLocal(DType dtype, int64_t size) {
  local_bytes_ += size * SizeOf(dtype);
  buffers_.push_back({.dtype = dtype, .size = size, .alignment = SizeOf(dtype), .local = true});
  slices_.emplace_back();
  return static_cast<int>(buffers_.size()) - 1;
}

Loop Group::AssembleLoop() {
  Sweep& body = sweeps_[kBody].sweep;
  if (body.dims.empty()) {
    std::vector<Store>& last = sweeps_[kEpilogue].sweep.stores;
    last.insert(last.begin(), body.stores.begin(), body.stores.end());
    body.stores.clear();
  }
  Loop loop{.parallel = parallel_};
  for (auto plan = sweeps_.rbegin(); plan != sweeps_.rend(); ++plan) {
    Sweep& sweep = plan->sweep;
    absl::c_reverse(sweep.scans);
    if (!sweep.stores.empty() || !sweep.reductions.empty()) loop.sweeps.push_back(std::move(sweep));
  }
  return loop;
}

FusedKernel Group::Finish() {
  Kernel kernel{.buffers = std::move(buffers_), .pool = pool_};
  if (special_form_) {
    std::visit([&](auto& form) { kernel.form = std::move(form); }, *special_form_);
  } else if (attention_) {
    const DimList& inner = sweeps_[kFactors].sweep.dims;
    attention_->k = {inner.front()};
    attention_->attention->depth = {inner.begin() + 1, inner.end()};
    attention_->batch = parallel_;
    const Loop stores = AssembleLoop();
    if (!stores.sweeps.empty()) attention_->stores = stores.sweeps.back().stores;
    kernel.form = *attention_;
  } else {
    kernel.form = AssembleLoop();
  }
  Rewriter resolve(*pool_, [&](Rewriter& self, const Expr& expr) -> const Expr* {
    const bool is_request = expr.kind == ExprKind::kSymbol && answers_[expr.number()] != nullptr;
    return is_request ? self(answers_[expr.number()]) : nullptr;
  });
  MapExprs(kernel, [&](const Expr* expr) { return resolve(expr); });

  const std::vector<int> kept = RemoveUnusedBuffers(kernel);
  Canonicalize(kernel);
  if (attention_) {
    SortIntoRowsAndColumns(std::get<Contraction>(kernel.form));
  } else if (is_contraction_) {
    if (auto contraction = AsContraction(std::get<Loop>(kernel.form))) kernel.form = *contraction;
  }
  FusedKernel fused{std::move(kernel)};
  for (int i = 0; i < fused.kernel.argument_count(); ++i)
    fused.arguments.push_back(slices_[kept[i]]);
  return fused;
}

}  // namespace jitc

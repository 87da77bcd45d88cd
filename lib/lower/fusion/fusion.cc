#include "lower/fusion/fusion.h"

#include <algorithm>
#include <cmath>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"

#include "kernel/transforms/loop_transforms.h"
#include "lower/fusion/fuser.h"
#include "passes/effects.h"
#include "support/memory_reserve.h"

namespace jitc {
namespace {

// In a loop, arrays up to this size are computed as scalars, which can stay in registers.
constexpr int64_t kMaxScalarizedLoopState = 8;
// More copies of an op than this in one kernel cost too much to compile.
constexpr int kMaxCopies = 32;
// How far back to look for a kernel to share inputs with, and how many outputs one may have:
// each is a stream for the prefetchers.
constexpr int kSiblingWindow = 16;
constexpr size_t kMaxSiblingStores = 8;

// What these add to a kernel's size. Many arguments compete for registers, which is slow to
// compile.
constexpr int kDividingReshapeSize = 64;
constexpr int kArgumentSize = 8;

bool HasDivision(const Expr* index) {
  return absl::c_any_of(AffineView(index).terms, [](const Expr* term) {
    return term->kind == ExprKind::kFloorDiv || term->kind == ExprKind::kMod;
  });
}

bool IsSource(const Node& node) { return node.operands.empty(); }

// How many elements answering all the requests in place would evaluate.
double CountEvaluations(Requests requests, DimSpan dims) {
  // Some requests are evaluated together: those that are the same throughout a row, in whichever
  // sweep, and those that differ only along a short dimension, once that is unrolled.
  struct Shared {
    double separately = 0;
    double unrolled = 0;
    absl::flat_hash_set<ExprList> seen;
  };
  absl::flat_hash_map<std::tuple<const Group*, int, ExprList>, Shared> classes;
  for (const Request* request : requests) {
    const Group& group = *request->group;
    const VarSet inner = SlotsOf(group.plan(request->sweep).sweep.dims);
    ExprList pattern = request->index;
    bool is_unrolled = false;
    for (size_t d = 0; d < dims.size(); ++d) {
      const bool is_var = pattern[d]->kind == ExprKind::kVar && (pattern[d]->vars & inner) == 0;
      if (dims[d] > kMaxUnrolledExtent || !(is_var || ConstantInt(pattern[d]))) continue;
      is_unrolled |= is_var;
      pattern[d] = nullptr;
    }
    const int sweep = (request->placeholder->vars & inner) != 0 ? request->sweep : kEpilogue;
    Shared& shared = classes[{&group, sweep, pattern}];
    if (!shared.seen.insert(request->index).second) continue;
    (is_unrolled ? shared.unrolled : shared.separately) += group.Evaluations(*request);
  }
  double count = 0;
  for (const auto& [key, shared] : classes)
    count += std::round(std::max(shared.separately, shared.unrolled));
  return count;
}

// `index` over the dimensions of `dims` that are longer than 1, as an index over all of them.
ExprList WithUnitDims(ExprPool& pool, ExprSpan index, DimSpan dims) {
  ExprList full;
  auto next = index.begin();
  for (const int64_t extent : dims) full.push_back(extent == 1 ? pool.Index(0) : *next++);
  return full;
}

}  // namespace

bool IsFree(Value value) {
  const Node* broadcast = value.DefinedBy(Op::kBroadcastInDim);
  return IsSource(*value.node) || (broadcast != nullptr && broadcast->operand(0).rank() == 0);
}

int Fuser::Demand::earliest_user() const {
  return requests.empty() ? needed_by : std::max(needed_by, EarliestRequest(requests).group->id());
}

const Expr* Fuser::Reader::operator()(Value value, ExprSpan index, double part) const {
  ExprPool& pool = group.pool();
  if (const Node* constant = value.DefinedBy(Op::kConstant)) {
    const Literal& literal = constant->attrs.literal();
    const std::optional<int64_t> offset =
        literal.is_splat() ? 0 : ConstantInt(pool.Linearize(index, value.dims()));
    if (offset) {
      const int64_t last = value.type().element_count() - 1;
      return pool.Bits(value.dtype(), literal.BitsAt(std::clamp<int64_t>(*offset, 0, last)));
    }
  }
  const auto [request, is_new] = group.Ask(sweep, value, index, share * part);
  if (!is_new) return request->placeholder;
  std::vector<Request*>& requests = fuser.demand(value).requests;
  const bool is_first = requests.empty() || requests.back()->group != &group;
  if (is_first && !HasElementForm(*value.node)) group.size += kArgumentSize;
  requests.push_back(request);
  return request->placeholder;
}

// Data that are a size are always read from memory, so that they are one expression in a kernel.
const Expr* Fuser::Reader::IndexOf(const Size& size) const {
  ExprPool& pool = group.pool();
  const Expr* sum = pool.Index(size.constant());
  for (const auto& [symbol, factor] : size.terms()) {
    const Expr* term = nullptr;
    if (symbol.data) {
      fuser.NeedInMemory(symbol.data, group.id());
      const int buffer = group.BufferFor(StorageOf(symbol.data));
      term =
          pool.Clamp(pool.Load(DType::kI64, buffer, pool.Index(0)), symbol.range, /*is_size=*/true);
    } else {
      term = group.Scalar(symbol.scalar, symbol.range);
    }
    sum = pool.Affine({sum, term}, {1, factor});
  }
  return sum;
}

const Expr* Fuser::Reader::Load(const Node& view, ExprSpan index) const {
  const Expr* guard = nullptr;
  const Expr* offset = Elements(group.pool(), *this).OffsetInView(view, index, guard);
  return group.pool().Load(view.type().dtype, group.BufferForView(view.operand(0), view), offset,
                           /*changes=*/false, guard);
}

Fuser::Fuser(const Graph& graph, const Needs& needs, const LoweringPolicy& policy, bool is_repeated)
    : graph_(graph),
      needs_(needs),
      policy_(policy),
      max_scalarized_size_(is_repeated ? kMaxScalarizedLoopState : 1),
      estimates_(EstimateValues(graph)),
      demands_(graph.value_count()) {}

std::vector<Task> Fuser::Run() {
  for (const Value result : graph_.results()) NeedInMemory(result, kNever);
  for (auto node = graph_.nodes().rbegin(); node != graph_.nodes().rend(); ++node) Visit(*node);

  std::vector<Task> tasks;
  for (; !stages_.empty(); stages_.pop_back()) {
    ThrowIfMemoryIsShort();
    Task& task = tasks.emplace_back(std::move(stages_.back().task));
    if (stages_.back().group == nullptr) continue;
    task.fused = stages_.back().group->Finish();
    for (size_t i = 0; i < task.fused->arguments.size(); ++i) {
      const Value value = task.fused->arguments[i].value;
      if (!value) continue;
      if (task.fused->kernel.buffers[i].written) task.reasons.emplace_back(value, WhyStored(value));
      if (absl::c_any_of(task.updates, [&](const Update& u) { return u.result == value; }))
        continue;
      (task.fused->kernel.buffers[i].written ? task.writes : task.reads).push_back(value);
    }
  }
  return tasks;
}

Group& Fuser::NewGroup(DimSpan shape) {
  const int id = static_cast<int>(stages_.size());
  return *stages_.emplace_back(Stage{std::make_unique<Group>(id, shape)}).group;
}

void Fuser::NeedInMemory(Value value, int task_id) {
  if (value.type().element_count() == 0) return;
  Demand& stored = demand(StorageOf(value));
  stored.in_memory = true;
  stored.needed_by = std::max(stored.needed_by, task_id);
}

void Fuser::Visit(const Node& node) {
  ThrowIfMemoryIsShort();
  bool is_used = IsRoot(node);
  for (int i = 0; i < node.result_count(); ++i) {
    const Value value = node.result(i);
    if (RenamedOperand(value)) {
      for (const Request* request : std::exchange(demand(value).requests, {})) {
        Inline(value, *request);
      }
    } else if (demand(value).any() && HasElementForm(node)) {
      VisitElements(value);
    } else {
      is_used |= demand(value).any();
    }
  }
  if (!is_used) return;
  if (IsReduction(node)) return VisitReduction(node);
  if (node.op == Op::kScan) return VisitScan(node);
  if (node.op == Op::kAttention) return VisitAttention(node);
  AnswerAllFromMemory(node);
  switch (node.op) {
    case Op::kConcatenate:
      return VisitWideConcatenate(node);
    case Op::kDynamicUpdateSlice:
      return VisitUpdate(node);
    case Op::kScatter:
      return VisitScatter(node);
    case Op::kSort:
    case Op::kTopK:
      return VisitSort(node);
    case Op::kPack:
      return VisitPack(node);
    case Op::kWhile:
    case Op::kCase:
    case Op::kCustomCall:
    case Op::kShapeAssertion:
      return VisitControlFlow(node);
    default:  // A parameter or a constant.
      return;
  }
}

void Fuser::Inline(Value value, const Request& request) {
  Group& group = *request.group;
  group.size += std::max(OwnCost(*value.node), 1);
  // A reshape that leaves divisions deepens every index below it.
  if (value.DefinedBy(Op::kReshape) != nullptr && absl::c_any_of(request.index, HasDivision)) {
    group.size += kDividingReshapeSize;
  }
  const Reader read{*this, group, request.sweep, request.share};
  request.Answer(Elements(group.pool(), read).Element(value, request.index));
}

void Fuser::AnswerFromMemory(Value value, const Request& request) {
  ExprPool& pool = request.group->pool();
  request.Answer(pool.Load(value.dtype(), request.group->BufferFor(value),
                           pool.Linearize(request.index, value.dims())));
}

void Fuser::AnswerAllFromMemory(const Node& node) {
  for (int i = 0; i < node.result_count(); ++i) {
    const Value value = node.result(i);
    for (const Request* request : demand(value).requests) AnswerFromMemory(value, *request);
  }
}

// If the node reads a small part of an array that a later task would like to update in place, the
// id of that task: reading the part before it saves copying the whole.
int Fuser::OverwriteDeadline(const Node& node) {
  if (node.op != Op::kSlice && node.op != Op::kDynamicSlice && node.op != Op::kGather)
    return kNever;
  const Value whole = StorageOf(node.operand(0));
  const bool is_part = 2 * node.type().element_count() <= whole.type().element_count();
  return is_part ? demand(whole).overwritten_by : kNever;
}

bool Fuser::MustBeKept(Value value) {
  Demand& wanted = demand(value);
  const auto because = [&](KeepReason reason) {
    wanted.reason = reason;
    return true;
  };
  const int deadline = OverwriteDeadline(*value.node);
  const bool reads_sources =
      absl::c_all_of(value.node->operands, [](Value operand) { return IsSource(*operand.node); });
  absl::flat_hash_map<const Group*, int> copies;
  return wanted.in_memory || absl::c_any_of(wanted.requests, [&](const Request* request) {
           const Group* group = request->group;
           if (group->id() <= deadline) return because(KeepReason::kSourceOverwritten);
           if (reads_sources) return false;
           if (group->size > kMaxGroupSize) return because(KeepReason::kKernelTooLarge);
           return ++copies[group] > kMaxCopies && because(KeepReason::kTooManyCopies);
         });
}

KeepReason Fuser::WhyStored(Value value) {
  const Demand& wanted = demand(value);
  if (wanted.in_memory)
    return wanted.needed_by == kNever ? KeepReason::kResult : KeepReason::kNeededWhole;
  if (HasElementForm(*value.node)) return wanted.reason;
  const bool has_rows = IsReduction(*value.node) || value.node->op == Op::kScan;
  return has_rows ? KeepReason::kReduction : KeepReason::kWrittenWhole;
}

bool Fuser::ShouldBeKept(Value value, const std::optional<Site>& site) {
  // A kernel can skip only what it sees to be masked.
  if (value.DefinedBy(Op::kSplice) != nullptr || BelongsToScores(value)) return false;
  // Its operand is the smaller to keep, and shows a product how narrow its factors are.
  if (value.DefinedBy(Op::kConvert) != nullptr &&
      SizeOf(value.node->operand(0).dtype()) < SizeOf(value.dtype()) &&
      value.node->operand(0).dtype() != DType::kBool &&
      value.type().element_count() > max_scalarized_size_)
    return false;
  const std::vector<Request*>& requests = demand(value).requests;
  ReuseChoice choice{.evaluations = CountEvaluations(requests, value.dims()),
                     .extra_cost = site ? 0 : policy_.launch_cost};
  choice.spans_kernels = absl::c_any_of(
      requests, [&](const Request* request) { return request->group != requests[0]->group; });
  choice.stays_in_row = site && !choice.spans_kernels;
  return IsWorthKeeping(value.type(), estimate(value), choice);
}

std::optional<Site> Fuser::SiteAmongUsers(Value value) {
  const Demand& wanted = demand(value);
  if (wanted.requests.empty()) return std::nullopt;
  const Group& group = *EarliestRequest(wanted.requests).group;
  if (group.id() <= std::max(wanted.needed_by, OverwriteDeadline(*value.node))) return std::nullopt;
  if (group.size > kMaxGroupSize) return std::nullopt;

  if (std::optional<Site> site = SiteInSweep(wanted.requests, value.dims())) {
    const int64_t row_bytes =
        PointCount(group.plan(site->sweep).sweep.dims) * SizeOf(value.dtype());
    const bool needs_local = absl::c_any_of(wanted.requests, [&](const Request* request) {
      return request->group == &group && request->sweep != site->sweep;
    });
    if (needs_local && group.local_bytes() + row_bytes > policy_.max_local_bytes)
      return std::nullopt;
    return site;
  }
  std::optional<Site> site = SiteInRow(wanted.requests, value.dims());
  // Fixing the rows is only worth it in the hope of fusing a reduction next.
  if (site && !group.rows_are_fixed() &&
      !(estimate(value).follows_reduction && RowsPay(*site, 1, /*is_contiguous=*/true))) {
    return std::nullopt;
  }
  return site;
}

// Asks `find` for a site in each recent group, with an id above `after`, that reads the same
// arrays.
std::optional<Site> Fuser::SiteBesideSibling(Value value, int after,
                                             absl::FunctionRef<std::optional<Site>(Group&)> find) {
  const int newest = static_cast<int>(stages_.size()) - 1;
  for (int id = newest; id > std::max(after, newest - kSiblingWindow); --id) {
    Group* group = stages_[id].group.get();
    if (group == nullptr || !group->is_loop() || group->size > kMaxGroupSize / 2) continue;
    if ((group->sources & estimate(value).sources) == 0) continue;
    if (std::optional<Site> site = find(*group)) return site;
  }
  return std::nullopt;
}

const Expr* Fuser::IsNeeded(Value value, const Site& site) {
  const Reader read{*this, *site.group, site.sweep};
  return Elements(site.group->pool(), read).Within(site.index, needs_.Of(value));
}

void Fuser::StoreElement(Value value, const Site& site, const Expr* element) {
  Group& group = *site.group;
  Store store{.value = element};
  if (const Node* view = value.DefinedBy(Op::kWriteView)) {
    const Reader read{*this, group, site.sweep};
    store.buffer = group.BufferForView(value, *view);
    store.offset = Elements(group.pool(), read).OffsetInView(*view, site.index, store.guard);
  } else {
    store.buffer = group.BufferFor(value);
    store.offset = group.pool().Linearize(site.index, value.dims());
    store.guard = IsNeeded(value, site);
  }
  group.plan(site.sweep).sweep.stores.push_back(store);
}

// Answers every request for `value`, which is `element` at `site`, storing it where necessary.
void Fuser::Keep(Value value, const Site& site, const Expr* element) {
  Group& group = *site.group;
  bool is_stored = demand(value).in_memory;
  std::optional<int> local;
  for (const Request* request : demand(value).requests) {
    if (request->group != &group) {
      AnswerFromMemory(value, *request);
      is_stored = true;
    } else if (request->sweep == site.sweep || site.sweep == kEpilogue) {
      request->Answer(element);
    } else {
      if (!local) {
        Sweep& sweep = group.plan(site.sweep).sweep;
        local = group.NewLocal(value.dtype(), PointCount(sweep.dims));
        sweep.stores.push_back(
            {*local, OffsetInRow(site, site.index, value.dims()), element, IsNeeded(value, site)});
      }
      request->Answer(group.pool().Load(value.dtype(), *local,
                                        OffsetInRow(site, request->index, value.dims()),
                                        /*changes=*/true));
    }
  }
  if (is_stored) StoreElement(value, site, element);
}

// Computes each element on its own, in a kernel of one row that all such values share if they can.
void Fuser::KeepAsScalars(Value value, int after) {
  const std::vector<Request*> requests = demand(value).requests;
  Group* host = nullptr;
  const int newest = static_cast<int>(stages_.size()) - 1;
  const int oldest = std::max({after + 1, demand(value).earliest_user(), newest - kSiblingWindow});
  for (int id = oldest; id <= newest && host == nullptr; ++id) {
    Group* group = stages_[id].group.get();
    const auto wants_by_variable = [&](const Request* request) {
      return request->group == group && (request->placeholder->vars & ~kDependsOnState) != 0;
    };
    if (group != nullptr && group->is_loop() && group->root_index().empty() &&
        group->size <= kMaxGroupSize && stages_[id].task.updates.empty() &&
        absl::c_none_of(requests, wants_by_variable)) {
      host = group;
    }
  }
  if (host == nullptr) host = &NewGroup({});
  for (const Request* request : requests) {
    request->group == host || IsFree(value) ? Inline(value, *request)
                                            : AnswerFromMemory(value, *request);
  }
  ExprPool& pool = host->pool();
  const Reader read{*this, *host, kBody};
  for (int64_t i = 0; i < value.type().element_count(); ++i) {
    const Site site{host, kBody, pool.Delinearize(pool.Index(i), value.dims())};
    host->size += OwnCost(*value.node) + 1;
    StoreElement(value, site, Elements(pool, read).Element(value, site.index));
  }
}

void Fuser::VisitElements(Value value) {
  Demand& wanted = demand(value);
  const bool must_keep = IsFree(value) ? wanted.in_memory : MustBeKept(value);
  std::optional<Site> site = IsFree(value) ? std::nullopt : SiteAmongUsers(value);
  const int after = std::max(wanted.needed_by, OverwriteDeadline(*value.node));
  if (!must_keep && (IsFree(value) || !ShouldBeKept(value, site))) {
    for (const Request* request : wanted.requests) Inline(value, *request);
    return;
  }
  if (!site && value.type().element_count() <= max_scalarized_size_) {
    return KeepAsScalars(value, after);
  }
  if (IsFree(value)) {
    for (const Request* request : std::exchange(wanted.requests, {})) Inline(value, *request);
  }
  if (!site) {
    const Dims shape = WithoutUnitDims(value.dims(), value.dims());
    site = SiteBesideSibling(
        value, std::max(after, wanted.earliest_user()), [&](Group& group) -> std::optional<Site> {
          for (int sweep = 0; sweep <= group.earliest_sweep(); ++sweep) {
            const Group::SweepPlan& plan = group.plan(sweep);
            if (plan.shape != shape || plan.sweep.stores.size() >= kMaxSiblingStores) continue;
            return Site{&group, sweep, WithUnitDims(group.pool(), plan.index, value.dims())};
          }
          return std::nullopt;
        });
  }
  if (!site) {
    Group& group = NewGroup(value.dims());
    site = Site{&group, kBody, group.root_index()};
  }

  Group& group = *site->group;
  group.size += OwnCost(*value.node) + 1;
  if (stages_[group.id()].task.updates.empty()) group.sources |= estimate(value).sources;
  // The operands are needed as early as the value is.
  int sweep = site->sweep;
  if (sweep == kEpilogue) {
    group.FixRows(*group.CoveringVars(site->index, value.dims()));
    for (const Request* request : wanted.requests) {
      if (request->group == &group) sweep = std::max(sweep, request->sweep);
    }
  }
  const Reader read{*this, group, sweep};
  Keep(value, *site, Elements(group.pool(), read).Element(value, site->index));
}

std::vector<Task> Fuse(const Graph& graph, const Needs& needs, const LoweringPolicy& policy,
                       bool is_repeated) {
  return Fuser(graph, needs, policy, is_repeated).Run();
}

}  // namespace jitc

#include "lower/fusion/placement.h"

#include "absl/algorithm/container.h"

namespace jitc {
namespace {

// Whether `index` is in the row that `site` is computing.
bool IsInSameRow(const Site& site, ExprSpan index) {
  const VarSet rows = SlotsOf(site.group->parallel());
  for (size_t d = 0; d < index.size(); ++d) {
    const VarSet vars = site.index[d]->vars;
    if ((vars & rows) != 0 && ((vars & ~rows) != 0 || index[d] != site.index[d])) return false;
  }
  return true;
}

}  // namespace

const Request& EarliestRequest(Requests requests) {
  return **absl::c_max_element(requests, [](const Request* a, const Request* b) {
    return std::pair(a->group->id(), a->sweep) < std::pair(b->group->id(), b->sweep);
  });
}

std::optional<Site> SiteInSweep(Requests requests, DimSpan dims) {
  const Request& first = EarliestRequest(requests);
  Group& group = *first.group;
  const DimList& inner = group.plan(first.sweep).sweep.dims;
  if (!group.is_loop() || (inner.empty() && group.rows_are_fixed())) return std::nullopt;
  if (group.CoveringVars(first.index, dims) != (SlotsOf(group.parallel()) | SlotsOf(inner))) {
    return std::nullopt;
  }
  const Site site{&group, first.sweep, first.index};
  const bool serves_all = absl::c_all_of(requests, [&](const Request* request) {
    if (request->group != &group) return true;
    return request->sweep == site.sweep ? request->index == site.index
                                        : IsInSameRow(site, request->index);
  });
  return serves_all ? std::optional(site) : std::nullopt;
}

std::optional<Site> SiteInRow(Requests requests, DimSpan dims) {
  const Request& first = EarliestRequest(requests);
  const Site site{first.group, kEpilogue, first.index};
  const bool serves_all = absl::c_all_of(requests, [&](const Request* request) {
    return request->group != site.group || request->index == site.index;
  });
  return serves_all && CanCountRows(site, dims) ? std::optional(site) : std::nullopt;
}

bool CanCountRows(const Site& site, DimSpan dims) {
  const Group& group = *site.group;
  const std::optional<VarSet> vars = group.CoveringVars(site.index, dims);
  return group.is_loop() && vars && (!group.rows_are_fixed() || *vars == SlotsOf(group.parallel()));
}

bool CanScan(const Site& site, int64_t axis) {
  const Expr* along = site.index[axis];
  if (along->kind != ExprKind::kVar) return false;
  for (size_t d = 0; d < site.index.size(); ++d) {
    if (d != axis && site.index[d]->DependsOn(along->slot())) return false;
  }
  const Group& group = *site.group;
  return !group.rows_are_fixed() || SlotsOf(group.plan(site.sweep).sweep.dims) == along->vars;
}

const Expr* OffsetInRow(const Site& site, ExprSpan index, DimSpan dims) {
  const VarSet rows = SlotsOf(site.group->parallel());
  ExprList within;
  Dims row_dims;
  for (size_t d = 0; d < index.size(); ++d) {
    if ((site.index[d]->vars & rows) != 0) continue;
    within.push_back(index[d]);
    row_dims.push_back(dims[d]);
  }
  return site.group->pool().Linearize(within, row_dims);
}

}  // namespace jitc

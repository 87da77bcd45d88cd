// Fusion's rules of legality: where in an existing group a value can be computed.
// Nothing here changes a group, or asks whether the fusion pays.
#pragma once

#include <optional>

#include "absl/types/span.h"

#include "lower/fusion/group.h"

namespace jitc {

using Requests = absl::Span<Request* const>;

// The request that is met first when the program runs.
const Request& EarliestRequest(Requests requests);

// Where a value of `dims` can be computed element by element so as to serve all that the group of
// the earliest request wants of it: within that sweep, and for later sweeps from the same row.
std::optional<Site> SiteInSweep(Requests requests, DimSpan dims);

// Where it can be computed once for each row: the earliest request's group wants only one element
// per row, or would if its rows were fixed to suit.
std::optional<Site> SiteInRow(Requests requests, DimSpan dims);

// Whether the variables of `site` are, or can become, its group's rows.
bool CanCountRows(const Site& site, DimSpan dims);

// Whether a scan along `axis` can run in the sweep of `site`, perhaps after fixing the rows.
bool CanScan(const Site& site, int64_t axis);

// The offset of `index` within a row-local copy of the value that `site` computes.
const Expr* OffsetInRow(const Site& site, ExprSpan index, DimSpan dims);

}  // namespace jitc

#include "graph/collectives.h"

#include <algorithm>
#include <map>
#include <string>
#include <string_view>

#include "absl/container/flat_hash_set.h"
#include "llvm/Support/MathExtras.h"

#include "graph/array_ops.h"
#include "graph/custom_call.h"
#include "graph/exchanges.h"
#include "graph/shape_rules/shape_rules.h"
#include "graph/term.h"

namespace jitc {
namespace {

// An all_reduce that would gather more than this takes two exchanges, which move fewer bytes.
constexpr int64_t kMaxGatheredBytes = 128 << 10;

absl::Status CheckRanks(const RankGroups& groups) {
  absl::flat_hash_set<int64_t> seen;
  for (const std::vector<int64_t>& group : groups) {
    for (const int64_t rank : group) {
      JITC_REQUIRE(rank >= 0 && rank <= INT32_MAX, "there is no rank {}", rank);
      JITC_REQUIRE(seen.insert(rank).second, "the rank {} is listed twice", rank);
    }
  }
  return absl::OkStatus();
}

absl::Status CheckGroups(const RankGroups& groups, bool may_differ = false) {
  JITC_REQUIRE(!groups.empty(), "there must be a group of ranks");
  for (const std::vector<int64_t>& group : groups) {
    JITC_REQUIRE(!group.empty(), "a group must have a rank");
    JITC_REQUIRE(may_differ || group.size() == groups[0].size(), "the groups must have one size");
  }
  return CheckRanks(groups);
}

absl::Status CheckAxis(Value x, int64_t axis, int64_t parts = 1) {
  JITC_REQUIRE(axis >= 0 && axis < x.rank(), "a {} has no dimension {}", ToString(x.type()), axis);
  JITC_REQUIRE(x.dims()[axis] % parts == 0, "dimension {} of a {} cannot be cut into {} parts",
               axis, ToString(x.type()), parts);
  return absl::OkStatus();
}

absl::Status CheckCombiner(const GraphPtr& combiner) {
  JITC_REQUIRE(combiner != nullptr && combiner->results().size() == 1,
               "the combiner must return one scalar");
  const TensorType scalar = {combiner->results()[0].dtype()};
  JITC_REQUIRE(combiner->results()[0].type() == scalar &&
                   combiner->parameter_types() == std::vector<TensorType>(2, scalar),
               "the combiner must take two scalars, and return one of their type");
  return absl::OkStatus();
}

// `check` sees a static `x`. False if the builder has failed.
bool Require(Builder& b, std::string_view op, Value x, absl::FunctionRef<absl::Status()> check) {
  if (!b.ok()) return false;
  const absl::Status status =
      x.type().is_static()
          ? check()
          : Unimplemented("every dimension of a {} must be known", ToString(x.type()));
  if (!status.ok())
    b.Fail({status.code(), fmt::format("{}: {}", op, std::string(status.message()))});
  return b.ok();
}

bool IsEmpty(Value x) { return x.type().element_count() == 0; }
int64_t SizeOf(const RankGroups& groups) { return std::ssize(groups[0]); }

Value Call(Builder& b, ExchangeKind kind, const RankGroups& groups, Value x) {
  Exchange exchange = {kind};
  for (const std::vector<int64_t>& group : groups)
    exchange.groups.emplace_back(group.begin(), group.end());
  return AddCollective(b, std::move(exchange), x);
}

Value Flat(Builder& b, Value x) { return b.Reshape(x, {x.type().element_count()}); }

// A row for each of `count` even parts of `x` along `axis`.
Value ToParts(Builder& b, Value x, int64_t axis, int64_t count) {
  const int64_t outer = Product(DimSpan(x.dims()).first(axis));
  const int64_t inner = x.type().element_count() / outer / count;
  if (outer > 1) x = b.Transpose(b.Reshape(x, {outer, count, inner}), {1, 0, 2});
  return b.Reshape(x, {count, outer * inner});
}

// The inverse, into an array of the shape `dims`.
Value FromParts(Builder& b, Value parts, int64_t axis, DimSpan dims) {
  if (!b.ok()) return {};
  const int64_t outer = Product(dims.first(axis));
  if (outer > 1) {
    parts =
        b.Transpose(b.Reshape(parts, {parts.dims()[0], outer, parts.dims()[1] / outer}), {1, 0, 2});
  }
  return b.Reshape(parts, dims);
}

// Combines neighbours, then their results, and so on, into one row. The tree depends only on the
// number of rows, so every rank, and every way of exchanging, gives the same bits.
Value CombineRows(Builder& b, Value rows, const GraphPtr& combiner) {
  if (!b.ok() || rows.dims()[0] == 1) return rows;
  const int64_t count = rows.dims()[0];
  const auto take = [&](int64_t start, int64_t limit, int64_t step) {
    return b.Slice(rows, {start, 0}, {limit, rows.dims()[1]}, {step, 1});
  };
  const auto combine = [&](Value x, Value y) { return b.Apply(Op::kMap, {x, y}, {}, {combiner}); };
  const int64_t even = count - count % 2;
  const Value left = take(0, even, 2);
  const Value paired = CombineRows(b, combine(left, take(1, even, 2)), combiner);
  return even == count ? paired : combine(paired, take(even, count, 1));
}

Value AsCombined(Builder& b, Value x, const Graph& combiner) {
  return terms::Convert({b, x}, combiner.results()[0].dtype());
}

// Whether the rank of the launch is one of `ranks`.
Value RankIsAmong(Builder& b, const std::vector<int32_t>& ranks) {
  const Value list = b.Constant(Literal::Copy({DType::kI32, {std::ssize(ranks)}}, ranks.data()));
  const Value matches = b.Compare(Direction::kEq, list, b.BroadcastLike(LaunchRank(b), list));
  return terms::Reduce(Op::kOr, {b, matches}, {0});
}

Value ReduceInEqualGroups(Builder& b, Value x, const RankGroups& groups, const GraphPtr& combiner) {
  const int64_t size = SizeOf(groups), count = x.type().element_count();
  if (size == 1) return x;
  if (size == 2 || x.type().byte_size() <= kMaxGatheredBytes / size) {
    const Value all = Call(b, ExchangeKind::kAllGather, groups, Flat(b, x));
    return b.Reshape(CombineRows(b, all, combiner), x.dims());
  }
  const int64_t share = llvm::divideCeilSigned(count, size);
  const Value padded = b.Pad(Flat(b, x), b.Splat({x.dtype()}, 1), {0}, {share * size - count});
  const Value parts = Call(b, ExchangeKind::kAllToAll, groups, b.Reshape(padded, {size, share}));
  const Value own = CombineRows(b, parts, combiner);
  const Value all = Flat(b, Call(b, ExchangeKind::kAllGather, groups, own));
  return b.Reshape(b.Slice(all, {0}, {count}), x.dims());
}

// `dims` with `axis` grown by a factor, if an array can have that shape.
absl::Status Grow(Dims& dims, int64_t axis, int64_t factor) {
  JITC_REQUIRE(dims[axis] <= kMaxElements / factor, "the result is too large");
  dims[axis] *= factor;
  return CheckType({DType::kBool, dims});
}

}  // namespace

Value LaunchRank(Builder& b) {
  return b.Apply(Op::kCustomCall, {},
                 {{Attr::kTarget, std::string(TargetOf(ExchangeKind::kRank))},
                  ResultTypesAttribute({TensorType{DType::kI32}})});
}

Value AllReduce(Builder& b, Value x, const RankGroups& groups, const GraphPtr& combiner) {
  const auto check = [&] {
    JITC_RETURN_IF_ERROR(CheckGroups(groups, /*may_differ=*/true));
    return CheckCombiner(combiner);
  };
  if (!Require(b, "all_reduce", x, check)) return {};
  x = AsCombined(b, x, *combiner);
  if (!b.ok() || IsEmpty(x)) return x;
  std::map<size_t, RankGroups> by_size;
  for (const std::vector<int64_t>& group : groups) by_size[group.size()].push_back(group);
  if (by_size.size() == 1) return ReduceInEqualGroups(b, x, groups, combiner);

  // A branch for each size. A rank that is in no group takes the last, whose exchange refuses it.
  Value choice = b.SplatInt({DType::kI32}, -1);
  std::vector<GraphPtr> branches;
  for (const auto& [size, alike] : by_size) {
    std::vector<int32_t> members;
    for (const std::vector<int64_t>& group : alike)
      members.insert(members.end(), group.begin(), group.end());
    choice =
        b.Select(RankIsAmong(b, members), b.SplatInt({DType::kI32}, std::ssize(branches)), choice);
    branches.push_back(terms::Region(b, {x.type()}, [&](const terms::Terms& p) {
      return terms::Terms{p[0].With(ReduceInEqualGroups(p[0].builder(), p[0], alike, combiner))};
    }));
  }
  return b.ok() ? b.Apply(Op::kCase, {choice, x}, {}, std::move(branches)) : Value();
}

Value ReduceScatter(Builder& b, Value x, int64_t dimension, const RankGroups& groups,
                    const GraphPtr& combiner) {
  const auto check = [&] {
    JITC_RETURN_IF_ERROR(CheckGroups(groups));
    JITC_RETURN_IF_ERROR(CheckAxis(x, dimension, SizeOf(groups)));
    return CheckCombiner(combiner);
  };
  if (!Require(b, "reduce_scatter", x, check)) return {};
  Dims dims = x.dims();
  dims[dimension] /= SizeOf(groups);
  x = AsCombined(b, x, *combiner);
  if (!b.ok() || IsEmpty(x) || SizeOf(groups) == 1) return b.Reshape(x, dims);
  const Value parts =
      Call(b, ExchangeKind::kAllToAll, groups, ToParts(b, x, dimension, SizeOf(groups)));
  return b.Reshape(CombineRows(b, parts, combiner), dims);
}

Value AllGather(Builder& b, Value x, int64_t dimension, const RankGroups& groups) {
  Dims dims = x.dims();
  const auto check = [&] {
    JITC_RETURN_IF_ERROR(CheckGroups(groups));
    JITC_RETURN_IF_ERROR(CheckAxis(x, dimension));
    return Grow(dims, dimension, SizeOf(groups));
  };
  if (!Require(b, "all_gather", x, check)) return {};
  if (IsEmpty(x) || SizeOf(groups) == 1) return b.Reshape(x, dims);
  return FromParts(b, Call(b, ExchangeKind::kAllGather, groups, Flat(b, x)), dimension, dims);
}

Value AllToAll(Builder& b, Value x, int64_t split_dimension, int64_t concat_dimension,
               const RankGroups& groups) {
  Dims dims = x.dims();
  const auto check = [&] {
    JITC_RETURN_IF_ERROR(CheckGroups(groups));
    JITC_RETURN_IF_ERROR(CheckAxis(x, split_dimension, SizeOf(groups)));
    JITC_RETURN_IF_ERROR(CheckAxis(x, concat_dimension));
    dims[split_dimension] /= SizeOf(groups);
    return Grow(dims, concat_dimension, SizeOf(groups));
  };
  if (!Require(b, "all_to_all", x, check)) return {};
  if (IsEmpty(x) || SizeOf(groups) == 1) return b.Reshape(x, dims);
  const Value parts = ToParts(b, x, split_dimension, SizeOf(groups));
  return FromParts(b, Call(b, ExchangeKind::kAllToAll, groups, parts), concat_dimension, dims);
}

Value CollectivePermute(Builder& b, Value x, const RankPairs& pairs) {
  RankGroups groups, sources(1), targets(1);
  for (const auto& [source, target] : pairs) {
    groups.push_back({source, target});
    sources[0].push_back(source);
    targets[0].push_back(target);
  }
  const auto check = [&] {
    JITC_RETURN_IF_ERROR(CheckRanks(sources));
    return CheckRanks(targets);
  };
  if (!Require(b, "collective_permute", x, check)) return {};
  if (IsEmpty(x) || pairs.empty()) return b.SplatInt(x.type(), 0);
  return Call(b, ExchangeKind::kPermute, groups, x);
}

// The members that have the array pass it on to as many more, so each gets it once.
Value CollectiveBroadcast(Builder& b, Value x, const RankGroups& groups) {
  const auto check = [&] { return CheckGroups(groups, /*may_differ=*/true); };
  if (!Require(b, "collective_broadcast", x, check)) return {};
  std::vector<int32_t> roots;
  for (const std::vector<int64_t>& group : groups) roots.push_back(static_cast<int32_t>(group[0]));
  const Value zeros = b.SplatInt(x.type(), 0);
  Value held = b.Select(RankIsAmong(b, roots), x, zeros);
  for (size_t holders = 1;; holders *= 2) {
    RankPairs pairs;
    std::vector<int32_t> targets;
    for (const std::vector<int64_t>& group : groups) {
      for (size_t i = holders; i < std::min(2 * holders, group.size()); ++i) {
        pairs.emplace_back(group[i - holders], group[i]);
        targets.push_back(static_cast<int32_t>(group[i]));
      }
    }
    if (pairs.empty()) return held;
    const Value received = CollectivePermute(b, held, pairs);
    held = b.Select(RankIsAmong(b, targets), received, held);
  }
}

}  // namespace jitc

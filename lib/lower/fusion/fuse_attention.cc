// Fuser: attention takes in its scores' elementwise ops, and then the product that they start from.

#include "absl/algorithm/container.h"

#include "lower/fusion/fuser.h"
#include "passes/attention.h"

namespace jitc {
namespace {

bool IsForScores(const Request* request) {
  return request->group->attention() != nullptr && request->sweep == kScores;
}

}  // namespace

void Fuser::VisitAttention(const Node& node) {
  const Site site = StartReduction(node, JointDemand(node), /*is_contraction=*/true);
  Group& group = *site.group;
  const Expr* key = group.BeginAttention(ReducedExtents(node)[0]);
  group.score_count = node.operand(0).type().element_count();
  Contraction& c = *group.attention();
  c.lhs = Reader(*this, group, kScores)(node.operand(0), FactorIndex(node, 0, site.index, {key}));
  c.rhs = Reader(*this, group, kFactors)(node.operand(1), FactorIndex(node, 1, site.index, {key}));
  c.result = group.NewSymbol(DType::kF32);
  Keep(node.result(), site, group.pool().Convert(c.result, node.type().dtype));
}

// That goes for the scores themselves, and for a large mask that takes little to make.
bool Fuser::BelongsToScores(Value value) {
  constexpr int64_t kLargeMask = 1 << 14;
  constexpr int kCheap = 2;
  const std::vector<Request*>& requests = demand(value).requests;
  if (requests.empty() || !absl::c_all_of(requests, IsForScores)) return false;
  const int64_t size = value.type().element_count();
  if (requests.size() == 1 && size >= requests[0]->group->score_count) return true;
  return size > kLargeMask && OwnCost(*value.node) <= kCheap;
}

bool Fuser::JoinAttention(const Node& node) {
  if (node.op != Op::kDotGeneral || AccumulatorType(node) != DType::kF32) return false;
  const Demand& wanted = demand(node.result());
  if (wanted.in_memory || wanted.requests.size() != 1 || !IsForScores(wanted.requests[0]))
    return false;
  const Request& request = *wanted.requests[0];
  Group& group = *request.group;
  Attention& attention = *group.attention()->attention;
  const Dims extents = ReducedExtents(node);
  if (attention.product != nullptr || Product(extents) > kMaxHeadSize) return false;

  // Data in an index would be read once for the scores, and once for each factor.
  const auto is_plain = [](const Expr* at) { return (at->vars & kDependsOnState) == 0; };
  const auto varies_with_key = [&](int side) {
    const ExprList anywhere(extents.size(), group.pool().Index(0));
    return absl::c_any_of(FactorIndex(node, side, request.index, anywhere), [&](const Expr* at) {
      return at->DependsOn(group.plan(kScores).sweep.dims[0].slot);
    });
  };
  const int keys = varies_with_key(1) ? 1 : 0;
  if (varies_with_key(1 - keys) || !absl::c_all_of(request.index, is_plain)) return false;

  ExprPool& pool = group.pool();
  const ExprList depth = group.AddDepth(extents);
  const Reader read{*this, group, kFactors};
  const auto factor = [&](int side) {
    return pool.Convert(read(node.operand(side), FactorIndex(node, side, request.index, depth)),
                        DType::kF32);
  };
  attention.query = factor(1 - keys);
  attention.key = factor(keys);
  attention.product = group.NewSymbol(DType::kF32);
  request.Answer(pool.Convert(attention.product, node.type().dtype));
  return true;
}

}  // namespace jitc

#include "passes/strip_chain.h"

#include <algorithm>
#include <functional>

#include "absl/algorithm/container.h"
#include "llvm/Support/MathExtras.h"

#include "graph/dims.h"
#include "graph/size.h"

namespace jitc {
namespace {

// Fewer rows than this would not repay reading the products' other operands once more.
constexpr int64_t kMinRows = 64;

Dims ProductCuts(const Node& node, int64_t dim) {
  const Dims& left = node.attrs.Ints(Attr::kLhsBatching);
  const Dims& right = node.attrs.Ints(Attr::kRhsBatching);
  if (dim < left.size()) return {left[dim], right[dim]};
  const Dims rows = OtherDims(node.operand(0).rank(), left, node.attrs.Ints(Attr::kLhsContracting));
  const size_t free = dim - left.size();
  if (free < rows.size()) return {rows[free], kWhole};
  return {kWhole, OtherDims(node.operand(1).rank(), right,
                            node.attrs.Ints(Attr::kRhsContracting))[free - rows.size()]};
}

// Walks back from `product`, taking in each node whose users are all in the chain and agree on its
// cut. It must meet a row reduction and end at a product that is worth cutting.
std::optional<StripChain> GrowChain(const Graph& graph, const std::vector<int>& uses,
                                    const Node& product, int64_t dim, int64_t min_bytes) {
  struct Wanted {
    int64_t cut;
    int uses = 0;
  };
  StripChain chain{.extent = product.type().dims[dim]};
  std::map<int, Wanted, std::greater<>> frontier = {
      {product.id, {dim, uses[product.result().id()]}}};
  bool has_reduction = false;
  bool has_source = false;
  for (; !frontier.empty(); frontier.erase(frontier.begin())) {
    const auto [id, wanted] = *frontier.begin();
    const Node& node = graph.nodes()[id];
    if (wanted.cut == kWhole || node.result_count() != 1) continue;
    if (wanted.uses != uses[node.result().id()]) continue;
    const std::optional<Dims> cuts = OperandCuts(node, wanted.cut);
    if (!cuts || node.operands.empty()) continue;
    chain.cuts[id] = wanted.cut;
    has_reduction |= node.op == Op::kReduce;
    if (node.op == Op::kDotGeneral && &node != &product) {
      has_source |= node.type().byte_size() >= min_bytes;
      continue;
    }
    for (size_t i = 0; i < cuts->size(); ++i) {
      Wanted& operand = frontier.try_emplace(node.operand(i).node->id, (*cuts)[i]).first->second;
      if (operand.cut != (*cuts)[i]) operand.cut = kWhole;
      ++operand.uses;
    }
  }
  return has_reduction && has_source ? std::optional(chain) : std::nullopt;
}

}  // namespace

std::optional<Dims> OperandCuts(const Node& node, int64_t dim) {
  if (node.result_count() != 1) return std::nullopt;
  if (dim == kWhole || node.info().Has(kElementwise)) return Dims(node.operands.size(), dim);
  const Dims& dims = node.attrs.Ints(Attr::kDimensions);
  switch (node.op) {
    case Op::kIota:
    case Op::kConstant:
      return Dims();
    case Op::kBroadcastInDim: {
      const int64_t source = absl::c_find(dims, dim) - dims.begin();
      return Dims{source < dims.size() && node.operand(0).dims()[source] > 1 ? source : kWhole};
    }
    case Op::kPrefix:
    case Op::kSplice: {
      if (node.attrs.Int(Attr::kDimension) == dim) return std::nullopt;
      Dims cuts(ArraysOf(node).size(), dim);
      cuts.resize(node.operands.size(), kWhole);
      return cuts;
    }
    case Op::kTranspose:
      return Dims{dims[dim]};
    case Op::kReduce:
      return Dims{OtherDims(node.operand(0).rank(), dims)[dim], kWhole};
    case Op::kDotGeneral:
      return ProductCuts(node, dim);
    default:
      return std::nullopt;
  }
}

std::optional<StripChain> FindStripChain(const Graph& graph, const std::vector<int>& uses,
                                         const Node& product, int64_t strip_bytes) {
  const int side = product.operand(1).type().byte_size() > product.operand(0).type().byte_size();
  const int64_t bytes = product.operand(side).type().byte_size();
  if (bytes <= 2 * strip_bytes || bytes < 2 * product.type().byte_size()) return std::nullopt;
  // Batch dimensions come first in the result, and are the better cut: nothing is read twice.
  for (int64_t dim = 0; dim < product.type().rank(); ++dim) {
    const Dims cuts = ProductCuts(product, dim);
    const int64_t extent = product.type().dims[dim];
    const int64_t wanted =
        std::max(strip_bytes / (bytes / extent), cuts[1 - side] == kWhole ? kMinRows : 1);
    if (cuts[side] == kWhole || wanted >= extent) continue;
    if (std::optional<StripChain> chain = GrowChain(graph, uses, product, dim, bytes / 2)) {
      chain->strip = llvm::divideCeilSigned(extent, llvm::divideCeilSigned(extent, wanted));
      return chain;
    }
  }
  return std::nullopt;
}

}  // namespace jitc

#include "passes/analysis/needs.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/algorithm/container.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include "graph/dims.h"
#include "passes/analysis/trip_count.h"
#include "passes/rewriter.h"

namespace jitc {
namespace {

using enum Attr;

Shape All(Value value) { return {value.dims().begin(), value.dims().end()}; }

// What serves both. A value's need is never more than its whole.
void Widen(Shape& need, const Shape& other, Value value) {
  for (int axis = 0; axis < value.rank(); ++axis) {
    if (IsAtMost(other[axis], need[axis])) continue;
    need[axis] = IsAtMost(need[axis], other[axis]) ? other[axis] : value.dims()[axis];
  }
}

// Either would do.
Size Tighter(const Size& need, const Size& size) { return IsAtMost(need, size) ? need : size; }

// Data mean nothing in another graph.
Shape Portable(Shape need, Value value) {
  for (int axis = 0; axis < value.rank(); ++axis) {
    if (need[axis].depends_on_data()) need[axis] = value.dims()[axis];
  }
  return need;
}

// The axes fall into groups with as many elements before as after. The first of each has a need.
Shape BeforeReshape(const Node& node, const Shape& need) {
  const Dims& from = node.operand(0).dims();
  const Dims& to = node.dims();
  Shape before = All(node.operand(0));
  for (size_t i = 0, j = 0;;) {
    while (i < from.size() && from[i] == 1) ++i;
    while (j < to.size() && to[j] == 1) ++j;
    if (i == from.size()) return before;
    const size_t first_from = i++;
    const size_t first_to = j++;
    int64_t inner_from = 1;
    int64_t inner_to = 1;
    while (from[first_from] * inner_from != to[first_to] * inner_to) {
      if (from[first_from] * inner_from < to[first_to] * inner_to) {
        inner_from *= from[i++];
      } else {
        inner_to *= to[j++];
      }
    }
    const Size count = need[first_to] * inner_to;
    const Size rounded_up = count + llvm::mod(-count.constant(), inner_from);
    before[first_from] = ExactQuotient(rounded_up, inner_from).value_or(from[first_from]);
  }
}

// Of the input, for `count` places of the window of spatial dimension `d`.
std::optional<Size> UnderWindows(const Attributes& attrs, size_t d, int64_t size,
                                 const Size& count) {
  if (attrs.Ints(kBaseDilations)[d] != 1) return std::nullopt;
  return (count - 1) * attrs.Ints(kStrides)[d] +
         ((size - 1) * attrs.Ints(kWindowDilations)[d] + 1 - attrs.Ints(kPaddingLow)[d]);
}

}  // namespace

// From the results back to the parameters.
class NeedAnalysis::Walk {
 public:
  Walk(NeedAnalysis& analysis, const Graph& graph, bool is_body)
      : analysis_(analysis), needs_(graph.value_count()) {
    for (size_t i = 0; i < graph.results().size(); ++i) {
      const Value result = graph.results()[i];
      if (!is_body || result != graph.parameters()[i]) Require(result, All(result));
    }
    for (const Node& node : llvm::reverse(graph.nodes())) Visit(node);
  }

  std::vector<Shape> Shapes() && {
    std::vector<Shape> shapes;
    shapes.reserve(needs_.size());
    for (std::optional<Shape>& need : needs_) shapes.push_back(std::move(need).value_or(Shape()));
    return shapes;
  }

 private:
  void Require(Value value, Shape need) {
    const auto is_too_late = [&](const Size::Term& term) {
      const Value data = term.symbol.data;
      return data && data.node->op != Op::kParameter && data.node->id >= value.node->id;
    };
    for (int axis = 0; axis < value.rank(); ++axis) {
      if (IsAtMost(value.dims()[axis], need[axis]) ||
          absl::c_any_of(need[axis].terms(), is_too_late)) {
        need[axis] = value.dims()[axis];
      }
    }
    std::optional<Shape>& known = needs_[value.id()];
    if (known) {
      Widen(*known, need, value);
    } else {
      known = std::move(need);
    }
  }

  void Visit(const Node& node) {
    if (node.op == Op::kWhile) return VisitWhile(node);
    if (node.op == Op::kCase) return VisitCase(node);
    if (node.op == Op::kCustomCall) return VisitCustomCall(node);
    // Results of one shape are computed together.
    std::optional<Shape> need;
    for (int i = 0; i < node.result_count(); ++i) {
      const std::optional<Shape>& own = needs_[node.result(i).id()];
      if (need && own) Widen(*need, *own, node.result(i));
      if (!need) need = own;
    }
    if (need && node.op == Op::kPrefix) {
      Size& along = (*need)[node.attrs.Int(kDimension)];
      along = Tighter(along, SizesOf(node)[0]);
    }
    for (int i = 0; need && i < node.result_count(); ++i) needs_[node.result(i).id()] = need;
    for (int i = 0; i < node.operands.size(); ++i) {
      const Value operand = node.operand(i);
      Require(operand, need && operand.rank() > 0 ? OfOperand(node, i, *need) : All(operand));
    }
  }

  // It may write all of a result, so that needs room for all.
  void VisitCustomCall(const Node& node) {
    for (int i = 0; i < node.result_count(); ++i) Require(node.result(i), All(node.result(i)));
    for (const Value operand : node.operands) Require(operand, All(operand));
  }

  void VisitWhile(const Node& node) {
    const Graph& body = *node.regions[1];
    for (int i = 0; i < node.result_count(); ++i) {
      const Value state = node.result(i);
      const auto require = [&](const Graph& region, Value value) {
        if (std::optional<Shape> need = Inside(region, value, &region == &body))
          Require(state, Portable(*need, state));
      };
      for (const GraphPtr& region : node.regions) require(*region, region->parameters()[i]);
      if (!IsLoopInvariant(node, i)) require(body, body.results()[i]);
      if (needs_[state.id()]) Require(node.operand(i), *needs_[state.id()]);
    }
  }

  void VisitCase(const Node& node) {
    for (const GraphPtr& branch : node.regions) {
      for (int i = 0; i < node.result_count(); ++i) {
        Require(node.result(i), Portable(*Inside(*branch, branch->results()[i]), node.result(i)));
      }
      for (int i = 1; i < node.operands.size(); ++i) {
        const std::optional<Shape> need = Inside(*branch, branch->parameters()[i - 1]);
        if (need) Require(node.operand(i), Portable(*need, node.operand(i)));
      }
    }
  }

  std::optional<Shape> Inside(const Graph& region, Value value, bool is_body = false) {
    const Shape& need = analysis_.For(region, is_body).shapes_[value.id()];
    return need.size() == value.rank() ? std::optional(need) : std::nullopt;
  }

  static Shape OfOperand(const Node& node, int i, const Shape& need) {
    if (node.info().Has(kElementwise)) return need;
    const Attributes& attrs = node.attrs;
    const Value operand = node.operand(i);
    const int64_t axis = attrs.Int(kDimension);
    const Dims& axes = attrs.Ints(kDimensions);
    Shape own = All(operand);
    const auto with = [&](int64_t along, const Size& size) {
      own = need;
      own[along] = size;
      return own;
    };
    switch (node.op) {
      case Op::kPrefix:
        return need;
      case Op::kSplice:
        return i == 0 ? with(axis, Tighter(need[axis], SizesOf(node)[0])) : need;
      case Op::kShift: {
        const int64_t step = attrs.Int(kStep);
        return with(axis, SizesOf(node)[0] + (step > 0 ? (need[axis] - 1) * step : 0) + 1);
      }
      case Op::kWriteView: {
        const Shape sizes = SizesOf(node);
        return {sizes.begin(), sizes.begin() + node.rank()};
      }
      case Op::kBroadcastInDim:
        for (size_t d = 0; d < axes.size(); ++d) own[d] = own[d] == 1 ? 1 : need[axes[d]];
        return own;
      case Op::kTranspose:
        for (size_t d = 0; d < axes.size(); ++d) own[axes[d]] = need[d];
        return own;
      case Op::kReshape:
        return BeforeReshape(node, need);
      case Op::kReverse:
        for (const int64_t d : OtherDims(node.rank(), axes)) own[d] = need[d];
        return own;
      case Op::kSlice:
        for (int d = 0; d < node.rank(); ++d) {
          own[d] = (need[d] - 1) * attrs.Ints(kStrides)[d] + (attrs.Ints(kStarts)[d] + 1);
        }
        return own;
      case Op::kPad:
        for (int d = 0; d < node.rank(); ++d) {
          if (attrs.Ints(kPaddingInterior)[d] == 0) own[d] = need[d] - attrs.Ints(kPaddingLow)[d];
        }
        return own;
      case Op::kConcatenate: {
        Size rest = need[axis];
        for (int part = 0; part < i && !rest.is_constant(); ++part) {
          rest = rest - node.operand(part).dims()[axis];
        }
        return with(axis, rest);
      }
      case Op::kDynamicSlice:
      case Op::kDynamicUpdateSlice:
        for (int d = 0; d < node.rank(); ++d) {
          if (operand.dims()[d] == node.dims()[d]) own[d] = need[d];
        }
        return own;
      case Op::kGather:
      case Op::kScatter:
        return OfIndexed(node, i, need);
      case Op::kReduce: {
        const Dims kept = OtherDims(operand.rank(), axes);
        for (size_t d = 0; d < kept.size(); ++d) own[kept[d]] = need[d];
        return own;
      }
      case Op::kScan:
        return attrs.Flag(kReverse) ? with(axis, operand.dims()[axis]) : need;
      case Op::kPack:
        return i == 0 ? with(axis, operand.dims()[axis]) : own;
      case Op::kSort:
        return with(axis, operand.dims()[axis]);
      case Op::kTopK:
        return with(node.rank() - 1, operand.dims().back());
      case Op::kReduceWindow:
        for (int d = 0; d < node.rank(); ++d) {
          own[d] = UnderWindows(attrs, d, attrs.Ints(kSizes)[d], need[d]).value_or(own[d]);
        }
        return own;
      case Op::kAttention:
      case Op::kDotGeneral:
        return OfFactor(node, i, need);
      case Op::kConvolution:
        return i == 0 ? OfConvolved(node, need) : own;
      default:
        return own;
    }
  }

  static Shape OfIndexed(const Node& node, int i, const Shape& need) {
    const Attributes& attrs = node.attrs;
    Shape own = All(node.operand(i));
    if (node.op == Op::kScatter) return i < node.result_count() ? need : own;
    const Dims& window_dims = attrs.Ints(kWindowDims);
    const Dims axes = i == 0 ? OtherDims(node.operand(0).rank(), attrs.Ints(kCollapsedDims),
                                         attrs.Ints(kOperandBatchingDims))
                             : OtherDims(node.operand(1).rank(), {attrs.Int(kIndexVectorDim)});
    const Dims sources = i == 0 ? window_dims : OtherDims(node.rank(), window_dims);
    for (size_t d = 0; d < axes.size(); ++d) {
      if (i == 1 || !absl::c_linear_search(attrs.Ints(kIndexMap), axes[d]))
        own[axes[d]] = need[sources[d]];
    }
    return own;
  }

  static Shape OfFactor(const Node& node, int side, const Shape& need) {
    const Dims& batching = node.attrs.Ints(side == 0 ? kLhsBatching : kRhsBatching);
    const Dims free = OtherDims(node.operand(side).rank(), batching,
                                node.attrs.Ints(side == 0 ? kLhsContracting : kRhsContracting));
    const size_t first_free = side == 0 ? batching.size() : need.size() - free.size();
    Shape own = All(node.operand(side));
    for (size_t d = 0; d < batching.size(); ++d) own[batching[d]] = need[d];
    for (size_t d = 0; d < free.size(); ++d) own[free[d]] = need[first_free + d];
    return own;
  }

  static Shape OfConvolved(const Node& node, const Shape& need) {
    const Dims& input = node.attrs.Ints(kInputLayout);
    const Dims& output = node.attrs.Ints(kOutputLayout);
    Shape own = All(node.operand(0));
    if (node.attrs.Int(kBatchGroups) == 1) own[input[0]] = need[output[0]];
    for (size_t d = 2; d < input.size(); ++d) {
      const int64_t size = node.operand(1).dims()[node.attrs.Ints(kKernelLayout)[d]];
      own[input[d]] =
          UnderWindows(node.attrs, d - 2, size, need[output[d]]).value_or(own[input[d]]);
    }
    return own;
  }

  NeedAnalysis& analysis_;
  std::vector<std::optional<Shape>> needs_;  // By value id. Nothing for a value that is unused.
};

bool HasSizes(const Graph& graph) {
  return AnyNode(graph, [](const Node& node) {
    return node.info().Has(kInternal) && node.op != Op::kAttention;
  });
}

Shape Needs::Of(Value value) const {
  const bool is_known = !shapes_.empty() && shapes_[value.id()].size() == value.rank();
  return is_known ? shapes_[value.id()] : All(value);
}

Size Needs::CountOf(Value value) const {
  const DimSpan dims = value.dims();
  const size_t axis = absl::c_find_if(dims, [](int64_t size) { return size != 1; }) - dims.begin();
  if (shapes_.empty() || axis == dims.size()) return Product(dims);
  return Of(value)[axis] * Product(dims.subspan(axis + 1));
}

const Needs& NeedAnalysis::For(const Graph& graph, bool is_body) {
  const auto [entry, is_new] = needs_.try_emplace({&graph, is_body});
  if (is_new && has_sizes_) entry->second.shapes_ = Walk(*this, graph, is_body).Shapes();
  return entry->second;
}

}  // namespace jitc

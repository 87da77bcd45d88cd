#include <algorithm>
#include <utility>

#include "absl/algorithm/container.h"

#include "graph/exchanges.h"
#include "passes/decompose/scalar_regions.h"
#include "passes/specialize/specialize.h"
#include "passes/transform/differentiate.h"
#include "passes/transform/rules.h"
#include "passes/transform/transform.h"

namespace jitc::transform {
namespace {

// The work grows several times with each level.
constexpr int kMaxLoopDepth = 6;

int LoopDepth(const Graph& graph) {
  int depth = 0;
  for (const Node& node : graph.nodes()) {
    for (const GraphPtr& region : node.regions) {
      depth = std::max(depth, LoopDepth(*region) + (node.op == Op::kWhile ? 1 : 0));
    }
  }
  return depth;
}

// Transformations repeat and drop ops. The host would notice that in a channel, and so would a rank
// whose collective is in another branch.
absl::Status CheckEffects(const Graph& graph) {
  absl::Status status;
  AnyNode(graph, [&](const Node& node) {
    const auto has_effect = [](const GraphPtr& branch) { return AnyNode(*branch, HasEffect); };
    if (HasEffect(node) && !IsCollective(node)) {
      status = Unimplemented("a graph that uses a channel cannot be differentiated or mapped");
    } else if ((node.op == Op::kCase || node.op == Op::kIf) &&
               absl::c_any_of(node.regions, has_effect)) {
      status = Unimplemented(
          "a branch that uses a channel or a collective cannot be differentiated or mapped");
    }
    if (!status.ok()) status = WithLocation(status, node.location);
    return !status.ok();
  });
  return status;
}

// The order is dead code unless a derivative uses it.
Values SortWithOrder(Builder& b, const Node& node, Terms x, const Graph& less) {
  const size_t count = x.size();
  const Term positions = Positions(b, ShapeOf(x[0]), node.attrs.Int(Attr::kDimension));
  x.push_back(x[0].type().element_count() <= INT32_MAX ? Convert(positions, DType::kI32)
                                                       : positions);
  const std::vector<TensorType> types =
      Joined(less.parameter_types(), std::vector<TensorType>(2, {x.back().dtype()}));
  GraphPtr wider = Region(b, types, [&](const Terms& p) {
    return ToTerms(p[0].builder(), p[0].builder().Inline(less, ToValues(Part(p, 0, 2 * count))));
  });
  return ToValues(
      Part(AddOp(b, Op::kSort, x, node.attrs, {std::move(wider)}, count + 1), 0, count));
}

// Likewise the vectors.
Values FactorizeWithVectors(Builder& b, const Node& node, const Terms& x) {
  Attributes attrs = node.attrs;
  attrs.Set({Attr::kVectors, Vectors::kThin});
  return {AddOp(b, node.op, x, attrs, {}, 1)[0]};
}

// The kQr whose first reflectors and all of whose scales the product takes, if that gives its Q.
const Node* SourceOfReflectors(Value reflectors, Value scales) {
  const Node* qr = scales.DefinedBy(Op::kQr);
  if (qr == nullptr || reflectors.dims().back() != scales.dims().back()) return nullptr;
  if (reflectors == qr->result(0)) return qr;
  const Node& cut = *reflectors.node;
  const auto holds = [](const Quantities& list, int64_t number) {
    return absl::c_all_of(list, [&](Quantity quantity) { return quantity.Is(number); });
  };
  if (cut.op == Op::kSlice && cut.operand(0) == qr->result(0)) {
    return holds(QuantitiesOf(cut.attrs.Ints(Attr::kStarts)), 0) &&
                   holds(QuantitiesOf(cut.attrs.Ints(Attr::kStrides)), 1) &&
                   cut.dims()[cut.rank() - 2] == qr->types[0].dims[cut.rank() - 2]
               ? qr
               : nullptr;
  }
  return nullptr;
}

// A reflector jumps where its column is triangular already, as in the identity, so Q gets a rule
// that does without the reflectors' derivatives.
Values ProductWithRule(Builder& b, const Node& qr, const Terms& x) {
  const Terms arguments = Joined(x, ToTerms(b, {qr.operand(0), qr.result(0)}));
  GraphPtr product = Region(b, TypesOf(arguments), [](const Terms& p) {
    return Terms{Apply(Op::kHouseholderProduct, p[0], p[1])};
  });
  const GraphPtr smooth = Region(
      b, TypesOf(arguments), [](const Terms& p) { return Terms{OrthogonalFactor(p[2], p[3])}; });
  if (!b.ok()) return {};
  absl::StatusOr<GraphPtr> rule = Jvp(smooth);
  if (!rule.ok()) return {b.Fail(rule.status())};
  return b.Add(Op::kCall, ToValues(arguments), {{Attr::kDerivative, Derivative::kJvpRule}},
               {std::move(product), *std::move(rule)});
}

class Preparer {
 public:
  absl::StatusOr<GraphPtr> Run(const GraphPtr& graph) {
    Builder b(graph->name());
    return b.Finish(Copy(b, *graph, CopyParameters(b, *graph)));
  }

 private:
  Values Copy(Builder& b, const Graph& graph, ValueSpan arguments) {
    return Replay(b, graph, arguments,
                  [&](const Node& node, ValueSpan x) { return Visit(b, node, ToTerms(b, x)); });
  }

  Values Visit(Builder& b, const Node& node, Terms x) {
    if (node.op == Op::kCall && !node.attrs.Flag(Attr::kDerivative)) {
      return Copy(b, *node.regions[0], ToValues(x));
    }
    std::vector<GraphPtr> regions = regions_.Regions(b, node);
    if (!b.ok()) return {};
    switch (node.op) {
      case Op::kConvert:  // It would hide a loop's counter.
        return {Convert(x[0], node.type().dtype)};
      case Op::kEigh:
      case Op::kSvd:
        if (node.result_count() == 1) return FactorizeWithVectors(b, node, x);
        break;
      case Op::kHouseholderProduct:
        if (const Node* qr = SourceOfReflectors(x[0], x[1])) return ProductWithRule(b, *qr, x);
        break;
      case Op::kMap: {
        const GraphPtr function = OnArrays(b, regions[0], node.dims());
        return b.ok() ? b.Inline(*function, ToValues(x)) : Values();
      }
      case Op::kSort:
        return SortWithOrder(b, node, x, *regions[0]);
      default:
        if (decompose::HasScalarRegions(node)) WidenInputs(node, x);
    }
    return b.Clone(node, ToValues(x), std::move(regions));
  }

  // A combiner may be wider than its inputs, and the rules should not have to know.
  static void WidenInputs(const Node& node, Terms& x) {
    if (node.op == Op::kSelectAndScatter) return;
    const int count = node.result_count();
    for (int i = 0; i < count; ++i) {
      for (const int k : {i, count + i + (node.op == Op::kScatter)}) {
        x[k] = Convert(x[k], node.types[i].dtype);
      }
    }
  }

  RegionRewriter regions_{[this](const GraphPtr& region) { return Run(region); }};
};

}  // namespace

absl::StatusOr<GraphPtr> Prepare(const GraphPtr& graph) {
  if (graph->expanded_size() > kMaxInlinedSize) {
    return ResourceExhausted("with its calls inlined, the graph would pass the limit of {} ops",
                             kMaxInlinedSize);
  }
  if (LoopDepth(*graph) > kMaxLoopDepth) {
    return ResourceExhausted("a transformation takes loops nested at most {} deep", kMaxLoopDepth);
  }
  JITC_RETURN_IF_ERROR(CheckEffects(*graph));
  return Preparer().Run(graph);
}

}  // namespace jitc::transform

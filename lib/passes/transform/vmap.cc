#include <utility>

#include "absl/algorithm/container.h"

#include "passes/analysis/trip_count.h"
#include "passes/simplify/dead_code.h"
#include "passes/transform/batch_rules.h"
#include "passes/transform/differentiate.h"
#include "passes/transform/loop_bound.h"
#include "passes/transform/rules.h"
#include "passes/transform/transform.h"

namespace jitc {

using namespace transform;

namespace {

using Flags = std::vector<bool>;

struct Batch {
  Terms values;
  Flags is_batched;

  Terms AllBatched(Quantity size) const {
    Terms all = values;
    for (size_t i = 0; i < all.size(); ++i) {
      if (!is_batched[i]) all[i] = RepeatForBatch(all[i], size);
    }
    return all;
  }
};

// Within a region, the size of the batch is that of a parameter.
Quantity SizeOfBatch(const Batch& batch) {
  return LengthOf(batch.values[absl::c_find(batch.is_batched, true) - batch.is_batched.begin()], 0);
}

Term ChooseForEach(Term flags, Term on_true, Term on_false) {
  return Select(Expand(flags, ShapeOf(on_true), {0}), on_true, on_false);
}

Term Any(Term flags) { return Reduce(Op::kOr, flags, {0}); }

Batch MapGraph(const Graph& graph, const Batch& arguments);

// Runs `build` on parameters like `arguments`.
GraphPtr BatchRegion(const Batch& arguments, absl::FunctionRef<Terms(const Batch&)> build) {
  return Region(arguments.values[0].builder(), TypesOf(arguments.values),
                [&](const Terms& p) { return build({p, arguments.is_batched}); });
}

GraphPtr WithBatchedResults(const Graph& graph, const Batch& arguments) {
  return BatchRegion(arguments,
                     [&](const Batch& p) { return MapGraph(graph, p).AllBatched(SizeOfBatch(p)); });
}

// True if running it on arguments that were not meant for it could fail, or never end.
bool MayGoWrong(const Graph& graph) {
  return AnyNode(graph, [](const Node& node) {
    return node.op == Op::kShapeAssertion || node.op == Op::kWhile || node.op == Op::kCustomCall;
  });
}

// Gives the members that take no part the arguments of one that does.
Batch WithOnlyLive(Batch batch, Term is_live) {
  const Quantity size = LengthOf(is_live, 0);
  const Term member =
      Reduce(Op::kMaximum, Select(is_live, Positions(is_live.builder(), {size}, 0), 0), {0});
  for (size_t i = 0; i < batch.values.size(); ++i) {
    if (!batch.is_batched[i]) continue;
    Term& x = batch.values[i];
    // A spare row lets this be compiled for an empty batch.
    x = ChooseForEach(is_live, x, RepeatForBatch(RowAt(PadAlong(x, 0, 0, 1), member), size));
  }
  return batch;
}

// The batched results of `branch`, of which only those where `is_taken` matter.
Terms RunBranch(const Graph& branch, Batch arguments, Term is_taken) {
  arguments = {Joined(arguments.values, {is_taken}), Joined(arguments.is_batched, {true})};
  const auto run = [&](const Batch& p) { return MapGraph(branch, p).AllBatched(SizeOfBatch(p)); };
  // A product would spread a NaN from a member that takes no part to the gradients of the others.
  const bool has_product = AnyNode(
      branch, [](const Node& node) { return IsProduct(node) || node.op == Op::kTriangularSolve; });
  if (!MayGoWrong(branch) && !has_product) return run(arguments);
  Builder& b = is_taken.builder();
  GraphPtr taken =
      BatchRegion(arguments, [&](const Batch& p) { return run(WithOnlyLive(p, p.values.back())); });
  GraphPtr skipped = BatchRegion(arguments, [&](const Batch& p) {
    Builder& inner = p.values[0].builder();
    const ValueMap samples = CopyWhatFollows(inner, *taken, ToValues(p.values), false);
    Terms zeros = ToTerms(inner, samples[taken->results()]);
    for (Term& zero : zeros) zero = zero.Filled(0);
    return zeros;
  });
  return AddOp(b, Op::kIf, Joined({Any(is_taken)}, arguments.values), {},
               {std::move(taken), std::move(skipped)}, branch.results().size());
}

// A rule's further parameters are derivatives, which differ between members.
Terms MapCall(const BatchSite& s) {
  Batch arguments = {s.x, s.is_batched};
  if (s.node.regions.size() > 1) {
    for (size_t i = 0; i < s.x.size(); ++i) {
      if (!IsInexact(s.x[i].dtype())) continue;
      arguments.values[i] = s.Batched(i);
      arguments.is_batched[i] = true;
    }
  }
  std::vector<GraphPtr> regions;
  for (const GraphPtr& region : s.node.regions) {
    std::vector<TensorType> types = TypesOf(arguments.values);
    for (const Value derivative : ValueSpan(region->parameters()).subspan(s.x.size())) {
      types.push_back({derivative.dtype(), Joined(ToDims({s.size}), derivative.dims())});
    }
    Flags is_batched = arguments.is_batched;
    is_batched.resize(types.size(), true);
    regions.push_back(Region(s.b, types, [&](const Terms& p) {
      return MapGraph(*region, {p, is_batched}).AllBatched(SizeOfBatch({p, is_batched}));
    }));
  }
  return AddOp(s.b, Op::kCall, arguments.values, s.node.attrs, std::move(regions),
               s.node.result_count());
}

Terms MapBranches(const BatchSite& s) {
  const size_t count = s.x.size() - 1;
  const Batch arguments = {Part(s.x, 1, count), Part(s.is_batched, 1, count)};
  if (!s.is_batched[0]) {
    std::vector<GraphPtr> regions;
    regions.reserve(s.node.regions.size());
    for (const GraphPtr& branch : s.node.regions)
      regions.push_back(WithBatchedResults(*branch, arguments));
    return AddOp(s.b, s.node.op, s.x, {}, std::move(regions), s.node.result_count());
  }
  // The members choose differently, so each branch runs for all of them.
  Terms results;
  Term is_left = Expand(Number(s.b, DType::kBool, 1), {s.size});
  for (size_t branch = 0; branch < s.node.regions.size(); ++branch) {
    Term is_taken = is_left;
    if (branch + 1 < s.node.regions.size()) {
      is_taken = s.node.op == Op::kIf ? s.x[0] : s.x[0] == static_cast<double>(branch);
    }
    is_left = is_left & !is_taken;
    Terms own = RunBranch(*s.node.regions[branch], arguments, is_taken);
    for (size_t i = 0; i < results.size(); ++i)
      own[i] = ChooseForEach(is_taken, own[i], results[i]);
    results = std::move(own);
  }
  return results;
}

// If the members stop at different steps, the loop goes on until the last has, and the others keep
// their states.
Batch MapLoop(const BatchSite& s) {
  const Graph& condition = *s.node.regions[0];
  const size_t count = s.x.size();
  Batch state = {s.x, s.is_batched};
  bool stop_apart = false;
  for (Flags before; before != state.is_batched && s.b.ok();) {
    before = state.is_batched;
    BatchRegion(state, [&](const Batch& p) {
      stop_apart = MapGraph(condition, p).is_batched[0];
      const Flags next = MapGraph(*s.node.regions[1], p).is_batched;
      for (int i = 0; i < std::ssize(next); ++i) {
        if (!next[i] && (!stop_apart || IsLoopInvariant(s.node, i))) continue;
        state.values[i] = s.Batched(i);
        state.is_batched[i] = true;
      }
      return Terms();
    });
  }
  // A shared counter keeps the loop's bound in sight of reverse mode.
  Values shared = ToValues(s.x);
  for (size_t i = 0; i < count; ++i) {
    if (s.is_batched[i]) shared[i] = {};
  }
  std::optional<LoopBound> bound = stop_apart ? FindLoopBound(s.b, s.node, shared) : std::nullopt;
  if (bound && bound->needs_check) bound.reset();
  if (bound) {
    state.values = Joined(state.values, {Quantity(0).Scalar(s.b), bound->steps.Scalar(s.b)});
    state.is_batched.resize(count + 2);
  }
  GraphPtr test = BatchRegion(state, [&](const Batch& p) {
    Term goes_on = MapGraph(condition, p).values[0];
    if (stop_apart) goes_on = Any(goes_on);
    return Terms{bound ? (p.values[count] < p.values[count + 1]) & goes_on : goes_on};
  });
  GraphPtr body = BatchRegion(state, [&](const Batch& p) {
    const Graph& step = *s.node.regions[1];
    const Term goes_on = stop_apart ? MapGraph(condition, p).values[0] : Term();
    const Batch next =
        MapGraph(step, stop_apart && MayGoWrong(step) ? WithOnlyLive(p, goes_on) : p);
    const Terms repeated = next.AllBatched(SizeOfBatch(p));
    Terms results = p.values;
    for (int i = 0; i < std::ssize(repeated); ++i) {
      if (IsLoopInvariant(s.node, i)) continue;
      results[i] = !p.is_batched[i] ? next.values[i]
                   : stop_apart     ? ChooseForEach(goes_on, repeated[i], p.values[i])
                                    : repeated[i];
    }
    if (bound) results[count] = results[count] + 1;
    return results;
  });
  const Terms last = AddOp(s.b, Op::kWhile, state.values, {}, {std::move(test), std::move(body)},
                           state.values.size());
  return {Part(last, 0, count), Part(state.is_batched, 0, count)};
}

// It holds if it does for every member, and quotes the numbers of one that fails.
void MapAssertion(const BatchSite& s) {
  const Term holds = s.Batched(0);
  Values operands = {!Any(!holds)};
  for (size_t i = 1; i < s.x.size(); ++i) {
    operands.push_back(s.is_batched[i] ? Reduce(Op::kMaximum, Select(holds, 0, s.x[i]), {0})
                                       : s.x[i]);
  }
  s.b.Clone(s.node, operands);
}

Batch MapNode(const BatchSite& s) {
  const Flags all(s.node.result_count(), true);
  switch (s.node.op) {
    case Op::kCall:
      return {MapCall(s), all};
    case Op::kCase:
    case Op::kIf:
      return {MapBranches(s), all};
    case Op::kGetDimensionSize:
      return {AddOp(s.b, s.node.op, s.x,
                    {{Attr::kDimension, s.node.attrs.Int(Attr::kDimension) + 1}}, {}, 1),
              {false}};
    case Op::kShapeAssertion:
      MapAssertion(s);
      return {};
    case Op::kWhile:
      return MapLoop(s);
    default:
      std::optional<Terms> results = ApplyToBatch(s);
      return {results ? *std::move(results) : ApplyToEachMember(s), all};
  }
}

// Some argument is batched. There may be more of them than the graph has parameters.
Batch MapGraph(const Graph& graph, const Batch& arguments) {
  Builder& b = arguments.values[0].builder();
  const Quantity size = SizeOfBatch(arguments);
  const size_t count = graph.parameters().size();
  Flags is_batched(graph.value_count());
  for (size_t i = 0; i < count; ++i)
    is_batched[graph.parameters()[i].id()] = arguments.is_batched[i];
  const auto flags_of = [&](ValueSpan values) {
    Flags flags;
    for (const Value value : values) flags.push_back(is_batched[value.id()]);
    return flags;
  };
  const auto visit = [&](const Node& node, ValueSpan operands) {
    const BatchSite site = {b, node, ToTerms(b, operands), flags_of(node.operands), size};
    if (!absl::c_linear_search(site.is_batched, true)) return b.Clone(node, operands);
    const Batch results = MapNode(site);
    absl::c_copy(results.is_batched, is_batched.begin() + node.first_value_id);
    return ToValues(results.values);
  };
  const Values results = Replay(b, graph, ToValues(Part(arguments.values, 0, count)), visit);
  return {ToTerms(b, results), flags_of(graph.results())};
}

absl::Status CheckAxes(const Graph& graph, DimSpan axes, int64_t size) {
  if (axes.size() != graph.parameters().size()) {
    return InvalidArgument("vmap needs an axis for each of the {} parameters, but has {}",
                           graph.parameters().size(), axes.size());
  }
  if (size < 0 && size != kUnknownDim) return InvalidArgument("a batch cannot have size {}", size);
  for (size_t i = 0; i < axes.size(); ++i) {
    if (axes[i] >= kNotMapped && axes[i] <= graph.parameters()[i].rank()) continue;
    return InvalidArgument("parameter {} is a {}, so the batch cannot become its dimension {}", i,
                           ToString(graph.parameters()[i].type()), axes[i]);
  }
  if (absl::c_count(axes, kNotMapped) == std::ssize(axes)) {
    return InvalidArgument("vmap needs a parameter to map");
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<GraphPtr> Vmap(const GraphPtr& graph, DimSpan axes, int64_t size) {
  JITC_RETURN_IF_ERROR(CheckAxes(*graph, axes, size));
  JITC_ASSIGN_OR_RETURN(GraphPtr prepared, Prepare(graph));
  // An op that cannot be mapped is no error unless it is used.
  JITC_ASSIGN_OR_RETURN(prepared, RemoveDeadCode(prepared));
  Builder b(graph->name());
  Batch arguments;
  for (size_t i = 0; i < axes.size(); ++i) {
    TensorType type = graph->parameters()[i].type();
    if (axes[i] != kNotMapped) type.dims.insert(type.dims.begin() + axes[i], size);
    arguments.values.emplace_back(b, b.Parameter(type, graph->parameter_name(i)));
    arguments.is_batched.push_back(axes[i] != kNotMapped);
  }
  for (size_t i = 0; i < axes.size(); ++i) {
    if (axes[i] != kNotMapped) arguments.values[i] = MoveAxis(arguments.values[i], axes[i], 0);
  }
  const Quantity first = SizeOfBatch(arguments);
  for (size_t i = 0; i < axes.size() && size == kUnknownDim; ++i) {
    if (axes[i] == kNotMapped) continue;
    const Term own = LengthOf(arguments.values[i], 0).Scalar(b);
    b.Add(Op::kShapeAssertion, {own == first.Scalar(b), own, first.Scalar(b)},
          {{Attr::kMessage, fmt::format("parameter {} has a batch of {{0}}, not of {{1}}", i)}});
  }
  return Finish(b, ToValues(MapGraph(*prepared, arguments).AllBatched(first)));
}

}  // namespace jitc

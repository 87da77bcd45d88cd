// Ops that run a region: once, or along a dimension.
#include <algorithm>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"

#include "formats/stablehlo/expansions/expansion.h"
#include "graph/dims.h"

namespace jitc::stablehlo {
namespace {

Values Joined(std::initializer_list<ValueSpan> parts) {
  Values all;
  for (const ValueSpan part : parts) all.insert(all.end(), part.begin(), part.end());
  return all;
}

Values ParametersLike(Builder& b, ValueSpan values) {
  Values parameters;
  for (const Value value : values) parameters.push_back(b.Parameter(value.type()));
  return parameters;
}

GraphPtr FinishRegion(Builder& outer, Builder& inner, ValueSpan results) {
  absl::StatusOr<GraphPtr> region = inner.Finish(results);
  if (region.ok()) return *std::move(region);
  outer.Fail(region.status());
  return nullptr;
}

Values ExpandCall(Builder& b, const ExpansionSource& source) {
  return b.Call(source.region, Joined({source.operands, source.captures}));
}

// The operand only says that assertions hold, and those fail by themselves.
Values ExpandAssuming(Builder& b, const ExpansionSource& source) {
  return b.Call(source.region, source.captures);
}

// Whether `graph` treats each position of its arguments on its own, and all of them alike.
bool IsElementwise(const Graph& graph) {
  constexpr int64_t kMaxSize = 10'000;  // Calls are written out.
  return graph.expanded_size() <= kMaxSize && absl::c_all_of(graph.nodes(), [](const Node& node) {
           switch (node.op) {
             case Op::kParameter:
               return true;
             case Op::kConstant:
               return node.attrs.literal().is_splat();
             case Op::kBroadcastInDim:
               return node.operand(0).rank() == 0;
             case Op::kCall:
               return IsElementwise(*node.regions[0]);
             case Op::kBitcastConvert:
               return node.operand(0).rank() == node.result().rank();
             default:
               return node.info().Has(kElementwise);
           }
         });
}

// Copies an elementwise graph, for arguments of another `shape`.
Values ApplyAt(Builder& b, const Graph& graph, ValueSpan arguments, const Extents& shape) {
  std::vector<Value> copies(graph.value_count());
  const auto copies_of = [&](ValueSpan values) {
    Values mapped;
    for (const Value value : values) mapped.push_back(copies[value.id()]);
    return mapped;
  };
  for (size_t i = 0; i < arguments.size(); ++i) copies[graph.parameters()[i].id()] = arguments[i];
  for (const Node& node : graph.nodes()) {
    if (node.op == Op::kParameter) continue;
    Values values = copies_of(node.operands);
    if (node.op == Op::kConstant) {
      const Value scalar = b.Constant(node.attrs.literal().WithType({node.result().dtype()}));
      values = {BroadcastTo(b, scalar, shape)};
    } else if (node.op == Op::kCall) {
      values = ApplyAt(b, *node.regions[0], values, shape);
    } else if (node.op != Op::kBroadcastInDim) {
      values = b.Clone(node, values);
    }
    absl::c_copy(values, copies.begin() + node.first_value_id);
  }
  return copies_of(graph.results());
}

// Null unless `x` is known to repeat one number.
Value RepeatedScalar(Builder& b, Value x) {
  if (x.rank() == 0) return x;
  if (const Node* constant = x.DefinedBy(Op::kConstant)) {
    const Literal& literal = constant->attrs.literal();
    return literal.is_splat() ? b.Constant(literal.WithType({x.dtype()})) : Value();
  }
  const bool repeats = x.DefinedBy(Op::kBroadcastInDim) || x.DefinedBy(Op::kDynamicBroadcastInDim);
  return repeats && x.node->operand(0).rank() == 0 ? x.node->operand(0) : Value();
}

// The body takes a slice of each input and the carries. It gives a slice of each output and the
// next carries.
class Scan {
 public:
  Scan(Builder& b, const ExpansionSource& source, size_t input_count)
      : b_(b),
        source_(source),
        body_(*source.region),
        axis_(source.Int("dimension")),
        is_reverse_(source.Int("is_reverse") != 0),
        inputs_(source.operands.first(input_count)),
        inits_(source.operands.subspan(input_count)),
        output_count_(body_.results().size() - inits_.size()) {}

  Values Expand() {
    length_ = inputs_.empty() ? Extent{source_.Int("scan_dim_size", kUnknownDim)}
                              : ExtentOf(b_, inputs_[0], axis_);
    if (inputs_.empty() && length_.known < 0) return source_.Needs(b_, "inputs or a scan_dim_size");
    // A step on zeros checks the body's types and gives the outputs' sizes. Its values are unused.
    Values arguments;
    for (const Value input : inputs_) {
      if (!HasAxis(input.rank()) || !Compatible(input.dims()[axis_], length_.known)) {
        return source_.Needs(b_, "inputs of one size along its dimension");
      }
      Extents shape = ExtentsOf(b_, input);
      shape.erase(shape.begin() + axis_);
      arguments.push_back(BroadcastTo(b_, b_.Splat({input.dtype()}, 0), shape));
    }
    const Values step = b_.Call(source_.region, Joined({arguments, inits_, source_.captures}));
    if (!b_.ok()) return {};
    const ValueSpan slices = ValueSpan(step).first(output_count_);
    if (!absl::c_all_of(slices, [&](Value slice) { return HasAxis(slice.rank() + 1); })) {
      return source_.Needs(b_, "outputs that have its dimension");
    }
    return IsParallel() ? Parallel() : Loop(slices);
  }

 private:
  bool HasAxis(int rank) const { return axis_ >= 0 && axis_ < rank; }

  // `x` with the scan's dimension, along which it repeats.
  Value Repeat(Builder& b, Value x, Extent length) const {
    if (!b.ok()) return {};
    Extents shape = ExtentsOf(b, x);
    shape.insert(shape.begin() + axis_, length);
    return BroadcastTo(b, x, shape, OtherDims(shape.size(), {axis_}));
  }

  Value SliceAt(Builder& b, Value x, Extent index) const {
    if (!b.ok()) return {};
    Extents shape = ExtentsOf(b, x);
    shape.erase(shape.begin() + axis_);
    return ReshapeTo(b, SliceAlong(b, x, axis_, index, {1}), shape);
  }

  bool IsParallel() const {
    const size_t count = inits_.size();
    if (source_.Int("is_associative") == 0 || count == 0 || inputs_.size() != count ||
        !source_.captures.empty() || !IsElementwise(body_)) {
      return false;
    }
    for (size_t i = 0; i < count; ++i) {
      const DType dtype = inits_[i].dtype();
      if (inputs_[i].dtype() != dtype || body_.results()[output_count_ + i].dtype() != dtype) {
        return false;
      }
    }
    const auto is_slice = [&](Value x) { return x.dims() == body_.parameters()[0].dims(); };
    return absl::c_all_of(body_.parameters(), is_slice) &&
           absl::c_all_of(body_.results(), is_slice);
  }

  Values NextCarries(Builder& b, ValueSpan elements, ValueSpan carries,
                     const Extents& shape) const {
    const Values results = ApplyAt(b, body_, Joined({elements, carries}), shape);
    return {results.begin() + output_count_, results.end()};
  }

  // With `has_flags`, each side ends with a bool, and counts only if that is set.
  GraphPtr Combiner(bool has_flags) {
    Builder b;
    Values sides[2];
    Value flags[2];
    for (int side = 0; side < 2; ++side) {
      for (const Value init : inits_) sides[side].push_back(b.Parameter({init.dtype()}));
      if (has_flags) flags[side] = b.Parameter({DType::kBool});
    }
    Values results = NextCarries(b, sides[1], sides[0], {});
    if (!has_flags) return FinishRegion(b_, b, results);
    for (size_t i = 0; i < results.size(); ++i) {
      results[i] = b.Select(flags[0], b.Select(flags[1], results[i], sides[0][i]), sides[1][i]);
    }
    results.push_back(b.Apply(Op::kOr, flags));
    return FinishRegion(b_, b, results);
  }

  // The carries after each step.
  Values AllCarries(const Extents& shape) {
    const Attributes attrs = {{Attr::kDimension, axis_}, {Attr::kReverse, is_reverse_}};
    Values scalars;
    for (const Value init : inits_) scalars.push_back(RepeatedScalar(b_, init));
    if (!absl::c_linear_search(scalars, Value())) {
      return b_.Add(Op::kScan, Joined({inputs_, scalars}), attrs, {Combiner(false)});
    }
    // The graph's scan starts all lines alike: so from nothing, and the inits join afterwards.
    Values zeros, starts;
    for (const Value init : inits_) {
      zeros.push_back(b_.Splat({init.dtype()}, 0));
      starts.push_back(Repeat(b_, init, length_));
    }
    const Value present = BroadcastTo(b_, b_.Splat({DType::kBool}, 1), shape);
    const Values operands = Joined({inputs_, {present}, zeros, {b_.Splat({DType::kBool}, 0)}});
    const Values totals = b_.Add(Op::kScan, operands, attrs, {Combiner(true)});
    return NextCarries(b_, ValueSpan(totals).first(inits_.size()), starts, shape);
  }

  Values Parallel() {
    const Extents shape = ExtentsOf(b_, inputs_[0]);
    const Values after = AllCarries(shape);
    Values before, last;
    for (size_t i = 0; i < inits_.size(); ++i) {
      const Value init = Repeat(b_, inits_[i], {1});
      const Value all = is_reverse_ ? b_.Concatenate({after[i], init}, axis_)
                                    : b_.Concatenate({init, after[i]}, axis_);
      before.push_back(SliceAlong(b_, all, axis_, {is_reverse_ ? 1 : 0}, length_));
      last.push_back(SliceAt(b_, all, is_reverse_ ? Extent{0} : length_));
    }
    // An output is usually a carry. Any other is computed from the carries before its step.
    Values outputs = ApplyAt(b_, body_, Joined({inputs_, before}), shape);
    outputs.resize(output_count_);
    const ValueSpan carries = ValueSpan(body_.results()).subspan(output_count_);
    for (size_t i = 0; i < output_count_; ++i) {
      const auto* carry = absl::c_find(carries, body_.results()[i]);
      if (carry != carries.end()) outputs[i] = after[carry - carries.begin()];
    }
    return Joined({outputs, last});
  }

  // A step's slices must fit even if no step runs, so an unknown length gets one element more.
  Value WithSpare(Value x) {
    if (length_.known != kUnknownDim || !b_.ok()) return x;
    Dims high(x.rank(), 0);
    high[axis_] = 1;
    return b_.Pad(x, b_.Splat({x.dtype()}, 0), Dims(x.rank(), 0), high);
  }

  // The state is the outputs, the carries, the captures, the inputs, the length and a counter.
  Values Loop(ValueSpan slices) {
    Values outputs, inputs;
    for (const Value slice : slices) {
      const Value zeros = b_.BroadcastLike(b_.Splat({slice.dtype()}, 0), slice);
      outputs.push_back(WithSpare(Repeat(b_, zeros, length_)));
    }
    if (length_.known == 0) return Joined({outputs, inits_});
    for (const Value input : inputs_) inputs.push_back(WithSpare(input));
    const Values counting = {b_.Reshape(AsOperand(b_, {length_}), {}),
                             b_.SplatInt({DType::kI64}, 0)};
    const Values state = Joined({outputs, inits_, source_.captures, inputs, counting});
    if (!b_.ok()) return {};

    Builder test;
    const Values tested = ParametersLike(test, state);
    const Value more = test.Compare(Direction::kLt, tested.back(), tested[tested.size() - 2]);
    Values results = b_.While(FinishRegion(b_, test, {more}), Step(state), state);
    results.resize(output_count_ + inits_.size());
    for (size_t i = 0; i < output_count_ && length_.known == kUnknownDim; ++i) {
      results[i] = SliceAlong(b_, results[i], axis_, {0}, length_);
    }
    return results;
  }

  GraphPtr Step(ValueSpan initial) {
    Builder b;
    Values state = ParametersLike(b, initial);
    const Value counter = state.back();
    state.back() = b.Apply(Op::kAdd, {counter, b.SplatInt(counter.type(), 1)});
    const Value index =
        is_reverse_ ? b.Apply(Op::kSubtract, {state[state.size() - 2], state.back()}) : counter;
    const size_t first_input = state.size() - 2 - inputs_.size();
    Values arguments;
    for (size_t i = 0; i < inputs_.size(); ++i) {
      arguments.push_back(SliceAt(b, state[first_input + i], {.computed = b.Reshape(index, {1})}));
    }
    arguments.insert(arguments.end(), state.begin() + output_count_, state.begin() + first_input);
    const Values results = b.Call(source_.region, arguments);
    for (size_t i = 0; i < output_count_ && b.ok(); ++i) {
      Values starts(state[i].rank(), b.SplatInt(index.type(), 0));
      starts[axis_] = index;
      state[i] = b.DynamicUpdateSlice(state[i], Repeat(b, results[i], {1}), starts);
    }
    std::copy_n(results.begin() + output_count_, inits_.size(), state.begin() + output_count_);
    return FinishRegion(b_, b, state);
  }

  Builder& b_;
  const ExpansionSource& source_;
  const Graph& body_;
  const int64_t axis_;
  const bool is_reverse_;
  const ValueSpan inputs_;
  const ValueSpan inits_;
  const size_t output_count_;
  Extent length_;
};

Values ExpandScan(Builder& b, const ExpansionSource& source) {
  const Dims counts = source.Integers("operandSegmentSizes").value_or(Dims());
  const int64_t total = source.operands.size();
  if (counts.size() != 2 || counts[0] < 0 || counts[0] > total || counts[1] != total - counts[0]) {
    return source.Needs(b, "operandSegmentSizes that count its inputs and inits");
  }
  if (source.region->results().size() < counts[1]) {
    return source.Needs(b, "a body that returns each carry");
  }
  return Scan(b, source, counts[0]).Expand();
}

constexpr Expansion kExpansions[] = {
    {.name = "@compute-on-start", .expand = ExpandCall, .has_region = true},
    {.name = "chlo.scan", .expand = ExpandScan, .has_region = true},
    {.name = "mhlo.fusion", .expand = ExpandCall, .has_region = true},
    {.name = "sdy.named_computation", .expand = ExpandCall, .has_region = true},
    {.name = "shape.assuming", .expand = ExpandAssuming, .arity = 1, .has_region = true},
    {.name = "stablehlo.async_start", .expand = ExpandCall, .has_region = true},
};

}  // namespace

absl::Span<const Expansion> RegionExpansions() { return kExpansions; }

}  // namespace jitc::stablehlo

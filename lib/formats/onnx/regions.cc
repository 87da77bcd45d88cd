#include "formats/onnx/regions.h"

#include <utility>
#include <vector>

#include "absl/algorithm/container.h"

#include "formats/onnx/editor.h"
#include "formats/onnx/movement.h"
#include "formats/onnx/refusal.h"
#include "formats/onnx/sizes.h"
#include "graph/extents.h"

namespace jitc::onnx {
namespace {

using Region = Editor::Region;

Values ValuesOf(Editor& e, const Tensors& tensors) {
  Values values;
  for (const Tensor& x : tensors) values.push_back(x.ValueIn(e, x.dtype()));
  return values;
}

Tensors TensorsOf(Editor& e, ValueSpan values) {
  Tensors tensors;
  for (const Value value : values) tensors.emplace_back(e, value);
  return tensors;
}

// `state`, and then what either region captures.
Values WithCaptures(Values state, const Region& a, const Region& b) {
  const auto own = std::ssize(state);
  for (const Region* region : {&a, &b}) {
    for (const Value capture : region->captures) {
      if (std::find(state.begin() + own, state.end(), capture) == state.end())
        state.push_back(capture);
    }
  }
  return state;
}

// The region over all of `operands`, the first `own` of which are its own. `finish` edits its
// results.
GraphPtr Closed(const Region& region, ValueSpan operands, size_t own,
                absl::FunctionRef<void(Builder&, ValueSpan parameters, Values& results)> finish) {
  Builder b;
  Values parameters;
  for (const Value operand : operands) parameters.push_back(b.Parameter(operand.type()));
  Values arguments(parameters.begin(), parameters.begin() + own);
  for (const Value capture : region.captures) {
    arguments.push_back(
        parameters[std::find(operands.begin() + own, operands.end(), capture) - operands.begin()]);
  }
  Values results = b.Inline(*region.graph, arguments);
  if (b.ok()) finish(b, parameters, results);
  return OrRefuse(b.Finish(results));
}

std::vector<TensorType> CommonTypes(const Graph& a, const Graph& b) {
  std::vector<TensorType> types = a.result_types();
  Require(types.size() == b.results().size(), "the branches must have as many outputs");
  for (size_t i = 0; i < types.size(); ++i) {
    const TensorType& other = b.results()[i].type();
    if (types[i].rank() != other.rank()) {
      Refuse(
          Unimplemented("the branches give a {} and a {}, and their condition is not known when "
                        "the model is read",
                        ToString(types[i]), ToString(other)));
    }
    for (int axis = 0; axis < other.rank(); ++axis) {
      if (types[i].dims[axis] != other.dims[axis]) types[i].dims[axis] = kUnknownDim;
    }
  }
  return types;
}

// `x` under a type that says less.
Value Loosened(Builder& b, Value x, const TensorType& type) {
  if (x.dims() == type.dims) return x;
  return b.Apply(Op::kDynamicReshape, {x, AsOperand(b, ExtentsOf(b, x))},
                 {{Attr::kShape, type.dims}});
}

}  // namespace

Tensors Branch(Tensor predicate, absl::FunctionRef<Tensors()> if_true,
               absl::FunctionRef<Tensors()> if_false) {
  if (predicate.known()) return predicate.Is(0) ? if_false() : if_true();
  Editor& e = predicate.editor();
  const Region first = e.BuildRegion([&] { return ValuesOf(e, if_true()); });
  const Region second = e.BuildRegion([&] { return ValuesOf(e, if_false()); });
  const std::vector<TensorType> types = CommonTypes(*first.graph, *second.graph);
  // The predicate decides sizes, so it is made a size itself. A function then finds it first, and
  // compiles only the branch that it picks.
  if (!e.is_in_region() && !std::ranges::all_of(types, &TensorType::is_static)) {
    const Value carrier = Iota(e, {Convert(predicate, DType::kI64)}).value();
    predicate = Tensor(e, e.Add(Op::kGetDimensionSize, {carrier}, {{Attr::kDimension, 0}})[0]) != 0;
  }
  Values operands = WithCaptures({}, first, second);
  const auto loosen = [&](Builder& b, ValueSpan, Values& results) {
    for (size_t i = 0; i < results.size(); ++i) results[i] = Loosened(b, results[i], types[i]);
  };
  std::vector<GraphPtr> branches = {Closed(first, operands, 0, loosen),
                                    Closed(second, operands, 0, loosen)};
  operands.insert(operands.begin(), predicate.value());
  return TensorsOf(e, e.Add(Op::kIf, operands, {}, std::move(branches)));
}

Tensors While(Editor& e, const Tensors& state, absl::FunctionRef<Tensor(const Tensors&)> condition,
              absl::FunctionRef<Tensors(const Tensors&)> body) {
  const Values initial = ValuesOf(e, state);
  std::vector<Shape> shapes;
  for (const Tensor& x : state) shapes.push_back(x.shape());
  const auto with_shapes = [&](ValueSpan values) {
    for (size_t i = 0; i < shapes.size(); ++i) e.Note(Editor::Fact::kShape, values[i], shapes[i]);
    return TensorsOf(e, values.first(shapes.size()));
  };
  const auto parameters = [&] {
    Values all;
    for (const Value value : initial) all.push_back(e.Parameter(value.type()));
    return with_shapes(all);
  };
  const Region test = e.BuildRegion([&] { return ValuesOf(e, {condition(parameters())}); });
  const Region step = e.BuildRegion([&] { return ValuesOf(e, body(parameters())); });
  const Values operands = WithCaptures(initial, test, step);
  const auto pass_captures = [&](Builder&, ValueSpan all, Values& results) {
    results.insert(results.end(), all.begin() + std::ssize(initial), all.end());
  };
  return with_shapes(
      e.Add(Op::kWhile, operands, {},
            {Closed(test, operands, initial.size(), [](Builder&, ValueSpan, Values&) {}),
             Closed(step, operands, initial.size(), pass_captures)}));
}

Tensors ForEach(Editor& e, Tensor count, const Tensors& state, size_t stacked,
                absl::FunctionRef<Tensors(Tensor, const Tensors&)> step) {
  Tensors all = state;
  if (stacked > 0) {
    ++e.rehearsals;
    const Tensors first = step(Full(e, DType::kI64, {}, 0), state);
    --e.rehearsals;
    for (const Tensor& x : absl::MakeSpan(first).last(stacked)) {
      Shape shape = x.shape();
      shape.insert(shape.begin(), count);
      all.push_back(Full(e, x.dtype(), shape, 0));
    }
  }
  if (count.Is(0)) return all;
  all.emplace_back(0);
  all = While(
      e, all, [&](const Tensors& now) { return now.back() < count; },
      [&](const Tensors& now) {
        Tensors next = step(now.back(), {now.begin(), now.begin() + std::ssize(state)});
        for (size_t i = state.size(); i < next.size(); ++i)
          next[i] = Replace(now[i], 0, now.back(), next[i]);
        next.push_back(now.back() + 1);
        return next;
      });
  all.pop_back();
  return all;
}

}  // namespace jitc::onnx

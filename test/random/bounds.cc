#include "test/random/bounds.h"

#include <algorithm>
#include <stdexcept>

#include "passes/decompose/rules.h"
#include "passes/decompose/scalar_regions.h"
#include "passes/rewriter.h"
#include "reference/array.h"
#include "reference/interpreter.h"
#include "test/support/literals.h"
#include "test/support/unwrap.h"

namespace jitc::random {
namespace {

using reference::Element;
using reference::Literals;
using BoundsList = std::vector<Bounds>;

Literals Column(const BoundsList& list, Literal Bounds::* member) {
  Literals column;
  column.reserve(list.size());
  for (const Bounds& bounds : list) column.push_back(bounds.*member);
  return column;
}

BoundsList Each(const Literals& values, Bounds (*bound)(const Literal&)) {
  BoundsList list;
  list.reserve(values.size());
  for (const Literal& value : values) list.push_back(bound(value));
  return list;
}

bool AllExact(const BoundsList& list) { return std::ranges::all_of(list, &Bounds::is_exact); }

// For an op that only moves the operands that are in doubt, or that grows with them.
BoundsList ApplyToEnds(const Node& node, const BoundsList& operands, const Literals& values) {
  if (AllExact(operands)) return Each(values, Bounds::Exactly);
  const Literals lows = Unwrap(InterpretNode(node, Column(operands, &Bounds::low)));
  const Literals highs = Unwrap(InterpretNode(node, Column(operands, &Bounds::high)));
  BoundsList results;
  results.reserve(values.size());
  for (size_t i = 0; i < values.size(); ++i)
    results.push_back(Bounds::Between(values[i], lows[i], highs[i]));
  return results;
}

// Whether the operand decides where elements go, rather than being moved.
bool Steers(const Node& node, size_t operand) {
  switch (node.op) {
    case Op::kDynamicSlice:
    case Op::kGather:
      return operand >= 1;
    case Op::kDynamicUpdateSlice:
      return operand >= 2;
    case Op::kScatter:
      return operand == node.result_count();
    case Op::kSelectAndScatter:
    case Op::kTopK:
      return operand == 0;
    case Op::kSort:
      return CountUses(*node.regions[0])[node.regions[0]->parameters()[2 * operand].id()] > 0;
    default:
      return false;
  }
}

// With a NaN among its keys, a comparator that does not use the total order is no order at all.
bool IsUnordered(const Node& node, const Bounds& keys) {
  const auto is_partial = [](const Node& inner) {
    return inner.op == Op::kCompare && IsFloat(inner.operand(0).dtype()) &&
           !inner.attrs.Flag(Attr::kTotalOrder) &&
           inner.attrs.Enum<Direction>(Attr::kDirection) > Direction::kNe;
  };
  return !node.regions.empty() && AnyNode(*node.regions[0], is_partial) && keys.Any(&Span::is_nan);
}

bool OnlyMoves(const Node& node) {
  const auto is_parameter = [](const Node& inner) { return inner.op == Op::kParameter; };
  if (node.op == Op::kScatter) return std::ranges::all_of(node.regions[0]->nodes(), is_parameter);
  constexpr Op kOps[] = {Op::kSort, Op::kTopK, Op::kReal, Op::kImag, Op::kComplex, Op::kConstant};
  return node.info().Has(kDataMovement) || std::ranges::count(kOps, node.op) > 0;
}

// A maximum or minimum of floats. A NaN wins, so the ends say no more than that there is one.
Bounds BoundExtremum(const Node& node, const BoundsList& operands, const Literal& value) {
  const auto is_open = [](const Bounds& x) { return !x.is_exact && x.Any(&Span::is_anything); };
  if (std::ranges::any_of(operands, is_open)) return Bounds::Unknown(value);
  const Bounds ends = ApplyToEnds(node, operands, {value})[0];
  return Bounds::Tabulate(value, [&](int64_t i, bool, uint64_t bits) {
    const Span computed = Span::Computed(value.type().dtype, bits);
    return computed.is_nan() ? computed : ends.at(i);
  });
}

bool RoundsInProducts(const Span& x) {
  return !x.is_nan() && (!x.is_point() || (x.least() != 0 && std::abs(x.least()) != 1));
}

// Whether the combiner only chooses among floats, and so keeps the bits of a NaN.
bool ComputesNoFloat(const Node& node) {
  const auto computes = [](const Node& inner) {
    return !inner.operands.empty() && inner.op != Op::kSelect &&
           IsFloat(RealType(inner.result().dtype()));
  };
  return !node.regions.empty() && !AnyNode(*node.regions.back(), computes);
}

// Whether the operands are exact, but for bits of NaNs that the node's regions do not look at.
bool AreAsGoodAsExact(const Node& node, const BoundsList& operands) {
  const auto reads_bits = [](const Node& inner) {
    return inner.op == Op::kBitcastConvert || inner.attrs.Flag(Attr::kTotalOrder);
  };
  const auto is_wide = [](const Span& x) { return !x.is_point() && !x.is_nan(); };
  return AllExact(operands) ||
         (!node.regions.empty() && !AnyNode(*node.regions.back(), reads_bits) &&
          std::ranges::none_of(operands, [&](const Bounds& x) { return x.Any(is_wide); }));
}

BoundsList BoundCombination(const Node& node, const BoundsList& operands, const Literals& values) {
  const DType dtype = node.types[0].dtype;
  if (IsFloat(RealType(dtype))) {
    const std::optional<Op> op =
        node.regions.empty() ? Op::kAdd : decompose::SoleOp(*node.regions.back());
    if (op == Op::kAdd) return {BoundSum(node, operands, values[0])};
    if (op == Op::kMaximum || op == Op::kMinimum) return {BoundExtremum(node, operands, values[0])};
    if (op == Op::kMultiply) {
      const auto rounds = [](const Bounds& x) { return x.Any(RoundsInProducts); };
      return Each(values,
                  std::ranges::any_of(operands, rounds) ? Bounds::Unknown : Bounds::Computed);
    }
  }
  if (AllExact(operands) && ComputesNoFloat(node)) return Each(values, Bounds::Exactly);
  return Each(values, AreAsGoodAsExact(node, operands) ? Bounds::Computed : Bounds::Unknown);
}

BoundsList BoundOp(const Node& node, const BoundsList& operands) {
  const Literals values = Unwrap(InterpretNode(node, Column(operands, &Bounds::value)));
  for (size_t i = 0; i < operands.size(); ++i) {
    if (Steers(node, i) && (!operands[i].is_exact || IsUnordered(node, operands[i]))) {
      return Each(values, Bounds::Unknown);
    }
  }
  if (OnlyMoves(node)) return ApplyToEnds(node, operands, values);
  if (node.info().Has(kElementwise)) return {BoundElementwise(node, operands, values[0])};
  if (node.op == Op::kFft || decompose::IsLinearAlgebra(node.op)) {
    BoundsList results;
    for (const Literal& value : values) {
      const bool has_open_signs = !results.empty() && node.attrs.Flag(Attr::kVectors);
      results.push_back(has_open_signs ? Bounds::Unknown(value)
                                       : BoundTransform(node, operands, value));
    }
    return results;
  }
  if (node.op == Op::kIota || node.op == Op::kMap || node.op == Op::kRngBitGenerator) {
    return Each(values, AllExact(operands) ? Bounds::Computed : Bounds::Unknown);
  }
  return BoundCombination(node, operands, values);
}

BoundsList BoundGraph(const Graph& graph, const BoundsList& arguments);

BoundsList UnknownUnless(bool is_certain, const BoundsList& list) {
  return is_certain ? list : Each(Column(list, &Bounds::value), Bounds::Unknown);
}

BoundsList BoundLoop(const Node& node, BoundsList state) {
  constexpr int kMostTrips = 50;
  bool is_certain = true;
  for (int trip = 0; trip <= kMostTrips; ++trip) {
    const Bounds goes_on = BoundGraph(*node.regions[0], state)[0];
    is_certain &= goes_on.is_exact;
    if (goes_on.value.BitsAt(0) == 0) return UnknownUnless(is_certain, state);
    state = BoundGraph(*node.regions[1], state);
  }
  throw EndlessLoop("a loop does not end");
}

BoundsList BoundNode(const Node& node, const BoundsList& operands) {
  switch (node.op) {
    case Op::kOptimizationBarrier:
      return operands;
    case Op::kCall:
      return BoundGraph(*node.regions[0], operands);
    case Op::kWhile:
      return BoundLoop(node, operands);
    case Op::kCase:
    case Op::kIf: {
      const uint64_t index = operands[0].value.BitsAt(0) ^ (node.op == Op::kIf ? 1 : 0);
      const Graph& branch = *node.regions[std::min(index, node.regions.size() - 1)];
      return UnknownUnless(operands[0].is_exact,
                           BoundGraph(branch, {operands.begin() + 1, operands.end()}));
    }
    default:
      return BoundOp(node, operands);
  }
}

BoundsList BoundGraph(const Graph& graph, const BoundsList& arguments) {
  BoundsList all(graph.value_count(), Bounds::Exactly({}));
  const auto bounds_of = [&](ValueSpan values) {
    BoundsList list;
    list.reserve(values.size());
    for (const Value value : values) list.push_back(all[value.id()]);
    return list;
  };
  for (size_t i = 0; i < arguments.size(); ++i) all[graph.parameters()[i].id()] = arguments[i];
  for (const Node& node : graph.nodes()) {
    if (node.op == Op::kParameter) continue;
    std::ranges::move(BoundNode(node, bounds_of(node.operands)), all.begin() + node.first_value_id);
  }
  return bounds_of(graph.results());
}

}  // namespace

Bounds Bounds::Unknown(const Literal& value) {
  const Span all = Span::Anything(RealType(value.type().dtype));
  return Between(value, reference::Splat(value.type(), {all.low, all.low}),
                 reference::Splat(value.type(), {all.high, all.high}));
}

Bounds Bounds::Computed(const Literal& value) {
  const DType dtype = RealType(value.type().dtype);
  if (!IsFloat(dtype) || !Exactly(value).Any(&Span::is_nan)) return Exactly(value);
  return Tabulate(value, [&](int64_t, bool, uint64_t bits) { return Span::Computed(dtype, bits); });
}

Bounds Bounds::Tabulate(const Literal& value,
                        absl::FunctionRef<Span(int64_t, bool, uint64_t)> span_of) {
  reference::Array low(value.type()), high(value.type());
  const int64_t count = value.type().element_count();
  for (int64_t i = 0; i < count; ++i) {
    const Element x = reference::At(value, i);
    const Span real = span_of(i, false, x.bits);
    const Span imag = IsComplex(value.type().dtype) ? span_of(i, true, x.imag_bits) : real;
    low.Set(i, {real.low, imag.low});
    high.Set(i, {real.high, imag.high});
  }
  return Between(value, std::move(low).Finish(), std::move(high).Finish());
}

Span Bounds::at(int64_t offset, bool imaginary) const {
  const auto part = imaginary ? &Element::imag_bits : &Element::bits;
  const uint64_t first = reference::At(low, offset).*part;
  return {RealType(value.type().dtype), first,
          is_exact ? first : reference::At(high, offset).*part};
}

bool Bounds::Any(absl::FunctionRef<bool(const Span&)> predicate) const {
  const int64_t count = value.type().element_count();
  for (int64_t i = 0; i < count; ++i) {
    if (predicate(at(i)) || (IsComplex(value.type().dtype) && predicate(at(i, true)))) return true;
  }
  return false;
}

std::vector<Bounds> BoundResults(const Graph& graph, const std::vector<Literal>& inputs) {
  return BoundGraph(graph, Each(inputs, Bounds::Exactly));
}

std::string Violations(const Literal& actual, const Bounds& bounds) {
  constexpr int kMostShown = 4;
  const TensorType& type = bounds.value.type();
  if (actual.type() != type)
    return fmt::format("is a {}, not a {}", ToString(actual.type()), ToString(type));
  if (actual == bounds.value) return "";
  std::string examples;
  int64_t wrong = 0;
  const int64_t count = type.element_count();
  for (int64_t i = 0; i < count; ++i) {
    const Element x = reference::At(actual, i);
    if (bounds.at(i).Contains(x.bits) &&
        (!IsComplex(type.dtype) || bounds.at(i, true).Contains(x.imag_bits))) {
      continue;
    }
    if (++wrong > kMostShown) continue;
    examples += fmt::format("\n  element {} is {}, want {}", i, ElementToString(actual, i),
                            ElementToString(bounds.value, i));
    if (bounds.at(i).is_nan() && bounds.at(i).is_point()) {
      examples += fmt::format(" (bits {:#x}, want {:#x})", x.bits, bounds.at(i).low);
    }
    if (bounds.is_exact) continue;
    examples += fmt::format(" (from {} to {})", ElementToString(bounds.low, i),
                            ElementToString(bounds.high, i));
  }
  return wrong == 0
             ? ""
             : fmt::format("has {} wrong elements of a {}:{}", wrong, ToString(type), examples);
}

}  // namespace jitc::random

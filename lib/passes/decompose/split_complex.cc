#include "passes/decompose/split_complex.h"

#include <algorithm>

#include "graph/custom_call.h"
#include "passes/decompose/complex_math.h"
#include "passes/decompose/fft.h"
#include "passes/decompose/rules.h"
#include "passes/decompose/scalar_regions.h"
#include "passes/rewriter.h"

namespace jitc::decompose {
namespace {

// What stands for each of some values. A real value has no imaginary part: that is the number 0.
using Parts = std::vector<Complex>;

bool HasImaginary(const Complex& z) { return !z.im.is_number(); }

bool MakesComplex(const Node& node) {
  return std::ranges::any_of(node.types, [](const TensorType& t) { return IsComplex(t.dtype); });
}

TensorType PartType(const TensorType& type) { return {RealType(type.dtype), type.dims}; }

TensorType InterleavedType(const TensorType& type) {
  TensorType interleaved = PartType(type);
  if (IsComplex(type.dtype)) interleaved.dims.push_back(2);
  return interleaved;
}

Term Interleave(const Complex& z) {
  return HasImaginary(z) ? Stack({z.re, z.im}, z.re.rank()) : z.re;
}

Complex Deinterleave(Term x, const TensorType& type) {
  if (!IsComplex(type.dtype)) return {x};
  return {Take(x, type.rank(), 0), Take(x, type.rank(), 1)};
}

Values Flatten(const Parts& parts) {
  Values values;
  for (const Complex& z : parts) {
    values.push_back(z.re);
    if (HasImaginary(z)) values.push_back(z.im);
  }
  return values;
}

Parts Unflatten(Builder& b, ValueSpan values, absl::Span<const TensorType> types) {
  Parts parts;
  if (!b.ok()) return parts;
  const Value* next = values.begin();
  for (const TensorType& type : types) {
    parts.push_back({Term(b, *next++)});
    if (IsComplex(type.dtype)) parts.back().im = Term(b, *next++);
  }
  return parts;
}

Literal PartOf(const Literal& literal, int part) {
  const TensorType type = PartType(literal.type());
  const size_t size = SizeOf(type.dtype);
  Bytes bytes(literal.bytes().size() / 2);
  for (size_t offset = 0; offset < bytes.size(); offset += size) {
    std::copy_n(&literal.bytes()[2 * offset + part * size], size, &bytes[offset]);
  }
  return {type, std::move(bytes)};
}

Complex ConvertParts(const Complex& z, DType dtype) {
  const Term re = Convert(z.re, RealType(dtype));
  if (!IsComplex(dtype)) return {re};
  return {re, HasImaginary(z) ? Convert(z.im, re.dtype()) : re.Filled(0)};
}

// The node applied to real parts, and to imaginary parts. Real operands serve both.
Complex ForEachPart(Builder& b, const Node& node, const Parts& x,
                    const std::vector<GraphPtr>& regions = {}) {
  Values re, im;
  for (const Complex& z : x) {
    re.push_back(z.re);
    im.push_back(HasImaginary(z) ? z.im : z.re);
  }
  return {{b, b.Clone(node, re, regions)[0]}, {b, b.Clone(node, im, regions)[0]}};
}

int64_t SizeAlong(const Dims& dims, DimSpan axes) {
  int64_t size = 1;
  for (const int64_t axis : axes) size *= dims[axis];
  return size;
}

// Lays an operand of a dot_general along `space`, which is [batch, lhs free, rhs free, terms].
Complex SpreadFactor(const Node& node, int side, const Complex& z, const Dims& space) {
  const Dims& terms = node.attrs.Ints(side == 0 ? Attr::kLhsContracting : Attr::kRhsContracting);
  Dims order = node.attrs.Ints(side == 0 ? Attr::kLhsBatching : Attr::kRhsBatching);
  for (int axis = 0; axis < node.operand(side).rank(); ++axis) {
    if (std::ranges::count(order, axis) + std::ranges::count(terms, axis) == 0) {
      order.push_back(axis);
    }
  }
  order.insert(order.end(), terms.begin(), terms.end());
  return Map(ConvertParts(z, node.type().dtype), [&](Term part) {
    part = Reshape(Transpose(part, order), {space[0], space[1 + side], space[3]});
    return Broadcast(part, space, {0, 1 + side, 3});
  });
}

// A sum of a few complex products is one loop, where four real dot_generals would be five.
std::optional<Complex> ShortDot(const Node& node, const Complex& z, const Complex& w) {
  constexpr int64_t kMaxTerms = 4;
  const TensorType& lhs = node.operand(0).type();
  const int64_t terms = SizeAlong(lhs.dims, node.attrs.Ints(Attr::kLhsContracting));
  if (terms == 0 || terms > kMaxTerms) return std::nullopt;
  const int64_t batch = SizeAlong(lhs.dims, node.attrs.Ints(Attr::kLhsBatching));
  const Dims space = {batch, lhs.element_count() / (batch * terms),
                      node.operand(1).type().element_count() / (batch * terms), terms};
  return Map(SpreadFactor(node, 0, z, space) * SpreadFactor(node, 1, w, space),
             [&](Term part) { return Reshape(Reduce(Op::kAdd, part, {3}), node.dims()); });
}

// A dot_general or a convolution.
Complex Contract(Builder& b, const Node& node, const Complex& z, const Complex& w) {
  Attributes attrs = node.attrs;
  attrs.Set({Attr::kDType, RealType(node.type().dtype)});
  const auto product = [&](Term x, Term y) { return Term(b, b.Apply(node.op, {x, y}, attrs)); };
  const Term first = product(z.re, w.re);
  if (!HasImaginary(z)) return {first, first.Filled(0)};
  return {first - product(z.im, w.im), product(z.re, w.im) + product(z.im, w.re)};
}

// A node without regions that takes or makes complex numbers.
Complex SplitPlainNode(Builder& b, const Node& node, const Parts& x) {
  const TensorType& type = node.type();
  if (type.element_count() == 0) {
    const Term empty(b, b.Splat(PartType(type), 0));
    return {empty, IsComplex(type.dtype) ? empty : Term()};
  }
  if (node.info().Has(kDataMovement) || node.info().Has(kInternal)) return ForEachPart(b, node, x);
  switch (node.op) {
    case Op::kAdd:
    case Op::kNegate:
    case Op::kSelect:
    case Op::kSubtract:
      return ForEachPart(b, node, x);
    case Op::kBitcastConvert:
      if (type == node.operand(0).type()) return x[0];
      return Deinterleave(Reinterpret(Interleave(x[0]), InterleavedType(type)), type);
    case Op::kCompare:
      return {Compare(node.attrs.Enum<Direction>(Attr::kDirection), x[0], x[1])};
    case Op::kConstant:
      return {{b, b.Constant(PartOf(node.attrs.literal(), 0))},
              {b, b.Constant(PartOf(node.attrs.literal(), 1))}};
    case Op::kConvert:
      return ConvertParts(x[0], type.dtype);
    case Op::kDotGeneral:
      if (const std::optional<Complex> sum = ShortDot(node, x[0], x[1])) return *sum;
      [[fallthrough]];
    case Op::kConvolution:
      return Contract(b, node, x[0], x[1]);
    case Op::kFft:
      return Fft(node, x[0]);
    case Op::kIota:
      return ConvertParts({Term(b, b.Iota(PartType(type), node.attrs.Int(Attr::kDimension)))},
                          type.dtype);
    default:
      return ApplyComplex(node.op, x.front(), x.back());
  }
}

absl::StatusOr<GraphPtr> SplitRegion(const GraphPtr& region);

// A comparator takes its two elements of each operand in turn, but its split form has
// (left.re, left.im, right.re, right.im) for a complex one.
GraphPtr PairUpComparator(Builder& b, const Graph& split, const Parts& operands) {
  return Region(b, split.parameter_types(), [&](const Terms& parameters) {
    Values arguments = ToValues(parameters);
    int first = 0;
    for (const Complex& z : operands) {
      if (HasImaginary(z)) std::swap(arguments[first + 1], arguments[first + 2]);
      first += HasImaginary(z) ? 4 : 2;
    }
    Builder& inner = parameters[0].builder();
    return ToTerms(inner, inner.Inline(split, arguments));
  });
}

// The host's function sees complex arrays as they lie in memory.
Parts SplitCustomCall(Builder& b, const Node& node, const Parts& x) {
  Dims complex_arrays = node.attrs.Ints(Attr::kComplexArrays);
  Values operands;
  for (const Complex& z : x) {
    if (HasImaginary(z)) complex_arrays.push_back(std::ssize(operands));
    operands.push_back(Interleave(z));
  }
  std::vector<TensorType> types;
  for (const TensorType& type : node.types) {
    if (IsComplex(type.dtype)) complex_arrays.push_back(std::ssize(x) + std::ssize(types));
    types.push_back(InterleavedType(type));
  }
  std::ranges::sort(complex_arrays);
  Attributes attrs = node.attrs;
  attrs.Set(ResultTypesAttribute(types));
  attrs.Set({Attr::kComplexArrays, complex_arrays});
  const Values results = b.Add(Op::kCustomCall, operands, std::move(attrs));
  Parts parts;
  for (size_t i = 0; i < types.size() && b.ok(); ++i) {
    parts.push_back(Deinterleave({b, results[i]}, node.types[i]));
  }
  return parts;
}

Parts SplitNode(Builder& b, const Node& node, const Parts& x, RegionRewriter& rewriter) {
  if (node.op == Op::kCustomCall) return SplitCustomCall(b, node, x);
  const bool is_complex = MakesComplex(node) || std::ranges::any_of(x, HasImaginary);
  if (is_complex && node.regions.empty() && node.op != Op::kOptimizationBarrier) {
    return {SplitPlainNode(b, node, x)};
  }
  // Two plain sums suit back ends better than one sum of pairs.
  if (is_complex && HasScalarRegions(node) && SoleOp(*node.regions[0]) == Op::kAdd) {
    return {ForEachPart(b, node, x, {Combiner(b, Op::kAdd, RealType(node.type().dtype))})};
  }
  std::vector<GraphPtr> regions = rewriter.Regions(b, node);
  if (HasScalarRegions(node)) MakeElementwise(b, regions);
  if (is_complex && node.op == Op::kSort) regions[0] = PairUpComparator(b, *regions[0], x);
  return Unflatten(b, b.Clone(node, Flatten(x), std::move(regions)), node.types);
}

Parts SplitNodes(Builder& b, const Graph& graph, const Parts& arguments) {
  if (!b.ok()) return {};
  // Replay keeps track of the real parts.
  ValueMap imaginary(graph);
  const auto join = [&](ValueSpan old_values, ValueSpan real) {
    Parts parts;
    for (int i = 0; i < real.size(); ++i) {
      const Value im = imaginary[old_values[i]];
      parts.push_back({Term(b, real[i]), im ? Term(b, im) : Term()});
    }
    return parts;
  };
  const auto record = [&](Value old_value, const Complex& z) {
    imaginary[old_value] = z.im;
    return z.re;
  };
  Values real;
  for (int i = 0; i < arguments.size(); ++i) {
    real.push_back(record(graph.parameters()[i], arguments[i]));
  }
  RegionRewriter rewriter(SplitRegion);
  real = Replay(b, graph, real, [&](const Node& node, ValueSpan operands) {
    Values results;
    for (const Complex& z : SplitNode(b, node, join(node.operands, operands), rewriter)) {
      results.push_back(record(node.result(results.size()), z));
    }
    return results;
  });
  return b.ok() ? join(graph.results(), real) : Parts();
}

absl::StatusOr<GraphPtr> SplitRegion(const GraphPtr& region) {
  if (!AnyNode(*region, MakesComplex)) return region;
  Builder b(region->name());
  Values parameters;
  for (const Value old : region->parameters()) {
    parameters.push_back(b.Parameter(PartType(old.type())));
    if (IsComplex(old.dtype())) parameters.push_back(b.Parameter(PartType(old.type())));
  }
  const Parts arguments = Unflatten(b, parameters, region->parameter_types());
  return b.Finish(Flatten(SplitNodes(b, *region, arguments)));
}

}  // namespace

absl::StatusOr<GraphPtr> SplitComplex(const GraphPtr& graph) {
  if (!AnyNode(*graph, MakesComplex)) return graph;
  Builder b(graph->name());
  Parts arguments;
  for (const Value old : graph->parameters()) {
    b.set_location(old.node->location);
    const Value parameter =
        b.Parameter(InterleavedType(old.type()), graph->parameter_name(arguments.size()));
    arguments.push_back(Deinterleave({b, parameter}, old.type()));
  }
  Values results;
  for (const Complex& z : SplitNodes(b, *graph, arguments)) results.push_back(Interleave(z));
  return b.Finish(results);
}

}  // namespace jitc::decompose

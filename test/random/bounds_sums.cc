// Bounds for sums of floats, which may be added in any order.
#include <algorithm>
#include <bit>
#include <cfloat>
#include <optional>

#include "graph/builder.h"
#include "reference/array.h"
#include "reference/interpreter.h"
#include "test/random/bounds.h"
#include "test/support/regions.h"
#include "test/support/unwrap.h"

namespace jitc::random {
namespace {

using enum Attr;

// Half the first power of two that overflows.
double SafelyFinite(DType dtype) { return std::ldexp(1.0, (1 << (ExponentBits(dtype) - 1)) - 1); }
double Tiniest(DType dtype) { return reference::ToDouble(dtype, {1}); }

bool IsContraction(const Node& node) { return node.regions.empty(); }

// Whether the operand holds terms or factors, rather than saying where they go.
bool IsSummed(const Node& node, size_t operand) {
  return node.op == Op::kScatter ? operand != 1 : node.op != Op::kSelectAndScatter || operand != 0;
}

// At least the number of terms in one result.
double TermCount(const Node& node) {
  const Dims& dims = node.operand(0).dims();
  const int64_t second = node.operand(1).type().element_count();
  switch (node.op) {
    case Op::kReduce:
      return 1 + Product(reference::Pick(dims, node.attrs.Ints(kDimensions)));
    case Op::kScan:
      return 1 + dims[node.attrs.Int(kDimension)];
    case Op::kScatter:
      return 1 + node.operand(2).type().element_count();
    case Op::kDotGeneral:
      return Product(reference::Pick(dims, node.attrs.Ints(kLhsContracting)));
    case Op::kConvolution:
      return second == 0 ? 0 : second / node.operand(1).dims()[node.attrs.Ints(kKernelLayout)[0]];
    default:
      return 1 + Product(node.attrs.Ints(kSizes));
  }
}

// If `factor` is a softmax, the precision that it has been rounded to. A product may compute it as
// it runs, which skips that rounding, subnormal weights and masked terms.
std::optional<double> RoundingOfSoftmax(Value factor) {
  double rounding = 0;
  for (; IsFloat(factor.dtype()); factor = factor.node->operand(0)) {
    rounding = std::max(rounding, Epsilon(factor.dtype()));
    if (factor.DefinedBy(Op::kExponential)) return rounding;
    if (!factor.DefinedBy(Op::kConvert) && !factor.DefinedBy(Op::kTranspose) &&
        !factor.DefinedBy(Op::kReshape) && !factor.DefinedBy(Op::kDivide) &&
        !factor.DefinedBy(Op::kPad))
      break;
  }
  return std::nullopt;
}

// Of the finite elements of some arrays.
struct Survey {
  double largest = 0;
  double grain = INFINITY;  // A power of two that divides them all.
  bool in_doubt = false;    // Beyond the sign of a zero and the bits of a NaN.

  void Add(const Bounds& array) {
    array.Any([&](const Span& x) {
      if (x.is_nan()) return false;
      const double size = std::abs(x.least());
      in_doubt |= !x.is_point() && x.least() != x.greatest();
      if (size == 0 || !std::isfinite(size)) return false;
      largest = std::max(largest, size);
      const uint64_t bits = std::bit_cast<uint64_t>(size);
      const int zeros = std::countr_zero(bits | uint64_t{1} << 52);
      grain = std::min(grain, zeros == 52 ? size : size - std::bit_cast<double>(bits & (bits - 1)));
      return false;
    });
  }
};

// Each element's size as an f64, with its doubt added if `generous`.
Literal Sizes(const Bounds& array, bool generous) {
  const TensorType& type = array.value.type();
  std::vector<double> sizes(type.element_count());
  for (int64_t i = 0; i < sizes.size(); ++i) {
    const reference::Element x = reference::At(array.value, i);
    for (int part = 0; part < (IsComplex(type.dtype) ? 2 : 1); ++part) {
      const double value =
          reference::ToDouble(RealType(type.dtype), {part == 0 ? x.bits : x.imag_bits});
      const Span span = array.at(i, part == 1);
      sizes[i] += std::abs(value) + (generous ? span.greatest() - span.least() : 0);
    }
  }
  return Literal::Of({DType::kF64, type.dims}, sizes);
}

// The same sum, over the sizes of the elements.
Literal SumOfSizes(const Node& node, const std::vector<Bounds>& operands, bool generous) {
  Builder b;
  Values sizes;
  std::vector<GraphPtr> regions = node.regions;
  Attributes attrs = node.attrs;
  for (size_t i = 0; i < operands.size(); ++i) {
    sizes.push_back(b.Constant(IsSummed(node, i) ? Sizes(operands[i], generous)
                               : node.op == Op::kScatter
                                   ? operands[i].value
                                   : reference::Converted(operands[i].value, DType::kF64)));
  }
  if (node.op == Op::kSelectAndScatter) {
    const Node& selector = *regions[0]->results()[0].node;
    regions[0] = Comparator(selector.attrs.Enum<Direction>(kDirection), {DType::kF64});
  }
  if (IsContraction(node)) {
    attrs.Set({kDType, DType::kF64});
  } else {
    regions.back() = Combiner(Op::kAdd, DType::kF64);
  }
  return Unwrap(Interpret(*Unwrap(b.Finish(b.Add(node.op, sizes, attrs, regions))), {}))[0];
}

// Whether the diagonal outweighs the rest of each row and column, even if it is taken to be 1.
bool IsWellConditioned(const Literal& matrices) {
  const Literal sizes = Sizes(Bounds::Exactly(matrices), /*generous=*/false);
  const int64_t n = matrices.type().dims.back();
  for (int64_t i = 0; i < matrices.type().element_count(); ++i) {
    const double size = sizes.FloatAt(i);
    if (!(i / n % n == i % n ? size >= 1 && size <= 2 : size * n <= 0.25)) return false;
  }
  return true;
}

}  // namespace

Bounds BoundSum(const Node& node, const std::vector<Bounds>& operands, const Literal& value) {
  const DType dtype = RealType(node.type().dtype);
  const bool updates = node.op == Op::kScatter || node.op == Op::kSelectAndScatter;
  const DType accumulator = IsHalf(dtype) && !updates ? DType::kF32 : dtype;
  const bool is_complex_product = IsContraction(node) && IsComplex(node.type().dtype);
  const double terms = TermCount(node) * (is_complex_product ? 2 : 1);

  double slack = 0, underflow = 0;
  for (int side = 0; node.op == Op::kDotGeneral && side < 2; ++side) {
    const std::optional<double> rounding = RoundingOfSoftmax(node.operand(side));
    if (!rounding) continue;
    const auto is_wild = [](const Span& x) {
      return !(std::abs(x.least()) < 1e30 && std::abs(x.greatest()) < 1e30);
    };
    if (operands[0].Any(is_wild) || operands[1].Any(is_wild)) return Bounds::Unknown(value);
    Survey values;
    values.Add(operands[1 - side]);
    slack = 8 * *rounding;
    // The weights are first divided by about their number, which may be a capacity.
    underflow = 512 * terms * terms * (FLT_MIN * values.largest + FLT_TRUE_MIN);
  }

  Survey all, factor;
  for (size_t i = 0; i < operands.size(); ++i) {
    if (IsSummed(node, i)) (IsContraction(node) && i == 1 ? factor : all).Add(operands[i]);
  }
  if (IsContraction(node)) {
    all = {all.largest * factor.largest, all.grain * factor.grain, all.in_doubt || factor.in_doubt};
  }
  const bool keeps_zeros = !IsContraction(node) && std::ranges::all_of(operands, &Bounds::is_exact);
  const bool cannot_overflow = !all.in_doubt && all.largest * terms < SafelyFinite(accumulator);
  // No partial sum of so large a total has more digits than the accumulator.
  const auto is_exact = [&](double total) {
    return slack == 0 && cannot_overflow && all.grain >= Tiniest(accumulator) &&
           total * Epsilon(accumulator) <= all.grain;
  };
  const auto exactly = [&](uint64_t bits) {
    const double sum = reference::ToDouble(dtype, {bits});
    if (is_complex_product && !std::isfinite(sum)) return Span::Anything(dtype);
    return sum == 0 && !keeps_zeros ? Span{dtype, reference::SignBit(dtype), 0}
                                    : Span::Computed(dtype, bits);
  };
  if (is_exact(all.largest * terms)) {
    return Bounds::Tabulate(value, [&](int64_t, bool, uint64_t bits) { return exactly(bits); });
  }

  const Literal totals = SumOfSizes(node, operands, /*generous=*/all.in_doubt);
  const Literal cores = all.in_doubt ? SumOfSizes(node, operands, /*generous=*/false) : totals;
  return Bounds::Tabulate(value, [&](int64_t i, bool, uint64_t bits) {
    const double total = totals.FloatAt(i);
    // An infinity or a NaN swamps its own part of a complex number, but not the other.
    const bool is_swamped =
        !std::isfinite(total) && !std::isfinite(reference::ToDouble(dtype, {bits}));
    if (is_exact(total) || (cannot_overflow && is_swamped)) return exactly(bits);
    if (!(total < SafelyFinite(accumulator))) return Span::Anything(dtype);
    const double rounding = (terms + 4) * (Epsilon(accumulator) * total + Tiniest(accumulator));
    return Span::Around(dtype, bits,
                        total - cores.FloatAt(i) + rounding + slack * total + underflow);
  });
}

Bounds BoundTransform(const Node& node, const std::vector<Bounds>& operands, const Literal& value) {
  const auto is_wild = [](const Span& x) { return !x.is_point() || !(std::abs(x.least()) < 1e4); };
  if (std::ranges::any_of(operands, [&](const Bounds& x) { return x.Any(is_wild); }) ||
      (node.op != Op::kFft && !IsWellConditioned(operands[0].value))) {
    return Bounds::Unknown(value);
  }
  if (IsInteger(value.type().dtype)) return Bounds::Exactly(value);  // No pivot is in doubt.
  Survey survey;
  survey.Add(operands.back());
  survey.Add(Bounds::Exactly(value));
  const DType dtype = RealType(value.type().dtype);
  const double length =
      node.op == Op::kFft ? Product(node.attrs.Ints(kSizes)) : node.operand(0).dims().back();
  const double ulps = IsHalf(dtype) ? 4 : 16 + length;
  const double radius = ulps * (Epsilon(dtype) * survey.largest + length * Tiniest(dtype));
  return Bounds::Tabulate(
      value, [&](int64_t, bool, uint64_t bits) { return Span::Around(dtype, bits, radius); });
}

}  // namespace jitc::random

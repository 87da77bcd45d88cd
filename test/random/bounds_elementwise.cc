#include <algorithm>
#include <array>

#include "reference/array.h"
#include "reference/element_op.h"
#include "test/random/bounds.h"
#include "test/support/unwrap.h"

namespace jitc::random {
namespace {

using reference::ApplyToFloats;
using reference::Element;
using reference::ToDouble;
using Point = std::array<Element, 3>;

// The bounds of docs/numerics.md, in ULP, and one more for the reference's own rounding.
int AllowedUlps(Op op, DType dtype) {
  constexpr int kCheapestFunction = 10;
  if (op == Op::kRemainder || op == Op::kNextAfter || Info(op).cost < kCheapestFunction) return 0;
  if (IsHalf(dtype)) return 1;
  if (op == Op::kErfcInv) return 9;
  return op == Op::kErfc || op == Op::kErfInv ? 7 : op == Op::kErf ? 5 : 4;
}

// A product may be left unrounded for an add, so its span has to hold the true one.
Span Product(DType dtype, Element a, Element b) {
  const Element rounded = *ApplyToFloats(Op::kMultiply, dtype, a, b, {});
  const Span span = Span::Computed(dtype, rounded.bits);
  const double x = ToDouble(dtype, a), y = ToDouble(dtype, b), product = ToDouble(dtype, rounded);
  if (x == 0 || y == 0 || !std::isfinite(x) || !std::isfinite(y)) return span;
  constexpr double kTooSmallToTell = 1e-290;
  return std::abs(product) > kTooSmallToTell && std::fma(x, y, -product) == 0 ? span
                                                                              : span.Widened(1);
}

// Rounded once or twice.
Span MultiplyAdd(DType dtype, const Point& x, Element fused) {
  const Span product = Product(dtype, x[0], x[1]);
  const auto sum = [&](uint64_t bits) {
    return Span::Computed(dtype, ApplyToFloats(Op::kAdd, dtype, {bits}, x[2], {})->bits);
  };
  return sum(product.low).Joined(sum(product.high)).Joined(Span::Computed(dtype, fused.bits));
}

// These have only measured errors, so they are checked loosely and on moderate arguments.
Span SpecialFunction(Op op, DType dtype, const Point& x, Element result) {
  const double first = ToDouble(dtype, x[0]), second = ToDouble(dtype, x[1]);
  if (Info(op).arity == 2 && !(first >= 2 && first <= 30 && second >= 0.5 && second <= 100)) {
    return Span::Anything(dtype);
  }
  const double size = std::abs(ToDouble(dtype, result));
  const double scale = op == Op::kLgamma || op == Op::kDigamma ? std::max(size, 1.0) : size;
  return Span::Around(dtype, result.bits, (IsHalf(dtype) ? 1 : 64) * Epsilon(dtype) * scale);
}

// What the op may give for exactly these operands.
Span ResultAt(Op op, DType dtype, const Point& x, Element result) {
  const Span span = Span::Computed(dtype, result.bits);
  if (!IsFloat(dtype)) return span;
  switch (op) {
    case Op::kMultiply:
    case Op::kSquare:
      return IsHalf(dtype) ? span : Product(dtype, x[0], x[op == Op::kSquare ? 0 : 1]);
    case Op::kDivide: {  // By a power of two, it is a product.
      const double inverse = 1 / ToDouble(dtype, x[1]);
      int exponent = 0;
      const Element factor = reference::FromDouble(dtype, inverse);
      const bool is_product = std::abs(std::frexp(ToDouble(dtype, x[1]), &exponent)) == 0.5 &&
                              std::isfinite(ToDouble(dtype, factor));
      return is_product ? span.Joined(Product(dtype, x[0], factor)) : span;
    }
    case Op::kMulAdd:
      return MultiplyAdd(dtype, x, result);
    case Op::kBesselI1e:
    case Op::kDigamma:
    case Op::kLgamma:
    case Op::kPolygamma:
    case Op::kZeta:
      return SpecialFunction(op, dtype, x, result);
    default:
      return span.Widened(AllowedUlps(op, dtype));
  }
}

// Whether the op's extremes over the span of an operand are at that span's ends.
bool EndsSuffice(const Node& node, int operand, const Span& span) {
  const bool reads_bits = node.op == Op::kBitcastConvert || node.attrs.Flag(Attr::kTotalOrder);
  if (span.is_nan()) return span.is_point() || !reads_bits;
  if (span.is_its_ends()) return true;
  if (!IsFloat(span.dtype)) return node.op == Op::kConvert && IsFloat(node.type().dtype);
  if (span.is_anything()) return false;
  const bool has_one_sign = span.least() > 0 || span.greatest() < 0;
  switch (node.op) {
    case Op::kAdd:
    case Op::kClamp:
    case Op::kExp2:
    case Op::kExponential:
    case Op::kLogistic:
    case Op::kMaximum:
    case Op::kMinimum:
    case Op::kNegate:
    case Op::kSubtract:
    case Op::kTanh:
      return true;
    case Op::kFma:
    case Op::kMulAdd:
    case Op::kMultiply:
      return has_one_sign || std::isfinite(span.greatest() - span.least());
    case Op::kConvert:
      return has_one_sign || node.type().dtype != DType::kBool;
    case Op::kDivide:
      return has_one_sign || operand == 0;
    default:
      return false;
  }
}

Bounds BoundReals(const Node& node, const std::vector<Bounds>& operands, const Literal& value) {
  const DType dtype = node.type().dtype;
  const reference::ElementOp op = Unwrap(reference::ElementOp::Of(node));
  return Bounds::Tabulate(value, [&](int64_t i, bool, uint64_t bits) {
    Point centre;
    std::array<Span, 3> spans;
    unsigned in_doubt = 0;
    for (int k = 0; k < operands.size(); ++k) {
      spans[k] = operands[k].at(i);
      centre[k] = {spans[k].low};
      if (spans[k].is_point()) continue;
      if (!EndsSuffice(node, k, spans[k])) return Span::Anything(dtype);
      in_doubt |= 1 << k;
    }
    Span span = ResultAt(node.op, dtype, centre,
                         in_doubt == 0 ? Element{bits} : op(centre[0], centre[1], centre[2]));
    for (unsigned corner = in_doubt; corner != 0; corner = (corner - 1) & in_doubt) {
      Point x = centre;
      for (int k = 0; k < operands.size(); ++k) {
        if ((corner >> k & 1) != 0) x[k] = {spans[k].high};
      }
      span = span.Joined(ResultAt(node.op, dtype, x, op(x[0], x[1], x[2])));
    }
    return span;
  });
}

Bounds BoundSelect(const std::vector<Bounds>& operands, const Literal& value) {
  return Bounds::Tabulate(value, [&](int64_t i, bool imaginary, uint64_t) {
    const Span predicate = operands[0].at(i);
    const Span first = operands[predicate.low != 0 ? 1 : 2].at(i, imaginary);
    return predicate.is_point() ? first : first.Joined(operands[1].at(i, imaginary));
  });
}

// How far a part may be off, in units of the last place of the modulus.
int ComplexUlps(Op op) {
  if (op == Op::kPower || op == Op::kAtan2) return 1024;
  const bool multiplies = op == Op::kMultiply || op == Op::kSquare || op == Op::kDivide;
  const bool rounds = op == Op::kAbs || op == Op::kSign || op == Op::kSqrt;
  return multiplies || rounds ? 8 : AllowedUlps(op, DType::kF64) > 0 ? 16 : 0;
}

// -i log((x + iy) / sqrt(x^2 + y^2)) jumps where rounding picks the side of either function's cut.
bool IsNearCutOfAtan2(reference::WideComplex y, reference::WideComplex x) {
  const auto is_near_cut = [](reference::WideComplex z) {
    return z.real() <= 0 && std::abs(z.imag()) <= -1e-3 * z.real();
  };
  const reference::WideComplex squares = x * x + y * y;
  return is_near_cut(squares) ||
         is_near_cut((x + reference::WideComplex(0, 1) * y) / std::sqrt(squares));
}

// Complex arithmetic is checked where its operands are exact, and if it rounds, moderate.
Bounds BoundComplex(const Node& node, const std::vector<Bounds>& operands, const Literal& value) {
  const DType dtype = RealType(node.type().dtype);
  const int ulps = ComplexUlps(node.op);
  const double most = ulps > 8 ? 16 : 1e6;
  const auto is_usable = [&](const Span& part) {
    if (!part.is_point() || part.is_nan()) return false;
    return ulps == 0 || part.least() == 0 ||
           (std::abs(part.least()) <= most && std::abs(part.least()) >= 1e-4);
  };
  return Bounds::Tabulate(value, [&](int64_t i, bool, uint64_t bits) {
    for (const Bounds& x : operands) {
      if (!is_usable(x.at(i)) || (IsComplex(x.value.type().dtype) && !is_usable(x.at(i, true)))) {
        return Span::Anything(dtype);
      }
    }
    if (ulps == 0) return Span::Computed(dtype, bits);
    const auto number = [&](const Literal& x) {
      return reference::ToComplex(x.type().dtype, reference::At(x, i));
    };
    double modulus = std::abs(number(value));
    if (node.op == Op::kAtan2) {
      if (IsNearCutOfAtan2(number(operands[0].value), number(operands[1].value)))
        return Span::Anything(dtype);
      modulus += 1;
    }
    return Span::Around(dtype, bits, ulps * Epsilon(dtype) * modulus);
  });
}

}  // namespace

Bounds BoundElementwise(const Node& node, const std::vector<Bounds>& operands,
                        const Literal& value) {
  const bool all_exact = std::ranges::all_of(operands, &Bounds::is_exact);
  const DType from = node.operands.back().dtype(), to = node.type().dtype;
  if (node.op == Op::kSelect)
    return all_exact ? Bounds::Exactly(value) : BoundSelect(operands, value);
  if (node.op == Op::kBitcastConvert && (SizeOf(from) != SizeOf(to) || IsComplex(to))) {
    return all_exact ? Bounds::Computed(value) : Bounds::Unknown(value);
  }
  if (IsNarrow(from) || IsNarrow(to)) {  // Spans take for granted that floats are IEEE's.
    if (!all_exact) return Bounds::Unknown(value);
    return IsNarrow(to) ? Bounds::Exactly(value) : Bounds::Computed(value);
  }
  if (IsComplex(from) || IsComplex(to)) return BoundComplex(node, operands, value);
  if (all_exact && !IsFloat(to)) return Bounds::Exactly(value);
  return BoundReals(node, operands, value);
}

}  // namespace jitc::random

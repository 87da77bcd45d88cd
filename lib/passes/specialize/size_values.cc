#include "passes/specialize/size_values.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "absl/algorithm/container.h"

#include "graph/float_format.h"
#include "passes/analysis/integer_range.h"
#include "passes/decompose/scalar_regions.h"
#include "reference/interpreter.h"
#include "support/status.h"

namespace jitc {
namespace {

constexpr int kMaxDepth = 200;
constexpr int kMaxFloatOperands = 64;
constexpr int64_t kMaxCount = 4 * kMaxRank;

bool HoldsSizes(const TensorType& type) {
  return (IsInteger(type.dtype) || type.dtype == DType::kBool) && type.is_static() &&
         type.element_count() <= kMaxCount;
}

bool OnlyMoves(Op op) {
  return op == Op::kBroadcastInDim || op == Op::kConcatenate || op == Op::kPad ||
         op == Op::kReshape || op == Op::kReverse || op == Op::kSlice || op == Op::kTranspose;
}

Range Narrowed(IntegerRange range) {
  const auto within = [](WideInt end) {
    return static_cast<int64_t>(std::clamp<WideInt>(end, -kSizeLimit, kSizeLimit));
  };
  return {within(range.min), within(range.max)};
}

// The numbers for which arithmetic in `dtype` is that of integers.
Range ExactRangeOf(DType dtype) {
  if (!IsFloat(dtype)) return Narrowed(RangeOf(dtype));
  const int64_t most = int64_t{1} << MantissaBits(dtype);
  return {-most, most};
}

// The division of floats whose quotient `node` makes whole, if any.
const Node* RoundedDivision(const Node& node) {
  const bool rounds = node.op == Op::kCeil || node.op == Op::kFloor ||
                      (node.op == Op::kConvert && IsInteger(node.type().dtype));
  return rounds && IsFloat(node.operand(0).dtype()) ? node.operand(0).DefinedBy(Op::kDivide)
                                                    : nullptr;
}

ValueSpan WholeOperands(const Node& node) {
  const Node* division = RoundedDivision(node);
  return (division != nullptr ? *division : node).operands;
}

}  // namespace

bool IsSizeArithmetic(const Node& node) {
  if (node.result_count() != 1 || !HoldsSizes(node.type()) ||
      !absl::c_all_of(node.operands, [](Value x) { return HoldsSizes(x.type()); })) {
    return false;
  }
  switch (node.op) {
    case Op::kAnd:
    case Op::kNot:
    case Op::kOr:
      return node.type().dtype == DType::kBool;
    case Op::kAdd:
    case Op::kMultiply:
      return node.type().dtype != DType::kBool;
    case Op::kAbs:
    case Op::kClamp:
    case Op::kCompare:
    case Op::kConvert:
    case Op::kDivide:
    case Op::kMaximum:
    case Op::kMinimum:
    case Op::kNegate:
    case Op::kRemainder:
    case Op::kSelect:
    case Op::kSign:
    case Op::kSubtract:
      return true;
    default:
      return OnlyMoves(node.op);
  }
}

SizeValues::Origin SizeValues::OriginOf(Value value) {
  if (!value) return Origin::kData;
  while (origins_.size() <= value.node->id) {
    const Node& node = b_.graph().nodes()[origins_.size()];
    Origin origin = node.info().Has(kInternal) ? Origin::kArithmetic : Origin::kConstants;
    if (node.op == Op::kParameter && !p_.literals().Evaluate(node.result())) origin = Origin::kData;
    for (const Value operand : node.operands) origin = std::max(origin, origins_[operand.node->id]);
    const bool is_readable = node.op == Op::kSize || IsSizeArithmetic(node);
    origins_.push_back(origin == Origin::kArithmetic && !is_readable ? Origin::kScalars : origin);
  }
  return origins_[value.node->id];
}

// Exporters often take a size through floats, as in ceil(float(n) / 2). `budget` bounds the search.
bool SizeValues::HasWholeOperands(const Node& node, int& budget) {
  constexpr Op kOps[] = {Op::kAbs,     Op::kAdd,     Op::kCeil,     Op::kConvert, Op::kFloor,
                         Op::kMaximum, Op::kMinimum, Op::kMultiply, Op::kNegate,  Op::kSubtract};
  if (!OnlyMoves(node.op) && !absl::c_linear_search(kOps, node.op)) return false;
  return absl::c_all_of(WholeOperands(node), [&](Value x) {
    --budget;
    if (budget < 0 || IsNarrow(x.dtype()) || x.type().element_count() > kMaxCount) return false;
    if (!IsFloat(x.dtype())) return HoldsSizes(x.type());
    const std::optional<Literal> literal = p_.literals().Evaluate(x);
    for (int64_t i = 0; literal && i < x.type().element_count(); ++i) {
      const double number = literal->FloatAt(i);
      if (number != std::floor(number) ||
          std::abs(number) > static_cast<double>(ExactRangeOf(x.dtype()).max))
        return false;
    }
    return literal || HasWholeOperands(*x.node, budget);
  });
}

Shape SizeValues::Evaluate(Value value, int depth) {
  if (const auto found = known_.find(value); found != known_.end()) return found->second;
  Shape sizes = b_.ok() ? Compute(value, depth) : Shape();
  if (!b_.ok()) return Shape(std::min(value.type().element_count(), kMaxCount), 1);
  return known_[value] = std::move(sizes);
}

Shape SizeValues::Compute(Value value, int depth) {
  for (const Size& size : p_.ShapeOf(value)) p_.RequireFixed(size);
  if (const std::optional<Literal> literal = p_.literals().Evaluate(value)) {
    Shape sizes;
    for (int64_t i = 0; i < value.type().element_count(); ++i) {
      const WideInt number =
          IsFloat(value.dtype()) ? std::llround(literal->FloatAt(i)) : WideIntAt(*literal, i);
      sizes.push_back(Narrowed({number, number}).min);
    }
    return sizes;
  }
  const Node& node = *value.node;
  if (node.op == Op::kSize) return SizesOf(node);
  const bool has_varying_operand =
      absl::c_any_of(node.operands, [&](Value operand) { return p_.Varies(operand); });
  int budget = kMaxFloatOperands;
  const bool is_readable = IsSizeArithmetic(node) ||
                           (OriginOf(value) == Origin::kScalars && HasWholeOperands(node, budget));
  if (depth == kMaxDepth || has_varying_operand || !is_readable) return Opaque(value);
  if (OnlyMoves(node.op)) return Moved(node, depth);

  std::vector<Shape> operands;
  for (const Value operand : WholeOperands(node)) operands.push_back(Evaluate(operand, depth + 1));
  const Range representable = ExactRangeOf(value.dtype());
  Shape sizes;
  for (int64_t i = 0; i < value.type().element_count() && b_.ok(); ++i) {
    Shape x;
    for (const Shape& operand : operands) x.push_back(operand[i]);
    const Size& size = sizes.emplace_back(Apply(node, x));
    // Data that wrap around break the bounds of what they are the size of.
    if (size.depends_on_data()) continue;
    p_.RequireAtMost(representable.min, size, "a size overflows its type");
    p_.RequireAtMost(size, representable.max, "a size overflows its type");
  }
  return sizes;
}

// Runs the op on the positions of its operands' elements.
Shape SizeValues::Moved(const Node& node, int depth) {
  Shape all;
  Builder scratch;
  Values parameters;
  std::vector<Literal> positions;
  for (const Value operand : node.operands) {
    const TensorType type = {DType::kI64, operand.dims()};
    std::vector<int64_t> numbers(type.element_count());
    std::iota(numbers.begin(), numbers.end(), all.size());
    parameters.push_back(scratch.Parameter(type));
    positions.push_back(Literal::Of(type, numbers));
    absl::c_copy(Evaluate(operand, depth + 1), std::back_inserter(all));
  }
  const auto moved = InterpretNode(*scratch.Clone(node, parameters)[0].node, positions);
  if (!moved.ok()) b_.Fail(moved.status());
  Shape sizes;
  for (int64_t i = 0; b_.ok() && i < node.type().element_count(); ++i) {
    sizes.push_back(all[moved->front().IntAt(i)]);
  }
  return sizes;
}

Shape SizeValues::Opaque(Value value) {
  // With exact shapes this would be a constant, and so must not seem to depend on data.
  if (p_.algebra().has_scalars() && OriginOf(value) != Origin::kData) {
    b_.Fail(Unimplemented("a size follows from others by {}, so they cannot vary between launches",
                          Name(value.node->op)));
  }
  const int64_t count = value.type().element_count();
  Value flat = b_.Reshape(value, {count});
  if (value.dtype() == DType::kU64) {
    flat = b_.Apply(Op::kMinimum, {flat, b_.SplatInt(flat.type(), kSizeLimit)});
  }
  Shape sizes;
  for (int64_t i = 0; i < count; ++i) {
    const Value element = b_.Convert(b_.Reshape(b_.Slice(flat, {i}, {i + 1}), {}), DType::kI64);
    sizes.push_back(p_.FromData(element, Narrowed(RangeOf(value))));
  }
  return sizes;
}

Size SizeValues::Compare(Direction direction, const Size& a, const Size& b) {
  switch (direction) {
    case Direction::kGt:
      return p_.Minimum(p_.Maximum(a - b, 0), 1);
    case Direction::kLt:
      return Compare(Direction::kGt, b, a);
    case Direction::kGe:
      return 1 - Compare(Direction::kLt, a, b);
    case Direction::kLe:
      return 1 - Compare(Direction::kGt, a, b);
    case Direction::kNe:
      return p_.Maximum(Compare(Direction::kGt, a, b), Compare(Direction::kLt, a, b));
    case Direction::kEq:
      break;
  }
  return 1 - Compare(Direction::kNe, a, b);
}

Size SizeValues::Apply(const Node& node, absl::Span<const Size> x) {
  if (RoundedDivision(node) != nullptr) {
    p_.RequireAtMost(0, x[0], "a size that is divided as a float is negative");
    p_.RequireAtMost(1, x[1], "a size is divided by a float that is not positive");
    return p_.Quotient(node.op == Op::kCeil ? x[0] + x[1] - 1 : x[0], x[1]);
  }
  switch (node.op) {
    case Op::kAbs:
      return p_.Maximum(x[0], x[0] * -1);
    case Op::kAdd:
      return x[0] + x[1];
    case Op::kAnd:
    case Op::kMinimum:
      return p_.Minimum(x[0], x[1]);
    case Op::kCeil:
    case Op::kFloor:
      return x[0];
    case Op::kClamp:
      return p_.Minimum(p_.Maximum(x[1], x[0]), x[2]);
    case Op::kCompare:
      return Compare(node.attrs.Enum<Direction>(Attr::kDirection), x[0], x[1]);
    case Op::kConvert:
      return node.type().dtype == DType::kBool ? Compare(Direction::kNe, x[0], 0) : x[0];
    case Op::kDivide:
    case Op::kRemainder: {
      p_.RequireAtMost(1, p_.Maximum(x[1], x[1] * -1), "a size is divided by 0");
      const Size quotient = p_.Quotient(x[0], x[1]);
      return node.op == Op::kDivide ? quotient : x[0] - p_.Product(quotient, x[1]);
    }
    case Op::kMaximum:
    case Op::kOr:
      return p_.Maximum(x[0], x[1]);
    case Op::kMultiply:
      return p_.Product(x[0], x[1]);
    case Op::kNegate:
      return x[0] * -1;
    case Op::kNot:
      return 1 - x[0];
    case Op::kSelect:
      return p_.Selected(x[0], x[1], x[2]);
    case Op::kSign:
      return p_.Minimum(p_.Maximum(x[0], -1), 1);
    default:
      return x[0] - x[1];
  }
}

// An equality is stated as one, so that the two sizes become the same.
void SizeValues::Assert(Value condition, std::string_view rule) {
  if (OriginOf(condition) == Origin::kScalars) return p_.RequireWhenRun(condition, rule);
  const Node* compare = condition.DefinedBy(Op::kCompare);
  if (compare == nullptr || !IsSizeArithmetic(*compare)) {
    return p_.RequireAtMost(1, Of(condition)[0], rule);
  }
  const Size a = Of(compare->operand(0))[0];
  const Size b = Of(compare->operand(1))[0];
  const auto direction = compare->attrs.Enum<Direction>(Attr::kDirection);
  if (direction == Direction::kEq) {
    p_.RequireEqual(a, b, rule);
  } else if (direction == Direction::kGe) {
    p_.RequireAtMost(b, a, rule);
  } else {
    p_.RequireAtMost(1, Compare(direction, a, b), rule);
  }
}

}  // namespace jitc

// MLIR's arith dialect. Its integers have no sign: each op says how it reads them.
#include <string_view>
#include <utility>

#include "absl/algorithm/container.h"

#include "formats/stablehlo/expansions/expansion.h"
#include "graph/array_ops.h"

namespace jitc::stablehlo {
namespace {

enum Sign : bool { kUnsigned, kSigned };

// Floats stay as they are. As a signed number, true is -1.
Value ReadAs(Builder& b, Sign sign, Value x) {
  if (IsFloat(x.dtype())) return x;
  const Value number = ConvertIfNeeded(b, x, IntegerLike(x.dtype(), sign == kSigned));
  return sign == kSigned && x.dtype() == DType::kBool ? b.Apply(Op::kNegate, {number}) : number;
}

// A bool is an integer's lowest bit.
Value Truncate(Builder& b, Value x, DType dtype) {
  if (dtype != DType::kBool) return ConvertIfNeeded(b, x, dtype);
  const Value number = IsFloat(x.dtype()) ? b.Convert(x, DType::kI8) : x;
  return b.Convert(b.Apply(Op::kAnd, {number, FullLike(b, number, 1)}), dtype);
}

template <Sign kSign>
Values ExpandBinary(Builder& b, const ExpansionSource& source) {
  const Value x = ReadAs(b, kSign, source.operands[0]), y = ReadAs(b, kSign, source.operands[1]);
  return {Truncate(b, b.Apply(source.op, {x, y}), source.operands[0].dtype())};
}

// Rounds up if the op is kAdd, and down if it is kSubtract.
template <Sign kSign>
Values ExpandRoundedQuotient(Builder& b, const ExpansionSource& source) {
  const Value x = ReadAs(b, kSign, source.operands[0]), y = ReadAs(b, kSign, source.operands[1]);
  const Value zero = FullLike(b, x, 0);
  const Value inexact = b.Compare(Direction::kNe, b.Apply(Op::kRemainder, {x, y}), zero);
  const Value truncation_errs =
      b.Compare(source.op == Op::kAdd ? Direction::kEq : Direction::kNe,
                b.Compare(Direction::kLt, x, zero), b.Compare(Direction::kLt, y, zero));
  const Value step = b.Convert(b.Apply(Op::kAnd, {inexact, truncation_errs}), x.dtype());
  const Value quotient = b.Apply(source.op, {b.Apply(Op::kDivide, {x, y}), step});
  return {Truncate(b, quotient, source.operands[0].dtype())};
}

// The sign is that of the operand or, from a float, of the result.
template <Sign kSign>
Values ExpandCast(Builder& b, const ExpansionSource& source) {
  if (source.Int("roundingmode") != 0) {
    return {b.Fail(Unimplemented("{} can round only to the nearest even number", source.name))};
  }
  const DType to = source.result.dtype;
  Value x = ReadAs(b, kSign, source.operands[0]);
  if (IsFloat(x.dtype()) && !IsFloat(to)) x = b.Convert(x, IntegerLike(to, kSign));
  return {Truncate(b, x, to)};
}

// The predicate's name. The generic form has its place in `names`.
std::string_view Predicate(const ExpansionSource& source,
                           absl::Span<const std::string_view> names) {
  const uint64_t code = source.Int("predicate", -1);
  if (code < names.size()) return names[code];
  return absl::c_linear_search(names, source.Text("predicate")) ? source.Text("predicate") : "";
}

// From a predicate's last two letters.
Direction DirectionOf(std::string_view predicate) {
  constexpr std::string_view kDirections[] = {"eq", "ne", "ge", "gt", "le", "lt"};
  const auto* found = absl::c_find(kDirections, predicate.substr(predicate.size() - 2));
  return static_cast<Direction>(found - kDirections);
}

Values ExpandIntegerComparison(Builder& b, const ExpansionSource& source) {
  constexpr std::string_view kPredicates[] = {"eq",  "ne",  "slt", "sle", "sgt",
                                              "sge", "ult", "ule", "ugt", "uge"};
  const std::string_view predicate = Predicate(source, kPredicates);
  if (predicate.empty()) return source.Needs(b, "a predicate");
  const Sign sign = predicate[0] == 'u' ? kUnsigned : kSigned;
  const Value x = ReadAs(b, sign, source.operands[0]), y = ReadAs(b, sign, source.operands[1]);
  return {b.Compare(DirectionOf(predicate), x, y)};
}

// With a NaN, the predicates that start with "o" are false and those with "u" true.
Values ExpandFloatComparison(Builder& b, const ExpansionSource& source) {
  constexpr std::string_view kPredicates[] = {"false", "oeq", "ogt", "oge", "olt", "ole",
                                              "one",   "ord", "ueq", "ugt", "uge", "ult",
                                              "ule",   "une", "uno", "true"};
  const std::string_view predicate = Predicate(source, kPredicates);
  if (predicate.empty()) return source.Needs(b, "a predicate");
  const Value x = source.operands[0], y = source.operands[1];
  const Value has_nan =
      b.Apply(Op::kOr, {b.Compare(Direction::kNe, x, x), b.Compare(Direction::kNe, y, y)});
  if (predicate.size() > 3) return {FullLike(b, has_nan, predicate == "true")};
  const Value of_numbers = predicate == "ord" || predicate == "uno"
                               ? FullLike(b, has_nan, predicate == "ord")
                               : b.Compare(DirectionOf(predicate), x, y);
  return {b.Select(has_nan, FullLike(b, has_nan, predicate[0] == 'u'), of_numbers)};
}

constexpr Expansion kExpansions[] = {
    {"arith.addi", ExpandBinary<kSigned>, 2, Op::kAdd},
    {"arith.ceildivsi", ExpandRoundedQuotient<kSigned>, 2, Op::kAdd},
    {"arith.ceildivui", ExpandRoundedQuotient<kUnsigned>, 2, Op::kAdd},
    {"arith.cmpf", ExpandFloatComparison, 2},
    {"arith.cmpi", ExpandIntegerComparison, 2},
    {"arith.divsi", ExpandBinary<kSigned>, 2, Op::kDivide},
    {"arith.divui", ExpandBinary<kUnsigned>, 2, Op::kDivide},
    {"arith.extf", ExpandCast<kSigned>, 1},
    {"arith.extsi", ExpandCast<kSigned>, 1},
    {"arith.extui", ExpandCast<kUnsigned>, 1},
    {"arith.floordivsi", ExpandRoundedQuotient<kSigned>, 2, Op::kSubtract},
    {"arith.fptosi", ExpandCast<kSigned>, 1},
    {"arith.fptoui", ExpandCast<kUnsigned>, 1},
    {"arith.index_cast", ExpandCast<kSigned>, 1},
    {"arith.index_castui", ExpandCast<kUnsigned>, 1},
    {"arith.maxsi", ExpandBinary<kSigned>, 2, Op::kMaximum},
    {"arith.maxui", ExpandBinary<kUnsigned>, 2, Op::kMaximum},
    {"arith.minsi", ExpandBinary<kSigned>, 2, Op::kMinimum},
    {"arith.minui", ExpandBinary<kUnsigned>, 2, Op::kMinimum},
    {"arith.muli", ExpandBinary<kSigned>, 2, Op::kMultiply},
    {"arith.remsi", ExpandBinary<kSigned>, 2, Op::kRemainder},
    {"arith.remui", ExpandBinary<kUnsigned>, 2, Op::kRemainder},
    {"arith.shli", ExpandBinary<kSigned>, 2, Op::kShiftLeft},
    {"arith.shrsi", ExpandBinary<kSigned>, 2, Op::kShiftRightArithmetic},
    {"arith.shrui", ExpandBinary<kUnsigned>, 2, Op::kShiftRightLogical},
    {"arith.sitofp", ExpandCast<kSigned>, 1},
    {"arith.subi", ExpandBinary<kSigned>, 2, Op::kSubtract},
    {"arith.truncf", ExpandCast<kSigned>, 1},
    {"arith.trunci", ExpandCast<kSigned>, 1},
    {"arith.uitofp", ExpandCast<kUnsigned>, 1},
};

}  // namespace

absl::Span<const Expansion> ArithExpansions() { return kExpansions; }

}  // namespace jitc::stablehlo

// Every op on every real type, against the reference interpreter.
#include <algorithm>
#include <cmath>
#include <map>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"

#include "test/codegen/harness/accuracy.h"
#include "test/support/testing.h"

namespace jitc {
namespace {

using enum DType;
using Features = OpCompiler::Features;

constexpr int kLanes = 8;

// One op with its attributes, some of whose operands may be constants.
struct OpCase {
  Op op;
  std::vector<DType> types;
  Attributes attrs;
  std::optional<Literal> last_constant;
};

bool IsReal(DType dtype) { return !IsComplex(dtype); }

bool IsInCore(Op op) { return Info(op).Has(kElementwise) && !Info(op).Has(kDecomposed); }

std::vector<OpCase> CasesOf(Op op, DType dtype) {
  std::vector<OpCase> cases;
  if (op == Op::kConvert) {
    for (const DType to : DTypesWhere(IsReal)) cases.push_back({op, {dtype}, {{Attr::kDType, to}}});
  } else if (op == Op::kBitcastConvert) {
    if (IsFloat(dtype))
      cases.push_back({op, {dtype}, {{Attr::kDType, IntegerType(SizeOf(dtype), true)}}});
  } else if (op == Op::kCompare) {
    for (int direction = 0; direction < 6; ++direction) {
      for (int total = 0; total <= IsFloat(dtype); ++total) {
        cases.push_back(
            {op, {dtype, dtype}, {{Attr::kDirection, direction}, {Attr::kTotalOrder, total}}});
      }
    }
  } else if (op == Op::kReducePrecision) {
    for (const auto [exponent, mantissa] : {std::array{5, 10}, {8, 7}, {4, 3}, {1, 0}, {11, 52}}) {
      cases.push_back(
          {op, {dtype}, {{Attr::kExponentBits, exponent}, {Attr::kMantissaBits, mantissa}}});
    }
  } else {
    cases.push_back({op, std::vector(Info(op).arity, dtype)});
    if (op == Op::kSelect) cases[0].types[0] = kBool;
  }
  return cases;
}

std::vector<OpCase> AllCases() {
  std::vector<OpCase> cases;
  for (int i = 0; i < kOpCount; ++i) {
    const auto op = static_cast<Op>(i);
    for (const DType dtype : DTypesWhere(IsReal)) {
      if (!IsInCore(op) || !Contains(Info(op).dtypes, dtype)) continue;
      absl::c_copy(CasesOf(op, dtype), std::back_inserter(cases));
    }
  }
  return cases;
}

const MathFunction* Approximated(const OpCase& c) {
  for (const MathFunction& function : MathFunctions()) {
    if (function.op == c.op && IsFloat(c.types[0])) return &function;
  }
  return nullptr;
}

// Whether the code depends on the features or the lanes in a way that no other case covers.
bool VariesByTarget(const OpCase& c) {
  if (IsHalf(c.types[0])) return c.op == Op::kConvert;
  constexpr Op kUniform[] = {
      Op::kAdd, Op::kSubtract, Op::kNegate,  Op::kAnd,    Op::kOr,
      Op::kXor, Op::kNot,      Op::kCompare, Op::kSelect, Op::kReducePrecision};
  return !absl::c_linear_search(kUniform, c.op);
}

Formula FormulaOf(const OpCase& c) {
  return {c.types, [c](ExprPool& pool, ExprSpan arguments) {
            ExprList operands(arguments.begin(), arguments.end());
            if (c.last_constant)
              operands.back() = pool.Bits(c.types.back(), c.last_constant->BitsAt(0));
            const auto to = c.attrs.Enum<DType>(Attr::kDType);
            if (c.op == Op::kConvert) return pool.Convert(operands[0], to);
            if (c.op == Op::kBitcastConvert) return pool.Bitcast(operands[0], to);
            Dims ints;
            for (const Attribute& attribute : c.attrs.entries())
              ints.push_back(c.attrs.Int(attribute.key));
            return pool.Apply(c.op, operands, ints);
          }};
}

// Every pair of special values, then random bits and ordinary numbers.
Literal Operand(DType dtype, int position) {
  constexpr int64_t kCount = 4096;
  const Literal special = SpecialValues(dtype);
  const int64_t size = special.type().element_count();
  const Literal noise = RandomLiteral({IntegerType(SizeOf(dtype), false), {kCount}}, position);
  const Literal ordinary = RandomLiteral({dtype, {kCount}}, position + 3);
  std::vector<uint64_t> bits(kCount);
  for (int64_t i = 0; i < kCount; ++i) {
    if (i < size * size) {
      bits[i] = special.BitsAt(position == 0 ? i / size : i % size);
    } else {
      bits[i] = (i % 2 == 0 && dtype != kBool ? noise : ordinary).BitsAt(i);
    }
  }
  return FromBits({dtype, {kCount}}, bits);
}

Literal Run(OpCompiler& compiler, const Formula& formula, const std::vector<Literal>& operands,
            const TensorType& result_type) {
  std::vector<std::vector<std::byte>> arrays;
  std::vector<const void*> inputs;
  for (const Literal& operand : operands) {
    operand.CopyTo(arrays.emplace_back(operand.type().byte_size()).data());
    inputs.push_back(arrays.back().data());
  }
  Bytes result(result_type.byte_size());
  compiler.Compile(formula)(inputs.data(), result.data(), result_type.element_count());
  return {result_type, result};
}

Literal Expected(const OpCase& c, const std::vector<Literal>& operands) {
  Builder b;
  absl::InlinedVector<Value, 3> values;
  for (const Literal& operand : operands) values.push_back(b.Constant(operand));
  return Unwrap(Interpret(*Unwrap(b.Finish({b.Apply(c.op, values, c.attrs)})), {}))[0];
}

// The first element that is zero in both, but not of one sign.
int64_t FindWrongZero(const Literal& actual, const Literal& expected) {
  for (int64_t i = 0; i < actual.type().element_count(); ++i) {
    const bool are_zeros = actual.FloatAt(i) == 0 && expected.FloatAt(i) == 0;
    if (are_zeros && actual.BitsAt(i) != expected.BitsAt(i)) return i;
  }
  return -1;
}

void Check(absl::Span<OpCompiler* const> compilers, const OpCase& c,
           const std::vector<Literal>& operands) {
  const Literal expected = Expected(c, operands);
  const MathFunction* function = Approximated(c);
  const double bound = function == nullptr ? 0 : function->bound;
  const Tolerance tolerance{.ulps = static_cast<uint64_t>(IsHalf(c.types[0]) ? bound > 0 : bound)};
  for (size_t i = 0; i < compilers.size(); ++i) {
    const Literal actual = Run(*compilers[i], FormulaOf(c), operands, expected.type());
    CAPTURE(Name(c.op), Name(c.types.back()), i, operands.back());
    CHECK_THAT(actual, AllClose(expected, tolerance));
    if (bound > 0) CHECK(FindWrongZero(actual, expected) == -1);
  }
}

void Check(absl::Span<OpCompiler* const> compilers, const OpCase& c) {
  static std::map<std::pair<DType, int>, Literal> made;
  std::vector<Literal> operands;
  for (const DType dtype : c.types) {
    const auto [entry, is_new] = made.try_emplace({dtype, operands.size()});
    if (is_new) entry->second = Operand(dtype, operands.size());
    operands.push_back(entry->second);
  }
  if (c.last_constant) operands.back() = c.last_constant->WithType(operands.back().type());
  Check(compilers, c, operands);
}

TEST_CASE("every op agrees with the reference, on vectors and on scalars") {
  OpCompiler host(Features::kHost, kLanes);
  OpCompiler baseline(Features::kBaseline, 4);
  OpCompiler scalar(Features::kHost, 1);
  for (const OpCase& c : AllCases()) {
    if (c.op == Op::kMulAdd) continue;  // Its rounding is the target's.
    Check({&host}, c);
    if (VariesByTarget(c)) Check({&baseline, &scalar}, c);
  }
}

TEST_CASE("the short forms for a constant operand agree with the reference") {
  OpCompiler compiler(Features::kHost, kLanes);
  for (const DType dtype : {kI8, kI32, kU32, kI64}) {
    for (const Op op : {Op::kDivide, Op::kRemainder, Op::kPower, Op::kShiftLeft,
                        Op::kShiftRightLogical, Op::kShiftRightArithmetic}) {
      for (const int value : {0, 1, -1, -3, 7, 64}) {
        Check({&compiler}, {op, {dtype, dtype}, {}, Literal::SplatInt({dtype}, value)});
      }
    }
  }
  for (const DType dtype : {kBF16, kF32, kF64}) {
    for (const Op op : {Op::kMaximum, Op::kMinimum, Op::kPower}) {
      for (const double value : {0., -0., 1., 2., 3., 4., -1., -2., .5, -.5, 1.5, std::nan("")}) {
        Check({&compiler}, {op, {dtype, dtype}, {}, Literal::SplatFloat({dtype}, value)});
      }
    }
  }
}

TEST_CASE("conversions round once beside the ties of a narrower type") {
  OpCompiler host(Features::kHost, kLanes);
  OpCompiler baseline(Features::kBaseline, 4);
  // A power of two, one or two further bits, and a nudge far below those.
  std::vector<int64_t> integers;
  std::vector<double> floats;
  for (int top = 12; top < 63; ++top) {
    for (const int gap : {7, 8, 11, 12}) {
      for (const int64_t nudge : {-1, 0, 1, 2}) {
        for (const int extra : {gap, std::min(top, 24)}) {
          const int64_t value = (int64_t{1} << top | int64_t{1} << (top - extra)) + nudge;
          integers.insert(integers.end(), {value, -value});
          floats.insert(floats.end(), {std::ldexp(value, -top), std::ldexp(value, -50)});
        }
      }
    }
  }
  const Dims dims = {static_cast<int64_t>(integers.size())};
  for (const DType from : {kI32, kU32, kI64, kU64, kF32, kF64}) {
    const Literal x = IsFloat(from) ? Floats({from, dims}, floats) : Ints({from, dims}, integers);
    for (const DType to : {kF16, kBF16, kF32}) {
      Check({&host, &baseline}, {Op::kConvert, {from}, {{Attr::kDType, to}}}, {x});
    }
  }
}

TEST_CASE("a chain of half-precision ops rounds after each") {
  const DType dtype = GENERATE(kF16, kBF16);
  const std::vector<Literal> operands = {Operand(dtype, 0), Operand(dtype, 1), Operand(kBool, 2)};
  const Literal product = Expected({Op::kMultiply}, {operands[0], operands[1]});
  const Literal chosen = Expected({Op::kSelect}, {operands[2], product, operands[0]});
  const Formula chain{{dtype, dtype, kBool}, [](ExprPool& pool, ExprSpan x) {
                        const Expr* chosen =
                            pool.Select(x[2], pool.Apply(Op::kMultiply, {x[0], x[1]}), x[0]);
                        return pool.Apply(Op::kAdd, {chosen, x[1]});
                      }};
  OpCompiler compiler(Features::kHost, kLanes);
  CHECK_THAT(Run(compiler, chain, operands, product.type()),
             AllClose(Expected({Op::kAdd}, {chosen, operands[1]})));
}

TEST_CASE("no op calls a library, on any target") {
  const auto [triple, cpu, lanes] = GENERATE(table<std::string, std::string, int>({
      {"x86_64-linux-gnu", "x86-64-v2", 4},
      {"x86_64-linux-gnu", "x86-64-v3", 1},
      {"x86_64-linux-gnu", "x86-64-v4", 16},
      {"aarch64-linux-gnu", "generic", 4},
      {"nvptx64-nvidia-cuda", "sm_75", 1},
  }));
  std::vector<Formula> formulas;
  for (const OpCase& c : AllCases()) {
    if (VariesByTarget(c)) formulas.push_back(FormulaOf(c));
  }
  const std::string assembly = AssemblyOf(formulas, triple, cpu, lanes);
  int slow_calls = 0;
  for (const std::string_view line : absl::StrSplit(assembly, '\n')) {
    if (!absl::StartsWith(line, "\tcall") && !absl::StartsWith(line, "\tbl\t")) continue;
    // The slow forms are meant for GPUs, and so assume an FMA.
    if (cpu == "x86-64-v2" && absl::StrContains(line, "fma@")) continue;
    CAPTURE(cpu, line);
    CHECK(absl::StrContains(line, "jitc_slow_"));
    ++slow_calls;
  }
  CHECK(slow_calls == 8 * lanes);
}

}  // namespace
}  // namespace jitc

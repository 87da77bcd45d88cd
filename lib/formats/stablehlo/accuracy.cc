#include "formats/stablehlo/accuracy.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>

#include "absl/algorithm/container.h"

#include "graph/float_format.h"

namespace jitc::stablehlo {
namespace {

double Epsilon(DType real) { return std::ldexp(1.0, -MantissaBits(real)); }

// In ULP, as docs/numerics.md gives them.
double ErrorBound(std::string_view function, DType dtype) {
  if (dtype == DType::kC128) return 7;
  if (dtype == DType::kC64) return 1;
  if (function == "sqrt") return 0.5;
  return SizeOf(dtype) <= 2 ? 1 : 3;
}

// No finite result is larger, so an absolute tolerance can stand in for a relative one.
double LargestMagnitude(std::string_view function, DType dtype) {
  constexpr std::string_view kWithinOne[] = {"cosine", "logistic", "sine", "tanh"};
  constexpr std::string_view kLogarithms[] = {"log", "log2", "log_plus_one"};
  if (IsFloat(dtype) && absl::c_linear_search(kWithinOne, function)) return 1;
  if (IsFloat(dtype) && absl::c_linear_search(kLogarithms, function)) {
    return dtype == DType::kF64 ? 1074 : 149;  // Of the smallest subnormal, in base 2.
  }
  return std::numeric_limits<double>::infinity();
}

// 0 if it is absent, and NaN if it is no number.
double Tolerance(AttrDictionary accuracy, std::string_view name) {
  const MlirAttr* attr = Find(accuracy, name);
  if (attr == nullptr) return 0;
  if (const auto* integer = attr->As<int64_t>()) return static_cast<double>(*integer);
  const auto* number = attr->As<Literal>();
  const bool is_scalar = number && IsFloat(number->type().dtype) && number->type().rank() == 0;
  return is_scalar ? number->FloatAt(0) : std::numeric_limits<double>::quiet_NaN();
}

absl::StatusOr<bool> AsksForPrecision(AttrDictionary source) {
  const MlirAttr* config = Find(source, "precision_config");
  if (config == nullptr || AsIntegers(*config) == Dims()) return false;
  const auto invalid = [] {
    return InvalidArgument("precision_config must list DEFAULT, HIGH or HIGHEST for each operand");
  };
  if (config->As<AttrList>() == nullptr) return invalid();
  bool asks = false;
  for (const MlirAttr& item : *config->As<AttrList>()) {
    const auto* level = item.As<std::string_view>();
    if (!level || (*level != "DEFAULT" && *level != "HIGH" && *level != "HIGHEST"))
      return invalid();
    asks |= *level != "DEFAULT";
  }
  return asks;
}

// What an algorithm rounds a factor to.
struct Precision {
  DType storage;
  bool is_tf32 = false;
};

struct Algorithm {
  Precision lhs;
  Precision rhs;
  DType accumulation;
};

absl::StatusOr<Precision> PrecisionNamed(AttrDictionary source, std::string_view field) {
  const auto* name = FindAs<std::string_view>(source, field);
  if (name == nullptr) return InvalidArgument("a product's algorithm needs its {}", field);
  if (*name == "tf32") return Precision{DType::kF32, /*is_tf32=*/true};
  const std::optional<DType> dtype = DTypeNamed(*name);
  if (dtype && IsFloat(*dtype)) return Precision{*dtype};
  return Unimplemented("a product's algorithm with {} = {} is not supported", field, *name);
}

absl::StatusOr<Algorithm> ReadAlgorithm(AttrDictionary source) {
  JITC_ASSIGN_OR_RETURN(const Precision sum, PrecisionNamed(source, "accumulation_type"));
  bool has_components = false;
  for (const std::string_view field :
       {"lhs_component_count", "rhs_component_count", "num_primitive_operations"}) {
    const auto* count = FindAs<int64_t>(source, field);
    if (count == nullptr || *count < 1) {
      return InvalidArgument("a product's algorithm needs its {} to be positive", field);
    }
    has_components |= *count > 1;
  }
  // Splitting factors into components emulates a product in the accumulation type, less its
  // smallest terms. That product itself has them all, and is faster.
  Algorithm algorithm = {{sum.storage}, {sum.storage}, sum.storage};
  if (!has_components) {
    JITC_ASSIGN_OR_RETURN(algorithm.lhs, PrecisionNamed(source, "lhs_precision_type"));
    JITC_ASSIGN_OR_RETURN(algorithm.rhs, PrecisionNamed(source, "rhs_precision_type"));
  }
  const auto fits = [&](Precision factor) {
    return factor.storage == sum.storage || SizeOf(factor.storage) < SizeOf(sum.storage);
  };
  if (sum.is_tf32 || IsNarrow(sum.storage) || !fits(algorithm.lhs) || !fits(algorithm.rhs)) {
    return Unimplemented("a product's algorithm with accumulation_type = {} is not supported here",
                         *FindAs<std::string_view>(source, "accumulation_type"));
  }
  return algorithm;
}

Value Converted(Builder& b, Value x, DType dtype) {
  return b.ok() && x.dtype() != dtype ? b.Convert(x, dtype) : x;
}

Value RoundedReal(Builder& b, Value x, Precision precision) {
  if (precision.is_tf32 && b.ok()) {
    if (x.dtype() != DType::kF64) x = Converted(b, x, DType::kF32);
    x = b.Apply(Op::kReducePrecision, {x}, {{Attr::kExponentBits, 8}, {Attr::kMantissaBits, 10}});
  }
  return Converted(b, x, precision.storage);
}

DType ComplexHolding(DType real) { return real == DType::kF64 ? DType::kC128 : DType::kC64; }

Value Rounded(Builder& b, Value x, Precision precision) {
  if (!IsComplex(x.dtype())) return RoundedReal(b, x, precision);
  const auto part = [&](Op op) {
    return Converted(b, RoundedReal(b, b.Apply(op, {x}), precision),
                     RealType(ComplexHolding(precision.storage)));
  };
  return b.Apply(Op::kComplex, {part(Op::kReal), part(Op::kImag)});
}

Value AddByAlgorithm(Builder& b, Op op, Values operands, Attributes attrs, Algorithm algorithm) {
  const auto result = attrs.Enum<DType>(Attr::kDType);
  const bool is_complex = IsComplex(operands[0].dtype()) || IsComplex(operands[1].dtype());
  if (is_complex && !IsComplex(result)) {
    return b.Fail(InvalidArgument("complex operands cannot give {}", Name(result)));
  }
  operands[0] = Rounded(b, operands[0], algorithm.lhs);
  operands[1] = Rounded(b, operands[1], algorithm.rhs);
  const DType sum = algorithm.accumulation;
  attrs.Set({Attr::kDType, is_complex ? ComplexHolding(sum) : sum});
  // Factors that are TF32 already lose nothing on tensor cores.
  attrs.Set({Attr::kFullPrecision, !algorithm.lhs.is_tf32 || !algorithm.rhs.is_tf32});
  return Converted(b, b.Apply(op, operands, std::move(attrs)), result);
}

}  // namespace

absl::Status CheckResultAccuracy(std::string_view name, DType dtype, AttrDictionary attrs) {
  const MlirAttr* request = Find(attrs, "result_accuracy");
  if (request == nullptr) return absl::OkStatus();
  const auto invalid = [&] {
    return InvalidArgument(
        "the result_accuracy of {} needs a mode, and an atol, rtol and ulps of 0 or more", name);
  };
  const auto* accuracy = request->As<AttrDictionary>();
  if (accuracy == nullptr) return invalid();
  const double atol = Tolerance(*accuracy, "atol");
  const double rtol = Tolerance(*accuracy, "rtol");
  const double ulps = Tolerance(*accuracy, "ulps");
  const auto* given_mode = FindAs<std::string_view>(*accuracy, "mode");
  const std::string_view mode = given_mode == nullptr ? "DEFAULT" : *given_mode;
  if (!(atol >= 0 && rtol >= 0 && ulps >= 0)) return invalid();
  if (mode != "TOLERANCE") {
    if (mode != "DEFAULT" && mode != "HIGHEST") return invalid();
    // Each function has one implementation, which is therefore the most accurate.
    if (atol + rtol + ulps == 0) return absl::OkStatus();
  }
  if (!IsFloat(RealType(dtype))) return invalid();

  // StableHLO asks that error <= max(|result| * max(rtol, ulps * epsilon), atol) everywhere.
  const std::string_view function = name.substr(name.find('.') + 1);
  const double epsilon = Epsilon(RealType(dtype));
  const double bound = ErrorBound(function, dtype);
  if (std::max({rtol, ulps * epsilon, atol / LargestMagnitude(function, dtype)}) >=
      bound * epsilon) {
    return absl::OkStatus();
  }
  return Unimplemented(
      "{} cannot meet its result_accuracy of atol = {}, rtol = {}, ulps = {}: in {} its error may "
      "reach {} ULP",
      name, atol, rtol, ulps, Name(dtype), bound);
}

Value AddProduct(Builder& b, Op op, ValueSpan operands, Attributes translated,
                 AttrDictionary source) {
  for (const std::string_view config : {"block_scaling_config", "sparsity_config"}) {
    if (Find(source, config) == nullptr) continue;
    return b.Fail(Unimplemented("a product with a {} is not supported", config));
  }
  const absl::StatusOr<bool> is_precise = AsksForPrecision(source);
  if (!is_precise.ok()) return b.Fail(is_precise.status());
  // The builder reports missing operands.
  if (Find(source, "accumulation_type") == nullptr || operands.size() < 2 || !b.ok()) {
    translated.Set({Attr::kFullPrecision, *is_precise});
    return b.Apply(op, operands, std::move(translated));
  }
  const absl::StatusOr<Algorithm> algorithm = ReadAlgorithm(source);
  if (!algorithm.ok()) return b.Fail(algorithm.status());
  return AddByAlgorithm(b, op, {operands.begin(), operands.end()}, std::move(translated),
                        *algorithm);
}

}  // namespace jitc::stablehlo

// The checks that every op gets from its table row, and the helpers that rules share.
#include "graph/shape_rules/shape_rules.h"

#include <algorithm>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "fmt/ranges.h"
#include "llvm/Support/MathExtras.h"

namespace jitc {
namespace {

// "(tensor<2xf32>, tensor<i32>)"
std::string Describe(absl::Span<const TensorType> types) {
  constexpr size_t kMaxShown = 12;
  std::string text = "(";
  for (size_t i = 0; i < std::min(types.size(), kMaxShown); ++i) {
    text += (i > 0 ? ", " : "") + ToString(types[i]);
  }
  if (types.size() > kMaxShown) text += fmt::format(" and {} more", types.size() - kMaxShown);
  return text + ")";
}

// The last value of an enumeration or flag.
std::optional<int64_t> LastEnumerator(Attr key) {
  switch (key) {
    case Attr::kAlgorithm:
      return static_cast<int64_t>(RngAlgorithm::kPhilox);
    case Attr::kDirection:
      return static_cast<int64_t>(Direction::kLt);
    case Attr::kDType:
      return kDTypeCount - 1;
    case Attr::kFftType:
      return static_cast<int64_t>(FftType::kIrfft);
    case Attr::kTranspose:
      return static_cast<int64_t>(TransposeKind::kAdjoint);
    case Attr::kDerivative:
      return static_cast<int64_t>(Derivative::kJvpRule);
    case Attr::kVectors:
      return static_cast<int64_t>(Vectors::kFull);
    case Attr::kFullPrecision:
    case Attr::kLeftSide:
    case Attr::kLower:
    case Attr::kReverse:
    case Attr::kTotalOrder:
    case Attr::kUniqueIndices:
    case Attr::kUnitDiagonal:
    case Attr::kWindowReversal:
      return 1;
    default:
      return std::nullopt;
  }
}

absl::Status CheckNumbers(Attr key, DimSpan numbers) {
  const std::optional<int64_t> last = LastEnumerator(key);
  for (int64_t number : numbers) {
    JITC_REQUIRE(!last || (number >= 0 && number <= *last), "{} must be from 0 to {}, but is {}",
                 Name(key), *last, number);
    if (number > kMaxElements || number < -kMaxElements) {
      return ResourceExhausted("{} holds {}, past the limit of {} elements", Name(key), number,
                               kMaxElements);
    }
  }
  return absl::OkStatus();
}

absl::Status CheckAttribute(const OpInfo& info, const Attribute& entry) {
  constexpr std::string_view kKinds[] = {"an integer", "a list of integers", "a literal", "text"};
  JITC_REQUIRE(absl::c_linear_search(info.attributes, entry.key), "the op has no attribute {}",
               Name(entry.key));
  const size_t kind = static_cast<size_t>(KindOf(entry.key));
  JITC_REQUIRE(entry.value.index() == kind, "{} must be {}, but is {}", Name(entry.key),
               kKinds[kind], kKinds[entry.value.index()]);
  if (const auto* number = std::get_if<int64_t>(&entry.value)) {
    return CheckNumbers(entry.key, {number, 1});
  }
  if (const auto* list = std::get_if<Dims>(&entry.value)) return CheckNumbers(entry.key, *list);
  return absl::OkStatus();
}

absl::Status CheckAgainstTable(const ShapeRuleContext& c) {
  const OpInfo& info = c.info;
  JITC_REQUIRE(info.infer != nullptr, "the op is not built from operands");
  JITC_REQUIRE(info.arity == kVariadic || info.arity == c.operands.size(),
               "the number of operands must be {}, but is {}", info.arity, c.operands.size());
  JITC_REQUIRE(info.region_count == kVariadic || info.region_count == c.regions.size(),
               "the number of regions must be {}, but is {}", info.region_count, c.regions.size());
  JITC_REQUIRE(c.operands.empty() || Contains(info.dtypes, c.type(0).dtype),
               "the element type cannot be {}", Name(c.type(0).dtype));
  for (const GraphPtr& region : c.regions) {
    JITC_REQUIRE(region != nullptr, "a region is null");
    if (region->nesting_depth() >= kMaxNestingDepth) {
      return ResourceExhausted("regions and calls nest past the limit of {} levels",
                               kMaxNestingDepth);
    }
  }
  for (const Attribute& entry : c.attrs.entries()) {
    JITC_RETURN_IF_ERROR(CheckAttribute(info, entry));
  }
  return absl::OkStatus();
}

// Equal ops have equal attributes, whether or not the defaults were spelled out.
void AddEmptyDefaults(const OpInfo& info, Attributes& attrs) {
  if (attrs.entries().size() == info.attributes.size()) return;
  for (Attr key : info.attributes) {
    if (attrs.Has(key)) continue;
    if (KindOf(key) == AttrKind::kInt) attrs.Set({key, 0});
    if (KindOf(key) == AttrKind::kInts) attrs.Set({key, DimSpan()});
    if (KindOf(key) == AttrKind::kText) attrs.Set({key, std::string()});
  }
}

absl::Status Infer(ShapeRuleContext& c) {
  JITC_RETURN_IF_ERROR(CheckAgainstTable(c));
  JITC_RETURN_IF_ERROR(c.info.infer(c));
  if (!c.info.Has(kElementwise)) {
    for (const TensorType& type : c.results) JITC_RETURN_IF_ERROR(CheckType(type));
  }
  AddEmptyDefaults(c.info, c.attrs);
  return absl::OkStatus();
}

bool Matches(ValueSpan values, absl::Span<const TensorType> types) {
  return absl::c_equal(values, types, [](Value value, const TensorType& type) {
    return Compatible(value.type(), type);
  });
}

}  // namespace

absl::StatusOr<Types> InferResultTypes(Op op, ValueSpan operands, Attributes& attrs,
                                       const std::vector<GraphPtr>& regions) {
  ShapeRuleContext c{.info = Info(op), .operands = operands, .attrs = attrs, .regions = regions};
  const absl::Status status = Infer(c);
  if (status.ok()) return std::move(c.results);
  Types types;
  for (Value operand : operands) types.push_back(operand.type());
  return absl::Status(status.code(),
                      fmt::format("{}{}: {}", Name(op), operands.empty() ? "" : Describe(types),
                                  std::string(status.message())));
}

absl::Status CheckType(const TensorType& type) {
  JITC_REQUIRE(static_cast<int>(type.dtype) < kDTypeCount, "{} is not an element type",
               static_cast<int>(type.dtype));
  if (type.rank() > kMaxRank) {
    return ResourceExhausted("rank {} is past the limit of {} dimensions", type.rank(), kMaxRank);
  }
  // Zeros count as ones, so that no product of some of the dimensions overflows either.
  uint64_t count = 1;
  for (int64_t dim : type.dims) {
    JITC_REQUIRE(dim >= kUnknownDim, "{} has a negative dimension", ToString(type));
    if (dim > 0) count = llvm::SaturatingMultiply<uint64_t>(count, dim);
  }
  if (count > kMaxElements) {
    return ResourceExhausted("{} is past the limit of {} elements", ToString(type), kMaxElements);
  }
  return absl::OkStatus();
}

absl::Status ShapeRuleContext::Yield(DType dtype, Dims dims) {
  results.push_back({dtype, std::move(dims)});
  return absl::OkStatus();
}

absl::Status ShapeRuleContext::RequireAttribute(Attr key) const {
  JITC_REQUIRE(attrs.Has(key), "the attribute {} is missing", Name(key));
  return absl::OkStatus();
}

absl::Status ShapeRuleContext::RequireLength(Attr key, size_t length) const {
  JITC_REQUIRE(attrs.Ints(key).size() == length, "the length of {} must be {}, but it is [{}]",
               Name(key), length, fmt::join(attrs.Ints(key), ", "));
  return absl::OkStatus();
}

absl::Status ShapeRuleContext::DefaultList(Attr key, size_t length, int64_t fallback) {
  if (attrs.Ints(key).empty()) attrs.Set({key, Dims(length, fallback)});
  return RequireLength(key, length);
}

absl::Status ShapeRuleContext::DefaultFactors(Attr key, size_t length) {
  JITC_RETURN_IF_ERROR(DefaultList(key, length, 1));
  const Dims& factors = attrs.Ints(key);
  JITC_REQUIRE(absl::c_all_of(factors, [](int64_t factor) { return factor > 0; }),
               "{} must be positive, but are [{}]", Name(key), fmt::join(factors, ", "));
  return absl::OkStatus();
}

absl::Status ShapeRuleContext::RequireDimension(int rank) const {
  JITC_RETURN_IF_ERROR(RequireAttribute(Attr::kDimension));
  const int64_t dimension = attrs.Int(Attr::kDimension);
  JITC_REQUIRE(dimension >= 0 && dimension < rank, "dimension {} is out of range for rank {}",
               dimension, rank);
  return absl::OkStatus();
}

absl::Status ShapeRuleContext::RequireAxes(std::initializer_list<Attr> keys, int rank) const {
  absl::InlinedVector<bool, kMaxRank> seen(rank, false);
  for (Attr key : keys) {
    const Dims& axes = attrs.Ints(key);
    for (int64_t axis : axes) {
      JITC_REQUIRE(axis >= 0 && axis < rank, "axis {} in {} [{}] is out of range for rank {}", axis,
                   Name(key), fmt::join(axes, ", "), rank);
      JITC_REQUIRE(!std::exchange(seen[axis], true), "axis {} in {} [{}] is used twice", axis,
                   Name(key), fmt::join(axes, ", "));
    }
  }
  return absl::OkStatus();
}

absl::Status ShapeRuleContext::RequireScalar(int operand, DType dtype,
                                             std::string_view role) const {
  JITC_REQUIRE(operand < operands.size() && type(operand) == TensorType{dtype},
               "the {} must be a {}", role, ToString({dtype}));
  return absl::OkStatus();
}

absl::StatusOr<Dims> ShapeRuleContext::CommonShape(ValueSpan values, std::string_view role) {
  JITC_REQUIRE(!values.empty(), "the op needs {}", role);
  Dims dims = values[0].dims();
  for (Value value : values.subspan(1)) {
    if (value.dims() == dims) continue;
    JITC_REQUIRE(Compatible(dims, value.dims()), "the {} must have the same shape", role);
    dims = Refine(dims, value.dims());
  }
  return dims;
}

Dims Refine(DimSpan a, DimSpan b) {
  Dims refined(a.size());
  for (size_t i = 0; i < a.size(); ++i) refined[i] = Refine(a[i], b[i]);
  return refined;
}

absl::StatusOr<int64_t> PaddedSize(int64_t size, int64_t dilation, int64_t padding,
                                   bool may_vanish) {
  if (size == kUnknownDim) return kUnknownDim;
  const uint64_t dilated =
      size == 0 ? 0 : llvm::SaturatingMultiplyAdd<uint64_t>(size - 1, dilation, 1);
  if (dilated > kMaxElements || static_cast<int64_t>(dilated) + padding > kMaxElements) {
    return ResourceExhausted("a padded or dilated dimension is past the limit of {} elements",
                             kMaxElements);
  }
  const int64_t padded = static_cast<int64_t>(dilated) + padding;
  JITC_REQUIRE(padded >= 0 || may_vanish, "the padding leaves a dimension of size {}", padded);
  return std::max<int64_t>(padded, 0);
}

absl::Status RequireSignature(const ShapeRuleContext& c, int index, std::string_view role,
                              absl::Span<const TensorType> parameters,
                              absl::Span<const TensorType> results) {
  const Graph& region = *c.regions[index];
  JITC_REQUIRE(Matches(region.parameters(), parameters), "the {} must take {}, but takes {}", role,
               Describe(parameters), Describe(region.parameter_types()));
  JITC_REQUIRE(Matches(region.results(), results), "the {} must return {}, but returns {}", role,
               Describe(results), Describe(region.result_types()));
  return absl::OkStatus();
}

}  // namespace jitc

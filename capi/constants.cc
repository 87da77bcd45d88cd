#include "capi/constants.h"

#include <utility>

namespace jitc::capi {
namespace {

template <typename T>
using Row = std::pair<int32_t, T>;

constexpr Row<DType> kDTypes[] = {
    {JITC_BOOL, DType::kBool},
    {JITC_I8, DType::kI8},
    {JITC_I16, DType::kI16},
    {JITC_I32, DType::kI32},
    {JITC_I64, DType::kI64},
    {JITC_U8, DType::kU8},
    {JITC_U16, DType::kU16},
    {JITC_U32, DType::kU32},
    {JITC_U64, DType::kU64},
    {JITC_F16, DType::kF16},
    {JITC_BF16, DType::kBF16},
    {JITC_F32, DType::kF32},
    {JITC_F64, DType::kF64},
    {JITC_C64, DType::kC64},
    {JITC_C128, DType::kC128},
    {JITC_F8E3M4, DType::kF8E3M4},
    {JITC_F8E4M3, DType::kF8E4M3},
    {JITC_F8E4M3B11FNUZ, DType::kF8E4M3B11FNUZ},
    {JITC_F8E4M3FN, DType::kF8E4M3FN},
    {JITC_F8E4M3FNUZ, DType::kF8E4M3FNUZ},
    {JITC_F8E5M2, DType::kF8E5M2},
    {JITC_F8E5M2FNUZ, DType::kF8E5M2FNUZ},
    {JITC_F8E8M0FNU, DType::kF8E8M0FNU},
    {JITC_F4E2M1FN, DType::kF4E2M1FN},
    {JITC_I4, DType::kI4},
    {JITC_U4, DType::kU4},
    {JITC_I2, DType::kI2},
    {JITC_U2, DType::kU2},
};

constexpr Row<Op> kUnaryOps[] = {
    {JITC_OP_ABS, Op::kAbs},
    {JITC_OP_ACOS, Op::kAcos},
    {JITC_OP_ACOSH, Op::kAcosh},
    {JITC_OP_ASIN, Op::kAsin},
    {JITC_OP_ASINH, Op::kAsinh},
    {JITC_OP_ATAN, Op::kAtan},
    {JITC_OP_ATANH, Op::kAtanh},
    {JITC_OP_BESSEL_I1E, Op::kBesselI1e},
    {JITC_OP_CBRT, Op::kCbrt},
    {JITC_OP_CEIL, Op::kCeil},
    {JITC_OP_CONJ, Op::kConj},
    {JITC_OP_COS, Op::kCosine},
    {JITC_OP_COSH, Op::kCosh},
    {JITC_OP_COUNT_LEADING_ZEROS, Op::kCountLeadingZeros},
    {JITC_OP_DIGAMMA, Op::kDigamma},
    {JITC_OP_ERF, Op::kErf},
    {JITC_OP_ERFC, Op::kErfc},
    {JITC_OP_ERFC_INV, Op::kErfcInv},
    {JITC_OP_ERF_INV, Op::kErfInv},
    {JITC_OP_EXP, Op::kExponential},
    {JITC_OP_EXP2, Op::kExp2},
    {JITC_OP_EXPM1, Op::kExponentialMinusOne},
    {JITC_OP_FLOOR, Op::kFloor},
    {JITC_OP_IMAG, Op::kImag},
    {JITC_OP_IS_FINITE, Op::kIsFinite},
    {JITC_OP_IS_INF, Op::kIsInf},
    {JITC_OP_IS_NEG_INF, Op::kIsNegInf},
    {JITC_OP_IS_POS_INF, Op::kIsPosInf},
    {JITC_OP_LGAMMA, Op::kLgamma},
    {JITC_OP_LOG, Op::kLog},
    {JITC_OP_LOG1P, Op::kLogPlusOne},
    {JITC_OP_LOG2, Op::kLog2},
    {JITC_OP_LOGISTIC, Op::kLogistic},
    {JITC_OP_NEGATE, Op::kNegate},
    {JITC_OP_NOT, Op::kNot},
    {JITC_OP_POPCOUNT, Op::kPopcnt},
    {JITC_OP_REAL, Op::kReal},
    {JITC_OP_ROUND, Op::kRoundNearestAfz},
    {JITC_OP_ROUND_EVEN, Op::kRoundNearestEven},
    {JITC_OP_RSQRT, Op::kRsqrt},
    {JITC_OP_SIGN, Op::kSign},
    {JITC_OP_SIN, Op::kSine},
    {JITC_OP_SINH, Op::kSinh},
    {JITC_OP_SQRT, Op::kSqrt},
    {JITC_OP_SQUARE, Op::kSquare},
    {JITC_OP_TAN, Op::kTan},
    {JITC_OP_TANH, Op::kTanh},
};

constexpr Row<Op> kBinaryOps[] = {
    {JITC_OP_ADD, Op::kAdd},
    {JITC_OP_AND, Op::kAnd},
    {JITC_OP_ATAN2, Op::kAtan2},
    {JITC_OP_COMPLEX, Op::kComplex},
    {JITC_OP_DIVIDE, Op::kDivide},
    {JITC_OP_HYPOT, Op::kHypot},
    {JITC_OP_MAXIMUM, Op::kMaximum},
    {JITC_OP_MINIMUM, Op::kMinimum},
    {JITC_OP_MULTIPLY, Op::kMultiply},
    {JITC_OP_NEXT_AFTER, Op::kNextAfter},
    {JITC_OP_OR, Op::kOr},
    {JITC_OP_POLYGAMMA, Op::kPolygamma},
    {JITC_OP_POWER, Op::kPower},
    {JITC_OP_REMAINDER, Op::kRemainder},
    {JITC_OP_SHIFT_LEFT, Op::kShiftLeft},
    {JITC_OP_SHIFT_RIGHT_ARITHMETIC, Op::kShiftRightArithmetic},
    {JITC_OP_SHIFT_RIGHT_LOGICAL, Op::kShiftRightLogical},
    {JITC_OP_SUBTRACT, Op::kSubtract},
    {JITC_OP_XOR, Op::kXor},
    {JITC_OP_ZETA, Op::kZeta},
};

constexpr Row<Attr> kIntAttributes[] = {
    {JITC_ATTR_ALGORITHM, Attr::kAlgorithm},
    {JITC_ATTR_BATCH_GROUPS, Attr::kBatchGroups},
    {JITC_ATTR_DIMENSION, Attr::kDimension},
    {JITC_ATTR_DIRECTION, Attr::kDirection},
    {JITC_ATTR_DTYPE, Attr::kDType},
    {JITC_ATTR_EXPONENT_BITS, Attr::kExponentBits},
    {JITC_ATTR_FEATURE_GROUPS, Attr::kFeatureGroups},
    {JITC_ATTR_FFT_TYPE, Attr::kFftType},
    {JITC_ATTR_FULL_PRECISION, Attr::kFullPrecision},
    {JITC_ATTR_INDEX_VECTOR_DIM, Attr::kIndexVectorDim},
    {JITC_ATTR_K, Attr::kK},
    {JITC_ATTR_LEFT_SIDE, Attr::kLeftSide},
    {JITC_ATTR_LOWER, Attr::kLower},
    {JITC_ATTR_MANTISSA_BITS, Attr::kMantissaBits},
    {JITC_ATTR_REVERSE, Attr::kReverse},
    {JITC_ATTR_TOTAL_ORDER, Attr::kTotalOrder},
    {JITC_ATTR_TRANSPOSE, Attr::kTranspose},
    {JITC_ATTR_UNIQUE_INDICES, Attr::kUniqueIndices},
    {JITC_ATTR_UNIT_DIAGONAL, Attr::kUnitDiagonal},
};

constexpr Row<Attr> kListAttributes[] = {
    {JITC_ATTR_BASE_DILATIONS, Attr::kBaseDilations},
    {JITC_ATTR_COLLAPSED_DIMS, Attr::kCollapsedDims},
    {JITC_ATTR_DIMENSIONS, Attr::kDimensions},
    {JITC_ATTR_INDEX_MAP, Attr::kIndexMap},
    {JITC_ATTR_INDICES_BATCHING_DIMS, Attr::kIndicesBatchingDims},
    {JITC_ATTR_INPUT_LAYOUT, Attr::kInputLayout},
    {JITC_ATTR_KERNEL_LAYOUT, Attr::kKernelLayout},
    {JITC_ATTR_LHS_BATCHING, Attr::kLhsBatching},
    {JITC_ATTR_LHS_CONTRACTING, Attr::kLhsContracting},
    {JITC_ATTR_LIMITS, Attr::kLimits},
    {JITC_ATTR_OPERAND_BATCHING_DIMS, Attr::kOperandBatchingDims},
    {JITC_ATTR_OUTPUT_LAYOUT, Attr::kOutputLayout},
    {JITC_ATTR_PADDING_HIGH, Attr::kPaddingHigh},
    {JITC_ATTR_PADDING_INTERIOR, Attr::kPaddingInterior},
    {JITC_ATTR_PADDING_LOW, Attr::kPaddingLow},
    {JITC_ATTR_RHS_BATCHING, Attr::kRhsBatching},
    {JITC_ATTR_RHS_CONTRACTING, Attr::kRhsContracting},
    {JITC_ATTR_SHAPE, Attr::kShape},
    {JITC_ATTR_SIZES, Attr::kSizes},
    {JITC_ATTR_STARTS, Attr::kStarts},
    {JITC_ATTR_STRIDES, Attr::kStrides},
    {JITC_ATTR_WINDOW_DILATIONS, Attr::kWindowDilations},
    {JITC_ATTR_WINDOW_DIMS, Attr::kWindowDims},
    {JITC_ATTR_WINDOW_REVERSAL, Attr::kWindowReversal},
};

constexpr Row<Direction> kComparisons[] = {
    {JITC_EQ, Direction::kEq}, {JITC_NE, Direction::kNe}, {JITC_GE, Direction::kGe},
    {JITC_GT, Direction::kGt}, {JITC_LE, Direction::kLe}, {JITC_LT, Direction::kLt},
};

constexpr Row<FftType> kFftTypes[] = {
    {JITC_FFT, FftType::kFft},
    {JITC_IFFT, FftType::kIfft},
    {JITC_RFFT, FftType::kRfft},
    {JITC_IRFFT, FftType::kIrfft},
};

constexpr Row<RngAlgorithm> kRngAlgorithms[] = {
    {JITC_RNG_DEFAULT, RngAlgorithm::kDefault},
    {JITC_RNG_THREE_FRY, RngAlgorithm::kThreeFry},
    {JITC_RNG_PHILOX, RngAlgorithm::kPhilox},
};

constexpr Row<TransposeKind> kTransposes[] = {
    {JITC_NO_TRANSPOSE, TransposeKind::kNone},
    {JITC_TRANSPOSE, TransposeKind::kTranspose},
    {JITC_ADJOINT, TransposeKind::kAdjoint},
};

constexpr Row<Stage> kStages[] = {
    {JITC_STAGE_INPUT, Stage::kInput},
    {JITC_STAGE_GRAPH, Stage::kGraph},
    {JITC_STAGE_OPTIMIZED, Stage::kOptimized},
    {JITC_STAGE_KERNELS, Stage::kKernels},
    {JITC_STAGE_LLVM, Stage::kLlvm},
    {JITC_STAGE_LLVM_OPTIMIZED, Stage::kLlvmOptimized},
    {JITC_STAGE_ASM, Stage::kAsm},
    {JITC_STAGE_PTX, Stage::kPtx},
};

constexpr Row<Format> kFormats[] = {
    {JITC_FORMAT_TEXT, Format::kText},
    {JITC_FORMAT_BYTECODE, Format::kBytecode},
    {JITC_FORMAT_JSON, Format::kJson},
    {JITC_FORMAT_DOT, Format::kDot},
};

template <typename T, size_t kSize>
std::optional<T> Find(const Row<T> (&table)[kSize], int64_t constant) {
  for (const auto& [key, meaning] : table) {
    if (key == constant) return meaning;
  }
  return std::nullopt;
}

template <typename T, size_t kSize>
absl::StatusOr<T> Find(const Row<T> (&table)[kSize], int64_t constant, std::string_view kind) {
  if (const std::optional<T> meaning = Find(table, constant)) return *meaning;
  return InvalidArgument("{} is not {}", constant, kind);
}

template <typename T>
absl::StatusOr<Attribute> EnumAttribute(Attr key, const absl::StatusOr<T>& value) {
  if (!value.ok()) return value.status();
  return Attribute(key, *value);
}

}  // namespace

std::optional<DType> FindDType(int64_t dtype) { return Find(kDTypes, dtype); }

absl::StatusOr<DType> ToDType(int64_t dtype) { return Find(kDTypes, dtype, "a jitc_dtype"); }

jitc_dtype FromDType(DType dtype) {
  for (const auto& [key, meaning] : kDTypes) {
    if (meaning == dtype) return key;
  }
  return 0;
}

absl::StatusOr<Op> ToUnaryOp(jitc_unary_op op) { return Find(kUnaryOps, op, "a jitc_unary_op"); }

absl::StatusOr<Op> ToBinaryOp(jitc_binary_op op) {
  return Find(kBinaryOps, op, "a jitc_binary_op");
}

absl::StatusOr<Stage> ToStage(jitc_stage stage) { return Find(kStages, stage, "a jitc_stage"); }

absl::StatusOr<Format> ToFormat(jitc_format format) {
  return Find(kFormats, format, "a jitc_format");
}

absl::StatusOr<Attr> ToListAttr(jitc_attribute key) {
  return Find(kListAttributes, key, "an attribute that holds a list");
}

absl::StatusOr<Attribute> ToIntAttribute(jitc_attribute key, int64_t value) {
  JITC_ASSIGN_OR_RETURN(const Attr attr,
                        Find(kIntAttributes, key, "an attribute that holds an integer"));
  switch (attr) {
    case Attr::kAlgorithm:
      return EnumAttribute(attr, Find(kRngAlgorithms, value, "a jitc_rng_algorithm"));
    case Attr::kDirection:
      return EnumAttribute(attr, Find(kComparisons, value, "a jitc_comparison"));
    case Attr::kDType:
      return EnumAttribute(attr, ToDType(value));
    case Attr::kFftType:
      return EnumAttribute(attr, Find(kFftTypes, value, "a jitc_fft_type"));
    case Attr::kTranspose:
      return EnumAttribute(attr, Find(kTransposes, value, "a jitc_transpose"));
    default:
      return Attribute(attr, value);
  }
}

}  // namespace jitc::capi

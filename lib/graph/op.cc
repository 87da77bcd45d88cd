#include "graph/op.h"

#include <array>
#include <iterator>

#include "absl/container/flat_hash_map.h"

#include "graph/shape_rules/shape_rules.h"

namespace jitc {
namespace {

using enum Attr;

constexpr DTypeSet Only(DType dtype) { return DTypeSet{1} << static_cast<int>(dtype); }
constexpr DTypeSet Range(DType first, DType last) { return 2 * Only(last) - Only(first); }

constexpr DTypeSet kIntegers = Range(DType::kI8, DType::kU64);
constexpr DTypeSet kFloats = Range(DType::kF16, DType::kF64);
constexpr DTypeSet kComplexes = Range(DType::kC64, DType::kC128);
constexpr DTypeSet kComplexParts = Range(DType::kF32, DType::kF64);
constexpr DTypeSet kBits = Only(DType::kBool) | kIntegers;
constexpr DTypeSet kReals = kBits | kFloats;
constexpr DTypeSet kInexact = kFloats | kComplexes;
constexpr DTypeSet kSignedNumbers = Range(DType::kI8, DType::kI64) | kInexact;
constexpr DTypeSet kNumbers = kIntegers | kInexact;
constexpr DTypeSet kAnyDType = kReals | kComplexes;

template <Attr... kKeys>
constexpr Attr kList[sizeof...(kKeys)] = {kKeys...};
template <Attr... kMore>
constexpr auto& kIndexingAnd = kList<kWindowDims, kCollapsedDims, kOperandBatchingDims,
                                     kIndicesBatchingDims, kIndexMap, kIndexVectorDim, kMore...>;
template <Attr... kMore>
constexpr auto& kConvolutionAnd =
    kList<kDType, kFullPrecision, kStrides, kBaseDilations, kWindowDilations, kWindowReversal,
          kInputLayout, kKernelLayout, kOutputLayout, kFeatureGroups, kBatchGroups, kMore...>;

// clang-format off
constexpr OpInfo kOpTable[] = {
    // Sources.
    {.op = Op::kParameter, .name = "parameter", .dialect = "jitc", .dtypes = kAnyDType, .cost = 0},
    {.op = Op::kConstant, .name = "constant", .dtypes = kAnyDType, .cost = 0,
     .attributes = kList<kValue>, .infer = InferConstant},
    {.op = Op::kIota, .name = "iota", .dtypes = kNumbers,
     .attributes = kList<kShape, kDType, kDimension>, .infer = InferIota},

    // Elementwise, one operand.
    {.op = Op::kAbs, .name = "abs", .arity = 1, .traits = kElementwise, .dtypes = kSignedNumbers,
     .infer = InferRealType},
    {.op = Op::kCbrt, .name = "cbrt", .arity = 1, .traits = kElementwise, .dtypes = kInexact,
     .cost = 30, .infer = InferSameType},
    {.op = Op::kCeil, .name = "ceil", .arity = 1, .traits = kElementwise, .dtypes = kFloats,
     .infer = InferSameType},
    {.op = Op::kCosine, .name = "cosine", .arity = 1, .traits = kElementwise, .dtypes = kInexact,
     .cost = 25, .infer = InferSameType},
    {.op = Op::kCountLeadingZeros, .name = "count_leading_zeros", .arity = 1,
     .traits = kElementwise, .dtypes = kIntegers, .cost = 2, .infer = InferSameType},
    {.op = Op::kExponential, .name = "exponential", .arity = 1, .traits = kElementwise,
     .dtypes = kInexact, .cost = 15, .infer = InferSameType},
    {.op = Op::kExponentialMinusOne, .name = "exponential_minus_one", .arity = 1,
     .traits = kElementwise, .dtypes = kInexact, .cost = 20, .infer = InferSameType},
    {.op = Op::kFloor, .name = "floor", .arity = 1, .traits = kElementwise, .dtypes = kFloats,
     .infer = InferSameType},
    {.op = Op::kImag, .name = "imag", .arity = 1, .traits = kElementwise | kDecomposed,
     .dtypes = kInexact, .infer = InferRealType},
    {.op = Op::kIsFinite, .name = "is_finite", .arity = 1, .traits = kElementwise,
     .dtypes = kFloats, .infer = InferPredicate},
    {.op = Op::kLog, .name = "log", .arity = 1, .traits = kElementwise, .dtypes = kInexact,
     .cost = 20, .infer = InferSameType},
    {.op = Op::kLogPlusOne, .name = "log_plus_one", .arity = 1, .traits = kElementwise,
     .dtypes = kInexact, .cost = 25, .infer = InferSameType},
    {.op = Op::kLogistic, .name = "logistic", .arity = 1, .traits = kElementwise,
     .dtypes = kInexact, .cost = 22, .infer = InferSameType},
    {.op = Op::kNegate, .name = "negate", .arity = 1, .traits = kElementwise, .dtypes = kNumbers,
     .infer = InferSameType},
    {.op = Op::kNot, .name = "not", .arity = 1, .traits = kElementwise, .dtypes = kBits,
     .infer = InferSameType},
    {.op = Op::kPopcnt, .name = "popcnt", .arity = 1, .traits = kElementwise, .dtypes = kIntegers,
     .cost = 2, .infer = InferSameType},
    {.op = Op::kReal, .name = "real", .arity = 1, .traits = kElementwise | kDecomposed,
     .dtypes = kInexact, .infer = InferRealType},
    {.op = Op::kRoundNearestAfz, .name = "round_nearest_afz", .arity = 1, .traits = kElementwise,
     .dtypes = kFloats, .cost = 3, .infer = InferSameType},
    {.op = Op::kRoundNearestEven, .name = "round_nearest_even", .arity = 1, .traits = kElementwise,
     .dtypes = kFloats, .infer = InferSameType},
    {.op = Op::kRsqrt, .name = "rsqrt", .arity = 1, .traits = kElementwise, .dtypes = kInexact,
     .cost = 10, .infer = InferSameType},
    {.op = Op::kSign, .name = "sign", .arity = 1, .traits = kElementwise, .dtypes = kSignedNumbers,
     .cost = 3, .infer = InferSameType},
    {.op = Op::kSine, .name = "sine", .arity = 1, .traits = kElementwise, .dtypes = kInexact,
     .cost = 25, .infer = InferSameType},
    {.op = Op::kSqrt, .name = "sqrt", .arity = 1, .traits = kElementwise, .dtypes = kInexact,
     .cost = 5, .infer = InferSameType},
    {.op = Op::kTan, .name = "tan", .arity = 1, .traits = kElementwise, .dtypes = kInexact,
     .cost = 35, .infer = InferSameType},
    {.op = Op::kTanh, .name = "tanh", .arity = 1, .traits = kElementwise, .dtypes = kInexact,
     .cost = 20, .infer = InferSameType},
    {.op = Op::kConvert, .name = "convert", .arity = 1, .traits = kElementwise, .dtypes = kAnyDType,
     .attributes = kList<kDType>, .infer = InferConvert},
    {.op = Op::kBitcastConvert, .name = "bitcast_convert", .arity = 1, .traits = kElementwise,
     .dtypes = kAnyDType, .cost = 0, .attributes = kList<kDType>, .infer = InferBitcastConvert},
    {.op = Op::kReducePrecision, .name = "reduce_precision", .arity = 1, .traits = kElementwise,
     .dtypes = kFloats, .cost = 8, .attributes = kList<kExponentBits, kMantissaBits>,
     .infer = InferReducePrecision},

    // Elementwise, from CHLO.
    {.op = Op::kAcos, .name = "acos", .dialect = "chlo", .arity = 1, .traits = kElementwise,
     .dtypes = kInexact, .cost = 25, .infer = InferSameType},
    {.op = Op::kAcosh, .name = "acosh", .dialect = "chlo", .arity = 1, .traits = kElementwise,
     .dtypes = kInexact, .cost = 35, .infer = InferSameType},
    {.op = Op::kAsin, .name = "asin", .dialect = "chlo", .arity = 1, .traits = kElementwise,
     .dtypes = kInexact, .cost = 25, .infer = InferSameType},
    {.op = Op::kAsinh, .name = "asinh", .dialect = "chlo", .arity = 1, .traits = kElementwise,
     .dtypes = kInexact, .cost = 35, .infer = InferSameType},
    {.op = Op::kAtan, .name = "atan", .dialect = "chlo", .arity = 1, .traits = kElementwise,
     .dtypes = kInexact, .cost = 25, .infer = InferSameType},
    {.op = Op::kAtanh, .name = "atanh", .dialect = "chlo", .arity = 1, .traits = kElementwise,
     .dtypes = kInexact, .cost = 35, .infer = InferSameType},
    {.op = Op::kBesselI1e, .name = "bessel_i1e", .dialect = "chlo", .arity = 1,
     .traits = kElementwise | kDecomposed, .dtypes = kFloats, .cost = 50, .infer = InferSameType},
    {.op = Op::kConj, .name = "conj", .dialect = "chlo", .arity = 1,
     .traits = kElementwise | kDecomposed, .dtypes = kInexact, .infer = InferSameType},
    {.op = Op::kCosh, .name = "cosh", .dialect = "chlo", .arity = 1, .traits = kElementwise,
     .dtypes = kInexact, .cost = 25, .infer = InferSameType},
    {.op = Op::kDigamma, .name = "digamma", .dialect = "chlo", .arity = 1,
     .traits = kElementwise | kDecomposed, .dtypes = kFloats, .cost = 100, .infer = InferSameType},
    {.op = Op::kErf, .name = "erf", .dialect = "chlo", .arity = 1, .traits = kElementwise,
     .dtypes = kFloats, .cost = 25, .infer = InferSameType},
    {.op = Op::kErfc, .name = "erfc", .dialect = "chlo", .arity = 1, .traits = kElementwise,
     .dtypes = kFloats, .cost = 40, .infer = InferSameType},
    {.op = Op::kErfInv, .name = "erf_inv", .dialect = "chlo", .arity = 1, .traits = kElementwise,
     .dtypes = kFloats, .cost = 45, .infer = InferSameType},
    {.op = Op::kIsInf, .name = "is_inf", .dialect = "chlo", .arity = 1,
     .traits = kElementwise | kDecomposed, .dtypes = kFloats, .infer = InferPredicate},
    {.op = Op::kIsNegInf, .name = "is_neg_inf", .dialect = "chlo", .arity = 1,
     .traits = kElementwise | kDecomposed, .dtypes = kFloats, .infer = InferPredicate},
    {.op = Op::kIsPosInf, .name = "is_pos_inf", .dialect = "chlo", .arity = 1,
     .traits = kElementwise | kDecomposed, .dtypes = kFloats, .infer = InferPredicate},
    {.op = Op::kLgamma, .name = "lgamma", .dialect = "chlo", .arity = 1,
     .traits = kElementwise | kDecomposed, .dtypes = kFloats, .cost = 100, .infer = InferSameType},
    {.op = Op::kSinh, .name = "sinh", .dialect = "chlo", .arity = 1, .traits = kElementwise,
     .dtypes = kInexact, .cost = 30, .infer = InferSameType},
    {.op = Op::kSquare, .name = "square", .dialect = "chlo", .arity = 1,
     .traits = kElementwise | kDecomposed, .dtypes = kNumbers, .infer = InferSameType},
    {.op = Op::kNextAfter, .name = "next_after", .dialect = "chlo", .arity = 2,
     .traits = kElementwise | kDecomposed, .dtypes = kFloats, .cost = 10, .infer = InferSameType},
    {.op = Op::kPolygamma, .name = "polygamma", .dialect = "chlo", .arity = 2,
     .traits = kElementwise | kDecomposed, .dtypes = kFloats, .cost = 500, .infer = InferSameType},
    {.op = Op::kZeta, .name = "zeta", .dialect = "chlo", .arity = 2,
     .traits = kElementwise | kDecomposed, .dtypes = kFloats, .cost = 400, .infer = InferSameType},

    // Elementwise, two operands.
    {.op = Op::kAdd, .name = "add", .arity = 2, .traits = kElementwise | kCommutative,
     .dtypes = kAnyDType, .infer = InferSameType},
    {.op = Op::kAnd, .name = "and", .arity = 2, .traits = kElementwise | kCommutative,
     .dtypes = kBits, .infer = InferSameType},
    {.op = Op::kAtan2, .name = "atan2", .arity = 2, .traits = kElementwise, .dtypes = kInexact,
     .cost = 35, .infer = InferSameType},
    {.op = Op::kComplex, .name = "complex", .arity = 2, .traits = kElementwise | kDecomposed,
     .dtypes = kComplexParts, .infer = InferComplex},
    {.op = Op::kDivide, .name = "divide", .arity = 2, .traits = kElementwise, .dtypes = kNumbers,
     .cost = 5, .infer = InferSameType},
    {.op = Op::kMaximum, .name = "maximum", .arity = 2, .traits = kElementwise | kCommutative,
     .dtypes = kAnyDType, .infer = InferSameType},
    {.op = Op::kMinimum, .name = "minimum", .arity = 2, .traits = kElementwise | kCommutative,
     .dtypes = kAnyDType, .infer = InferSameType},
    {.op = Op::kMultiply, .name = "multiply", .arity = 2, .traits = kElementwise | kCommutative,
     .dtypes = kAnyDType, .infer = InferSameType},
    {.op = Op::kOr, .name = "or", .arity = 2, .traits = kElementwise | kCommutative,
     .dtypes = kBits, .infer = InferSameType},
    {.op = Op::kPower, .name = "power", .arity = 2, .traits = kElementwise, .dtypes = kNumbers,
     .cost = 50, .infer = InferSameType},
    {.op = Op::kRemainder, .name = "remainder", .arity = 2, .traits = kElementwise,
     .dtypes = kNumbers, .cost = 30, .infer = InferSameType},
    {.op = Op::kShiftLeft, .name = "shift_left", .arity = 2, .traits = kElementwise,
     .dtypes = kIntegers, .infer = InferSameType},
    {.op = Op::kShiftRightArithmetic, .name = "shift_right_arithmetic", .arity = 2,
     .traits = kElementwise, .dtypes = kIntegers, .infer = InferSameType},
    {.op = Op::kShiftRightLogical, .name = "shift_right_logical", .arity = 2,
     .traits = kElementwise, .dtypes = kIntegers, .infer = InferSameType},
    {.op = Op::kSubtract, .name = "subtract", .arity = 2, .traits = kElementwise,
     .dtypes = kNumbers, .infer = InferSameType},
    {.op = Op::kXor, .name = "xor", .arity = 2, .traits = kElementwise | kCommutative,
     .dtypes = kBits, .infer = InferSameType},
    {.op = Op::kCompare, .name = "compare", .arity = 2, .traits = kElementwise, .dtypes = kAnyDType,
     .attributes = kList<kDirection, kTotalOrder>, .infer = InferCompare},

    // Elementwise, three operands.
    {.op = Op::kClamp, .name = "clamp", .arity = 3, .traits = kElementwise | kDecomposed,
     .dtypes = kAnyDType, .cost = 2, .infer = InferSameType},
    {.op = Op::kSelect, .name = "select", .arity = 3, .traits = kElementwise, .dtypes = kAnyDType,
     .infer = InferSelect},

    // Elementwise ops that StableHLO lacks, or gained only lately.
    {.op = Op::kErfcInv, .name = "erfc_inv", .dialect = "jitc", .arity = 1, .traits = kElementwise,
     .dtypes = kFloats, .cost = 60, .infer = InferSameType},
    {.op = Op::kExp2, .name = "exp2", .dialect = "jitc", .arity = 1, .traits = kElementwise,
     .dtypes = kInexact, .cost = 15, .infer = InferSameType},
    {.op = Op::kHypot, .name = "hypot", .dialect = "jitc", .arity = 2,
     .traits = kElementwise | kCommutative, .dtypes = kFloats, .cost = 15, .infer = InferSameType},
    {.op = Op::kLog2, .name = "log2", .dialect = "jitc", .arity = 1, .traits = kElementwise,
     .dtypes = kInexact, .cost = 20, .infer = InferSameType},
    {.op = Op::kFma, .name = "fma", .dialect = "jitc", .arity = 3, .traits = kElementwise,
     .dtypes = kFloats, .infer = InferSameType},
    {.op = Op::kMulAdd, .name = "mul_add", .dialect = "jitc", .arity = 3, .traits = kElementwise,
     .dtypes = kFloats, .infer = InferSameType},

    // Data movement.
    {.op = Op::kBroadcastInDim, .name = "broadcast_in_dim", .arity = 1, .traits = kDataMovement,
     .dtypes = kAnyDType, .cost = 0, .attributes = kList<kShape, kDimensions>,
     .infer = InferBroadcastInDim},
    {.op = Op::kConcatenate, .name = "concatenate", .arity = kVariadic, .traits = kDataMovement,
     .dtypes = kAnyDType, .attributes = kList<kDimension>, .infer = InferConcatenate},
    {.op = Op::kDynamicSlice, .name = "dynamic_slice", .arity = kVariadic, .traits = kDataMovement,
     .dtypes = kAnyDType, .attributes = kList<kSizes>, .infer = InferDynamicSlice},
    {.op = Op::kDynamicUpdateSlice, .name = "dynamic_update_slice", .arity = kVariadic,
     .traits = kDataMovement, .dtypes = kAnyDType, .infer = InferDynamicUpdateSlice},
    {.op = Op::kGather, .name = "gather", .arity = 2, .traits = kDataMovement, .dtypes = kAnyDType,
     .cost = 4, .attributes = kIndexingAnd<kSizes>, .infer = InferGather},
    {.op = Op::kPad, .name = "pad", .arity = 2, .traits = kDataMovement, .dtypes = kAnyDType,
     .attributes = kList<kPaddingLow, kPaddingHigh, kPaddingInterior>, .infer = InferPad},
    {.op = Op::kReshape, .name = "reshape", .arity = 1, .traits = kDataMovement,
     .dtypes = kAnyDType, .cost = 0, .attributes = kList<kShape>, .infer = InferReshape},
    {.op = Op::kReverse, .name = "reverse", .arity = 1, .traits = kDataMovement,
     .dtypes = kAnyDType, .cost = 0, .attributes = kList<kDimensions>, .infer = InferReverse},
    {.op = Op::kSlice, .name = "slice", .arity = 1, .traits = kDataMovement, .dtypes = kAnyDType,
     .cost = 0, .attributes = kList<kStarts, kLimits, kStrides>, .infer = InferSlice},
    {.op = Op::kTranspose, .name = "transpose", .arity = 1, .traits = kDataMovement,
     .dtypes = kAnyDType, .cost = 0, .attributes = kList<kDimensions>, .infer = InferTranspose},

    // Ops that combine elements.
    {.op = Op::kReduce, .name = "reduce", .arity = kVariadic, .region_count = 1,
     .dtypes = kAnyDType, .attributes = kList<kDimensions>, .infer = InferReduce},
    {.op = Op::kReduceWindow, .name = "reduce_window", .arity = kVariadic, .region_count = 1,
     .dtypes = kAnyDType,
     .attributes = kList<kSizes, kStrides, kBaseDilations, kWindowDilations, kPaddingLow, kPaddingHigh>,
     .infer = InferReduceWindow},
    {.op = Op::kScan, .name = "scan", .dialect = "jitc", .arity = kVariadic, .region_count = 1,
     .dtypes = kAnyDType, .attributes = kList<kDimension, kReverse>, .infer = InferScan},
    {.op = Op::kScatter, .name = "scatter", .arity = kVariadic, .region_count = 1,
     .dtypes = kAnyDType, .attributes = kIndexingAnd<kUniqueIndices>, .infer = InferScatter},
    {.op = Op::kSelectAndScatter, .name = "select_and_scatter", .arity = 3, .region_count = 2,
     .traits = kDecomposed, .dtypes = kAnyDType,
     .attributes = kList<kSizes, kStrides, kPaddingLow, kPaddingHigh>,
     .infer = InferSelectAndScatter},
    {.op = Op::kSort, .name = "sort", .arity = kVariadic, .region_count = 1, .dtypes = kAnyDType,
     .attributes = kList<kDimension>, .infer = InferSort},
    {.op = Op::kTopK, .name = "top_k", .dialect = "chlo", .arity = 1, .dtypes = kReals,
     .attributes = kList<kK>, .infer = InferTopK},
    {.op = Op::kDotGeneral, .name = "dot_general", .arity = 2, .dtypes = kAnyDType,
     .attributes = kList<kDType, kFullPrecision, kLhsBatching, kRhsBatching, kLhsContracting,
                         kRhsContracting>,
     .infer = InferDotGeneral},
    {.op = Op::kConvolution, .name = "convolution", .arity = 2, .dtypes = kAnyDType,
     .attributes = kConvolutionAnd<kPaddingLow, kPaddingHigh>, .infer = InferConvolution},

    // Linear algebra.
    {.op = Op::kCholesky, .name = "cholesky", .arity = 1, .traits = kDecomposed,
     .dtypes = kInexact, .attributes = kList<kLower>, .infer = InferCholesky},
    {.op = Op::kEigh, .name = "eigh", .dialect = "jitc", .arity = 1, .traits = kDecomposed,
     .dtypes = kInexact, .attributes = kList<kLower, kVectors>, .infer = InferEigh},
    {.op = Op::kHouseholderProduct, .name = "householder_product", .dialect = "jitc", .arity = 2,
     .traits = kDecomposed, .dtypes = kInexact, .infer = InferHouseholderProduct},
    {.op = Op::kLu, .name = "lu", .dialect = "jitc", .arity = 1, .traits = kDecomposed,
     .dtypes = kInexact, .infer = InferLu},
    {.op = Op::kQr, .name = "qr", .dialect = "jitc", .arity = 1, .traits = kDecomposed,
     .dtypes = kInexact, .infer = InferQr},
    {.op = Op::kSvd, .name = "svd", .dialect = "jitc", .arity = 1, .traits = kDecomposed,
     .dtypes = kInexact, .attributes = kList<kVectors>, .infer = InferSvd},
    {.op = Op::kTriangularSolve, .name = "triangular_solve", .arity = 2, .traits = kDecomposed,
     .dtypes = kInexact, .attributes = kList<kLeftSide, kLower, kUnitDiagonal, kTranspose>,
     .infer = InferTriangularSolve},

    {.op = Op::kFft, .name = "fft", .arity = 1, .traits = kDecomposed,
     .dtypes = kComplexParts | kComplexes, .attributes = kList<kFftType, kSizes>,
     .infer = InferFft},
    {.op = Op::kRngBitGenerator, .name = "rng_bit_generator", .arity = 1, .traits = kDecomposed,
     .dtypes = Only(DType::kU64), .attributes = kList<kAlgorithm, kShape, kDType>,
     .infer = InferRngBitGenerator},
    {.op = Op::kCustomCall, .name = "custom_call", .arity = kVariadic, .dtypes = kAnyDType,
     .attributes = kList<kTarget, kConfig, kResultTypes, kComplexArrays>, .infer = InferCustomCall},

    // Control flow.
    {.op = Op::kCall, .name = "call", .dialect = "func", .arity = kVariadic,
     .region_count = kVariadic, .traits = kControlFlow | kDecomposed, .dtypes = kAnyDType,
     .attributes = kList<kDerivative>, .infer = InferCall},
    {.op = Op::kCase, .name = "case", .arity = kVariadic, .region_count = kVariadic,
     .traits = kControlFlow, .dtypes = kAnyDType, .infer = InferCase},
    {.op = Op::kIf, .name = "if", .arity = kVariadic, .region_count = 2,
     .traits = kControlFlow | kDecomposed, .dtypes = kAnyDType, .infer = InferIf},
    {.op = Op::kMap, .name = "map", .arity = kVariadic, .region_count = 1,
     .traits = kControlFlow | kDecomposed, .dtypes = kAnyDType, .infer = InferMap},
    {.op = Op::kWhile, .name = "while", .arity = kVariadic, .region_count = 2,
     .traits = kControlFlow, .dtypes = kAnyDType, .infer = InferWhile},
    {.op = Op::kOptimizationBarrier, .name = "optimization_barrier", .arity = kVariadic,
     .traits = kControlFlow | kDecomposed, .dtypes = kAnyDType, .cost = 0,
     .infer = InferOptimizationBarrier},

    // Dimensions that vary.
    {.op = Op::kSize, .name = "size", .dialect = "jitc", .arity = kVariadic, .traits = kInternal,
     .dtypes = kAnyDType, .cost = 0, .attributes = kList<kAmounts>, .infer = InferSize},
    {.op = Op::kPrefix, .name = "prefix", .dialect = "jitc", .arity = kVariadic,
     .traits = kInternal, .dtypes = kAnyDType, .cost = 0,
     .attributes = kList<kAmounts, kDimension>, .infer = InferLikeOperand},
    {.op = Op::kSplice, .name = "splice", .dialect = "jitc", .arity = kVariadic,
     .traits = kInternal, .dtypes = kAnyDType, .cost = 0,
     .attributes = kList<kAmounts, kDimension>, .infer = InferLikeOperand},
    {.op = Op::kShift, .name = "shift", .dialect = "jitc", .arity = kVariadic,
     .traits = kInternal, .dtypes = kAnyDType, .cost = 0,
     .attributes = kList<kAmounts, kDimension, kStep, kShape>, .infer = InferShift},
    {.op = Op::kReadView, .name = "read_view", .dialect = "jitc", .arity = kVariadic,
     .traits = kInternal, .dtypes = kAnyDType, .cost = 0, .attributes = kList<kAmounts>,
     .infer = InferLikeOperand},
    {.op = Op::kWriteView, .name = "write_view", .dialect = "jitc", .arity = kVariadic,
     .traits = kInternal, .dtypes = kAnyDType, .cost = 0, .attributes = kList<kAmounts>,
     .infer = InferLikeOperand},
    {.op = Op::kPack, .name = "pack", .dialect = "jitc", .arity = 2, .traits = kInternal,
     .dtypes = kAnyDType, .attributes = kList<kDimension>, .infer = InferLikeOperand},

    {.op = Op::kAttention, .name = "attention", .dialect = "jitc", .arity = 2, .traits = kInternal,
     .dtypes = kAnyDType,
     .attributes = kList<kDType, kLhsBatching, kRhsBatching, kLhsContracting, kRhsContracting>,
     .infer = InferDotGeneral},

    // Shapes computed from other shapes.
    {.op = Op::kGetDimensionSize, .name = "get_dimension_size", .arity = 1, .traits = kDynamicShape,
     .dtypes = kAnyDType, .attributes = kList<kDimension>, .infer = InferGetDimensionSize},
    {.op = Op::kDynamicBroadcastInDim, .name = "dynamic_broadcast_in_dim", .arity = 2,
     .traits = kDynamicShape, .dtypes = kAnyDType, .attributes = kList<kShape, kDimensions>,
     .infer = InferDynamicBroadcastInDim},
    {.op = Op::kDynamicConv, .name = "dynamic_conv", .arity = 3, .traits = kDynamicShape,
     .dtypes = kAnyDType, .attributes = kConvolutionAnd<kShape>, .infer = InferDynamicConv},
    {.op = Op::kDynamicGather, .name = "dynamic_gather", .arity = 3, .traits = kDynamicShape,
     .dtypes = kAnyDType, .attributes = kIndexingAnd<kShape>, .infer = InferDynamicGather},
    {.op = Op::kDynamicIota, .name = "dynamic_iota", .arity = 1, .traits = kDynamicShape,
     .dtypes = kNumbers, .attributes = kList<kShape, kDType, kDimension>,
     .infer = InferDynamicIota},
    {.op = Op::kDynamicPad, .name = "dynamic_pad", .arity = 5, .traits = kDynamicShape,
     .dtypes = kAnyDType, .attributes = kList<kShape>, .infer = InferDynamicPad},
    {.op = Op::kDynamicReduceWindow, .name = "dynamic_reduce_window", .arity = kVariadic,
     .region_count = 1, .traits = kDynamicShape, .dtypes = kAnyDType, .attributes = kList<kShape>,
     .infer = InferDynamicReduceWindow},
    {.op = Op::kDynamicReshape, .name = "dynamic_reshape", .arity = 2, .traits = kDynamicShape,
     .dtypes = kAnyDType, .attributes = kList<kShape>, .infer = InferDynamicReshape},
    {.op = Op::kDynamicRngBitGenerator, .name = "dynamic_rng_bit_generator", .arity = 2,
     .traits = kDynamicShape, .dtypes = Only(DType::kU64),
     .attributes = kList<kAlgorithm, kShape, kDType>, .infer = InferDynamicRngBitGenerator},
    {.op = Op::kDynamicTopK, .name = "dynamic_top_k", .arity = 2, .traits = kDynamicShape,
     .dtypes = kReals, .attributes = kList<kShape>, .infer = InferDynamicTopK},
    {.op = Op::kRealDynamicSlice, .name = "real_dynamic_slice", .arity = 4, .traits = kDynamicShape,
     .dtypes = kAnyDType, .attributes = kList<kShape>, .infer = InferRealDynamicSlice},
    {.op = Op::kCompress, .name = "compress", .dialect = "jitc", .arity = 2,
     .traits = kDynamicShape, .dtypes = kAnyDType, .attributes = kList<kDimension>,
     .infer = InferCompress},
    {.op = Op::kShapeAssertion, .name = "shape_assertion", .arity = kVariadic,
     .traits = kDynamicShape, .dtypes = kAnyDType, .attributes = kList<kMessage>,
     .infer = InferShapeAssertion},
};
// clang-format on

constexpr bool RowsFollowTheEnumeration() {
  for (int i = 0; i < kOpCount; ++i) {
    if (kOpTable[i].op != static_cast<Op>(i)) return false;
  }
  return std::size(kOpTable) == kOpCount;
}
static_assert(RowsFollowTheEnumeration());

}  // namespace

const OpInfo& Info(Op op) { return kOpTable[static_cast<int>(op)]; }

std::optional<Op> OpNamed(std::string_view name) {
  static const auto kOpsByName = [] {
    absl::flat_hash_map<std::string_view, Op> ops;
    for (const OpInfo& info : kOpTable) {
      if (!info.Has(kInternal)) ops.emplace(info.name, info.op);
    }
    return ops;
  }();
  const auto found = kOpsByName.find(name);
  if (found == kOpsByName.end()) return std::nullopt;
  return found->second;
}

}  // namespace jitc

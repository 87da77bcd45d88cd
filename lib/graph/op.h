// The op set and its table. Semantics are those of the StableHLO specification.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "absl/status/status.h"
#include "absl/types/span.h"

#include "artifact/types.h"
#include "graph/attributes.h"

namespace jitc {

// Comments list an op's attributes, and its operands and regions where StableHLO's differ.
enum class Op : uint8_t {
  // clang-format off
  // Sources.
  kParameter,  // Made by Builder::Parameter only.
  kConstant,   // value
  kIota,       // shape, dtype, dimension

  // Elementwise, one operand.
  kAbs, kCbrt, kCeil, kCosine, kCountLeadingZeros, kExponential, kExponentialMinusOne, kFloor,
  kImag, kIsFinite, kLog, kLogPlusOne, kLogistic, kNegate, kNot, kPopcnt, kReal,
  kRoundNearestAfz, kRoundNearestEven, kRsqrt, kSign, kSine, kSqrt, kTan, kTanh,
  kConvert,          // dtype
  kBitcastConvert,   // dtype. Elementwise only between types of one size.
  kReducePrecision,  // exponent_bits, mantissa_bits

  // Elementwise, from CHLO.
  kAcos, kAcosh, kAsin, kAsinh, kAtan, kAtanh, kBesselI1e, kConj, kCosh, kDigamma, kErf, kErfc,
  kErfInv, kIsInf, kIsNegInf, kIsPosInf, kLgamma, kSinh, kSquare,
  kNextAfter, kPolygamma, kZeta,  // Two operands.

  // Elementwise, two operands.
  kAdd, kAnd, kAtan2, kComplex, kDivide, kMaximum, kMinimum, kMultiply, kOr, kPower, kRemainder,
  kShiftLeft, kShiftRightArithmetic, kShiftRightLogical, kSubtract, kXor,
  kCompare,  // direction, total_order

  // Elementwise, three operands. The builder broadcasts a scalar predicate or bound.
  kClamp, kSelect,

  // Elementwise ops that StableHLO lacks, or gained only lately, exported as composites.
  kErfcInv, kExp2, kHypot, kLog2,
  kFma,     // a * b + c, rounded once.
  kMulAdd,  // a * b + c, rounded once or twice as the target likes.

  // Data movement.
  kBroadcastInDim,      // shape, dimensions
  kConcatenate,         // dimension
  kDynamicSlice,        // sizes
  kDynamicUpdateSlice,
  kGather,              // The indexing attributes, sizes
  kPad,                 // padding_low, padding_high, padding_interior
  kReshape,             // shape
  kReverse,             // dimensions
  kSlice,               // starts, limits, strides
  kTranspose,           // dimensions, the permutation

  // Ops that combine elements. A combiner takes all accumulators, then all new elements.
  kReduce,            // dimensions
  kReduceWindow,      // sizes, strides, base_dilations, window_dilations, padding_low, padding_high
  kScan,              // dimension, reverse. Inclusive; operands and region as kReduce. jitc's own.
  kScatter,           // The indexing attributes, unique_indices
  kSelectAndScatter,  // sizes, strides, padding_low, padding_high
  kSort,              // dimension. Always stable.
  kTopK,              // k. Values, then i32 indices; floats compare in total order.
  // dtype, full_precision, lhs_batching, rhs_batching, lhs_contracting, rhs_contracting
  kDotGeneral,
  // dtype, full_precision, strides, base_dilations, window_dilations, padding_low, padding_high,
  // window_reversal, the three layouts, feature_groups, batch_groups
  kConvolution,

  // Linear algebra, on the last two dimensions: m rows, n columns, and k the lesser of those.
  kCholesky,  // lower
  // lower, vectors. The eigenvalues of a Hermitian matrix, ascending; then its vectors, as columns.
  kEigh,
  kHouseholderProduct,  // Of kQr's two results: the first n columns of Q, for m >= n.
  // L below U in one matrix; the k rows that were swapped in, and the m rows' final order, as i32.
  kLu,
  kQr,   // R above its reflectors in one matrix, and their k scales: LAPACK's form.
  kSvd,  // vectors. The singular values, descending; then U and the adjoint of V.
  kTriangularSolve,  // left_side, lower, unit_diagonal, transpose

  kFft,              // fft_type, sizes
  kRngBitGenerator,  // algorithm, shape, dtype
  kCustomCall,       // target, config, result_types, complex_arrays. See graph/custom_call.h.

  // Control flow. Regions are closed: what they use from outside is passed as operands.
  kCall,   // derivative. Regions: the callee, then any rule. Composites are read as calls.
  kCase,   // The index, then arguments that every branch receives.
  kIf,     // The predicate, then arguments that both branches receive.
  kMap,
  kWhile,  // Regions: the condition, then the body.
  kOptimizationBarrier,

  // What specialising makes of dimensions that vary: see graph/size.h. Each has `amounts`.
  kSize,    // The value of a size, as an i64.
  kPrefix,  // dimension. The operand, of which only so many elements along it matter.
  kSplice,  // dimension. So many elements of operand 0 along it, and the rest of operand 1.
  // dimension, step, shape. Element i along it is the operand's at `size + step * i`, if any.
  kShift,
  // A parameter as it lies in memory, or a result as it is to. The sizes are the dimensions, the
  // strides, and the offset of the first element.
  kReadView, kWriteView,
  kPack,  // As kCompress, but it keeps the operand's shape, and has no sizes.

  // As kDotGeneral, of the softmax of operand 0 along its one contracting dimension. Only lowering
  // makes it: see passes/attention.h.
  kAttention,

  // Shapes computed from other shapes; specialising removes all of these but assertions about data.
  // Each has the attributes of its static form, less those given as operands, and `shape`: the result as far as known.
  kGetDimensionSize,  // dimension
  kDynamicBroadcastInDim, kDynamicConv, kDynamicGather, kDynamicIota, kDynamicPad,
  kDynamicReduceWindow, kDynamicReshape, kDynamicRngBitGenerator, kDynamicTopK, kRealDynamicSlice,
  kCompress,  // dimension. The slices for which operand 1, a vector, is true. jitc's own.
  kShapeAssertion,  // message. The condition, then values that the message quotes. No result.
  // clang-format on
};

inline constexpr int kOpCount = static_cast<int>(Op::kShapeAssertion) + 1;

enum OpTrait : uint32_t {
  kElementwise = 1 << 0,
  kCommutative = 1 << 1,
  // Selects and rearranges elements of its operands, and computes nothing.
  kDataMovement = 1 << 2,
  kControlFlow = 1 << 3,
  kDynamicShape = 1 << 4,
  // Optimising rewrites it in terms of other ops, so no back end sees it.
  kDecomposed = 1 << 5,
  // Only passes make it.
  kInternal = 1 << 6,
};

// A set of element types, one bit per DType.
using DTypeSet = uint32_t;
// A narrow type goes wherever the next larger one of its kind does.
constexpr bool Contains(DTypeSet set, DType dtype) {
  if (IsNarrow(dtype)) dtype = IsFloat(dtype) ? DType::kF16 : IntegerType(1, IsSigned(dtype));
  return set >> static_cast<int>(dtype) & 1;
}

inline constexpr int kVariadic = -1;

struct ShapeRuleContext;
using ShapeRule = absl::Status (*)(ShapeRuleContext&);

struct OpInfo {
  Op op;
  std::string_view name;                   // "maximum"
  std::string_view dialect = "stablehlo";  // Or "chlo", "func", or "jitc" for our own.
  int arity = 0;                           // Or kVariadic.
  int region_count = 0;                    // Or kVariadic.
  uint32_t traits = 0;
  DTypeSet dtypes = 0;  // Of the operands that hold data.
  // Rough time for one f32 element, in additions. Fusion weighs it before repeating the op.
  int cost = 1;
  absl::Span<const Attr> attributes;  // All that the op accepts.
  ShapeRule infer = nullptr;

  bool Has(OpTrait trait) const { return (traits & trait) != 0; }
};

const OpInfo& Info(Op op);
inline std::string_view Name(Op op) { return Info(op).name; }
// Looks up a name without its dialect.
std::optional<Op> OpNamed(std::string_view name);

}  // namespace jitc

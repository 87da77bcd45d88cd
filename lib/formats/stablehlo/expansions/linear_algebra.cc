// The calls of LAPACK that JAX writes for a CPU, and of XLA's own Eigh for a TPU.
// JAX asks of LAPACK's last result, `info`, only whether the routine failed.
#include <string_view>

#include "formats/stablehlo/expansions/expansion.h"
#include "graph/array_ops.h"

namespace jitc::stablehlo {
namespace {

// The position among `letters` of the one whose code the attribute holds.
size_t Option(Builder& b, const ExpansionSource& source, std::string_view attr,
              std::string_view letters) {
  for (size_t i = 0; i < letters.size(); ++i) {
    if (source.Int(attr) == letters[i]) return i;
  }
  source.Needs(b, fmt::format("{} to be the code of one of the letters {}", attr, letters));
  return 0;
}

bool IsLower(Builder& b, const ExpansionSource& source) {
  return Option(b, source, "uplo", "LU") == 0;
}

Extents BatchOf(Builder& b, Value matrices) {
  Extents batch = ExtentsOf(b, matrices);
  batch.resize(matrices.rank() - 2);
  return batch;
}

// `results`, and an `info` of zeros.
Values Succeeded(Builder& b, const ExpansionSource& source, Values results) {
  if (!b.ok()) return {};
  results.push_back(BroadcastTo(b, b.SplatInt({DType::kI32}, 0), BatchOf(b, source.operands[0])));
  return results;
}

// Zeros for a result that the routine was told to leave unwritten.
Value Unwritten(Builder& b, const ExpansionSource& source, size_t result) {
  const Value a = source.operands[0];
  if (result >= source.results.size() || source.results[result]->rank() != a.rank()) {
    return source.Needs(b, "to give vectors of its operand's rank")[0];
  }
  Extents shape = BatchOf(b, a);
  for (const int64_t size : DimSpan(source.results[result]->dims).last(2)) {
    shape.push_back({size == kUnknownDim ? 0 : size});
  }
  return BroadcastTo(b, ScalarLike(b, a, 0), shape);
}

// A pivot that is not positive makes the last element NaN.
Values ExpandPotrf(Builder& b, const ExpansionSource& source) {
  const Value factor =
      b.Apply(Op::kCholesky, source.operands, {{Attr::kLower, IsLower(b, source)}});
  if (!b.ok() || factor.dims().back() == 0) return Succeeded(b, source, {factor});
  Value last = factor;
  for (const int axis : {factor.rank() - 2, factor.rank() - 1}) {
    Extent start = {factor.dims()[axis] - 1};
    if (factor.dims()[axis] == kUnknownDim) {
      const Value size = b.DimensionSize(factor, axis);
      start = {.computed = b.Apply(Op::kSubtract, {size, FullLike(b, size, 1)})};
    }
    last = SliceAlong(b, last, axis, start, {1});
  }
  last = ReshapeTo(b, last, BatchOf(b, factor));
  return {factor, b.Convert(b.Compare(Direction::kNe, last, last), DType::kI32)};
}

Values ExpandGetrf(Builder& b, const ExpansionSource& source) {
  const Values lu = b.Add(Op::kLu, source.operands);
  return Succeeded(b, source, {lu[0], b.Apply(Op::kAdd, {lu[1], FullLike(b, lu[1], 1)})});
}

Values ExpandSyevd(Builder& b, const ExpansionSource& source) {
  const auto vectors = static_cast<Vectors>(Option(b, source, "mode", "NV"));
  const Values eigh = b.Add(Op::kEigh, source.operands,
                            {{Attr::kLower, IsLower(b, source)}, {Attr::kVectors, vectors}});
  return Succeeded(b, source, {vectors == Vectors::kNone ? source.operands[0] : eigh[1], eigh[0]});
}

Values ExpandGesdd(Builder& b, const ExpansionSource& source) {
  const auto vectors = static_cast<Vectors>(Option(b, source, "mode", "NSA"));
  Values results = b.Add(Op::kSvd, source.operands, {{Attr::kVectors, vectors}});
  results.insert(results.begin(), source.operands[0]);
  while (results.size() < 4 && b.ok()) results.push_back(Unwritten(b, source, results.size()));
  return Succeeded(b, source, results);
}

// Older releases of JAX pass a third operand, which scales the second.
Values ExpandTrsm(Builder& b, const ExpansionSource& source) {
  const ValueSpan x = source.operands;
  if (x.size() != 2 && x.size() != 3) return source.Needs(b, "two or three operands");
  const Value target = x.size() == 2 ? x[1] : Elementwise(b, Op::kMultiply, {x[1], x[2]});
  return b.Add(Op::kTriangularSolve, {x[0], target},
               {{Attr::kLeftSide, Option(b, source, "side", "LR") == 0},
                {Attr::kLower, IsLower(b, source)},
                {Attr::kUnitDiagonal, Option(b, source, "diag", "UN") == 0},
                {Attr::kTranspose, Option(b, source, "trans_x", "NTC")}});
}

// Its configuration lists: lower, sort, most sweeps, tolerance. The values are always sorted.
Values ExpandEigh(Builder& b, const ExpansionSource& source) {
  const std::string_view config = source.Text("backend_config");
  if (!config.starts_with("0,") && !config.starts_with("1,")) {
    return source.Needs(b, "a backend_config such as \"1,1,100,1e-6\"");
  }
  const Values eigh = b.Add(Op::kEigh, source.operands,
                            {{Attr::kLower, config[0] == '1'}, {Attr::kVectors, Vectors::kThin}});
  return {eigh[1], eigh[0]};
}

Values ExpandAsItIs(Builder& b, const ExpansionSource& source) {
  return b.Add(source.op, source.operands);
}

constexpr Expansion kExpansions[] = {
    {"@Eigh", ExpandEigh, 1},
    {"@lapack_cgeqrf_ffi", ExpandAsItIs, 1, Op::kQr},
    {"@lapack_dgeqrf_ffi", ExpandAsItIs, 1, Op::kQr},
    {"@lapack_sgeqrf_ffi", ExpandAsItIs, 1, Op::kQr},
    {"@lapack_zgeqrf_ffi", ExpandAsItIs, 1, Op::kQr},
    {"@lapack_cgesdd_ffi", ExpandGesdd, 1},
    {"@lapack_dgesdd_ffi", ExpandGesdd, 1},
    {"@lapack_sgesdd_ffi", ExpandGesdd, 1},
    {"@lapack_zgesdd_ffi", ExpandGesdd, 1},
    {"@lapack_cgetrf_ffi", ExpandGetrf, 1},
    {"@lapack_dgetrf_ffi", ExpandGetrf, 1},
    {"@lapack_sgetrf_ffi", ExpandGetrf, 1},
    {"@lapack_zgetrf_ffi", ExpandGetrf, 1},
    {"@lapack_cungqr_ffi", ExpandAsItIs, 2, Op::kHouseholderProduct},
    {"@lapack_dorgqr_ffi", ExpandAsItIs, 2, Op::kHouseholderProduct},
    {"@lapack_sorgqr_ffi", ExpandAsItIs, 2, Op::kHouseholderProduct},
    {"@lapack_zungqr_ffi", ExpandAsItIs, 2, Op::kHouseholderProduct},
    {"@lapack_cpotrf_ffi", ExpandPotrf, 1},
    {"@lapack_dpotrf_ffi", ExpandPotrf, 1},
    {"@lapack_spotrf_ffi", ExpandPotrf, 1},
    {"@lapack_zpotrf_ffi", ExpandPotrf, 1},
    {"@lapack_cheevd_ffi", ExpandSyevd, 1},
    {"@lapack_dsyevd_ffi", ExpandSyevd, 1},
    {"@lapack_ssyevd_ffi", ExpandSyevd, 1},
    {"@lapack_zheevd_ffi", ExpandSyevd, 1},
    {"@lapack_ctrsm_ffi", ExpandTrsm},
    {"@lapack_dtrsm_ffi", ExpandTrsm},
    {"@lapack_strsm_ffi", ExpandTrsm},
    {"@lapack_ztrsm_ffi", ExpandTrsm},
};

}  // namespace

absl::Span<const Expansion> LinearAlgebraExpansions() { return kExpansions; }

}  // namespace jitc::stablehlo

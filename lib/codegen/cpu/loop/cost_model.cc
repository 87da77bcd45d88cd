#include "codegen/cpu/loop/cost_model.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdlib>

#include "absl/algorithm/container.h"
#include "llvm/Support/MathExtras.h"

#include "codegen/cpu/loop/packing.h"
#include "kernel/rewrite.h"

namespace jitc::cpu {
namespace {

// `stride` is between lanes.
double AccessCycles(std::optional<int64_t> stride, int lanes) {
  const double each_lane = lanes * kCyclesPerGatheredLane;
  if (!stride) return 1.5 * each_lane;
  if (*stride == 0 || *stride == 1) return kAccessCycles;
  return std::min(each_lane, static_cast<double>(std::abs(*stride)));
}

double OpCycles(const Expr& expr, int lanes) {
  if (expr.kind != ExprKind::kOp) return expr.operands.empty() ? 0 : kOpCycles;
  const bool divides = expr.op == Op::kDivide || expr.op == Op::kRemainder || expr.op == Op::kSqrt;
  if (!divides) return kOpCycles * Info(expr.op).cost;
  return IsFloat(expr.dtype) ? kDivideCycles : kDivideCycles * lanes;
}

// A sweep's loops from outermost to innermost.
class Nest {
 public:
  Nest(DimList parallel, DimList inner, std::optional<Dim> vector_dim, int lanes)
      : row_depth_(parallel.size()) {
    for (DimList* dims : {&parallel, &inner}) {
      const auto vector = absl::c_find_if(
          *dims, [&](const Dim& dim) { return vector_dim && dim.slot == vector_dim->slot; });
      if (vector != dims->end()) {
        vector->extent = llvm::divideCeilSigned(vector->extent, lanes);
        std::rotate(vector, vector + 1, dims->end());
      }
      loops_.insert(loops_.end(), dims->begin(), dims->end());
    }
  }

  // How often something that depends on `vars` is evaluated, once it is hoisted.
  double Trips(VarSet vars) const {
    double trips = 1;
    double evaluations = 1;
    for (size_t depth = 0; depth < loops_.size(); ++depth) {
      trips *= static_cast<double>(loops_[depth].extent);
      const VarSet binds =
          VarBit(loops_[depth].slot) | (depth + 1 == row_depth_ ? kDependsOnState : 0);
      if ((vars & binds) != 0) evaluations = trips;
    }
    return evaluations;
  }

 private:
  size_t row_depth_;
  DimList loops_;
};

double CombinerCycles(const Reduction& reduction, int lanes) {
  double cycles = 0;
  for (const Expr* expr : Reachable(reduction.combiner.results)) cycles += OpCycles(*expr, lanes);
  return cycles;
}

struct Access {
  int buffer;
  const Expr* offset;
  bool is_store;
};

std::vector<Access> AccessesOf(const Sweep& sweep) {
  std::vector<Access> accesses;
  for (const Expr* expr : ExprsOf(sweep)) {
    if (expr->kind == ExprKind::kLoad)
      accesses.push_back({expr->buffer(), expr->operands[0], false});
  }
  for (const Store& store : sweep.stores) accesses.push_back({store.buffer, store.offset, true});
  return accesses;
}

std::optional<Dim> ContiguousDim(const Access& access, const DimList& dims, int vector_slot) {
  constexpr int64_t kMinStride = 5;  // Just past the memory emitter's kMaxShortStride.
  constexpr int64_t kMinExtent = 4;
  if (std::abs(StrideOf(access.offset, vector_slot).value_or(0)) < kMinStride) return std::nullopt;
  for (const Dim& dim : dims) {
    if (dim.extent >= kMinExtent && StrideOf(access.offset, dim.slot) == 1) return dim;
  }
  return std::nullopt;
}

// Longer rows side by side would be more streams than the caches take.
std::optional<Dim> AlongSweep(const Access& access, const Sweep& sweep, int vector_slot) {
  constexpr int64_t kMaxLength = 256;
  if (PointCount(sweep.dims) > kMaxLength) return std::nullopt;
  return ContiguousDim(access, InnermostCandidates(sweep), vector_slot);
}

// Stores to long rows should rather be the contiguous side, as they can then be streamed.
std::optional<Dim> AcrossRows(const Access& access, const Loop& loop, int vector_slot) {
  constexpr int64_t kMaxStoredExtent = 64;
  const std::optional<Dim> dim = ContiguousDim(access, loop.parallel, vector_slot);
  return dim && access.is_store && dim->extent > kMaxStoredExtent ? std::nullopt : dim;
}

}  // namespace

int NaturalLanes(const Kernel& kernel, const TargetFeatures& features) {
  // The widest size that is common: the few values wider than that take several registers.
  std::array<int, 9> counts = {};
  int total = 0;
  for (const Expr* expr : Reachable(Roots(kernel))) {
    const bool is_mask = expr->dtype == DType::kBool && expr->kind != ExprKind::kLoad;
    if (expr->is_index() || expr->vars == 0 || is_mask) continue;
    ++counts[SizeOf(expr->dtype)];
    ++total;
  }
  int size = total == 0 ? 4 : 8;
  for (int wide = counts[size]; size > 1 && 4 * wide < total; wide += counts[size]) size /= 2;
  return features.vector_bytes / size;
}

int LanesFor(int64_t extent, int natural_lanes) {
  return static_cast<int>(std::bit_floor<uint64_t>(std::min<int64_t>(extent, natural_lanes)));
}

DimList InnermostCandidates(const Sweep& sweep) {
  return sweep.keeps_order() && !sweep.dims.empty() ? DimList{sweep.dims.back()} : sweep.dims;
}

std::vector<const Expr*> ExprsOf(const Sweep& sweep) { return Reachable(Roots(sweep)); }

int InstructionCount(ExprSpan exprs, VarSet vars) {
  constexpr int kRarePathInstructions = 30;
  int count = 0;
  for (const Expr* expr : exprs) {
    if ((expr->vars & vars) == 0 || expr->is_index() || expr->kind == ExprKind::kSymbol) continue;
    count += expr->kind == ExprKind::kRare ? kRarePathInstructions : 1;
  }
  return count;
}

int LaneByLaneCount(ExprSpan exprs, int vector_slot) {
  return static_cast<int>(absl::c_count_if(exprs, [&](const Expr* expr) {
    if (!expr->DependsOn(vector_slot)) return false;
    if (expr->kind == ExprKind::kLoad) return !StrideOf(expr->operands[0], vector_slot);
    return (expr->Is(Op::kDivide) || expr->Is(Op::kRemainder)) && !IsFloat(expr->dtype) &&
           !ConstantInt(expr->operands[1]);
  }));
}

std::optional<Dim> TransposedSweepDim(const Sweep& sweep, int vector_slot) {
  for (const Access& access : AccessesOf(sweep)) {
    if (const auto dim = AlongSweep(access, sweep, vector_slot)) return dim;
  }
  return std::nullopt;
}

std::optional<Dim> TransposedParallelDim(const Loop& loop, int vector_slot) {
  for (const Sweep& sweep : loop.sweeps) {
    for (const Access& access : AccessesOf(sweep)) {
      if (const auto dim = AcrossRows(access, loop, vector_slot)) return dim;
    }
  }
  return std::nullopt;
}

double SweepCycles(const Kernel& kernel, const Sweep& sweep, std::optional<Dim> vector_dim,
                   int natural_lanes) {
  const Loop& loop = std::get<Loop>(kernel.form);
  const DimList& parallel = loop.parallel;
  const int lanes = vector_dim ? LanesFor(vector_dim->extent, natural_lanes) : 1;
  const int slot = vector_dim ? vector_dim->slot : 0;
  const bool rows_in_lanes = vector_dim && (SlotsOf(parallel) & VarBit(slot)) != 0;
  const VarSet varying = (vector_dim ? VarBit(slot) : 0) | (rows_in_lanes ? kDependsOnState : 0);
  const Nest nest(parallel, sweep.dims, vector_dim, lanes);
  const bool turns_rows = rows_in_lanes && TransposedSweepDim(sweep, slot);
  const auto access_cycles = [&](const Access& access) {
    // Scattering lanes is slower than gathering them: each dirties a cache line.
    const double weight = access.is_store ? 2 : 1;
    const bool is_uniform = (access.offset->vars & varying) == 0;
    if (is_uniform || (rows_in_lanes && kernel.buffers[access.buffer].local)) {
      return weight * kAccessCycles;
    }
    const double transposed = access.is_store ? kTransposedStoreCycles : kTransposedLoadCycles;
    if (turns_rows && AlongSweep(access, sweep, slot)) return transposed;
    if (rows_in_lanes && !turns_rows && AcrossRows(access, loop, slot)) {
      // Within a sweep, each lane is a long stream of its own.
      return (access.offset->vars & SlotsOf(sweep.dims)) != 0 ? 2 * transposed : transposed;
    }
    return weight * AccessCycles(StrideOf(access.offset, slot), lanes);
  };

  double cycles = 0;
  for (const Expr* expr : ExprsOf(sweep)) {
    double each = OpCycles(*expr, (expr->vars & varying) != 0 ? lanes : 1);
    if (expr->kind == ExprKind::kAffine || expr->kind == ExprKind::kSymbol) each = 0;
    if (expr->kind == ExprKind::kLoad)
      each = access_cycles({expr->buffer(), expr->operands[0], false});
    cycles += each * nest.Trips(expr->vars);
  }
  const double steps = nest.Trips(~VarSet{0});
  const double rows = nest.Trips(kDependsOnState);
  constexpr double kPackingCycles = 4;
  Sweep rest = sweep;
  if (!rows_in_lanes && TakePacking(rest)) cycles += steps * kPackingCycles;
  for (const Store& store : rest.stores) {
    cycles += steps * access_cycles({store.buffer, store.offset, true});
  }
  const double rounds = rows_in_lanes ? 0 : std::log2(lanes);
  for (const Reduction& reduction : sweep.reductions) {
    const double folds = reduction.keeps_order ? steps / 2 : rows;  // Of a vector's lanes.
    cycles += (steps + 3 * rounds * folds) * CombinerCycles(reduction, lanes) + rounds * folds;
  }
  for (const Reduction& scan : rest.scans) {
    cycles += steps * ((1 + rounds) * CombinerCycles(scan, lanes) + rounds);
  }
  if (rounds > 0 && !(sweep.reductions.empty() && sweep.scans.empty())) {
    const auto has_dims = [](const Sweep& other) { return !other.dims.empty(); };
    if (absl::c_count_if(loop.sweeps, has_dims) > 1) cycles += rows * kAwaitedResultCycles;
    if (vector_dim->extent % lanes != 0) cycles += rows * kMaskedStepCycles;
  }
  return cycles + (sweep.dims.empty() ? 0 : rows * kLoopCycles);
}

double Footprint(const Kernel& kernel) {
  const Loop& loop = std::get<Loop>(kernel.form);
  std::vector<double> reached(kernel.buffers.size());
  for (const Sweep& sweep : loop.sweeps) {
    const double points = static_cast<double>(PointCount(loop.parallel)) * PointCount(sweep.dims);
    for (const Store& store : sweep.stores) reached[store.buffer] += points;
    for (const Expr* expr : ExprsOf(sweep)) {
      if (expr->kind == ExprKind::kLoad) reached[expr->buffer()] += points;
    }
  }
  double bytes = 0;
  for (size_t i = 0; i < reached.size(); ++i) {
    const KernelBuffer& buffer = kernel.buffers[i];
    if (!buffer.local) bytes += std::min<double>(reached[i], buffer.size) * SizeOf(buffer.dtype);
  }
  return bytes;
}

}  // namespace jitc::cpu

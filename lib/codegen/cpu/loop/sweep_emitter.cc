#include "codegen/cpu/loop/sweep_emitter.h"

#include <algorithm>
#include <bit>
#include <tuple>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "llvm/Support/MathExtras.h"

#include "codegen/cpu/loop/borders.h"
#include "codegen/cpu/loop/cost_model.h"
#include "codegen/cpu/loop/dim_emitter.h"
#include "codegen/cpu/loop/packing.h"
#include "kernel/transforms/loop_transforms.h"

namespace jitc::cpu {
namespace {

using Variables = llvm::SmallVector<llvm::AllocaInst*, 2>;

// With more, their inputs are computed one at a time, and accumulators may live on the stack.
constexpr size_t kMaxReductionsInRegisters = 8;

// How many accumulators each reduction has. The columns of a block share a few.
int ChainCount(const Sweep& sweep, Pace pace) {
  constexpr size_t kEnoughChains = 4;
  if (sweep.keeps_order()) return 1;
  size_t values = 0;
  for (const Reduction& reduction : sweep.reductions) values += reduction.inits.size();
  if (!pace.is_block || values == 0) return pace.copies;
  return std::clamp(static_cast<int>(std::bit_floor(kEnoughChains / values)), 1, pace.copies);
}

class SweepEmitter {
 public:
  SweepEmitter(ExprEmitter& emitter, const Sweep& sweep, Pace pace, const RowContext& row)
      : emitter_(emitter),
        b_(emitter.builder()),
        sweep_(sweep),
        pace_(pace),
        row_(row),
        chains_(ChainCount(sweep, pace)),
        lanes_(std::max(pace.lanes, emitter.lanes())) {}

  void Emit() {
    if (sweep_.reductions.size() > kMaxReductionsInRegisters) {
      // LLVM would otherwise let them straddle cache lines.
      b_.GetInsertBlock()->getParent()->addFnAttr(
          llvm::Attribute::getWithStackAlignment(b_.getContext(), llvm::Align(kCacheLineBytes)));
    }
    Sweep rest = sweep_;
    if (emitter_.lanes() == 1 && TakePacking(rest)) {
      packed_count_ = NewVariable(b_, b_.getInt64Ty());
      b_.CreateStore(b_.getInt64(0), packed_count_);
    }
    for (const Reduction& scan : rest.scans) carries_.push_back(Start(scan));
    for (const Reduction& reduction : sweep_.reductions) {
      for (int chain = 0; chain < chains_; ++chain) accumulators_.push_back(Start(reduction));
    }
    EmitNest(sweep_, 0, sweep_.scans.empty() ? row_.border_budget : 0);
    for (size_t r = 0; r < sweep_.reductions.size(); ++r) Finish(r);
  }

 private:
  // Lanes along the sweep would each see only every so many points, so a reduction that keeps its
  // order folds them at each step, and has a scalar accumulator.
  bool FoldsEachStep(const Reduction& reduction) const {
    return reduction.keeps_order && pace_.lanes > 1;
  }
  int LanesOf(const Reduction& reduction) const { return FoldsEachStep(reduction) ? 1 : lanes_; }

  IrValues Inits(const Reduction& reduction) {
    IrValues values;
    for (const Expr* init : reduction.inits) {
      values.push_back(pace_.lanes > 1 ? Splat(b_, emitter_.EmitScalar(init), LanesOf(reduction))
                                       : emitter_.Emit(init));
    }
    return values;
  }

  Variables Start(const Reduction& reduction) {
    Variables variables;
    const IrValues inits = Inits(reduction);
    for (llvm::Value* init : inits) variables.push_back(NewVariable(b_, init->getType()));
    Assign(variables, inits);
    return variables;
  }

  IrValues Current(const Variables& variables) {
    IrValues values;
    for (llvm::AllocaInst* variable : variables) values.push_back(Read(b_, variable));
    return values;
  }

  void Assign(const Variables& variables, const IrValues& values) {
    for (size_t i = 0; i < values.size(); ++i) b_.CreateStore(values[i], variables[i]);
  }

  IrValues Call(const ScalarFunction& combiner, IrValues left, const IrValues& right) {
    left.append(right);
    return emitter_.Call(combiner, left);
  }
  IrValues Combine(const Reduction& reduction, const IrValues& left, const IrValues& right) {
    return Call(reduction.combiner, left, right);
  }

  IrValues Masked(llvm::Value* mask, IrValues values, const IrValues& otherwise) {
    for (size_t i = 0; mask != nullptr && i < values.size(); ++i) {
      values[i] = b_.CreateSelect(mask, values[i], otherwise[i]);
    }
    return values;
  }

  IrValues Shuffled(IrValues values, int lanes, absl::FunctionRef<int(int)> source) {
    for (llvm::Value*& value : values) value = Shuffle(b_, {value}, lanes, source);
    return values;
  }

  void EmitNest(const Sweep& body, size_t depth, int budget) {
    const Dim dim = sweep_.dims[depth];
    const bool is_innermost = depth + 1 == sweep_.dims.size();
    ExprPool& pool = emitter_.pool();
    for (const Part& part : SplitIntoParts(pool, Roots(body), dim, budget)) {
      const Sweep known = Within(pool, body, part);
      DimLoop loop{.slot = dim.slot, .range = part.range, .ends = part.bounds};
      if (is_innermost) {
        const bool is_thin_border = part.budget == 0 && sweep_.scans.empty();
        loop.pace = is_thin_border ? Pace{pace_.lanes} : pace_;
        loop.is_idempotent = row_.is_idempotent && body.reductions.empty() && body.scans.empty();
        if (loop.is_idempotent) {
          loop.aligned_store = StoreToAlign(emitter_, body, dim.slot, part.range, loop.pace);
        }
      }
      EmitDimLoop(emitter_, loop, [&](ExprSpan values, llvm::Value* mask) {
        std::vector<Sweep> copies;
        for (const Expr* value : values)
          copies.push_back(Substituted(pool, known, dim.slot, value));
        // The parts of a short loop share a cache line.
        if (is_innermost && row_.prefetch && (part.range.min == 0 || dim.extent > kCacheLineBytes))
          EmitPrefetches(copies, *row_.prefetch);
        is_innermost ? EmitStep(std::move(copies), mask)
                     : EmitNest(copies[0], depth + 1, part.budget);
      });
    }
  }

  void EmitStep(std::vector<Sweep> copies, llvm::Value* mask) {
    std::vector<Sweep> packings;
    for (size_t i = 0; packed_count_ != nullptr && i < copies.size(); ++i)
      packings.push_back(TakePacking(copies[i]).value());
    if (pace_.is_block) {
      ExprList roots;
      for (const Sweep& copy : copies) absl::c_copy(Roots(copy), std::back_inserter(roots));
      emitter_.TransposeNeighbouringLoads(roots);
    }
    for (const Sweep& copy : copies) {
      for (size_t s = 0; s < copy.scans.size(); ++s) EmitScan(copy.scans[s], carries_[s], mask);
    }

    std::vector<Store> stores;
    for (size_t s = 0; s < copies[0].stores.size(); ++s) {
      for (const Sweep& copy : copies) stores.push_back(copy.stores[s]);
    }
    ExprList inputs;
    for (size_t r = 0; r < sweep_.reductions.size(); ++r) {
      for (size_t i = 0; i < OperandsOf(copies[0].reductions[r]).size(); ++i) {
        for (const Sweep& copy : copies) inputs.push_back(OperandsOf(copy.reductions[r])[i]);
      }
    }
    if (sweep_.reductions.size() <= kMaxReductionsInRegisters) emitter_.Emit(inputs);
    for (size_t r = 0; r < sweep_.reductions.size(); ++r) {
      if (FoldsEachStep(sweep_.reductions[r])) {
        AccumulateInOrder(copies, r, mask);
        continue;
      }
      for (size_t copy = 0; copy < copies.size(); ++copy) {
        Accumulate(copies[copy].reductions[r], accumulators_[r * chains_ + copy % chains_], mask);
      }
    }
    for (const Sweep& packing : packings) EmitPackingStep(emitter_, packing, packed_count_, mask);
    const bool may_repeat = row_.is_idempotent && sweep_.scans.empty();
    emitter_.EmitStores(stores, mask != nullptr && !may_repeat ? mask : row_.mask);
  }

  void EmitPrefetches(const std::vector<Sweep>& copies, Prefetch ahead) {
    ExprList roots;
    for (const Sweep& copy : copies) absl::c_copy(Roots(copy), std::back_inserter(roots));
    absl::flat_hash_set<std::tuple<int, const Expr*, int64_t>> lines;
    for (const Expr* load : Reachable(roots)) {
      if (load->kind != ExprKind::kLoad || (load->vars & SlotsOf(sweep_.dims)) == 0) continue;
      const Expr* offset = load->operands[0];
      const int size = SizeOf(load->dtype);
      const int64_t stride = StrideOf(offset, ahead.slot).value_or(0);
      if (stride == 0 || StrideOf(offset, ahead.vector_slot) != 1) continue;
      if (emitter_.binding(load->buffer()).buffer.size * size < ahead.min_bytes) continue;
      const int64_t start = AffineView(offset).constant;
      const int64_t line = llvm::divideFloorSigned(start * size, kCacheLineBytes);
      if (!lines.emplace(load->buffer(), emitter_.pool().Shift(offset, -start), line).second)
        continue;
      llvm::Value* address = emitter_.AddressOf(
          load->buffer(), emitter_.pool().Shift(offset, stride * ahead.distance));
      b_.CreateIntrinsic(llvm::Intrinsic::prefetch, {address->getType()},
                         {address, /*write=*/b_.getInt32(0), /*locality=*/b_.getInt32(2),
                          /*data=*/b_.getInt32(1)});
    }
  }

  bool FusesProduct(const Reduction& reduction) const {
    return reduction.may_fuse_product && emitter_.target().features.math.fma &&
           reduction.inputs[0]->Is(Op::kMultiply);
  }
  const ExprList& OperandsOf(const Reduction& reduction) const {
    return FusesProduct(reduction) ? reduction.inputs[0]->operands : reduction.inputs;
  }

  void Accumulate(const Reduction& reduction, const Variables& accumulator, llvm::Value* mask) {
    IrValues operands;
    for (const Expr* operand : OperandsOf(reduction)) operands.push_back(emitter_.Emit(operand));
    // A part of the row may be too short for a whole vector.
    if (const int lanes = emitter_.lanes(); lanes < lanes_) {
      const auto widened = [&](llvm::Value* value) {
        return lanes == 1 ? Splat(b_, value, lanes_)
                          : Shuffle(b_, {value}, lanes_, [&](int lane) { return lane % lanes; });
      };
      for (llvm::Value*& operand : operands) operand = widened(operand);
      llvm::Value* used = b_.CreateICmpULT(LaneNumbers(b_.getInt32Ty(), lanes_),
                                           Splat(b_, b_.getInt32(lanes), lanes_));
      mask = mask != nullptr ? b_.CreateAnd(widened(mask), used) : used;
    }
    const IrValues old = Current(accumulator);
    const IrValues combined =
        FusesProduct(reduction)
            ? IrValues{b_.CreateIntrinsic(llvm::Intrinsic::fma, {old[0]->getType()},
                                          {operands[0], operands[1], old[0]})}
            : Call(sweep_.StepOf(reduction), old, operands);
    Assign(accumulator, Masked(mask, combined, old));
  }

  // Lays the step's vectors end to end, and combines neighbours until one value is left.
  void AccumulateInOrder(const std::vector<Sweep>& copies, size_t r, llvm::Value* mask) {
    const Reduction& reduction = copies[0].reductions[r];
    int lanes = emitter_.lanes();
    IrValues inits;
    for (const Expr* init : reduction.inits)
      inits.push_back(Splat(b_, emitter_.EmitScalar(init), lanes));
    std::vector<IrValues> parts;
    parts.reserve(copies.size());
    for (const Sweep& copy : copies)
      parts.push_back(Masked(mask, emitter_.Emit(copy.reductions[r].inputs), inits));
    const auto combine_neighbours = [&](const IrValues& first, const IrValues* second) {
      IrValues sides[2];
      for (int side = 0; side < 2; ++side) {
        for (size_t i = 0; i < first.size(); ++i) {
          const IrValues vectors =
              second != nullptr ? IrValues{first[i], (*second)[i]} : IrValues{first[i]};
          sides[side].push_back(
              lanes == 1 && second != nullptr
                  ? vectors[side]
                  : Shuffle(b_, vectors, lanes, [&](int lane) { return 2 * lane + side; }));
        }
      }
      return Combine(reduction, sides[0], sides[1]);
    };
    for (; parts.size() > 1; parts.resize(parts.size() / 2)) {
      for (size_t i = 0; i < parts.size(); i += 2)
        parts[i / 2] = combine_neighbours(parts[i], &parts[i + 1]);
    }
    while ((lanes /= 2) > 0) parts[0] = combine_neighbours(parts[0], nullptr);
    Assign(accumulators_[r], Combine(reduction, Current(accumulators_[r]), parts[0]));
  }

  void EmitScan(const Reduction& scan, const Variables& carry, llvm::Value* mask) {
    IrValues prefix = emitter_.Emit(scan.inputs);
    // Every lane of a carry along the sweep holds the same, and a step may have fewer of them.
    const int lanes = emitter_.lanes();
    const auto resized = [&](IrValues values, int count) {
      for (llvm::Value*& value : values) {
        if (LaneCount(value) == count) continue;
        value = Splat(
            b_, LaneCount(value) == 1 ? value : b_.CreateExtractElement(value, uint64_t{0}), count);
      }
      return values;
    };
    const IrValues before = resized(Current(carry), lanes);
    IrValues results;
    if (pace_.lanes == 1 || lanes == 1) {
      results = Combine(scan, before, prefix);
      Assign(carry, resized(results, LaneCount(Current(carry)[0])));
    } else {
      // Each round adds the last lane of every block's lower half to its upper half.
      const IrValues inits = resized(Inits(scan), lanes);
      prefix = Masked(mask, prefix, inits);
      const int middle = lanes / 2;
      for (int half = 1; half < middle; half *= 2) {
        IrValues lower;
        for (size_t i = 0; i < prefix.size(); ++i) {
          lower.push_back(Shuffle(b_, {prefix[i], inits[i]}, lanes, [&](int lane) {
            return (lane & half) != 0 ? lane / half * half - 1 : lanes + lane;
          }));
        }
        prefix = Combine(scan, lower, prefix);
      }
      // The last round broadcasts to all lanes. LLVM would fill only half of a register, whose
      // other half may then make it wait for the step before.
      const IrValues low = Shuffled(prefix, lanes, [&](int) { return middle - 1; });
      const IrValues high = Shuffled(prefix, lanes, [&](int) { return lanes - 1; });
      llvm::Value* is_high = b_.CreateICmpUGE(LaneNumbers(b_.getInt32Ty(), lanes),
                                              Splat(b_, b_.getInt32(middle), lanes));
      results = Combine(scan, before, Combine(scan, Masked(is_high, low, inits), prefix));
      // Not taken from the results, which keeps the chain from step to step one op long.
      Assign(carry, resized(Combine(scan, before, Combine(scan, low, high)), lanes_));
    }
    for (size_t i = 0; i < results.size(); ++i) emitter_.Define(scan.results[i], results[i]);
  }

  void Finish(size_t r) {
    const Reduction& reduction = sweep_.reductions[r];
    std::vector<IrValues> partial(chains_);
    for (int chain = 0; chain < chains_; ++chain) {
      partial[chain] = Current(accumulators_[r * chains_ + chain]);
    }
    for (int half = chains_ / 2; half > 0; half /= 2) {
      for (int i = 0; i < half; ++i) partial[i] = Combine(reduction, partial[i], partial[i + half]);
    }
    IrValues total = partial[0];
    for (int half = FoldsEachStep(reduction) ? 0 : pace_.lanes / 2; half > 0; half /= 2) {
      const IrValues low = Shuffled(total, half, [](int lane) { return lane; });
      total = Combine(reduction, low, Shuffled(total, half, [&](int lane) { return lane + half; }));
    }
    for (size_t i = 0; i < total.size(); ++i) emitter_.Define(reduction.results[i], total[i]);
  }

  ExprEmitter& emitter_;
  IrBuilder& b_;
  const Sweep& sweep_;
  const Pace pace_;
  const RowContext& row_;
  const int chains_;
  const int lanes_;  // Of the accumulators.
  std::vector<Variables> carries_;
  llvm::AllocaInst* packed_count_ = nullptr;
  std::vector<Variables> accumulators_;  // By reduction, then by chain.
};

}  // namespace

void EmitSweep(ExprEmitter& emitter, const Sweep& sweep, Pace pace, const RowContext& row) {
  if (sweep.dims.empty()) return emitter.EmitStores(sweep.stores, row.mask);
  SweepEmitter(emitter, sweep, pace, row).Emit();
}

const Store* StoreToAlign(const ExprEmitter& emitter, const Sweep& sweep, int slot, Range range,
                          Pace pace) {
  for (const Store& store : sweep.stores) {
    const KernelBuffer& buffer = emitter.binding(store.buffer).buffer;
    if (pace.lanes == 1 || buffer.local || StrideOf(store.offset, slot) != 1) continue;
    if ((store.offset->vars & kDependsOnState) != 0) continue;
    ExprPool& pool = emitter.pool();
    const AffineView first(Substitution(pool, slot, pool.Index(range.min))(store.offset));
    uint64_t bits = first.constant;
    for (const int64_t coefficient : first.coefficients) bits |= coefficient;
    const uint64_t alignment = llvm::MinAlign(buffer.alignment, bits * SizeOf(buffer.dtype));
    return alignment < pace.lanes * SizeOf(buffer.dtype) ? &store : nullptr;
  }
  return nullptr;
}

}  // namespace jitc::cpu

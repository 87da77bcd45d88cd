// KernelEmitter: loads and stores. Those whose offsets differ by constants form a group, which is
// covered by aligned runs of up to 16 bytes.

#include <algorithm>
#include <tuple>

#include "absl/algorithm/container.h"
#include "llvm/Support/MathExtras.h"

#include "codegen/cuda/hardware.h"
#include "codegen/cuda/kernel_emitter.h"
#include "codegen/cuda/points.h"
#include "codegen/cuda/traffic.h"

namespace jitc::cuda {
namespace {

// offset = base + constant
std::pair<const Expr*, int64_t> SplitOffConstant(ExprPool& pool, const Expr* offset) {
  const int64_t constant = AffineView(offset).constant;
  return {pool.Shift(offset, -constant), constant};
}

// Offers the run of `lanes` positions from `first` to `take`, with how many of them are keys of
// `wanted`. If it declines, its halves are offered. A single position must be taken.
using TakeRun = absl::FunctionRef<bool(int64_t first, int lanes, int used)>;
template <typename Map>
void OfferRun(const Map& wanted, int64_t first, int lanes, TakeRun take) {
  int used = 0;
  for (int lane = 0; lane < lanes; ++lane) used += wanted.contains(first + lane);
  if (used == 0 || take(first, lanes, used)) return;
  OfferRun(wanted, first, lanes / 2, take);
  OfferRun(wanted, first + lanes / 2, lanes / 2, take);
}

template <typename Map>
void CoverWithRuns(const Map& wanted, int most_lanes, TakeRun take) {
  for (auto next = wanted.begin(); next != wanted.end();) {
    const int64_t first = next->first - llvm::mod(next->first, most_lanes);
    OfferRun(wanted, first, most_lanes, take);
    next = wanted.lower_bound(first + most_lanes);
  }
}

llvm::Value* Packed(IrBuilder& b, IrValueSpan lanes) {
  if (lanes.size() == 1) return lanes[0];
  llvm::Value* vector =
      llvm::PoisonValue::get(llvm::FixedVectorType::get(lanes[0]->getType(), lanes.size()));
  for (size_t i = 0; i < lanes.size(); ++i) vector = b.CreateInsertElement(vector, lanes[i], i);
  return vector;
}

// `load` if `predicate` holds, otherwise `fallback`. ptxas turns the branch into a predicate.
llvm::Value* Predicated(IrBuilder& b, llvm::Value* predicate, llvm::Value* fallback,
                        absl::FunctionRef<llvm::Value*()> load) {
  if (predicate == b.getTrue()) return load();
  llvm::AllocaInst* result = NewVariable(b, fallback->getType());
  b.CreateStore(fallback, result);
  EmitIf(b, predicate, [&] { b.CreateStore(load(), result); });
  return Read(b, result);
}

}  // namespace

llvm::Type* KernelEmitter::MemoryType(int buffer, int lanes) const {
  const DType dtype = buffers_[buffer].dtype;
  return exprs_.TypeOf(dtype == DType::kBool ? DType::kU8 : dtype, lanes);
}

llvm::Value* KernelEmitter::FromMemory(int buffer, llvm::Value* value) {
  return buffers_[buffer].dtype == DType::kBool ? b_.CreateIsNotNull(value) : value;
}

llvm::Value* KernelEmitter::ToMemory(int buffer, llvm::Value* value) {
  return buffers_[buffer].dtype == DType::kBool ? b_.CreateZExt(value, b_.getInt8Ty()) : value;
}

llvm::Value* KernelEmitter::AddressAt(int buffer, llvm::Value* offset) {
  return b_.CreateGEP(MemoryType(buffer, 1), exprs_.binding(buffer).pointer, offset);
}

llvm::Value* KernelEmitter::LoadAt(int buffer, llvm::Value* offset) {
  return FromMemory(buffer, b_.CreateLoad(MemoryType(buffer, 1), AddressAt(buffer, offset)));
}

void KernelEmitter::StoreAt(int buffer, llvm::Value* offset, llvm::Value* value) {
  b_.CreateStore(ToMemory(buffer, value), AddressAt(buffer, offset));
}

// The longest run that is aligned wherever `base` points.
int KernelEmitter::AlignedLanes(int buffer, const Expr* base) const {
  const KernelBuffer& info = buffers_[buffer];
  const int size = SizeOf(info.dtype);
  uint64_t bits = info.alignment;
  for (const int64_t coefficient : AffineView(base).coefficients) bits |= coefficient * size;
  return std::max<int>(1, llvm::MinAlign(bits, kWidestAccess) / size);
}

llvm::Align KernelEmitter::Require(int buffer, int lanes) {
  const int64_t bytes = lanes * SizeOf(buffers_[buffer].dtype);
  if (lanes > 1) needed_alignments_[buffer] = std::max(needed_alignments_[buffer], bytes);
  return llvm::Align(bytes);
}

void KernelEmitter::Load(ExprSpan roots) {
  LoadIf(roots, [](const Expr*) { return true; });
}

void KernelEmitter::LoadIf(ExprSpan roots, absl::FunctionRef<bool(const Expr*)> is_wanted) {
  // By depth, buffer and the id of the base, which makes the order reproducible.
  std::map<std::tuple<int, int, int>, std::pair<const Expr*, LoadGroup>> groups;
  for (const GuardedLoad& load : LoadsOf(roots, [&](const Expr* e) { return exprs_.Knows(e); })) {
    if (!is_wanted(load.value) || (counter_ & ~load.value->vars) != 0) continue;
    const auto [base, constant] = SplitOffConstant(pool(), load.offset());
    auto& group = groups[{load.depth, load.load->buffer(), base->id}];
    group.first = base;
    group.second.emplace(constant, load);
  }
  for (const auto& [key, group] : groups) {
    LoadGroupInRuns(std::get<1>(key), group.first, group.second);
  }
}

void KernelEmitter::LoadGroupInRuns(int buffer, const Expr* base, const LoadGroup& group) {
  const KernelBuffer& info = buffers_[buffer];
  const bool may_read_gaps = !MayChange(info);
  CoverWithRuns(group, AlignedLanes(buffer, base), [&](int64_t first, int lanes, int used) {
    const Expr* start = pool().Shift(base, first);
    const bool is_worthwhile = used == lanes || (may_read_gaps && used > 1 && 2 * used >= lanes);
    // A run must not straddle the end of the buffer.
    bool is_safe = info.size % lanes == 0 || start->range.max + lanes <= info.size;
    if (info.is_partial()) {
      const auto members =
          llvm::make_range(group.lower_bound(first), group.lower_bound(first + lanes));
      is_safe = used == lanes && llvm::all_of(members, [&](const auto& member) {
                  return member.second.load->guard() == members.begin()->second.load->guard();
                });
      is_safe |= lanes == 1;
    }
    if (is_worthwhile && is_safe) LoadRun(buffer, start, lanes, first, group);
    return is_worthwhile && is_safe;
  });
}

// Where some load of a run is wanted, and the run lies in the buffer.
const Expr* KernelEmitter::PredicateOf(int buffer, const Expr* start, int lanes,
                                       absl::Span<const GuardedLoad> loads) {
  const KernelBuffer& info = buffers_[buffer];
  ExprList guards;
  for (const GuardedLoad& load : loads) {
    const Expr* guard =
        Both(pool(), Both(pool(), load.guard, load.load->guard()), pool().Bool(true));
    if (!absl::c_linear_search(guards, guard)) guards.push_back(guard);
  }
  const Expr* is_wanted = pool().Bool(false);
  for (const Expr* guard : guards) is_wanted = pool().Apply(Op::kOr, {is_wanted, guard});
  if (info.is_partial()) return is_wanted;
  return pool().And(is_wanted, pool().InRange(start, {0, info.size - lanes}));
}

void KernelEmitter::LoadRun(int buffer, const Expr* start, int lanes, int64_t first,
                            const LoadGroup& group) {
  const auto members = llvm::make_range(group.lower_bound(first), group.lower_bound(first + lanes));
  std::vector<GuardedLoad> loads;
  IrValues fallback(lanes, llvm::Constant::getNullValue(MemoryType(buffer, 1)));
  for (const auto& [position, load] : members) {
    loads.push_back(load);
    if (load.guard == nullptr) continue;
    fallback[position - first] = ToMemory(buffer, exprs_.Emit(load.otherwise));
  }
  llvm::Value* address = exprs_.AddressOf(buffer, start);
  llvm::Value* predicate = exprs_.Emit(PredicateOf(buffer, start, lanes, loads));
  llvm::Value* run = Predicated(b_, predicate, Packed(b_, fallback), [&] {
    llvm::LoadInst* load =
        b_.CreateAlignedLoad(MemoryType(buffer, lanes), address, Require(buffer, lanes));
    if (!MayChange(buffers_[buffer])) {
      load->setMetadata(llvm::LLVMContext::MD_invariant_load,
                        llvm::MDNode::get(b_.getContext(), {}));
    }
    return load;
  });

  const bool share_a_guard = absl::c_all_of(loads, [&](const GuardedLoad& load) {
    return load.guard == loads[0].guard && load.otherwise == loads[0].otherwise;
  });
  for (const auto& [position, load] : members) {
    llvm::Value* value =
        FromMemory(buffer, lanes == 1 ? run : b_.CreateExtractElement(run, position - first));
    if (load.guard != nullptr && !share_a_guard) {
      value = b_.CreateSelect(exprs_.Emit(load.guard), value, exprs_.Emit(load.otherwise));
    }
    exprs_.Define(load.value, value);
  }
}

void KernelEmitter::PackStores(int buffer, const Expr* base,
                               const std::map<int64_t, llvm::Value*>& values,
                               std::vector<WideStore>& stores) {
  CoverWithRuns(values, AlignedLanes(buffer, base), [&](int64_t first, int lanes, int used) {
    if (used < lanes) return false;
    IrValues run;
    for (int lane = 0; lane < lanes; ++lane) run.push_back(values.at(first + lane));
    stores.push_back({exprs_.AddressOf(buffer, pool().Shift(base, first)), Packed(b_, run),
                      Require(buffer, lanes)});
    return true;
  });
}

void KernelEmitter::StoreAll(absl::Span<const Store> stores) {
  Sweep live;
  for (Store store : stores) {
    store.guard = Both(pool(), store.guard, pool().Bool(true));
    if (ConstantInt(store.guard) != 0) live.stores.push_back(store);
  }
  Load(Roots(live));

  struct Group {
    const Expr* guard;
    const Expr* base;
    std::map<int64_t, llvm::Value*> values;
  };
  std::map<std::tuple<int, int, int>, Group> groups;  // By guard, buffer and base.
  for (const Store& store : live.stores) {
    const auto [base, constant] = SplitOffConstant(pool(), store.offset);
    const Group empty{store.guard, base};
    Group& group =
        groups.try_emplace({store.guard->id, store.buffer, base->id}, empty).first->second;
    group.values[constant] = ToMemory(store.buffer, exprs_.Emit(store.value));
  }
  std::vector<std::pair<llvm::Value*, std::vector<WideStore>>> by_guard;
  for (const auto& [key, group] : groups) {
    llvm::Value* guard = exprs_.Emit(group.guard);
    if (by_guard.empty() || by_guard.back().first != guard) by_guard.push_back({guard, {}});
    PackStores(std::get<1>(key), group.base, group.values, by_guard.back().second);
  }
  for (const auto& [guard, wide_stores] : by_guard) {
    EmitIf(b_, guard, [&] {
      for (const WideStore& store : wide_stores) {
        b_.CreateAlignedStore(store.value, store.address, store.alignment);
      }
    });
  }
}

}  // namespace jitc::cuda

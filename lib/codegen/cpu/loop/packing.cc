#include "codegen/cpu/loop/packing.h"

#include <algorithm>
#include <string>

#include "fmt/format.h"
#include "llvm/IR/IntrinsicsX86.h"
#include "llvm/IR/Module.h"

#include "kernel/rewrite.h"

namespace jitc::cpu {
namespace {

constexpr int kCountSlot = 62;
constexpr int kAvx2Bytes = 32;

void AddConjuncts(const Expr* condition, ExprList& conjuncts) {
  if (!condition->Is(Op::kAnd)) return conjuncts.push_back(condition);
  for (const Expr* part : condition->operands) AddConjuncts(part, conjuncts);
}

class PackingStep {
 public:
  PackingStep(ExprEmitter& emitter, const Sweep& step)
      : emitter_(emitter),
        b_(emitter.builder()),
        pool_(emitter.pool()),
        store_(step.stores[0]),
        lanes_(emitter.lanes()),
        size_(SizeOf(store_.value->dtype)),
        extent_(step.dims[0].extent) {
    const Expr* scanned = step.scans[0].results[0];
    const Expr* number = pool_.Var(kCountSlot, {1, extent_});
    Rewriter numbered(pool_, [&](Rewriter&, const Expr& expr) {
      return &expr == scanned ? pool_.Convert(number, scanned->dtype) : nullptr;
    });
    offset_ = numbered(store_.offset);
    ExprList tests;
    AddConjuncts(Both(pool_, store_.guard, pool_.Bool(true)), tests);
    for (const Expr* test : tests) {
      const Expr*& kind = numbered(test) == test ? is_kept_ : has_room_;
      kind = pool_.And(kind, numbered(test));
    }
  }

  void Emit(llvm::AllocaInst* count, llvm::Value* mask) {
    llvm::Value* kept = emitter_.Emit(is_kept_);
    if (mask != nullptr) kept = b_.CreateAnd(kept, mask);
    llvm::Value* bits =
        b_.CreateZExt(b_.CreateBitCast(kept, b_.getIntNTy(lanes_)), b_.getInt64Ty());
    llvm::Value* values = emitter_.Emit(store_.value);
    if (store_.value->dtype == DType::kBool)
      values = b_.CreateZExt(values, values->getType()->getWithNewBitWidth(8));
    llvm::Value* before = Read(b_, count);
    b_.CreateStore(b_.CreateAdd(before, PopulationOf(bits)), count);

    const Place first = PlaceOf(before, 1);
    const Place last = PlaceOf(before, lanes_);
    llvm::Value* is_unbroken =
        b_.CreateICmpEQ(b_.CreateSub(last.offset, first.offset), b_.getInt64(lanes_ - 1));
    EmitIf(
        b_,
        b_.CreateAnd(
            {b_.CreateICmpSLE(before, b_.getInt64(extent_ - lanes_)), is_unbroken, last.has_room}),
        [&] { StoreWhole(values, bits, AddressOf(first)); },
        [&] { StoreEach(values, bits, before); });
  }

 private:
  struct Place {
    llvm::Value* offset;
    llvm::Value* has_room;
  };

  // Of the element that comes `distance` after the first `count`.
  Place PlaceOf(llvm::Value* count, int distance) {
    const ExprEmitter::Scope scope(emitter_, nullptr,
                                   {{kCountSlot, b_.CreateAdd(count, b_.getInt64(distance))}});
    return {emitter_.EmitScalar(offset_), emitter_.EmitScalar(has_room_)};
  }

  llvm::Value* After(llvm::Value* address, llvm::Value* elements) {
    return b_.CreateGEP(b_.getIntNTy(8 * size_), address, elements);
  }
  llvm::Value* AddressOf(const Place& place) {
    return After(emitter_.binding(store_.buffer).pointer, place.offset);
  }
  llvm::Value* PopulationOf(llvm::Value* bits) {
    return b_.CreateUnaryIntrinsic(llvm::Intrinsic::ctpop, bits);
  }

  // There is room for every lane, so what follows the kept ones is left for later steps to replace.
  void StoreWhole(llvm::Value* values, llvm::Value* bits, llvm::Value* address) {
    const int width = WidthToPack();
    for (int first = 0; first < lanes_; first += width) {
      llvm::Value* own =
          b_.CreateAnd(b_.CreateLShr(bits, first), llvm::maskTrailingOnes<uint64_t>(width));
      llvm::Value* part =
          lanes_ == 1 ? values
                      : Shuffle(b_, {values}, width, [&](int lane) { return first + lane; });
      b_.CreateAlignedStore(width == 1 ? part : Packed(part, own), address, llvm::Align(size_));
      address = After(address, width == 1 ? own : PopulationOf(own));
    }
  }

  // The lanes that one instruction packs.
  int WidthToPack() const {
    const TargetFeatures& features = emitter_.target().features;
    const int bytes = std::min(lanes_ * size_, features.vector_bytes);
    const bool has_instruction =
        features.architecture == Architecture::kX86 && size_ >= 4 && bytes >= kAvx2Bytes;
    return has_instruction ? bytes / size_ : 1;
  }

  llvm::Value* Packed(llvm::Value* vector, llvm::Value* bits) {
    const int width = LaneCount(vector);
    if (emitter_.target().features.vector_bytes > kAvx2Bytes) {
      llvm::Value* mask = b_.CreateBitCast(b_.CreateTrunc(bits, b_.getIntNTy(width)),
                                           llvm::FixedVectorType::get(b_.getInt1Ty(), width));
      // Zen's form that zeroes the other lanes waits for its destination.
      return b_.CreateIntrinsic(llvm::Intrinsic::experimental_vector_compress, {vector->getType()},
                                {vector, mask, vector});
    }
    constexpr int kWords = kAvx2Bytes / 4;
    auto* words = llvm::FixedVectorType::get(b_.getInt32Ty(), kWords);
    llvm::Value* order = b_.CreateAlignedLoad(
        llvm::FixedVectorType::get(b_.getInt8Ty(), kWords),
        b_.CreateGEP(b_.getInt64Ty(), WordOrders(width), bits), llvm::Align(1));
    llvm::Value* packed =
        b_.CreateIntrinsic(llvm::Intrinsic::x86_avx2_permd, {},
                           {b_.CreateBitCast(vector, words), b_.CreateZExt(order, words)});
    return b_.CreateBitCast(packed, vector->getType());
  }

  // For each mask of `width` lanes: the numbers of the words of its lanes, a byte for each.
  llvm::Constant* WordOrders(int width) {
    const std::string name = fmt::format("word_orders_{}", width);
    llvm::Module& module = *b_.GetInsertBlock()->getModule();
    if (llvm::Constant* made = module.getNamedGlobal(name)) return made;
    constexpr int kWords = kAvx2Bytes / 4;
    std::string orders;
    for (int bits = 0; bits < 1 << width; ++bits) {
      for (int word = 0; word < kWords; ++word) {
        if ((bits >> (word * width / kWords) & 1) != 0) orders.push_back(static_cast<char>(word));
      }
      orders.resize((bits + 1) * kWords);
    }
    return b_.CreateGlobalString(orders, name, 0, nullptr, /*AddNull=*/false);
  }

  void StoreEach(llvm::Value* values, llvm::Value* bits, llvm::Value* before) {
    llvm::AllocaInst* left = NewVariable(b_, b_.getInt64Ty());
    b_.CreateStore(bits, left);
    EmitLoop(b_, b_.getInt64(0), PopulationOf(bits), [&](llvm::Value* done, llvm::Instruction*) {
      llvm::Value* rest = Read(b_, left);
      b_.CreateStore(b_.CreateAnd(rest, b_.CreateSub(rest, b_.getInt64(1))), left);
      llvm::Value* lane = b_.CreateBinaryIntrinsic(llvm::Intrinsic::cttz, rest, b_.getTrue());
      const Place place = PlaceOf(b_.CreateAdd(before, done), 1);
      EmitIf(b_, place.has_room, [&] {
        b_.CreateAlignedStore(lanes_ == 1 ? values : b_.CreateExtractElement(values, lane),
                              AddressOf(place), llvm::Align(size_));
      });
      return b_.CreateAdd(done, b_.getInt64(1));
    });
  }

  ExprEmitter& emitter_;
  IrBuilder& b_;
  ExprPool& pool_;
  const Store& store_;
  const int lanes_;
  const int size_;
  const int64_t extent_;
  const Expr* is_kept_ = pool_.Bool(true);
  // In terms of an element's number among those that are kept, from 1.
  const Expr* offset_;
  const Expr* has_room_ = pool_.Bool(true);
};

}  // namespace

std::optional<Sweep> TakePacking(Sweep& sweep) {
  if (std::ranges::count(sweep.stores, true, &Store::packs) != 1) return std::nullopt;
  const auto store = std::ranges::find(sweep.stores, true, &Store::packs);
  const std::vector<const Expr*> used = Reachable({store->offset});
  const auto scan = std::ranges::find_first_of(
      sweep.scans, used, {}, [](const Reduction& each) { return each.results[0]; });
  if (scan == sweep.scans.end()) return std::nullopt;
  Sweep packing = {.dims = sweep.dims, .scans = {*scan}, .stores = {*store}};
  sweep.scans.erase(scan);
  sweep.stores.erase(store);
  return packing;
}

void EmitPackingStep(ExprEmitter& emitter, const Sweep& step, llvm::AllocaInst* count,
                     llvm::Value* mask) {
  PackingStep(emitter, step).Emit(count, mask);
}

}  // namespace jitc::cpu

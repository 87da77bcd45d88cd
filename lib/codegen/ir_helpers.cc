#include "codegen/ir_helpers.h"

#include <vector>

#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

namespace jitc {
namespace {

// Ends the current block at the insertion point, unterminated. Returns the block with the rest.
llvm::BasicBlock* SplitOffRest(IrBuilder& b) {
  llvm::BasicBlock* block = b.GetInsertBlock();
  if (b.GetInsertPoint() == block->end()) return NewBlock(b, "join");
  llvm::BasicBlock* rest = block->splitBasicBlock(b.GetInsertPoint(), "join");
  block->getTerminator()->eraseFromParent();
  b.SetInsertPoint(block);
  return rest;
}

llvm::Value* Extreme(IrBuilder& b, llvm::CmpInst::Predicate first_wins, llvm::Value* x,
                     llvm::Value* y) {
  return b.CreateSelect(b.CreateICmp(first_wins, x, y), x, y);
}

}  // namespace

llvm::BasicBlock* NewBlock(IrBuilder& b, const char* name) {
  return llvm::BasicBlock::Create(b.getContext(), name, b.GetInsertBlock()->getParent());
}

llvm::AllocaInst* NewVariable(IrBuilder& b, llvm::Type* type) {
  llvm::BasicBlock& entry = b.GetInsertBlock()->getParent()->getEntryBlock();
  return IrBuilder(&entry, entry.begin()).CreateAlloca(type);
}

llvm::Value* Read(IrBuilder& b, llvm::AllocaInst* variable) {
  return b.CreateLoad(variable->getAllocatedType(), variable);
}

void PromoteVariables(llvm::Function& function) {
  std::vector<llvm::AllocaInst*> variables;
  for (llvm::Instruction& instruction : function.getEntryBlock()) {
    auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if (variable != nullptr && llvm::isAllocaPromotable(variable)) variables.push_back(variable);
  }
  if (variables.empty()) return;
  llvm::DominatorTree dominators(function);
  llvm::PromoteMemToReg(variables, dominators);
}

void EmitIf(IrBuilder& b, llvm::Value* condition, absl::FunctionRef<void()> then,
            absl::FunctionRef<void()> otherwise) {
  if (const auto* known = llvm::dyn_cast<llvm::ConstantInt>(condition)) {
    return known->isOne() ? then() : otherwise();
  }
  llvm::BasicBlock* rest = SplitOffRest(b);
  llvm::BasicBlock* then_block = NewBlock(b, "then");
  llvm::BasicBlock* else_block = NewBlock(b, "else");
  b.CreateCondBr(condition, then_block, else_block);
  for (const auto& [block, emit] : {std::pair(then_block, then), {else_block, otherwise}}) {
    b.SetInsertPoint(block);
    emit();
    b.CreateBr(rest);
  }
  b.SetInsertPoint(rest, rest->begin());
}

llvm::Value* EmitUnlikely(IrBuilder& b, llvm::Value* is_rare, llvm::Value* usual,
                          absl::FunctionRef<llvm::Value*()> emit) {
  llvm::BasicBlock* rest = SplitOffRest(b);
  llvm::BasicBlock* head = b.GetInsertBlock();
  llvm::BasicBlock* rare = NewBlock(b, "rare");
  b.CreateCondBr(is_rare, rare, rest,
                 llvm::MDBuilder(b.getContext()).createUnlikelyBranchWeights());
  b.SetInsertPoint(rare);
  llvm::Value* exact = emit();
  rare = b.GetInsertBlock();
  b.CreateBr(rest);
  b.SetInsertPoint(rest, rest->begin());
  llvm::PHINode* result = b.CreatePHI(usual->getType(), 2);
  result->addIncoming(usual, head);
  result->addIncoming(exact, rare);
  return result;
}

llvm::Value* EmitLoop(IrBuilder& b, llvm::Value* start, llvm::Value* limit, CountedBody body) {
  llvm::Value* runs = b.CreateICmpSLT(start, limit);
  if (runs == b.getFalse()) return start;
  llvm::BasicBlock* loop = NewBlock(b, "loop");
  llvm::BasicBlock* exit = NewBlock(b, "exit");
  const bool may_skip = runs != b.getTrue();
  llvm::Instruction* entry = may_skip ? b.CreateCondBr(runs, loop, exit) : b.CreateBr(loop);

  b.SetInsertPoint(loop);
  llvm::PHINode* counter = b.CreatePHI(start->getType(), 2);
  counter->addIncoming(start, entry->getParent());
  llvm::Value* next = body(counter, entry);
  llvm::BasicBlock* latch = b.GetInsertBlock();
  counter->addIncoming(next, latch);
  b.CreateCondBr(b.CreateICmpSLT(next, limit), loop, exit);

  exit->moveAfter(latch);
  b.SetInsertPoint(exit);
  if (!may_skip) return next;
  llvm::PHINode* last = b.CreatePHI(start->getType(), 2);
  last->addIncoming(start, entry->getParent());
  last->addIncoming(next, latch);
  return last;
}

void EmitWhile(IrBuilder& b, absl::FunctionRef<llvm::Value*()> condition,
               absl::FunctionRef<void()> body) {
  llvm::BasicBlock* rest = SplitOffRest(b);
  llvm::BasicBlock* test = NewBlock(b, "while");
  llvm::BasicBlock* repeated = NewBlock(b, "do");
  b.CreateBr(test);
  b.SetInsertPoint(test);
  b.CreateCondBr(condition(), repeated, rest);
  b.SetInsertPoint(repeated);
  body();
  b.CreateBr(test);
  b.SetInsertPoint(rest, rest->begin());
}

llvm::Value* EmitMin(IrBuilder& b, llvm::Value* x, llvm::Value* y) {
  return Extreme(b, llvm::CmpInst::ICMP_SLT, x, y);
}

llvm::Value* EmitMax(IrBuilder& b, llvm::Value* x, llvm::Value* y) {
  return Extreme(b, llvm::CmpInst::ICMP_SGT, x, y);
}

int LaneCount(const llvm::Value* value) {
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(value->getType());
  return vector != nullptr ? static_cast<int>(vector->getNumElements()) : 1;
}

llvm::Value* Splat(IrBuilder& b, llvm::Value* scalar, int lanes) {
  return lanes == 1 ? scalar : b.CreateVectorSplat(lanes, scalar);
}

llvm::Constant* LaneNumbers(llvm::Type* element, int lanes, int64_t step) {
  llvm::SmallVector<llvm::Constant*, 16> numbers;
  for (uint64_t lane = 0; lane < lanes; ++lane) {
    const llvm::APInt number(64, lane * step);
    numbers.push_back(llvm::ConstantInt::get(element, number.trunc(element->getIntegerBitWidth())));
  }
  return lanes == 1 ? numbers[0] : llvm::ConstantVector::get(numbers);
}

llvm::Value* AnyLane(IrBuilder& b, llvm::Value* mask) {
  return mask->getType()->isVectorTy() ? b.CreateOrReduce(mask) : mask;
}

llvm::Value* Shuffle(IrBuilder& b, IrValueSpan vectors, int lanes,
                     absl::FunctionRef<int(int)> source) {
  llvm::SmallVector<int, 32> mask;
  for (int lane = 0; lane < lanes; ++lane) mask.push_back(source(lane));
  if (vectors.size() == 2) return b.CreateShuffleVector(vectors[0], vectors[1], mask);
  llvm::Value* all = vectors.size() == 1
                         ? vectors[0]
                         : llvm::concatenateVectors(b, {vectors.data(), vectors.size()});
  if (lanes == 1) return b.CreateExtractElement(all, mask[0]);
  return b.CreateShuffleVector(all, mask);
}

// For AVX-512, LLVM 22 merges a truncation into a masked store. If it then finds that the mask has
// one lane, it stores that lane in the wide type, past the element. A fence keeps the two apart,
// and is no instruction.
void EmitMaskedStore(IrBuilder& b, llvm::Value* value, llvm::Value* address, llvm::Align alignment,
                     llvm::Value* mask) {
  llvm::Type* type = value->getType();
  const int bits = static_cast<int>(type->getPrimitiveSizeInBits());
  if (b.GetInsertBlock()->getModule()->getTargetTriple().isX86() &&
      type->getScalarSizeInBits() < 64) {
    // Only floats can be fenced, and these fill a register.
    const int lanes = LaneCount(value);
    const int padded = lanes * std::max(128 / bits, 1);
    value = Shuffle(b, {value}, padded, [&](int lane) { return lane % lanes; });
    llvm::Type* floats = llvm::FixedVectorType::get(b.getFloatTy(), std::max(bits, 128) / 32);
    value = b.CreateBitCast(b.CreateArithmeticFence(b.CreateBitCast(value, floats), floats),
                            value->getType());
    value = Shuffle(b, {value}, lanes, [](int lane) { return lane; });
  }
  b.CreateMaskedStore(value, address, alignment, mask);
}

// log2(n) rounds of a perfect shuffle. Each is one unpack instruction if a block is 16 bytes.
IrValues TransposeBlocks(IrBuilder& b, IrValues rows) {
  const int n = static_cast<int>(rows.size());
  const int lanes = LaneCount(rows[0]);
  for (int round = 1; round < n; round *= 2) {
    IrValues zipped;
    for (int i = 0; i < n; ++i) {
      zipped.push_back(Shuffle(b, {rows[i / 2], rows[i / 2 + n / 2]}, lanes, [&](int lane) {
        const int block = lane / n * n;
        return lane % 2 * lanes + block + i % 2 * (n / 2) + lane % n / 2;
      }));
    }
    rows = std::move(zipped);
  }
  return rows;
}

}  // namespace jitc

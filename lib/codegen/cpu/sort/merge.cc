#include "codegen/cpu/sort/merge.h"

#include "llvm/Support/MathExtras.h"

#include "codegen/cpu/elements.h"

namespace jitc::cpu {

MergeEmitter::MergeEmitter(const ExprEmitter& emitter, const ScalarFunction& less, ExprSpan fields)
    : emitter_(emitter), b_(emitter.builder()), less_(less) {
  for (const Expr* field : fields) types_.push_back(emitter.TypeOf(field->dtype, 1));
}

IrValues MergeEmitter::Load(const IrValues& arrays, llvm::Value* index) {
  IrValues record;
  for (size_t i = 0; i < arrays.size(); ++i) {
    record.push_back(LoadElements(b_, types_[i], ElementAt(b_, types_[i], arrays[i], index)));
  }
  return record;
}

llvm::Value* MergeEmitter::Less(const IrValues& left, const IrValues& right) {
  IrValues arguments;
  for (size_t i = 0; i < left.size(); ++i) arguments.append({left[i], right[i]});
  return emitter_.Call(less_, arguments)[0];
}

// Has no branch but the loop's own: comparisons are as good as random.
void MergeEmitter::EmitMerge(const IrValues& from, Run left, Run right, const IrValues& to,
                             Run output) {
  llvm::AllocaInst* next_left = NewVariable(b_, b_.getInt64Ty());
  llvm::AllocaInst* next_right = NewVariable(b_, b_.getInt64Ty());
  b_.CreateStore(left.start, next_left);
  b_.CreateStore(right.start, next_right);
  EmitLoop(b_, output.start, output.limit, [&](llvm::Value* position, llvm::Instruction*) {
    llvm::Value* i = Read(b_, next_left);
    llvm::Value* j = Read(b_, next_right);
    const IrValues left_record = Load(from, i);
    llvm::Value* is_less = Less(Load(from, j), left_record);
    llvm::Value* has_right = b_.CreateICmpSLT(j, right.limit);
    llvm::Value* takes_right = b_.CreateAnd(is_less, has_right);
    takes_right = b_.CreateOr(takes_right, b_.CreateICmpSGE(i, left.limit));
    llvm::Value* step = b_.CreateZExt(takes_right, b_.getInt64Ty());
    const IrValues record =
        Load(from, b_.CreateAdd(i, b_.CreateAnd(b_.CreateSub(j, i), b_.CreateNeg(step))));
    for (size_t f = 0; f < record.size(); ++f) {
      StoreElements(b_, record[f], ElementAt(b_, types_[f], to[f], position));
    }
    b_.CreateStore(b_.CreateSub(b_.CreateAdd(i, b_.getInt64(1)), step), next_left);
    b_.CreateStore(b_.CreateAdd(j, step), next_right);
    return b_.CreateAdd(position, b_.getInt64(1));
  });
}

bool MergeEmitter::EndsInSpare(int64_t capacity) { return llvm::Log2_64_Ceil(capacity) % 2 == 1; }

void MergeEmitter::EmitSort(const IrValues& arrays, const IrValues& spare, llvm::Value* size,
                            int64_t capacity) {
  const unsigned rounds = llvm::Log2_64_Ceil(capacity);
  EmitLoop(b_, b_.getInt64(0), b_.getInt64(rounds), [&](llvm::Value* round, llvm::Instruction*) {
    llvm::Value* is_odd = b_.CreateTrunc(round, b_.getInt1Ty());
    IrValues from;
    IrValues to;
    for (size_t i = 0; i < arrays.size(); ++i) {
      from.push_back(b_.CreateSelect(is_odd, spare[i], arrays[i]));
      to.push_back(b_.CreateSelect(is_odd, arrays[i], spare[i]));
    }
    llvm::Value* width = b_.CreateShl(b_.getInt64(1), round);
    EmitLoop(b_, b_.getInt64(0), size, [&](llvm::Value* start, llvm::Instruction*) {
      llvm::Value* middle = EmitMin(b_, b_.CreateAdd(start, width), size);
      llvm::Value* limit = EmitMin(b_, b_.CreateAdd(middle, width), size);
      EmitMerge(from, {start, middle}, {middle, limit}, to, {start, limit});
      return limit;
    });
    return b_.CreateAdd(round, b_.getInt64(1));
  });
}

}  // namespace jitc::cpu

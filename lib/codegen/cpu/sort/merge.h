// Merge sort with an inlined comparator. Whatever that answers, it takes the same number of steps
// and stays within its arrays.
#pragma once

#include "codegen/expr_emitter.h"

namespace jitc::cpu {

// Works on records whose fields are in separate arrays, one for each input of the comparator.
class MergeEmitter {
 public:
  MergeEmitter(const ExprEmitter& emitter, const ScalarFunction& less, ExprSpan fields);

  // Sorts the first `size` records of `arrays`, by way of `spare`. Each array must have room
  // for one more.
  void EmitSort(const IrValues& arrays, const IrValues& spare, llvm::Value* size, int64_t capacity);
  static bool EndsInSpare(int64_t capacity);

 private:
  struct Run {
    llvm::Value* start;
    llvm::Value* limit;
  };

  IrValues Load(const IrValues& arrays, llvm::Value* index);
  llvm::Value* Less(const IrValues& left, const IrValues& right);
  // Fills `output` of `to` from two runs of `from`, which hold at least as many records.
  void EmitMerge(const IrValues& from, Run left, Run right, const IrValues& to, Run output);

  const ExprEmitter& emitter_;
  IrBuilder& b_;
  const ScalarFunction& less_;
  llvm::SmallVector<llvm::Type*, 4> types_;
};

}  // namespace jitc::cpu

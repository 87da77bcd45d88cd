// A Sort kernel: each row is evaluated into scratch memory, put in order there, and stored.
// If its comparator only compares keys, those alone are sorted, by a precompiled routine.
// Rows that threads share have their keys and records in arguments instead: see sort_phases.h.

#include <algorithm>
#include <optional>
#include <vector>

#include "llvm/Support/MathExtras.h"

#include "artifact/steps.h"
#include "codegen/cpu/elements.h"
#include "codegen/cpu/kernel_emitter.h"
#include "codegen/cpu/loop/cost_model.h"
#include "codegen/cpu/loop/sweep_emitter.h"
#include "codegen/cpu/sort/keys.h"
#include "codegen/cpu/sort/merge.h"
#include "codegen/cpu/sort/phases.h"
#include "kernel/transforms/loop_transforms.h"
#include "runtime/cpu/sort_radix.h"

namespace jitc::cpu {
namespace {

constexpr int64_t kMinTaskElements = 2048;

class SortEmitter {
 public:
  // The inputs that follow those with outputs are the words of the key.
  SortEmitter(const Kernel& kernel, const Frame& frame)
      : sort_(std::get<Sort>(kernel.form)),
        size_(sort_.along.extent),
        frame_(frame),
        b_(frame.builder),
        pool_(*kernel.pool),
        position_(pool_.Var(sort_.along.slot, sort_.along.range())),
        target_(EmitterTargetFor(frame.target)),
        lanes_(NaturalLanes(kernel, frame.target.features)),
        buffers_(BindArguments(kernel, frame)) {}

  KernelNeeds Emit() {
    const bool has_keys = sort_.inputs.size() > sort_.outputs.size();
    const int64_t tasks = !sort_.keys_and_records.empty() ? EmitSharedRows()
                          : has_keys                      ? EmitKeySort()
                                                          : EmitMergeSort();
    return {tasks, scratch_bytes_, min_shared_tasks_};
  }

 private:
  // Is given the number of a row, and the parts of it to do: the first, and the one after the last.
  using RowBody = absl::FunctionRef<void(llvm::Value*, llvm::Value*, llvm::Value*)>;

  // These four return the number of tasks.
  int64_t EmitMergeSort() {
    std::vector<Store> fills;
    std::vector<Store> results;
    IrValues arrays;
    IrValues spares;
    for (size_t i = 0; i < sort_.inputs.size(); ++i) {
      const DType dtype = sort_.inputs[i]->dtype;
      const int array = AddScratch(dtype, size_ + 1);
      const int spare = AddScratch(dtype, size_ + 1);
      arrays.push_back(buffers_[array].pointer);
      spares.push_back(buffers_[spare].pointer);
      fills.push_back({array, position_, sort_.inputs[i]});
      if (sort_.outputs[i] == kUnusedOutput) continue;
      results.push_back({sort_.outputs[i], sort_.offset,
                         Scratch(MergeEmitter::EndsInSpare(size_) ? spare : array), sort_.guard});
    }
    return ForEachRow(1, [&](llvm::Value*, llvm::Value*, llvm::Value*) {
      StoreAlong(fills, size_);
      MergeEmitter(*emitter_, sort_.less, sort_.inputs).EmitSort(arrays, spares, Length(), size_);
      StoreAlong(results, sort_.keep);
    });
  }

  int64_t EmitKeySort() {
    const ExprSpan words = ExprSpan(sort_.inputs).subspan(sort_.outputs.size());
    const auto word_count = static_cast<int64_t>(words.size());
    const int keys = AddScratch(DType::kU32, word_count * size_);
    const int records = AddScratch(DType::kU64, RecordCount(size_, 1));
    std::vector<Store> fills;
    fills.reserve(word_count + sort_.outputs.size());
    for (int64_t w = 0; w < word_count; ++w) {
      fills.push_back({keys, pool_.Shift(position_, w * size_), words[w]});
    }
    std::vector<Store> results;
    for (size_t i = 0; i < sort_.outputs.size(); ++i) {
      if (sort_.outputs[i] == kUnusedOutput) continue;
      const Expr* value = sort_.inputs[i];
      if (IsWorthKeeping(sort_, value)) {
        fills.push_back({AddScratch(value->dtype, size_), position_, value});
        value = Scratch(fills.back().buffer);
      }
      results.push_back({sort_.outputs[i], sort_.offset, value, sort_.guard});
    }
    return ForEachRow(1, [&](llvm::Value*, llvm::Value*, llvm::Value*) {
      StoreAlong(fills, size_);
      SortAndStore({buffers_[keys].pointer, Int(word_count), Int(size_), Length(), Kept(), Int(1),
                    Int(0), Int(1), buffers_[records].pointer},
                   results);
    });
  }

  int64_t EmitSharedRows() {
    std::vector<Store> results;
    for (size_t i = 0; i < sort_.outputs.size(); ++i) {
      if (sort_.outputs[i] != kUnusedOutput)
        results.push_back({sort_.outputs[i], sort_.offset, sort_.inputs[i], sort_.guard});
    }
    const int64_t rows = PointCount(sort_.parallel);
    const int64_t parts = PartCount(sort_);
    const BufferBinding& keys = buffers_[sort_.keys_and_records[0]];
    const BufferBinding& records = buffers_[sort_.keys_and_records[1]];
    return ForEachRow(
        parts, [&](llvm::Value* row, llvm::Value* first_part, llvm::Value* limit_part) {
          const auto row_of = [&](const BufferBinding& array) {
            const int64_t row_bytes = array.buffer.size / rows * SizeOf(array.buffer.dtype);
            return b_.CreatePtrAdd(array.pointer, b_.CreateMul(row, Int(row_bytes)));
          };
          SortAndStore({row_of(keys), Int(keys.buffer.size / rows / size_), Int(size_), Length(),
                        Kept(), Int(parts), first_part, limit_part, row_of(records)},
                       results);
        });
  }

  // A task is one part of a row, or several whole rows.
  int64_t ForEachRow(int64_t parts, RowBody body) {
    emitter_.emplace(b_, pool_, target_, buffers_);
    const int64_t each =
        llvm::divideCeilSigned(kMinTaskElements, IsTopK(sort_) ? size_ / 8 : size_);
    const int64_t tasks = llvm::divideCeilSigned(PointCount(sort_.parallel) * parts, each);
    llvm::Value* total = Int(parts);
    for (const Dim& dim : sort_.parallel) total = b_.CreateMul(total, EmitCount(*emitter_, dim));
    const bool runs_all = frame_.start == nullptr || tasks == 1;
    if (!runs_all) {
      llvm::Value* count = b_.CreateUDiv(b_.CreateAdd(total, Int(each - 1)), Int(each));
      min_shared_tasks_ = ReportTasks(frame_, count, kMinParallelCycles);
    }
    llvm::Value* start = runs_all ? Int(0) : b_.CreateMul(frame_.start, Int(each));
    llvm::Value* limit =
        runs_all ? total : EmitMin(b_, b_.CreateMul(frame_.limit, Int(each)), total);
    EmitLoop(b_, start, limit, [&](llvm::Value* part, llvm::Instruction* entry) {
      llvm::Value* number = b_.CreateUDiv(part, Int(parts));
      llvm::Value* row_start = b_.CreateMul(number, Int(parts));
      llvm::Value* next = EmitMin(b_, b_.CreateAdd(row_start, Int(parts)), limit);
      const std::vector<VarBinding> vars = Digits(*emitter_, sort_.parallel, number);
      const ExprEmitter::Scope scope(*emitter_, entry, vars, /*starts_row=*/true);
      llvm::Value* row = Int(0);  // Among as many as there could be.
      for (size_t d = 0; d < vars.size(); ++d) {
        row = b_.CreateAdd(b_.CreateMul(row, Int(sort_.parallel[d].extent)), vars[d].value);
      }
      body(row, b_.CreateSub(part, row_start), b_.CreateSub(next, row_start));
      return next;
    });
    return tasks;
  }

  llvm::Value* Length() { return EmitCount(*emitter_, sort_.along); }
  llvm::Value* Kept() { return EmitMin(b_, Length(), Int(sort_.keep)); }

  llvm::Value* Int(int64_t value) const { return b_.getInt64(value); }

  int AddScratch(DType dtype, int64_t size) {
    buffers_.push_back({{.dtype = dtype, .size = size, .alignment = kBufferAlignment},
                        b_.CreateConstGEP1_64(b_.getInt8Ty(), frame_.scratch, scratch_bytes_)});
    scratch_bytes_ += llvm::alignTo(size * SizeOf(dtype), kBufferAlignment);
    return static_cast<int>(buffers_.size()) - 1;
  }

  const Expr* Scratch(int buffer) {
    return pool_.Load(buffers_[buffer].buffer.dtype, buffer, position_, /*changes=*/true);
  }

  // Makes the stores for the first `count` positions of the row.
  void StoreAlong(std::vector<Store> stores, int64_t count) {
    const Dim dim{sort_.along.slot, count, sort_.along.limit};
    Sweep sweep = Substituted(pool_, Sweep{.stores = std::move(stores)}, dim.slot,
                              pool_.Var(dim.slot, dim.range()));
    if (count > 1) sweep.dims = {dim};
    EmitSweep(*emitter_, sweep, {LanesFor(count, lanes_), 1}, {.is_idempotent = true});
  }

  // Takes the fields of a KeySort up to its results.
  void SortAndStore(const IrValues& fields, const std::vector<Store>& stores) {
    llvm::Type* word = b_.getInt64Ty();
    llvm::Value* sort =
        NewVariable(b_, llvm::ArrayType::get(word, sizeof(KeySort) / sizeof(int64_t)));
    const auto field = [&](size_t i) { return b_.CreateConstGEP1_64(word, sort, i); };
    for (size_t i = 0; i < fields.size(); ++i) b_.CreateStore(fields[i], field(i));
    b_.CreateCall(b_.GetInsertBlock()->getModule()->getOrInsertFunction(
                      kSortKeysSymbol, b_.getVoidTy(), b_.getPtrTy()),
                  sort);
    const auto result = [&](llvm::Type* type, size_t i) {
      return b_.CreateLoad(type, field(fields.size() + i));
    };
    StorePermuted(stores, result(b_.getPtrTy(), 0), result(word, 1), result(word, 2));
  }

  // Makes the stores for positions [start, limit), with the values of the elements in `records`.
  void StorePermuted(std::vector<Store> stores, llvm::Value* records, llvm::Value* start,
                     llvm::Value* limit) {
    const int slot = sort_.along.slot + 1;
    Rewriter to_sorted =
        Substitution(pool_, sort_.along.slot, pool_.Var(slot, {0, sort_.keep - 1}));
    for (Store& store : stores) {
      store.offset = to_sorted(store.offset);
      if (store.guard != nullptr) store.guard = to_sorted(store.guard);
    }
    EmitLoop(b_, start, limit, [&](llvm::Value* sorted, llvm::Instruction* entry) {
      llvm::Value* record = ElementAt(b_, b_.getInt64Ty(), records, b_.CreateSub(sorted, start));
      llvm::Value* element = b_.CreateAnd(b_.CreateLoad(b_.getInt64Ty(), record), UINT32_MAX);
      const ExprEmitter::Scope scope(*emitter_, entry,
                                     {{sort_.along.slot, element}, {slot, sorted}});
      emitter_->EmitStores(stores);
      return b_.CreateAdd(sorted, Int(1));
    });
  }

  const Sort& sort_;
  const int64_t size_;
  const Frame& frame_;
  IrBuilder& b_;
  ExprPool& pool_;
  const Expr* const position_;
  const EmitterTarget target_;
  const int lanes_;
  std::vector<BufferBinding> buffers_;
  int64_t scratch_bytes_ = 0;
  int64_t min_shared_tasks_ = 0;
  std::optional<ExprEmitter> emitter_;  // Made once the buffers are known.
};

}  // namespace

KernelNeeds EmitSortKernel(Kernel kernel, const Frame& frame) {
  Sort& sort = std::get<Sort>(kernel.form);
  if (sort.keys_and_records.empty()) {
    const ExprList words = KeyWords(*kernel.pool, sort);
    sort.inputs.insert(sort.inputs.end(), words.begin(), words.end());
  }
  ExpandToPrimitives(kernel, frame.target.features.math);
  return SortEmitter(kernel, frame).Emit();
}

}  // namespace jitc::cpu

// Builds the LLVM function of one launch. Code is scalar, one thread's; a thread's neighbouring
// loads and stores are combined into wide ones.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "codegen/cuda/guarded_loads.h"
#include "codegen/cuda/schedule.h"
#include "codegen/expr_emitter.h"
#include "support/status.h"

namespace jitc::cuda {

std::array<uint32_t, 3> GridOf(const GridLaunch& launch);
bool NeedsArgumentTable(absl::Span<const KernelBuffer> buffers);

class KernelEmitter {
 public:
  // Adds the kernel `symbol` to `module`. Returns the alignment that it needs of each buffer.
  static absl::StatusOr<std::vector<int64_t>> Emit(llvm::Module& module, const std::string& symbol,
                                                   const EmitterTarget& target, ExprPool& pool,
                                                   absl::Span<const KernelBuffer> buffers,
                                                   const GridLaunch& launch);

  IrBuilder& builder() const { return b_; }
  ExprPool& pool() const { return exprs_.pool(); }
  absl::Span<const KernelBuffer> buffers() const { return buffers_; }
  const Expr* block() const;
  const Expr* thread() const;
  int thread_count() const { return launch_.threads; }

  // Issues all the loads of `roots` that are still to be made, so that they overlap.
  void Load(ExprSpan roots);
  IrValues Evaluate(ExprSpan exprs);
  llvm::Value* Evaluate(const Expr* expr);
  // Evaluates all of the stores, and then makes them.
  void StoreAll(absl::Span<const Store> stores);
  void Define(const Expr* symbol, llvm::Value* value) { exprs_.Define(symbol, value); }
  IrValues Call(const ScalarFunction& function, IrValueSpan first, IrValueSpan rest = {});
  IrValues Choose(const Expr* condition, const IrValues& on_true, IrValues on_false);

  // A loop, which may stop at the counter's limit. The loads of `roots` that do not depend on the
  // counter are made before it.
  void Repeat(Dim counter, ExprSpan roots, absl::FunctionRef<void()> body);
  // Runs `body` with values for variables, and forgets what it evaluates. Any code that uses
  // expressions, within control flow that is not Repeat's, belongs in such a body.
  void With(absl::Span<const VarBinding> vars, absl::FunctionRef<void()> body);
  void If(const Expr* condition, absl::FunctionRef<void()> then);

  // Single elements at offsets that are no expressions. Nothing is remembered.
  llvm::Value* AddressAt(int buffer, llvm::Value* offset);
  llvm::Value* LoadAt(int buffer, llvm::Value* offset);
  void StoreAt(int buffer, llvm::Value* offset, llvm::Value* value);

  // kExchangeBytes of shared memory.
  llvm::Value* exchange_area() const { return exchange_area_; }

 private:
  // Elements at these distances from one base, each of which may be wanted more than once.
  using LoadGroup = std::multimap<int64_t, GuardedLoad>;
  struct WideStore {
    llvm::Value* address;
    llvm::Value* value;
    llvm::Align alignment;
  };

  KernelEmitter(IrBuilder& b, ExprPool& pool, const EmitterTarget& target,
                absl::Span<const KernelBuffer> buffers, const std::vector<BufferBinding>& bindings,
                const GridLaunch& launch, llvm::Value* exchange_area);

  // kernel_emitter.cc
  void EmitBody();

  // wide_accesses.cc
  llvm::Type* MemoryType(int buffer, int lanes) const;
  llvm::Value* FromMemory(int buffer, llvm::Value* value);
  llvm::Value* ToMemory(int buffer, llvm::Value* value);
  int AlignedLanes(int buffer, const Expr* base) const;
  llvm::Align Require(int buffer, int lanes);
  void LoadIf(ExprSpan roots, absl::FunctionRef<bool(const Expr*)> is_wanted);
  void LoadGroupInRuns(int buffer, const Expr* base, const LoadGroup& group);
  void LoadRun(int buffer, const Expr* start, int lanes, int64_t first, const LoadGroup& group);
  const Expr* PredicateOf(int buffer, const Expr* start, int lanes,
                          absl::Span<const GuardedLoad> loads);
  void PackStores(int buffer, const Expr* base, const std::map<int64_t, llvm::Value*>& values,
                  std::vector<WideStore>& stores);

  IrBuilder& b_;
  ExprEmitter exprs_;
  absl::Span<const KernelBuffer> buffers_;
  const GridLaunch& launch_;
  llvm::Value* exchange_area_;
  std::vector<int64_t> needed_alignments_;
  // In a loop, its counter. What does not depend on that is left to `exprs_`, which hoists it.
  VarSet counter_ = 0;
};

}  // namespace jitc::cuda

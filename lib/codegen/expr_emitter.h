// Turns expressions into LLVM IR, for any target, inside loops that a schedule builds.
#pragma once

#include <cstdint>
#include <functional>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"

#include "codegen/features.h"
#include "codegen/ir_helpers.h"
#include "kernel/kernel.h"

namespace jitc {

// Replaces every op in `kernel` by the primitives that the emitter takes. Ops that the target's
// math library has stay as they are; for f16 and bf16, its f32 functions serve.
void ExpandToPrimitives(
    Kernel& kernel, const MathFeatures& features,
    absl::FunctionRef<bool(Op, DType)> library_has = [](Op, DType) { return false; });

struct EmitterTarget {
  TargetFeatures features;
  // Gives the value of a kRare expression from those of its operands, when some lane is rare.
  std::function<llvm::Value*(IrBuilder&, const Expr& rare, IrValueSpan operands)> emit_rare;
  // Optional. Calls the target's math library for a kOp expression, or gives null if it lacks it.
  std::function<llvm::Value*(IrBuilder&, const Expr& op, IrValueSpan operands)> call_library;
};

struct BufferBinding {
  KernelBuffer buffer;
  llvm::Value* pointer = nullptr;
  bool streaming = false;  // Stores bypass the cache where their address allows.
};

// The value of a loop variable within a scope.
struct VarBinding {
  int slot = 0;
  llvm::Value* value = nullptr;  // An integer of any width.
  int64_t multiple_of = 1;       // Known to divide the value; 0 if that is 0.
  // More than one makes this the vector variable: its lanes hold value, value + 1 and so on.
  // All of them must lie in the variable's range. Only one variable at a time can be a vector.
  int lanes = 1;
};

// Emits each expression once per scope, and in the outermost scope that binds all it depends on.
// What does not depend on the vector variable stays scalar.
class ExprEmitter {
 public:
  // A stretch of code, usually a loop's body. Values emitted in it are forgotten when it ends.
  class Scope {
   public:
    // Whatever does not depend on `vars` or, if `starts_row`, on kDependsOnState is hoisted to
    // before `entry`. With a null `entry` nothing is hoisted out of this scope.
    Scope(ExprEmitter& emitter, llvm::Instruction* entry, absl::Span<const VarBinding> vars,
          bool starts_row = false);
    Scope(const Scope&) = delete;
    ~Scope();

   private:
    ExprEmitter& emitter_;
  };

  ExprEmitter(IrBuilder& builder, ExprPool& pool, const EmitterTarget& target,
              std::vector<BufferBinding> buffers);

  IrBuilder& builder() const { return b_; }
  ExprPool& pool() const { return pool_; }
  const EmitterTarget& target() const { return target_; }
  const BufferBinding& binding(int buffer) const { return buffers_[buffer]; }
  // Streaming buffers then stream only if this i1 is true.
  void set_streams(llvm::Value* streams) { streams_ = streams; }
  int lanes() const { return lanes_; }
  llvm::Type* TypeOf(DType dtype, int lanes) const;

  // The value in every lane: a vector, unless there is just one.
  llvm::Value* Emit(const Expr* expr);
  // The same for several, with their instructions interleaved and neighbouring loads combined.
  IrValues Emit(ExprSpan exprs);
  // Loads with a long stride between lanes but consecutive offsets are the columns of a matrix
  // whose rows are contiguous: this reads the rows and transposes them in registers. Emit does it
  // too.
  void TransposeNeighbouringLoads(ExprSpan roots);
  // An expression that does not depend on the vector variable, as a scalar.
  llvm::Value* EmitScalar(const Expr* expr);

  // Gives a symbol its value in the current scope. If the row was started with a vector variable,
  // each lane is a row and `value` is a vector; otherwise it is one if the symbol varies with it.
  void Define(const Expr* symbol, llvm::Value* value);
  // Whether `expr` has been defined or computed in a scope that is still open.
  bool Knows(const Expr* expr) const { return values_.contains({expr, Form::kNatural}); }

  // `function` of the arguments, which are scalars or vectors of any one length.
  IrValues Call(const ScalarFunction& function, IrValueSpan arguments) const;

  // Evaluates all of the stores, and then makes them in the lanes of `mask`, or in all if null.
  void EmitStores(absl::Span<const Store> stores, llvm::Value* mask = nullptr);
  // For memory that changes: a load that is neither hoisted nor remembered, and a plain store.
  llvm::Value* LoadNow(int buffer, const Expr* offset, const Expr* guard = nullptr);
  void StoreNow(int buffer, const Expr* offset, llvm::Value* value, llvm::Value* mask = nullptr);

  // Of the element at `offset` in the first lane, which must be its only difference to the others
  // but for a constant stride.
  llvm::Value* AddressOf(int buffer, const Expr* offset);

 private:
  // One expression can be wanted in several forms.
  enum class Form : uint8_t {
    kNatural,
    kSplat,
    kFirstLane,
    kFirstLaneSplat,
    kAddress,
    kContiguous
  };
  struct Key {
    const Expr* expr;
    Form form;
    int detail = 0;  // A splat's lane count or element width, or an access's buffer.

    bool operator==(const Key&) const = default;
    template <typename H>
    friend H AbslHashValue(H h, const Key& key) {
      return H::combine(std::move(h), key.expr, key.form, key.detail);
    }
  };
  struct Level {
    llvm::Instruction* entry;
    VarSet binds;
    std::vector<Key> remembered;
    // To restore when the scope ends.
    int outer_lanes;
    VarSet outer_varying;
  };
  struct PendingStore {
    int buffer;
    const Expr* offset;
    llvm::Value* value;
    llvm::Value* mask;
    std::tuple<int, int, int64_t> order;
  };

  // expr_emitter.cc
  size_t LevelOf(const Expr* expr) const;
  llvm::Value* Remembered(Key key, absl::FunctionRef<llvm::Value*()> emit);
  void Remember(Key key, size_t level, llvm::Value* value);
  bool Varies(const Expr* expr) const { return (expr->vars & varying_) != 0; }
  llvm::Value* Natural(const Expr* expr);
  llvm::Value* Compute(const Expr& expr);
  llvm::Value* Widened(const Expr* expr, int lanes);
  void EmitInStep(ExprSpan exprs);

  // table_emitter.cc
  const Expr* SoleNibble(const Expr* expr, int depth = 4) const;
  llvm::Value* Table(const Expr* expr, const Expr* nibble);
  llvm::Value* LookUp(const Expr& expr);

  // index_emitter.cc
  llvm::Type* IndexType(const Expr* index, bool is_vector) const;
  std::optional<int64_t> LaneStride(const Expr* index) const;
  std::pair<const Expr*, const Expr*> SplitOffInnermost(const Expr* affine) const;
  llvm::Value* FirstLane(const Expr* index);
  llvm::Value* IndexLanes(const Expr* index, llvm::Type* element);
  llvm::Value* ComputeIndex(const Expr& index);
  llvm::Value* ComputeClamp(const Expr& clamp);
  llvm::Value* ComputeInRange(const Expr& test);

  // memory_emitter.cc
  bool HoldsRowsInLanes(int buffer) const;
  llvm::Type* MemoryType(int buffer, int lanes) const;
  llvm::Align AlignmentOf(int buffer, const Expr* offset) const;
  llvm::Value* ElementAddress(int buffer, llvm::Value* base, llvm::Value* offset);
  llvm::Value* FromMemory(int buffer, llvm::Value* loaded);
  llvm::Value* ToMemory(int buffer, llvm::Value* value);
  llvm::Value* ReadMemory(int buffer, const Expr* offset);
  llvm::Value* ReadGuarded(int buffer, const Expr* offset, const Expr* guard);
  llvm::Value* Sink();
  llvm::Value* ReadContiguous(int buffer, const Expr* offset, const Expr* lowest);
  llvm::Value* ReadShortStride(int buffer, const Expr* offset, int64_t step);
  llvm::Value* ReadEachLane(int buffer, const Expr* offset);
  llvm::Value* Clamped(int buffer, llvm::Value* offset, int lanes);
  void WriteContiguous(int buffer, const Expr* offset, llvm::Value* value, llvm::Value* mask);
  void WriteEachLane(int buffer, const Expr* offset, llvm::Value* value, llvm::Value* mask);

  size_t WriteInterleaved(absl::Span<const PendingStore> stores);
  size_t WriteTransposed(absl::Span<const PendingStore> stores);

  IrBuilder& b_;
  ExprPool& pool_;
  const EmitterTarget& target_;
  std::vector<BufferBinding> buffers_;

  std::vector<Level> levels_;
  absl::flat_hash_map<Key, llvm::Value*> values_;
  absl::flat_hash_map<int, VarBinding> vars_;
  llvm::Value* streams_ = nullptr;
  int lanes_ = 1;
  llvm::Value* sink_ = nullptr;
  int vector_slot_ = 0;
  VarSet varying_ = 0;  // What makes an expression differ between lanes.
};

}  // namespace jitc

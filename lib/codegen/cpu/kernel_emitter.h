// Emits a kernel of any form into the function that is being built.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "llvm/IR/Module.h"

#include "codegen/cpu/target.h"
#include "codegen/expr_emitter.h"
#include "kernel/kernel.h"
#include "support/status.h"

namespace jitc::cpu {

// What a kernel is given.
struct Frame {
  IrBuilder& builder;
  const Target& target;
  std::vector<llvm::Value*> arguments;
  // The tasks to run; null for all of them.
  llvm::Value* start = nullptr;
  llvm::Value* limit = nullptr;
  llvm::Value* scratch = nullptr;
};

// What it needs of its caller.
struct KernelNeeds {
  int64_t task_count = 1;
  int64_t scratch_bytes = 0;
  int64_t min_shared_tasks = 0;  // As in CompiledKernel.
};

// Starts a KernelFunction in `module`, and leaves `builder` in it.
Frame BeginFunction(llvm::Module& module, IrBuilder& builder, const Target& target,
                    const std::string& symbol, int argument_count);
void EndFunction(IrBuilder& builder);
// In a KernelFunction: the address of the launch's cancel flag, and its value, read afresh.
llvm::Value* CancelFlag(IrBuilder& builder);
llvm::Value* IsCancelled(IrBuilder& builder);

absl::StatusOr<KernelNeeds> EmitKernel(Kernel kernel, const Frame& frame);

// For the emitters of each form.
EmitterTarget EmitterTargetFor(const Target& target);
std::vector<BufferBinding> BindArguments(const Kernel& kernel, const Frame& frame);
// How many values the dimension has in this launch.
llvm::Value* EmitCount(ExprEmitter& emitter, Dim dim);
// The variables of point number `point`, among those that the dimensions have in this launch.
std::vector<VarBinding> Digits(ExprEmitter& emitter, const DimList& dims, llvm::Value* point);

// Makes the kernel report `task_count` when it is asked to, unless that is a constant. Returns what
// is then its min_shared_tasks, given the cycles of a task.
int64_t ReportTasks(const Frame& frame, llvm::Value* task_count, double task_cycles);

// Calls `body` with the number of each of the frame's tasks, and the place for hoisted code.
void ForEachTask(const Frame& frame, llvm::Value* task_count,
                 absl::FunctionRef<void(llvm::Value* task, llvm::Instruction* entry)> body);

// Takes a kernel that ContractionPhases has prepared.
KernelNeeds EmitContractionKernel(Kernel kernel, const Frame& frame);
KernelNeeds EmitAttentionKernel(Kernel kernel, const Frame& frame);
KernelNeeds EmitSortKernel(Kernel kernel, const Frame& frame);
// These take a kernel of primitives.
KernelNeeds EmitLoopKernel(Kernel kernel, const Frame& frame);
KernelNeeds EmitScatterKernel(const Kernel& kernel, const Frame& frame);

}  // namespace jitc::cpu

#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "runtime/aot/model.h"
#include "runtime/cpu/execution.h"

namespace jitc::aot {

// The best variant of a model that this processor can run, made ready. Errors are Failures.
class CpuModel {
 public:
  CpuModel(const Model& model, ThreadPool& threads) : CpuModel(BestVariant(model), threads) {}

  const Signature& signature() const { return artifact_.signature; }
  size_t MemorySize(int thread_count) const {
    return layout_.scratch_start + cpu::ScratchSize(artifact_, thread_count);
  }
  // `memory` is aligned to kBufferAlignment, and large enough for those threads.
  void Run(const Arguments& arguments, ThreadPool& threads, std::byte* memory) const;

 private:
  CpuModel(const Variant& variant, ThreadPool& threads);

  static const Variant& BestVariant(const Model& model);
  void PlaceConstants();
  void Check(const Arguments& arguments) const;

  const Artifact artifact_;

  const ArgumentChecker checker_;
  const cpu::LaunchLayout layout_;
  cpu::Image image_;
  Bytes made_constants_;
};

}  // namespace jitc::aot

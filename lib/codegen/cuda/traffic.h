// Estimates of what a loop nest costs, by how its threads are laid over it.
#pragma once

#include <cstdint>
#include <vector>

#include "kernel/kernel.h"

namespace jitc::cuda {

// A load from global memory or a store to it.
struct Access {
  const Expr* offset = nullptr;
  int element_size = 0;
  double count = 1;  // How often it happens, compared with the others.
};
using Accesses = std::vector<Access>;

Accesses LoadAccesses(ExprSpan roots, absl::Span<const KernelBuffer> buffers);
Accesses AccessesOf(const Sweep& sweep, absl::Span<const KernelBuffer> buffers);

inline bool MayChange(const KernelBuffer& buffer) {
  return buffer.written || buffer.aliased || buffer.local;
}
// The buffers that `loop` reads and that may change.
std::vector<int> ChangingInputs(const Loop& loop, absl::Span<const KernelBuffer> buffers);

// How many elements most steps of variable `slot` move `offset`, in either direction.
double TypicalStride(const Expr* offset, int slot);

// The sectors that the accesses touch if the threads of a warp take consecutive values of `dim`.
double SectorsAlong(const Accesses& accesses, Dim dim);

// Moves the dimension with the fewest sectors to the end. Returns those; infinity if there is none.
double MoveCheapestLast(DimList& dims, const Accesses& accesses);

// How many consecutive points of `dims` a thread should take, up to `most`, so that it can access
// them together: the most for which the majority of the accesses can be aligned and wide.
int LanesFor(ExprPool& pool, const DimList& dims, const Accesses& accesses, int64_t most);

// About how many instructions `roots` take.
int64_t InstructionCount(ExprSpan roots);

}  // namespace jitc::cuda

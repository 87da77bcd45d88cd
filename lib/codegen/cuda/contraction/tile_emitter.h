// The launch that computes a contraction's tiles.
#pragma once

#include <cstdint>

#include "codegen/cuda/contraction/tile_plan.h"
#include "codegen/cuda/kernel_emitter.h"

namespace jitc::cuda {

int64_t SharedBytesFor(ExprPool& pool, const TilePlan& plan);

// `shared` is a buffer of so many bytes. The plan's stores see the piece in kPieceSlot.
void EmitTiles(KernelEmitter& e, const TilePlan& plan, int shared);

}  // namespace jitc::cuda

#pragma once

#include <cstdint>
#include <string>

#include "artifact/blob.h"
#include "artifact/fields.h"
#include "artifact/steps.h"

namespace jitc {

struct Constant {
  SharedBlob blob;  // Repeated until there are `size` bytes. Null if a prepare step makes them.
  int64_t size = 0;

  // Whether a device holds it once, for all the programs that have it.
  bool is_shared() const { return blob != nullptr && blob->is_large() && blob->size() == size; }

  JITC_FIELDS(blob, size)
};

// Computes one constant from others when a program is loaded, as packing a product's weights does.
// A device runs it once for all the programs that have the same recipe and the same blobs.
struct PrepareStep {
  LaunchStep launch;   // Its last argument is what it makes. The others are constants, perhaps from
                       // earlier steps.
  std::string recipe;  // Stands for what its kernel computes.

  JITC_FIELDS(launch, recipe)
};

}  // namespace jitc

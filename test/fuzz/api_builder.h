// Builds graphs through the C API, with whatever arguments an input chooses.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "jitc/jitc.h"
#include "test/fuzz/fuzzer.h"

namespace jitc::fuzz {

// Releases `error`, which must not be a bug in jitc. True if it is null.
bool Succeeded(jitc_error* error);

// What makes a graph too slow to run, or to compile.
struct Hazards {
  bool large = false;
  bool loops = false;
};

struct GraphInProgress {
  jitc_graph* handle = nullptr;
  std::vector<jitc_value*> values;
  jitc_attributes* attributes = nullptr;
  Hazards hazards;
  std::vector<Choices> history;  // Those of the calls that succeeded.
};

using Graphs = std::array<GraphInProgress, 4>;

// Mostly small and not negative. Any other sets `large`.
int64_t ChooseNumber(Choices& choices, bool& large);
// Mostly within one of the API's ranges of constants.
int32_t ChooseConstant(Choices& choices);

// Makes one call that adds to `graph`, which is among `graphs`.
void AddToGraph(Choices& choices, Graphs& graphs, GraphInProgress& graph);
// Adds two scalar parameters and an op over them, and finishes.
void MakeCombiner(Choices& choices, GraphInProgress& graph);
void Finish(Choices& choices, Graphs& graphs, GraphInProgress& graph);

}  // namespace jitc::fuzz

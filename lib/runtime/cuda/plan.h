// An artifact's steps as the driver will see them: runs of kernel launches, under control flow
// that the host follows. Plain data.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "artifact/artifact.h"

namespace jitc::cuda {

// Each launch of a program has a table of base addresses: these, the parameters, the results, the
// shared constants, the scalars, and then the plan's counts.
enum Base : int32_t { kZeroBase, kWorkspaceBase, kConstantsBase, kFirstArrayBase };

// A kernel argument: a base plus an offset. A plain number is an offset from kZeroBase.
struct Operand {
  int32_t base = kZeroBase;
  int64_t offset = 0;
  bool is_number = false;  // So its base has no bearing on alignment.
};

struct Launch {
  int32_t kernel = 0;  // In Plan::kernels.
  std::array<uint32_t, 3> grid;
  // For a kernel that takes a table: its address, then its entries, which decide the alignment.
  std::vector<Operand> arguments;
};

struct Action;
using Actions = std::vector<Action>;

struct RunAction {
  size_t run;  // In Plan::runs.
};

// These four are as in artifact/steps.h.
struct WhileAction {
  std::optional<Operand> trip_count;
  Actions condition;
  Operand predicate;
  Actions body;
};

struct CaseAction {
  Operand selector;
  std::vector<Actions> branches;
};

struct CallAction {
  CallSite site;
  std::vector<Operand> arguments;
};

struct CheckAction {
  Operand predicate;
  std::string message;
};

struct Action : std::variant<RunAction, WhileAction, CaseAction, CallAction, CheckAction> {
  using variant::variant;
};

// A number that scalars limit: see Limited.
struct Count {
  int64_t most;
  std::vector<Amount> limits;
};

struct Plan {
  // The artifact's, then helpers. A helper's `code` counts on from the artifact's into helper_code.
  std::vector<CompiledKernel> kernels;
  std::vector<std::string> helper_code;

  std::vector<std::vector<Launch>> runs;
  Actions actions;
  bool reads_device_values = false;  // Control flow depends on data, so the host has to wait.
  bool uses_channels = false;        // Likewise.

  int64_t workspace_size = 0;      // The artifact's, and room for an argument table.
  std::vector<Operand> constants;  // Those that are not shared lie together, from kConstantsBase.
  int64_t constants_size = 0;      // Of those.
  std::vector<Count> counts;
};

Plan MakePlan(const Artifact& artifact);

}  // namespace jitc::cuda

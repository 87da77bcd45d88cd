// The order in which a program's kernels run, and the memory that each is given.
// Plain data: the same steps describe a program before and after code generation.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "artifact/fields.h"
#include "artifact/shapes.h"
#include "artifact/types.h"
#include "support/aligned_memory.h"

namespace jitc {

// The "address" of a scalar is its value, which so reaches a kernel as any other argument does.
enum class Space : uint8_t { kParameter, kResult, kConstant, kWorkspace, kScalar };

struct Address {
  Space space = Space::kWorkspace;
  // Which one. For the workspace: which temporary until memory is planned, and then 0.
  int32_t index = 0;
  int64_t offset = 0;  // In bytes.

  bool operator==(const Address&) const = default;

  JITC_FIELDS(space, index, offset)
};

// Names the whole array that an address lies in.
using ArrayKey = std::pair<Space, int32_t>;
inline ArrayKey KeyOf(const Address& address) { return {address.space, address.index}; }

struct Step;
using Steps = std::vector<Step>;

struct LaunchStep {
  int32_t kernel = 0;
  std::vector<Address> arguments;

  JITC_FIELDS(kernel, arguments)
};

// Source and destination do not overlap.
struct CopyStep {
  Address from;
  Address to;
  int64_t size = 0;
  std::vector<Amount> limits;  // On the size.

  JITC_FIELDS(from, to, size, limits)
};

// Runs `body` `trip_count` times if that is known. Otherwise runs `condition`, then `body` if the
// bool at `predicate` is true, and repeats.
struct WhileStep {
  std::optional<int64_t> trip_count;
  Steps condition;
  Address predicate;
  Steps body;
  std::vector<Amount> limits;  // On the trip count.

  JITC_FIELDS(trip_count, condition, predicate, body, limits)
};

// Runs the branch that the i32 at `selector` names, or the last if that is out of range.
struct CaseStep {
  Address selector;
  std::vector<Steps> branches;

  JITC_FIELDS(selector, branches)
};

// What the host's function is told about one call.
struct CallSite {
  std::string target;
  std::string config;
  std::vector<TensorType> inputs;
  std::vector<TensorType> outputs;

  JITC_FIELDS(target, config, inputs, outputs)
};

// Calls a function of the host's. No output overlaps another array.
struct CallStep {
  CallSite site;
  std::vector<Address> arguments;  // The inputs, then the outputs.

  JITC_FIELDS(site, arguments)
};

// Fails the launch unless the bool at `predicate` is true.
struct CheckStep {
  Address predicate;
  std::string message;

  JITC_FIELDS(predicate, message)
};

struct Step : std::variant<LaunchStep, CopyStep, WhileStep, CaseStep, CallStep, CheckStep> {
  using variant::variant;
};

}  // namespace jitc

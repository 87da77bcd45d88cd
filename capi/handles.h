// What the API's opaque handles hold. Shared pointers let them be released in any order.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "capi/nesting.h"
#include "compiler/context.h"
#include "compiler/options.h"
#include "formats/module.h"
#include "graph/builder.h"
#include "jitc/jitc.h"
#include "runtime/executable.h"

struct jitc_bytes {
  std::string data;
};

struct jitc_context_options {
  jitc::ContextOptions options;
};

struct jitc_context {
  jitc::Context context;
};

struct jitc_device {
  jitc::Context context;
  std::shared_ptr<jitc::Device> device;
};

struct jitc_stream {
  std::shared_ptr<jitc::Device> device;
  std::shared_ptr<jitc::Stream> stream;
};

struct jitc_buffer {
  std::shared_ptr<jitc::Device> device;
  std::byte* data;
  size_t size;
  std::shared_ptr<void> memory;  // Shared with DLPack tensors.
};

struct jitc_value {
  const jitc_graph* owner;
  jitc::Value value;
  jitc::TensorType type;  // A copy, because a builder that fails to finish drops its nodes.
};

struct jitc_attributes {
  jitc_graph* owner;
  jitc::Attributes attributes;
};

namespace jitc::capi {
struct NamedDimension {
  Value value;
  int64_t axis;
};
}  // namespace jitc::capi

struct jitc_graph {
  std::optional<jitc::Builder> builder;  // Until the graph is finished.
  std::deque<jitc_value> values;
  std::deque<jitc_attributes> attributes;
  std::map<std::string, jitc::capi::NamedDimension> dimensions;  // The first of each name.
  jitc::capi::Nesting nesting;

  absl::StatusOr<jitc::GraphPtr> finished = absl::UnknownError("");  // Once it is.
  std::vector<std::pair<int, int>> aliases;
  std::map<std::pair<size_t, size_t>, int64_t> bounds;
  std::vector<std::string> result_names;
  jitc::Tilings parameter_tilings;
  jitc::Tilings result_tilings;

  static jitc_graph* Of(jitc::Module module) {
    return new jitc_graph{.finished = std::move(module.graph),
                          .aliases = std::move(module.aliases),
                          .bounds = std::move(module.bounds),
                          .result_names = std::move(module.result_names),
                          .parameter_tilings = std::move(module.parameter_tilings),
                          .result_tilings = std::move(module.result_tilings)};
  }
};

struct jitc_options {
  jitc::CompileOptions options;
};

struct jitc_executable {
  std::shared_ptr<const jitc::Artifact> artifact;
  std::shared_ptr<const jitc::Executable> loaded;  // Null if it was compiled without a device.
};

struct jitc_launch_state {
  std::shared_ptr<jitc::Device> device;
  jitc::LaunchState state;
};

namespace jitc::capi {

// A jitc_type is a TensorType under another name.
inline const jitc_type* TypeHandle(const TensorType& type) {
  return reinterpret_cast<const jitc_type*>(&type);
}

inline const jitc_type* TypeAt(const std::vector<TensorType>& types, size_t index) {
  return index < types.size() ? TypeHandle(types[index]) : nullptr;
}

// Calls `release`, if there is one, when the last copy goes, or before it throws.
inline std::shared_ptr<void> OwnUserData(void* user_data, jitc_release_callback release) {
  return {user_data, release ? release : +[](void*) {}};
}

absl::StatusOr<DimSpan> ToDims(const int64_t* dims, size_t count);
// Checks the dimensions, of which some may be unknown.
absl::StatusOr<TensorType> ToTensorType(jitc_dtype dtype, const int64_t* dims, size_t rank);

// The graph, or why it cannot be used.
absl::StatusOr<GraphPtr> FinishedGraph(const jitc_graph* graph);
// The same, but it may have captured values, which are its last parameters.
absl::StatusOr<GraphPtr> FinishedRegion(const jitc_graph* graph);

// `options`, which may be null, with the graph's own donations added.
CompileOptions OptionsFor(const jitc_graph& graph, const jitc_options* options);

absl::Status CheckLaunch(const Arguments& arguments, const jitc_launch_state* state,
                         const Device& device);
absl::Status CheckSameDevice(const jitc_stream* stream, const Device& device);
// The handles and lists of a launch; the executable checks the arrays. `state` may be null.
absl::Status CheckLaunch(const jitc_executable* executable, const jitc_launch_state* state,
                         const Arguments& arguments);

}  // namespace jitc::capi

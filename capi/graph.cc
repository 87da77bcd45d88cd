#include <memory>
#include <string_view>
#include <utility>

#include "capi/editor.h"
#include "capi/error.h"
#include "capi/handles.h"
#include "compiler/large_stack.h"
#include "formats/module.h"

using namespace jitc;
using namespace jitc::capi;

namespace {

absl::Status FirstError(const jitc_graph* graph) {
  JITC_REQUIRE(graph);
  return graph->builder ? graph->builder->status() : graph->finished.status();
}

// Null unless the graph was finished without an error.
const Graph* Inspect(const jitc_graph* graph) {
  return graph && graph->finished.ok() ? graph->finished->get() : nullptr;
}

absl::StatusOr<jitc_graph*> Read(absl::FunctionRef<absl::StatusOr<Module>()> read) {
  JITC_ASSIGN_OR_RETURN(Module module, ComputeOnLargeStack(read));
  return jitc_graph::Of(std::move(module));
}

int64_t Find(const jitc_graph* graph, const char* name,
             const char* (*name_of)(const jitc_graph*, size_t)) {
  for (int64_t i = 0; name != nullptr && *name != '\0' && name_of(graph, i) != nullptr; ++i) {
    if (std::string_view(name) == name_of(graph, i)) return i;
  }
  return -1;
}

}  // namespace

absl::StatusOr<GraphPtr> capi::FinishedGraph(const jitc_graph* graph) {
  JITC_ASSIGN_OR_RETURN(GraphPtr finished, FinishedRegion(graph));
  if (graph->nesting.captures.empty()) return finished;
  return InvalidArgument(
      "a graph that uses values of an outer graph can only be called there, or be a branch or a "
      "loop's condition or body; pass the values as parameters");
}

absl::StatusOr<GraphPtr> capi::FinishedRegion(const jitc_graph* graph) {
  JITC_RETURN_IF_ERROR(FirstError(graph));
  if (graph->builder) return InvalidArgument("a graph is used before jitc_graph_finish()");
  return graph->finished;
}

jitc_graph* jitc_graph_create(const char* name) {
  jitc_graph* graph = nullptr;
  jitc_error_release(
      Create(&graph, [&] { return new jitc_graph{.builder = Builder(name ? name : "")}; }));
  return graph;
}

jitc_graph* jitc_graph_create_nested(jitc_graph* outer, const char* name) {
  jitc_graph* graph = jitc_graph_create(name);
  Edit(graph, __func__, [&](Editor& e) {
    if (!e.Require(outer, 1, "`outer`")) return;
    // The outer graph's first error is the cause of the null values that it will give.
    if (const absl::Status error = FirstError(outer); !error.ok())
      return void(e.builder().Fail(error));
    if (!outer->builder) return e.Fail(InvalidArgument("the outer graph is finished"));
    if (outer->nesting.outer.size() + 1 >= kMaxNestingDepth) {
      return e.Fail(InvalidArgument("graphs nest more than {} deep", kMaxNestingDepth));
    }
    graph->nesting.outer = outer->nesting.outer;
    graph->nesting.outer.push_back(outer->nesting.id);
    e.builder().set_location(outer->builder->location());
  });
  return graph;
}

void jitc_graph_release(jitc_graph* graph) { delete graph; }

jitc_error* jitc_graph_parse(const void* source, size_t size, const char* file_name,
                             jitc_graph** out_graph) {
  return Create(out_graph, [&]() -> absl::StatusOr<jitc_graph*> {
    if (size > 0) JITC_REQUIRE(source);
    const std::string_view text(static_cast<const char*>(source), size);
    return Read([&] { return ReadModule(text, file_name ? file_name : "<text>"); });
  });
}

jitc_error* jitc_graph_load(const char* path, jitc_graph** out_graph) {
  return Create(out_graph, [&]() -> absl::StatusOr<jitc_graph*> {
    JITC_REQUIRE(path);
    return Read([&] { return LoadModule(path); });
  });
}

jitc_value* jitc_graph_add_parameter(jitc_graph* graph, const char* name, jitc_dtype dtype,
                                     const int64_t* dims, size_t rank) {
  return AddValue(graph, __func__, [&](Editor& e) {
    return e.builder().Parameter(e.Type(dtype, dims, rank), name ? name : "");
  });
}

void jitc_graph_set_location(jitc_graph* graph, const char* file, int32_t line, int32_t column) {
  Edit(graph, __func__, [&](Editor& e) {
    Location location = {e.builder().location().file, line, column};
    const std::string_view path = file ? file : "";
    if (!location.file || *location.file != path)
      location.file = std::make_shared<std::string>(path);
    e.builder().set_location(std::move(location));
  });
}

jitc_error* jitc_graph_check(const jitc_graph* graph) {
  return Guard([&] { return FirstError(graph); });
}

jitc_error* jitc_graph_finish(jitc_graph* graph, jitc_value* const* results, size_t result_count) {
  Values values;
  Edit(graph, __func__, [&](Editor& e) { values = e.Operands(results, result_count); });
  return Guard([&] {
    JITC_REQUIRE(graph);
    if (!graph->builder) {
      JITC_RETURN_IF_ERROR(graph->finished.status());
      return InvalidArgument("the graph is finished already");
    }
    Builder builder = *std::exchange(graph->builder, std::nullopt);
    absl::StatusOr<GraphPtr> finished = builder.Finish(values);
    if (finished.ok()) finished = WithCapturesLast(*finished, graph->nesting);
    graph->finished = std::move(finished);
    return graph->finished.status();
  });
}

size_t jitc_graph_parameter_count(const jitc_graph* graph) {
  return Inspect(graph) ? Inspect(graph)->parameters().size() - graph->nesting.captures.size() : 0;
}

const jitc_type* jitc_graph_parameter_type(const jitc_graph* graph, size_t index) {
  if (index >= jitc_graph_parameter_count(graph)) return nullptr;
  return TypeHandle(Inspect(graph)->parameters()[index].type());
}

const char* jitc_graph_parameter_name(const jitc_graph* graph, size_t index) {
  if (index >= jitc_graph_parameter_count(graph)) return nullptr;
  return Inspect(graph)->parameter_name(index).c_str();
}

size_t jitc_graph_result_count(const jitc_graph* graph) {
  return Inspect(graph) ? Inspect(graph)->results().size() : 0;
}

const char* jitc_graph_result_name(const jitc_graph* graph, size_t index) {
  if (index >= jitc_graph_result_count(graph)) return nullptr;
  return index < graph->result_names.size() ? graph->result_names[index].c_str() : "";
}

int64_t jitc_graph_find_parameter(const jitc_graph* graph, const char* name) {
  return Find(graph, name, jitc_graph_parameter_name);
}

int64_t jitc_graph_find_result(const jitc_graph* graph, const char* name) {
  return Find(graph, name, jitc_graph_result_name);
}

const jitc_type* jitc_graph_result_type(const jitc_graph* graph, size_t index) {
  if (index >= jitc_graph_result_count(graph)) return nullptr;
  return TypeHandle(Inspect(graph)->results()[index].type());
}

const jitc_type* jitc_value_type(const jitc_value* value) {
  return value ? TypeHandle(value->type) : nullptr;
}

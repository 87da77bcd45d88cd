// The boundary for calls that add to a graph, whose errors stay in the graph.
#pragma once

#include <initializer_list>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"

#include "capi/handles.h"

namespace jitc::capi {

// Checks and converts one call's arguments. A bad one fails the builder and reads as empty.
class Editor {
 public:
  Editor(jitc_graph& graph, const char* function) : graph_(graph), function_(function) {}

  Builder& builder() { return *graph_.builder; }
  bool ok() const { return graph_.builder->ok(); }
  void Fail(const absl::Status& error);

  template <typename T>
  T Checked(absl::StatusOr<T> result, T otherwise = {}) {
    if (result.ok()) return *std::move(result);
    Fail(result.status());
    return otherwise;
  }
  // Fails unless `pointer` can point to `count` elements.
  bool Require(const void* pointer, size_t count, std::string_view what);

  // A value of an outer graph is captured.
  Value Operand(const jitc_value* value);
  Values Operands(jitc_value* const* values, size_t count);
  // The operands of all `lists`, one list after another.
  Values Join(std::initializer_list<absl::Span<jitc_value* const>> lists);
  GraphPtr Region(const jitc_graph* region);
  std::vector<GraphPtr> Regions(const jitc_graph* const* regions, size_t count);

  DimSpan List(const int64_t* list, size_t count) { return Checked(ToDims(list, count)); }
  DType ElementType(jitc_dtype dtype);
  TensorType Type(jitc_dtype dtype, const int64_t* dims, size_t rank);
  // An integer attribute, with the API's constants translated.
  Attribute Int(jitc_attribute key, int64_t value);
  Attributes Attrs(const jitc_attributes* attributes);

  // As the builder's, but safe with the empty arguments that follow an error.
  Values Add(Op op, ValueSpan operands, Attributes attrs = {}, std::vector<GraphPtr> regions = {});
  Value Apply(Op op, ValueSpan operands, Attributes attrs = {}, std::vector<GraphPtr> regions = {});

  // The regions of a call, a branch or a loop, which may be nested graphs. Each of the results
  // takes all that any of them has captured, after its own parameters, and that is added to
  // `operands`.
  std::vector<GraphPtr> CloseRegions(Op op, absl::Span<const jitc_graph* const> regions,
                                     Values& operands);
  // Adds such an op, and gives the results that its caller knows of.
  Values AddControlFlow(Op op, Values operands, absl::Span<const jitc_graph* const> regions,
                        Attributes attrs = {});

  jitc_value* Wrap(Value value);

 private:
  // What stands in this graph for a value of its own, or of a graph that it is nested in.
  Value Reach(const Capture& capture);

  jitc_graph& graph_;
  const char* function_;
};

// Each of these calls its last argument unless the graph is null, finished or has failed.
void Edit(jitc_graph* graph, const char* function, absl::FunctionRef<void(Editor&)> edit) noexcept;
jitc_value* AddValue(jitc_graph* graph, const char* function,
                     absl::FunctionRef<Value(Editor&)> add) noexcept;
void AddValues(jitc_graph* graph, const char* function, jitc_value** out_results,
               size_t result_count, absl::FunctionRef<Values(Editor&)> add) noexcept;
// With a place for each result. Any of them may be null.
void AddEach(jitc_graph* graph, const char* function, std::initializer_list<jitc_value**> places,
             absl::FunctionRef<Values(Editor&)> add) noexcept;

}  // namespace jitc::capi

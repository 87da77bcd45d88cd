#include "capi/editor.h"

#include <algorithm>

#include "absl/algorithm/container.h"

#include "capi/constants.h"
#include "compiler/large_stack.h"

namespace jitc::capi {

void Editor::Fail(const absl::Status& error) {
  builder().Fail(WithLocation(
      absl::Status(error.code(), fmt::format("{}: {}", function_, std::string(error.message()))),
      LocationOf(error)));
}

bool Editor::Require(const void* pointer, size_t count, std::string_view what) {
  if (pointer == nullptr && count > 0) Fail(InvalidArgument("{} is null", what));
  return ok();
}

Value Editor::Operand(const jitc_value* value) {
  if (!Require(value, 1, "a value")) return {};
  if (value->owner == &graph_) return value->value;
  if (!absl::c_linear_search(graph_.nesting.outer, value->owner->nesting.id)) {
    Fail(InvalidArgument(
        "a value belongs to another graph; a region sees only its own parameters, unless it is "
        "nested in that graph"));
    return {};
  }
  if (!value->owner->builder) {
    Fail(InvalidArgument("a value belongs to an outer graph that is finished"));
    return {};
  }
  // A copy keeps a constant size known.
  if (const Node* constant = value->value.DefinedBy(Op::kConstant);
      constant && constant->rank() == 0)
    return builder().Constant(constant->attrs.literal());
  return Reach({value->owner->nesting.id, value->value, value->type});
}

Values Editor::Operands(jitc_value* const* values, size_t count) { return Join({{values, count}}); }

Values Editor::Join(std::initializer_list<absl::Span<jitc_value* const>> lists) {
  Values operands;
  for (const auto list : lists) {
    if (!Require(list.data(), list.size(), "a list of values")) break;
    for (const jitc_value* value : list) operands.push_back(Operand(value));
  }
  return operands;
}

GraphPtr Editor::Region(const jitc_graph* region) {
  return Require(region, 1, "a region") ? Checked(FinishedGraph(region)) : nullptr;
}

std::vector<GraphPtr> Editor::Regions(const jitc_graph* const* regions, size_t count) {
  std::vector<GraphPtr> graphs;
  if (!Require(regions, count, "a list of regions")) return graphs;
  for (size_t i = 0; i < count; ++i) graphs.push_back(Region(regions[i]));
  return graphs;
}

DType Editor::ElementType(jitc_dtype dtype) { return Checked(ToDType(dtype)); }

TensorType Editor::Type(jitc_dtype dtype, const int64_t* dims, size_t rank) {
  return Checked(ToTensorType(dtype, dims, rank));
}

Attribute Editor::Int(jitc_attribute key, int64_t value) {
  return Checked(ToIntAttribute(key, value), Attribute(Attr::kDimension, 0));
}

Attributes Editor::Attrs(const jitc_attributes* attributes) {
  if (attributes == nullptr) return {};
  if (attributes->owner != &graph_) Fail(InvalidArgument("the attributes belong to another graph"));
  return attributes->attributes;
}

Values Editor::Add(Op op, ValueSpan operands, Attributes attrs, std::vector<GraphPtr> regions) {
  return ok() ? builder().Add(op, operands, std::move(attrs), std::move(regions)) : Values();
}

Value Editor::Apply(Op op, ValueSpan operands, Attributes attrs, std::vector<GraphPtr> regions) {
  return ok() ? builder().Apply(op, operands, std::move(attrs), std::move(regions)) : Value();
}

jitc_value* Editor::Wrap(Value value) {
  return &graph_.values.emplace_back(jitc_value{&graph_, value, value.type()});
}

void Edit(jitc_graph* graph, const char* function, absl::FunctionRef<void(Editor&)> edit) noexcept {
  if (graph == nullptr || !graph->builder || !graph->builder->ok()) return;
  try {
    try {
      Editor editor(*graph, function);
      edit(editor);
    } catch (...) {
      graph->builder->Fail(CurrentExceptionStatus());
    }
  } catch (...) {
    // Even the message could not be made. A status without one needs no memory.
    graph->finished = absl::ResourceExhaustedError("");
    graph->builder.reset();
  }
}

jitc_value* AddValue(jitc_graph* graph, const char* function,
                     absl::FunctionRef<Value(Editor&)> add) noexcept {
  jitc_value* result;
  AddValues(graph, function, &result, 1, [&](Editor& e) { return Values{add(e)}; });
  return result;
}

void AddValues(jitc_graph* graph, const char* function, jitc_value** out_results,
               size_t result_count, absl::FunctionRef<Values(Editor&)> add) noexcept {
  // The results are stored last, so that they may replace the operands in the caller's array.
  absl::InlinedVector<jitc_value*, 3> handles;
  Edit(graph, function, [&](Editor& e) {
    if (!e.Require(out_results, result_count, "`out_results`")) return;
    const Values results = add(e);
    if (!e.ok()) return;
    if (results.size() != result_count) {
      return e.Fail(InvalidArgument("the op has {} results, not {}", results.size(), result_count));
    }
    for (const Value result : results) handles.push_back(e.Wrap(result));
  });
  if (out_results == nullptr) return;
  for (size_t i = 0; i < result_count; ++i) {
    out_results[i] = handles.size() == result_count ? handles[i] : nullptr;
  }
}

void AddEach(jitc_graph* graph, const char* function, std::initializer_list<jitc_value**> places,
             absl::FunctionRef<Values(Editor&)> add) noexcept {
  absl::InlinedVector<jitc_value*, 3> results(places.size());
  AddValues(graph, function, results.data(), results.size(), add);
  jitc_value** result = results.data();
  for (jitc_value** place : places) {
    if (place != nullptr) *place = *result;
    ++result;
  }
}

}  // namespace jitc::capi

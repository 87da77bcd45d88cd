#include "test/fuzz/api_builder.h"

#include <bit>
#include <memory>
#include <string>
#include <tuple>
#include <type_traits>

#include "graph/op.h"

namespace jitc::fuzz {
namespace {

constexpr size_t kMaxListLength = 32;  // Past the limit on rank.
constexpr size_t kMaxReplayedCalls = 32;
constexpr size_t kMaxSmallBytes = 1 << 12;

// Makes the arguments of one call from their types. Each list is as long as the next size_t says,
// and is a heap block of just that size, so that reading past it is caught.
class Arguments {
 public:
  Arguments(Choices& choices, Graphs& graphs, GraphInProgress& graph)
      : choices_(choices), graphs_(graphs), graph_(graph), length_(ChooseLength()) {}

  template <typename Result, typename... Parameters>
  Result Call(Result (*function)(Parameters...)) {
    return std::apply(function, std::tuple<Parameters...>{Make<Parameters>()...});
  }

  void Keep(jitc_value* value) {
    if (value == nullptr) return;
    graph_.values.push_back(value);
    // An unknown dimension will be small, but many of them multiply.
    constexpr double kUnknownExtent = 8;
    const jitc_type* type = jitc_value_type(value);
    auto bytes = static_cast<double>(jitc_dtype_size(jitc_type_dtype(type)));
    for (size_t d = 0; d < jitc_type_rank(type); ++d) {
      const int64_t extent = jitc_type_dims(type)[d];
      bytes *= extent == JITC_UNKNOWN_DIM ? kUnknownExtent : static_cast<double>(extent);
    }
    graph_.hazards.large |= bytes > kMaxSmallBytes;
  }

  void KeepResults() {
    for (const auto& results : results_) {
      for (jitc_value* value : *results) Keep(value);
    }
  }

 private:
  template <typename T>
  T Make() {
    if constexpr (std::is_pointer_v<T>) {
      return choices_.Rarely() ? nullptr : Choose(std::type_identity<T>());
    } else {
      return Choose(std::type_identity<T>());
    }
  }

  template <typename T>
  using A = std::type_identity<T>;

  bool Choose(A<bool>) { return choices_.Flag(); }
  int32_t Choose(A<int32_t>) { return ChooseConstant(choices_); }
  int64_t Choose(A<int64_t>) { return ChooseNumber(choices_, graph_.hazards.large); }
  size_t Choose(A<size_t>) { return std::exchange(length_, ChooseLength()); }
  double Choose(A<double>) {
    return choices_.Flag() ? std::bit_cast<double>(choices_.Bits(8)) : choices_.Below(4);
  }

  const char* Choose(A<const char*>) {
    if (choices_.Rarely()) return Own(std::string(choices_.Bytes(choices_.Below(8))))->c_str();
    const auto op = static_cast<Op>(choices_.Below(kOpCount));
    graph_.hazards.loops |= op == Op::kWhile;
    return Own(std::string(Name(op)))->c_str();
  }

  const void* Choose(A<const void*>) {
    length_ = choices_.Below(64);
    std::vector<char>& bytes = *Own(std::vector<char>(length_));
    std::ranges::copy(choices_.Bytes(length_), bytes.begin());
    return bytes.data();
  }

  jitc_graph* Choose(A<jitc_graph*>) { return graph_.handle; }

  const jitc_graph* Choose(A<const jitc_graph*>) {
    const GraphInProgress& region = choices_.Among(graphs_);
    graph_.hazards.large |= region.hazards.large;
    graph_.hazards.loops |= region.hazards.loops;
    return region.handle;
  }

  // Counted from the newest, so that a choice keeps its meaning as the input grows.
  jitc_value* Choose(A<jitc_value*>) {
    const std::vector<jitc_value*>& values = Owner().values;
    return values.empty() ? nullptr : values.rbegin()[choices_.Below(values.size())];
  }

  jitc_attributes* Choose(A<jitc_attributes*>) {
    if (graph_.attributes == nullptr) graph_.attributes = jitc_graph_add_attributes(graph_.handle);
    return graph_.attributes;
  }

  const jitc_attributes* Choose(A<const jitc_attributes*>) {
    return std::exchange(Owner().attributes, nullptr);
  }

  jitc_value** Choose(A<jitc_value**>) {
    return results_.emplace_back(std::make_unique<Results>())->data();
  }

  template <typename T>
  const T* Choose(A<const T*>) {
    std::vector<T>& list = *Own(std::vector<T>(length_));
    for (T& element : list) element = Make<T>();
    return list.data();
  }

  size_t ChooseLength() { return choices_.Below(choices_.Rarely() ? kMaxListLength + 1 : 4); }
  GraphInProgress& Owner() { return choices_.Rarely() ? choices_.Among(graphs_) : graph_; }

  template <typename T>
  T* Own(T object) {
    const auto owned = std::make_shared<T>(std::move(object));
    owned_.push_back(owned);
    return owned.get();
  }

  using Results = std::array<jitc_value*, kMaxListLength>;

  Choices& choices_;
  Graphs& graphs_;
  GraphInProgress& graph_;
  size_t length_;
  std::vector<std::shared_ptr<void>> owned_;
  std::vector<std::unique_ptr<Results>> results_;
};

template <auto kFunction>
void Add(Arguments& arguments) {
  if constexpr (std::is_void_v<decltype(arguments.Call(kFunction))>) {
    arguments.Call(kFunction);
    arguments.KeepResults();
  } else {
    arguments.Keep(arguments.Call(kFunction));
  }
}

template <auto... kFunctions>
constexpr void (*kAdders[])(Arguments&) = {Add<kFunctions>...};

// The lengths of a custom call's lists depend on each other.
void AddCustomCall(jitc_graph* graph, const char* name, jitc_value* const* operands,
                   size_t operand_count, const void* config, size_t config_size, jitc_dtype dtype,
                   const int64_t* dims, size_t rank, jitc_value** out_results) {
  jitc_op_custom_call(graph, name, operands, operand_count, config, config_size, &dtype, &rank,
                      dims, out_results, 1);
}

// The corpus names these by position, so add new ones at the end.
constexpr auto& kBuilderCalls = kAdders<
    jitc_op_while, jitc_graph_add_parameter, jitc_graph_name_dimension, jitc_graph_set_location,
    jitc_graph_add_op, jitc_attributes_set_int, jitc_attributes_set_ints, jitc_attributes_set_text,
    jitc_op_constant, jitc_op_scalar, jitc_op_scalar_int, jitc_op_iota, jitc_op_get_dimension_size,
    jitc_op_broadcast_in_dim, jitc_op_concatenate, jitc_op_dynamic_slice,
    jitc_op_dynamic_update_slice, jitc_op_gather, jitc_op_pad, jitc_op_reshape, jitc_op_reverse,
    jitc_op_slice, jitc_op_transpose, jitc_op_reduce, jitc_op_reduce_window, jitc_op_scan,
    jitc_op_scatter, jitc_op_select_and_scatter, jitc_op_sort, jitc_op_top_k, jitc_op_dot_general,
    jitc_op_convolution, jitc_op_cholesky, jitc_op_triangular_solve, jitc_op_solve, jitc_op_inverse,
    jitc_op_determinant, jitc_op_least_squares, jitc_op_lu, jitc_op_log_determinant, jitc_op_qr,
    jitc_op_eigh, jitc_op_svd, jitc_op_fft, jitc_op_rng_bit_generator, jitc_op_call, jitc_op_case,
    jitc_op_if, jitc_op_map, jitc_op_unary, jitc_op_binary, jitc_op_compare,
    jitc_op_compare_total_order, jitc_op_select, jitc_op_clamp, jitc_op_fma, jitc_op_convert,
    jitc_op_bitcast, jitc_op_reduce_precision, jitc_op_scalar_like, jitc_op_full_like,
    jitc_op_broadcast_together, jitc_op_matmul, jitc_op_sum, jitc_op_product, jitc_op_max,
    jitc_op_min, jitc_op_mean, jitc_op_argmax, jitc_op_argmin, jitc_op_cumsum, jitc_op_softmax,
    jitc_op_layer_norm, AddCustomCall, jitc_op_create_token, jitc_op_send, jitc_op_rank,
    jitc_op_all_reduce, jitc_op_reduce_scatter, jitc_op_all_gather, jitc_op_all_to_all,
    jitc_op_collective_broadcast, jitc_op_collective_permute, jitc_op_recv>;

void AddValidParameter(Choices& choices, GraphInProgress& graph) {
  const jitc_dtype dtype = choices.Flag() ? JITC_BOOL + choices.Below(JITC_U2) : JITC_F32;
  std::vector<int64_t> dims(choices.Below(4));
  for (int64_t& dim : dims) dim = static_cast<int64_t>(choices.Below(6)) - 1;
  graph.values.push_back(
      jitc_graph_add_parameter(graph.handle, nullptr, dtype, dims.data(), dims.size()));
}

void MakeOneCall(Choices& choices, Graphs& graphs, GraphInProgress& graph) {
  if (choices.Below(8) == 0 || graph.values.empty()) return AddValidParameter(choices, graph);
  const auto add = choices.Among(kBuilderCalls);
  graph.hazards.loops |= add == Add<jitc_op_while>;
  Arguments arguments(choices, graphs, graph);
  add(arguments);
}

}  // namespace

bool Succeeded(jitc_error* error) {
  const std::string_view message = jitc_error_message(error);
  Require(error == nullptr || (jitc_error_code(error) != JITC_INTERNAL && !message.empty()),
          "an error names a cause in the input", message);
  jitc_error_release(error);
  return error == nullptr;
}

int64_t ChooseNumber(Choices& choices, bool& large) {
  static constexpr int64_t kSmall[] = {0, 1, 2, 3, 4, 5, 17, -1, -2};
  if (!choices.Rarely()) return choices.Among(kSmall);
  large = true;
  const uint64_t near_power = (uint64_t{1} << choices.Below(64)) - choices.Below(2);
  return choices.Flag() ? -near_power : near_power;
}

int32_t ChooseConstant(Choices& choices) {
  if (choices.Rarely()) return choices.Bits(4);
  constexpr int kUpToLastUnaryOp = JITC_OP_TANH + 1;
  const int number = choices.Below(kUpToLastUnaryOp + JITC_ATTR_WINDOW_REVERSAL - 1000);
  return number < kUpToLastUnaryOp ? number : JITC_OP_ADD + number - kUpToLastUnaryOp;
}

// A graph's first error sticks, so going on after one means making the graph again without it.
void AddToGraph(Choices& choices, Graphs& graphs, GraphInProgress& graph) {
  const Choices start = choices;
  MakeOneCall(choices, graphs, graph);
  if (Succeeded(jitc_graph_check(graph.handle))) return graph.history.push_back(start);
  if (graph.history.size() > kMaxReplayedCalls || choices.Rarely()) return;
  jitc_graph_release(graph.handle);
  graph = {.handle = jitc_graph_create("again"), .history = std::move(graph.history)};
  for (Choices earlier : graph.history) MakeOneCall(earlier, graphs, graph);
}

void MakeCombiner(Choices& choices, GraphInProgress& graph) {
  const jitc_dtype dtype = JITC_BOOL + choices.Below(JITC_U2);
  jitc_value* a = jitc_graph_add_parameter(graph.handle, "a", dtype, nullptr, 0);
  jitc_value* b = jitc_graph_add_parameter(graph.handle, "b", dtype, nullptr, 0);
  jitc_value* result = choices.Flag()
                           ? jitc_op_compare(graph.handle, choices.Below(JITC_LT + 1), a, b)
                           : jitc_op_binary(graph.handle, JITC_OP_ADD + choices.Below(20), a, b);
  Succeeded(jitc_graph_finish(graph.handle, &result, 1));
}

void Finish(Choices& choices, Graphs& graphs, GraphInProgress& graph) {
  if (choices.Flag() || graph.values.empty()) {
    Succeeded(Arguments(choices, graphs, graph).Call(jitc_graph_finish));
  } else {
    Succeeded(jitc_graph_finish(graph.handle, &graph.values.back(), 1));
  }
}

}  // namespace jitc::fuzz

// Sequences of C API calls: building, setting options, compiling, launching and releasing, in any
// order. Any handle may be null, since it may not have been made yet, or have been released.
#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "jitc/jitc.h"
#include "test/fuzz/api_builder.h"
#include "test/fuzz/fuzzer.h"

namespace jitc::fuzz {
namespace {

constexpr size_t kMaxLaunchedBytes = 1 << 16;
constexpr const char* kTargets[] = {"reference", "cpu", "cuda:sm_80", "cpu:none", "", nullptr};

template <typename T>
void Release(void (*release)(T*), T*& handle) {
  release(std::exchange(handle, nullptr));
}

// The arrays of a launch, each a heap block of just the size that it claims.
class Arrays {
 public:
  // Mostly of `size` bytes.
  void Add(Choices& choices, size_t size) {
    if (size > kMaxLaunchedBytes || choices.Rarely()) size = choices.Below(64);
    std::vector<char>& block = blocks_.emplace_back(size, static_cast<char>(choices.Bits(1)));
    pointers.push_back(choices.Rarely() ? nullptr : block.data());
    sizes.push_back(size);
  }

  std::vector<void*> pointers;
  std::vector<size_t> sizes;

 private:
  std::vector<std::vector<char>> blocks_;
};

// Types for a graph's parameters, listed as a function takes them.
struct InputTypes {
  std::vector<jitc_dtype> dtypes;
  std::vector<size_t> ranks;
  std::vector<int64_t> dims;
  std::vector<size_t> sizes;
};

class Session {
 public:
  explicit Session(std::string_view input) : choices_(input) { StartGraph(); }
  Session(const Session&) = delete;

  ~Session() {
    for (int handle = 0; handle < kHandleCount; ++handle) ReleaseHandle(handle);
  }

  void Run() {
    using Step = void (Session::*)();
    static constexpr Step kSteps[] = {
        &Session::StartGraph,    &Session::StartCombiner, &Session::FinishGraph,
        &Session::SwitchGraph,   &Session::SetOption,     &Session::Compile,
        &Session::CompileAhead,  &Session::Export,        &Session::Reload,
        &Session::Launch,        &Session::CallFunction,  &Session::MakeState,
        &Session::ReleaseAnyOne, &Session::OpenDevice,
    };
    while (!choices_.done())
      (this->*(choices_.Flag() ? choices_.Among(kSteps) : &Session::Build))();
    // Whatever was built last is always tried.
    FinishGraph();
    CallFunction();
  }

 private:
  static constexpr int kHandleCount = 6 + std::tuple_size_v<Graphs>;

  GraphInProgress& graph() { return graphs_[current_]; }
  void Build() { AddToGraph(choices_, graphs_, graph()); }
  void SwitchGraph() { current_ = choices_.Below(graphs_.size()); }

  void StartGraph() {
    current_ = (current_ + 1) % graphs_.size();
    jitc_graph_release(graph().handle);
    graph() = {.handle = jitc_graph_create(nullptr)};
  }

  void StartCombiner() {
    const size_t outer = current_;
    StartGraph();
    MakeCombiner(choices_, graph());
    current_ = outer;
  }

  void FinishGraph() {
    Finish(choices_, graphs_, graph());
    jitc_bytes* text = nullptr;
    if (!Succeeded(jitc_graph_print(graph().handle, &text))) return;
    jitc_graph* again = nullptr;
    jitc_error* error =
        jitc_graph_parse(jitc_bytes_data(text), jitc_bytes_size(text), nullptr, &again);
    Require(error == nullptr, "what jitc writes can be read",
            fmt::format("{}\n{}", jitc_error_message(error), jitc_bytes_data(text)));
    jitc_graph_release(again);
    jitc_bytes_release(text);
  }

  jitc_context* context() {
    if (context_ != nullptr) return context_;
    jitc_context_options* options = nullptr;
    Succeeded(jitc_context_options_create(&options));
    Succeeded(jitc_context_options_set_calling_thread_only(options, true));
    Succeeded(jitc_context_options_set_cache_dir(options, ""));
    Succeeded(jitc_context_create(options, &context_));
    jitc_context_options_release(options);
    return context_;
  }

  void OpenDevice() {
    Release(jitc_device_release, device_);
    Succeeded(jitc_device_open(context(), kTargets[choices_.Flag()], &device_));
  }

  jitc_device* device() {
    if (device_ == nullptr && !choices_.Rarely()) OpenDevice();
    return device_;
  }

  void SetOption() {
    if (options_ == nullptr) Succeeded(jitc_options_create(&options_));
    const auto number = [&] { return ChooseNumber(choices_, options_are_large_); };
    const size_t index = number();
    const jitc_dtype dtype = ChooseConstant(choices_);
    std::vector<int64_t> dims(choices_.Below(4));
    std::ranges::generate(dims, number);
    switch (choices_.Below(7)) {
      case 0:
        return Try(jitc_options_set_parameter_type, index, dtype, dims.data(), dims.size());
      case 1: {
        const std::string_view value = choices_.Bytes(choices_.Below(64));
        return Try(jitc_options_set_parameter_value, index, dtype, dims.data(), dims.size(),
                   value.data(), value.size());
      }
      case 2:
        return Try(jitc_options_set_static, index);
      case 3:
        return Try(jitc_options_set_alignment, index);
      case 4:
        return Try(jitc_options_set_parameter_alignment, index, number());
      case 5:
        return Try(jitc_options_set_result_alignment, index, number());
      default:
        return Try(jitc_options_donate, index, number());
    }
  }

  template <typename Setter, typename... Values>
  void Try(Setter set, Values... values) {
    Succeeded(set(options_, values...));
  }

  bool IsSmall() { return !graph().hazards.large && !options_are_large_; }

  bool BeginCompile() {
    if (!IsSmall()) return false;
    Release(jitc_executable_release, executable_);
    executable_loops_ = graph().hazards.loops;
    return true;
  }

  void Compile() {
    if (!BeginCompile()) return;
    Succeeded(jitc_graph_compile(graph().handle, device(), options_, &executable_));
  }

  void CompileAhead() {
    if (!BeginCompile()) return;
    Succeeded(jitc_graph_compile_for_target(graph().handle, context(), choices_.Among(kTargets),
                                            options_, &executable_));
  }

  void Export() {
    const char* target = choices_.Among(kTargets);
    const jitc_stage stage = choices_.Below(IsSmall() ? 10 : JITC_STAGE_GRAPH + 1);
    jitc_bytes* bytes = nullptr;
    Succeeded(jitc_graph_export(graph().handle, context(), target, options_, stage,
                                choices_.Below(6), &bytes));
    jitc_bytes_release(bytes);
  }

  void Reload() {
    jitc_bytes* bytes = nullptr;
    if (!Succeeded(jitc_executable_serialize(executable_, &bytes))) return;
    Release(jitc_executable_release, executable_);
    Succeeded(jitc_executable_deserialize(jitc_bytes_data(bytes), jitc_bytes_size(bytes), device(),
                                          options_, &executable_));
    jitc_bytes_release(bytes);
  }

  void MakeState() {
    Release(jitc_launch_state_release, state_);
    Succeeded(jitc_launch_state_create(device(), &state_));
  }

  // A loop may never end, so it is only launched with a cancelled state.
  bool PrepareState(bool loops) {
    return Succeeded(jitc_launch_state_set_cancelled(state_, loops || choices_.Rarely())) || !loops;
  }

  // Perhaps drops an output, or makes one overlap an input.
  void Disturb(const Arrays& inputs, Arrays& outputs) {
    if (outputs.sizes.empty()) return;
    if (choices_.Rarely()) return outputs.pointers.pop_back();
    if (inputs.sizes.empty() || choices_.Below(4) != 1) return;
    const size_t input = choices_.Below(inputs.sizes.size());
    outputs.pointers.back() = inputs.pointers[input];
    outputs.sizes.back() = inputs.sizes[input];
  }

  Arrays OutputsOf(const jitc_executable* executable, const Arrays& inputs) {
    Arrays outputs;
    for (size_t i = 0; i < jitc_executable_result_count(executable); ++i) {
      outputs.Add(choices_, jitc_type_byte_size(jitc_executable_result_type(executable, i)));
    }
    Disturb(inputs, outputs);
    return outputs;
  }

  void Launch() {
    if (jitc_executable_workspace_size(executable_) > kMaxLaunchedBytes) return;
    if (!PrepareState(executable_loops_)) return;
    Arrays in;
    for (size_t i = 0; i < jitc_executable_parameter_count(executable_); ++i) {
      in.Add(choices_, jitc_type_byte_size(jitc_executable_parameter_type(executable_, i)));
    }
    const Arrays out = OutputsOf(executable_, in);
    Succeeded(jitc_executable_launch(executable_, state_, in.pointers.data(), in.sizes.data(),
                                     in.pointers.size(), out.pointers.data(), out.sizes.data(),
                                     out.pointers.size()));
  }

  // Mostly those that the graph declares.
  InputTypes ChooseInputTypes() {
    InputTypes types;
    for (size_t i = 0; i < jitc_graph_parameter_count(graph().handle); ++i) {
      const jitc_type* type = jitc_graph_parameter_type(graph().handle, i);
      types.dtypes.push_back(choices_.Rarely() ? ChooseConstant(choices_) : jitc_type_dtype(type));
      types.ranks.push_back(jitc_type_rank(type));
      size_t& size = types.sizes.emplace_back(jitc_dtype_size(types.dtypes.back()));
      for (size_t d = 0; d < jitc_type_rank(type); ++d) {
        const int64_t declared = jitc_type_dims(type)[d];
        const bool is_free = declared == JITC_UNKNOWN_DIM || choices_.Rarely();
        size *= types.dims.emplace_back(is_free ? 3 - int64_t(choices_.Below(5)) : declared);
      }
    }
    return types;
  }

  void CallFunction() {
    if (!BeginCompile()) return;
    Release(jitc_function_release, function_);
    Succeeded(jitc_function_create(graph().handle, device(), options_, &function_));
    const InputTypes types = ChooseInputTypes();
    Arrays in;
    for (const size_t size : types.sizes) in.Add(choices_, size);
    const auto with_inputs = [&](auto call, auto... rest) {
      return Succeeded(call(function_, in.pointers.data(), in.sizes.data(), types.dtypes.data(),
                            types.ranks.data(), types.dims.data(), in.sizes.size(), rest...));
    };
    std::vector<int64_t> result_dims(choices_.Below(4));
    with_inputs(jitc_function_result_dims, result_dims.data(), result_dims.size());
    with_inputs(jitc_function_specialize, &executable_);
    if (jitc_executable_workspace_size(executable_) > kMaxLaunchedBytes) return;
    if (!PrepareState(executable_loops_)) return;
    const Arrays out = OutputsOf(executable_, in);
    const auto call = [&](const jitc_function* function, auto... rest) {
      return jitc_function_call(function, state_, rest...);
    };
    with_inputs(call, out.pointers.data(), out.sizes.data(), out.pointers.size());
  }

  void ReleaseAnyOne() { ReleaseHandle(choices_.Below(kHandleCount)); }

  void ReleaseHandle(int handle) {
    switch (handle) {
      case 0:
        return Release(jitc_context_release, context_);
      case 1:
        return Release(jitc_device_release, device_);
      case 2:
        return Release(jitc_options_release, options_);
      case 3:
        return Release(jitc_executable_release, executable_);
      case 4:
        return Release(jitc_function_release, function_);
      case 5:
        return Release(jitc_launch_state_release, state_);
      default:
        jitc_graph_release(std::exchange(graphs_[kHandleCount - 1 - handle], {}).handle);
    }
  }

  Choices choices_;
  Graphs graphs_;
  size_t current_ = 0;
  jitc_context* context_ = nullptr;
  jitc_device* device_ = nullptr;
  jitc_options* options_ = nullptr;
  jitc_executable* executable_ = nullptr;
  jitc_function* function_ = nullptr;
  jitc_launch_state* state_ = nullptr;
  bool options_are_large_ = false;
  bool executable_loops_ = false;
};

}  // namespace
}  // namespace jitc::fuzz

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  jitc::fuzz::Session(jitc::fuzz::AsText(data, size)).Run();
  return 0;
}

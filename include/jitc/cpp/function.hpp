/// Graphs that are compiled when they are called.
#ifndef JITC_CPP_FUNCTION_HPP_
#define JITC_CPP_FUNCTION_HPP_

#include <algorithm>
#include <exception>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "jitc/cpp/executable.hpp"
#include "jitc/cpp/view.hpp"

namespace jitc {
inline namespace cpp {

/// A function's input. Where only shapes matter, its memory may be left out.
struct Argument {
  Type type;
  Memory<const void> memory = {nullptr, 0};
};

/// Returns `size` bytes of the device's memory for a result. The call throws what this throws.
using ResultAllocator = std::function<void*(size_t result, const Type& type, size_t size)>;

class Function : public Handle<jitc_function, jitc_function_release> {
 public:
  Function(const Graph& graph, const Device& device, const Options& options = {})
      : Handle(Make(jitc_function_create, graph.get(), device.get(), options.get())),
        device_(device),
        results_(graph.result_types()),
        result_alignment_(options.result_alignment_) {
    for (size_t i = 0; const char* name = graph.parameter_name(i); ++i)
      parameter_names_.emplace_back(name);
    for (size_t i = 0; const char* name = graph.result_name(i); ++i)
      result_names_.push_back(*name ? name : std::to_string(i));
  }

  void Call(List<Argument> inputs, Outputs outputs, const LaunchState& state = {}) const {
    const detail::MemoryLists out(outputs);
    Check(WithInputs(inputs, [&](auto... lists) {
      return jitc_function_call(get(), state.get(), lists..., out.data, out.sizes, outputs.size());
    }));
  }

  /// Returns the results in new memory, also those whose sizes depend on data.
  std::vector<Array> Run(List<InputView> inputs, const LaunchState& state = {}) const {
    std::vector<std::optional<Array>> made(results_.size());
    const auto allocate = [&](size_t result, const Type& type, size_t) {
      return made[result].emplace(device_, type, result_alignment_).data();
    };
    RunAllocating(inputs, allocate, state);
    std::vector<Array> arrays;
    arrays.reserve(made.size());
    for (std::optional<Array>& array : made) arrays.push_back(std::move(array).value());
    return arrays;
  }
  /// Run(), by name. A result without a name goes by its index: "0", "1" and so on.
  std::map<std::string, Array> RunNamed(const std::map<std::string, InputView>& inputs,
                                        const LaunchState& state = {}) const {
    std::vector<Array> arrays = Run(InOrder(inputs), state);
    std::map<std::string, Array> named;
    for (size_t i = 0; i < arrays.size(); ++i)
      named.emplace(result_names_[i], std::move(arrays[i]));
    return named;
  }
  /// Fills `outputs`, and returns the results' actual types. Where data decide a size, the output
  /// is dense and has the type of ResultBounds(), and the result is stored densely at its start.
  std::vector<Type> RunInto(List<InputView> inputs, List<OutputView> outputs,
                            const LaunchState& state = {}) const {
    detail::Require(outputs.size() == results_.size(), "each result needs one output");
    return WithDims([&](int64_t* dims, size_t count) {
      return jitc_function_run(get(), state.get(), Lower(inputs).data(), inputs.size(),
                               Lower(outputs).data(), outputs.size(), nullptr, nullptr, dims,
                               count);
    });
  }
  /// Puts each result where `allocate` says, and returns their actual types.
  std::vector<Type> RunAllocating(List<InputView> inputs, const ResultAllocator& allocate,
                                  const LaunchState& state = {}) const {
    Allocation allocation = {results_, allocate, nullptr};
    return WithDims([&](int64_t* dims, size_t count) {
      jitc_error* error = jitc_function_run(get(), state.get(), Lower(inputs).data(), inputs.size(),
                                            nullptr, 0, Allocation::Make, &allocation, dims, count);
      if (!allocation.thrown) return error;
      jitc_error_release(error);
      std::rethrow_exception(allocation.thrown);
    });
  }

  /// A dimension that data decide is JITC_UNKNOWN_DIM.
  std::vector<Type> ResultTypes(List<Argument> inputs) const {
    return Infer(jitc_function_result_dims, inputs);
  }
  /// A dimension that data decide is the most that it can be, if it has a bound.
  std::vector<Type> ResultBounds(List<Argument> inputs) const {
    return Infer(jitc_function_result_bounds, inputs);
  }
  Executable Specialize(List<Argument> inputs) const {
    jitc_executable* executable = nullptr;
    Check(WithInputs(inputs, [&](auto... lists) {
      return jitc_function_specialize(get(), lists..., &executable);
    }));
    return Executable(executable);
  }

 private:
  struct Allocation {
    static void* Make(void* user_data, size_t result, const int64_t* dims, size_t rank,
                      size_t size) noexcept {
      auto& self = *static_cast<Allocation*>(user_data);
      if (self.thrown) return nullptr;
      try {
        return self.allocate(result, {self.results[result].dtype, {dims, dims + rank}}, size);
      } catch (...) {
        self.thrown = std::current_exception();
        return nullptr;
      }
    }

    const std::vector<Type>& results;
    const ResultAllocator& allocate;
    std::exception_ptr thrown;
  };

  std::vector<InputView> InOrder(const std::map<std::string, InputView>& inputs) const {
    const auto refusal = [](const std::string& why) { return Error(JITC_INVALID_ARGUMENT, why); };
    const std::vector<std::string>& names = parameter_names_;
    for (const auto& input : inputs) {
      if (std::find(names.begin(), names.end(), input.first) == names.end())
        throw refusal("the graph has no parameter '" + input.first + "'");
    }
    std::vector<InputView> views;
    for (const std::string& name : names) {
      if (name.empty()) throw refusal("parameter " + std::to_string(views.size()) + " has no name");
      const auto found = inputs.find(name);
      if (found == inputs.end()) throw refusal("there is no input for '" + name + "'");
      views.push_back(found->second);
    }
    return views;
  }

  template <typename Void>
  static std::vector<jitc_view> Lower(List<View<Void>> views) {
    return detail::Map(views, [](const View<Void>& view) { return view.get(); });
  }

  template <typename Use>
  static jitc_error* WithInputs(List<Argument> inputs, Use use) {
    detail::TypeLists types;
    for (const Argument& input : inputs) types.Add(input.type);
    const detail::MemoryLists<const void> in(
        detail::Map(inputs, [](const Argument& input) { return input.memory; }));
    return use(in.data, in.sizes, types.dtypes.data(), types.ranks.data(), types.dims.data(),
               inputs.size());
  }

  /// The results' types, with the dimensions that `write` lists.
  template <typename Write>
  std::vector<Type> WithDims(Write write) const {
    std::vector<Type> types = results_;
    std::vector<int64_t> dims;
    for (const Type& type : types) dims.resize(dims.size() + type.dims.size());
    Check(write(dims.data(), dims.size()));
    auto next = dims.begin();
    for (Type& type : types) {
      for (int64_t& dim : type.dims) dim = *next++;
    }
    return types;
  }

  std::vector<Type> Infer(decltype(jitc_function_result_dims)* infer, List<Argument> inputs) const {
    return WithDims([&](int64_t* dims, size_t count) {
      return WithInputs(inputs, [&](auto... lists) { return infer(get(), lists..., dims, count); });
    });
  }

  Device device_;
  std::vector<Type> results_;
  size_t result_alignment_;
  std::vector<std::string> parameter_names_;
  std::vector<std::string> result_names_;
};

}  // namespace cpp
}  // namespace jitc

#endif  // JITC_CPP_FUNCTION_HPP_

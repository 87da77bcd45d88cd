/// Compiling and launching.
#ifndef JITC_CPP_EXECUTABLE_HPP_
#define JITC_CPP_EXECUTABLE_HPP_

#include <algorithm>
#include <functional>
#include <iterator>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "jitc/cpp/context.hpp"
#include "jitc/cpp/graph.hpp"

namespace jitc {
inline namespace cpp {

class Options : public Handle<jitc_options, jitc_options_release> {
 public:
  Options() : Handle(Make(jitc_options_create)) {}

  Options& SetParameterType(size_t parameter, jitc_dtype dtype, Dims dims) {
    return Did(jitc_options_set_parameter_type(get(), parameter, dtype, dims.data(), dims.size()));
  }
  Options& SpecializeDimension(size_t parameter, size_t axis) {
    return Did(jitc_options_specialize_dimension(get(), parameter, axis));
  }
  Options& BoundDimension(size_t parameter, size_t axis, int64_t most) {
    return Did(jitc_options_bound_dimension(get(), parameter, axis, most));
  }
  Options& SetStatic(size_t parameter) { return Did(jitc_options_set_static(get(), parameter)); }
  Options& SetParameterValue(size_t parameter, jitc_dtype dtype, Dims dims, const void* data,
                             size_t size) {
    return Did(jitc_options_set_parameter_value(get(), parameter, dtype, dims.data(), dims.size(),
                                                data, size));
  }
  Options& SetAlignment(size_t bytes) {
    return Aligned(jitc_options_set_alignment(get(), bytes), bytes);
  }
  Options& SetParameterAlignment(size_t parameter, size_t bytes) {
    return Did(jitc_options_set_parameter_alignment(get(), parameter, bytes));
  }
  Options& SetResultAlignment(size_t result, size_t bytes) {
    return Aligned(jitc_options_set_result_alignment(get(), result, bytes), bytes);
  }
  Options& Donate(size_t parameter, size_t result) {
    return Did(jitc_options_donate(get(), parameter, result));
  }
  Options& SetDeterministicScatter(bool enabled = true) {
    return Did(jitc_options_set_deterministic_scatter(get(), enabled));
  }
  Options& SetFastCompile(bool enabled = true) {
    return Did(jitc_options_set_fast_compile(get(), enabled));
  }
  Options& SetTf32(bool enabled = true) { return Did(jitc_options_set_tf32(get(), enabled)); }
  Options& SetCudaDataDir(const std::string& path) {
    return Did(jitc_options_set_cuda_data_dir(get(), path.c_str()));
  }
  Options& SetPtxasPath(const std::string& path) {
    return Did(jitc_options_set_ptxas_path(get(), path.c_str()));
  }
  Options& SetEmbedIr(bool enabled = true) {
    return Did(jitc_options_set_embed_ir(get(), enabled));
  }
  Options& SetExportLocations(bool enabled) {
    return Did(jitc_options_set_export_locations(get(), enabled));
  }
  Options& SetDumpDir(const std::string& path) {
    return Did(jitc_options_set_dump_dir(get(), path.c_str()));
  }

 private:
  friend class Function;

  Options& Did(jitc_error* error) {
    Check(error);
    return *this;
  }
  Options& Aligned(jitc_error* error, size_t bytes) {
    Check(error);
    result_alignment_ = std::max(result_alignment_, bytes);
    return *this;
  }

  size_t result_alignment_ = 1;  // The most that was promised of any result.
};

inline std::string Export(const Graph& graph, const Context& context, const std::string& target,
                          jitc_stage stage, jitc_format format = JITC_FORMAT_TEXT,
                          const Options& options = {}) {
  return detail::Bytes(jitc_graph_export, graph.get(), context.get(), target.c_str(), options.get(),
                       stage, format)
      .str();
}

inline void CompileAhead(const Graph& graph, const Context& context, const std::string& targets,
                         const std::string& name, const std::string& output_dir,
                         const Options& options = {}) {
  Check(jitc_graph_compile_ahead(graph.get(), context.get(), targets.c_str(), options.get(),
                                 name.c_str(), output_dir.c_str()));
}

/// What these throw becomes the launch's error. Either may be empty.
struct Channels {
  std::function<void(int64_t channel, const Type& type, const void* data)> send;
  std::function<void(int64_t channel, const Type& type, void* data)> recv;
};

/// The functions of jitc_collectives. What they throw becomes the launch's error.
class Collectives {
 public:
  virtual ~Collectives() = default;
  virtual void AllGather(const jitc_group& group, const void* from, void* to, size_t size,
                         void* stream) = 0;
  virtual void AllToAll(const jitc_group& group, const void* from, void* to, size_t size,
                        void* stream) = 0;
  virtual void Permute(int32_t source, int32_t target, const void* from, void* to, size_t size,
                       void* stream) = 0;
};

class LaunchState : public Handle<jitc_launch_state, jitc_launch_state_release> {
 public:
  /// Wherever a state is taken, one that is borrowed from the device.
  LaunchState() : Handle(nullptr) {}
  explicit LaunchState(const Device& device)
      : Handle(Make(jitc_launch_state_create, device.get())) {}

  void SetStream(const Stream& stream) { Check(jitc_launch_state_set_stream(get(), stream.get())); }
  void SetCancelled(bool cancelled) const {
    Check(jitc_launch_state_set_cancelled(get(), cancelled));
  }
  void SetChannels(Channels channels) {
    const jitc_send_callback send = [](void* own, int64_t channel, const jitc_type* type,
                                       const void* data) {
      return detail::Caught(
          [&] { static_cast<Channels*>(own)->send(channel, Type::Of(type), data); });
    };
    const jitc_recv_callback recv = [](void* own, int64_t channel, const jitc_type* type,
                                       void* data) {
      return detail::Caught(
          [&] { static_cast<Channels*>(own)->recv(channel, Type::Of(type), data); });
    };
    auto* own = new Channels(std::move(channels));
    Check(jitc_launch_state_set_channels(get(), own->send ? send : nullptr,
                                         own->recv ? recv : nullptr, own,
                                         detail::Delete<Channels>));
  }
  /// `collectives` may be null.
  void SetCollectives(int32_t rank, const std::shared_ptr<Collectives>& collectives) {
    using Owner = std::shared_ptr<Collectives>;
    const jitc_collectives table = {
        sizeof(jitc_collectives),
        [](void* own, const jitc_group* group, auto... rest) {
          return detail::Caught([&] { (*static_cast<Owner*>(own))->AllGather(*group, rest...); });
        },
        [](void* own, const jitc_group* group, auto... rest) {
          return detail::Caught([&] { (*static_cast<Owner*>(own))->AllToAll(*group, rest...); });
        },
        [](void* own, auto... rest) {
          return detail::Caught([&] { (*static_cast<Owner*>(own))->Permute(rest...); });
        }};
    Check(jitc_launch_state_set_collectives(get(), rank, collectives ? &table : nullptr,
                                            new Owner(collectives), detail::Delete<Owner>));
  }
};

/// The memory of one array: a buffer, a contiguous container, or an address and a size in bytes.
template <typename Void>
struct Memory {
  Memory(Void* data, size_t size) : data(data), size(size) {}
  Memory(const Buffer& buffer) : data(buffer.data()), size(buffer.size()) {}
  template <typename Items,
            typename Element = std::remove_pointer_t<decltype(std::data(std::declval<Items&>()))>,
            typename = std::enable_if_t<!std::is_void_v<Element> &&
                                        std::is_convertible_v<Element*, Void*>>>
  Memory(Items&& items) : data(std::data(items)), size(std::size(items) * sizeof(Element)) {}

  Void* data;
  size_t size;
};
using Inputs = List<Memory<const void>>;
using Outputs = List<Memory<void>>;

namespace detail {

/// Arrays as the C API lists them. A few need no allocation.
template <typename Void>
class MemoryLists {
 public:
  explicit MemoryLists(List<Memory<Void>> arrays) {
    if (arrays.size() > kFew) {
      many_data_.resize(arrays.size());
      many_sizes_.resize(arrays.size());
      data = many_data_.data();
      sizes = many_sizes_.data();
    }
    for (size_t i = 0; i < arrays.size(); ++i) {
      data[i] = arrays.data()[i].data;
      sizes[i] = arrays.data()[i].size;
    }
  }
  MemoryLists(const MemoryLists&) = delete;

  Void** data = few_data_;
  size_t* sizes = few_sizes_;

 private:
  static constexpr size_t kFew = 16;
  Void* few_data_[kFew];
  size_t few_sizes_[kFew];
  std::vector<Void*> many_data_;
  std::vector<size_t> many_sizes_;
};

}  // namespace detail

struct ProfileEntry {
  std::string name;
  std::string description;
  uint64_t run_count;
  double seconds;
  double bytes;
  double flops;
};

class Executable : public Handle<jitc_executable, jitc_executable_release> {
 public:
  using Handle::Handle;
  Executable(const Graph& graph, const Device& device, const Options& options = {})
      : Handle(Make(jitc_graph_compile, graph.get(), device.get(), options.get())) {}
  Executable(const Graph& graph, const Context& context, const std::string& target,
             const Options& options = {})
      : Handle(Make(jitc_graph_compile_for_target, graph.get(), context.get(), target.c_str(),
                    options.get())) {}
  static Executable Deserialize(std::string_view bytes, const Device& device,
                                const Options& options = {}) {
    return Executable(
        Make(jitc_executable_deserialize, bytes.data(), bytes.size(), device.get(), options.get()));
  }
  std::string Serialize() const { return detail::Bytes(jitc_executable_serialize, get()).str(); }

  void Launch(Inputs inputs, Outputs outputs, const LaunchState& state = {}) const {
    const detail::MemoryLists in(inputs);
    const detail::MemoryLists out(outputs);
    Check(jitc_executable_launch(get(), state.get(), in.data, in.sizes, inputs.size(), out.data,
                                 out.sizes, outputs.size()));
  }
  void LaunchDlpack(List<const jitc_dl_tensor*> inputs, List<const jitc_dl_tensor*> outputs,
                    const LaunchState& state = {}) const {
    Check(jitc_executable_launch_dlpack(get(), state.get(), inputs.data(), inputs.size(),
                                        outputs.data(), outputs.size()));
  }
  std::vector<ProfileEntry> Profile(Inputs inputs, Outputs outputs,
                                    const LaunchState& state = {}) const {
    const detail::MemoryLists in(inputs);
    const detail::MemoryLists out(outputs);
    jitc_profile* p = nullptr;
    Check(jitc_executable_profile(get(), state.get(), in.data, in.sizes, inputs.size(), out.data,
                                  out.sizes, outputs.size(), &p));
    const Handle<jitc_profile, jitc_profile_release> owner(p);
    std::vector<ProfileEntry> entries(jitc_profile_entry_count(p));
    for (size_t i = 0; i < entries.size(); ++i) {
      entries[i] = {jitc_profile_name(p, i),      jitc_profile_description(p, i),
                    jitc_profile_run_count(p, i), jitc_profile_seconds(p, i),
                    jitc_profile_bytes(p, i),     jitc_profile_flops(p, i)};
    }
    return entries;
  }

  std::vector<Type> parameter_types() const {
    return detail::Types(get(), jitc_executable_parameter_count(get()),
                         jitc_executable_parameter_type);
  }
  std::vector<Type> result_types() const {
    return detail::Types(get(), jitc_executable_result_count(get()), jitc_executable_result_type);
  }
  int64_t donor(size_t result) const { return jitc_executable_donor(get(), result); }
  const char* target() const { return jitc_executable_target(get()); }
  size_t kernel_count() const { return jitc_executable_kernel_count(get()); }
  size_t workspace_size() const { return jitc_executable_workspace_size(get()); }
  const char* embedded_ir() const { return jitc_executable_embedded_ir(get()); }
};

}  // namespace cpp
}  // namespace jitc

#endif  // JITC_CPP_EXECUTABLE_HPP_

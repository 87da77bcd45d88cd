#include "tools/job.h"

#include <algorithm>
#include <cstdio>
#include <exception>
#include <map>

#include "fmt/ranges.h"
#include "llvm/Support/FileSystem.h"

#include "tools/elements.h"
#include "tools/files.h"

namespace jitc::tool {
namespace {

void Log(void*, jitc_log_level level, const char* message) {
  std::fprintf(stderr, "jitc: %s%s\n", level == JITC_LOG_WARNING ? "warning: " : "", message);
}

Owned<jitc_context> MakeContext(const Flags& flags) {
  const auto options = Make<jitc_context_options>(jitc_context_options_create);
  Check(jitc_context_options_set_thread_count(options.get(), flags.threads));
  Check(jitc_context_options_set_log(options.get(), Log, nullptr, nullptr));
  if (flags.cache_dir)
    Check(jitc_context_options_set_cache_dir(options.get(), flags.cache_dir->c_str()));
  if (flags.command == Command::kBench) {
    for (const jitc_cache cache : {JITC_CACHE_PROGRAMS, JITC_CACHE_KERNELS, JITC_CACHE_DISK}) {
      Check(jitc_context_options_set_cache_limit(options.get(), cache, 0));
    }
  }
  return Make<jitc_context>(jitc_context_create, options.get());
}

Owned<jitc_options> MakeOptions(const Flags& flags, const std::vector<NpyFile>& inputs) {
  auto owned = Make<jitc_options>(jitc_options_create);
  jitc_options* options = owned.get();
  for (size_t i = 0; i < inputs.size(); ++i) {
    const ArrayType& type = inputs[i].type();
    Check(jitc_options_set_parameter_type(options, i, type.dtype, type.dims.data(),
                                          type.dims.size()));
  }
  Check(jitc_options_set_alignment(
      options, flags.command == Command::kAot ? flags.alignment : Array::kAlignment));
  Check(jitc_options_set_cuda_data_dir(options, flags.cuda_data_dir.c_str()));
  Check(jitc_options_set_ptxas_path(options, flags.ptxas_path.c_str()));
  Check(jitc_options_set_dump_dir(options, flags.dump_dir.c_str()));
  Check(jitc_options_set_deterministic_scatter(options, flags.deterministic_scatter));
  Check(jitc_options_set_fast_compile(options, flags.fast_compile));
  Check(jitc_options_set_tf32(options, flags.tf32));
  Check(jitc_options_set_embed_ir(options, flags.embed_ir));
  Check(jitc_options_set_export_locations(options, flags.locations));
  return owned;
}

struct Results {
  static void* Allocate(void* user_data, size_t index, const int64_t* dims, size_t rank, size_t) {
    Results& self = *static_cast<Results*>(user_data);
    try {
      const ArrayType type = {jitc_type_dtype(jitc_graph_result_type(self.graph, index)),
                              {dims, dims + rank}};
      return self.arrays.try_emplace(index, self.device, type).first->second.device_data();
    } catch (...) {
      self.failure = std::current_exception();
      return nullptr;
    }
  }

  const jitc_device* device;
  const jitc_graph* graph;
  std::map<size_t, Array> arrays;
  std::exception_ptr failure;
};

// Empty unless `input` is NAME=PATH.
std::string NameOf(const std::string& input) {
  const auto [name, path] = llvm::StringRef(input).split('=');
  return path.empty() || llvm::sys::fs::exists(input) ? "" : name.str();
}

// In the order of the parameters. Inputs without a name go to those that are left.
std::vector<std::string> InputPaths(const Flags& flags, const jitc_graph* graph) {
  std::vector<std::string> paths(jitc_graph_parameter_count(graph));
  std::vector<std::string> unnamed, names;
  for (const std::string& input : flags.inputs) {
    const std::string name = NameOf(input);
    if (name.empty()) {
      unnamed.push_back(input);
      continue;
    }
    const int64_t index = jitc_graph_find_parameter(graph, name.c_str());
    if (index < 0) Fail("'{}' has no input '{}'", flags.module, name);
    if (!std::exchange(paths[index], input.substr(name.size() + 1)).empty())
      Fail("the input '{}' is given twice", name);
  }
  for (size_t i = 0, next = 0; i < paths.size(); ++i) {
    if (paths[i].empty() && next < unnamed.size()) paths[i] = unnamed[next++];
    if (const std::string name = jitc_graph_parameter_name(graph, i); !name.empty())
      names.push_back(name);
  }
  if (flags.inputs.size() == paths.size()) return paths;
  Fail("'{}' takes {} {}{}, but --input gave {}", flags.module, paths.size(),
       paths.size() == 1 ? "input" : "inputs",
       names.empty() ? "" : fmt::format(" ({})", fmt::join(names, ", ")), flags.inputs.size());
}

// A command meets one set of shapes, unless it bounds them for a library.
void SetUnknownDims(const jitc_graph* graph, const std::vector<Bound>& bounds,
                    jitc_options* options) {
  for (size_t i = 0; i < jitc_graph_parameter_count(graph); ++i) {
    const ArrayType type = ArrayType::Of(jitc_graph_parameter_type(graph, i));
    for (size_t axis = 0; axis < type.dims.size(); ++axis) {
      if (type.dims[axis] != JITC_UNKNOWN_DIM) continue;
      Check(jitc_options_specialize_dimension(options, i, axis));
      for (const auto& [dimension, most] : bounds) {
        if (!dimension) Check(jitc_options_bound_dimension(options, i, axis, most));
      }
    }
  }
  for (const auto& [dimension, most] : bounds) {
    if (dimension)
      Check(jitc_options_bound_dimension(options, dimension->first, dimension->second, most));
  }
}

}  // namespace

Job::Job(const Flags& flags)
    : flags(flags),
      piped(flags.module != "-" && llvm::sys::fs::is_regular_file(flags.module)
                ? nullptr
                : ReadFile(flags.module)),
      graph(Parse()) {
  if (!flags.inputs.empty() || flags.command == Command::kRun) {
    for (const std::string& path : InputPaths(flags, graph.get()))
      inputs.emplace_back(ReadFile(path),
                          jitc_type_dtype(jitc_graph_parameter_type(graph.get(), inputs.size())));
  }
  context = MakeContext(flags);
  options = MakeOptions(flags, inputs);
  SetUnknownDims(graph.get(), flags.bounds, options.get());
}

Owned<jitc_graph> Job::Parse() const {
  Owned<jitc_graph> read = piped == nullptr
                               ? Make<jitc_graph>(jitc_graph_load, flags.module.c_str())
                               : Make<jitc_graph>(jitc_graph_parse, piped->getBufferStart(),
                                                  piped->getBufferSize(), flags.module.c_str());
  if (flags.weights.empty()) return read;
  const auto weights = Make<jitc_weights>(jitc_weights_create);
  for (const std::string& path : flags.weights)
    Check(jitc_weights_map_file(weights.get(), path.c_str()));
  std::vector<std::string> names(flags.inputs.size());
  std::ranges::transform(flags.inputs, names.begin(), NameOf);
  // Only if all of them have names is it known which parameters need weights.
  if (std::ranges::count(names, "") > 0) names.clear();
  std::vector<const char*> inputs(names.size());
  std::ranges::transform(names, inputs.begin(),
                         [](const std::string& name) { return name.c_str(); });
  return Make<jitc_graph>(jitc_graph_bind_weights, read.get(), weights.get(),
                          inputs.empty() ? nullptr : inputs.data(), inputs.size());
}

Owned<jitc_device> Job::OpenDevice() const {
  return Make<jitc_device>(jitc_device_open, context.get(), flags.target.c_str());
}

Owned<jitc_executable> Job::Compile(const jitc_graph* source, const jitc_device* device) const {
  return Make<jitc_executable>(jitc_graph_compile, source, device, options.get());
}

std::vector<Array> Job::Run(const jitc_device* device) const {
  std::vector<Array> arrays;
  std::vector<jitc_view> views;
  arrays.reserve(inputs.size());
  for (const NpyFile& file : inputs) {
    Array& array = arrays.emplace_back(device, file.type());
    array.Fill([&](char* data) { file.CopyTo(data); });
    const auto& [dtype, dims] = array.type();
    views.push_back({.data = array.device_data(),
                     .dtype = dtype,
                     .rank = dims.size(),
                     .dims = dims.data(),
                     .size = array.size()});
  }
  Results results = {device, graph.get()};
  const auto function =
      Make<jitc_function>(jitc_function_create, graph.get(), device, options.get());
  jitc_error* error = jitc_function_run(function.get(), nullptr, views.data(), views.size(),
                                        nullptr, 0, Results::Allocate, &results, nullptr, 0);
  if (results.failure) {
    jitc_error_release(error);
    std::rethrow_exception(results.failure);
  }
  Check(error);
  Check(jitc_device_synchronize(device));
  std::vector<Array> ordered;
  ordered.reserve(results.arrays.size());
  for (auto& [index, array] : results.arrays) ordered.push_back(std::move(array));
  return ordered;
}

Launcher::Launcher(const jitc_device* device, const jitc_executable* executable,
                   const std::vector<NpyFile>& files)
    : executable_(executable),
      stream_(Make<jitc_stream>(jitc_stream_create, device)),
      state_(Make<jitc_launch_state>(jitc_launch_state_create, device)) {
  Check(jitc_launch_state_set_stream(state_.get(), stream_.get()));
  for (size_t i = 0; i < jitc_executable_parameter_count(executable); ++i) {
    Array& array =
        arrays_.emplace_back(device, ArrayType::Of(jitc_executable_parameter_type(executable, i)));
    array.Fill([&](char* data) {
      files.empty() ? FillRandomly(array.type(), i, data) : files[i].CopyTo(data);
    });
    inputs_.push_back(array.device_data());
    input_sizes_.push_back(array.size());
  }
  for (size_t i = 0; i < jitc_executable_result_count(executable); ++i) {
    const int64_t donor = jitc_executable_donor(executable, i);
    const Array& array =
        donor >= 0 ? arrays_[donor]
                   : arrays_.emplace_back(
                         device, ArrayType::Of(jitc_executable_result_type(executable, i)));
    outputs_.push_back(array.device_data());
    output_sizes_.push_back(array.size());
  }
}

void Launcher::Launch() {
  Check(jitc_executable_launch(executable_, state_.get(), inputs_.data(), input_sizes_.data(),
                               inputs_.size(), outputs_.data(), output_sizes_.data(),
                               outputs_.size()));
  Check(jitc_stream_synchronize(stream_.get()));
}

Owned<jitc_profile> Launcher::Profile() {
  return Make<jitc_profile>(jitc_executable_profile, executable_, state_.get(), inputs_.data(),
                            input_sizes_.data(), inputs_.size(), outputs_.data(),
                            output_sizes_.data(), outputs_.size());
}

}  // namespace jitc::tool

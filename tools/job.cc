#include "tools/job.h"

#include <cstdio>

#include "absl/algorithm/container.h"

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

}  // namespace

Job::Job(const Flags& flags) : flags(flags), text(ReadFile(flags.module)), graph(Parse()) {
  const size_t wanted = jitc_graph_parameter_count(graph.get());
  if (flags.inputs.size() != wanted && (!flags.inputs.empty() || flags.command == Command::kRun)) {
    Fail("'{}' takes {} {}, but --input gave {}", flags.module, wanted,
         wanted == 1 ? "input" : "inputs", flags.inputs.size());
  }
  for (size_t i = flags.inputs.size(); flags.command == Command::kAot && i < wanted; ++i) {
    if (absl::c_linear_search(ArrayType::Of(jitc_graph_parameter_type(graph.get(), i)).dims,
                              JITC_UNKNOWN_DIM)) {
      Fail("parameter {} of '{}' has an unknown dimension; give --input for every parameter", i,
           flags.module);
    }
  }
  for (const std::string& path : flags.inputs) inputs.emplace_back(ReadFile(path));
  context = MakeContext(flags);
  options = MakeOptions(flags, inputs);
}

Owned<jitc_graph> Job::Parse() const {
  return Make<jitc_graph>(jitc_graph_parse, text->getBufferStart(), text->getBufferSize(),
                          flags.module.c_str());
}

Owned<jitc_device> Job::OpenDevice() const {
  return Make<jitc_device>(jitc_device_open, context.get(), flags.target.c_str());
}

Owned<jitc_executable> Job::Compile(const jitc_graph* source, const jitc_device* device) const {
  return Make<jitc_executable>(jitc_graph_compile, source, device, options.get());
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
    result_types_.push_back(ArrayType::Of(jitc_executable_result_type(executable, i)));
    const int64_t donor = jitc_executable_donor(executable, i);
    if (donor < 0) arrays_.emplace_back(device, result_type(i));
    result_arrays_.push_back(donor < 0 ? arrays_.size() - 1 : donor);
    outputs_.push_back(result(i).device_data());
    output_sizes_.push_back(result(i).size());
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

#include "pjrt/program.h"

#include <numeric>
#include <utility>

#include "pjrt/device.h"
#include "pjrt/failure.h"
#include "pjrt/table.h"
#include "pjrt/wire.h"

namespace jitc::pjrt {
namespace {

// Users keep saved programs, so these numbers never change their meaning.
enum SavedField : uint8_t {
  kFormat = 1,
  kCompileOptions = 2,
  kParameterSharding = 3,
  kResultSharding = 4,
  kExecutable = 5,
};
constexpr std::string_view kFormatName = "jitc PJRT executable 1";

std::vector<Shape> ShapesOf(const Executable& executable, size_t (*count)(const jitc_executable*),
                            const jitc_type* (*type)(const jitc_executable*, size_t)) {
  std::vector<Shape> shapes(count(executable.get()));
  for (size_t i = 0; i < shapes.size(); ++i) shapes[i] = Shape::Of(type(executable.get(), i));
  return shapes;
}

Compiled Assemble(std::string_view compile_options, Placement placement, const cpp::Device& device,
                  Executable executable, std::vector<std::string> parameter_shardings,
                  std::vector<std::string> result_shardings) {
  Arrays parameters(
      ShapesOf(executable, jitc_executable_parameter_count, jitc_executable_parameter_type),
      std::move(parameter_shardings));
  Arrays results(ShapesOf(executable, jitc_executable_result_count, jitc_executable_result_type),
                 std::move(result_shardings));
  return {std::string(compile_options), std::move(placement),  device,
          std::move(executable),        std::move(parameters), std::move(results)};
}

int64_t Sum(const std::vector<size_t>& sizes) {
  return static_cast<int64_t>(std::reduce(sizes.begin(), sizes.end()));
}

void ReportMemory(abi::Executable_GetCompiledMemoryStats& call) {
  const Compiled& compiled = *call.executable->compiled;
  ZeroFrom(call, call.generated_code_size_in_bytes);
  call.argument_size_in_bytes = Sum(compiled.parameters.byte_sizes);
  call.output_size_in_bytes = Sum(compiled.results.byte_sizes);
  call.temp_size_in_bytes = static_cast<int64_t>(compiled.executable.workspace_size());
  for (size_t i = 0; i < compiled.results.shapes.size(); ++i) {
    if (compiled.executable.donor(i) < 0) continue;
    call.alias_size_in_bytes += static_cast<int64_t>(compiled.results.byte_sizes[i]);
  }
}

}  // namespace

StringList::StringList(std::vector<std::string> strings) : strings_(std::move(strings)) {
  for (const std::string& string : strings_) {
    data_.push_back(string.data());
    sizes_.push_back(string.size());
  }
}

// An empty list is null, which PJRT takes for no answer. It refuses an empty list of shardings.
void StringList::Lend(size_t& count, const char* const*& data, const size_t*& sizes) const {
  count = strings_.size();
  data = data_.data();
  sizes = sizes_.data();
}

Arrays::Arrays(std::vector<Shape> array_shapes, std::vector<std::string> array_shardings)
    : shapes(std::move(array_shapes)),
      shardings(std::move(array_shardings)),
      memory_kinds(std::vector(shapes.size(), std::string(kMemoryKind))) {
  if (shardings.strings().size() != shapes.size()) {
    Fail(JITC_INVALID_ARGUMENT, "the saved executable lacks a sharding for each array");
  }
  for (const Shape& shape : shapes) {
    byte_sizes.push_back(shape.byte_size);
    element_types.push_back(shape.element_type());
    ranks.push_back(shape.dims.size());
    all_dims.insert(all_dims.end(), shape.dims.begin(), shape.dims.end());
    layouts.push_back({shape.dims.size()});
  }
  for (const RowMajor& layout : layouts) layout_addresses.push_back(&layout);
}

Compiled Compiled::FromModule(std::string_view module, std::string_view compile_options,
                              const cpp::Device& device) {
  const Placement placement = Placement::Read(compile_options);
  jitc_graph* handle = nullptr;
  Check(jitc_graph_parse_partitioned(module.data(), module.size(), nullptr, placement.replicas,
                                     placement.partitions, &handle));
  const Graph graph(handle);
  const auto shardings = [&](size_t count, auto type, auto tiling) {
    std::vector<std::string> written(count);
    for (size_t i = 0; i < count; ++i) {
      written[i] =
          WriteSharding(tiling(handle, i), jitc_type_rank(type(handle, i)), placement.partitions);
    }
    return written;
  };
  return Assemble(
      compile_options, placement, device,
      Executable(graph, device, Options().SetAlignment(kAlignment)),
      shardings(jitc_graph_parameter_count(handle), jitc_graph_parameter_type,
                jitc_graph_parameter_tiling),
      shardings(jitc_graph_result_count(handle), jitc_graph_result_type, jitc_graph_result_tiling));
}

Compiled Compiled::FromSaved(std::string_view saved, std::string_view compile_options,
                             const cpp::Device& device) {
  const MessageReader message(saved);
  if (message.String(kFormat) != kFormatName) {
    Fail(JITC_INVALID_ARGUMENT, "this is not an executable that this or an earlier jitc saved");
  }
  const Placement original = Placement::Read(message.String(kCompileOptions));
  if (compile_options.empty()) compile_options = message.String(kCompileOptions);
  const Placement placement = Placement::Read(compile_options);
  if (placement.replicas != original.replicas || placement.partitions != original.partitions) {
    Fail(JITC_INVALID_ARGUMENT, "the executable was saved for {} replicas of {} partitions",
         original.replicas, original.partitions);
  }
  const auto strings = [&](int field) {
    const std::vector<std::string_view> views = message.Strings(field);
    return std::vector<std::string>(views.begin(), views.end());
  };
  return Assemble(compile_options, placement, device,
                  Executable::Deserialize(message.String(kExecutable), device),
                  strings(kParameterSharding), strings(kResultSharding));
}

std::string Compiled::Save() const {
  MessageWriter message;
  message.String(kFormat, kFormatName).String(kCompileOptions, compile_options);
  for (const auto& one : parameters.shardings.strings()) message.String(kParameterSharding, one);
  for (const auto& one : results.shardings.strings()) message.String(kResultSharding, one);
  return message.String(kExecutable, executable.Serialize()).bytes();
}

void ServePrograms(Table table) {
  table.Serve([](abi::Executable_Destroy& call) { delete call.executable; });
  table.Serve([](abi::Executable_Name& call) {
    Lend(std::string_view("main"), call.executable_name, call.executable_name_size);
  });
  table.Serve([](abi::Executable_NumReplicas& call) {
    call.num_replicas = call.executable->compiled->placement.replicas;
  });
  table.Serve([](abi::Executable_NumPartitions& call) {
    call.num_partitions = call.executable->compiled->placement.partitions;
  });
  table.Serve([](abi::Executable_NumOutputs& call) {
    call.num_outputs = call.executable->compiled->results.shapes.size();
  });
  table.Serve([](abi::Executable_OutputElementTypes& call) {
    Lend(call.executable->compiled->results.element_types, call.output_types,
         call.num_output_types);
  });
  table.Serve([](abi::Executable_OutputDimensions& call) {
    Lend(call.executable->compiled->results.ranks, call.dim_sizes, call.num_outputs);
    call.dims = call.executable->compiled->results.all_dims.data();
  });
  table.Serve([](abi::Executable_OutputMemoryKinds& call) {
    call.executable->compiled->results.memory_kinds.Lend(call.num_outputs, call.memory_kinds,
                                                         call.memory_kind_sizes);
  });
  table.Serve([](abi::Executable_ParameterMemoryKinds& call) {
    call.executable->compiled->parameters.memory_kinds.Lend(call.num_parameters, call.memory_kinds,
                                                            call.memory_kind_sizes);
  });
  // PJRT's word for a size that is not known.
  table.Serve([](abi::Executable_SizeOfGeneratedCodeInBytes& call) { call.size_in_bytes = -1; });
  table.Serve([](abi::Executable_GetCompiledMemoryStats& call) { ReportMemory(call); });
  table.Serve([](abi::Executable_GetCompileOptions& call) {
    Give(call.executable->compiled->compile_options, call.serialized_bytes,
         call.serialized_bytes_size, call.serialized_compile_options,
         call.serialized_compile_options_deleter);
  });
  table.Serve([](abi::Executable_Serialize& call) {
    Give(call.executable->compiled->Save(), call.serialized_bytes, call.serialized_bytes_size,
         call.serialized_executable, call.serialized_executable_deleter);
  });
}

void ServeShardings(Table extension) {
  extension.Serve([](abi::Shardings_PJRT_Executable_ParameterShardings& call) {
    call.executable->compiled->parameters.shardings.Lend(call.num_parameters, call.shardings,
                                                         call.sharding_sizes);
  });
  extension.Serve([](abi::Shardings_PJRT_Executable_OutputShardings& call) {
    call.executable->compiled->results.shardings.Lend(call.num_outputs, call.shardings,
                                                      call.sharding_sizes);
  });
}

}  // namespace jitc::pjrt

// Every array is row-major. jaxlib 0.10.2 crashes on saving an executable whose plugin does not say
// so.
#include <fmt/format.h>

#include <string>

#include "pjrt/buffer.h"
#include "pjrt/program.h"
#include "pjrt/table.h"

namespace jitc::pjrt {
namespace {

// XLA's notation lists the axes from the innermost.
std::string Write(const RowMajor& layout) {
  std::string axes;
  for (size_t axis = layout.rank; axis-- > 0;) axes += fmt::format("{}{}", axis, axis ? "," : "");
  return "{" + axes + "}";
}

}  // namespace

void ServeLayouts(Table extension) {
  extension.Serve([](abi::Layouts_MemoryLayout_Destroy& call) { delete call.layout; });
  extension.Serve([](abi::Layouts_MemoryLayout_Serialize& call) {
    Give(Write(*call.layout), call.serialized_bytes, call.serialized_bytes_size,
         call.serialized_layout, call.serialized_layout_deleter);
  });
  extension.Serve([](abi::Layouts_PJRT_Client_GetDefaultLayout& call) {
    call.layout = new RowMajor{call.num_dims};
  });
  extension.Serve([](abi::Layouts_PJRT_Buffer_MemoryLayout& call) {
    call.layout = new RowMajor{call.buffer->shape().dims.size()};
  });
  extension.Serve([](abi::Layouts_PJRT_Executable_GetOutputLayouts& call) {
    Lend(call.executable->compiled->results.layout_addresses, call.layouts, call.num_outputs);
  });
  extension.Serve([](abi::Layouts_PJRT_Executable_GetParameterLayouts& call) {
    Lend(call.executable->compiled->parameters.layout_addresses, call.layouts, call.num_parameters);
  });
}

}  // namespace jitc::pjrt

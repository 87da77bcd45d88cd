#include "runtime/cuda/helper_kernels.h"

#include <string_view>

#include "fmt/format.h"

namespace jitc::cuda {
namespace {

// The oldest target that jitc supports; the driver compiles it for any later one.
constexpr std::string_view kHeader = ".version 6.3\n.target sm_75\n.address_size 64\n";

constexpr std::string_view kCopyKernel = R"(
.visible .entry copy_{width}(.param .u64 to, .param .u64 from, .param .u64 size) {{
  .reg .pred %done;
  .reg .b32 %thread, %block, %threads, %blocks, %x<4>;
  .reg .b64 %to, %from, %size, %offset, %step, %address;
  ld.param.u64 %to, [to];
  ld.param.u64 %from, [from];
  ld.param.u64 %size, [size];
  mov.u32 %thread, %tid.x;
  mov.u32 %block, %ctaid.x;
  mov.u32 %threads, %ntid.x;
  mov.u32 %blocks, %nctaid.x;
  mad.lo.u32 %thread, %block, %threads, %thread;
  mul.lo.u32 %threads, %blocks, %threads;
  mul.wide.u32 %offset, %thread, {width};
  mul.wide.u32 %step, %threads, {width};
next:
  setp.ge.u64 %done, %offset, %size;
  @%done bra end;
  add.u64 %address, %from, %offset;
  ld.global.{type} {registers}, [%address];
  add.u64 %address, %to, %offset;
  st.global.{type} [%address], {registers};
  add.u64 %offset, %offset, %step;
  bra next;
end:
  ret;
}}
)";

constexpr std::string_view kFillKernel = R"(
.visible .entry fill_table(.param .u64 table{parameters}) {{
  .reg .b64 %table, %entry;
  ld.param.u64 %table, [table];
{stores}  ret;
}}
)";

}  // namespace

std::string CopyKernelsPtx() {
  std::string ptx(kHeader);
  for (const int width : kCopyWidths) {
    ptx += fmt::format(kCopyKernel, fmt::arg("width", width),
                       fmt::arg("type", width == 16  ? "v4.u32"
                                        : width == 4 ? "u32"
                                                     : "u8"),
                       fmt::arg("registers", width == 16 ? "{%x0, %x1, %x2, %x3}" : "%x0"));
  }
  return ptx;
}

std::string FillTableKernelPtx() {
  std::string parameters;
  std::string stores;
  for (int i = 0; i < kTableEntriesPerFill; ++i) {
    parameters += fmt::format(", .param .u64 entry{}", i);
    stores += fmt::format(
        "  ld.param.u64 %entry, [entry{}];\n  st.global.u64 [%table+{}], %entry;\n", i, 8 * i);
  }
  return std::string(kHeader) +
         fmt::format(kFillKernel, fmt::arg("parameters", parameters), fmt::arg("stores", stores));
}

}  // namespace jitc::cuda

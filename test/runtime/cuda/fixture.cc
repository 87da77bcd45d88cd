#include "test/runtime/cuda/fixture.h"

#include "fmt/ranges.h"

namespace jitc::cuda {
namespace {

constexpr std::string_view kHeader = ".version 6.3\n.target sm_75\n.address_size 64\n";

constexpr std::string_view kThreeArguments = R"(
  ld.param.u64 %a, [a];
  ld.param.u64 %b, [b];
  ld.param.u64 %c, [c];
)";

constexpr std::string_view kTableArguments = R"(
  ld.param.u64 %c, [table];
  ld.global.u64 %a, [%c];
  ld.global.u64 %b, [%c+2392];
  ld.global.u64 %c, [%c+2400];
)";

constexpr std::string_view kVectorAdd = R"(
  ld.global.v4.u32 {%x0, %x1, %x2, %x3}, [%a];
  ld.global.v4.u32 {%y0, %y1, %y2, %y3}, [%b];
  add.u32 %x0, %x0, %y0;
  add.u32 %x1, %x1, %y1;
  add.u32 %x2, %x2, %y2;
  add.u32 %x3, %x3, %y3;
  st.global.v4.u32 [%c], {%x0, %x1, %x2, %x3};
)";

constexpr std::string_view kScalarAdd = R"(
  ld.global.u32 %x0, [%a+{0}];
  ld.global.u32 %y0, [%b+{0}];
  add.u32 %x0, %x0, %y0;
  st.global.u32 [%c+{0}], %x0;
)";

constexpr std::string_view kCompare = R"(
  ld.param.u64 %a, [a];
  ld.param.u64 %b, [b];
  ld.global.u32 %x0, [%a];
  setp.lt.s32 %p, %x0, 100;
  selp.u32 %x0, 1, 0, %p;
  st.global.u8 [%b], %x0;
)";

std::string Entry(std::string_view name, const std::vector<std::string_view>& parameters,
                  std::string_view first, std::string_view second = "") {
  return fmt::format(
      ".visible .entry {}(.param .u64 {}) {{\n"
      "  .reg .pred %p;\n  .reg .b32 %x<4>, %y<4>;\n  .reg .b64 %a, %b, %c;{}{}  ret;\n}}\n",
      name, fmt::join(parameters, ", .param .u64 "), first, second);
}

}  // namespace

Artifact MakeArtifact(Steps steps) {
  std::string scalar_add;
  for (const int offset : {0, 4, 8, 12}) scalar_add += fmt::format(kScalarAdd, offset);
  const std::string adds = Entry("add", {"a", "b", "c"}, kThreeArguments, kVectorAdd) +
                           Entry("add_any", {"a", "b", "c"}, kThreeArguments, scalar_add) +
                           Entry("add_table", {"table"}, kTableArguments, kVectorAdd) +
                           Entry("add_table_any", {"table"}, kTableArguments, scalar_add);
  return {
      .signature = {{I32({4}), I32({4})}, {I32({4})}, {4, 4}, {4}},
      .code = {std::string(kHeader) + adds,
               std::string(kHeader) + Entry("is_small", {"a", "b"}, kCompare)},
      .kernels = {{.symbol = "add", .unaligned_symbol = "add_any"},
                  {.symbol = "is_small", .code = 1, .dynamic_shared_bytes = 60000},
                  {.symbol = "add_table",
                   .takes_argument_table = true,
                   .unaligned_symbol = "add_table_any"}},
      .constants = {{Ints(I8({3}), {7, 8, 9}).blob(), 3}, {Literal::SplatInt(I32(), 1).blob(), 16}},
      .steps = std::move(steps),
      .workspace_size = 128};
}

cudasim_totals Totals() {
  cudasim_totals totals;
  cudasim_get_totals(&totals);
  return totals;
}

Simulator::Simulator(const char* variable, const char* value) : variable(variable) {
  if (variable != nullptr) setenv(variable, value, 1);
  cudasim_reset();
}

Simulator::~Simulator() {
  if (variable != nullptr) unsetenv(variable);
  CHECK(Totals().device_bytes == 0);
}

OnGpu::~OnGpu() {
  for (const auto& [data, size] : allocations) device->Free(data, size);
}

std::unique_ptr<Executable> OnGpu::Load(Artifact artifact) const {
  return Unwrap(Executable::Load(std::make_shared<Artifact>(std::move(artifact)), device));
}

void* OnGpu::Upload(const Four& elements, size_t offset) {
  allocations.emplace_back(Unwrap(device->Allocate(offset + sizeof(Four))), offset + sizeof(Four));
  void* data = static_cast<char*>(allocations.back().first) + offset;
  RequireOk(device->Copy(CopyKind::kHostToDevice, data, &elements, sizeof(Four), nullptr));
  RequireOk(device->Synchronize(nullptr));
  return data;
}

Four OnGpu::Download(const void* data) {
  Four elements = {};
  RequireOk(device->Copy(CopyKind::kDeviceToHost, &elements, data, sizeof(Four), state.stream()));
  RequireOk(device->Synchronize(state.stream()));
  return elements;
}

absl::Status OnGpu::Launch(const Executable& executable, const void* a, const void* b, void* sum) {
  const void* inputs[] = {a, b};
  const size_t sizes[] = {sizeof(Four), sizeof(Four)};
  return executable.Launch({inputs, sizes, 2, &sum, sizes, 1}, state);
}

Four OnGpu::Run(const Executable& executable, const Four& a, const Four& b, size_t offset) {
  void* sum = Upload({}, offset);
  RequireOk(Launch(executable, Upload(a, offset), Upload(b), sum));
  return Download(sum);
}

}  // namespace jitc::cuda

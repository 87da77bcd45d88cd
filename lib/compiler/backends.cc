#include "compiler/backends.h"

#include <memory>
#include <utility>
#include <vector>

#include "absl/strings/str_join.h"
#include "llvm/ADT/StringRef.h"

#include "codegen/cpu/backend.h"
#include "codegen/cuda/backend.h"
#include "compiler/reference_device.h"

namespace jitc {
namespace {

absl::StatusOr<std::shared_ptr<Device>> OpenReferenceDevice(std::string_view,
                                                            const DeviceEnvironment& environment) {
  return MakeReferenceDevice(environment);
}

constexpr Backend kReferenceBackend = {.name = "reference", .open_device = OpenReferenceDevice};

const Backend* const kBackends[] = {
    &cpu::kBackend,
    &cuda::kBackend,
    &kReferenceBackend,
};

}  // namespace

absl::StatusOr<BackendChoice> ChooseBackend(std::string_view name) {
  const std::pair<std::string_view, std::string_view> parts = llvm::StringRef(name).split(':');
  std::vector<std::string> known;
  for (const Backend* backend : kBackends) {
    const BackendChoice choice = {backend, parts.second};
    const bool has_suffix = !parts.second.empty() && !choice.interprets();
    if (backend->name == (has_suffix ? parts.first : name)) return choice;
    known.emplace_back(backend->name);
  }
  return InvalidArgument(
      "unknown target '{}'; the targets are {}, and those such as cpu:x86-64-v3 and cuda:sm_90",
      name, absl::StrJoin(known, ", "));
}

}  // namespace jitc

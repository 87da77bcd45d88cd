// The table of functions that PJRT's callers start from.
#include <algorithm>
#include <string_view>

#include "pjrt/abi.h"
#include "pjrt/failure.h"
#include "pjrt/table.h"

namespace jitc::pjrt {
namespace {

// The newest StableHLO that jitc reads. The caller writes its programs in no later version.
constexpr int64_t kStableHloVersion[] = {1, 27, 0};

abi::NamedValue Version(std::string_view name, const int64_t (&numbers)[3]) {
  abi::NamedValue value = {};
  value.struct_size = sizeof(value);
  Lend(name, value.name, value.name_size);
  value.type = abi::NamedValue_Type::kInt64List;
  Lend(numbers, value.int64_array_value, value.value_size);
  return value;
}

Failure* Unsupported(void* /*call*/) {
  return FailureOf([] { Fail(JITC_UNSUPPORTED, "jitc's PJRT plugin does not support this call"); });
}

struct Plugin {
  Plugin() {
    api.struct_size = sizeof(api);
    api.extension_start = &layouts;
    api.pjrt_api_version = {{sizeof(abi::Api_Version)}, abi::kMajorVersion, abi::kMinorVersion};
    std::ranges::fill(api.slots, reinterpret_cast<abi::Function>(Unsupported));

    const Table table(api.slots);
    table.Serve([](abi::Plugin_Initialize&) {});
    table.Serve([](abi::Plugin_Attributes& call) {
      static const abi::NamedValue kAttributes[] = {
          Version("stablehlo_current_version", kStableHloVersion)};
      Lend(kAttributes, call.attributes, call.num_attributes);
    });
    for (const auto serve : {ServeFailures, ServeEvents, ServeClients, ServeDevices, ServeBuffers,
                             ServePrograms, ServeLoadedPrograms, ServeDeliveries}) {
      serve(table);
    }
    std::ranges::fill(layouts.slots, reinterpret_cast<abi::Function>(Unsupported));
    ServeLayouts(Table(layouts.slots));
    ServeShardings(Table(shardings.slots));
  }

  abi::Api api = {};
  abi::Shardings_Extension shardings = {
      {sizeof(abi::Shardings_Extension), abi::Extension_Type::Shardings}};
  abi::Layouts_Extension layouts = {
      {sizeof(abi::Layouts_Extension), abi::Extension_Type::Layouts, &shardings.base}};
};

}  // namespace

JITC_API const abi::Api* GetPjrtApi() {
  static const Plugin kPlugin;
  return &kPlugin.api;
}

}  // namespace jitc::pjrt

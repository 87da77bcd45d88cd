#include "test/support/unwrap.h"

#include <stdexcept>

namespace jitc {

void RequireOk(const absl::Status& status, std::source_location caller) {
  if (status.ok()) return;
  const Location in_module = LocationOf(status);
  throw std::runtime_error(
      fmt::format("{}:{}: {}{}", caller.file_name(), caller.line(), status.message(),
                  in_module.known() ? fmt::format(" (module line {})", in_module.line) : ""));
}

}  // namespace jitc

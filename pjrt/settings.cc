#include "pjrt/settings.h"

#include <cstdlib>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"

#include "pjrt/failure.h"

namespace jitc::pjrt {
namespace {

constexpr int kMostDevices = 1024;
constexpr int kMostProcesses = 1 << 20;
constexpr int kMostSeconds = 1 << 20;  // PJRT's store counts milliseconds in an int.

class Source {
 public:
  Source(std::span<const abi::NamedValue> options, bool reads_environment)
      : options_(options), reads_environment_(reads_environment) {}

  std::optional<std::string> Text(const std::string& name) const {
    for (const abi::NamedValue& option : options_) {
      if (std::string_view(option.name, option.name_size) != name) continue;
      if (option.type == abi::NamedValue_Type::kInt64) return std::to_string(option.int64_value);
      if (option.type == abi::NamedValue_Type::kString) {
        return std::string(option.string_value, option.value_size);
      }
      Fail(JITC_INVALID_ARGUMENT, "the option {} must be text or an integer", name);
    }
    const char* value = reads_environment_ ? std::getenv(Variable(name).c_str()) : nullptr;
    if (value == nullptr || *value == '\0') return std::nullopt;
    return value;
  }

  std::optional<int> Number(const std::string& name, int least, int most) const {
    const std::optional<std::string> text = Text(name);
    if (!text) return std::nullopt;
    int number = 0;
    if (!absl::SimpleAtoi(*text, &number) || number < least || number > most) {
      Fail(JITC_INVALID_ARGUMENT, "{} (or {}) must be from {} to {}, not \"{}\"", name,
           Variable(name), least, most, *text);
    }
    return number;
  }

 private:
  static std::string Variable(const std::string& name) {
    return "JITC_" + absl::AsciiStrToUpper(name);
  }

  std::span<const abi::NamedValue> options_;
  bool reads_environment_;
};

}  // namespace

Settings Settings::From(std::span<const abi::NamedValue> options) {
  const Source source(options, /*reads_environment=*/true);
  // Only a caller that gives these has filled in its store's callbacks.
  const Source caller(options, /*reads_environment=*/false);
  Settings settings;
  settings.device = source.Text("device").value_or(settings.device);
  settings.device_count = source.Number("device_count", 1, kMostDevices);
  settings.cache_dir = source.Text("cache_dir");
  settings.process_count = caller.Number("num_nodes", 1, kMostProcesses).value_or(1);
  settings.process = caller.Number("node_id", 0, settings.process_count - 1).value_or(0);
  settings.host = source.Text("collectives_host").value_or("");
  if (const auto seconds = source.Number("collectives_timeout", 1, kMostSeconds)) {
    settings.timeout = std::chrono::seconds(*seconds);
  }
  return settings;
}

}  // namespace jitc::pjrt

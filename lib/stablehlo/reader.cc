#include "stablehlo/reader.h"

#include <string>

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/ConvertUTF.h"

#include "stablehlo/bytecode/format.h"
#include "stablehlo/bytecode/module_decoder.h"
#include "stablehlo/mlir.h"
#include "stablehlo/module_parser.h"
#include "stablehlo/module_translator.h"

namespace jitc {
namespace {

constexpr std::string_view kUtf8ByteOrderMark = "\xEF\xBB\xBF";

// The other things that JAX can save of a function.
absl::Status RefuseLookalikes(std::string_view text) {
  if (text.starts_with("HloModule")) {
    return InvalidArgument("this is HLO, not StableHLO; save mlir_module() of jax.export's result");
  }
  // A flatbuffer starts with a small 32-bit offset.
  if (text.substr(0, 4).ends_with('\0') &&
      text.find(stablehlo::bytecode::kMagic) != std::string_view::npos) {
    return InvalidArgument(
        "this is a container with a module inside, as from Exported.serialize(); save "
        "mlir_module_serialized instead");
  }
  return absl::OkStatus();
}

absl::StatusOr<Module> Read(std::string_view text, stablehlo::MlirModule& module) {
  if (text.size() > kMaxModuleTextBytes) {
    return ResourceExhausted("the module is longer than {} bytes", kMaxModuleTextBytes);
  }
  if (text.starts_with(stablehlo::bytecode::kMagic)) {
    JITC_RETURN_IF_ERROR(stablehlo::bytecode::DecodeModule(text, module));
    return stablehlo::TranslateModule(module);
  }
  // PowerShell saves redirected output as UTF-16.
  if (const llvm::ArrayRef bytes(text.data(), text.size()); llvm::hasUTF16ByteOrderMark(bytes)) {
    std::string utf8;
    if (!llvm::convertUTF16ToUTF8String(bytes, utf8)) {
      return InvalidArgument("the module starts as UTF-16, but is not valid as such");
    }
    return Read(module.Keep(std::move(utf8)), module);
  }
  if (text.starts_with(kUtf8ByteOrderMark)) text.remove_prefix(kUtf8ByteOrderMark.size());
  JITC_RETURN_IF_ERROR(RefuseLookalikes(text));
  JITC_RETURN_IF_ERROR(stablehlo::ParseModule(text, module));
  return stablehlo::TranslateModule(module);
}

}  // namespace

absl::StatusOr<Module> ReadStableHlo(std::string_view text, std::string_view file_name,
                                     absl::Span<const Resource> resources) {
  stablehlo::MlirModule module(file_name);
  for (const auto& [name, bytes] : resources) {
    const auto* first = reinterpret_cast<const std::byte*>(bytes.data());
    module.resources[name].assign(first, first + bytes.size());
  }
  absl::StatusOr<Module> result = Read(text, module);
  if (result.ok()) return result;
  return WithLocation(result.status(), module.Locate({1, 1}));
}

}  // namespace jitc

#include "formats/stablehlo/reader.h"

#include <string>
#include <utility>

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/ConvertUTF.h"

#include "formats/stablehlo/bytecode/format.h"
#include "formats/stablehlo/bytecode/module_decoder.h"
#include "formats/stablehlo/jax_export.h"
#include "formats/stablehlo/mlir.h"
#include "formats/stablehlo/module_parser.h"
#include "formats/stablehlo/module_translator.h"

namespace jitc {
namespace {

constexpr std::string_view kUtf8ByteOrderMark = "\xEF\xBB\xBF";

absl::StatusOr<Module> ReadBytecode(std::string_view bytes, stablehlo::MlirModule& module,
                                    std::optional<DeviceGrid> grid) {
  JITC_RETURN_IF_ERROR(stablehlo::bytecode::DecodeModule(bytes, module));
  return stablehlo::TranslateModule(module, grid);
}

absl::StatusOr<Module> ReadJaxExport(std::string_view bytes, stablehlo::MlirModule& module,
                                     std::optional<DeviceGrid> grid) {
  JITC_ASSIGN_OR_RETURN(const stablehlo::JaxExport exported, stablehlo::DecodeJaxExport(bytes));
  JITC_ASSIGN_OR_RETURN(Module inner, ReadBytecode(exported.bytecode, module, grid));
  return stablehlo::WithExportedSignature(std::move(inner), exported);
}

absl::StatusOr<Module> Read(std::string_view text, stablehlo::MlirModule& module,
                            std::optional<DeviceGrid> grid) {
  if (text.size() > kMaxModuleTextBytes) {
    return ResourceExhausted("the module is longer than {} bytes", kMaxModuleTextBytes);
  }
  if (text.starts_with(stablehlo::bytecode::kMagic)) return ReadBytecode(text, module, grid);
  if (stablehlo::LooksLikeJaxExport(text)) return ReadJaxExport(text, module, grid);
  // PowerShell saves redirected output as UTF-16.
  if (const llvm::ArrayRef bytes(text.data(), text.size()); llvm::hasUTF16ByteOrderMark(bytes)) {
    std::string utf8;
    if (!llvm::convertUTF16ToUTF8String(bytes, utf8)) {
      return InvalidArgument("the module starts as UTF-16, but is not valid as such");
    }
    return Read(module.Keep(std::move(utf8)), module, grid);
  }
  if (text.starts_with(kUtf8ByteOrderMark)) text.remove_prefix(kUtf8ByteOrderMark.size());
  if (text.starts_with("HloModule")) {
    return InvalidArgument("this is HLO, not StableHLO; save mlir_module() of jax.export's result");
  }
  JITC_RETURN_IF_ERROR(stablehlo::ParseModule(text, module));
  return stablehlo::TranslateModule(module, grid);
}

}  // namespace

absl::StatusOr<Module> ReadStableHlo(std::string_view text, std::string_view file_name,
                                     absl::Span<const Resource> resources,
                                     std::optional<DeviceGrid> grid) {
  stablehlo::MlirModule module(file_name);
  for (const auto& [name, bytes] : resources) {
    const auto* first = reinterpret_cast<const std::byte*>(bytes.data());
    module.resources[name].assign(first, first + bytes.size());
  }
  absl::StatusOr<Module> result = Read(text, module, grid);
  if (result.ok()) return result;
  return WithLocation(result.status(), module.Locate({1, 1}));
}

}  // namespace jitc

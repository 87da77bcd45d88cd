#include "formats/module.h"

#include "llvm/Support/MemoryBuffer.h"

#include "formats/onnx/reader.h"
#include "formats/stablehlo/reader.h"

namespace jitc {

absl::StatusOr<Module> ReadModule(std::string_view bytes, std::string_view file_name,
                                  const std::optional<std::string>& path,
                                  std::optional<DeviceGrid> grid) {
  if (bytes.starts_with("version https://git-lfs")) {
    return InvalidArgument("'{}' only points to a file in Git LFS; fetch that with git lfs pull",
                           file_name);
  }
  if (LooksLikeOnnx(bytes)) return ReadOnnx(bytes, file_name, path);
  return ReadStableHlo(bytes, file_name, {}, grid);
}

absl::StatusOr<Module> LoadModule(const std::string& path) {
  const auto file =
      llvm::MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  if (!file) return Unavailable("cannot read '{}': {}", path, file.getError().message());
  return ReadModule((*file)->getBuffer(), path, path);
}

}  // namespace jitc

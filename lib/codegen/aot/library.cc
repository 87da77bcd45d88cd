#include "codegen/aot/library.h"

#include <deque>
#include <string>
#include <utility>
#include <vector>

#include "llvm/ADT/StringExtras.h"
#include "llvm/ObjCopy/CommonConfig.h"
#include "llvm/ObjCopy/ELF/ELFConfig.h"
#include "llvm/ObjCopy/ELF/ELFObjcopy.h"
#include "llvm/Object/Archive.h"
#include "llvm/Object/ArchiveWriter.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/Compression.h"
#include "llvm/Support/xxhash.h"

#include "codegen/aot/model_object.h"
#include "codegen/aot/runtimes.h"

namespace jitc::aot {
namespace {

namespace objcopy = llvm::objcopy;
namespace object = llvm::object;

absl::Status Check(llvm::Error error) {
  if (!error) return absl::OkStatus();
  return Internal("cannot make a static library: {}", llvm::toString(std::move(error)));
}

template <typename T>
absl::StatusOr<T> Checked(llvm::Expected<T> result) {
  if (!result) return Check(result.takeError());
  return std::move(*result);
}

class Members {
 public:
  Members(std::string_view model, uint64_t runtime_id) : model_(model), runtime_id_(runtime_id) {}

  absl::Status AddModel(std::string_view code) {
    objcopy::CommonConfig edits;
    return Add(model_ + ".o", code, edits);
  }

  absl::Status AddKernels(const Artifact& artifact, size_t variant) {
    for (size_t i = 0; i < artifact.code.size(); ++i) {
      objcopy::CommonConfig edits;
      for (const CompiledKernel& kernel : artifact.kernels) {
        if (kernel.code != i) continue;
        edits.SymbolsToRename[kernel.symbol] = Keep(LinkedName(model_, variant, kernel.symbol));
      }
      JITC_RETURN_IF_ERROR(
          Add(fmt::format("{}.{}.{}.o", model_, variant, i), artifact.code[i], edits));
    }
    return absl::OkStatus();
  }

  absl::Status AddRuntime(std::string_view bytes) {
    JITC_ASSIGN_OR_RETURN(const auto archive, Checked(object::Archive::create({bytes, "runtime"})));
    llvm::Error error = llvm::Error::success();
    absl::Status status;
    for (const object::Archive::Child& child : archive->children(error))
      status.Update(AddPart(child));
    status.Update(Check(std::move(error)));
    return status;
  }

  absl::StatusOr<std::unique_ptr<llvm::MemoryBuffer>> Archive() const {
    return Checked(llvm::writeArchiveToBuffer(members_, llvm::SymtabWritingMode::NormalSymtab,
                                              object::Archive::K_GNU, /*Deterministic=*/true,
                                              /*Thin=*/false));
  }

 private:
  absl::Status AddPart(const object::Archive::Child& child) {
    JITC_ASSIGN_OR_RETURN(const llvm::MemoryBufferRef part, Checked(child.getMemoryBufferRef()));
    objcopy::CommonConfig edits;
    return Add(part.getBufferIdentifier().str(), part.getBuffer(), edits);
  }

  // Makes the edits, and gives the runtime's symbols their id.
  absl::Status Add(std::string name, std::string_view code, objcopy::CommonConfig& edits) {
    JITC_ASSIGN_OR_RETURN(object::ELF64LEObjectFile file,
                          Checked(object::ELF64LEObjectFile::create({code, name})));
    for (const object::ELFSymbolRef& symbol : file.symbols()) {
      JITC_ASSIGN_OR_RETURN(const llvm::StringRef text, Checked(symbol.getName()));
      if (!text.starts_with("jitc_")) continue;
      edits.SymbolsToRename[text] = Keep(fmt::format("{}_{:016x}", text.str(), runtime_id_));
    }
    std::string& edited = texts_.emplace_back();
    llvm::raw_string_ostream stream(edited);
    JITC_RETURN_IF_ERROR(Check(objcopy::elf::executeObjcopyOnBinary(edits, {}, file, stream)));
    members_.emplace_back(llvm::MemoryBufferRef(edited, Keep(std::move(name))));
    return absl::OkStatus();
  }

  llvm::StringRef Keep(std::string text) { return texts_.emplace_back(std::move(text)); }

  const std::string model_;
  const uint64_t runtime_id_;
  std::deque<std::string> texts_;  // What the members and the edits refer to.
  std::vector<llvm::NewArchiveMember> members_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<llvm::MemoryBuffer>> MakeLibrary(
    std::string_view name, absl::Span<const Artifact* const> variants) {
  const bool is_for_cuda = variants.front()->is_for_cuda();
  JITC_ASSIGN_OR_RETURN(const cpu::Target processor,
                        cpu::FindTarget(is_for_cuda ? "" : variants.front()->architecture()));
  const std::string_view architecture = processor.triple.substr(0, processor.triple.find('-'));
  const std::string runtime_name = fmt::format("{}_{}", is_for_cuda ? "cuda" : "cpu", architecture);
  const CompressedRuntime compressed = EmbeddedRuntime(runtime_name);
  if (compressed.zstd.empty()) {
    return Unavailable("this jitc was built without the runtime {}; its packages have every one",
                       runtime_name);
  }
  if (!llvm::compression::zstd::isAvailable())
    return Unavailable("compiling ahead of time needs an LLVM that was built with zstd");
  llvm::SmallVector<uint8_t, 0> runtime;
  JITC_RETURN_IF_ERROR(Check(llvm::compression::zstd::decompress(
      llvm::arrayRefFromStringRef(llvm::StringRef(compressed.zstd)), runtime, compressed.size)));

  Members members(name, llvm::xxh3_64bits(runtime));
  JITC_ASSIGN_OR_RETURN(const std::string model, MakeModelObject(name, variants, processor));
  JITC_RETURN_IF_ERROR(members.AddModel(model));
  for (size_t i = 0; i < variants.size() && !is_for_cuda; ++i)
    JITC_RETURN_IF_ERROR(members.AddKernels(*variants[i], i));
  JITC_RETURN_IF_ERROR(members.AddRuntime(llvm::toStringRef(runtime)));
  return members.Archive();
}

}  // namespace jitc::aot

// The command's reader of .npy files. What it accepts must survive writing and reading again.
#include <string>
#include <vector>

#include "test/fuzz/fuzzer.h"
#include "tools/npy.h"

namespace jitc::fuzz {
namespace {

tool::NpyFile Open(std::string_view bytes) {
  return tool::NpyFile(
      llvm::MemoryBuffer::getMemBuffer(bytes, "input.npy", /*RequiresNullTerminator=*/false),
      JITC_I4);
}

std::vector<char> ElementsOf(const tool::NpyFile& file) {
  std::vector<char> elements(file.type().byte_size());
  file.CopyTo(elements.data());
  return elements;
}

void CheckWriting(const tool::NpyFile& file) {
  const std::vector<char> elements = ElementsOf(file);
  std::string written;
  llvm::raw_string_ostream out(written);
  tool::WriteNpy(file.type(), elements.data(), out);
  const tool::NpyFile again = Open(written);
  Require(again.type().ToString() == file.type().ToString() && ElementsOf(again) == elements,
          "an array reads back as it was");
}

}  // namespace
}  // namespace jitc::fuzz

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace jitc::fuzz;
  bool accepted = false;
  try {
    const jitc::tool::NpyFile file = Open(AsText(data, size));
    accepted = true;
    CheckWriting(file);
  } catch (const jitc::tool::Failure& failure) {
    Require(!accepted, "what jitc writes can be read", failure.what());
  }
  return 0;
}

// Runs a fuzz target on the files that are named, in builds without libFuzzer.
#include "llvm/Support/MemoryBuffer.h"

#include "test/fuzz/fuzzer.h"

int main(int argc, char** argv) {
  jitc::fuzz::Require(argc > 1, "there are inputs to replay");
  for (int i = 1; i < argc; ++i) {
    fmt::print(stderr, "{}\n", argv[i]);
    const auto file = llvm::MemoryBuffer::getFile(argv[i]);
    jitc::fuzz::Require(!file.getError(), "the input can be read");
    const llvm::StringRef bytes = (*file)->getBuffer();
    LLVMFuzzerTestOneInput(bytes.bytes_begin(), bytes.size());
  }
}

// ONNX's own test data, from Debian's libonnx-testdata.
#include <filesystem>
#include <set>

#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Regex.h"

#include "formats/onnx/literals.h"
#include "test/formats/onnx/models.h"
#include "test/support/testing.h"

namespace jitc::onnx {
namespace {

namespace fs = std::filesystem;

std::vector<Literal> ReadTensors(const fs::path& folder, const std::string& prefix) {
  std::vector<Literal> tensors;
  while (const auto file = llvm::MemoryBuffer::getFile(
             (folder / fmt::format("{}_{}.pb", prefix, tensors.size())).string())) {
    tensors.push_back(ToLiteral(DecodeTensor((*file)->getBuffer()), std::nullopt));
  }
  return tensors;
}

TEST_CASE("each of ONNX's test cases is right, or refused as unsupported", "[conformance]") {
  const auto [suite, least] = GENERATE(table<std::string, int>(
      {{"node", 861}, {"pytorch-converted", 75}, {"pytorch-operator", 28}, {"simple", 7}}));
  // These draw random numbers, or expect what later versions of ONNX have corrected.
  const llvm::Regex left_out(
      "bernoulli|training_dropout|BFLOAT16|maxunpool_export_with_output_shape|"
      "downsample_scales_.*_align_corners");
  int right = 0;
  for (const fs::path& folder :
       std::set<fs::path>(fs::directory_iterator(fs::path(JITC_ONNX_TEST_DATA) / suite), {})) {
    if (left_out.match(folder.filename().string())) continue;
    CAPTURE(folder);
    const absl::StatusOr<Module> module = LoadModule(folder / "model.onnx");
    if (absl::IsUnimplemented(module.status())) continue;
    CHECK_THAT(RunModule(module, ReadTensors(folder / "test_data_set_0", "input")),
               AllClose(ReadTensors(folder / "test_data_set_0", "output"),
                        {.absolute = 1e-4, .relative = 1e-3}));
    ++right;
  }

  CHECK(right >= least);
}

}  // namespace
}  // namespace jitc::onnx

// The loader of serialised executables. An input is a list of edits to a real executable, which is
// sealed again so that they get past the checksum.
//
// The bytes are loaded on the reference device. That decodes the code, finds that it cannot run it,
// and compiles the stored graph instead, so no edited machine code is ever linked.
#include <memory>
#include <string>
#include <vector>

#include "compiler/cache/envelope.h"
#include "compiler/context.h"
#include "compiler/serialization.h"
#include "formats/stablehlo/reader.h"
#include "test/fuzz/fuzzer.h"
#include "test/fuzz/graph_checks.h"

namespace jitc::fuzz {
namespace {

// Compiles to every kind of step, with a donation and a constant that is stored apart.
constexpr std::string_view kModule = R"(
func.func @main(%x: tensor<20xf32> {tf.aliasing_output = 0 : i32}, %i: tensor<i32>)
    -> (tensor<20xf32>, tensor<i32>) {
  %loop:2 = stablehlo.while(%n = %i, %v = %x) : tensor<i32>, tensor<20xf32>
  cond {
    %more = stablehlo.compare LT, %n, %i : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %next = stablehlo.add %n, %n : tensor<i32>
    %w = stablehlo.custom_call @host(%v) : (tensor<20xf32>) -> tensor<20xf32>
    stablehlo.return %next, %w : tensor<i32>, tensor<20xf32>
  }
  %y = "stablehlo.case"(%i) ({
    stablehlo.return %loop#1 : tensor<20xf32>
  }, {
    %table = stablehlo.constant
        dense<[1., 2., 3., 5., 8., 1., 2., 3., 5., 8., 1., 2., 3., 5., 8., 1., 2., 3., 5., 9.]>
        : tensor<20xf32>
    %sum = stablehlo.add %loop#1, %table : tensor<20xf32>
    stablehlo.return %sum : tensor<20xf32>
  }) : (tensor<i32>) -> tensor<20xf32>
  return %y, %i : tensor<20xf32>, tensor<i32>
})";

constexpr size_t kMagicBytes = 8;

template <typename T>
T Must(absl::StatusOr<T> result) {
  Require(result.ok(), "the unedited executable works", result.status().ToString());
  return *std::move(result);
}

void Edit(Choices& choices, std::string& bytes) {
  const size_t offset = choices.Bits(2) % (bytes.size() + 1);
  const std::string_view inserted = choices.Bytes(choices.Below(32));
  bytes.replace(offset, choices.Flag() ? choices.Below(256) : inserted.size(), inserted);
}

class Loader {
 public:
  Loader()
      : device_(Must(context_.OpenDevice("reference"))),
        original_(Must(
            Serialize(*Must(context_.Compile(Must(ReadStableHlo(kModule, "seed")).graph, "cpu"))))),
        kind_{std::string_view(original_).substr(0, kMagicBytes), "executable", /*version=*/1},
        parts_(Must(Unseal(kind_, original_))) {
    const auto do_nothing = [](const CallFrame&) { return absl::OkStatus(); };
    absl::Status status = context_.custom_calls().Add("host", DeviceKind::kCpu, do_nothing);
    status.Update(Load(original_));
    Require(status.ok(), "the unedited executable works", status.ToString());
  }

  void Run(Choices choices) const {
    std::vector<std::string> parts(parts_.begin(), parts_.end());
    if (choices.Rarely()) parts.resize(1 + choices.Below(2 * parts.size()));
    const bool damage_envelope = choices.Rarely();
    while (!damage_envelope && !choices.done()) Edit(choices, choices.Among(parts));
    const std::string sealed = Seal(kind_, Parts(parts.begin(), parts.end()));
    std::string bytes = sealed;
    while (!choices.done()) Edit(choices, bytes);
    const absl::Status status = Load(bytes);
    RequireNotInternal(status);
    Require(bytes == sealed || !status.ok(), "damaged bytes are refused");
  }

 private:
  absl::Status Load(std::string_view bytes) const {
    absl::Status status = Deserialize(bytes, context_, device_, {}).status();
    context_.caches().ClearMemory();
    return status;
  }

  Context context_{{.calling_thread_only = true, .caches = {.folder = ""}}};
  std::shared_ptr<Device> device_;
  std::string original_;
  EnvelopeKind kind_;
  Parts parts_;
};

}  // namespace
}  // namespace jitc::fuzz

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace jitc::fuzz;
  static const Loader& loader = *new Loader;
  loader.Run(Choices(AsText(data, size)));
  return 0;
}

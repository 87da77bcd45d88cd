#include "runtime/aot/cpu_model.h"

#include <cinttypes>
#include <string>

#include "runtime/cpu/processor.h"
#include "runtime/ieee_mode.h"

namespace jitc::aot {

CpuModel::CpuModel(const Variant& variant, ThreadPool& threads)
    : artifact_(Decode(variant)),

      checker_(artifact_.signature),
      layout_(artifact_, 1),
      image_(artifact_) {
  image_.functions.assign(variant.functions, variant.functions + artifact_.kernels.size());
  PlaceConstants();
  const ScopedIeeeMode ieee_mode;
  for (const PrepareStep& step : artifact_.prepare_steps) {
    const cpu::Preparation preparation(image_, step, threads);
    preparation.Run(Bytes(std::max<size_t>(preparation.layout.size, kLargeArrayBytes)).data());
  }
}

const Variant& CpuModel::BestVariant(const Model& model) {
  const absl::Span<const Variant> variants(model.variants, model.variant_count);
  std::string missing;
  for (const Variant& variant : variants) {
    missing = cpu::FeaturesMissingFor(variant.level);
    if (missing.empty()) return variant;
  }
  throw Failure("this processor lacks %s, and the model needs at least %s", missing.c_str(),
                variants.back().level);
}

// Only those that repeat one element, or that a prepare step makes, need memory.
void CpuModel::PlaceConstants() {
  const auto own_size = [](const Constant& constant) -> size_t {
    const bool is_in_file = constant.blob != nullptr && constant.blob->size() >= constant.size;
    return is_in_file ? 0 : llvm::alignTo(constant.size, kBufferAlignment);
  };
  size_t total = 0;
  for (const Constant& constant : artifact_.constants) total += own_size(constant);
  made_constants_.resize(total == 0 ? 0 : std::max(total, kLargeArrayBytes));
  std::byte* next = made_constants_.data();
  for (const Constant& constant : artifact_.constants) {
    void*& place = image_.constants.emplace_back(std::exchange(next, next + own_size(constant)));
    if (constant.blob == nullptr) continue;
    if (own_size(constant) > 0) {
      constant.blob->RepeatInto(place, constant.size);
    } else {
      place = const_cast<std::byte*>(constant.blob->bytes().data());
    }
  }
}

void CpuModel::Check(const Arguments& arguments) const {
  const size_t inputs = arguments.input_count;
  const auto noun = [&](size_t argument) { return argument < inputs ? "input" : "output"; };
  const auto number = [&](size_t argument) {
    return argument < inputs ? argument : argument - inputs;
  };
  if (const std::optional<size_t> unfit = checker_.FindUnfitArgument(arguments)) {
    const size_t i = number(*unfit);
    const void* data = *unfit < inputs ? arguments.inputs[i] : arguments.outputs[i];
    if (data == nullptr) throw Failure("%s %zu is a null pointer", noun(*unfit), i);
    const Signature& signature = artifact_.signature;
    throw Failure(
        "%s %zu must be aligned to %" PRId64 " bytes, but is at %p", noun(*unfit), i,
        (*unfit < inputs ? signature.parameter_alignments : signature.result_alignments)[i], data);
  }
  std::vector<ArgumentChecker::Extent> scratch;
  if (const ArgumentChecker::Overlap overlap = checker_.FindOverlap(arguments, scratch)) {
    const auto [first, second] = *overlap;
    throw Failure(
        "%s %zu overlaps %s %zu; an output may only take the exact place of the input donated to "
        "it",
        noun(second), number(second), noun(first), number(first));
  }
}

void CpuModel::Run(const Arguments& arguments, ThreadPool& threads, std::byte* memory) const {
  Check(arguments);
  for (const auto [parameter, result] : artifact_.signature.donations) {
    const size_t size = arguments.input_sizes[parameter];
    if (arguments.outputs[result] == arguments.inputs[parameter] || size == 0) continue;
    std::memcpy(arguments.outputs[result], arguments.inputs[parameter], size);
  }
  const ScopedIeeeMode ieee_mode;
  const std::atomic<bool> is_cancelled = false;
  const cpu::Execution execution(image_, threads, layout_, memory, arguments, is_cancelled);
  if (!execution.Run(artifact_.steps)) throw Failure("%s", execution.failed_check->message.c_str());
}

}  // namespace jitc::aot

#include "runtime/arguments.h"

#include <algorithm>

namespace jitc {
namespace {

// Up to this many pairs, comparing them all is faster than sorting.
constexpr size_t kMaxPairwiseComparisons = 256;

bool Intersect(const ArgumentChecker::Extent& a, const ArgumentChecker::Extent& b) {
  return std::max(a.begin, b.begin) < std::min(a.end, b.end);
}

}  // namespace

ArgumentChecker::ArgumentChecker(const Signature& signature)
    : signature_(signature),
      input_count_(signature.parameters.size()),
      output_count_(signature.results.size()) {
  const auto add = [&](const std::vector<TensorType>& types, const std::vector<int64_t>& aligned) {
    for (size_t i = 0; i < types.size(); ++i) {
      slots_.push_back({.bytes = signature.BytesOf(slots_.size()),
                        .alignment_mask = static_cast<uintptr_t>(aligned[i] - 1)});
    }
  };
  add(signature.parameters, signature.parameter_alignments);
  add(signature.results, signature.result_alignments);
  for (const Donation& donation : signature.donations) {
    slots_[donation.parameter].heir = donation.result;
  }
}

absl::Status ArgumentChecker::Check(const Arguments& arguments,
                                    std::vector<Extent>& scratch) const {
  if (arguments.input_count != input_count_ || arguments.output_count != output_count_) {
    return CountError(arguments);
  }
  if (const auto unfit = FindUnfitArgument(arguments)) return SlotError(arguments, *unfit);
  const Overlap overlap = FindOverlap(arguments, scratch);
  return overlap ? OverlapError(overlap->first, overlap->second) : absl::OkStatus();
}

std::optional<size_t> ArgumentChecker::FindUnfitArgument(const Arguments& arguments) const {
  for (size_t i = 0; i < input_count_; ++i) {
    if (!slots_[i].Accepts(arguments.inputs[i], arguments.input_sizes[i], arguments.scalars))
      return i;
  }
  for (size_t i = 0; i < output_count_; ++i) {
    if (!slots_[input_count_ + i].Accepts(arguments.outputs[i], arguments.output_sizes[i],
                                          arguments.scalars))
      return input_count_ + i;
  }
  return std::nullopt;
}

ArgumentChecker::Overlap ArgumentChecker::FindOverlap(const Arguments& arguments,
                                                      std::vector<Extent>& scratch) const {
  if (arguments.are_apart) return std::nullopt;
  return output_count_ * slots_.size() <= kMaxPairwiseComparisons
             ? FindOverlapPairwise(arguments)
             : FindOverlapBySorting(arguments, scratch);
}

ArgumentChecker::Extent ArgumentChecker::InputExtent(const Arguments& arguments,
                                                     size_t input) const {
  const Slot& slot = slots_[input];
  const bool in_place = slot.heir >= 0 && arguments.outputs[slot.heir] == arguments.inputs[input];
  const auto begin = reinterpret_cast<uintptr_t>(arguments.inputs[input]);
  return {begin, in_place ? begin : begin + arguments.input_sizes[input], input};
}

ArgumentChecker::Extent ArgumentChecker::OutputExtent(const Arguments& arguments,
                                                      size_t output) const {
  const auto begin = reinterpret_cast<uintptr_t>(arguments.outputs[output]);
  return {begin, begin + arguments.output_sizes[output], input_count_ + output};
}

ArgumentChecker::Overlap ArgumentChecker::FindOverlapPairwise(const Arguments& arguments) const {
  for (size_t i = 0; i < output_count_; ++i) {
    const Extent output = OutputExtent(arguments, i);
    for (size_t j = 0; j < input_count_; ++j) {
      if (Intersect(output, InputExtent(arguments, j))) return {{j, output.argument}};
    }
    for (size_t j = 0; j < i; ++j) {
      if (Intersect(output, OutputExtent(arguments, j))) {
        return {{input_count_ + j, output.argument}};
      }
    }
  }
  return std::nullopt;
}

ArgumentChecker::Overlap ArgumentChecker::FindOverlapBySorting(const Arguments& arguments,
                                                               std::vector<Extent>& extents) const {
  extents.clear();
  for (size_t i = 0; i < input_count_; ++i) extents.push_back(InputExtent(arguments, i));
  for (size_t i = 0; i < output_count_; ++i) extents.push_back(OutputExtent(arguments, i));
  std::sort(extents.begin(), extents.end(),
            [](const Extent& a, const Extent& b) { return a.begin < b.begin; });

  Extent furthest = {};
  Extent furthest_output = {};
  for (const Extent& extent : extents) {
    const bool is_output = extent.argument >= input_count_;
    const Extent& rival = is_output ? furthest : furthest_output;
    if (Intersect(extent, rival)) return std::minmax(extent.argument, rival.argument);
    if (extent.begin == extent.end) continue;
    if (extent.end > furthest.end) furthest = extent;
    if (is_output) furthest_output = extent;
  }
  return std::nullopt;
}

std::string ArgumentChecker::Describe(size_t argument) const {
  const bool is_input = argument < input_count_;
  const size_t number = is_input ? argument : argument - input_count_;
  const TensorType& type = (is_input ? signature_.parameters : signature_.results)[number];
  const bool varies = !slots_[argument].bytes.terms.empty();
  return fmt::format("{} {} ({})", is_input ? "input" : "output", number,
                     varies ? fmt::format("of {}", Name(type.dtype)) : ToString(type));
}

[[gnu::cold]] absl::Status ArgumentChecker::CountError(const Arguments& arguments) const {
  return InvalidArgument("the executable takes {} inputs and {} outputs, but was given {} and {}",
                         input_count_, output_count_, arguments.input_count,
                         arguments.output_count);
}

[[gnu::cold]] absl::Status ArgumentChecker::SlotError(const Arguments& arguments,
                                                      size_t argument) const {
  const bool is_input = argument < input_count_;
  const void* data =
      is_input ? arguments.inputs[argument] : arguments.outputs[argument - input_count_];
  const size_t size =
      is_input ? arguments.input_sizes[argument] : arguments.output_sizes[argument - input_count_];
  const Slot& slot = slots_[argument];
  if (const int64_t bytes = slot.bytes.At(arguments.scalars); size != bytes) {
    return InvalidArgument("{} takes {} bytes, but was given {}", Describe(argument), bytes, size);
  }
  if (data == nullptr) return InvalidArgument("{} is a null pointer", Describe(argument));
  return InvalidArgument("{} must be aligned to {} bytes, but is at {}", Describe(argument),
                         slot.alignment_mask + 1, data);
}

[[gnu::cold]] absl::Status ArgumentChecker::OverlapError(size_t first, size_t second) const {
  return InvalidArgument(
      "{} overlaps {}; an output may only take the exact place of the input donated to it",
      Describe(second), Describe(first));
}

}  // namespace jitc

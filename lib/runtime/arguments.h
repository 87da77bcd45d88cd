// The arrays of a launch, and the checks that stand between them and generated code.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "artifact/signature.h"
#include "support/status.h"

namespace jitc {

// Where each array is, and its length in bytes.
struct Arguments {
  const void* const* inputs = nullptr;
  const size_t* input_sizes = nullptr;
  size_t input_count = 0;
  void* const* outputs = nullptr;
  const size_t* output_sizes = nullptr;
  size_t output_count = 0;
  // All that the signature's shape program has. They have met its requirements.
  const int64_t* scalars = nullptr;
  // The caller has found that no output shares an element with another array, though they may
  // interleave.
  bool are_apart = false;
};

class ArgumentChecker {
 public:
  // The memory of one argument. Inputs are numbered first, then outputs.
  struct Extent {
    uintptr_t begin;
    uintptr_t end;
    size_t argument;
  };

  // `signature` must outlive the checker.
  explicit ArgumentChecker(const Signature& signature);

  // Checks counts, lengths, null pointers, alignment and overlap. `scratch` only saves allocations.
  absl::Status Check(const Arguments& arguments, std::vector<Extent>& scratch) const;

  // The parts of that check, for arguments of the right counts.
  using Overlap = std::optional<std::pair<size_t, size_t>>;
  std::optional<size_t> FindUnfitArgument(const Arguments& arguments) const;
  Overlap FindOverlap(const Arguments& arguments, std::vector<Extent>& scratch) const;

 private:
  struct Slot {
    Amount bytes;
    uintptr_t alignment_mask;
    int32_t heir = -1;  // For a donated input: the output that may have the same address.

    bool Accepts(const void* data, size_t size, const int64_t* scalars) const {
      const auto address = reinterpret_cast<uintptr_t>(data);
      return size == bytes.At(scalars) &&
             (size == 0 || (address != 0 && (address & alignment_mask) == 0));
    }
  };

  // Empty for a donated input that is in its output's memory already.
  Extent InputExtent(const Arguments& arguments, size_t input) const;
  Extent OutputExtent(const Arguments& arguments, size_t output) const;
  Overlap FindOverlapPairwise(const Arguments& arguments) const;
  Overlap FindOverlapBySorting(const Arguments& arguments, std::vector<Extent>& extents) const;

  std::string Describe(size_t argument) const;
  absl::Status CountError(const Arguments& arguments) const;
  absl::Status SlotError(const Arguments& arguments, size_t argument) const;
  absl::Status OverlapError(size_t first, size_t second) const;

  const Signature& signature_;
  size_t input_count_;
  size_t output_count_;
  std::vector<Slot> slots_;
};

}  // namespace jitc

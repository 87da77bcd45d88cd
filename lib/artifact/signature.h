#pragma once

#include <cstdint>
#include <vector>

#include "artifact/fields.h"
#include "artifact/types.h"

namespace jitc {

// A parameter whose memory a result may take over. Both have the same size in bytes.
// The program finds the parameter's value in the result's memory: a launch that is given two
// different pointers copies it there first.
struct Donation {
  int32_t parameter = 0;
  int32_t result = 0;

  JITC_FIELDS(parameter, result)
};

// What a compiled program expects of its caller.
struct Signature {
  std::vector<TensorType> parameters;
  std::vector<TensorType> results;
  // In bytes, for each of the above: what the code assumes, and each launch checks.
  std::vector<int64_t> parameter_alignments;
  std::vector<int64_t> result_alignments;
  std::vector<Donation> donations;

  JITC_FIELDS(parameters, results, parameter_alignments, result_alignments, donations)
};

}  // namespace jitc

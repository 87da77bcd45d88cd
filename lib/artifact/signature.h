#pragma once

#include <cstdint>
#include <vector>

#include "artifact/fields.h"
#include "artifact/shapes.h"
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
  // A dimension that varies between launches is given as the most that it can be.
  std::vector<TensorType> parameters;
  std::vector<TensorType> results;
  // In bytes, for each of the above: what the code assumes, and each launch checks.
  std::vector<int64_t> parameter_alignments;
  std::vector<int64_t> result_alignments;
  std::vector<Donation> donations;
  ShapeProgram shapes;

  // Parameters are numbered first, then results.
  Amount BytesOf(size_t array) const {
    if (!shapes.bytes.empty()) return shapes.bytes[array];
    const size_t count = parameters.size();
    return {(array < count ? parameters[array] : results[array - count]).byte_size()};
  }

  JITC_FIELDS(parameters, results, parameter_alignments, result_alignments, donations, shapes)
};

}  // namespace jitc

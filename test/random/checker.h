// Compiles and runs a case, and judges its results.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "compiler/context.h"
#include "test/random/generator.h"

namespace jitc::random {

struct CheckOptions {
  std::string target = "cpu";  // Or "cpu:ARCH" or "cuda".
  // May change the graph or the options that are compiled; what is expected stays as it was.
  std::function<void(GraphPtr&, CompileOptions&)> adjust;
};

// How closely results were checked, by the weakest bound on any element of each.
struct Sharpness {
  int64_t exact = 0;  // But for the sign of a zero and the bits of a NaN.
  int64_t bounded = 0;
  int64_t open = 0;   // Some elements are compared only between launches.
  int64_t calls = 0;  // Of functions, with unknown sizes or strides.
};

class Checker {
 public:
  // Throws if the target cannot be opened.
  explicit Checker(CheckOptions options);

  // A wrong result is a kDataLoss error. `seed` chooses thread counts and where arrays lie.
  absl::Status Check(const Case& subject, uint64_t seed);

  const Sharpness& sharpness() const { return sharpness_; }

 private:
  absl::Status CheckOrThrow(const Case& subject, uint64_t seed);
  absl::Status CheckCalls(const Case& subject, const GraphPtr& general, uint64_t seed);

  CheckOptions options_;
  Context context_;
  // With one thread and, on a CPU, then with other counts.
  std::vector<std::shared_ptr<Device>> devices_;
  Sharpness sharpness_;
};

}  // namespace jitc::random

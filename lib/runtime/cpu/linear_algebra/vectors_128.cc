#include "runtime/cpu/linear_algebra/vector_template.h"

namespace jitc::cpu {
namespace {

struct Baseline {
  static constexpr int kVectorBytes = 16;
#if defined(__x86_64__)
  static constexpr int kRegisters = 16;
#else
  static constexpr int kRegisters = 32;
#endif
};

}  // namespace

const VectorRoutines* FindVectors128() { return FindVectors<Baseline>(); }

}  // namespace jitc::cpu

// LLVM can tell all this too, but a program that is compiled ahead has no LLVM.
#include "runtime/cpu/processor.h"

#if defined(__x86_64__)

#include <cpuid.h>

#include <array>
#include <cstdint>

namespace jitc::cpu {
namespace {

// CPUID's leaves 1, 7 and 0x80000001, and the registers that the system saves.
enum Word : uint8_t { kBasic, kStructured, kExtended, kSaved, kWordCount };

struct Feature {
  std::string_view level;
  std::string_view name;
  Word word;
  int bit;
};

constexpr Feature kFeatures[] = {
    {"x86-64-v2", "cx16", kBasic, 13},
    {"x86-64-v2", "popcnt", kBasic, 23},
    {"x86-64-v2", "sahf", kExtended, 0},
    {"x86-64-v2", "sse3", kBasic, 0},
    {"x86-64-v2", "sse4.1", kBasic, 19},
    {"x86-64-v2", "sse4.2", kBasic, 20},
    {"x86-64-v2", "ssse3", kBasic, 9},
    {"x86-64-v3", "avx", kBasic, 28},
    {"x86-64-v3", "avx2", kStructured, 5},
    {"x86-64-v3", "bmi", kStructured, 3},
    {"x86-64-v3", "bmi2", kStructured, 8},
    {"x86-64-v3", "f16c", kBasic, 29},
    {"x86-64-v3", "fma", kBasic, 12},
    {"x86-64-v3", "lzcnt", kExtended, 5},
    {"x86-64-v3", "movbe", kBasic, 22},
    {"x86-64-v3", "the system's support for AVX", kSaved, 2},
    {"x86-64-v4", "avx512f", kStructured, 16},
    {"x86-64-v4", "avx512bw", kStructured, 30},
    {"x86-64-v4", "avx512cd", kStructured, 28},
    {"x86-64-v4", "avx512dq", kStructured, 17},
    {"x86-64-v4", "avx512vl", kStructured, 31},
    {"x86-64-v4", "the system's support for AVX-512", kSaved, 7},
};

std::array<unsigned, kWordCount> ReadWords() {
  std::array<unsigned, kWordCount> words = {};
  unsigned unused = 0;
  __get_cpuid(1, &unused, &unused, &words[kBasic], &unused);
  __get_cpuid_count(7, 0, &unused, &words[kStructured], &unused, &unused);
  __get_cpuid(0x80000001, &unused, &unused, &words[kExtended], &unused);
  if ((words[kBasic] & bit_OSXSAVE) != 0)
    asm volatile("xgetbv" : "=a"(words[kSaved]), "=d"(unused) : "c"(0));
  return words;
}

}  // namespace

// A hypervisor may hide any feature, so those of the lower levels are looked for too.
std::string FeaturesMissingFor(std::string_view level) {
  static const std::array<unsigned, kWordCount> words = ReadWords();
  std::string missing;
  for (const Feature& feature : kFeatures) {
    if (feature.level > level || (words[feature.word] >> feature.bit & 1) != 0) continue;
    missing.append(missing.empty() ? "" : ", ").append(feature.name);
  }
  return missing;
}

}  // namespace jitc::cpu

#else

std::string jitc::cpu::FeaturesMissingFor(std::string_view) { return {}; }

#endif

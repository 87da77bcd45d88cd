#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "jitc/jitc.h"

namespace jitc::tool {

enum class Command { kRun, kBench, kIr, kAot };

// For one dimension of one parameter, or for every unknown one.
struct Bound {
  std::optional<std::pair<size_t, size_t>> dimension;
  int64_t most = 0;
};

struct Flags {
  Command command;
  std::string module;
  std::vector<std::string> inputs;
  std::vector<std::string> weights;
  std::string target;
  size_t threads;
  std::optional<std::string> cache_dir;

  std::string cuda_data_dir;
  std::string ptxas_path;
  std::string dump_dir;
  bool fast_compile;
  bool deterministic_scatter;
  bool tf32;

  std::string output_dir;     // run, aot
  bool embed_ir;              // run
  bool json;                  // bench
  bool profile;               // bench
  jitc_stage stage;           // ir
  jitc_format format;         // ir
  bool locations;             // ir
  std::string name;           // aot
  size_t alignment;           // aot
  std::vector<Bound> bounds;  // aot
};

// Explains bad usage on the standard error and returns nothing. Exits after --help or --version.
std::optional<Flags> ParseFlags(int argc, const char* const* argv);

}  // namespace jitc::tool

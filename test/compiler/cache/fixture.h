// A context with a log and chosen caches, through the public API.
#pragma once

#include <sys/wait.h>
#include <unistd.h>

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <functional>
#include <map>
#include <mutex>
#include <sstream>
#include <string>
#include <vector>

#include "test/capi/fixture.h"

namespace jitc::tool {

namespace fs = std::filesystem;
using Floats = std::vector<float>;

struct Folder {
  Folder() {
    std::string pattern = fs::temp_directory_path() / "jitc-cache-test-XXXXXX";
    REQUIRE(mkdtemp(pattern.data()) != nullptr);
    path = pattern;
  }
  ~Folder() { fs::remove_all(path); }

  std::vector<fs::path> Files() const {
    std::vector<fs::path> files;
    for (const fs::path& file : fs::recursive_directory_iterator(path)) {
      if (fs::is_regular_file(file)) files.push_back(file);
    }
    return files;
  }

  fs::path path;
};

inline std::string Contents(const fs::path& path) {
  return (std::ostringstream() << std::ifstream(path).rdbuf()).str();
}

// The child exits with 0 if `body` returns true.
inline pid_t StartChild(const std::function<bool()>& body) {
  if (const pid_t child = fork(); child != 0) return child;
  try {
    _exit(body() ? 0 : 1);
  } catch (...) {
    _exit(2);
  }
}

inline int StatusOf(pid_t child) {
  int status = -1;
  waitpid(child, &status, 0);
  return status;
}

inline Owned<jitc_graph> Parse(const std::string& text) {
  return Make<jitc_graph>(jitc_graph_parse, text.data(), text.size(), nullptr);
}

// x * factor, for x of `length` floats.
inline Owned<jitc_graph> Scale(double factor, int64_t length = 4) {
  Owned<jitc_graph> graph(jitc_graph_create(nullptr));
  jitc_graph* g = graph.get();
  jitc_value* x = jitc_graph_add_parameter(g, "x", JITC_F32, &length, 1);
  jitc_value* y = jitc_op_binary(g, JITC_OP_MULTIPLY, x, jitc_op_scalar(g, JITC_F32, factor));
  Check(jitc_graph_finish(g, &y, 1));
  return graph;
}

// Launches an executable from floats to as many floats.
inline Floats Apply(const Owned<jitc_executable>& executable, const Floats& x) {
  Floats y(x.size());
  const void* input = x.data();
  void* output = y.data();
  const size_t size = x.size() * sizeof(float);
  Check(jitc_executable_launch(executable.get(), nullptr, &input, &size, 1, &output, &size, 1));
  return y;
}

struct Host {
  explicit Host(const fs::path& cache_dir = {}, const std::map<jitc_cache, uint64_t>& limits = {},
                const char* target = "cpu") {
    const auto settings = Make<jitc_context_options>(jitc_context_options_create);
    Check(jitc_context_options_set_cache_dir(settings.get(), cache_dir.c_str()));
    for (const auto [cache, bytes] : limits) {
      Check(jitc_context_options_set_cache_limit(settings.get(), cache, bytes));
    }
    Check(jitc_context_options_set_log(settings.get(), Log, this, nullptr));
    context = Make<jitc_context>(jitc_context_create, settings.get());
    device = Make<jitc_device>(jitc_device_open, context.get(), target);
  }

  static void Log(void* self, jitc_log_level, const char* message) {
    const std::lock_guard lock(static_cast<Host*>(self)->mutex);
    static_cast<Host*>(self)->log += message;
  }

  uint64_t Count(jitc_cache cache, jitc_statistic statistic) const {
    return jitc_context_cache_statistic(context.get(), cache, statistic);
  }
  Owned<jitc_executable> Compile(const Owned<jitc_graph>& graph) const {
    return Make<jitc_executable>(jitc_graph_compile, graph.get(), device.get(), options.get());
  }
  Owned<jitc_function> FunctionOf(const Owned<jitc_graph>& graph) const {
    return Make<jitc_function>(jitc_function_create, graph.get(), device.get(), options.get());
  }
  bool ScalesRightly(float factor) const {
    return Apply(Compile(Scale(factor)), {1, 2, 3, 4}) ==
           Floats{factor, 2 * factor, 3 * factor, 4 * factor};
  }

  std::mutex mutex;
  std::string log;
  Owned<jitc_context> context;
  Owned<jitc_device> device;
  Owned<jitc_options> options = Make<jitc_options>(jitc_options_create);
};

}  // namespace jitc::tool

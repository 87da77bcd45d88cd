// What the commands share: a module with its inputs and options, and a launch ready to repeat.
#pragma once

#include <memory>
#include <vector>

#include "llvm/Support/MemoryBuffer.h"

#include "tools/api.h"
#include "tools/array.h"
#include "tools/flags.h"
#include "tools/npy.h"

namespace jitc::tool {

struct Job {
  // Reads the files. Only `run` insists on inputs.
  explicit Job(const Flags& flags);

  Owned<jitc_graph> Parse() const;
  Owned<jitc_device> OpenDevice() const;
  Owned<jitc_executable> Compile(const jitc_graph* source, const jitc_device* device) const;
  // Compiles and runs the graph on the inputs. Returns when the results are complete.
  std::vector<Array> Run(const jitc_device* device) const;

  const Flags& flags;
  std::unique_ptr<llvm::MemoryBuffer>
      piped;  // The module, unless it is in a file that can be read again.
  Owned<jitc_graph> graph;
  std::vector<NpyFile> inputs;
  Owned<jitc_context> context;
  Owned<jitc_options> options;
};

// An executable's arrays on its device. A donated input is also its output.
class Launcher {
 public:
  // With no `files`, the inputs are random.
  Launcher(const jitc_device* device, const jitc_executable* executable,
           const std::vector<NpyFile>& files);

  // Returns when the results are complete.
  void Launch();
  Owned<jitc_profile> Profile();

 private:
  const jitc_executable* executable_;
  Owned<jitc_stream> stream_;
  Owned<jitc_launch_state> state_;
  std::vector<Array> arrays_;  // The inputs come first.

  std::vector<const void*> inputs_;
  std::vector<size_t> input_sizes_;
  std::vector<void*> outputs_;
  std::vector<size_t> output_sizes_;
};

}  // namespace jitc::tool

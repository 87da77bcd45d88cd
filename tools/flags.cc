#include "tools/flags.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/raw_ostream.h"

namespace jitc::tool {
namespace {

namespace cl = llvm::cl;

cl::SubCommand run("run", "Compile a module and run it once");
cl::SubCommand bench("bench", "Time a module's compile and its launch");
cl::SubCommand ir("ir", "Print a module as it is at one stage of compiling");
cl::SubCommand aot("aot", "Compile a module into a header and a static library");
cl::SubCommandGroup all = {&run, &bench, &ir, &aot};
cl::OptionCategory category("Options");

// A flag of `commands`. The category tells ours from those that LLVM Support brings along.
template <typename Option, typename Commands, typename... Modifiers>
Option Flag(Commands& commands, const Modifiers&... modifiers) {
  return Option(modifiers..., cl::sub(commands), cl::cat(category));
}

using Text = cl::opt<std::string>;
using Switch = cl::opt<bool>;

auto module = Flag<Text>(all, cl::Positional, cl::Required, cl::desc("MODULE"));
auto inputs =
    Flag<cl::list<std::string>>(all, "input", cl::value_desc("[NAME=]A.npy"),
                                cl::desc("The argument of that name, or else the next one"));
auto weights =
    Flag<cl::list<std::string>>(all, "weights", cl::value_desc("W.safetensors"),
                                cl::desc("Take the arguments that this file names from it"));
auto target =
    Flag<Text>(all, "target", cl::init("cpu"), cl::value_desc("name"),
               cl::desc("cpu (default), cpu:ARCH, cuda, cuda:N, cuda:sm_NN or reference. aot takes "
                        "a list, such as cpu:x86-64-v2,cpu:x86-64-v3, and no reference"));
auto threads =
    Flag<cl::opt<unsigned>>(all, "threads", cl::value_desc("N"),
                            cl::desc("Threads for a launch (default: one per processor)"));
auto cache_dir = Flag<Text>(all, "cache-dir", cl::value_desc("dir"),
                            cl::desc("Keep compiled code here (default: JITC_CACHE_DIR)"));
auto cuda_data_dir = Flag<Text>(all, "cuda-data-dir", cl::value_desc("dir"),
                                cl::desc("The CUDA toolkit folder, with libdevice and ptxas"));
auto ptxas_path = Flag<Text>(all, "ptxas-path", cl::value_desc("file"),
                             cl::desc("Report each kernel's registers, spills and shared memory"));
auto dump_dir = Flag<Text>(all, "dump-dir", cl::value_desc("dir"),
                           cl::desc("Write the IR after each pass, and the passes' times"));
auto fast_compile =
    Flag<Switch>(all, "fast-compile", cl::desc("Compile for a CPU in less time, into slower code"));
auto deterministic_scatter = Flag<Switch>(
    all, "deterministic-scatter", cl::desc("Combine a GPU scatter's updates in a fixed order"));
auto tf32 =
    Flag<Switch>(all, "tf32", cl::desc("Let a GPU round the factors of f32 products to TF32"));

auto output_dir = Flag<Text>(run, "output-dir", cl::value_desc("dir"),
                             cl::desc("Write out0.npy, out1.npy... instead of printing"));
auto embed_ir =
    Flag<Switch>(run, "embed-ir", cl::desc("Keep the LLVM IR, and give it with the results"));
auto json = Flag<Switch>(bench, "json", cl::desc("Print one JSON object"));
auto profile = Flag<Switch>(bench, "profile", cl::desc("Add each kernel's time, GB/s and GFLOP/s"));

auto stage = Flag<cl::opt<decltype(JITC_STAGE_INPUT)>>(
    ir, "stage", cl::Required, cl::desc("What to print"),
    cl::values(
        clEnumValN(JITC_STAGE_INPUT, "input", "StableHLO, as given"),
        clEnumValN(JITC_STAGE_GRAPH, "graph", "Specialised, inlined and decomposed"),
        clEnumValN(JITC_STAGE_OPTIMIZED, "optimized", "StableHLO with a function per kernel"),
        clEnumValN(JITC_STAGE_KERNELS, "kernels", "The fused kernels and their order"),
        clEnumValN(JITC_STAGE_LLVM, "llvm", "LLVM IR, as emitted"),
        clEnumValN(JITC_STAGE_LLVM_OPTIMIZED, "llvm-optimized",
                   "LLVM IR, as instruction selection gets it"),
        clEnumValN(JITC_STAGE_ASM, "asm", "Assembly, for a CPU target"),
        clEnumValN(JITC_STAGE_PTX, "ptx", "PTX, for a CUDA target")));
auto format = Flag<cl::opt<decltype(JITC_FORMAT_TEXT)>>(
    ir, "format", cl::init(JITC_FORMAT_TEXT), cl::desc("How to print it"),
    cl::values(
        clEnumValN(JITC_FORMAT_TEXT, "text", "Text (default)"),
        clEnumValN(JITC_FORMAT_BYTECODE, "bytecode", "A StableHLO portable artifact"),
        clEnumValN(JITC_FORMAT_JSON, "json", "Stage optimized: buffers, launches and reasons"),
        clEnumValN(JITC_FORMAT_DOT, "dot", "Stage optimized: a Graphviz graph")));
auto no_locations = Flag<Switch>(ir, "no-locations", cl::desc("Leave out source locations"));

auto name = Flag<Text>(aot, "name", cl::Required, cl::value_desc("NAME"),
                       cl::desc("The C function that runs the model"));
auto library_dir = Flag<Text>(aot, "output-dir", cl::Required, cl::value_desc("dir"),
                              cl::desc("Write NAME.h and libNAME.a here"));
auto alignment =
    Flag<cl::opt<unsigned>>(aot, "alignment", cl::init(1), cl::value_desc("bytes"),
                            cl::desc("Promise that arrays are so aligned (default: as in C)"));

auto bounds = Flag<cl::list<std::string>>(
    aot, "bound", cl::value_desc("[P:D=]N"),
    cl::desc("Take a size of up to N as an argument: for dimension D of parameter P, or else for "
             "every unknown dimension"));

std::optional<Bound> ParseBound(llvm::StringRef text) {
  Bound bound;
  if (text.contains('=')) {
    auto& [parameter, axis] = bound.dimension.emplace();
    if (text.consumeInteger(10, parameter) || !text.consume_front(":") ||
        text.consumeInteger(10, axis) || !text.consume_front("=")) {
      return std::nullopt;
    }
  }
  return text.getAsInteger(10, bound.most) ? std::nullopt : std::optional(bound);
}

}  // namespace

std::optional<Flags> ParseFlags(int argc, const char* const* argv) {
  for (cl::SubCommand* command : {&cl::SubCommand::getTopLevel(), &run, &bench, &ir, &aot}) {
    cl::HideUnrelatedOptions(category, *command);
  }
  cl::SetVersionPrinter([](llvm::raw_ostream& out) { out << "jitc " << jitc_version() << '\n'; });
  if (!cl::ParseCommandLineOptions(argc, argv, "Compiles and runs StableHLO and ONNX\n",
                                   &llvm::errs())) {
    return std::nullopt;
  }
  if (!run && !bench && !ir && !aot) {
    llvm::errs() << "usage: jitc run|bench|ir|aot MODULE [--input A.npy]...   (jitc run --help)\n";
    return std::nullopt;
  }
  std::vector<Bound> parsed_bounds;
  for (const std::string& text : bounds) {
    const std::optional<Bound> bound = ParseBound(text);
    if (!bound) {
      llvm::errs() << "jitc: --bound takes N or P:D=N, as in 1024 or 0:1=1024, not '" << text
                   << "'\n";
      return std::nullopt;
    }
    parsed_bounds.push_back(*bound);
  }
  return Flags{.command = run     ? Command::kRun
                          : bench ? Command::kBench
                          : ir    ? Command::kIr
                                  : Command::kAot,
               .module = module,
               .inputs = {inputs.begin(), inputs.end()},
               .weights = {weights.begin(), weights.end()},
               .target = target,
               .threads = threads,
               .cache_dir = cache_dir.getNumOccurrences() > 0
                                ? std::optional<std::string>(cache_dir)
                                : std::nullopt,
               .cuda_data_dir = cuda_data_dir,
               .ptxas_path = ptxas_path,
               .dump_dir = dump_dir,
               .fast_compile = fast_compile,
               .deterministic_scatter = deterministic_scatter,
               .tf32 = tf32,
               .output_dir = aot ? library_dir.getValue() : output_dir.getValue(),
               .embed_ir = embed_ir,
               .json = json,
               .profile = profile,
               .stage = stage,
               .format = format,
               .locations = !no_locations,
               .name = name,
               .alignment = alignment,
               .bounds = parsed_bounds};
}

}  // namespace jitc::tool

#include "compiler/cache/key.h"

#include <link.h>

#include <cstdint>

#include "absl/container/flat_hash_map.h"
#include "llvm/Support/MathExtras.h"

#include "artifact/codec.h"
#include "compiler/cache/envelope.h"

namespace jitc {
namespace {

std::string_view FindBuildId(std::string_view notes, size_t alignment) {
  while (notes.size() >= sizeof(ElfW(Nhdr))) {
    const auto& note = *reinterpret_cast<const ElfW(Nhdr)*>(notes.data());
    const size_t start = llvm::alignTo(sizeof note + note.n_namesz, alignment);
    const size_t end = llvm::alignTo(start + note.n_descsz, alignment);
    if (end > notes.size()) break;
    if (note.n_type == NT_GNU_BUILD_ID) return notes.substr(start, note.n_descsz);
    notes.remove_prefix(end);
  }
  return {};
}

// Ends the search at the loaded file that holds this function.
int ReadOwnBuildId(dl_phdr_info* file, size_t, void* build_id) {
  const auto here = reinterpret_cast<uintptr_t>(&ReadOwnBuildId);
  bool is_own = false;
  std::string_view found;
  for (const ElfW(Phdr) & segment : absl::MakeSpan(file->dlpi_phdr, file->dlpi_phnum)) {
    const uintptr_t start = file->dlpi_addr + segment.p_vaddr;
    is_own |= segment.p_type == PT_LOAD && here - start < segment.p_memsz;
    if (segment.p_type != PT_NOTE || !found.empty()) continue;
    found = FindBuildId({reinterpret_cast<const char*>(start), segment.p_memsz},
                        segment.p_align == 8 ? 8 : 4);
  }
  if (is_own) *static_cast<std::string_view*>(build_id) = found;
  return is_own;
}

// Hashes each region once, however many nodes share it.
class GraphHasher {
 public:
  std::string Hash(const Graph& graph) {
    if (const auto found = hashes_.find(&graph); found != hashes_.end()) return found->second;
    Encoder encoder;
    encoder.Write(graph.nodes().size());
    for (const Node& node : graph.nodes()) {
      encoder.Write(node.op, node.types, node.attrs.entries().size(), node.regions.size());
      for (const Attribute& entry : node.attrs.entries()) {
        encoder.Write(entry.key);
        std::visit([&](const auto& value) { WriteValue(encoder, value); }, entry.value);
      }
      for (const GraphPtr& region : node.regions) encoder.Write(Hash(*region));
      WriteIds(encoder, node.operands);
    }
    WriteIds(encoder, graph.results());
    return hashes_[&graph] = Digest({encoder.bytes()});
  }

 private:
  static void WriteValue(Encoder& encoder, const auto& value) { encoder.Write(value); }
  static void WriteValue(Encoder& encoder, const Literal& literal) {
    const Blob& blob = *literal.blob();
    encoder.Write(literal.type(), blob.size(), blob.alignment(),
                  blob.is_large() ? DigestOf(blob) : std::string(blob.text()));
  }

  static void WriteIds(Encoder& encoder, ValueSpan values) {
    encoder.Write(values.size());
    for (const Value value : values) encoder.Write(value.id());
  }

  absl::flat_hash_map<const Graph*, std::string> hashes_;
};

}  // namespace

std::string_view BuildId() {
  static const std::string_view build_id = [] {
    std::string_view found;
    dl_iterate_phdr(ReadOwnBuildId, &found);
    return found;
  }();
  return build_id;
}

// Here and below, a new option fails to compile until it is hashed or knowingly left out.
std::string EnvironmentKey(std::string_view build_id, std::string_view target,
                           const BackendOptions& options) {
  // What counts of the tools is their contents, which `target` covers.
  const auto& [fast_compile, deterministic_scatter, tf32, embed_ir, cuda_data_dir, ptxas_path] =
      options;
  Encoder encoder;
  encoder.Write(fast_compile, deterministic_scatter, tf32, embed_ir);
  return Digest({build_id, target, encoder.bytes()});
}

std::string ProgramKey(std::string_view environment_key, const Graph& graph,
                       const CompileOptions& options) {
  const auto& [parameter_types, static_values, specialized_dims, dim_bounds, variation,
               default_alignment, parameter_alignments, result_alignments, donations, backend,
               export_locations, dump_dir] = options;
  Encoder encoder;
  encoder.Write(GraphHasher().Hash(graph), parameter_types, variation, default_alignment,
                parameter_alignments, result_alignments, donations);
  for (const auto& [parameter, value] : static_values) encoder.Write(parameter);
  return Digest({environment_key, encoder.bytes()});
}

}  // namespace jitc

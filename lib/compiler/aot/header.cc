#include "compiler/aot/header.h"

#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"

namespace jitc::aot {
namespace {

// jitc_model_options is aot::Options.
constexpr char kHeader[] =
    R"(// A model that jitc compiled for {targets}. Link with lib{name}.a {libraries}.
#ifndef JITC_MODEL_{name}_H_
#define JITC_MODEL_{name}_H_

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {{
#endif

#ifndef JITC_MODEL_OPTIONS_
#define JITC_MODEL_OPTIONS_
// Zero is each member's default.
typedef struct jitc_model_options {{
  // CPU: the most threads to use, the caller's included. By default, one for each processor.
  size_t thread_count;
  // CPU: the host's threads. It calls task(task_data, i) at most once for each i below count, and
  // returns when those calls have. With it, or with one thread, the model starts no thread.
  void (*parallel_for)(void* user_data, size_t count, void (*task)(void*, size_t), void* task_data);
  void* user_data;
  // CPU: memory to work in, of any alignment, for one call at a time.
  void* workspace;
  size_t workspace_size;
  // CUDA: a CUstream, and the GPU's ordinal.
  void* stream;
  int32_t device;
}} jitc_model_options;
#endif

// {effect} Any number of threads may call it at once.
// Returns NULL, or a message that lasts until this thread's next failure.
// Arrays are dense and row-major:
{arrays}const char* {name}({parameters});

// The same, with options.
const char* {name}_with({parameters_with_options});
{workspace_size}
#ifdef __cplusplus
}}
#endif

#endif
)";

constexpr char kWorkspaceSize[] = R"(
// The bytes of workspace for that thread_count, on this processor. 0 if the model cannot run.
size_t {}_workspace_size(size_t thread_count);
)";

// C has no portable type for narrow, half-precision or complex numbers.
std::string CType(DType dtype) {
  const DType real = RealType(dtype);
  if (real == DType::kBool) return "bool";
  if (IsFloat(real) && SizeOf(real) >= 4) return SizeOf(real) == sizeof(float) ? "float" : "double";
  return fmt::format("{}int{}_t", IsSigned(real) && !IsNarrow(real) ? "" : "u", 8 * SizeOf(real));
}

// As an expression in C, whose first scalars are called `names`.
std::string Formula(const Amount& amount, const std::vector<std::string>& names) {
  std::vector<std::string> parts;
  parts.reserve(amount.terms.size() + 1);
  for (const auto [scalar, factor] : amount.terms) {
    parts.push_back(factor == 1 ? names[scalar] : fmt::format("{} * {}", factor, names[scalar]));
  }
  if (amount.constant != 0 || parts.empty()) parts.push_back(fmt::to_string(amount.constant));
  return absl::StrReplaceAll(absl::StrJoin(parts, " + "), {{"+ -1 * ", "- "}, {"+ -", "- "}});
}

// Names the derived scalars that `amount` needs, and defines them in `text`.
void Define(const Amount& amount, const ShapeProgram& shapes, std::vector<std::string>& names,
            std::string& text) {
  for (const auto [scalar, factor] : amount.terms) {
    if (!names[scalar].empty()) continue;
    const auto& [kind, left, right] = shapes.derivations[scalar - shapes.given_count()];
    Define(left, shapes, names, text);
    Define(right, shapes, names, text);
    names[scalar] = fmt::format("n{}", scalar);
    constexpr std::string_view kForms[] = {"({}) * ({})", "({}) / ({})", "max({}, {})"};
    const std::string value = fmt::format(fmt::runtime(kForms[static_cast<int>(kind)]),
                                          Formula(left, names), Formula(right, names));
    text += fmt::format("//   {} = {}\n", names[scalar], value);
  }
}

// `dims` are formulas, of which some may not be numbers.
std::string Describe(const TensorType& type, const std::vector<std::string>& dims,
                     int64_t alignment) {
  const auto is_number = [](const std::string& size) {
    return absl::c_all_of(size, absl::ascii_isdigit);
  };
  std::string text = absl::c_all_of(dims, is_number)
                         ? ToString(type)
                         : fmt::format("{}[{}]", Name(type.dtype), absl::StrJoin(dims, ", "));
  if (IsHalf(type.dtype) || IsNarrow(type.dtype)) text += ", as its bits";
  if (IsComplex(type.dtype)) text += ", as pairs of a real and an imaginary part";
  if (type.byte_size() == 0) return text + ", so it may be NULL";
  if (alignment > SizeOf(RealType(type.dtype)))
    text += fmt::format(", aligned to {} bytes", alignment);
  return text;
}

// The user's names appear only escaped and quoted, in comments.
std::string Quoted(const std::string& name) {
  return name.empty() ? "" : fmt::format(" \"{}\"", absl::Utf8SafeCHexEscape(name));
}

}  // namespace

std::string MakeHeader(std::string_view name, const Graph& graph, const CompileOptions& options,
                       absl::Span<const Artifact* const> variants) {
  const Signature& signature = variants.front()->signature;
  const ShapeProgram& shapes = signature.shapes;
  std::vector<std::string> parameters;
  std::vector<std::string> scalars;
  std::string arrays;
  std::string sizes;
  for (size_t i = 0; i < signature.parameters.size(); ++i) {
    const TensorType& type = signature.parameters[i];
    std::vector<std::string> dims;
    for (int axis = 0; axis < type.rank(); ++axis) {
      std::string& size = dims.emplace_back(fmt::to_string(type.dims[axis]));
      if (options.static_values.contains(i) ||
          options.parameter_types.at(i).dims[axis] != kUnknownDim)
        continue;
      size = fmt::format("in{}_dim{}", i, axis);
      sizes += fmt::format("//   {} is from 0 to {}\n", size, shapes.ranges[scalars.size()].max);
      scalars.push_back(size);
    }
    parameters.push_back(fmt::format("const {}* in{}", CType(type.dtype), i));
    arrays += fmt::format("//   in{}{}: {}\n", i, Quoted(graph.parameter_name(i)),
                          Describe(type, dims, signature.parameter_alignments[i]));
  }
  scalars.resize(shapes.ranges.size());
  std::vector<std::string> decided;
  for (size_t i = 0, d = 0; i < signature.results.size(); ++i) {
    const TensorType& type = signature.results[i];
    std::vector<std::string> dims;
    for (int axis = 0; axis < type.rank(); ++axis, ++d) {
      Define(shapes.result_dims[d], shapes, scalars, sizes);
      dims.push_back(Formula(shapes.result_dims[d], scalars));
      if (absl::c_linear_search(shapes.decided_dims, d))
        decided.push_back(fmt::format("{} of out{}", axis, i));
    }
    parameters.push_back(fmt::format("{}* out{}", CType(type.dtype), i));
    arrays +=
        fmt::format("//   out{}: {}\n", i, Describe(type, dims, signature.result_alignments[i]));
  }
  for (size_t i = 0; i < shapes.given_count(); ++i) parameters.push_back("int64_t " + scalars[i]);
  if (!sizes.empty()) arrays += "// Sizes:\n" + sizes;
  if (!decided.empty()) {
    arrays += fmt::format(
        "// Data decide dimension {}. out{} gets the actual sizes.\n"
        "// Such a result needs all the room above, and lies densely at its start.\n",
        absl::StrJoin(decided, ", "), signature.results.size() - 1);
  }
  for (const auto [parameter, result] : signature.donations) {
    arrays +=
        fmt::format("// out{} may be in{}, which is then updated in place.\n", result, parameter);
  }

  const bool is_for_cuda = variants.front()->is_for_cuda();
  const auto add_target = [](std::string* out, const Artifact* variant) {
    *out += variant->target;
  };
  const std::string plain = parameters.empty() ? "void" : absl::StrJoin(parameters, ", ");
  parameters.insert(parameters.begin(), "const jitc_model_options* options");
  return fmt::format(
      kHeader, fmt::arg("name", name),
      fmt::arg("targets", absl::StrJoin(variants, ", ", add_target)),
      fmt::arg("effect", is_for_cuda ? "Queues the model, on arrays in the GPU's memory."
                                     : "Runs the model."),
      fmt::arg("libraries", is_for_cuda ? "-lm -pthread -ldl" : "-lm -pthread"),
      fmt::arg("arrays", arrays), fmt::arg("parameters", plain),
      fmt::arg("parameters_with_options", absl::StrJoin(parameters, ", ")),
      fmt::arg("workspace_size", is_for_cuda ? "" : fmt::format(kWorkspaceSize, name)));
}

}  // namespace jitc::aot

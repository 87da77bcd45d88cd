#include "compiler/export/dot.h"

#include <iterator>
#include <utility>
#include <vector>

#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"

#include "compiler/export/words.h"
#include "formats/stablehlo/attribute_printer.h"
#include "kernel/work.h"

namespace jitc {
namespace {

// Graphviz refuses very long strings, and nobody could read them.
constexpr size_t kMaxLabelBytes = 500;

// Within quotes, Graphviz still interprets backslashes and HTML entities.
std::string Quoted(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : AsUtf8(text.substr(0, kMaxLabelBytes))) {
    if (c == '"' || c == '\\') {
      quoted += {'\\', c};
    } else if (c == '&') {
      quoted += "&amp;";
    } else if (c == '\n') {
      quoted += "\\n";
    } else if (static_cast<unsigned char>(c) < ' ') {
      quoted += fmt::format("\\\\x{:02x}", c);
    } else {
      quoted += c;
    }
  }
  return quoted + (text.size() > kMaxLabelBytes ? "...\"" : "\"");
}

// "8x128xf32"
std::string ShortType(const TensorType& type) {
  return std::string(absl::StripSuffix(absl::StripPrefix(ToString(type), "tensor<"), ">"));
}

// The box that a value comes out of.
struct Origin {
  int box = 0;
  bool is_in_memory = false;
};
using Origins = std::vector<Origin>;

class DotPrinter {
 public:
  DotPrinter(const Outline& outline, const Program& program, const PrintOptions& options)
      : outline_(outline), program_(program), options_(options) {}

  std::string Print() {
    const Graph& graph = *outline_.graph;
    Line("digraph {{");
    Line("graph [fontname=Helvetica, fontsize=11, labeljust=l, nodesep=0.2, ranksep=0.3];");
    Line(
        "node [fontname=Helvetica, fontsize=10, shape=box, style=filled, fillcolor=white, "
        "height=0.3];");
    Line("edge [arrowsize=0.6];");
    const Origins results = Ops(graph, Parameters(graph), nullptr);
    for (size_t i = 0; i < results.size(); ++i) {
      Edge(results[i], Box(fmt::format("result {}", i), kTerminal));
    }
    return text_ + edges_ + "}\n";
  }

 private:
  static constexpr std::string_view kTerminal = ", shape=ellipse, fillcolor=\"#dff0d8\"";
  static constexpr std::string_view kStored = ", fillcolor=\"#ffe9b3\"";

  template <typename... Args>
  void Line(fmt::format_string<Args...> format, Args&&... args) {
    fmt::format_to(std::back_inserter(text_), format, std::forward<Args>(args)...);
    text_ += '\n';
  }

  int Box(std::string_view label, std::string_view style = "") {
    Line("n{} [label={}{}];", next_id_, Quoted(label), style);
    return next_id_++;
  }

  // Edges come last: one within a cluster would draw both its ends into it.
  void Edge(Origin from, int to) {
    edges_ +=
        fmt::format("n{} -> n{}{};\n", from.box, to, from.is_in_memory ? " [penwidth=2]" : "");
  }

  void OpenCluster(std::string_view label, std::string_view style) {
    Line("subgraph cluster_{} {{ label={}; {};", next_id_++, Quoted(label), style);
  }

  Origins Parameters(const Graph& graph) {
    Origins origins;
    for (int i = 0; i < graph.parameters().size(); ++i) {
      const std::string& name = graph.parameter_name(i);
      const std::string label = fmt::format("parameter {}{}{}\n{}", i, name.empty() ? "" : ": ",
                                            name, ShortType(graph.parameters()[i].type()));
      origins.push_back({Box(label, kTerminal), /*is_in_memory=*/true});
    }
    return origins;
  }

  // Draws the ops of `graph`, which is the function of `call` unless that is null.
  Origins Ops(const Graph& graph, const Origins& arguments, const KernelCall* call) {
    Origins origins(graph.value_count());
    const auto origins_of = [&](ValueSpan values) {
      Origins found;
      for (const Value value : values) found.push_back(origins[value.id()]);
      return found;
    };
    for (size_t i = 0; i < arguments.size(); ++i)
      origins[graph.parameters()[i].id()] = arguments[i];
    absl::flat_hash_map<const Node*, KeepReason> reasons;
    for (size_t i = 0; call != nullptr && i < call->results.size(); ++i) {
      reasons[graph.results()[i].node] = call->results[i].reason;
    }
    for (const Node& node : graph.nodes()) {
      if (node.op == Op::kParameter) continue;
      const Origins operands = origins_of(node.operands);
      Origins results;
      if (outline_.calls.contains(&node)) {
        results = KernelCluster(node, operands);
      } else {
        const auto reason = reasons.find(&node);
        const int box = OpBox(node, reason == reasons.end() ? "" : Name(reason->second));
        for (const Origin operand : operands) Edge(operand, box);
        results.assign(node.result_count(), {box, /*is_in_memory=*/call == nullptr});
        if (node.info().Has(kControlFlow)) RegionClusters(node, box);
      }
      for (int i = 0; i < node.result_count(); ++i) origins[node.result(i).id()] = results[i];
    }
    return origins_of(graph.results());
  }

  int OpBox(const Node& node, std::string_view reason) {
    std::string label(Name(node.op));
    if (node.op == Op::kConstant && node.attrs.literal().is_splat()) {
      const std::string literal = stablehlo::LiteralText(node.attrs.literal());
      label = literal.substr(0, literal.rfind(" : "));
    }
    if (node.result_count() > 0) label += '\n' + ShortType(node.types[0]);
    if (node.result_count() > 1) label += ", ...";
    if (!reason.empty()) label += fmt::format("\nstored: {}", reason);
    std::string style(reason.empty() ? "" : kStored);
    if (options_.locations && node.location.known()) {
      style += ", tooltip=" + Quoted(ToString(node.location));
    }
    return Box(label, style);
  }

  Origins KernelCluster(const Node& node, const Origins& arguments) {
    const KernelCall& call = outline_.calls.at(&node);
    std::vector<std::string> lines;
    lines.reserve(call.kernels.size());
    for (const int32_t kernel : call.kernels) {
      lines.push_back(
          fmt::format("kernel_{}: {}", kernel, WorkOf(program_.kernels[kernel]).description));
    }
    OpenCluster(absl::StrJoin(lines, "\n"), "style=\"filled,rounded\"; fillcolor=\"#e3edf9\"");
    const Graph& function = *node.regions[0];
    Origins results = Ops(function, arguments, &call);
    for (size_t i = 0; i < results.size(); ++i) {
      if (function.results()[i].DefinedBy(Op::kParameter)) {
        Edge(results[i], Box("copy", kStored));
        results[i].box = next_id_ - 1;
      }
      results[i].is_in_memory = true;
    }
    Line("}}");
    return results;
  }

  void RegionClusters(const Node& node, int owner) {
    for (size_t i = 0; i < node.regions.size(); ++i) {
      const Graph& region = *node.regions[i];
      OpenCluster(node.op == Op::kCase ? fmt::format("branch {}", i)
                  : i == 0             ? "condition"
                                       : "body",
                  "style=dashed");
      const Origins results = Ops(region, Parameters(region), nullptr);
      const int end = Box("return", kTerminal);
      for (const Origin result : results) Edge(result, end);
      Line("}}");
      edges_ += fmt::format("n{} -> n{} [style=dashed];\n", end, owner);
    }
  }

  const Outline& outline_;
  const Program& program_;
  PrintOptions options_;
  std::string text_;
  std::string edges_;
  int next_id_ = 0;
};

}  // namespace

std::string PrintDot(const Outline& outline, const Program& program, const PrintOptions& options) {
  return DotPrinter(outline, program, options).Print();
}

}  // namespace jitc

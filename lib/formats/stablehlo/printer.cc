#include "formats/stablehlo/printer.h"

#include <iterator>
#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_join.h"
#include "fmt/ranges.h"

#include "formats/stablehlo/attribute_printer.h"
#include "formats/stablehlo/composites.h"
#include "formats/stablehlo/function_table.h"
#include "formats/stablehlo/op_attributes.h"
#include "formats/stablehlo/op_names.h"
#include "formats/stablehlo/syntax.h"

namespace jitc::stablehlo {
namespace {

std::string TypeList(ValueSpan values) {
  return absl::StrJoin(values, ", ", [](std::string* out, Value v) { *out += ToString(v.type()); });
}

Values ResultsOf(const Node& node) {
  Values results;
  for (int i = 0; i < node.result_count(); ++i) results.push_back(node.result(i));
  return results;
}

std::string ResultTypes(ValueSpan results) {
  return results.size() == 1 ? TypeList(results) : "(" + TypeList(results) + ")";
}

std::string Signature(ValueSpan operands, const Node& node) {
  return fmt::format("({}) -> {}", TypeList(operands), ResultTypes(ResultsOf(node)));
}

std::string Dictionary(const std::vector<std::string>& entries) {
  return entries.empty() ? "" : fmt::format(" {{{}}}", fmt::join(entries, ", "));
}

// The types as an op's custom syntax has them.
std::string CustomTypes(const Node& node) {
  if (node.op == Op::kIota) return ToString(node.type());
  if (node.info().dialect == "chlo") {
    return TypeList(node.operands) + " -> " + ToString(node.type());
  }
  const bool has_short_form =
      node.info().Has(kElementwise) && node.op != Op::kBitcastConvert && node.op != Op::kSelect;
  const auto like_result = [&](Value operand) { return operand.type() == node.type(); };
  if (has_short_form && std::ranges::all_of(node.operands, like_result)) {
    return ToString(node.type());
  }
  return Signature(node.operands, node);
}

// The "keyword = value" items of an op whose custom syntax is only its operands and those.
std::optional<std::vector<std::string>> KeywordItems(const Node& node, std::string_view name) {
  std::vector<std::string> items;
  for (Attr attr : node.info().attributes) {
    const AttrSpelling& spelling = SpellingOf(node.op, attr);
    if (spelling.encoding == Encoding::kResultType) continue;
    const auto* row = std::ranges::find_if(kKeywords, [&](const Keyword& keyword) {
      return keyword.op == name && keyword.attribute == spelling.name;
    });
    if (row == std::end(kKeywords)) return std::nullopt;
    items.push_back(fmt::format("{} = {}", row->keyword, KeywordValue(node, attr)));
  }
  if (!node.regions.empty() || node.op == Op::kOptimizationBarrier) return std::nullopt;
  return items;
}

// Prints one function. Values are numbered across its regions, since MLIR forbids shadowing.
class FunctionPrinter {
 public:
  FunctionPrinter(const PrintOptions& options, FunctionTable& functions, std::string& out)
      : options_(options), functions_(functions), out_(out) {}

  void Print(std::string_view visibility, std::string_view symbol, const Graph& graph,
             const std::map<int, int>& aliases = {}) {
    Write("  func.func {} {}({})", visibility, symbol, NameParameters(graph, aliases));
    if (!graph.results().empty()) Write(" -> {}", ResultTypes(graph.results()));
    Write(" {{");
    Body(graph, "return");
    Write("\n");
  }

 private:
  template <typename... Args>
  void Write(fmt::format_string<Args...> format, Args&&... args) {
    fmt::format_to(std::back_inserter(out_), format, std::forward<Args>(args)...);
  }

  void NewLine() { Write("\n{:{}}", "", 2 * depth_); }

  std::string Symbol(const GraphPtr& function) { return SymbolText(functions_.NameFor(function)); }

  std::string Names(ValueSpan values) const {
    return absl::StrJoin(values, ", ", [&](std::string* out, Value v) { *out += names_.at(v); });
  }

  std::string LocationText(const Location& location) const {
    if (!options_.locations || !location.known()) return {};
    return fmt::format(" loc({}:{}:{})", Quoted(location.file ? *location.file : ""), location.line,
                       location.column);
  }

  // Returns the parameters' declarations.
  std::string NameParameters(const Graph& graph, const std::map<int, int>& aliases = {}) {
    std::vector<std::string> declarations;
    for (int i = 0; i < graph.parameters().size(); ++i) {
      const Value parameter = graph.parameters()[i];
      const std::string& label = graph.parameter_name(i);
      names_[parameter] = fmt::format("%arg{}", next_argument_++);
      const std::string alias =
          aliases.contains(i) ? fmt::format(" {{tf.aliasing_output = {} : i32}}", aliases.at(i))
                              : "";
      declarations.push_back(fmt::format(
          "{}: {}{}{}", names_[parameter], ToString(parameter.type()), alias,
          options_.locations && !label.empty() ? fmt::format(" loc({})", Quoted(label))
                                               : LocationText(parameter.node->location)));
    }
    return absl::StrJoin(declarations, ", ");
  }

  // Writes "%3:2 = " and returns the results' names.
  std::vector<std::string> StartOp(int result_count) {
    NewLine();
    if (result_count == 0) return {};
    const std::string name = fmt::format("%{}", next_value_++);
    if (result_count == 1) {
      Write("{} = ", name);
      return {name};
    }
    Write("{}:{} = ", name, result_count);
    std::vector<std::string> names(result_count);
    for (int i = 0; i < result_count; ++i) names[i] = fmt::format("{}#{}", name, i);
    return names;
  }

  // Ends a region that was entered with ++depth_.
  void Return(std::string_view op, std::string_view names, ValueSpan results) {
    NewLine();
    Write("{}", op);
    if (!results.empty()) Write(" {} : {}", names, TypeList(results));
    --depth_;
    NewLine();
    Write("}}");
  }

  void Body(const Graph& graph, std::string_view return_op) {
    ++depth_;
    for (const Node& node : graph.nodes()) {
      if (node.op == Op::kParameter) continue;
      std::vector<std::string> names = StartOp(node.result_count());
      for (int i = 0; i < names.size(); ++i) names_[node.result(i)] = std::move(names[i]);
      Operation(node);
      Write("{}", LocationText(node.location));
    }
    Return(return_op, Names(graph.results()), graph.results());
  }

  void Operation(const Node& node) {
    const std::string name = QualifiedName(node.op);
    if (!CustomCallTarget(node.op).empty()) return CustomCall(node);
    if (node.info().dialect == "jitc") return Composite(node, name);
    switch (node.op) {
      case Op::kCall:
        if (node.attrs.Flag(Attr::kDerivative)) return SteeredCall(node);
        return Call(node.regions[0], node.operands, node);
      case Op::kCase:
      case Op::kIf:
        return Conditional(node, name);
      case Op::kCompare:
        return Write("{} {}, {}{} : {}", name, KeywordValue(node, Attr::kDirection),
                     Names(node.operands), node.attrs.Flag(Attr::kTotalOrder) ? ", TOTALORDER" : "",
                     Signature(node.operands, node));
      case Op::kConstant:
        return Constant(node.attrs.literal(), name);
      case Op::kCustomCall:
        return GenericForm(node, name);
      case Op::kSlice:
        return Slice(node, name);
      default:
        break;
    }
    std::optional<std::vector<std::string>> items = KeywordItems(node, name);
    if (!items) return GenericForm(node, name);
    if (!node.operands.empty()) items->insert(items->begin(), Names(node.operands));
    Write("{} {} : {}", name, fmt::join(*items, ", "), CustomTypes(node));
  }

  void Constant(const Literal& literal, std::string_view name) {
    const std::string resource = options_.name_resource ? options_.name_resource(literal) : "";
    if (resource.empty()) return Write("{} {}", name, LiteralText(literal));
    Write("{} dense_resource<{}> : {}", name, resource, ToString(literal.type()));
  }

  void GenericForm(const Node& node, std::string_view name) {
    Write("\"{}\"({})", name, Names(node.operands));
    for (int i = 0; i < node.regions.size(); ++i) {
      Write("{}", i == 0 ? " ({" : ", {");
      NewLine();
      Write("^bb0({}):", NameParameters(*node.regions[i]));
      Body(*node.regions[i], "stablehlo.return");
    }
    Write("{}{} : {}", node.regions.empty() ? "" : ")", Dictionary(AttributeEntries(node)),
          Signature(node.operands, node));
  }

  void Slice(const Node& node, std::string_view name) {
    std::vector<std::string> ranges;
    for (int i = 0; i < node.rank(); ++i) {
      const int64_t stride = node.attrs.Ints(Attr::kStrides)[i];
      ranges.push_back(fmt::format("{}:{}{}", node.attrs.Ints(Attr::kStarts)[i],
                                   node.attrs.Ints(Attr::kLimits)[i],
                                   stride == 1 ? "" : fmt::format(":{}", stride)));
    }
    Write("{} {} [{}] : {}", name, Names(node.operands), fmt::join(ranges, ", "),
          Signature(node.operands, node));
  }

  void Call(const GraphPtr& callee, ValueSpan arguments, const Node& node) {
    Write("func.call {}({}) : {}", Symbol(callee), Names(arguments), Signature(arguments, node));
  }

  void SteeredCall(const Node& node) {
    std::vector<std::string> attrs = AttributeEntries(node);
    if (node.regions.size() > 1) {
      attrs.push_back("rule = " + Quoted(functions_.NameFor(node.regions[1])));
    }
    Write("stablehlo.composite \"{}\" {} {{composite_attributes ={}, decomposition = {}}} : {}",
          kSteeredCall, Names(node.operands), Dictionary(attrs), Symbol(node.regions[0]),
          Signature(node.operands, node));
  }

  // StableHLO's branches take no arguments. Calls keep the arguments' order for the reader.
  void Conditional(const Node& node, std::string_view name) {
    const ValueSpan selector = ValueSpan(node.operands).first(1);
    Write("\"{}\"({})", name, Names(selector));
    for (int i = 0; i < node.regions.size(); ++i) {
      Write("{}", i == 0 ? " ({" : ", {");
      ++depth_;
      const std::vector<std::string> results = StartOp(node.result_count());
      Call(node.regions[i], ValueSpan(node.operands).subspan(1), node);
      Return("stablehlo.return", absl::StrJoin(results, ", "), ResultsOf(node));
    }
    Write(") : {}", Signature(selector, node));
  }

  void CustomCall(const Node& node) {
    std::vector<std::string> entries = AttributeEntries(node);
    entries.emplace_back("api_version = 2 : i32");
    for (const GraphPtr& region : node.regions) {
      entries.push_back(fmt::format("called_computations = [{}]", Symbol(region)));
    }
    Write("stablehlo.custom_call {}({}){} : {}", SymbolText(CustomCallTarget(node.op)),
          Names(node.operands), Dictionary(entries), Signature(node.operands, node));
  }

  void Composite(const Node& node, std::string_view name) {
    const absl::StatusOr<GraphPtr> decomposition = DecompositionOf(node);
    // An internal op, or one at the builder's size limits. No consumer will mistake it for another.
    if (!decomposition.ok()) return GenericForm(node, name);
    std::vector<std::string> entries;
    if (const std::string attrs = Dictionary(AttributeEntries(node)); !attrs.empty()) {
      entries.push_back("composite_attributes =" + attrs);
    }
    entries.push_back("decomposition = " + Symbol(*decomposition));
    Write("stablehlo.composite \"{}\" {}{} : {}", name, Names(node.operands), Dictionary(entries),
          Signature(node.operands, node));
  }

  const PrintOptions& options_;
  FunctionTable& functions_;
  std::string& out_;
  absl::flat_hash_map<Value, std::string> names_;
  int next_value_ = 0;
  int next_argument_ = 0;
  int depth_ = 1;
};

}  // namespace
}  // namespace jitc::stablehlo

namespace jitc {

std::string PrintStableHlo(const Graph& graph, const PrintOptions& options) {
  std::string text = "module {\n";
  stablehlo::FunctionTable functions;
  stablehlo::FunctionPrinter(options, functions, text)
      .Print("public", "@main", graph, options.aliases);
  while (const auto* function = functions.Next()) {
    stablehlo::FunctionPrinter(options, functions, text)
        .Print("private", stablehlo::SymbolText(function->name), *function->graph);
  }
  return text + "}\n";
}

}  // namespace jitc

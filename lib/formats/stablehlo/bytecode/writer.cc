#include "formats/stablehlo/bytecode/writer.h"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"

#include "formats/stablehlo/attribute_printer.h"
#include "formats/stablehlo/bytecode/encoder.h"
#include "formats/stablehlo/bytecode/vhlo.h"
#include "formats/stablehlo/composites.h"
#include "formats/stablehlo/function_table.h"
#include "formats/stablehlo/op_attributes.h"
#include "formats/stablehlo/op_names.h"

namespace jitc::stablehlo::bytecode {
namespace {

using Entries = Encoder::Entries;

// An op, ready to be written.
struct Operation {
  std::string_view stem;  // "gather"
  Index location;
  Entries attrs;  // Those that are no properties of the op go in its dictionary.
  Indices result_types;
  Indices operands;
  std::vector<Output> regions;
};

// The start of a region with one block, up to its first op.
Output RegionHeader(size_t value_count, size_t op_count, bool has_arguments) {
  return Output().Unsigned(1).Unsigned(value_count).WithFlag(op_count, has_arguments);
}

class ModuleWriter {
 public:
  ModuleWriter(ChloDecomposer decompose, const PrintOptions& options)
      : decompose_(decompose), options_(options) {}

  absl::StatusOr<std::string> Write(const Graph& graph) {
    Output functions;
    size_t count = 1;
    Function("public", "main", graph, AliasAttributes(graph), functions);
    for (; const auto* function = functions_.Next(); ++count) {
      Function("private", function->name, *function->graph, {}, functions);
    }
    JITC_RETURN_IF_ERROR(status_);

    Output ir = Output().WithFlag(1, /*has_arguments*/ false);
    ir.Unsigned(encoder_.OpName(Dialect::kBuiltin, "module")).Byte(kHasProperties | kHasRegions);
    // A module's two properties, its name and visibility, are absent.
    ir.Unsigned(Place({})).Unsigned(encoder_.Properties(Output().Unsigned(0).Unsigned(0)));
    ir.WithFlag(1, /*is_isolated*/ true);
    ir.AddSection(Section::kIr, RegionHeader(0, count, false).Append(functions.bytes()));
    return encoder_.Finish(ir);
  }

 private:
  Index Place(const Location& location) {
    return encoder_.Place(options_.locations ? location : Location());
  }

  template <typename TensorTypes>
  Indices Types(const TensorTypes& types) {
    Indices indices;
    for (const TensorType& type : types) indices.push_back(encoder_.Type(type));
    return indices;
  }

  Index List(DimSpan list, DType dtype = DType::kI64) {
    const TensorType type = {dtype, {std::ssize(list)}};
    if (dtype == DType::kI64) return encoder_.Elements(Literal::Copy(type, list.data()));
    return encoder_.Elements(Literal::Of(type, std::vector<uint8_t>(list.begin(), list.end())));
  }

  void AddAttribute(const Node& node, Attr attr, Entries& entries) {
    const AttrSpelling& spelling = SpellingOf(node.op, attr);
    const auto add = [&](Index value) { entries.emplace_back(spelling.name, value); };
    switch (spelling.encoding) {
      case Encoding::kInt32:
        return add(encoder_.Integer(DType::kI32, node.attrs.Int(attr)));
      case Encoding::kInt64:
        return add(encoder_.Integer(DType::kI64, node.attrs.Int(attr)));
      case Encoding::kBool:
        return add(encoder_.Bool(node.attrs.Flag(attr)));
      case Encoding::kEnum: {
        const auto [code, value] =
            EncodeEnumerator(spelling.enumeration.name, KeywordValue(node, attr));
        return add(encoder_.Enumerator(code, value));
      }
      case Encoding::kInts:
        if (attr == Attr::kComplexArrays && node.attrs.Ints(attr).empty()) return;
        return add(List(node.attrs.Ints(attr)));
      case Encoding::kBools:
        return add(List(node.attrs.Ints(attr), DType::kBool));
      case Encoding::kPairFirsts:
        return add(encoder_.Elements(PaddingPairs(node.attrs)));
      case Encoding::kLayout:
        return AddLayout(FieldsOfLayout(attr), node.attrs.Ints(attr), entries);
      case Encoding::kElements:
        return add(encoder_.Elements(node.attrs.literal()));
      case Encoding::kText:
        return add(encoder_.Text(node.attrs.Text(attr)));
      case Encoding::kPrecision: {
        if (!node.attrs.Flag(attr)) return;
        const auto [code, value] = EncodeEnumerator("precision", "HIGHEST");
        return add(encoder_.Array(Indices(2, encoder_.Enumerator(code, value))));
      }
      case Encoding::kPairSeconds:
      case Encoding::kResultType:
        return;
    }
  }

  void AddLayout(const LayoutFields& fields, DimSpan positions, Entries& entries) {
    entries.emplace_back(fields[0], encoder_.Integer(DType::kI64, positions[0]));
    entries.emplace_back(fields[1], encoder_.Integer(DType::kI64, positions[1]));
    entries.emplace_back(fields[2], List(positions.subspan(2)));
  }

  Entries AttributesOf(const Node& node) {
    Entries entries;
    for (const Attr attr : node.info().attributes) AddAttribute(node, attr, entries);
    if (node.op == Op::kMap) {
      Dims all(node.rank());
      std::iota(all.begin(), all.end(), 0);
      entries.emplace_back("dimensions", List(all));
    }
    return entries;
  }

  Index ApiVersion(uint64_t version) {
    return encoder_.Enumerator(static_cast<uint64_t>(VhloAttr::kApiVersion), version);
  }

  // VHLO has no optional properties. These values say what leaving one out says in text.
  Index Default(std::string_view property) {
    if (property == "is_stable") return encoder_.Bool(true);
    if (property == "api_version") return ApiVersion(1);
    if (property == "indices_are_sorted") return encoder_.Bool(false);
    if (property == "backend_config") return encoder_.Text("");
    if (property.starts_with("known_")) return List({});
    return encoder_.Array({});
  }

  void Write(Operation op, Output& out) {
    const std::string name = WrittenVhloName(op.stem);
    const auto [known, is_new] = properties_.try_emplace(name);
    if (is_new) {
      known->second =
          DescribeOp("vhlo", name).value_or(StoredOp()).properties.value_or(known->second);
    }
    Output properties;
    for (const Property& property : known->second) {
      const auto given = std::ranges::find(op.attrs, property.name, &Entries::value_type::first);
      properties.Unsigned(given == op.attrs.end() ? Default(property.name) : given->second);
      if (given != op.attrs.end()) op.attrs.erase(given);
    }
    const auto part = [](const auto& list, OpPart flag) { return list.empty() ? 0 : flag; };
    out.Unsigned(encoder_.OpName(Dialect::kVhlo, name));
    out.Byte(part(op.attrs, kHasAttributes) | part(known->second, kHasProperties) |
             part(op.result_types, kHasResults) | part(op.operands, kHasOperands) |
             part(op.regions, kHasRegions));
    out.Unsigned(op.location);
    if (!op.attrs.empty()) out.Unsigned(encoder_.OpAttributes(op.attrs));
    if (!known->second.empty()) out.Unsigned(encoder_.Properties(properties));
    if (!op.result_types.empty()) out.List(op.result_types);
    if (!op.operands.empty()) out.List(op.operands);
    if (op.regions.empty()) return;
    const bool is_isolated = op.stem == "func";
    out.WithFlag(op.regions.size(), is_isolated);
    for (const Output& region : op.regions) {
      is_isolated ? out.AddSection(Section::kIr, region) : out.Append(region.bytes());
    }
  }

  // A dictionary for each parameter, or none at all.
  Indices AliasAttributes(const Graph& graph) {
    if (options_.aliases.empty()) return {};
    Indices dictionaries(graph.parameters().size(), encoder_.Dictionary({}));
    for (const auto [parameter, result] : options_.aliases) {
      dictionaries[parameter] =
          encoder_.Dictionary({{"tf.aliasing_output", encoder_.Integer(DType::kI32, result)}});
    }
    return dictionaries;
  }

  void Function(std::string_view visibility, std::string_view name, const Graph& graph,
                const Indices& parameter_attributes, Output& out) {
    const Indices inputs = Types(graph.parameter_types());
    const Index type = encoder_.FunctionType(inputs, Types(graph.result_types()));
    Write({.stem = "func",
           .location = Place({}),
           .attrs = {{"function_type", encoder_.TypeAttribute(type)},
                     {"sym_name", encoder_.Text(name)},
                     {"sym_visibility", encoder_.Text(visibility)},
                     {"arg_attrs", encoder_.Array(parameter_attributes)}},
           .regions = {Region(graph, 0)}},
          out);
  }

  void Parameters(const Graph& graph, Output& out) {
    out.Unsigned(graph.parameters().size());
    for (int i = 0; i < graph.parameters().size(); ++i) {
      const Value parameter = graph.parameters()[i];
      const std::string& name = graph.parameter_name(i);
      out.WithFlag(encoder_.Type(parameter.type()), options_.locations);
      if (!options_.locations) continue;
      const Index place = Place(parameter.node->location);
      out.Unsigned(name.empty() ? place : encoder_.NamedPlace(name, place));
    }
    out.Byte(0);  // No use-list orders.
  }

  // The region's values are numbered from `first`, and those of regions within it after them all.
  Output Region(const Graph& graph, Index first) {
    const size_t parameter_count = graph.parameters().size();
    Output out = RegionHeader(graph.value_count(), graph.nodes().size() - parameter_count + 1,
                              parameter_count > 0);
    if (parameter_count > 0) Parameters(graph, out);
    Indices numbers(graph.value_count());
    const auto numbers_of = [&](ValueSpan values) {
      Indices list;
      for (const Value value : values) list.push_back(numbers[value.id()]);
      return list;
    };
    Index next = first;
    for (const Value parameter : graph.parameters()) numbers[parameter.id()] = next++;
    for (const Node& node : graph.nodes()) {
      if (node.op == Op::kParameter) continue;
      Write(Translate(node, numbers_of(node.operands), first + graph.value_count()), out);
      for (int i = 0; i < node.result_count(); ++i) numbers[node.result(i).id()] = next++;
    }
    Write({.stem = "return", .location = Place({}), .operands = numbers_of(graph.results())}, out);
    return out;
  }

  Operation Translate(const Node& node, Indices operands, Index first_inner) {
    Operation op = {Name(node.op), Place(node.location), AttributesOf(node), Types(node.types),
                    std::move(operands)};
    if (node.attrs.Flag(Attr::kDerivative)) {
      if (node.regions.size() > 1) op.attrs.emplace_back("rule", Symbol(node.regions[1]));
      WrapInComposite(op, kSteeredCall, node.regions[0], 0);
    } else if (node.op == Op::kCall) {
      op.attrs = {{"callee", Symbol(node.regions[0])}};
    } else if (node.op == Op::kCustomCall) {
      op.attrs.emplace_back("has_side_effect", encoder_.Bool(false));
    } else if (!CustomCallTarget(node.op).empty()) {
      MakeCustomCall(node, op);
    } else if (node.info().dialect != "stablehlo") {
      MakeComposite(node, op);
    } else if (node.op == Op::kCase || node.op == Op::kIf) {
      for (const GraphPtr& branch : node.regions)
        op.regions.push_back(Branch(op, branch, first_inner));
      op.operands.resize(1);
    } else {
      for (const GraphPtr& region : node.regions)
        op.regions.push_back(Region(*region, first_inner));
    }
    return op;
  }

  Index Symbol(const GraphPtr& function) { return encoder_.Text(functions_.NameFor(function)); }

  // StableHLO's branches take no arguments, so each calls a function with them.
  Output Branch(const Operation& choice, const GraphPtr& branch, Index first) {
    Indices results(choice.result_types.size());
    std::iota(results.begin(), results.end(), first);
    Output out = RegionHeader(results.size(), 2, /*has_arguments=*/false);
    const Indices arguments(choice.operands.begin() + 1, choice.operands.end());
    Write({"call", choice.location, {{"callee", Symbol(branch)}}, choice.result_types, arguments},
          out);
    Write({.stem = "return", .location = choice.location, .operands = results}, out);
    return out;
  }

  void MakeCustomCall(const Node& node, Operation& op) {
    Indices computations;
    for (const GraphPtr& region : node.regions) computations.push_back(Symbol(region));
    op.stem = "custom_call";
    op.attrs.insert(op.attrs.end(),
                    {{"api_version", ApiVersion(2)},
                     {"call_target_name", encoder_.Text(CustomCallTarget(node.op))},
                     {"called_computations", encoder_.Array(computations)},
                     {"has_side_effect", encoder_.Bool(node.op == Op::kShapeAssertion)}});
  }

  void MakeComposite(const Node& node, Operation& op) {
    const bool is_chlo = node.info().dialect == "chlo";
    const absl::StatusOr<GraphPtr> decomposition =
        is_chlo ? decompose_(node) : DecompositionOf(node);
    status_.Update(WithLocation(decomposition.status(), node.location));
    if (!decomposition.ok()) return;
    // XLA takes a CHLO composite for the op itself only at version 1.
    WrapInComposite(op, QualifiedName(node.op), *decomposition, is_chlo ? 1 : 0);
  }

  void WrapInComposite(Operation& op, std::string_view name, const GraphPtr& decomposition,
                       int version) {
    op.stem = "composite";
    op.attrs = {{"composite_attributes", encoder_.Dictionary(op.attrs)},
                {"decomposition", Symbol(decomposition)},
                {"name", encoder_.Text(name)},
                {"version", encoder_.Integer(DType::kI32, version)}};
  }

  ChloDecomposer decompose_;
  PrintOptions options_;
  Encoder encoder_;
  FunctionTable functions_;
  absl::flat_hash_map<std::string, Properties> properties_;  // By op name.
  absl::Status status_;
};

}  // namespace
}  // namespace jitc::stablehlo::bytecode

namespace jitc {

absl::StatusOr<std::string> WriteStableHloBytecode(const Graph& graph, ChloDecomposer decompose,
                                                   const PrintOptions& options) {
  return stablehlo::bytecode::ModuleWriter(decompose, options).Write(graph);
}

}  // namespace jitc

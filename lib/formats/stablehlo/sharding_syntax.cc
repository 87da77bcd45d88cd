// The text syntax of meshes and shardings, in Shardy's dialect and in StableHLO's.
#include <utility>
#include <vector>

#include "formats/stablehlo/attribute_parser.h"
#include "formats/stablehlo/sharding_attributes.h"

namespace jitc::stablehlo {
namespace {

using namespace sharding;

MlirAttr Record(MlirModule& module, std::vector<NamedAttr> fields) {
  return {module.Keep(std::move(fields))};
}

// (2)4
NamedAttr SubAxis(Scanner& scanner) {
  scanner.Expect("(");
  const int64_t pre_size = scanner.Digits();
  scanner.Expect(")");
  return {kSubAxis, {Dims{pre_size, scanner.Digits()}}};
}

// "x" or "x":(2)4
MlirAttr AxisReference(Scanner& scanner, MlirModule& module) {
  std::vector<NamedAttr> fields = {{kName, {scanner.String()}}};
  if (scanner.Consume(":")) fields.push_back(SubAxis(scanner));
  return Record(module, std::move(fields));
}

// {"x", "y", ?}p1
MlirAttr Dimension(Scanner& scanner, MlirModule& module) {
  std::vector<MlirAttr> axes;
  int64_t is_open = 0;
  scanner.Expect("{");
  scanner.ListUntil("}", [&] {
    if (scanner.Peek() != '?') return axes.push_back(AxisReference(scanner, module));
    is_open = scanner.Consume("?");
  });
  if (scanner.AtIdentifier()) scanner.Identifier();  // Priorities only steer propagation.
  return Record(module, {{kAxes, {module.Keep(std::move(axes))}}, {kIsOpen, {is_open}}});
}

}  // namespace

MlirAttr AttributeParser::BracketedList(std::string_view open, std::string_view close,
                                        absl::FunctionRef<MlirAttr()> item) {
  std::vector<MlirAttr> items;
  scanner_.Expect(open);
  scanner_.Nested([&] { scanner_.ListUntil(close, [&] { items.push_back(item()); }); });
  return {module_.Keep(std::move(items))};
}

MlirAttr AttributeParser::ShardingAttribute(std::string_view name) {
  if (name == "#sdy.mesh") return Mesh();
  if (name == "#sdy.sharding") return Sharding();
  if (name == "#stablehlo.mesh") return StableHloMesh();
  if (name == "#stablehlo.mesh_axis" || name == "#stablehlo.replica_group_mesh_axes") {
    return Fields();
  }
  if (name == "#stablehlo.axis_ref") return StableHloAxisReference();
  if (name != "#sdy.sharding_per_value" &&
      !(name == "#sdy" && scanner_.LookingAt("<manual_axes"))) {
    scanner_.SkipBrackets();
    return {};
  }
  scanner_.Expect("<");
  MlirAttr list = scanner_.ConsumeKeyword("manual_axes") ? ManualAxes() : Shardings();
  scanner_.Expect(">");
  return list;
}

MlirAttr AttributeParser::Mesh() {
  scanner_.Expect("<");
  const auto axis = [&] {
    const std::string_view name = scanner_.String();
    scanner_.Expect("=");
    return Record(module_, {{kName, {name}}, {kSize, {scanner_.Digits()}}});
  };
  std::vector<NamedAttr> fields = {{kAxes, BracketedList("[", "]", axis)}};
  scanner_.Consume(",");
  EntriesUntil(">", fields);
  return Record(module_, std::move(fields));
}

MlirAttr AttributeParser::Sharding() {
  scanner_.Expect("<");
  std::vector<NamedAttr> fields = {
      {kMesh, scanner_.ConsumeKeyword("mesh") ? Mesh() : MlirAttr{scanner_.Symbol()}}};
  scanner_.Expect(",");
  fields.push_back(
      {kDimensions, BracketedList("[", "]", [&] { return Dimension(scanner_, module_); })});
  while (scanner_.Consume(",")) {  // replicated={"y"}, unreduced=max{"z"}
    const std::string_view name = scanner_.Identifier();
    scanner_.Expect("=");
    if (scanner_.AtIdentifier()) scanner_.Identifier();
    fields.push_back(
        {name, BracketedList("{", "}", [&] { return AxisReference(scanner_, module_); })});
  }
  scanner_.Expect(">");
  return Record(module_, std::move(fields));
}

MlirAttr AttributeParser::Shardings() {
  return BracketedList("[", "]", [&] { return Sharding(); });
}

MlirAttr AttributeParser::ManualAxes() {
  return BracketedList("{", "}", [&] { return MlirAttr{scanner_.String()}; });
}

// <axes=[<name = "x", size = 2>], device_ids=dense<[1, 0]> : tensor<2xi64>>
MlirAttr AttributeParser::StableHloMesh() {
  scanner_.Expect("<");
  scanner_.ExpectKeyword("axes");
  scanner_.Expect("=");
  const auto axis = [&] { return scanner_.Peek() == '<' ? Fields() : Value(); };
  std::vector<NamedAttr> fields = {{kAxes, BracketedList("[", "]", axis)}};
  scanner_.Consume(",");
  EntriesUntil(">", fields);
  return Record(module_, std::move(fields));
}

// <name = "x", sub_axis_info = (2)4>
MlirAttr AttributeParser::StableHloAxisReference() {
  std::vector<NamedAttr> fields;
  scanner_.Expect("<");
  scanner_.ListUntil(">", [&] {
    const std::string_view field = scanner_.Identifier();
    scanner_.Expect("=");
    fields.push_back(field == kSubAxis ? SubAxis(scanner_) : NamedAttr{field, {scanner_.String()}});
  });
  return Record(module_, std::move(fields));
}

}  // namespace jitc::stablehlo

// The ops' own syntaxes. Each leaves the op as its generic form would.
#include <algorithm>
#include <utility>

#include "formats/stablehlo/op_names.h"
#include "formats/stablehlo/op_parser.h"
#include "formats/stablehlo/syntax.h"

namespace jitc::stablehlo {
namespace {

std::string_view AttributeOfKeyword(std::string_view op, std::string_view keyword) {
  for (const Keyword& row : kKeywords) {
    if (row.op == op && row.keyword == keyword) return row.attribute;
  }
  return keyword;
}

std::string_view AttributeOfWindowKeyword(Scanner& scanner) {
  if (scanner.ConsumeKeyword("stride")) return "window_strides";
  if (scanner.ConsumeKeyword("pad")) return "padding";
  if (scanner.ConsumeKeyword("lhs_dilate")) return "lhs_dilation";
  if (scanner.ConsumeKeyword("rhs_dilate")) return "rhs_dilation";
  if (scanner.ConsumeKeyword("reverse")) return "window_reversal";
  scanner.FailExpecting("stride, pad, lhs_dilate, rhs_dilate or reverse");
  return {};
}

// e5m10
void ParseFloatFormat(Scanner& scanner, MlirOp& op) {
  scanner.Expect("e");
  op.attrs.push_back({"exponent_bits", {scanner.Digits()}});
  scanner.Expect("m");
  op.attrs.push_back({"mantissa_bits", {scanner.Digits()}});
}

int64_t ParseSigned(Scanner& scanner) {
  return scanner.Consume("-") ? -scanner.Digits() : scanner.Digits();
}

// name=value name=value
void SkipSettings(Scanner& scanner, AttributeParser& attributes) {
  while (scanner.AtIdentifier()) {
    scanner.Identifier();
    scanner.Expect("=");
    attributes.UntypedValue();
  }
}

// The operand types that the short form `: a, b` implies; the last is the result's type.
MlirTypes ImpliedOperandTypes(MlirModule& module, const MlirOp& op, const MlirTypes& listed) {
  const MlirType* result = listed.back();
  if (op.name == "stablehlo.tuple") return result->elements;
  if (op.name == "stablehlo.select" && listed.size() == 2) return {listed[0], result, result};
  if (listed.size() > 1) return listed;
  if (op.name == "stablehlo.complex" && result->kind == MlirType::kTensor) {
    result = module.Tensor({RealType(result->tensor.dtype), result->tensor.dims});
  }
  return MlirTypes(op.operands.size(), result);
}

}  // namespace

MlirTypes OpParser::CustomForm(MlirOp& op) {
  if (op.name == "call") op.name = "func.call";
  if (op.name == "return") op.name = "func.return";
  Form& form = forms_[op.name];
  if (form == nullptr) form = FormOf(op);
  return (this->*form)(op);
}

OpParser::Form OpParser::FormOf(const MlirOp& op) {
  static constexpr std::pair<std::string_view, Form> kForms[] = {
      {"arith.constant", &OpParser::ArithConstant},
      {"chlo.constant", &OpParser::Constant},
      {"chlo.scan", &OpParser::Scan},
      {"func.call", &OpParser::Call},
      {"func.return", &OpParser::Return},
      {"sdy.constant", &OpParser::Constant},
      {"sdy.manual_computation", &OpParser::ManualComputation},
      {"sdy.named_computation", &OpParser::NamedComputation},
      {"sdy.return", &OpParser::Return},
      {"shape.assuming", &OpParser::Assuming},
      {"shape.assuming_yield", &OpParser::Return},
      {"stablehlo.composite", &OpParser::Composite},
      {"stablehlo.constant", &OpParser::Constant},
      {"stablehlo.convolution", &OpParser::Convolution},
      {"stablehlo.custom_call", &OpParser::Call},
      {"stablehlo.get_tuple_element", &OpParser::GetTupleElement},
      {"stablehlo.optimization_barrier", &OpParser::Pairwise},
      {"stablehlo.reduce", &OpParser::Reduce},
      {"stablehlo.return", &OpParser::Return},
      {"stablehlo.slice", &OpParser::Slice},
      {"stablehlo.while", &OpParser::While},
  };
  for (const auto& [name, form] : kForms) {
    if (name == op.name) return form;
  }
  // There is no telling where an unknown op's own syntax ends.
  if (const auto known = Identify(op); !known.ok()) scanner_.FailAt(op.position, known.status());
  const std::string_view dialect = op.name.substr(0, op.name.find('.'));
  if (dialect == "sdy") return &OpParser::Sharding;
  return dialect.ends_with("hlo") ? &OpParser::PlainForm : &OpParser::UpstreamForm;
}

// %a, %b, keyword = value {attrs} : types
MlirTypes OpParser::PlainForm(MlirOp& op) {
  const bool parenthesised = scanner_.Consume("(");
  OperandsAndKeywords(op);
  if (parenthesised) scanner_.Expect(")");
  return AttributesAndTypes(op);
}

void OpParser::OperandsAndKeywords(MlirOp& op) {
  if (scanner_.Peek() != '%' && !scanner_.AtIdentifier()) return;
  do {
    if (scanner_.Peek() == '%') {
      op.operands.push_back(Operand());
      continue;
    }
    const std::string_view word = scanner_.Identifier();
    if (op.name == "stablehlo.compare") {  // LT, %a, %b, FLOAT
      op.attrs.push_back({op.operands.empty() ? "comparison_direction" : "compare_type", {word}});
    } else {
      scanner_.Expect("=");
      KeywordAttribute(op, word);
    }
  } while (scanner_.Consume(","));
}

void OpParser::KeywordAttribute(MlirOp& op, std::string_view keyword) {
  const auto add_pair = [&](std::string_view lhs, std::string_view rhs) {  // [0] x [1]
    op.attrs.push_back({lhs, attributes_.UntypedValue()});
    scanner_.Expect("x");
    op.attrs.push_back({rhs, attributes_.UntypedValue()});
  };
  if (keyword == "batching_dims") {
    add_pair("lhs_batching_dimensions", "rhs_batching_dimensions");
  } else if (keyword == "contracting_dims") {
    add_pair("lhs_contracting_dimensions", "rhs_contracting_dimensions");
  } else if (keyword == "precision") {
    op.attrs.push_back({"precision_config", attributes_.UntypedValue()});
  } else if (scanner_.Peek() == '<') {
    op.attrs.push_back({keyword, attributes_.Fields()});
  } else if (keyword == "format") {
    ParseFloatFormat(scanner_, op);
  } else {
    op.attrs.push_back({AttributeOfKeyword(op.name, keyword), attributes_.UntypedValue()});
  }
}

MlirTypes OpParser::AttributesAndTypes(MlirOp& op) {
  attributes_.OptionalDictionary(op.attrs);
  scanner_.Expect(":");
  FunctionType type;
  if (scanner_.Peek() == '(') {
    type = types_.Signature();
  } else if (MlirTypes listed = types_.TypeList(); scanner_.Consume("->")) {
    type = {std::move(listed), types_.ResultTypes()};
  } else {
    type = {ImpliedOperandTypes(module_, op, listed), {listed.back()}};
  }
  CheckOperandTypes(op, type.inputs);
  return std::move(type.results);
}

// @callee(%a, %b) {attrs} : signature
MlirTypes OpParser::Call(MlirOp& op) {
  op.attrs.push_back({op.name == "func.call" ? "callee" : "call_target_name", {scanner_.Symbol()}});
  OperandsInParentheses(op);
  attributes_.OptionalDictionary(op.attrs);
  return Signature(op);
}

// "name" %a, %b (regions) {attrs} : signature
MlirTypes OpParser::Composite(MlirOp& op) {
  op.attrs.push_back({"name", {scanner_.String()}});
  OperandsAndKeywords(op);
  if (scanner_.Consume("(")) scanner_.ListUntil(")", [&] { op.regions.push_back(Region()); });
  return AttributesAndTypes(op);
}

// {attrs} dense<1.0> : type
MlirTypes OpParser::Constant(MlirOp& op) {
  if (scanner_.Peek() == '(') {  // () <{value = ...}> : signature
    return GenericForm(op);
  }
  attributes_.OptionalDictionary(op.attrs);
  const MlirType* type = nullptr;
  op.attrs.push_back({"value", attributes_.Elements(type)});
  return {type};
}

// (%x, %w) dim_numbers = layouts, window = {stride = [1], ...} {attrs} : signature
MlirTypes OpParser::Convolution(MlirOp& op) {
  OperandsInParentheses(op);
  scanner_.ExpectKeyword("dim_numbers");
  scanner_.Expect("=");
  attributes_.ConvolutionLayouts(op.attrs);
  scanner_.Expect(",");
  scanner_.ExpectKeyword("window");
  scanner_.Expect("=");
  scanner_.Expect("{");
  scanner_.ListUntil("}", [&] {
    const std::string_view name = AttributeOfWindowKeyword(scanner_);
    scanner_.Expect("=");
    op.attrs.push_back({name, attributes_.UntypedValue()});
  });
  return AttributesAndTypes(op);
}

// %tuple[0] : signature
MlirTypes OpParser::GetTupleElement(MlirOp& op) {
  op.operands.push_back(Operand());
  scanner_.Expect("[");
  op.attrs.push_back({"index", {scanner_.Digits()}});
  scanner_.Expect("]");
  return AttributesAndTypes(op);
}

// <"name">, and then as a manual computation
MlirTypes OpParser::NamedComputation(MlirOp& op) {
  scanner_.SkipBrackets();
  return ManualComputation(op);
}

// (%a, %b) [in_shardings=[...]] [out_shardings=[...]] [manual_axes={...}] (arguments) { ops }
// {attrs} : signature
MlirTypes OpParser::ManualComputation(MlirOp& op) {
  OperandsInParentheses(op);
  while (scanner_.AtIdentifier()) {
    const std::string_view name = scanner_.Identifier();
    scanner_.Expect("=");
    op.attrs.push_back(
        {name, name == "manual_axes" ? attributes_.ManualAxes() : attributes_.Shardings()});
  }
  std::vector<BlockArgument> arguments;
  scanner_.Expect("(");
  scanner_.ListUntil(")", [&] { arguments.push_back(Argument()); });
  op.regions.push_back(Region(std::move(arguments)));
  return AttributesAndTypes(op);
}

// {attrs} %a, %b : a's type, b's type
MlirTypes OpParser::Pairwise(MlirOp& op) {
  attributes_.OptionalDictionary(op.attrs);
  if (scanner_.Peek() != '%') {
    scanner_.Consume("()");
    return {};
  }
  OperandsAndKeywords(op);
  attributes_.OptionalDictionary(op.attrs);
  scanner_.Expect(":");
  MlirTypes types = types_.TypeList();
  CheckOperandTypes(op, types);
  return types;
}

MlirTypes OpParser::Return(MlirOp& op) {
  Pairwise(op);
  return {};
}

// (%x init: %i), ... [applies op] across dimensions = [0] {attrs} : signature [reducer ...]
MlirTypes OpParser::Reduce(MlirOp& op) {
  ValueIds inits;
  do {
    scanner_.Expect("(");
    op.operands.push_back(Operand());
    scanner_.ExpectKeyword("init");
    scanner_.Expect(":");
    inits.push_back(Operand());
    scanner_.Expect(")");
  } while (scanner_.Consume(","));
  op.operands.insert(op.operands.end(), inits.begin(), inits.end());

  const std::string_view applied =
      scanner_.ConsumeKeyword("applies") ? WithoutMhlo(scanner_.Identifier(), module_) : "";
  scanner_.ExpectKeyword("across");
  scanner_.ExpectKeyword("dimensions");
  scanner_.Expect("=");
  KeywordAttribute(op, "dimensions");
  MlirTypes results = AttributesAndTypes(op);
  if (!scanner_.ok()) return {};
  if (applied.empty()) {
    op.regions.push_back(ReducerRegion());
  } else {
    op.attrs.push_back({kAppliedOp, {applied}});
  }
  return results;
}

// reducer(%accumulator: type, %element: type) ... { ops }
MlirRegion OpParser::ReducerRegion() {
  std::vector<BlockArgument> arguments;
  std::vector<BlockArgument> elements;
  scanner_.ExpectKeyword("reducer");
  while (scanner_.Consume("(")) {
    arguments.push_back(Argument());
    scanner_.Expect(",");
    elements.push_back(Argument());
    scanner_.Expect(")");
  }
  arguments.insert(arguments.end(), elements.begin(), elements.end());
  return Region(std::move(arguments));
}

// (%inputs) inits (%inits) dimension=0 [attributes {attrs}] { ops } : signature
MlirTypes OpParser::Scan(MlirOp& op) {
  OperandsInParentheses(op);
  const int64_t input_count = op.operands.size();
  scanner_.ExpectKeyword("inits");
  OperandsInParentheses(op);
  op.attrs.push_back(
      {"operandSegmentSizes", {Dims{input_count, std::ssize(op.operands) - input_count}}});
  scanner_.ExpectKeyword("dimension");
  scanner_.Expect("=");
  KeywordAttribute(op, "dimension");
  if (scanner_.ConsumeKeyword("attributes")) attributes_.OptionalDictionary(op.attrs);
  op.regions.push_back(Region());
  return Signature(op);
}

// %x [<@mesh, [...]>] [name=value] {attrs} : type
MlirTypes OpParser::Sharding(MlirOp& op) {
  op.operands.push_back(Operand());
  if (scanner_.Peek() == '<') op.attrs.push_back({"sharding", attributes_.Sharding()});
  SkipSettings(scanner_, attributes_);
  MlirTypes results = AttributesAndTypes(op);
  return op.name == "sdy.sharding_group" ? MlirTypes() : results;
}

// %x [0:4, 1:9:2] : signature
MlirTypes OpParser::Slice(MlirOp& op) {
  op.operands.push_back(Operand());
  Dims starts, limits, strides;
  scanner_.Expect("[");
  scanner_.ListUntil("]", [&] {
    starts.push_back(ParseSigned(scanner_));
    scanner_.Expect(":");
    limits.push_back(ParseSigned(scanner_));
    strides.push_back(scanner_.Consume(":") ? ParseSigned(scanner_) : 1);
  });
  op.attrs = {{"start_indices", {starts}}, {"limit_indices", {limits}}, {"strides", {strides}}};
  return AttributesAndTypes(op);
}

// (%state = %initial, ...) : types [attributes {attrs}] cond { ops } do { ops }
MlirTypes OpParser::While(MlirOp& op) {
  std::vector<BlockArgument> state;
  scanner_.Expect("(");
  scanner_.ListUntil(")", [&] {
    const Position position = scanner_.position();
    state.push_back({.value_name = scanner_.Name('%'), .source = {position}});
    scanner_.Expect("=");
    op.operands.push_back(Operand());
  });
  MlirTypes types = scanner_.Consume(":") ? types_.TypeList() : MlirTypes();
  CheckOperandTypes(op, types);
  if (!scanner_.ok()) return {};
  for (int i = 0; i < types.size(); ++i) state[i].type = types[i];

  if (scanner_.ConsumeKeyword("attributes")) attributes_.OptionalDictionary(op.attrs);
  for (std::string_view keyword : {"cond", "do"}) {
    scanner_.ExpectKeyword(keyword);
    op.regions.push_back(Region(state));
  }
  return types;
}

}  // namespace jitc::stablehlo

#include "formats/stablehlo/op_parser.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "formats/stablehlo/op_names.h"
#include "formats/stablehlo/syntax.h"
#include "support/memory_reserve.h"

namespace jitc::stablehlo {
namespace {

// Lists the fields of the attribute `name` among the op's own. False if there is no such attribute.
bool Flatten(MlirOp& op, std::string_view name) {
  const auto* found = FindAs<AttrDictionary>(op.attrs, name);
  if (found == nullptr) return false;
  const AttrDictionary fields = *found;
  op.attrs.insert(op.attrs.end(), fields.begin(), fields.end());
  return true;
}

void FlattenDimensionNumbers(Scanner& scanner, MlirOp& op) {
  const DimensionNumbers* numbers = DimensionNumbersOf(op.name);
  if (numbers != nullptr && !Flatten(op, numbers->attribute)) {
    scanner.FailAt(op.position, InvalidArgument("{} needs the attribute {} = {}<...>", op.name,
                                                numbers->attribute, numbers->type));
  }
  if (op.name == "chlo.ragged_dot") Flatten(op, "dot_dimension_numbers");  // MHLO nests them.
}

}  // namespace

ValueId OpParser::NewValues(const MlirTypes& types) {
  const auto first = static_cast<ValueId>(value_types_.size());
  for (const MlirType* type : types) value_types_.push_back(type);
  return first;
}

void OpParser::Bind(std::string_view name, NamedValues values, Position position) {
  if (!visible_.emplace(name, values).second) {
    scanner_.FailAt(position, InvalidArgument("{} is defined twice", name));
  }
  binding_order_.push_back(name);
}

ValueId OpParser::Operand() {
  const size_t start = scanner_.offset();
  const std::string_view name = scanner_.Name('%');
  const int64_t index = scanner_.Consume("#") ? scanner_.Digits() : 0;
  const auto found = visible_.find(name);
  if (found == visible_.end()) {
    scanner_.FailAt(start, InvalidArgument("{} is not defined here", name));
  } else if (index >= found->second.count) {
    scanner_.FailAt(start, InvalidArgument("{} has no result #{}", name, index));
  }
  return scanner_.ok() ? found->second.first + static_cast<ValueId>(index) : 0;
}

void OpParser::OperandsInParentheses(MlirOp& op) {
  scanner_.Expect("(");
  scanner_.ListUntil(")", [&] { op.operands.push_back(Operand()); });
}

void OpParser::CheckOperandTypes(const MlirOp& op, const MlirTypes& declared) {
  if (declared.size() != op.operands.size()) {
    scanner_.FailAt(op.position, InvalidArgument("{} has {} operands but {} operand types", op.name,
                                                 op.operands.size(), declared.size()));
  }
  for (int i = 0; scanner_.ok() && i < declared.size(); ++i) {
    const MlirType* actual = value_types_[op.operands[i]];
    if (actual == declared[i]) continue;
    scanner_.FailAt(op.position,
                    InvalidArgument("operand {} of {} is {}, but is declared as {}", i, op.name,
                                    ToString(*actual), ToString(*declared[i])));
  }
}

MlirTypes OpParser::Signature(const MlirOp& op) {
  scanner_.Expect(":");
  FunctionType type = types_.Signature();
  CheckOperandTypes(op, type.inputs);
  return std::move(type.results);
}

BlockArgument OpParser::Argument() {
  BlockArgument argument;
  argument.source.position = scanner_.position();
  argument.value_name = scanner_.Name('%');
  scanner_.Expect(":");
  argument.type = types_.Type();
  if (scanner_.Peek() == '{') {
    std::vector<NamedAttr> attrs;
    attributes_.OptionalDictionary(attrs);
    argument.attrs = module_.Keep(std::move(attrs));
  }
  argument.source.name = attributes_.OptionalLocation();
  return argument;
}

MlirRegion OpParser::Region(std::vector<BlockArgument> arguments) {
  MlirRegion region{.position = scanner_.position(), .first_value = NewValues({})};
  scanner_.Expect("{");
  if (arguments.empty() && scanner_.Peek() == '^') {
    scanner_.Name('^');
    if (scanner_.Consume("(")) scanner_.ListUntil(")", [&] { arguments.push_back(Argument()); });
    scanner_.Expect(":");
  }
  const size_t outer_bindings = binding_order_.size();
  for (const BlockArgument& argument : arguments) {
    Bind(argument.value_name, {NewValues({argument.type}), 1}, argument.source.position);
    region.arguments.push_back(argument.source);
  }
  scanner_.Nested([&] {
    while (scanner_.ok() && !scanner_.Consume("}")) region.ops.push_back(Operation());
  });
  if (outer_bindings == 0) {
    visible_.clear();
    binding_order_.clear();
  }
  for (; binding_order_.size() > outer_bindings; binding_order_.pop_back()) {
    visible_.erase(binding_order_.back());
  }
  return region;
}

MlirTypes OpParser::GenericForm(MlirOp& op) {
  OperandsInParentheses(op);
  if (scanner_.Consume("<")) {
    attributes_.OptionalDictionary(op.attrs);
    scanner_.Expect(">");
  }
  if (scanner_.Consume("(")) scanner_.ListUntil(")", [&] { op.regions.push_back(Region()); });
  attributes_.OptionalDictionary(op.attrs);
  FlattenDimensionNumbers(scanner_, op);
  return Signature(op);
}

MlirOp OpParser::Operation() {
  ThrowIfMemoryIsShort();
  MlirOp op{.position = scanner_.position()};
  absl::InlinedVector<std::pair<std::string_view, int64_t>, 2> names;
  int64_t named_count = 0;
  if (scanner_.Peek() == '%') {
    scanner_.ListUntil("=", [&] {
      const std::string_view name = scanner_.Name('%');
      const int64_t count = scanner_.Consume(":") ? scanner_.Digits() : 1;
      names.emplace_back(name, count);
      named_count += std::min<int64_t>(count, std::numeric_limits<ValueId>::max());
    });
  }

  const bool generic = scanner_.Peek() == '"';
  if (!generic && !scanner_.AtIdentifier()) {
    scanner_.FailExpecting(names.empty() ? "an op or '}'" : "an op");
  }
  op.name = WithoutMhlo(scanner_.IdentifierOrString(), module_);
  const MlirTypes result_types = generic ? GenericForm(op) : CustomForm(op);
  if (op.name == "stablehlo.dot_general") Flatten(op, "algorithm");
  attributes_.OptionalLocation();

  op.first_result = NewValues(result_types);
  op.result_count = static_cast<int32_t>(result_types.size());
  if (!names.empty() && named_count != op.result_count) {
    scanner_.FailAt(op.position, InvalidArgument("{} has {} results, but {} are named", op.name,
                                                 op.result_count, named_count));
  }
  if (!scanner_.ok()) return op;
  ValueId next = op.first_result;
  for (const auto& [name, count] : names) {
    Bind(name, {next, count}, op.position);
    next += static_cast<ValueId>(count);
  }
  return op;
}

}  // namespace jitc::stablehlo

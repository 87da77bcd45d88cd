// The syntaxes of the arith, math, tensor, shape and cf dialects, in which front ends compute
// sizes.
#include <algorithm>
#include <string_view>
#include <utility>

#include "formats/stablehlo/op_parser.h"

namespace jitc::stablehlo {
namespace {

// What an op gives if its text names no result type.
enum class Implied : uint8_t { kLastType, kElement, kBools, kBool, kIndex, kShape, kNothing };

constexpr std::pair<std::string_view, Implied> kImplied[] = {
    {"arith.cmpf", Implied::kBools},
    {"arith.cmpi", Implied::kBools},
    {"cf.assert", Implied::kNothing},
    {"shape.assuming_all", Implied::kBool},
    {"shape.const_size", Implied::kIndex},
    {"shape.const_witness", Implied::kBool},
    {"shape.cstr_broadcastable", Implied::kBool},
    {"shape.cstr_eq", Implied::kBool},
    {"shape.cstr_require", Implied::kBool},
    {"shape.from_extents", Implied::kShape},
    {"shape.index_to_size", Implied::kIndex},
    {"shape.is_broadcastable", Implied::kBool},
    {"shape.shape_eq", Implied::kBool},
    {"tensor.dim", Implied::kIndex},
    {"tensor.extract", Implied::kElement},
    {"tensor.rank", Implied::kIndex},
};

// `last` is the last type that the text lists, or null.
MlirTypes ImpliedResults(MlirModule& module, std::string_view op, const MlirType* last) {
  const auto* row = std::ranges::find(kImplied, op, &std::pair<std::string_view, Implied>::first);
  const Implied implied = row == std::end(kImplied) ? Implied::kLastType : row->second;
  switch (implied) {
    case Implied::kBool:
      return {module.Tensor({DType::kBool})};
    case Implied::kIndex:
      return {module.Tensor({DType::kI64})};
    case Implied::kShape:
      return {module.Tensor({DType::kI64, {kUnknownDim}})};
    case Implied::kNothing:
      return {};
    default:
      if (last == nullptr) return {};
      if (implied == Implied::kLastType || last->kind != MlirType::kTensor) return {last};
      if (implied == Implied::kElement) return {module.Tensor({last->tensor.dtype})};
      return {module.Tensor({DType::kBool, last->tensor.dims})};
  }
}

// The attribute that an op's one argument other than operands is.
std::string_view BareAttribute(std::string_view op) {
  if (op.starts_with("arith.cmp")) return "predicate";
  if (op == "shape.const_shape") return "shape";
  if (op == "shape.const_size") return "value";
  return op == "shape.const_witness" ? "passing" : "msg";
}

}  // namespace

// {attrs} 1 : i64, true, or dense<...> : type
MlirTypes OpParser::ArithConstant(MlirOp& op) {
  attributes_.OptionalDictionary(op.attrs);
  const size_t start = scanner_.offset();
  const MlirType* type = module_.Tensor({DType::kBool});
  if (scanner_.AtNumber()) {
    scanner_.Number();
    scanner_.Expect(":");
    type = types_.Type();
    scanner_.Seek(start);
  } else if (!scanner_.LookingAt("true") && !scanner_.LookingAt("false")) {
    return Constant(op);
  }
  op.attrs.push_back({"value", attributes_.Value()});
  return {type};
}

// %witness [-> (types)] { ops } {attrs}
MlirTypes OpParser::Assuming(MlirOp& op) {
  op.operands.push_back(Operand());
  MlirTypes results = scanner_.Consume("->") ? types_.ResultTypes() : MlirTypes();
  MlirRegion& region = op.regions.emplace_back(Region());
  // The text leaves out a yield of nothing.
  if (results.empty() && (region.ops.empty() || region.ops.back().name != "shape.assuming_yield")) {
    region.ops.push_back({"shape.assuming_yield", op.position});
  }
  attributes_.OptionalDictionary(op.attrs);
  return results;
}

void OpParser::UpstreamArgument(MlirOp& op) {
  if (scanner_.Peek() == '%') return op.operands.push_back(Operand());
  op.attrs.push_back({BareAttribute(op.name), attributes_.UntypedValue()});
}

// What may follow the arguments. Only the operands matter: sizes that are numbers are in the types,
// and flags only permit shortcuts.
void OpParser::UpstreamSuffixes(MlirOp& op) {
  const auto operand_or_size = [&] {
    if (scanner_.Peek() == '%') return op.operands.push_back(Operand());
    scanner_.Digits();
  };
  if (scanner_.ConsumeKeyword("into")) op.operands.push_back(Operand());
  if (op.name == "tensor.collapse_shape" || op.name == "tensor.expand_shape") {
    op.attrs.push_back({"reassociation", attributes_.UntypedValue()});
    scanner_.ConsumeKeyword("output_shape");
  }
  if (scanner_.Consume("[")) scanner_.ListUntil("]", operand_or_size);
  if (scanner_.Peek() == '(') OperandsInParentheses(op);
  scanner_.ConsumeKeyword("to_nearest_even");
  if (!scanner_.ConsumeKeyword("exact")) scanner_.ConsumeKeyword("nneg");
  if (scanner_.ConsumeKeyword("overflow") || scanner_.ConsumeKeyword("fastmath")) {
    scanner_.SkipBrackets();
  }
}

// arguments suffixes {attrs} [: types [to type]]
MlirTypes OpParser::UpstreamForm(MlirOp& op) {
  attributes_.OptionalDictionary(op.attrs);
  if (scanner_.Peek() != '(' && scanner_.Peek() != ':') {
    do {
      UpstreamArgument(op);
    } while (scanner_.Consume(","));
  }
  UpstreamSuffixes(op);
  attributes_.OptionalDictionary(op.attrs);
  if (!scanner_.Consume(":")) return ImpliedResults(module_, op.name, nullptr);
  if (scanner_.Peek() == '(') return types_.Signature().results;
  const MlirTypes listed = types_.TypeList();
  if (scanner_.Consume("->") || scanner_.ConsumeKeyword("to") || scanner_.ConsumeKeyword("into")) {
    return {types_.Type()};
  }
  return ImpliedResults(module_, op.name, listed.back());
}

}  // namespace jitc::stablehlo

// The text syntax of ops and regions.
#pragma once

#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/types/span.h"

#include "formats/stablehlo/attribute_parser.h"
#include "formats/stablehlo/mlir.h"
#include "formats/stablehlo/scanner.h"
#include "formats/stablehlo/type_parser.h"

namespace jitc::stablehlo {

struct BlockArgument {
  std::string_view value_name;  // "%arg0"
  const MlirType* type = nullptr;
  MlirRegion::Argument source;
  AttrDictionary attrs;
};

// Parses the ops of one function, and resolves the names of its values.
class OpParser {
 public:
  OpParser(Scanner& scanner, TypeParser& types, AttributeParser& attributes, MlirModule& module)
      : scanner_(scanner), types_(types), attributes_(attributes), module_(module) {}

  // %name: type {attrs} loc(...)
  BlockArgument Argument();
  // `{ ops }`. A `^bb0(...):` label may stand in for `arguments`.
  MlirRegion Region(std::vector<BlockArgument> arguments = {});
  // What follows an op's quoted name. Returns the result types, as do the custom forms.
  MlirTypes GenericForm(MlirOp& op);

  std::vector<const MlirType*> value_types() && { return std::move(value_types_); }

 private:
  // `%name:count` names consecutive values.
  struct NamedValues {
    ValueId first;
    int64_t count;
  };

  MlirOp Operation();
  ValueId Operand();
  void OperandsInParentheses(MlirOp& op);
  ValueId NewValues(const MlirTypes& types);
  void Bind(std::string_view name, NamedValues values, Position position);
  void CheckOperandTypes(const MlirOp& op, const MlirTypes& declared);
  // : (operand types) -> result types
  MlirTypes Signature(const MlirOp& op);

  // In custom_syntax.cc.
  using Form = MlirTypes (OpParser::*)(MlirOp&);
  MlirTypes CustomForm(MlirOp& op);
  Form FormOf(const MlirOp& op);
  MlirTypes PlainForm(MlirOp& op);
  void OperandsAndKeywords(MlirOp& op);
  void KeywordAttribute(MlirOp& op, std::string_view keyword);
  MlirTypes AttributesAndTypes(MlirOp& op);
  MlirTypes Call(MlirOp& op);
  MlirTypes Composite(MlirOp& op);
  MlirTypes Constant(MlirOp& op);
  MlirTypes Convolution(MlirOp& op);
  MlirTypes GetTupleElement(MlirOp& op);
  MlirTypes NamedComputation(MlirOp& op);
  MlirTypes ManualComputation(MlirOp& op);
  MlirTypes Pairwise(MlirOp& op);
  MlirTypes Reduce(MlirOp& op);
  MlirRegion ReducerRegion();
  MlirTypes Return(MlirOp& op);
  MlirTypes Scan(MlirOp& op);
  MlirTypes Sharding(MlirOp& op);
  MlirTypes Slice(MlirOp& op);
  MlirTypes While(MlirOp& op);

  // In upstream_syntax.cc: the dialects that come with MLIR.
  MlirTypes ArithConstant(MlirOp& op);
  MlirTypes Assuming(MlirOp& op);
  MlirTypes UpstreamForm(MlirOp& op);
  void UpstreamArgument(MlirOp& op);
  void UpstreamSuffixes(MlirOp& op);

  Scanner& scanner_;
  TypeParser& types_;
  AttributeParser& attributes_;
  MlirModule& module_;
  std::vector<const MlirType*> value_types_;
  absl::flat_hash_map<std::string_view, NamedValues> visible_;
  std::vector<std::string_view> binding_order_;
  absl::flat_hash_map<std::string_view, Form> forms_;  // Of the ops met so far.
};

}  // namespace jitc::stablehlo

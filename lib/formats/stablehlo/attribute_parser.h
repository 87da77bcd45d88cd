// The text syntax of attributes.
#pragma once

#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"

#include "formats/stablehlo/mlir.h"
#include "formats/stablehlo/scanner.h"
#include "formats/stablehlo/type_parser.h"

namespace jitc::stablehlo {

// Accepts any attribute. Those that no op of ours reads are skipped and have no value.
class AttributeParser {
 public:
  AttributeParser(Scanner& scanner, TypeParser& types, MlirModule& module)
      : scanner_(scanner), types_(types), module_(module) {}

  // A value and the `: type` that may follow it.
  MlirAttr Value();
  // A value as custom op syntax has it, where a colon starts the op's types.
  MlirAttr UntypedValue();
  // `dense<...>`, `dense_resource<...>` or `sparse<...>`, then `: type`.
  MlirAttr Elements(const MlirType*& type);
  // `<a = 1, b = 2>` or a convolution's `<layouts>`, as a dictionary.
  MlirAttr Fields();
  // Appends the entries of `{a = 1, b}`, if that comes next.
  void OptionalDictionary(std::vector<NamedAttr>& entries);
  // Appends the fields that `[b, 0, f]x[0, i, o]->[b, 0, f]` stands for.
  void ConvolutionLayouts(std::vector<NamedAttr>& entries);
  // Skips `loc(...)`, if that comes next, and returns the name in `loc("name")`.
  std::string_view OptionalLocation();
  // #name = value
  void AliasDefinition();

  // In sharding_syntax.cc. The ops of Shardy spell these without a prefix.
  // <["x"=2, "y"=2], device_ids=[3, 2, 1, 0]>
  MlirAttr Mesh();
  // <@mesh, [{"x"}, {?}], replicated={"y"}>
  MlirAttr Sharding();
  // [<@mesh, []>, <@mesh, []>]
  MlirAttr Shardings();
  // {"x", "y"}
  MlirAttr ManualAxes();

 private:
  struct Alias {
    MlirAttr value;
    size_t text_size;  // With the aliases that it uses written out.
  };

  MlirAttr AliasedValue(std::string_view name);
  MlirAttr Number(bool typed);
  MlirAttr Keyword();
  MlirAttr ListUntil(std::string_view close);
  MlirAttr SparseElements(const TensorType& type);
  MlirAttr ComplexNumber();
  MlirAttr Enumerator();
  MlirAttr DialectAttribute();
  void EntriesUntil(std::string_view close, std::vector<NamedAttr>& entries);

  // What follows `name`. One that is not about meshes is skipped.
  MlirAttr ShardingAttribute(std::string_view name);
  MlirAttr StableHloMesh();
  MlirAttr StableHloAxisReference();
  MlirAttr BracketedList(std::string_view open, std::string_view close,
                         absl::FunctionRef<MlirAttr()> item);

  Scanner& scanner_;
  TypeParser& types_;
  MlirModule& module_;
  absl::flat_hash_map<std::string_view, Alias> aliases_;
  size_t aliased_text_size_ = 0;  // Of all uses so far.
};

}  // namespace jitc::stablehlo

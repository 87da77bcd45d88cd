#include "formats/stablehlo/module_parser.h"

#include <utility>
#include <vector>

#include "formats/stablehlo/attribute_parser.h"
#include "formats/stablehlo/literal_parser.h"
#include "formats/stablehlo/op_parser.h"
#include "formats/stablehlo/scanner.h"
#include "formats/stablehlo/type_parser.h"

namespace jitc::stablehlo {
namespace {

// A resource starts with the alignment that it asks for.
constexpr size_t kResourceHeaderBytes = 4;

class ModuleParser {
 public:
  ModuleParser(std::string_view text, MlirModule& module)
      : module_(module),
        scanner_(text, module),
        types_(scanner_, module),
        attributes_(scanner_, types_, module) {}

  absl::Status Parse() {
    while (!scanner_.AtEnd()) {
      if (scanner_.Peek() == '#') {
        attributes_.AliasDefinition();
      } else if (scanner_.Peek() == '!') {
        types_.AliasDefinition();
      } else if (scanner_.Consume("{-#")) {
        scanner_.ListUntil("#-}", [&] { Resource(/*parent=*/{}); });
      } else {
        Declaration();
      }
    }
    return scanner_.status();
  }

 private:
  void Declaration() {
    const Position position = scanner_.position();
    if (scanner_.ConsumeKeyword("func.func")) {
      CustomFunction(position);
    } else if (scanner_.Consume("\"func.func\"")) {
      GenericFunction(position);
    } else if (scanner_.ConsumeKeyword("module") || scanner_.ConsumeKeyword("builtin.module")) {
      CustomModule();
    } else if (scanner_.Consume("\"builtin.module\"")) {
      GenericModule();
    } else if (scanner_.ConsumeKeyword("sdy.mesh")) {
      CustomMesh();
    } else if (scanner_.Consume("\"sdy.mesh\"")) {
      MlirOp mesh{"sdy.mesh", position};
      NewOpParser().GenericForm(mesh);
      module_.DeclareMesh(mesh);
    } else {
      scanner_.FailExpecting("'func.func' or 'module'");
    }
    attributes_.OptionalLocation();
  }

  OpParser NewOpParser() { return {scanner_, types_, attributes_, module_}; }

  void SkipDictionary() {
    std::vector<NamedAttr> ignored;
    attributes_.OptionalDictionary(ignored);
  }

  // module @name attributes {...} { declarations }
  void CustomModule() {
    if (scanner_.Peek() == '@') scanner_.Symbol();
    if (scanner_.ConsumeKeyword("attributes")) attributes_.OptionalDictionary(module_.attrs);
    ModuleBody();
  }

  // "builtin.module"() <{...}> ({ declarations }) {...} : () -> ()
  void GenericModule() {
    scanner_.SkipBrackets();
    if (scanner_.Peek() == '<') scanner_.SkipBrackets();
    scanner_.Expect("(");
    ModuleBody();
    scanner_.Expect(")");
    attributes_.OptionalDictionary(module_.attrs);
    scanner_.Expect(":");
    types_.Signature();
  }

  void ModuleBody() {
    scanner_.Expect("{");
    scanner_.Nested([&] {
      while (!scanner_.AtEnd() && scanner_.Peek() != '}') Declaration();
    });
    scanner_.Expect("}");
  }

  // sdy.mesh @name = <[axes]> {...}
  void CustomMesh() {
    const std::string_view name = scanner_.Symbol();
    scanner_.Expect("=");
    scanner_.ConsumeKeyword("#sdy.mesh");
    module_.meshes[name] = attributes_.Mesh();
    SkipDictionary();
  }

  // func.func private @name(arguments) -> (results) attributes {...} { ops }
  void CustomFunction(Position position) {
    MlirFunction function{.position = position};
    function.is_public = !scanner_.ConsumeKeyword("private") && !scanner_.ConsumeKeyword("nested");
    scanner_.ConsumeKeyword("public");
    function.name = scanner_.Symbol();

    OpParser ops = NewOpParser();
    std::vector<BlockArgument> arguments;
    scanner_.Expect("(");
    scanner_.ListUntil(")", [&] {
      if (scanner_.Peek() != '%') {  // A function without a body lists only types.
        types_.Type();
        return SkipDictionary();
      }
      arguments.push_back(ops.Argument());
      function.argument_attrs.push_back(arguments.back().attrs);
    });
    if (scanner_.Consume("->")) FunctionResults(function);
    if (scanner_.ConsumeKeyword("attributes")) SkipDictionary();
    if (scanner_.Peek() == '{') function.body = ops.Region(std::move(arguments));
    function.value_types = std::move(ops).value_types();
    module_.functions.push_back(std::move(function));
  }

  void FunctionResults(MlirFunction& function) {
    if (!scanner_.Consume("(")) return function.result_types.push_back(types_.Type());
    scanner_.ListUntil(")", [&] {
      function.result_types.push_back(types_.Type());
      std::vector<NamedAttr> attrs;
      attributes_.OptionalDictionary(attrs);
      function.result_attrs.push_back(module_.Keep(std::move(attrs)));
    });
  }

  void GenericFunction(Position position) {
    MlirOp op{"func.func", position};
    OpParser ops = NewOpParser();
    ops.GenericForm(op);
    absl::StatusOr<MlirFunction> function =
        FunctionFromOp(std::move(op), std::move(ops).value_types());
    if (!function.ok()) return scanner_.FailAt(position, function.status());
    module_.functions.push_back(*std::move(function));
  }

  // One entry of `dialect_resources: { builtin: { name: "0x..." } }`, within the entry `parent`.
  void Resource(std::string_view parent) {
    const std::string_view key = scanner_.IdentifierOrString();
    scanner_.Expect(":");
    if (scanner_.Consume("{")) {
      scanner_.Nested([&] { scanner_.ListUntil("}", [&] { Resource(key); }); });
    } else if (parent == "builtin") {
      module_.resources[key] = ParseHexBlob(scanner_, kResourceHeaderBytes);
    } else {
      attributes_.UntypedValue();
    }
  }

  MlirModule& module_;
  Scanner scanner_;
  TypeParser types_;
  AttributeParser attributes_;
};

}  // namespace

absl::Status ParseModule(std::string_view text, MlirModule& module) {
  return ModuleParser(text, module).Parse();
}

}  // namespace jitc::stablehlo

// The text syntax of types.
#pragma once

#include <optional>
#include <string_view>

#include "absl/container/flat_hash_map.h"

#include "formats/stablehlo/mlir.h"
#include "formats/stablehlo/scanner.h"

namespace jitc::stablehlo {

// Never returns a null type, even after an error. A scalar is read as a tensor of rank 0.
class TypeParser {
 public:
  TypeParser(Scanner& scanner, MlirModule& module) : scanner_(scanner), module_(module) {}

  const MlirType* Type();
  // a, b, c
  MlirTypes TypeList();
  // a | (a, b)
  MlirTypes ResultTypes();
  // (a, b) -> c
  FunctionType Signature();
  // "f32", "complex<f64>". Nothing for a type that jitc lacks, which is skipped.
  std::optional<DType> ElementType();
  // !name = type
  void AliasDefinition();

 private:
  const MlirType* UnseenType();
  const MlirType* TensorBody();  // Null for a tensor that jitc lacks.
  std::optional<DType> QuantizedType(Quantization& quantization);  // Gives the storage type.
  Dims Bounds();
  Dims Shape();
  const MlirType* TupleBody();

  Scanner& scanner_;
  MlirModule& module_;
  absl::flat_hash_map<std::string_view, const MlirType*> aliases_;
  absl::flat_hash_map<std::string_view, const MlirType*> tensors_by_spelling_;
};

}  // namespace jitc::stablehlo

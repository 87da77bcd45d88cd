// The attributes, types and locations of a bytecode file.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "formats/stablehlo/bytecode/container.h"
#include "formats/stablehlo/mlir.h"

namespace jitc::stablehlo::bytecode {

// What using the attribute once more may copy, beyond the MlirAttr itself.
size_t CopiedBytes(const MlirAttr& attr);

// Decodes each entry when it is first referred to. The methods without an index read one from `in`.
// After an error they give harmless values.
class EntryDecoder {
 public:
  // Where something comes from in the program that exported it. Either part may be missing.
  struct Origin {
    std::optional<Position> position;
    std::string_view name;
  };

  EntryDecoder(Container& container, MlirModule& module);

  MlirAttr Attribute(Cursor& in) { return AttributeAt(in, in.Unsigned()); }
  MlirAttr AttributeAt(Cursor& in, uint64_t index);
  // VHLO has no optional properties, and stores the type `none` for one that is left out.
  bool IsNone(Cursor& in, uint64_t attribute);
  const MlirType* Type(Cursor& in) { return TypeAt(in, in.Unsigned()); }
  const MlirType* TypeAt(Cursor& in, uint64_t index);
  Origin Location(Cursor& in);

 private:
  // Not every type is one that a value can have.
  struct DecodedType {
    const MlirType* type;
    std::optional<DType> element;
    std::optional<FunctionType> function;
    std::shared_ptr<const Quantization> quantization;  // Of an element.
  };

  template <typename T>
  const T* Decoded(Cursor& in, uint64_t index, std::vector<Entry>& entries,
                   std::vector<std::optional<T>>& cache, T (EntryDecoder::*decode)(Entry));
  const DecodedType& AnyType(Cursor& in, uint64_t index);

  MlirAttr DecodeAttribute(Entry entry);
  MlirAttr DecodeBuiltinAttribute(Cursor& in);
  MlirAttr DecodeVhloAttribute(Cursor& in);
  MlirAttr DecodeTextAttribute(Cursor& in);
  MlirAttr Array(Cursor& in);
  MlirAttr Dictionary(Cursor& in);
  MlirAttr Number(Cursor& in);
  MlirAttr Elements(Cursor& in);
  MlirAttr DenseArray(Cursor& in);
  MlirAttr ResultAccuracy(Cursor& in);

  // In sharding_decoder.cc.
  MlirAttr DecodeSdyAttribute(Cursor& in);
  MlirAttr DecodeVhloMeshAttribute(Cursor& in, VhloAttr code);
  // A dictionary of `fields`, and of an optional attribute that follows, if that is given a name.
  MlirAttr Record(Cursor& in, std::vector<NamedAttr> fields, std::string_view optional_last = {});

  DecodedType DecodeType(Entry entry);
  DecodedType DecodeBuiltinType(Cursor& in);
  DecodedType DecodeVhloType(Cursor& in);
  DecodedType Named(std::string_view name);
  DecodedType Complex(Cursor& in);
  DecodedType Quantized(Cursor& in, bool has_axis);
  DecodedType Tensor(Cursor& in, const Dims* bounds = nullptr);
  DecodedType EncodedTensor(Cursor& in);
  DecodedType Tuple(Cursor& in);
  MlirTypes TypeList(Cursor& in);

  Origin DecodeLocation(Entry entry);
  Origin Point(Cursor& in, bool is_range);

  Container& container_;
  MlirModule& module_;
  std::vector<std::optional<MlirAttr>> attributes_;
  std::vector<std::optional<DecodedType>> types_;
  std::vector<std::optional<Origin>> origins_;
  const DecodedType unknown_type_;
  int depth_ = 0;
};

}  // namespace jitc::stablehlo::bytecode

// A module as MLIR sees it: named ops over numbered values, with attributes that mean nothing yet.
// It is what a parser hands to the translator, and owes nothing to the text syntax.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "absl/types/span.h"

#include "artifact/types.h"
#include "formats/stablehlo/quantization.h"
#include "graph/literal.h"
#include "support/status.h"

namespace jitc::stablehlo {

struct Position {
  int32_t line = 0;
  int32_t column = 0;
  int32_t file = 0;  // The module's own, or one from MlirModule::FileNumber.
};

struct MlirType;
using MlirTypes = absl::InlinedVector<const MlirType*, 4>;

// Interned by MlirModule, so equal types have one address.
struct MlirType {
  enum Kind : uint8_t { kTensor, kTuple, kUnsupported };

  Kind kind = kTensor;
  TensorType tensor;
  Dims bounds;  // For each dimension, the most that it may be, or kUnknownDim. Or else empty.
  const Quantization* quantization = nullptr;  // If so, `tensor` has the stored integers.
  MlirTypes elements;
  // Of a type that jitc lacks. That is an error only once a value of it is needed.
  std::string_view spelling;
  int64_t tensor_count = 1;
  int64_t tree_size = 1;
  int tree_depth = 1;
};

std::string ToString(const MlirType& type);

// The limits that every parser applies.
absl::Status CheckShapeLimits(DimSpan dims);
absl::Status CheckTupleLimits(const MlirType& tuple);
absl::Status NestingTooDeep();

struct FunctionType {
  MlirTypes inputs;
  MlirTypes results;
};

// A constant whose bytes are in MlirModule::resources.
struct ResourceRef {
  std::string_view name;
};

struct MlirAttr;
struct NamedAttr;
using AttrList = absl::Span<const MlirAttr>;
using AttrDictionary = absl::Span<const NamedAttr>;

// Text stands for strings, symbols and enumerators, an integer for booleans too, and Dims for any
// list of integers. std::monostate is a value that no op of ours reads.
struct MlirAttr {
  std::variant<std::monostate, int64_t, std::string_view, Dims, Literal, ResourceRef, FunctionType,
               AttrList, AttrDictionary>
      value;

  template <typename T>
  const T* As() const {
    return std::get_if<T>(&value);
  }
};

struct NamedAttr {
  std::string_view name;
  MlirAttr attr;
};

const MlirAttr* Find(AttrDictionary attrs, std::string_view name);

// Null if the attribute is absent or of another kind.
template <typename T>
const T* FindAs(AttrDictionary attrs, std::string_view name) {
  const MlirAttr* attr = Find(attrs, name);
  return attr == nullptr ? nullptr : attr->As<T>();
}

// Whether the attribute is there, and is not false.
bool HasFlag(AttrDictionary attrs, std::string_view name);

// The integers of a list, a list of pairs or a tensor, in row-major order. A splat may claim any
// size, so a tensor has a limit, which by default is the length of a padding.
std::optional<Dims> AsIntegers(const MlirAttr& attr, int64_t limit = int64_t{2} * kMaxRank);

// These two accept null. Anything but a dictionary has no fields.
std::optional<AttrList> AsList(const MlirAttr* attr);
AttrDictionary FieldsOf(const MlirAttr* attr);

// A constant from its raw bytes: all elements or one for all. Bools may be packed eight to a byte.
absl::StatusOr<Literal> LiteralFromBlob(const TensorType& type, Bytes blob);

// Numbers a function's values in order of definition; an op's results follow its regions.
using ValueId = int32_t;
using ValueIds = absl::InlinedVector<ValueId, 4>;

struct MlirOp;

// One block. Its arguments are the values from `first_value` on; lower ids are outside it.
struct MlirRegion {
  struct Argument {
    Position position;
    std::string_view name;
  };

  Position position;
  ValueId first_value = 0;
  std::vector<Argument> arguments;
  std::vector<MlirOp> ops;
};

struct MlirOp {
  std::string_view name;  // "stablehlo.add"
  Position position;
  ValueIds operands;
  ValueId first_result = 0;
  int32_t result_count = 0;
  // The fields of dimension numbers are listed directly, as in StableHLO's portable form.
  std::vector<NamedAttr> attrs;
  std::vector<MlirRegion> regions;
};

struct MlirFunction {
  std::string_view name;
  Position position;
  bool is_public = true;
  std::optional<MlirRegion> body;
  MlirTypes result_types;
  std::vector<AttrDictionary> argument_attrs;  // May be shorter than the arguments.
  std::vector<AttrDictionary> result_attrs;    // Likewise.
  std::vector<const MlirType*> value_types;    // By ValueId.
};

// From a func.func in generic form.
absl::StatusOr<MlirFunction> FunctionFromOp(MlirOp op, std::vector<const MlirType*> value_types);

// Owns all that its parts point to, except the source that it was parsed from.
class MlirModule {
 public:
  explicit MlirModule(std::string_view file_name)
      : files_{std::make_shared<const std::string>(file_name)} {}

  Location Locate(Position position) const {
    return {files_[position.file], position.line, position.column};
  }
  int32_t FileNumber(std::string_view name);

  const MlirType* Tensor(const TensorType& type);
  absl::StatusOr<const MlirType*> Bounded(const TensorType& type, const Dims& bounds);
  absl::StatusOr<const MlirType*> Quantized(const MlirType& stored, Quantization quantization);
  // A tuple with an unsupported element is that element.
  const MlirType* Tuple(const MlirTypes& elements);
  // A type that is spelled so, and is no tensor or tuple. Of those, jitc has only the token.
  const MlirType* Named(std::string_view spelling);

  std::string_view Keep(std::string text) { return strings_.emplace_back(std::move(text)); }
  AttrList Keep(std::vector<MlirAttr> list) { return lists_.emplace_back(std::move(list)); }
  AttrDictionary Keep(std::vector<NamedAttr> entries) {
    return dictionaries_.emplace_back(std::move(entries));
  }

  // Keeps the mesh of an sdy.mesh in generic form.
  void DeclareMesh(const MlirOp& op);

  std::vector<NamedAttr> attrs;
  std::vector<MlirFunction> functions;
  absl::flat_hash_map<std::string_view, MlirAttr> meshes;
  absl::flat_hash_map<std::string_view, Bytes> resources;

 private:
  std::vector<std::shared_ptr<const std::string>> files_;
  absl::flat_hash_map<std::string_view, int32_t> file_numbers_;
  std::deque<MlirType> types_;
  absl::flat_hash_map<TensorType, const MlirType*> tensors_;
  absl::flat_hash_map<std::pair<TensorType, Dims>, const MlirType*> bounded_tensors_;
  std::map<std::pair<const MlirType*, Quantization>, const MlirType*> quantized_tensors_;
  absl::flat_hash_map<MlirTypes, const MlirType*> tuples_;
  absl::flat_hash_map<std::string_view, const MlirType*> unsupported_;
  std::deque<std::string> strings_;
  std::deque<std::vector<MlirAttr>> lists_;
  std::deque<std::vector<NamedAttr>> dictionaries_;
};

}  // namespace jitc::stablehlo

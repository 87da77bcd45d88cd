#include "formats/stablehlo/host_call.h"

#include <algorithm>
#include <string_view>
#include <vector>

#include "formats/stablehlo/op_attributes.h"
#include "formats/stablehlo/partition/markers.h"
#include "graph/custom_call.h"

namespace jitc::stablehlo {
namespace {

bool HasEntries(AttrDictionary attrs, std::string_view name) {
  const MlirAttr* attr = Find(attrs, name);
  if (attr == nullptr) return false;
  if (const auto* entries = attr->As<AttrDictionary>()) return !entries->empty();
  const std::optional<Dims> numbers = AsIntegers(*attr);
  return !numbers || !numbers->empty();
}

// A layout lists dimensions from the innermost out.
bool AreRowMajor(AttrDictionary attrs, std::string_view name) {
  const auto* layouts = FindAs<AttrList>(attrs, name);
  if (layouts == nullptr) return !HasEntries(attrs, name);
  return std::ranges::all_of(*layouts, [](const MlirAttr& layout) {
    const std::optional<Dims> order = AsIntegers(layout);
    return order && std::ranges::is_sorted(*order, std::greater());
  });
}

// Empty if there is none.
std::string_view Obstacle(AttrDictionary attrs) {
  if (const auto* flag = FindAs<int64_t>(attrs, "has_side_effect"); flag != nullptr && *flag != 0) {
    return "it has side effects";
  }
  if (!AreRowMajor(attrs, "operand_layouts") || !AreRowMajor(attrs, "result_layouts") ||
      HasEntries(attrs, "result_tilings")) {
    return "its arrays are not row-major";
  }
  if (HasEntries(attrs, "output_operand_aliases")) return "it updates an operand in place";
  if (HasEntries(attrs, "called_computations")) return "it takes a function";
  if (HasEntries(attrs, "indices_of_shape_operands")) return "its results' shapes are dynamic";
  if (HasEntries(attrs, "mhlo.backend_config") ||
      (!FindAs<std::string_view>(attrs, "backend_config") && HasEntries(attrs, "backend_config"))) {
    return "its backend_config is not a string";
  }
  return {};
}

// What a user needs to know of a call that JAX makes of a library. Empty for any other target.
std::string_view MissingLibrary(std::string_view target) {
  if (target.starts_with("lapack_")) {
    return "of LAPACK, jitc has only potrf, getrf, geqrf, orgqr, syevd, gesdd and trsm, and their "
           "complex forms";
  }
  for (const std::string_view prefix : {"cublas", "cudnn", "cusolver", "cusparse", "__cu", "cu_"}) {
    if (target.starts_with(prefix)) return "jitc calls no GPU libraries";
  }
  if (target.starts_with("xla_") && target.ends_with("_callback")) {
    return "a program calls back into Python only through the PJRT plugin";
  }
  return {};
}

}  // namespace

absl::StatusOr<Values> AddHostCall(Builder& b, const MlirOp& source, ValueSpan operands,
                                   absl::Span<const TensorType* const> results) {
  const std::string_view target = *FindAs<std::string_view>(source.attrs, "call_target_name");
  if (IsMarkerTarget(target)) return InvalidArgument("the name @{} is reserved", target);
  if (target == "SPMDFullToShardShape" || target == "SPMDShardToFullShape") {
    return Unimplemented("the custom call @{} is not supported: export with Shardy", target);
  }
  if (const std::string_view obstacle = Obstacle(source.attrs); !obstacle.empty()) {
    const std::string_view library = MissingLibrary(target);
    return Unimplemented("the custom call @{} is not supported: {}", target,
                         library.empty() ? obstacle : library);
  }
  std::vector<NamedAttr> named = source.attrs;
  std::erase_if(named, [](const NamedAttr& entry) { return entry.attr.As<AttrDictionary>(); });
  JITC_ASSIGN_OR_RETURN(Attributes attrs, TranslateAttributes(Op::kCustomCall, named, {}));
  std::vector<TensorType> types;
  for (const TensorType* type : results) types.push_back(*type);
  attrs.Set(ResultTypesAttribute(types));
  return b.Add(Op::kCustomCall, operands, std::move(attrs));
}

}  // namespace jitc::stablehlo

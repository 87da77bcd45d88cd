#include "formats/stablehlo/scatter_windows.h"

#include "absl/algorithm/container.h"

#include "graph/extents.h"
#include "graph/term.h"

namespace jitc::stablehlo {
namespace {

// The window's size along each axis that the indices address.
Extents WindowSizes(Builder& b, const Node& scatter) {
  const Attributes& attrs = scatter.attrs;
  const auto has_window = [&](int64_t axis) {
    return !absl::c_linear_search(attrs.Ints(Attr::kCollapsedDims), axis) &&
           !absl::c_linear_search(attrs.Ints(Attr::kOperandBatchingDims), axis);
  };
  Extents sizes;
  for (const int64_t axis : attrs.Ints(Attr::kIndexMap)) {
    const int64_t position = absl::c_count_if(Sequence(0, axis), has_window);
    sizes.push_back(has_window(axis) ? ExtentOf(b, scatter.operands.back(),
                                                attrs.Ints(Attr::kWindowDims)[position])
                                     : Extent{1});
  }
  return sizes;
}

}  // namespace

bool IsWrittenForXla(const MlirModule& module) {
  return Find(module.attrs, "mhlo.num_partitions") != nullptr;
}

Values DropWholeWindows(Builder& b, const Node& scatter) {
  Values operands = scatter.operands;
  const Extents windows = WindowSizes(b, scatter);
  if (absl::c_all_of(windows, [](const Extent& size) { return size.known == 1; })) {
    Values results;
    for (int i = 0; i < scatter.result_count(); ++i) results.push_back(scatter.result(i));
    return results;
  }
  Value& indices = operands[scatter.result_count()];
  const int64_t vector_axis = scatter.attrs.Int(Attr::kIndexVectorDim);
  const auto for_each_index = [&](const Extents& numbers) {
    const Value vector = AsOperand(b, numbers);
    return terms::Term(b, vector_axis < indices.rank()
                              ? BroadcastTo(b, vector, ExtentsOf(b, indices), {vector_axis})
                              : b.BroadcastLike(b.Reshape(vector, {}), indices));
  };
  Extents sizes;
  for (const int64_t axis : scatter.attrs.Ints(Attr::kIndexMap)) {
    sizes.push_back(ExtentOf(b, operands[0], axis));
  }
  const terms::Term start = terms::Convert({b, indices}, DType::kI64);
  const terms::Term end = for_each_index(sizes);
  indices = Select((start < 0) | (start > end - for_each_index(windows)), end, start);
  return b.Clone(scatter, operands);
}

}  // namespace jitc::stablehlo

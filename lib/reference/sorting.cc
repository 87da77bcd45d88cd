#include <algorithm>

#include "reference/ops.h"
#include "reference/scalar_function.h"

namespace jitc::reference {
namespace {

// The offsets of `line`, stably sorted. Merging stays in bounds even if `precedes` is no order.
std::vector<int64_t> SortedOffsets(Line line, absl::FunctionRef<bool(int64_t, int64_t)> precedes) {
  std::vector<int64_t> offsets(line.length);
  for (int64_t i = 0; i < line.length; ++i) offsets[i] = line[i];
  std::vector<int64_t> merged(line.length);
  for (int64_t run = 1; run < line.length; run *= 2) {
    const auto at = [&](int64_t i) { return offsets.begin() + std::min(i, line.length); };
    for (int64_t i = 0; i < line.length; i += 2 * run) {
      std::merge(at(i), at(i + run), at(i + run), at(i + 2 * run), merged.begin() + i, precedes);
    }
    offsets.swap(merged);
  }
  return offsets;
}

}  // namespace

absl::StatusOr<Literals> Sort(const Node& node, LiteralSpan operands) {
  ScalarFunction comparator(*node.regions[0]);
  const auto precedes = [&](int64_t a, int64_t b) {
    for (int i = 0; i < operands.size(); ++i) {
      comparator.argument(2 * i) = At(operands[i], a);
      comparator.argument(2 * i + 1) = At(operands[i], b);
    }
    comparator.Call();
    return comparator.status().ok() && comparator.result().bits != 0;
  };
  std::vector<Array> results = MakeArrays(node.types);
  ForEachLine(node.dims(), node.attrs.Int(Attr::kDimension), [&](Line line) {
    const std::vector<int64_t> sorted = SortedOffsets(line, precedes);
    for (int i = 0; i < operands.size(); ++i) {
      for (int64_t j = 0; j < line.length; ++j) results[i].Set(line[j], At(operands[i], sorted[j]));
    }
  });
  JITC_RETURN_IF_ERROR(comparator.status());
  return FinishAll(std::move(results));
}

Literals TopK(const Node& node, const Literal& x) {
  const TensorType& type = x.type();
  const int64_t k = node.dims().back();
  const auto is_greater = [&](int64_t a, int64_t b) {
    return OrderKey(type.dtype, At(x, a)) > OrderKey(type.dtype, At(x, b));
  };
  std::vector<Array> results = MakeArrays(node.types);
  int64_t written = 0;
  ForEachLine(type.dims, type.rank() - 1, [&](Line line) {
    const std::vector<int64_t> sorted = SortedOffsets(line, is_greater);
    for (int64_t i = 0; i < k; ++i, ++written) {
      results[0].Set(written, At(x, sorted[i]));
      results[1].Set(written, FromInt(DType::kI32, sorted[i] - line.start));
    }
  });
  return FinishAll(std::move(results));
}

}  // namespace jitc::reference

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"

#include "formats/stablehlo/accuracy.h"
#include "formats/stablehlo/expansions/expansion.h"
#include "graph/array_ops.h"
#include "graph/dims.h"

namespace jitc::stablehlo {
namespace {

struct DotDimensions {
  Dims lhs_batching, rhs_batching, lhs_contracting, rhs_contracting;
};

Value Dot(Builder& b, const ExpansionSource& source, Value lhs, Value rhs,
          const DotDimensions& dims) {
  return AddProduct(b, Op::kDotGeneral, {lhs, rhs},
                    {{Attr::kDType, source.result.dtype},
                     {Attr::kLhsBatching, dims.lhs_batching},
                     {Attr::kRhsBatching, dims.rhs_batching},
                     {Attr::kLhsContracting, dims.lhs_contracting},
                     {Attr::kRhsContracting, dims.rhs_contracting}},
                    source.attrs);
}

Value ZeroUnless(Builder& b, Value keep, Value x) { return b.Select(keep, x, FullLike(b, x, 0)); }

Values ExpandDot(Builder& b, const ExpansionSource& source) {
  const Value lhs = source.operands[0];
  return {Dot(b, source, lhs, source.operands[1],
              {.lhs_contracting = {lhs.rank() - 1}, .rhs_contracting = {0}})};
}

// An array with one of an einsum's letters for each of its axes.
struct Labelled {
  Value array;
  std::string labels;
};

// Writes "..." out as the last `rank - letters` of some labels that no letter is.
std::string WithoutEllipsis(std::string labels, int rank) {
  const size_t place = labels.find("...");
  if (place == std::string::npos) return labels;
  labels.erase(place, 3);
  for (char label = 1; std::ssize(labels) < rank; ++label) labels.insert(place, 1, label);
  return labels;
}

// The result that an einsum without "->" has: the ellipsis, then the letters that occur once.
std::string ImpliedLabels(std::string inputs) {
  std::string labels = inputs.find("...") != std::string::npos ? "..." : "";
  absl::c_sort(inputs);
  for (const char label : inputs) {
    if (label != '.' && label != ',' && absl::c_count(inputs, label) == 1) labels += label;
  }
  return labels;
}

// Takes the diagonal of axes that share a label, and sums over those whose label is not `needed`.
Labelled KeepOnly(Builder& b, Labelled x, std::string_view needed, DType dtype) {
  Dims summed;
  std::string kept;
  for (int axis = 0; axis < x.labels.size() && b.ok(); ++axis) {
    const char label = x.labels[axis];
    const int64_t first = x.labels.find(label);
    if (first == axis && absl::c_linear_search(needed, label)) {
      kept += label;
      continue;
    }
    summed.push_back(axis);
    if (first == axis) continue;
    if (!Compatible(x.array.dims()[first], x.array.dims()[axis])) {
      b.Fail(InvalidArgument("einsum: the axes labelled {} differ in size", label));
    }
    const Extents shape = ExtentsOf(b, x.array);
    const Value on_diagonal = b.Compare(Direction::kEq, IotaOf(b, DType::kI64, shape, first),
                                        IotaOf(b, DType::kI64, shape, axis));
    x.array = ZeroUnless(b, on_diagonal, x.array);
  }
  if (summed.empty()) return x;
  return {ReduceSum(b, ConvertIfNeeded(b, x.array, dtype), summed), kept};
}

Labelled Contract(Builder& b, const ExpansionSource& source, const Labelled& lhs,
                  const Labelled& rhs, std::string_view result) {
  DotDimensions dims;
  std::string batch_labels, free_labels;
  for (size_t i = 0; i < lhs.labels.size(); ++i) {
    const char label = lhs.labels[i];
    const size_t j = rhs.labels.find(label);
    if (j == std::string::npos) {
      free_labels += label;
      continue;
    }
    const bool kept = absl::c_linear_search(result, label);
    (kept ? dims.lhs_batching : dims.lhs_contracting).push_back(i);
    (kept ? dims.rhs_batching : dims.rhs_contracting).push_back(j);
    if (kept) batch_labels += label;
  }
  for (const char label : rhs.labels) {
    if (!absl::c_linear_search(lhs.labels, label)) free_labels += label;
  }
  return {Dot(b, source, lhs.array, rhs.array, dims), batch_labels + free_labels};
}

Values ExpandEinsum(Builder& b, const ExpansionSource& source) {
  const std::string config =
      absl::StrReplaceAll(std::string(source.Text("einsum_config")), {{" ", ""}});
  const auto malformed = [&] {
    return source.Needs(b, fmt::format("an einsum_config that fits its types, not \"{}\"", config));
  };
  const std::vector<std::string> sides = absl::StrSplit(config, "->");
  const std::vector<std::string> inputs = absl::StrSplit(sides[0], ',');
  if (sides.size() > 2 || inputs.size() != source.operands.size()) return malformed();
  std::vector<Labelled> x;
  for (const Value operand : source.operands) {
    x.push_back({operand, WithoutEllipsis(inputs[x.size()], operand.rank())});
    if (x.back().labels.size() != operand.rank()) return malformed();
  }
  const std::string result =
      WithoutEllipsis(sides.size() == 2 ? sides[1] : ImpliedLabels(sides[0]), source.result.rank());

  const DType dtype = source.result.dtype;
  x[0] = KeepOnly(b, x[0], x.size() == 2 ? result + x[1].labels : result, dtype);
  if (x.size() == 2) {
    x[0] = Contract(b, source, x[0], KeepOnly(b, x[1], result + x[0].labels, dtype), result);
  }
  if (!std::ranges::is_permutation(x[0].labels, result)) return malformed();
  Dims permutation;
  for (const char label : result) permutation.push_back(x[0].labels.find(label));
  return {b.Transpose(x[0].array, permutation)};
}

// A product in which consecutive groups along one dimension of the left operand are kept apart.
// Every group is multiplied in full, and masked.
class RaggedDot {
 public:
  RaggedDot(Builder& b, const ExpansionSource& source)
      : b_(b), source_(source), lhs_(source.operands[0]), rhs_(source.operands[1]) {
    dims_ = {Field(0, "lhs_batching_dimensions"), Field(1, "rhs_batching_dimensions"),
             Field(2, "lhs_contracting_dimensions"), Field(3, "rhs_contracting_dimensions")};
  }

  Values Expand() {
    const Dims ragged = Field(4, "lhs_ragged_dimensions");
    const Dims groups = Field(5, "rhs_group_dimensions");
    if (ragged.size() != 1) return source_.Needs(b_, "one ragged dimension");
    // It checks the other dimensions, and is the result if whole batches are the groups.
    const Value dense = Dot(b_, source_, lhs_, rhs_, dims_);
    if (!b_.ok() || absl::c_linear_search(dims_.lhs_batching, ragged[0])) return {dense};
    if (const int place = Place(dims_.lhs_contracting, ragged[0]); place >= 0) {
      return {SplitSums(place)};
    }
    const Dims lhs_free = OtherDims(lhs_.rank(), dims_.lhs_batching, dims_.lhs_contracting);
    const Dims rhs_free = OtherDims(rhs_.rank(), dims_.rhs_batching, dims_.rhs_contracting);
    const int rows = Place(lhs_free, ragged[0]);
    const int group = groups.size() == 1 ? Place(rhs_free, groups[0]) : -1;
    if (rows < 0 || group < 0) {
      return source_.Needs(b_,
                           "a ragged dimension on the left, and a group dimension on the right");
    }
    // Each row picks its own group's product.
    const int batch_rank = dims_.lhs_batching.size();
    const int group_axis = batch_rank + lhs_free.size() + group;
    const Value mask =
        InGroup(ExtentsOf(b_, dense), Sequence(0, batch_rank + rows + 1), group_axis);
    return {ReduceSum(b_, ZeroUnless(b_, mask, dense), {group_axis})};
  }

 private:
  static int Place(const Dims& list, int64_t item) {
    const auto found = absl::c_find(list, item);
    return found == list.end() ? -1 : found - list.begin();
  }

  // A composite lists the fields in order, without their names.
  Dims Field(int index, std::string_view name) const {
    const auto* list = FindAs<AttrList>(source_.attrs, "ragged_dot_dimension_numbers");
    const bool is_listed = list != nullptr && index < list->size();
    return (is_listed ? AsIntegers((*list)[index]) : source_.Integers(name)).value_or(Dims());
  }

  // Whether each position of `shape` is in the group that `group_axis` numbers. The last of `axes`
  // is ragged, and the sizes of the groups may vary along the others.
  Value InGroup(const Extents& shape, Dims axes, int group_axis) {
    const Value sizes = ConvertIfNeeded(b_, source_.operands[2], DType::kI64);
    const Value position = IotaOf(b_, DType::kI64, shape, axes.back());
    axes.back() = group_axis;
    if (sizes.rank() == 1) axes = {group_axis};
    const Value ends = CumSum(b_, sizes, -1);
    const Value starts = b_.Apply(Op::kSubtract, {ends, sizes});
    return b_.Apply(Op::kAnd,
                    {b_.Compare(Direction::kGe, position, BroadcastTo(b_, starts, shape, axes)),
                     b_.Compare(Direction::kLt, position, BroadcastTo(b_, ends, shape, axes))});
  }

  // A copy of `x` for each group, in front, with zeros outside it. Renumbers the dimensions.
  Value PerGroup(Value x, Dims& batching, Dims& contracting, int place) {
    for (int64_t& axis : batching) ++axis;
    for (int64_t& axis : contracting) ++axis;
    Dims axes = batching;
    axes.insert(axes.end(), contracting.begin(), contracting.begin() + place + 1);
    batching.insert(batching.begin(), 0);
    const Value sizes = source_.operands[2];
    Extents shape = ExtentsOf(b_, x);
    shape.insert(shape.begin(), ExtentOf(b_, sizes, sizes.rank() - 1));
    return ZeroUnless(b_, InGroup(shape, axes, 0),
                      BroadcastTo(b_, x, shape, Sequence(1, x.rank())));
  }

  // Contracting dimension number `place` is ragged: each group has a sum of its own.
  Value SplitSums(int place) {
    const Value lhs = PerGroup(lhs_, dims_.lhs_batching, dims_.lhs_contracting, place);
    const Value rhs = PerGroup(rhs_, dims_.rhs_batching, dims_.rhs_contracting, place);
    return Dot(b_, source_, lhs, rhs, dims_);
  }

  Builder& b_;
  const ExpansionSource& source_;
  Value lhs_;
  Value rhs_;
  DotDimensions dims_;
};

Values ExpandRaggedDot(Builder& b, const ExpansionSource& source) {
  return RaggedDot(b, source).Expand();
}

constexpr Expansion kExpansions[] = {
    {"chlo.ragged_dot", ExpandRaggedDot, 3},
    {"stablehlo.dot", ExpandDot, 2},
    {"stablehlo.einsum", ExpandEinsum, 2},
    {"stablehlo.unary_einsum", ExpandEinsum, 1},
};

}  // namespace

absl::Span<const Expansion> ProductExpansions() { return kExpansions; }

}  // namespace jitc::stablehlo

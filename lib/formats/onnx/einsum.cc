// Einsum, as sums and products of two operands at a time, from the left.
#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "llvm/ADT/StringRef.h"

#include "formats/onnx/combining.h"
#include "formats/onnx/editor.h"
#include "formats/onnx/movement.h"
#include "formats/onnx/refusal.h"
#include "formats/onnx/sizes.h"

namespace jitc::onnx {
namespace {

// An operand, with a label for each axis.
struct Labelled {
  Tensor x;
  std::string labels;

  int64_t AxisOf(char label) const { return static_cast<int64_t>(labels.find(label)); }
};

bool Has(std::string_view labels, char label) {
  return labels.find(label) != std::string_view::npos;
}

// The axes of an ellipsis get the labels ..., 3, 2, 1, so that they align at their ends.
std::string WithEllipsis(std::string labels, int rank) {
  const size_t place = labels.find("...");
  if (place != std::string::npos) labels.erase(place, 3);
  Require(absl::c_all_of(labels, absl::ascii_isalpha), "the labels '{}' must be letters", labels);
  for (char label = 1; place != std::string::npos && labels.size() < rank; ++label)
    labels.insert(place, 1, label);
  return labels;
}

// Takes the diagonal of the axes that share a label.
Labelled WithoutRepeats(Labelled operand) {
  auto& [x, labels] = operand;
  for (int64_t axis = 0; axis < std::ssize(labels); ++axis) {
    const int64_t first = operand.AxisOf(labels[axis]);
    if (first == axis) continue;
    Assert(x.size(first) == x.size(axis), "axes with one label must have one size");
    const Tensor positions = Iota(x.editor(), {x.size(axis)});
    x = Index(MoveAxis(x, axis, first + 1), first, {positions, positions});
    labels.erase(axis--, 1);
  }
  return operand;
}

Labelled SummedDownTo(const Labelled& operand, std::string_view needed) {
  Dims axes;
  std::string kept;
  for (const char label : operand.labels)
    Has(needed, label) ? kept.push_back(label) : axes.push_back(operand.AxisOf(label));
  return {Sum(operand.x, axes), kept};
}

Labelled Contracted(Labelled lhs, Labelled rhs, const std::string& needed) {
  lhs = SummedDownTo(lhs, needed + rhs.labels);
  rhs = SummedDownTo(rhs, needed + lhs.labels);
  Shape left = lhs.x.shape(), right = rhs.x.shape();
  Dims batching[2], contracting[2];
  std::string batch, own;
  for (const char label : lhs.labels + rhs.labels) {
    if (!Has(lhs.labels, label) || !Has(rhs.labels, label)) own += label;
  }
  for (const char label : lhs.labels) {
    if (!Has(rhs.labels, label)) continue;
    const int64_t i = lhs.AxisOf(label), j = rhs.AxisOf(label);
    left[i] = right[j] = CommonShape({left[i]}, {right[j]})[0];
    Dims* const axes = Has(needed, label) ? batching : contracting;
    axes[0].push_back(i);
    axes[1].push_back(j);
    if (axes == batching) batch += label;
  }
  Editor& e = lhs.x.editor();
  const Values product =
      e.Add(Op::kDotGeneral, {Expand(lhs.x, left).value(), Expand(rhs.x, right).value()},
            {{Attr::kLhsBatching, batching[0]},
             {Attr::kRhsBatching, batching[1]},
             {Attr::kLhsContracting, contracting[0]},
             {Attr::kRhsContracting, contracting[1]}});
  return {{e, product[0]}, batch + own};
}

}  // namespace

Tensor Einsum(std::string_view equation, Tensors operands) {
  const std::string compact = absl::StrReplaceAll(std::string(equation), {{" ", ""}});
  const size_t arrow = compact.find("->");
  const std::vector<std::string> terms = absl::StrSplit(compact.substr(0, arrow), ',');
  Require(terms.size() == operands.size(), "the equation has {} terms, for {} inputs", terms.size(),
          operands.size());
  std::vector<Labelled> factors;
  std::map<char, int> counts;
  for (size_t i = 0; i < terms.size(); ++i) {
    const std::string labels = WithEllipsis(terms[i], operands[i].rank());
    Require(labels.size() == operands[i].rank(), "the term '{}' does not suit an input of rank {}",
            terms[i], operands[i].rank());
    for (const char label : labels) ++counts[label];
    factors.push_back(WithoutRepeats({operands[i], labels}));
  }
  std::string ellipsis, single;
  for (const auto [label, count] : counts) {
    if (label <= kMaxRank) ellipsis.insert(0, 1, label);
    if (label > kMaxRank && count == 1) single += label;
  }
  const std::string result =
      arrow == std::string::npos
          ? ellipsis + single
          : absl::StrReplaceAll(compact.substr(arrow + 2), {{"...", ellipsis}});

  Labelled total = factors[0];
  for (size_t i = 1; i < factors.size(); ++i) {
    std::string needed = result;
    for (size_t later = i + 1; later < factors.size(); ++later) needed += factors[later].labels;
    total = Contracted(total, factors[i], needed);
  }
  total = SummedDownTo(total, result);
  Dims permutation;
  for (const char label : result) permutation.push_back(total.AxisOf(label));
  return Transpose(total.x, permutation);
}

}  // namespace jitc::onnx

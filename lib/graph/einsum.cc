#include "graph/einsum.h"

#include <limits>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"

#include "graph/array_ops.h"
#include "graph/dims.h"
#include "graph/einsum_equation.h"
#include "graph/extents.h"
#include "graph/term.h"

namespace jitc {
namespace {

using terms::Term;

// As in NumPy. Choosing the order takes time in the cube of this.
constexpr size_t kMaxOperands = 64;
// What an unknown size counts as, in choosing the order.
constexpr double kGuessedSize = 1000;

struct Factor {
  Value value;
  Dims labels;

  // The first axis with this label, or the rank.
  int AxisOf(int64_t label) const { return absl::c_find(labels, label) - labels.begin(); }
  bool Has(int64_t label) const { return AxisOf(label) < labels.size(); }
};

class Contraction {
 public:
  Contraction(Builder& b, std::string_view text, const EinsumEquation& equation, ValueSpan operands)
      : b_(b), text_(text), result_(equation.result) {
    for (size_t i = 0; i < operands.size(); ++i) {
      factors_.push_back({operands[i], equation.operands[i]});
    }
  }

  Value Build() {
    for (Factor& factor : factors_) TakeDiagonals(factor);
    if (b_.ok()) MergeSizes();
    for (Factor& factor : factors_) Broadcast(factor);
    CountUses();
    for (Factor& factor : factors_) SumLoneAxes(factor);
    while (factors_.size() > 1 && b_.ok()) {
      const auto [first, second] = CheapestPair();
      factors_[first] = Multiply(factors_[first], factors_[second]);
      factors_.erase(factors_.begin() + second);
      CountUses();
    }
    if (!b_.ok()) return {};
    Dims permutation;
    for (const int64_t label : result_) permutation.push_back(factors_[0].AxisOf(label));
    if (absl::c_is_sorted(permutation)) return factors_[0].value;
    return b_.Transpose(factors_[0].value, permutation);
  }

 private:
  std::string Clash(int64_t label, std::string_view first, std::string_view second) const {
    const std::string name = label < 0 ? "..." : std::string(1, static_cast<char>(label));
    return fmt::format("einsum \"{}\": '{}' has the sizes {} and {}", text_, name, first, second);
  }
  void FailWithClash(int64_t label, int64_t first, int64_t second) {
    b_.Fail(
        absl::InvalidArgumentError(Clash(label, fmt::to_string(first), fmt::to_string(second))));
  }

  void RequireSquare(const Factor& factor, int first, int second) {
    const Dims& dims = factor.value.dims();
    const int64_t label = factor.labels[first];
    if (dims[first] != kUnknownDim && dims[second] != kUnknownDim) {
      if (dims[first] != dims[second]) FailWithClash(label, dims[first], dims[second]);
      return;
    }
    const Term rows(b_, b_.Reshape(b_.DimensionSize(factor.value, first), {}));
    const Term columns(b_, b_.Reshape(b_.DimensionSize(factor.value, second), {}));
    b_.Add(Op::kShapeAssertion, {rows == columns, rows, columns},
           {{Attr::kMessage, Clash(label, "{0}", "{1}")}});
  }

  // Leaves each label once.
  void TakeDiagonals(Factor& factor) {
    for (int axis = factor.labels.size() - 1; axis > 0 && b_.ok(); --axis) {
      const int first = factor.AxisOf(factor.labels[axis]);
      if (first == axis) continue;
      RequireSquare(factor, first, axis);
      const Extents shape = ExtentsOf(b_, factor.value);
      const Term rows(b_, IotaOf(b_, DType::kI64, shape, first));
      const Term columns(b_, IotaOf(b_, DType::kI64, shape, axis));
      factor.value = ReduceSum(b_, Select(rows == columns, Term(b_, factor.value), 0), {axis});
      factor.labels.erase(factor.labels.begin() + axis);
    }
  }

  void MergeSizes() {
    for (const Factor& factor : factors_) {
      for (int axis = 0; axis < factor.labels.size(); ++axis) {
        const int64_t label = factor.labels[axis];
        Extent& size = sizes_.try_emplace(label, Extent{1}).first->second;
        if (MergeDimension(b_, size, factor.value, axis)) continue;
        return FailWithClash(label, size.known, factor.value.dims()[axis]);
      }
    }
  }

  // An axis of size 1 that would be repeated is dropped, as the factor does not vary along it. An
  // unknown size may turn out to be 1 only within "...".
  void Broadcast(Factor& factor) {
    if (!b_.ok()) return;
    Dims labels;
    Extents kept, repeated;
    bool may_repeat = false;
    for (int axis = 0; axis < factor.labels.size(); ++axis) {
      const int64_t label = factor.labels[axis];
      const int64_t size = factor.value.dims()[axis];
      if (size == 1 && sizes_[label].known != 1) continue;
      const bool is_flexible = size == kUnknownDim && label < 0;
      may_repeat |= is_flexible;
      labels.push_back(label);
      kept.push_back(ExtentOf(b_, factor.value, axis));
      repeated.push_back(is_flexible ? sizes_[label] : kept.back());
    }
    if (labels != factor.labels) factor = {ReshapeTo(b_, factor.value, kept), labels};
    if (may_repeat)
      factor.value = BroadcastTo(b_, factor.value, repeated, Sequence(0, labels.size()));
  }

  void CountUses() {
    uses_.clear();
    for (const int64_t label : result_) ++uses_[label];
    for (const Factor& factor : factors_) {
      for (const int64_t label : factor.labels) ++uses_[label];
    }
  }

  void SumLoneAxes(Factor& factor) {
    Dims lone, labels;
    for (int axis = 0; axis < factor.labels.size(); ++axis) {
      if (uses_[factor.labels[axis]] == 1) {
        lone.push_back(axis);
      } else {
        labels.push_back(factor.labels[axis]);
      }
    }
    if (!lone.empty()) factor = {ReduceSum(b_, factor.value, lone), labels};
  }

  // The multiplications of a product, and the elements that it stores.
  double Cost(const Factor& x, const Factor& y) {
    double kept = 1, summed = 1;
    for (const auto& [label, extent] : sizes_) {
      const int holders = x.Has(label) + y.Has(label);
      const double size = extent.known == kUnknownDim ? kGuessedSize : extent.known;
      if (holders > 0) (uses_[label] > holders ? kept : summed) *= size;
    }
    return kept * summed + kept;
  }

  std::pair<size_t, size_t> CheapestPair() {
    std::pair<size_t, size_t> best = {0, 1};
    double least = std::numeric_limits<double>::infinity();
    for (size_t second = 1; second < factors_.size(); ++second) {
      for (size_t first = 0; first < second; ++first) {
        const double cost = Cost(factors_[first], factors_[second]);
        if (cost >= least) continue;
        least = cost;
        best = {first, second};
      }
    }
    return best;
  }

  Factor Multiply(const Factor& x, const Factor& y) {
    Dims labels, x_batch, y_batch, x_summed, y_summed;
    for (const int64_t label : x.labels) {
      if (!y.Has(label)) continue;
      const bool is_kept = uses_[label] > 2;
      (is_kept ? x_batch : x_summed).push_back(x.AxisOf(label));
      (is_kept ? y_batch : y_summed).push_back(y.AxisOf(label));
      if (is_kept) labels.push_back(label);
    }
    for (const int64_t axis : OtherDims(x.labels.size(), x_batch, x_summed))
      labels.push_back(x.labels[axis]);
    for (const int64_t axis : OtherDims(y.labels.size(), y_batch, y_summed))
      labels.push_back(y.labels[axis]);
    return {b_.Apply(Op::kDotGeneral, {x.value, y.value},
                     {{Attr::kLhsBatching, x_batch},
                      {Attr::kRhsBatching, y_batch},
                      {Attr::kLhsContracting, x_summed},
                      {Attr::kRhsContracting, y_summed}}),
            labels};
  }

  Builder& b_;
  std::string_view text_;
  Dims result_;
  std::vector<Factor> factors_;
  std::map<int64_t, Extent> sizes_;
  std::map<int64_t, int> uses_;  // Of each label, by the factors and the result.
};

absl::StatusOr<EinsumEquation> Check(std::string_view text, ValueSpan operands) {
  if (operands.size() > kMaxOperands)
    return InvalidArgument("it has more than {} operands", kMaxOperands);
  Dims ranks;
  for (const Value operand : operands) {
    if (operand.dtype() != operands[0].dtype()) {
      return InvalidArgument("the operands must have one element type, not {} and {}",
                             Name(operands[0].dtype()), Name(operand.dtype()));
    }
    ranks.push_back(operand.rank());
  }
  return ParseEinsum(text, ranks);
}

}  // namespace

Value Einsum(Builder& b, std::string_view equation, ValueSpan operands) {
  if (!b.ok()) return {};
  const absl::StatusOr<EinsumEquation> parsed = Check(equation, operands);
  if (parsed.ok()) return Contraction(b, equation, *parsed, operands).Build();
  return b.Fail(
      InvalidArgument("einsum \"{}\": {}", equation, std::string(parsed.status().message())));
}

}  // namespace jitc

// The derivatives of ops that combine elements, whatever their combiner.
#include <utility>

#include "absl/algorithm/container.h"

#include "graph/dims.h"
#include "passes/rewriter.h"
#include "passes/transform/differentiate.h"
#include "passes/transform/rules.h"

namespace jitc::transform {
namespace {

// The positions of the inexact ones.
Dims SmoothLanes(const Terms& results) {
  Dims lanes;
  for (size_t i = 0; i < results.size(); ++i) {
    if (IsInexact(results[i].dtype())) lanes.push_back(i);
  }
  return lanes;
}

// The combiner of pairs of a number and its tangent, which is associative if `combiner` is.
GraphPtr DualCombiner(Builder& outer, const GraphPtr& combiner, const Dims& lanes) {
  const GraphPtr plain = OnArrays(outer, combiner, {});
  std::vector<TensorType> side = combiner->result_types();
  const size_t count = side.size();
  for (const int64_t lane : lanes) side.push_back(side[lane]);
  return Region(outer, Joined(side, side), [&](const Terms& p) {
    Builder& b = p[0].builder();
    Values tangents(2 * count);
    for (size_t i = 0; i < lanes.size(); ++i) {
      tangents[lanes[i]] = p[count + i];
      tangents[count + lanes[i]] = p[side.size() + count + i];
    }
    const Terms arguments = Joined(Part(p, 0, count), Part(p, side.size(), count));
    const Duals duals = Pushforward(b, *plain, ToValues(arguments), tangents, Present(tangents));
    Terms results = ToTerms(b, duals.values);
    for (const int64_t lane : lanes) results.push_back(OrZeros(duals.tangents[lane], p[lane]));
    return results;
  });
}

// Composes maps g -> c + A g, each given as the k * k elements of A and then the k of c.
GraphPtr AffineCombiner(Builder& outer, DType dtype, size_t k) {
  const size_t size = k * k + k;
  return Region(outer, std::vector<TensorType>(2 * size, {dtype}), [&](const Terms& p) {
    const Terms first = Part(p, 0, size);
    const Terms second = Part(p, size, size);
    Terms both = second;
    for (size_t row = 0; row < k; ++row) {
      for (size_t j = 0; j < k; ++j) {
        const Term factor = second[row * k + j];
        for (size_t column = 0; column < k; ++column) {
          const Term part = factor * first[j * k + column];
          both[row * k + column] = j == 0 ? part : both[row * k + column] + part;
        }
        // A product of many factors may overflow where nothing depends on it.
        const Term carried = first[k * k + j];
        both[k * k + row] = both[k * k + row] + KeepZeros(carried, factor * carried);
      }
    }
    return both;
  });
}

// A fold along the last axis of n elements passes through n + 1 states. The cotangent of each is
// its own plus that of the next, pulled back through one step: a linear recurrence, so a scan.
class Fold {
 public:
  Fold(Builder& b, const GraphPtr& combiner, const Terms& inputs, const Terms& inits)
      : b_(b), axis_(inputs[0].rank() - 1), lanes_(SmoothLanes(inputs)), arguments_(inputs) {
    const Terms after = AddOp(b, Op::kScan, Joined(inputs, inits), {{Attr::kDimension, axis_}},
                              {combiner}, inputs.size());
    for (size_t i = 0; i < inputs.size(); ++i) {
      arguments_[i] = ShapedLike(PadAlong(after[i], axis_, 1, -1, inits[i]), inputs[0]);
    }
    arguments_ = Joined(arguments_, inputs);
    step_ = OnArrays(b, combiner, inputs[0].dims());
  }

  // From the cotangents of all states, those of the inputs and then of the initial values.
  Values Cotangents(const Terms& of_states) {
    const size_t count = of_states.size();
    const Terms totals = Accumulate(of_states);
    Values seeds(count), results(2 * count);
    for (size_t i = 0; i < lanes_.size() && b_.ok(); ++i) {
      const Term total = Convert(totals[i], of_states[lanes_[i]].dtype());
      seeds[lanes_[i]] = PadAlong(total, axis_, -1, 0);
      results[count + lanes_[i]] = Sum(CutAlong(total, axis_, 0, 1), Sequence(0, axis_ + 1));
    }
    absl::c_copy(Part(PullBack(seeds), count, count), results.begin());
    return results;
  }

 private:
  Values PullBack(const Values& seeds) {
    if (!b_.ok()) return Values(arguments_.size());
    Dependences all;
    for (const Term argument : arguments_) all.push_back(IsInexact(argument.dtype()));
    return Pullback(b_, *step_, ToValues(arguments_), all, {seeds, /*are_masked=*/true});
  }

  Terms Accumulate(const Terms& of_states) {
    const size_t k = lanes_.size();
    DType dtype = DType::kF32;
    for (const int64_t lane : lanes_) {
      const DType own = of_states[lane].dtype();
      const bool is_double = RealType(own) == DType::kF64 || RealType(dtype) == DType::kF64;
      const bool is_complex = IsComplex(own) || IsComplex(dtype);
      dtype = is_complex ? (is_double ? DType::kC128 : DType::kC64)
                         : (is_double ? DType::kF64 : DType::kF32);
    }
    Terms maps(k * k + k), inits(k * k + k, Number(b_, dtype, 0));
    for (size_t column = 0; column < k; ++column) {
      Values unit(of_states.size());
      unit[lanes_[column]] = arguments_[lanes_[column]].Filled(1);
      const Values slopes = PullBack(unit);
      for (size_t row = 0; row < k; ++row) {
        const Term slope = OrZeros(slopes[lanes_[row]], arguments_[lanes_[row]]);
        maps[row * k + column] = PadAlong(Convert(slope, dtype), axis_, 0, 1);
      }
      maps[k * k + column] = Convert(of_states[lanes_[column]], dtype);
      inits[column * k + column] = Number(b_, dtype, 1);
    }
    const Terms composed = AddOp(b_, Op::kScan, Joined(maps, inits),
                                 {{Attr::kDimension, axis_}, {Attr::kReverse, true}},
                                 {AffineCombiner(b_, dtype, k)}, maps.size());
    return Part(composed, k * k, k);
  }

  Builder& b_;
  const int64_t axis_;
  const Dims lanes_;
  Terms arguments_;  // Of every step at once.
  GraphPtr step_;
};

// The recurrence multiplies by slopes, which does not describe a function of a number's parts.
bool SplitsComplexNumbers(const Graph& combiner) {
  return AnyNode(combiner, [](const Node& node) {
    const bool mixes = absl::c_any_of(node.operands, [&](Value x) {
      return IsInexact(x.dtype()) && IsInexact(node.types[0].dtype) &&
             IsComplex(x.dtype()) != IsComplex(node.types[0].dtype);
    });
    return mixes ||
           ((node.op == Op::kConj || node.op == Op::kSign) && IsComplex(node.type().dtype));
  });
}

}  // namespace

Values TangentsThroughCombiner(const Site& s, ValueSpan tangents) {
  const size_t count = s.y.size();
  const Dims lanes = SmoothLanes(s.y);
  const size_t second = s.node.op == Op::kScatter ? count + 1 : count;
  const auto with_tangents = [&](size_t first) {
    Terms list = Part(s.x, first, count);
    for (const int64_t lane : lanes) list.push_back(OrZeros(tangents[first + lane], list[lane]));
    return list;
  };
  Terms operands = Joined(with_tangents(0), Part(s.x, count, second - count));
  operands = Joined(operands, with_tangents(second));
  operands.insert(operands.end(), s.x.begin() + second + count, s.x.end());
  const Terms duals = AddOp(s.b, s.node.op, operands, s.node.attrs,
                            {DualCombiner(s.b, s.node.regions[0], lanes)}, count + lanes.size());
  Values results(count);
  for (size_t i = 0; i < lanes.size(); ++i) results[lanes[i]] = duals[count + i];
  return results;
}

Values CotangentsThroughCombiner(const Site& s, ValueSpan cotangents) {
  const size_t count = s.y.size();
  if (SplitsComplexNumbers(*s.node.regions[0])) {
    s.b.Fail(
        Unimplemented("{} has no reverse derivative if its combiner takes complex numbers apart",
                      Name(s.node.op)));
  }
  const bool is_scan = s.node.op == Op::kScan;
  const bool is_reverse = s.Int(Attr::kReverse) != 0;
  Dims folded = is_scan ? Dims{s.Int(Attr::kDimension)} : s.Ints(Attr::kDimensions);
  absl::c_sort(folded);
  const Dims kept = OtherDims(s.x[0].rank(), folded);
  const Dims order = Joined(kept, folded);
  const int64_t last = std::ssize(kept);
  Quantities moved;
  for (const int64_t axis : order) moved.push_back(LengthOf(s.x[0], axis));
  Quantity length = 1;
  for (size_t i = last; i < moved.size(); ++i) length = length * moved[i];
  const auto turned = [&](Term x) { return is_reverse ? Reverse(x, {last}) : x; };
  const auto in_rows = [&](Term x) {
    return turned(Arrange(Transpose(x, order), Joined(Part(moved, 0, last), {length})));
  };
  Terms inputs, of_states;
  for (size_t i = 0; i < count; ++i) {
    inputs.push_back(in_rows(s.x[i]));
    const Term ct = OrZeros(cotangents[i], s.y[i]);
    of_states.push_back(is_scan ? PadAlong(in_rows(ct), last, 1, 0)
                                : PadAlong(InsertAxis(ct, last), last, length, 0));
  }
  if (!s.b.ok()) return Values(2 * count);
  Values results =
      Fold(s.b, s.node.regions[0], inputs, Part(s.x, count, count)).Cotangents(of_states);
  Dims back(order.size());
  for (size_t i = 0; i < order.size(); ++i) back[order[i]] = i;
  for (size_t i = 0; i < count; ++i) {
    if (results[i]) results[i] = Transpose(Arrange(turned({s.b, results[i]}), moved), back);
  }
  return results;
}

}  // namespace jitc::transform

// Elements: ops that combine many elements into one.

#include "absl/algorithm/container.h"

#include "lower/fusion/elements.h"

namespace jitc {
namespace {

bool IsProduct(const Node& node) {
  return node.op == Op::kDotGeneral || node.op == Op::kConvolution;
}

}  // namespace

bool IsReduction(const Node& node) {
  return node.op == Op::kReduce || node.op == Op::kReduceWindow || IsProduct(node);
}

Dims ReducedExtents(const Node& node) {
  if (node.op == Op::kReduceWindow) return node.attrs.Ints(Attr::kSizes);
  Dims extents;
  if (node.op == Op::kConvolution) {
    // The window, then the input features.
    const Dims& layout = node.attrs.Ints(Attr::kKernelLayout);
    for (size_t i = 2; i < layout.size(); ++i) extents.push_back(node.operand(1).dims()[layout[i]]);
    extents.push_back(node.operand(1).dims()[layout[1]]);
  } else if (node.op == Op::kDotGeneral || node.op == Op::kAttention) {
    for (int64_t d : node.attrs.Ints(Attr::kLhsContracting)) {
      extents.push_back(node.operand(0).dims()[d]);
    }
  } else {
    for (int d = 0; d < node.operand(0).rank(); ++d) {
      if (absl::c_linear_search(node.attrs.Ints(Attr::kDimensions), d)) {
        extents.push_back(node.operand(0).dims()[d]);
      }
    }
  }
  return extents;
}

DType AccumulatorType(const Node& node) {
  const DType types[] = {node.type().dtype, node.operand(0).dtype(), node.operand(1).dtype()};
  if (absl::c_linear_search(types, DType::kF64)) return DType::kF64;
  return absl::c_any_of(types, IsFloat) ? DType::kF32 : node.type().dtype;
}

ExprList Elements::CombinedInputs(const Node& node, ExprSpan index, ExprSpan inner) {
  const Attributes& attrs = node.attrs;
  ExprList at;
  if (node.op == Op::kReduce) {
    for (int d = 0; d < node.operand(0).rank(); ++d) {
      ExprSpan& source = absl::c_linear_search(attrs.Ints(Attr::kDimensions), d) ? inner : index;
      at.push_back(source.front());
      source.remove_prefix(1);
    }
  } else if (node.op == Op::kReduceWindow) {
    for (size_t d = 0; d < index.size(); ++d) {
      at.push_back(
          pool_.Affine({index[d], inner[d]},
                       {attrs.Ints(Attr::kStrides)[d], attrs.Ints(Attr::kWindowDilations)[d]},
                       -attrs.Ints(Attr::kPaddingLow)[d]));
    }
  } else {
    at.assign(index.begin(), index.end());
  }
  ExprList inputs;
  for (int i = 0; i < node.result_count(); ++i) {
    inputs.push_back(node.op == Op::kReduceWindow
                         ? ReadPadded(node.operand(i), at, attrs.Ints(Attr::kBaseDilations),
                                      Read(node.operand(node.result_count() + i)))
                         : Read(node.operand(i), at));
  }
  return inputs;
}

ExprList FactorIndex(const Node& dot, int side, ExprSpan index, ExprSpan inner) {
  const Dims& batching = dot.attrs.Ints(side == 0 ? Attr::kLhsBatching : Attr::kRhsBatching);
  const Dims& contracting =
      dot.attrs.Ints(side == 0 ? Attr::kLhsContracting : Attr::kRhsContracting);
  ExprList at(dot.operand(side).rank(), nullptr);
  for (size_t i = 0; i < batching.size(); ++i) at[batching[i]] = index[i];
  for (size_t i = 0; i < contracting.size(); ++i) at[contracting[i]] = inner[i];
  const size_t free_count = at.size() - batching.size() - contracting.size();
  size_t next_free = side == 0 ? batching.size() : index.size() - free_count;
  for (const Expr*& free : at) {
    if (free == nullptr) free = index[next_free++];
  }
  return at;
}

ExprList Elements::DotFactors(const Node& node, ExprSpan index, ExprSpan inner) {
  return {Read(node.operand(0), FactorIndex(node, 0, index, inner)),
          Read(node.operand(1), FactorIndex(node, 1, index, inner))};
}

ExprList Elements::ConvolutionFactors(const Node& node, ExprSpan index, ExprSpan inner) {
  const Attributes& attrs = node.attrs;
  const Value input = node.operand(0);
  const Value kernel = node.operand(1);
  const Dims& in = attrs.Ints(Attr::kInputLayout);
  const Dims& weights = attrs.Ints(Attr::kKernelLayout);
  const Dims& out = attrs.Ints(Attr::kOutputLayout);
  const Expr* feature = index[out[1]];
  // The output feature decides the group, which offsets the input's batch or feature.
  const auto grouped = [&](Attr groups, int64_t group_size, const Expr* within) {
    if (attrs.Int(groups) == 1) return within;
    const Expr* group = pool_.FloorDiv(feature, node.dims()[out[1]] / attrs.Int(groups));
    return pool_.Affine({group, within}, {group_size, 1});
  };

  ExprList position(input.rank(), nullptr);
  ExprList tap(kernel.rank(), nullptr);
  Dims dilations(input.rank(), 1);
  position[in[0]] = grouped(Attr::kBatchGroups, node.dims()[out[0]], index[out[0]]);
  position[in[1]] = grouped(Attr::kFeatureGroups, kernel.dims()[weights[1]], inner.back());
  tap[weights[0]] = feature;
  tap[weights[1]] = inner.back();
  for (size_t s = 0; s + 2 < in.size(); ++s) {
    position[in[s + 2]] =
        pool_.Affine({index[out[s + 2]], inner[s]},
                     {attrs.Ints(Attr::kStrides)[s], attrs.Ints(Attr::kWindowDilations)[s]},
                     -attrs.Ints(Attr::kPaddingLow)[s]);
    dilations[in[s + 2]] = attrs.Ints(Attr::kBaseDilations)[s];
    tap[weights[s + 2]] = attrs.Ints(Attr::kWindowReversal)[s] != 0
                              ? pool_.Scale(inner[s], -1, kernel.dims()[weights[s + 2]] - 1)
                              : inner[s];
  }
  const Expr* patch = ReadPadded(input, position, dilations, pool_.Bits(input.dtype(), 0));
  return {patch, Read(kernel, tap)};
}

Reduction Elements::ReductionOf(const Node& node, ExprSpan index, ExprSpan inner) {
  if (IsProduct(node)) {
    const DType dtype = AccumulatorType(node);
    const bool is_bool = dtype == DType::kBool;
    ExprList factors = node.op == Op::kDotGeneral ? DotFactors(node, index, inner)
                                                  : ConvolutionFactors(node, index, inner);
    for (const Expr*& factor : factors) factor = pool_.Convert(factor, dtype);
    return {.inits = {pool_.Bits(dtype, 0)},
            .inputs = {pool_.Apply(is_bool ? Op::kAnd : Op::kMultiply, factors)},
            .combiner = {{pool_.Apply(is_bool ? Op::kOr : Op::kAdd,
                                      {pool_.Symbol(dtype, 0), pool_.Symbol(dtype, 1)})}},
            .may_fuse_product = IsFloat(dtype),
            .is_full_precision = node.attrs.Flag(Attr::kFullPrecision)};
  }
  Reduction reduction{.inputs = CombinedInputs(node, index, inner),
                      .combiner = TranslateRegion(pool_, *node.regions[0])};
  for (int i = 0; i < node.result_count(); ++i) {
    reduction.inits.push_back(Read(node.operand(node.result_count() + i)));
  }
  return reduction;
}

const Expr* Elements::Unrolled(Value value, ExprSpan index) {
  const Node& node = *value.node;
  const Dims extents = ReducedExtents(node);
  ExprList sum;
  for (int64_t point = 0; point < Product(extents); ++point) {
    const Reduction step = ReductionOf(node, index, pool_.Delinearize(pool_.Index(point), extents));
    if (point == 0) sum = step.inits;
    sum.insert(sum.end(), step.inputs.begin(), step.inputs.end());
    sum = step.combiner.Call(pool_, sum);
  }
  return pool_.Convert(sum[value.index], value.dtype());
}

}  // namespace jitc

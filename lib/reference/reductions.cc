// Ops that fold elements with a combiner, from first to last.
#include <algorithm>

#include "graph/dims.h"
#include "reference/ops.h"
#include "reference/scalar_function.h"
#include "reference/sum.h"
#include "reference/window.h"

namespace jitc::reference {
namespace {

// True if `combiner` is (a, b) -> op(a, b), in either order, on floats or complex numbers.
bool IsFloatCombiner(const Graph& combiner, Op op) {
  if (combiner.results().size() != 1) return false;
  const Node* node = combiner.results()[0].DefinedBy(op);
  return node != nullptr && IsFloat(RealType(node->type().dtype)) &&
         std::is_permutation(node->operands.begin(), node->operands.end(),
                             combiner.parameters().begin(), combiner.parameters().end());
}

// The running state of a reduction. Long or half-precision sums and products of floats are kept
// wide and rounded when read; any other combiner is applied as written.
class Fold {
 public:
  // `operands` are the inputs, then the initial values. A result has up to `length` terms.
  Fold(const Node& node, LiteralSpan operands, int64_t length)
      : combiner_(*node.regions[0]), count_(node.result_count()), dtype_(node.types[0].dtype) {
    if (length > kMaxShortSum || IsHalf(dtype_)) {
      if (IsFloatCombiner(*node.regions[0], Op::kAdd)) kind_ = Kind::kSum;
      if (IsFloatCombiner(*node.regions[0], Op::kMultiply)) kind_ = Kind::kProduct;
    }
    for (int i = 0; i < count_; ++i) {
      inputs_.push_back(Converted(operands[i], node.types[i].dtype));
      inits_.push_back(Converted(operands[count_ + i], node.types[i].dtype));
    }
  }

  void Start() {
    for (int i = 0; i < count_; ++i) combiner_.argument(i) = At(inits_[i], 0);
    if (kind_ == Kind::kGeneral) return;
    product_ = ToComplex(dtype_, At(inits_[0], 0));
    real_sum_ = CompensatedSum<double>(static_cast<double>(product_.real()));
    imag_sum_ = CompensatedSum<double>(static_cast<double>(product_.imag()));
  }

  void AddInput(int64_t offset) { Add(inputs_, offset); }
  void AddInit() { Add(inits_, 0); }

  void Store(std::vector<Array>& results, int64_t offset) {
    if (kind_ == Kind::kSum) {
      results[0].Set(offset, FromComplex(dtype_, {real_sum_.value(), imag_sum_.value()}));
    } else if (kind_ == Kind::kProduct) {
      results[0].Set(offset, FromComplex(dtype_, product_));
    } else {
      for (int i = 0; i < count_; ++i) results[i].Set(offset, combiner_.argument(i));
    }
  }

  const absl::Status& status() const { return combiner_.status(); }

 private:
  enum class Kind : uint8_t { kGeneral, kSum, kProduct };

  void Add(const Literals& source, int64_t offset) {
    if (kind_ == Kind::kGeneral) {
      for (int i = 0; i < count_; ++i) combiner_.argument(count_ + i) = At(source[i], offset);
      combiner_.Call();
      for (int i = 0; i < count_; ++i) combiner_.argument(i) = combiner_.result(i);
      return;
    }
    const Element x = At(source[0], offset);
    if (kind_ == Kind::kSum) {
      real_sum_.Add(ToDouble(RealType(dtype_), x));
      if (IsComplex(dtype_)) imag_sum_.Add(ToDouble(RealType(dtype_), {x.imag_bits}));
    } else if (IsComplex(dtype_)) {
      product_ *= ToComplex(dtype_, x);
    } else {
      product_.real(product_.real() * ToDouble(dtype_, x));
    }
  }

  ScalarFunction combiner_;  // Its first arguments are the accumulators.
  int count_;
  DType dtype_;  // Of a sum or product, which is its node's only result.
  Kind kind_ = Kind::kGeneral;
  Literals inputs_;
  Literals inits_;
  CompensatedSum<double> real_sum_;
  CompensatedSum<double> imag_sum_;
  WideComplex product_;
};

}  // namespace

absl::StatusOr<Literals> Reduce(const Node& node, LiteralSpan operands) {
  const TensorType& input = operands[0].type();
  const Dims kept = OtherDims(input.rank(), node.attrs.Ints(Attr::kDimensions));
  const Dims reduced = OtherDims(input.rank(), kept);
  // With the reduced dimensions last, each result folds one contiguous run.
  Literals arranged(operands.begin(), operands.end());
  for (int i = 0; i < node.result_count(); ++i) {
    arranged[i] = Transposed(operands[i], Joined(kept, reduced));
  }
  const int64_t run_count = Product(node.dims());
  const int64_t run_length = Product(Pick(input.dims, reduced));

  Fold fold(node, arranged, run_length);
  std::vector<Array> results = MakeArrays(node.types);
  for (int64_t run = 0; run < run_count; ++run) {
    fold.Start();
    for (int64_t i = 0; i < run_length; ++i) fold.AddInput(run * run_length + i);
    fold.Store(results, run);
  }
  JITC_RETURN_IF_ERROR(fold.status());
  return FinishAll(std::move(results));
}

absl::StatusOr<Literals> ReduceWindow(const Node& node, LiteralSpan operands) {
  const Dims& sizes = node.attrs.Ints(Attr::kSizes);
  const Window window(node.attrs, operands[0].type().dims, sizes);
  Fold fold(node, operands, Product(sizes));
  std::vector<Array> results = MakeArrays(node.types);
  ForEachIndex(node.dims(), [&](DimSpan position, int64_t result_offset) {
    fold.Start();
    // The specification pads with the initial value.
    window.ForEachPlace(position, [&](int64_t offset) {
      offset == Window::kPadding ? fold.AddInit() : fold.AddInput(offset);
    });
    fold.Store(results, result_offset);
  });
  JITC_RETURN_IF_ERROR(fold.status());
  return FinishAll(std::move(results));
}

absl::StatusOr<Literals> Scan(const Node& node, LiteralSpan operands) {
  const bool reverse = node.attrs.Flag(Attr::kReverse);
  const int64_t dimension = node.attrs.Int(Attr::kDimension);
  Fold fold(node, operands, node.dims()[dimension]);
  std::vector<Array> results = MakeArrays(node.types);
  ForEachLine(node.dims(), dimension, [&](Line line) {
    fold.Start();
    for (int64_t i = 0; i < line.length; ++i) {
      const int64_t offset = line[reverse ? line.length - 1 - i : i];
      fold.AddInput(offset);
      fold.Store(results, offset);
    }
  });
  JITC_RETURN_IF_ERROR(fold.status());
  return FinishAll(std::move(results));
}

absl::StatusOr<Literals> SelectAndScatter(const Node& node, LiteralSpan operands) {
  const Literal& x = operands[0];
  const Literal source = Converted(operands[1], node.type().dtype);
  const Window window(node.attrs, x.type().dims, node.attrs.Ints(Attr::kSizes));
  ScalarFunction keeps_first(*node.regions[0]);
  ScalarFunction combiner(*node.regions[1]);
  Array result(Converted(operands[2], node.type().dtype).WithType(node.type()));
  ForEachIndex(source.type().dims, [&](DimSpan position, int64_t source_offset) {
    int64_t selected = Window::kPadding;
    window.ForEachPlace(position, [&](int64_t candidate) {
      if (candidate == Window::kPadding) return;
      if (selected != Window::kPadding) {
        keeps_first.argument(0) = At(x, selected);
        keeps_first.argument(1) = At(x, candidate);
        keeps_first.Call();
        if (keeps_first.result().bits != 0) return;
      }
      selected = candidate;
    });
    if (selected == Window::kPadding) return;
    combiner.argument(0) = result.Get(selected);
    combiner.argument(1) = At(source, source_offset);
    combiner.Call();
    result.Set(selected, combiner.result());
  });
  JITC_RETURN_IF_ERROR(keeps_first.status());
  JITC_RETURN_IF_ERROR(combiner.status());
  return Literals{std::move(result).Finish()};
}

}  // namespace jitc::reference

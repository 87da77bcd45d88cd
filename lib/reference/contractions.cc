// Dot products and convolutions. Both lay their operands out so that each result is the inner
// product of two contiguous runs, in one of three types: uint64_t, double or complex double.
#include <algorithm>
#include <cmath>
#include <complex>
#include <type_traits>

#include "graph/dims.h"
#include "reference/ops.h"
#include "reference/sum.h"
#include "reference/window.h"

namespace jitc::reference {
namespace {

using Complex = std::complex<double>;

template <typename T>
constexpr DType kAccumulatorType = std::is_same_v<T, uint64_t> ? DType::kU64
                                   : std::is_same_v<T, double> ? DType::kF64
                                                               : DType::kC128;

// The elements of `x`, transposed, for a contraction whose result has type `result`.
template <typename T>
std::vector<T> Arrange(const Literal& x, DimSpan permutation, DType result) {
  const Literal operand = IsFloat(RealType(result)) ? x : Converted(x, result);
  std::vector<T> elements(x.type().element_count());
  Converted(Transposed(operand, permutation), kAccumulatorType<T>).CopyTo(elements.data());
  return elements;
}

// Halving makes the error grow with only the logarithm of the length.
template <typename T>
T PairwiseSum(const T* a, const T* b, int64_t length) {
  if (length > kMaxShortSum) {
    const int64_t half = length / 2;
    return PairwiseSum(a, b, half) + PairwiseSum(a + half, b + half, length - half);
  }
  T sum = 0;
  for (int64_t i = 0; i < length; ++i) sum += a[i] * b[i];
  return sum;
}

// Rounds to the precision in which a `result` accumulates.
double Rounded(double x, DType result) {
  return RealType(result) == DType::kF64 ? x : static_cast<float>(x);
}

uint64_t MultiplyAdd(uint64_t a, uint64_t b, uint64_t sum, DType) { return a * b + sum; }

double MultiplyAdd(double a, double b, double sum, DType result) {
  return Rounded(std::fma(a, b, sum), result);
}

Complex MultiplyAdd(Complex a, Complex b, Complex sum, DType result) {
  const Complex product = a * b;
  return {Rounded(sum.real() + Rounded(product.real(), result), result),
          Rounded(sum.imag() + Rounded(product.imag(), result), result)};
}

template <typename T>
Element InnerProduct(const T* a, const T* b, int64_t length, DType result) {
  T sum = 0;
  if (length > kMaxShortSum) {
    sum = PairwiseSum(a, b, length);
  } else {
    for (int64_t i = 0; i < length; ++i) sum = MultiplyAdd(a[i], b[i], sum, result);
  }
  constexpr DType kType = kAccumulatorType<T>;
  return Convert(kType, result, LoadElement(kType, reinterpret_cast<const std::byte*>(&sum)));
}

template <typename T>
Literal DotGeneralIn(const Node& node, const Literal& lhs, const Literal& rhs) {
  const DType dtype = node.type().dtype;
  const Dims& lhs_batching = node.attrs.Ints(Attr::kLhsBatching);
  const Dims& rhs_batching = node.attrs.Ints(Attr::kRhsBatching);
  const Dims& lhs_contracting = node.attrs.Ints(Attr::kLhsContracting);
  const Dims& rhs_contracting = node.attrs.Ints(Attr::kRhsContracting);
  const Dims lhs_free = OtherDims(lhs.type().rank(), lhs_batching, lhs_contracting);
  const Dims rhs_free = OtherDims(rhs.type().rank(), rhs_batching, rhs_contracting);
  const std::vector<T> a = Arrange<T>(lhs, Joined(lhs_batching, lhs_free, lhs_contracting), dtype);
  const std::vector<T> b = Arrange<T>(rhs, Joined(rhs_batching, rhs_free, rhs_contracting), dtype);
  const int64_t batches = Product(Pick(lhs.type().dims, lhs_batching));
  const int64_t rows = Product(Pick(lhs.type().dims, lhs_free));
  const int64_t columns = Product(Pick(rhs.type().dims, rhs_free));
  const int64_t depth = Product(Pick(lhs.type().dims, lhs_contracting));

  Array result(node.type());
  ForEachIndex({batches, rows, columns}, [&](DimSpan index, int64_t offset) {
    const T* row = a.data() + (index[0] * rows + index[1]) * depth;
    const T* column = b.data() + (index[0] * columns + index[2]) * depth;
    result.Set(offset, InnerProduct(row, column, depth, dtype));
  });
  return std::move(result).Finish();
}

// Turns a convolution's layout, which lists the features second, into one that lists them last.
Dims FeaturesLast(DimSpan layout) { return Joined({layout[0]}, layout.subspan(2), {layout[1]}); }

Literal ReverseWindows(const Node& node, const Literal& kernel) {
  const Dims& layout = node.attrs.Ints(Attr::kKernelLayout);
  const Dims& reversal = node.attrs.Ints(Attr::kWindowReversal);
  Dims reversed;
  for (int d = 0; d < reversal.size(); ++d) {
    if (reversal[d] != 0) reversed.push_back(layout[2 + d]);
  }
  return Reversed(kernel, reversed);
}

template <typename T>
Literal ConvolutionIn(const Node& node, const Literal& input, const Literal& kernel) {
  const DType dtype = node.type().dtype;
  const Dims input_order = FeaturesLast(node.attrs.Ints(Attr::kInputLayout));
  const Dims kernel_order = FeaturesLast(node.attrs.Ints(Attr::kKernelLayout));
  const Dims output_order = FeaturesLast(node.attrs.Ints(Attr::kOutputLayout));
  const std::vector<T> pixels = Arrange<T>(input, input_order, dtype);
  const std::vector<T> filters = Arrange<T>(ReverseWindows(node, kernel), kernel_order, dtype);
  const Dims input_dims = Pick(input.type().dims, input_order);
  const Dims kernel_dims = Pick(kernel.type().dims, kernel_order);
  const auto spatial = [](DimSpan dims) { return dims.subspan(1, dims.size() - 2); };
  const Window window(node.attrs, spatial(input_dims), spatial(kernel_dims));
  const int64_t image_size = Product(spatial(input_dims));
  const int64_t features = input_dims.back();
  const int64_t group_features = kernel_dims.back();

  // Groups split the filters, and either the input's batch or its features.
  const int64_t batch_groups = node.attrs.Int(Attr::kBatchGroups);
  const int64_t groups = batch_groups * node.attrs.Int(Attr::kFeatureGroups);
  const int64_t group_filters = kernel_dims.front() / groups;
  const int64_t group_stride =
      batch_groups > 1 ? input_dims.front() / groups * image_size * features : group_features;

  Array result(TensorType{dtype, Pick(node.dims(), output_order)});
  Dims patch_dims = result.type().dims;
  patch_dims.back() = groups;
  std::vector<T> patch(Product(spatial(kernel_dims)) * group_features);
  ForEachIndex(patch_dims, [&](DimSpan index, int64_t patch_number) {
    const int64_t image = index.front() * image_size * features + index.back() * group_stride;
    auto next = patch.begin();
    window.ForEachPlace(spatial(index), [&](int64_t pixel) {
      next = pixel == Window::kPadding
                 ? std::fill_n(next, group_features, T{0})
                 : std::copy_n(pixels.begin() + image + pixel * features, group_features, next);
    });
    for (int64_t i = 0; i < group_filters; ++i) {
      const T* filter = filters.data() + (index.back() * group_filters + i) * patch.size();
      const Element sum = InnerProduct(patch.data(), filter, std::ssize(patch), dtype);
      result.Set(patch_number * group_filters + i, sum);
    }
  });

  Dims to_output(output_order.size());
  for (int d = 0; d < output_order.size(); ++d) to_output[output_order[d]] = d;
  return Transposed(std::move(result).Finish(), to_output);
}

}  // namespace

Literal DotGeneral(const Node& node, const Literal& lhs, const Literal& rhs) {
  if (IsComplex(node.type().dtype)) return DotGeneralIn<Complex>(node, lhs, rhs);
  if (IsFloat(node.type().dtype)) return DotGeneralIn<double>(node, lhs, rhs);
  return DotGeneralIn<uint64_t>(node, lhs, rhs);
}

Literal Convolution(const Node& node, const Literal& input, const Literal& kernel) {
  if (IsComplex(node.type().dtype)) return ConvolutionIn<Complex>(node, input, kernel);
  if (IsFloat(node.type().dtype)) return ConvolutionIn<double>(node, input, kernel);
  return ConvolutionIn<uint64_t>(node, input, kernel);
}

}  // namespace jitc::reference

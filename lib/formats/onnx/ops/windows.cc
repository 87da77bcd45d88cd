#include "formats/onnx/ops/windows.h"

#include "absl/algorithm/container.h"

#include "formats/onnx/ops/prelude.h"
#include "graph/array_ops.h"

namespace jitc::onnx {
namespace {

using enum Attr;

std::string_view AutoPad(Call& c) {
  return c.Choice("auto_pad", {"NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"});
}

void Share(Window& window, int axis, Tensor total, bool has_more_after) {
  window.low[axis] = has_more_after ? total / 2 : total - total / 2;
  window.high[axis] = total - window.low[axis];
}

// The window over `x`, with the padding that auto_pad asks for.
Window WindowOver(Call& c, Tensor x, Shape sizes) {
  Window window(c, std::move(sizes));
  const std::string_view mode = AutoPad(c);
  for (int axis = 0; axis < window.rank() && mode != "NOTSET"; ++axis) {
    const Tensor size = x.size(axis + 2);
    const int64_t stride = window.strides[axis];
    const Tensor last_step = stride == 1 ? 1 : size - (DivideUp(size, stride) - 1) * stride;
    Share(window, axis, mode == "VALID" ? 0 : Max(window.Span(axis) - last_step, 0),
          mode == "SAME_UPPER");
  }
  return window;
}

Shape KernelShape(Call& c, Tensor x) {
  return NumbersIn(c.IntsFrom("kernel_shape", SpatialRank(x), 1));
}

Shape KernelShape(Call& c, Tensor x, Tensor weights) {
  c.Ignore({"kernel_shape"});
  const Shape shape = OfRank(weights, SpatialRank(x) + 2, "the weights").shape();
  return {shape.begin() + 2, shape.end()};
}

template <typename List>
List AfterChannels(List list, int filler) {
  list.insert(list.begin(), 2, filler);
  return list;
}

// The numbers of a list, or nothing if any is not known.
std::optional<Dims> KnownNumbers(const Shape& list) {
  Dims numbers;
  for (const Tensor& number : list) {
    if (!number.known()) return std::nullopt;
    numbers.push_back(*number.known());
  }
  return numbers;
}

Tensor Convolution(Tensor x, Tensor weights, const Window& window, int64_t groups, DType dtype) {
  Editor& e = x.editor();
  const Dims layout = Sequence(0, x.rank());
  Attributes attrs = {
      {kDType, dtype},         {kStrides, window.strides}, {kWindowDilations, window.dilations},
      {kInputLayout, layout},  {kKernelLayout, layout},    {kOutputLayout, layout},
      {kFeatureGroups, groups}};
  const std::optional<Dims> low = KnownNumbers(window.low), high = KnownNumbers(window.high);
  if (!low || !high) {
    const Tensor padding = Stack({VectorOf(e, window.low), VectorOf(e, window.high)}, 1);
    return {e, e.Add(Op::kDynamicConv, {x.value(), weights.value(), padding.value()}, attrs)[0]};
  }
  attrs.Set({kPaddingLow, *low});
  attrs.Set({kPaddingHigh, *high});
  return {e, e.Add(Op::kConvolution, {x.value(), weights.value()}, attrs)[0]};
}

Tensor WithBias(Call& c, Tensor y) { return c.Optional(2) ? y + Along(c[2], 1, y.rank()) : y; }

// Each of the `strides` phases of the result is a convolution of its own, with every so manyth tap
// of the kernel. All are made at once, as more channels, and then interleaved.
Tensor ConvTranspose(Call& c) {
  const Tensor x = c[0];
  const int rank = SpatialRank(x);
  const int64_t groups = c.IntsFrom("group", 1, 1)[0];
  const Window window(c, KernelShape(c, x, c[1]));
  Window cut = window;
  const Dims extra = c.IntsFrom("output_padding", rank, 0);
  const Dims wanted = c.Ints("output_shape");
  Require(wanted.empty() || wanted.size() >= rank, "the output's shape is too short");
  const std::string_view mode = AutoPad(c);

  // To [group * output, phases..., input, taps...].
  Tensor weights =
      Merge(MoveAxis(Regroup(c[1], 0, 1, {groups, c[1].size(0) / groups}), 2, 1), 0, 2);
  Window plain = window;
  Shape sizes;
  for (int axis = 0; axis < rank; ++axis) {
    const int64_t stride = window.strides[axis];
    const Tensor size = x.size(axis + 2);
    const Tensor whole = (size - 1) * stride + window.Span(axis) + extra[axis];
    if (!wanted.empty()) {
      Share(cut, axis, Max(whole - wanted[wanted.size() - rank + axis], 0), mode == "SAME_UPPER");
    } else if (mode != "NOTSET") {
      Share(cut, axis, mode == "VALID" ? 0 : Max(window.Span(axis) + extra[axis] - stride, 0),
            mode == "SAME_UPPER");
    }
    sizes.push_back(!wanted.empty() ? wanted[wanted.size() - rank + axis]
                                    : whole - cut.low[axis] - cut.high[axis]);

    const int place = 2 + 2 * axis;
    const Tensor taps = DivideUp(window.Span(axis), stride);
    weights =
        Merge(PadAlong(Unsqueeze(weights, place + 1), place + 1, 0, window.dilations[axis] - 1),
              place, 2);
    weights = PadAlong(weights, place, 0, taps * stride - weights.size(place));
    weights =
        MoveAxis(Reverse(Regroup(weights, place, 1, {taps, stride}), {place}), place + 1, axis + 1);
    plain.strides[axis] = plain.dilations[axis] = 1;
    plain.low[axis] = plain.high[axis] = taps - 1;
  }
  const Tensor channels = weights.size(0);
  Tensor y = Convolution(x, Merge(weights, 0, rank + 1), plain, groups, x.dtype());
  Shape phases = NumbersIn(window.strides);
  phases.insert(phases.begin(), channels);
  y = Regroup(y, 1, 1, phases);
  for (int axis = 0; axis < rank; ++axis) y = Merge(MoveAxis(y, 2, rank + 2), rank + 1, 2);
  for (int axis = 0; axis < rank; ++axis) {
    y = PadAlong(y, axis + 2, -cut.low[axis],
                 Max(cut.low[axis] + sizes[axis] - y.size(axis + 2), 0));
    y = Slice(y, axis + 2, 0, sizes[axis]);
  }
  return WithBias(c, y);
}

// With ceil_mode, the amounts past the padding that a last window covers.
Shape Overhang(Call& c, Tensor x, const Window& window) {
  Shape amounts(window.rank(), 0);
  const bool rounds_up = c.Flag("ceil_mode") && AutoPad(c) == "NOTSET";
  for (int axis = 0; axis < window.rank() && rounds_up; ++axis) {
    const Tensor end = x.size(axis + 2) + window.low[axis];
    const Tensor room = end + window.high[axis] - window.Span(axis);
    const Tensor last = DivideUp(room, window.strides[axis]) * window.strides[axis];
    amounts[axis] = Select(last < end, last - room, 0);
  }
  return amounts;
}

Window Extended(Window window, const Shape& overhang) {
  for (int axis = 0; axis < window.rank(); ++axis)
    window.high[axis] = window.high[axis] + overhang[axis];
  return window;
}

Tensors Slide(Tensors inputs, const Tensors& initial, const Window& window, GraphPtr combiner) {
  Editor& e = inputs[0].editor();
  const Shape low = AfterChannels(window.low, 0), high = AfterChannels(window.high, 0);
  Attributes attrs = {{kSizes, AfterChannels(DimsOf(window.sizes), 1)},
                      {kStrides, AfterChannels(window.strides, 1)},
                      {kWindowDilations, AfterChannels(window.dilations, 1)}};
  const std::optional<Dims> known_low = KnownNumbers(low), known_high = KnownNumbers(high);
  if (known_low && known_high) {
    attrs.Set({kPaddingLow, *known_low});
    attrs.Set({kPaddingHigh, *known_high});
  }
  Values operands;
  for (size_t i = 0; i < inputs.size(); ++i)
    operands.push_back(
        (attrs.Has(kPaddingLow) ? inputs[i] : Pad(inputs[i], low, high, initial[i])).value());
  for (const Tensor& start : initial) operands.push_back(start.value());
  Tensors results;
  for (const Value result : e.Add(Op::kReduceWindow, operands, attrs, {std::move(combiner)}))
    results.emplace_back(e, result);
  return results;
}

Tensor Slide(Op op, Tensor x, const Window& window) {
  return Slide({x}, {IdentityOf(x.editor(), op, x.dtype())}, window,
               OrRefuse(BinaryCombiner(op, x.dtype())))[0];
}

Tensors MaxPool(Call& c) {
  const Tensor x = c[0];
  Window window = WindowOver(c, x, KernelShape(c, x));
  window = Extended(window, Overhang(c, x, window));
  const bool is_column_major = c.Flag("storage_order");
  if (!c.Wants(1)) return {Slide(Op::kMaximum, x, window)};
  Editor& e = c.editor();
  const auto positions = [&](const Shape& shape) {
    return Reshape(Iota(e, {ProductOf(shape)}), shape);
  };
  const Tensors initial = {IdentityOf(e, Op::kMaximum, x.dtype()),
                           IdentityOf(e, Op::kMinimum, DType::kI64)};
  Tensors best = Slide({x, positions(x.shape())}, initial, window,
                       OrRefuse(ArgCombiner(Direction::kGt, x.dtype(), DType::kI64)));
  if (!is_column_major) return best;
  Dims turn = Sequence(0, x.rank());
  std::reverse(turn.begin() + 2, turn.end());
  return {best[0],
          Index(Flatten(Transpose(positions(Transpose(x, turn).shape()), turn)), 0, {best[1]})};
}

Tensor AveragePool(Call& c) {
  const Tensor x = c[0];
  const Window window = WindowOver(c, x, KernelShape(c, x));
  const Window extended = Extended(window, Overhang(c, x, window));
  const Tensor sums = Slide(Op::kAdd, x, extended);
  const bool counts_padding = c.Flag("count_include_pad");
  Tensor counts = 1;
  for (int axis = 0; axis < window.rank(); ++axis) {
    const Tensor first = counts_padding ? -window.low[axis] : 0;
    // ONNX's own tests count the overhang as padding. PyTorch, which writes earlier opsets, does
    // not.
    const Tensor more = !counts_padding ? 0 : (c.opset() >= 22 ? extended : window).high[axis];
    Tensor count = window.sizes[axis];
    if (!(first + window.low[axis]).Is(0) || !more.IsSame(extended.high[axis])) {
      const Shape taps = {sums.size(axis + 2), count};
      const Tensor positions = Iota(c.editor(), taps, 0) * window.strides[axis] +
                               Iota(c.editor(), taps, 1) * window.dilations[axis] -
                               window.low[axis];
      count = Along(
          Sum(Convert((positions >= first) & (positions < x.size(axis + 2) + more), DType::kI64),
              {1}),
          axis + 2, x.rank());
    }
    counts = counts * count;
  }
  return sums / Convert(counts, x.dtype());
}

Tensor LpPool(Call& c) {
  const Window window = WindowOver(c, c[0], KernelShape(c, c[0]));
  const auto p = static_cast<double>(c.Int("p", 2));
  return Pow(Slide(Op::kAdd, Pow(Abs(c[0]), p), Extended(window, Overhang(c, c[0], window))),
             1 / p);
}

Tensor LocalResponseNormalization(Call& c) {
  const Tensor x = c[0];
  const int64_t size = c.IntsFrom("size", 1, 1)[0];
  const Tensor rows = Unsqueeze(Merge(x * x, 2, SpatialRank(x)), 1);
  Window window(c, {size, 1});
  Share(window, 0, size - 1, true);
  const Tensor sums = Reshape(Slide(Op::kAdd, rows, window), x.shape());
  return x / Pow(c.Float("bias", 1) + c.Float("alpha", 1e-4) / static_cast<double>(size) * sums,
                 c.Float("beta", 0.75));
}

Tensor MaxUnpool(Call& c) {
  const Window window(c, KernelShape(c, c[0]));
  Shape shape = c[0].shape();
  for (int axis = 0; axis < window.rank(); ++axis) {
    shape[axis + 2] = (shape[axis + 2] - 1) * window.strides[axis] + window.Span(axis) -
                      window.low[axis] - window.high[axis];
  }
  if (c.Optional(2)) shape = ElementsOf(c[2]);
  const Tensor count = ProductOf(shape);
  return Reshape(Scatter(Full(c.editor(), c[0].dtype(), {count}, 0), {CheckedIndices(c[1], count)},
                         c[0], std::nullopt),
                 shape);
}

Tensor Col2Im(Call& c) {
  Editor& e = c.editor();
  const Tensor x = OfRank(c[0], 3, "the input");
  const Shape image = ElementsOf(c[1]);
  const Window window(c, ElementsOf(Reshape(c[2], {std::ssize(image)})));
  Tensor tap = Iota(e, {ProductOf(window.sizes), 1}), place = Iota(e, {x.size(2)});
  Tensor target = 0, scale = 1, is_inside(&e, DType::kBool, 1);
  for (int axis = window.rank() - 1; axis >= 0; --axis) {
    const Tensor places = window.Places(axis, image[axis]);
    const Tensor position = place % places * window.strides[axis] +
                            tap % window.sizes[axis] * window.dilations[axis] - window.low[axis];
    is_inside = is_inside & (position >= 0) & (position < image[axis]);
    target = target + position * scale;
    scale = scale * image[axis];
    tap = tap / window.sizes[axis];
    place = place / places;
  }
  const Tensor taps = ProductOf(window.sizes), channels = x.size(1) / Max(taps, 1);
  const Tensor columns = Transpose(Regroup(x, 1, 1, {channels, taps}), {2, 3, 0, 1});
  const Tensor sums = Scatter(Full(e, x.dtype(), {scale, x.size(0), channels}, 0),
                              {Select(is_inside, target, -1)}, columns, Op::kAdd);
  return Regroup(MoveAxis(sums, 0, 2), 2, 1, image);
}

Tensors CausalConvWithState(Call& c) {
  const Tensor x = OfRank(c[0], 3, "the input");
  Window window(c, KernelShape(c, x, c[1]));
  window.dilations = c.IntsFrom("dilation", 1, 1);
  const Tensor kept = window.Span(0) - 1;
  const Tensor all = c.Optional(3) ? Concatenate({c[3], x}, 2) : PadAlong(x, 2, kept, 0);
  const Tensor y = WithBias(
      c, Convolution(all, c[1], window, Known(c[1].size(0), "the number of channels"), x.dtype()));
  return {c.Choice("activation", {"none", "silu", "swish"}) == "none" ? y : y * Sigmoid(y),
          Slice(all, 2, x.size(2), kept)};
}

constexpr OpRow kOps[] = {
    {"AveragePool", AveragePool, kWide},
    {"CausalConvWithState", CausalConvWithState, kWide},
    {"Col2Im", Col2Im, kWide},
    {"Conv", +[](Call& c) { return WithBias(c, Convolve(c, c[0], c[1], c[0].dtype())); }},
    {"ConvTranspose", ConvTranspose},
    {"LRN", LocalResponseNormalization, kWide},
    {"LpPool", LpPool, kWide},
    {"MaxPool", MaxPool},
    {"MaxUnpool", MaxUnpool},
};

}  // namespace

Window::Window(Call& c, Shape extents)
    : sizes(std::move(extents)),
      strides(c.IntsFrom("strides", rank(), 1)),
      dilations(c.IntsFrom("dilations", rank(), 1)) {
  const Shape pads = NumbersIn(c.IntsFrom("pads", 2 * sizes.size(), 0));
  low = {pads.begin(), pads.begin() + rank()};
  high = {pads.begin() + rank(), pads.end()};
}

Tensor Convolve(Call& c, Tensor x, Tensor weights, DType dtype) {
  const Window window = WindowOver(c, x, KernelShape(c, x, weights));
  return Convolution(x, weights, window, c.Int("group", 1), dtype);
}

OpRows WindowOps() { return kOps; }

}  // namespace jitc::onnx

#include "passes/transform/site.h"

#include <utility>

#include "passes/decompose/scalar_regions.h"

namespace jitc::transform {
namespace {

Quantities Column(const Windows& windows, Quantity Window::* field) {
  Quantities quantities;
  for (const Window& window : windows) quantities.push_back(window.*field);
  return quantities;
}

void SetColumn(Windows& windows, Quantity Window::* field, const Quantities& quantities) {
  for (size_t i = 0; i < quantities.size(); ++i) windows[i].*field = quantities[i];
}

constexpr std::pair<Attr, Quantity Window::*> kFactors[] = {
    {Attr::kStrides, &Window::stride},
    {Attr::kBaseDilations, &Window::base_dilation},
    {Attr::kWindowDilations, &Window::dilation}};

Quantities Padding(const Windows& windows) {
  Quantities pairs;
  for (const Window& window : windows) pairs.insert(pairs.end(), {window.low, window.high});
  return pairs;
}

Term PaddingOperand(Builder& b, const Windows& windows) {
  return Reshape(ToVector(b, Padding(windows)), {std::ssize(windows), 2});
}

void SetPadding(const Windows& windows, Attributes& attrs) {
  attrs.Set({Attr::kPaddingLow, ToDims(Column(windows, &Window::low))});
  attrs.Set({Attr::kPaddingHigh, ToDims(Column(windows, &Window::high))});
}

}  // namespace

Quantities Site::List(Attr key, size_t index) const {
  if (!node.info().Has(kDynamicShape)) return QuantitiesOf(Ints(key));
  return QuantitiesIn(x[index], node.operand(0).rank());
}

std::optional<Op> Site::combiner() const { return decompose::SoleOp(*node.regions.back()); }

Terms Site::On(const Terms& operands) const {
  return ToTerms(b, b.Clone(node, ToValues(operands)));
}

Windows WindowsOf(const Site& s) {
  const bool is_convolution = s.node.op == Op::kConvolution || s.node.op == Op::kDynamicConv;
  Windows windows(s.node.operand(0).rank() - (is_convolution ? 2 : 0));
  size_t operand = 2 * static_cast<size_t>(s.node.result_count());
  if (!is_convolution) SetColumn(windows, &Window::size, s.List(Attr::kSizes, operand++));
  for (const auto& [key, field] : kFactors) {
    SetColumn(windows, field, is_convolution ? QuantitiesOf(s.Ints(key)) : s.List(key, operand++));
  }
  SetColumn(windows, &Window::low, QuantitiesOf(s.Ints(Attr::kPaddingLow)));
  SetColumn(windows, &Window::high, QuantitiesOf(s.Ints(Attr::kPaddingHigh)));
  const bool is_dynamic = s.node.info().Has(kDynamicShape);
  const Quantities pairs = QuantitiesIn(s.x.back(), is_dynamic ? 2 * std::ssize(windows) : 0);
  for (size_t i = 0; i < windows.size(); ++i) {
    if (is_convolution) windows[i].size = LengthOf(s.x[1], s.Ints(Attr::kKernelLayout)[i + 2]);
    if (!is_dynamic) continue;
    windows[i].low = pairs[2 * i];
    windows[i].high = pairs[2 * i + 1];
  }
  return windows;
}

Window Adjoint(const Window& w, Quantity length, Quantity places) {
  const Quantity reach = Spread(w.size, w.dilation) - 1;
  // Where the lengths cancel, the padding is known even if they are not.
  const Quantity high = w.stride.Is(1)
                            ? reach - w.high
                            : Spread(length, w.base_dilation) + w.low - Spread(places, w.stride);
  return {w.size, w.base_dilation, w.stride, w.dilation, reach - w.low, high};
}

Terms ReduceWindows(const Terms& operands, const Windows& windows, GraphPtr combiner) {
  Builder& b = operands[0].builder();
  const Quantities sizes = Column(windows, &Window::size);
  bool is_known = AreKnown(sizes) && AreKnown(Padding(windows));
  for (const auto& [key, field] : kFactors) is_known &= AreKnown(Column(windows, field));
  Terms all = operands;
  Attributes attrs;
  if (is_known) {
    attrs.Set({Attr::kSizes, ToDims(sizes)});
    for (const auto& [key, field] : kFactors) attrs.Set({key, ToDims(Column(windows, field))});
    SetPadding(windows, attrs);
  } else {
    all.push_back(ToVector(b, sizes));
    for (const auto& [key, field] : kFactors) all.push_back(ToVector(b, Column(windows, field)));
    all.push_back(PaddingOperand(b, windows));
  }
  return AddOp(b, is_known ? Op::kReduceWindow : Op::kDynamicReduceWindow, all, std::move(attrs),
               {std::move(combiner)}, operands.size() / 2);
}

Term Convolve(Term input, Term kernel, const Windows& windows, const Attributes& attrs) {
  using enum Attr;
  Builder& b = input.builder();
  Attributes own;
  for (const Attribute& entry : attrs.entries()) {
    if (entry.key != kShape && entry.key != kPaddingLow && entry.key != kPaddingHigh)
      own.Set(entry);
  }
  for (const auto& [key, field] : kFactors) own.Set({key, ToDims(Column(windows, field))});
  if (!AreKnown(Padding(windows))) {
    return {b, b.Apply(Op::kDynamicConv, {input, kernel, PaddingOperand(b, windows)}, own)};
  }
  SetPadding(windows, own);
  return {b, b.Apply(Op::kConvolution, {input, kernel}, own)};
}

}  // namespace jitc::transform

// The ops that take sizes, as far as those come from data. What does not matter is 0.
#include <algorithm>
#include <cstring>

#include "absl/algorithm/container.h"

#include "graph/size.h"
#include "reference/ops.h"
#include "support/status.h"

namespace jitc::reference {
namespace {

// An array of `type`, whose element i is that of `x` at `source(i)`, unless that is negative.
Literal Collected(const TensorType& type, const Literal& x,
                  absl::FunctionRef<int64_t(int64_t)> source) {
  const int size = SizeOf(type.dtype);
  Bytes bytes(type.byte_size(), std::byte{0});
  for (int64_t i = 0; i < type.element_count(); ++i) {
    if (const int64_t at = source(i); at >= 0) std::memcpy(&bytes[i * size], x.element(at), size);
  }
  return {type, std::move(bytes)};
}

// The same, by position along the node's dimension.
Literal Along(const Node& node, const Literal& x, absl::FunctionRef<int64_t(int64_t)> source) {
  const int64_t axis = node.attrs.Int(Attr::kDimension);
  const int64_t inner = RowMajorStrides(node.dims())[axis];
  const int64_t to = node.dims()[axis];
  const int64_t from = x.type().dims[axis];
  return Collected(node.type(), x, [&](int64_t i) -> int64_t {
    const int64_t at = source(i / inner % to);
    return at < 0 || at >= from ? -1 : (i / inner / to * from + at) * inner + i % inner;
  });
}

Literal Spliced(const Node& node, LiteralSpan x, int64_t size) {
  const int64_t axis = node.attrs.Int(Attr::kDimension);
  const int64_t inner = RowMajorStrides(node.dims())[axis];
  const int width = SizeOf(node.type().dtype);
  Bytes bytes(node.type().byte_size());
  for (int64_t i = 0; i < node.type().element_count(); ++i) {
    std::memcpy(&bytes[i * width], x[i / inner % node.dims()[axis] < size ? 0 : 1].element(i),
                width);
  }
  return {node.type(), std::move(bytes)};
}

// Only a dense view can do without scalars.
Literal Written(const Node& node, const Literal& x, DimSpan dims) {
  const Dims from = RowMajorStrides(node.dims());
  const Dims to = RowMajorStrides(dims);
  return Collected(node.type(), x, [&](int64_t i) -> int64_t {
    if (i >= Product(dims)) return -1;
    int64_t at = 0;
    for (size_t d = 0; d < dims.size(); ++d) at += i / to[d] % dims[d] * from[d];
    return at;
  });
}

}  // namespace

absl::StatusOr<Literal> PaddedOp(const Node& node, LiteralSpan x) {
  Dims sizes;
  for (const Size& size : SizesOf(node)) {
    int64_t& sum = sizes.emplace_back(size.constant());
    for (const auto& [symbol, factor] : size.terms()) {
      if (!symbol.data) return Unimplemented("the reference takes no sizes from a launch");
      const Literal& data = x[absl::c_find(node.operands, symbol.data) - node.operands.begin()];
      sum += factor * std::clamp(data.IntAt(0), symbol.range.min, symbol.range.max);
    }
  }
  switch (node.op) {
    case Op::kSize:
      return Literal::SplatInt(node.type(), sizes[0]);
    case Op::kPrefix:
      return x[0];
    case Op::kSplice:
      return Spliced(node, x, sizes[0]);
    case Op::kShift:
      return Along(node, x[0],
                   [&](int64_t i) { return sizes[0] + node.attrs.Int(Attr::kStep) * i; });
    case Op::kWriteView:
      return Written(node, x[0], DimSpan(sizes).first(node.rank()));
    case Op::kPack: {
      std::vector<int64_t> kept;
      for (int64_t i = 0; i < x[1].type().element_count(); ++i) {
        if (x[1].BitsAt(i) != 0) kept.push_back(i);
      }
      return Along(node, x[0], [&](int64_t i) { return i < std::ssize(kept) ? kept[i] : -1; });
    }
    default:
      return Unimplemented("the reference takes no strides from a launch");
  }
}

}  // namespace jitc::reference

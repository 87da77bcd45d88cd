#include "graph/exchanges.h"

#include <string>
#include <utility>
#include <vector>

#include "graph/custom_call.h"
#include "graph/shape_rules/shape_rules.h"

namespace jitc {
namespace {

Value ToBytes(Builder& b, Value x) {
  if (!IsNarrow(x.dtype())) return x;
  return b.Convert(b.Bitcast(x, IntegerLike(x.dtype(), /*is_signed=*/false)), DType::kU8);
}

Value FromBytes(Builder& b, Value bytes, DType dtype) {
  if (!IsNarrow(dtype)) return bytes;
  return b.Bitcast(b.Convert(bytes, IntegerLike(dtype, /*is_signed=*/false)), dtype);
}

TensorType ResultOfCollective(const Exchange& exchange, TensorType type) {
  if (exchange.kind == ExchangeKind::kAllGather)
    type.dims.insert(type.dims.begin(), std::ssize(exchange.groups[0]));
  return type;
}

}  // namespace

std::optional<ExchangeKind> ExchangeKindOf(const Node& node) {
  if (node.op != Op::kCustomCall) return std::nullopt;
  return ExchangeKindOf(node.attrs.Text(Attr::kTarget));
}

Exchange ExchangeOf(const Node& node) {
  return Exchange::Parse(ExchangeKindOf(node).value_or(ExchangeKind::kRank),
                         node.attrs.Text(Attr::kConfig))
      .value();
}

bool HasEffect(const Node& node) {
  const std::optional<ExchangeKind> kind = ExchangeKindOf(node);
  return kind && kind != ExchangeKind::kRank;
}

bool IsCollective(const Node& node) {
  const std::optional<ExchangeKind> kind = ExchangeKindOf(node);
  return kind && IsCollective(*kind);
}

Value AddExchange(Builder& b, Exchange exchange, Value given,
                  const std::optional<TensorType>& taken) {
  const DType dtype = taken ? taken->dtype : given.dtype();
  if (IsChannel(exchange.kind) && IsNarrow(dtype)) exchange.narrow_type = dtype;
  Values operands;
  if (given) operands.push_back(ToBytes(b, given));
  operands.push_back(b.Splat(OrderType(), 0));
  std::vector<TensorType> types;
  if (taken) types.push_back({IsNarrow(dtype) ? DType::kU8 : dtype, taken->dims});
  types.push_back(OrderType());
  const Values results = b.Add(Op::kCustomCall, operands,
                               {{Attr::kTarget, std::string(TargetOf(exchange.kind))},
                                {Attr::kConfig, exchange.Config()},
                                ResultTypesAttribute(types)});
  return taken ? FromBytes(b, results[0], dtype) : Value();
}

Value AddCollective(Builder& b, Exchange exchange, Value x) {
  const TensorType type = ResultOfCollective(exchange, x.type());
  return AddExchange(b, std::move(exchange), x, type);
}

absl::Status CheckExchange(ExchangeKind kind, std::string_view config, ValueSpan operands,
                           absl::Span<const TensorType> results) {
  using enum ExchangeKind;
  JITC_ASSIGN_OR_RETURN(const Exchange exchange, Exchange::Parse(kind, config));
  const auto suits = [&] {
    if (kind == kRank)
      return operands.empty() && results.size() == 1 && results[0] == TensorType{DType::kI32};
    if (operands.size() != (kind == kSend || IsCollective(kind) ? 2 : 1) ||
        results.size() != (kind == kRecv || IsCollective(kind) ? 2 : 1) ||
        operands.back().type() != OrderType() || results.back() != OrderType()) {
      return false;
    }
    const TensorType& array = kind == kRecv ? results[0] : operands[0].type();
    if (!IsCollective(kind)) return !exchange.narrow_type || array.dtype == DType::kU8;
    if (kind == kAllToAll && (array.dims.empty() || array.dims[0] != exchange.groups[0].size()))
      return false;
    return results[0] == ResultOfCollective(exchange, array);
  };
  JITC_REQUIRE(suits(), "@{} is a name of jitc's own, and does not have this signature",
               TargetOf(kind));
  return absl::OkStatus();
}

}  // namespace jitc

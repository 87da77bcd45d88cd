#include "graph/channels.h"

#include <string_view>

#include "graph/exchanges.h"

namespace jitc {
namespace {

bool RequireToken(Builder& b, std::string_view op, Value token) {
  if (token.type() != TokenType()) {
    b.Fail(InvalidArgument("{}: a token is a {}, not a {}", op, ToString(TokenType()),
                           ToString(token.type())));
  }
  return b.ok();
}

}  // namespace

TensorType TokenType() { return {DType::kBool, {0}}; }

Value CreateToken(Builder& b) { return b.Splat(TokenType(), 0); }

Value AfterAll(Builder& b, ValueSpan tokens) {
  for (const Value token : tokens) RequireToken(b, "after_all", token);
  return CreateToken(b);
}

Value Send(Builder& b, Value x, Value token, int64_t channel) {
  if (!RequireToken(b, "send", token)) return {};
  AddExchange(b, {ExchangeKind::kSend, channel}, x, std::nullopt);
  return CreateToken(b);
}

Received Recv(Builder& b, const TensorType& type, Value token, int64_t channel) {
  if (!type.is_static())
    b.Fail(Unimplemented("recv: every dimension of a {} must be known", ToString(type)));
  if (!RequireToken(b, "recv", token)) return {};
  return {AddExchange(b, {ExchangeKind::kRecv, channel}, {}, type), CreateToken(b)};
}

}  // namespace jitc

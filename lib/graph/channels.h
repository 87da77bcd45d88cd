// Tokens, and the ops through which a running program talks to its host.
//
// A send or a recv is an effect: it happens whenever control reaches it, in the order of the
// graph's nodes, even if nothing uses its results. So a token need carry nothing. Each is a custom
// call under a reserved name (artifact/exchanges.h), and is printed and read back as one.
#pragma once

#include <cstdint>

#include "graph/builder.h"

namespace jitc {

// bool[0]
TensorType TokenType();

Value CreateToken(Builder& b);
Value AfterAll(Builder& b, ValueSpan tokens);

// Returns a token. Every dimension of `x` must be known.
Value Send(Builder& b, Value x, Value token, int64_t channel);

struct Received {
  Value array;
  Value token;
};
Received Recv(Builder& b, const TensorType& type, Value token, int64_t channel);

}  // namespace jitc

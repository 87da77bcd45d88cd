// The custom calls of artifact/exchanges.h, as nodes. Channels and collectives are made of them.
//
// Until passes/effects.h has run, nothing holds an exchange whose results are unused: code that
// removes dead nodes from a user's graph must keep those for which HasEffect is true.
#pragma once

#include <optional>

#include "artifact/exchanges.h"
#include "graph/builder.h"

namespace jitc {

std::optional<ExchangeKind> ExchangeKindOf(const Node& node);
// For a node that has a kind.
Exchange ExchangeOf(const Node& node);
// Of the node itself, whatever its regions hold.
bool HasEffect(const Node& node);
bool IsCollective(const Node& node);

inline TensorType OrderType() { return {DType::kBool}; }

// Adds an exchange that has an effect, with at most one array each way, and returns the one that it
// gives. Narrow types travel as their bytes.
Value AddExchange(Builder& b, Exchange exchange, Value given,
                  const std::optional<TensorType>& taken);
// The same for a collective, whose result's type follows from `x`.
Value AddCollective(Builder& b, Exchange exchange, Value x);

// For the shape rule of a custom call: these names are reserved, but anyone can write them.
absl::Status CheckExchange(ExchangeKind kind, std::string_view config, ValueSpan operands,
                           absl::Span<const TensorType> results);

}  // namespace jitc

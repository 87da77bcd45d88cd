// Attributes, constants and names as MLIR text.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "graph/graph.h"

namespace jitc::stablehlo {

// In quotes, with anything but printable ASCII escaped.
std::string Quoted(std::string_view text);
// "@name", in quotes if it needs them.
std::string SymbolText(std::string_view name);

// "dense<[1, 2]> : tensor<2xi32>", with every bit kept.
std::string LiteralText(const Literal& literal);

// The "name = value" entries of the node's attribute dictionary.
std::vector<std::string> AttributeEntries(const Node& node);
// An attribute as custom op syntax has it: "1", "[1, 2]", "true", "LT".
std::string KeywordValue(const Node& node, Attr attr);

}  // namespace jitc::stablehlo

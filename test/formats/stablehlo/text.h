// Short ways to write and read modules.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "fmt/format.h"

#include "formats/stablehlo/reader.h"
#include "passes/specialize/specialize.h"
#include "reference/interpreter.h"
#include "test/support/testing.h"

namespace jitc {

// Writes out <2xf32>, which abbreviates tensor<2xf32> where a type can start.
inline std::string Tensors(std::string_view text) {
  std::string written;
  for (size_t i = 0; i < text.size(); ++i) {
    const bool starts_type = i == 0 || text[i - 1] == ' ' || text[i - 1] == '(';
    if (starts_type && text[i] == '<' && i + 1 < text.size() &&
        std::string_view("0123456789?fi").find(text[i + 1]) != std::string_view::npos) {
      written += "tensor";
    }
    written += text[i];
  }
  return written;
}

// A function whose ops start on line 2 and define its one result, `%r`.
inline std::string Main(std::string_view arguments, std::string_view ops, std::string_view result) {
  return Tensors(fmt::format("func.func @main({0}) -> {2} {{\n{1}\nreturn %r : {2}\n}}\n",
                             arguments, ops, result));
}

inline std::vector<Literal> Run(std::string_view text, const std::vector<Literal>& arguments = {}) {
  std::vector<TensorType> types;
  types.reserve(arguments.size());
  for (const Literal& argument : arguments) types.push_back(argument.type());
  return Unwrap(Interpret(*Unwrap(Specialize(ParseModule(text), types)).graph, arguments));
}

inline bool ReadAlike(std::string_view a, std::string_view b) {
  return StructurallyEqual(*ParseModule(a), *ParseModule(b));
}

// "2:5: UNIMPLEMENTED: message", or "accepted".
inline std::string Refusal(std::string_view text) {
  const absl::Status status = ReadStableHlo(text, "model.mlir").status();
  if (status.ok()) return "accepted";
  const Location location = LocationOf(status);
  return fmt::format("{}:{}: {}: {}", location.line, location.column,
                     absl::StatusCodeToString(status.code()), status.message());
}

inline std::string Repeat(std::string_view text, int count) {
  std::string repeated;
  for (int i = 0; i < count; ++i) repeated += text;
  return repeated;
}

}  // namespace jitc

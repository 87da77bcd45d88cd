// Plain data as bytes. Only the build of jitc that wrote them may read them.
#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>

#include "absl/container/flat_hash_map.h"
#include "llvm/Support/LEB128.h"

#include "compiler/cache/envelope.h"
#include "runtime/artifact.h"

namespace jitc {

template <typename T, typename... Types>
concept OneOf = (std::same_as<std::remove_const_t<T>, Types> || ...);

// All the members of a struct. One that gains a member fails to compile until it is counted here.
template <typename T>
auto MembersOf(T& value) {
  if constexpr (OneOf<T, TensorType, Donation, LaunchStep, CallStep, CaseStep, Attribute>) {
    auto& [a, b] = value;
    return std::tie(a, b);
  } else if constexpr (OneOf<T, Address, CopyStep>) {
    auto& [a, b, c] = value;
    return std::tie(a, b, c);
  } else if constexpr (OneOf<T, WhileStep, CallSite, KernelWork>) {
    auto& [a, b, c, d] = value;
    return std::tie(a, b, c, d);
  } else if constexpr (OneOf<T, Signature>) {
    auto& [a, b, c, d, e] = value;
    return std::tie(a, b, c, d, e);
  } else if constexpr (OneOf<T, CompiledKernel>) {
    auto& [a, b, c, d, e, f, g, h, i, j] = value;
    return std::tie(a, b, c, d, e, f, g, h, i, j);
  } else {
    static_assert(OneOf<T, Artifact>);
    // Whoever reads an artifact has its graph and options from elsewhere.
    auto& [a, b, graph, options, c, d, e, f, g, h] = value;
    return std::tie(a, b, c, d, e, f, g, h);
  }
}

// Refers to the literals that it is given, which must outlive it.
class Encoder {
 public:
  template <typename... Ts>
  void Write(const Ts&... values) {
    (Put(values), ...);
  }

  // The index, among the blobs, of the literal's bytes. Equal bytes are kept once.
  size_t AddBlob(const Literal& literal) {
    const std::string_view bytes(reinterpret_cast<const char*>(literal.bytes().data()),
                                 literal.bytes().size());
    const auto [place, is_new] = blob_indices_.try_emplace(bytes, blobs_.size());
    if (is_new) blobs_.push_back(bytes);
    return place->second;
  }

  // `first`, what has been written, and then the blobs.
  Parts PartsAfter(Parts first) const {
    first.push_back(bytes_);
    first.insert(first.end(), blobs_.begin(), blobs_.end());
    return first;
  }

 private:
  void Put(const std::string& text) {
    Put(text.size());
    bytes_ += text;
  }
  void Put(const Literal& literal) { Write(literal.type(), AddBlob(literal)); }
  void Put(const Step& step) { Put(static_cast<const Step::variant&>(step)); }
  template <typename A, typename B>
  void Put(const std::pair<A, B>& pair) {
    Write(pair.first, pair.second);
  }
  template <typename T>
  void Put(const std::optional<T>& optional) {
    Write(optional.has_value(), optional.value_or(T()));
  }
  template <typename... Ts>
  void Put(const std::variant<Ts...>& variant) {
    Put(variant.index());
    std::visit([this](const auto& value) { this->Put(value); }, variant);
  }
  template <typename T>
  void Put(const T& value) {
    if constexpr (std::is_floating_point_v<T>) {
      Put(std::bit_cast<uint64_t>(value));
    } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      // Most are small, and a warm start pays for each byte that it hashes.
      uint8_t digits[10];
      const unsigned count = llvm::encodeULEB128(static_cast<uint64_t>(value), digits);
      for (unsigned i = 0; i < count; ++i) bytes_.push_back(static_cast<char>(digits[i]));
    } else if constexpr (requires { value.size(); }) {
      Put(value.size());
      for (const auto& element : value) Put(element);
    } else {
      std::apply([this](const auto&... members) { this->Write(members...); }, MembersOf(value));
    }
  }

  std::string bytes_;
  Parts blobs_;
  absl::flat_hash_map<std::string_view, size_t> blob_indices_;
};

// Reads an artifact, less its graph and options, from what an Encoder wrote and its blobs.
absl::StatusOr<Artifact> DecodeArtifact(absl::Span<const std::string_view> parts);

}  // namespace jitc

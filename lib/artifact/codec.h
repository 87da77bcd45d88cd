// Plain data as bytes. Only the build of jitc that wrote them may read them.
#pragma once

#include <bit>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "llvm/Support/LEB128.h"

#include "artifact/artifact.h"

namespace jitc {

class Encoder {
 public:
  template <typename... Ts>
  void Write(const Ts&... values) {
    (Put(values), ...);
  }

  // Its index among the blobs, each of which is listed once.
  size_t AddBlob(const SharedBlob& blob) {
    const auto [place, is_new] = blob_indices_.try_emplace(blob.get(), blobs_.size());
    if (is_new) blobs_.push_back(blob);
    return place->second;
  }

  // What has been written. It refers to blobs by their indices, and the caller stores those.
  const std::string& bytes() const { return bytes_; }
  const std::vector<SharedBlob>& blobs() const { return blobs_; }

 private:
  void Put(const std::string& text) {
    Put(text.size());
    bytes_ += text;
  }
  void Put(const SharedBlob& blob) { Put(blob != nullptr ? AddBlob(blob) + 1 : 0); }
  void Put(const std::shared_ptr<const Source>&) {}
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
    } else if constexpr (requires { value.begin(); }) {
      Put(value.size());
      for (const auto& element : value) Put(element);
    } else {
      std::apply([this](const auto&... members) { this->Write(members...); }, T::Fields(value));
    }
  }

  std::string bytes_;
  std::vector<SharedBlob> blobs_;
  std::map<const Blob*, size_t> blob_indices_;
};

// Reads an artifact from what an Encoder wrote, and its blobs. Nothing if the bytes are malformed.
std::optional<Artifact> DecodeArtifact(std::string_view bytes, absl::Span<const SharedBlob> blobs);

}  // namespace jitc

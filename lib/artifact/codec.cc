#include "artifact/codec.h"

#include <vector>

namespace jitc {
namespace {

// After the first fault it reads zeros.
class Decoder {
 public:
  Decoder(std::string_view bytes, absl::Span<const SharedBlob> blobs)
      : rest_(bytes), blobs_(blobs) {}

  bool finished() const { return ok_ && rest_.empty(); }

  template <typename T>
  T Read() {
    T value = {};
    Get(value);
    return value;
  }

 private:
  std::string_view Take(size_t size) {
    ok_ &= size <= rest_.size();
    if (!ok_) return {};
    return std::exchange(rest_, rest_.substr(size)).substr(0, size);
  }

  uint64_t TakeNumber() {
    const auto* first = reinterpret_cast<const uint8_t*>(rest_.data());
    unsigned size = 0;
    const char* fault = nullptr;
    // LLVM's shifts overflow on a longer number, even if its extra digits are zeros.
    constexpr size_t kMaxBytes = 10;
    const uint64_t number =
        llvm::decodeULEB128(first, &size, first + std::min(rest_.size(), kMaxBytes), &fault);
    ok_ &= fault == nullptr;
    return Take(size).empty() ? 0 : number;
  }

  // A number below `limit`.
  size_t Below(size_t limit) {
    const auto number = Read<size_t>();
    ok_ &= number < limit;
    return ok_ ? number : 0;
  }

  void Get(bool& flag) { flag = Below(2) == 1; }
  void Get(DType& dtype) { dtype = static_cast<DType>(Below(std::size(kDTypeTable))); }
  void Get(std::string& text) { text = Take(Read<size_t>()); }

  void Get(SharedBlob& blob) {
    if (const size_t number = Below(blobs_.size() + 1); number > 0) blob = blobs_[number - 1];
  }
  void Get(std::shared_ptr<const Source>&) {}

  void Get(std::optional<int64_t>& optional) {
    const bool has_value = Read<bool>();
    if (const auto value = Read<int64_t>(); has_value) optional = value;
  }

  void Get(Step& step) { GetAlternative(Below(std::variant_size_v<Step::variant>), step); }

  template <size_t kIndex = 0>
  void GetAlternative(size_t index, Step::variant& step) {
    if constexpr (kIndex < std::variant_size_v<Step::variant>) {
      index == kIndex ? Get(step.emplace<kIndex>()) : GetAlternative<kIndex + 1>(index, step);
    }
  }

  template <typename T>
  void Get(T& value) {
    if constexpr (std::is_floating_point_v<T>) {
      value = std::bit_cast<T>(TakeNumber());
    } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      value = static_cast<T>(TakeNumber());
    } else if constexpr (requires { value.begin(); }) {
      const size_t size = Below(rest_.size());
      if constexpr (requires { value.resize(size); }) {
        // One at a time, so that a false size cannot claim memory.
        for (size_t i = 0; i < size && ok_; ++i) Get(value.emplace_back());
      } else {
        for (auto& element : value) Get(element);
      }
    } else {
      std::apply([this](auto&... members) { (this->Get(members), ...); }, T::Fields(value));
    }
  }

  std::string_view rest_;
  absl::Span<const SharedBlob> blobs_;
  bool ok_ = true;
};

}  // namespace

std::optional<Artifact> DecodeArtifact(std::string_view bytes, absl::Span<const SharedBlob> blobs) {
  Decoder decoder(bytes, blobs);
  auto artifact = decoder.Read<Artifact>();
  return decoder.finished() ? std::optional(std::move(artifact)) : std::nullopt;
}

}  // namespace jitc

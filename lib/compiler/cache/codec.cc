#include "compiler/cache/codec.h"

#include <vector>

namespace jitc {
namespace {

// After the first fault it reads zeros.
class Decoder {
 public:
  Decoder(std::string_view bytes, absl::Span<const std::string_view> blobs)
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
  void Get(DType& dtype) {
    dtype = static_cast<DType>(Below(static_cast<size_t>(DType::kC128) + 1));
  }
  void Get(std::string& text) { text = Take(Read<size_t>()); }

  void Get(Literal& literal) {
    auto type = Read<TensorType>();
    const size_t index = Below(blobs_.size());
    if (!ok_) return;
    const auto* first = reinterpret_cast<const std::byte*>(blobs_[index].data());
    literal = Literal(std::move(type), std::vector(first, first + blobs_[index].size()));
  }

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
    } else if constexpr (requires { value.size(); }) {
      const size_t size = Below(rest_.size());
      if constexpr (requires { value.resize(size); }) {
        // One at a time, so that a false size cannot claim memory.
        for (size_t i = 0; i < size && ok_; ++i) Get(value.emplace_back());
      } else {
        for (auto& element : value) Get(element);
      }
    } else {
      std::apply([this](auto&... members) { (this->Get(members), ...); }, MembersOf(value));
    }
  }

  std::string_view rest_;
  absl::Span<const std::string_view> blobs_;
  bool ok_ = true;
};

}  // namespace

absl::StatusOr<Artifact> DecodeArtifact(absl::Span<const std::string_view> parts) {
  if (parts.empty()) return InvalidArgument("the compiled code is missing");
  Decoder decoder(parts[0], parts.subspan(1));
  auto artifact = decoder.Read<Artifact>();
  if (!decoder.finished()) return InvalidArgument("the compiled code is malformed");
  return artifact;
}

}  // namespace jitc

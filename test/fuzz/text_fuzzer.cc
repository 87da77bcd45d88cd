// The reader of StableHLO text.
#include <algorithm>
#include <random>
#include <string>

#include "absl/strings/str_replace.h"

#include "formats/stablehlo/op_names.h"
#include "test/fuzz/fuzzer.h"
#include "test/fuzz/graph_checks.h"

// Only libFuzzer has this, and only libFuzzer calls the mutator.
extern "C" [[gnu::weak]] size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

namespace jitc::fuzz {
namespace {

// Changing bytes seldom leaves a module's types in agreement. These changes often do.
class Mutator {
 public:
  Mutator(std::string_view text, unsigned seed) : text_(text), random_(seed) {}

  std::string Mutate() && {
    do {
      constexpr void (Mutator::* kChanges[])() = {&Mutator::ChangeNumber, &Mutator::ChangeDimension,
                                                  &Mutator::ChangeDType, &Mutator::ChangeOp};
      (this->*kChanges[Below(std::size(kChanges))])();
    } while (Below(3) == 0);
    return std::move(text_);
  }

 private:
  size_t Below(size_t limit) { return random_() % limit; }

  std::string Number() {
    if (Below(2) == 0) return std::to_string(static_cast<int>(Below(7)) - 1);
    return fmt::format("{}{}", Below(4) == 0 ? "-" : "", (uint64_t{1} << Below(64)) - Below(2));
  }

  // The first run of `characters` from some place on. It may be empty.
  std::string_view SomeRunOf(std::string_view characters, size_t from) const {
    const std::string_view text = text_;
    const std::string_view rest =
        text.substr(std::min(text.find_first_of(characters, from), text.size()));
    return rest.substr(0, rest.find_first_not_of(characters));
  }

  std::string_view SomeNumber() { return SomeRunOf("0123456789", Below(text_.size() + 1)); }

  void Replace(std::string_view part, const std::string& replacement) {
    text_.replace(part.data() - text_.data(), part.size(), replacement);
  }

  void ChangeNumber() { Replace(SomeNumber(), Number()); }

  void ChangeDimension() {
    const std::string from = fmt::format("{}x", SomeNumber());
    const std::string to = (Below(4) == 0 ? "?" : Number()) + "x";
    absl::StrReplaceAll({{"<" + from, "<" + to}, {"x" + from, "x" + to}}, &text_);
  }

  void ChangeDType() {
    const auto any = [&] { return Name(static_cast<DType>(Below(kDTypeCount))); };
    const std::string_view from = Below(2) == 0 ? any() : Below(2) == 0 ? "f32" : "i32";
    absl::StrReplaceAll({{from, any()}}, &text_);
  }

  void ChangeOp() {
    Replace(SomeRunOf("abcdefghijklmnopqrstuvwxyz_.2", text_.find("= ", Below(text_.size() + 1))),
            stablehlo::QualifiedName(static_cast<Op>(Below(kOpCount))));
  }

  std::string text_;
  std::mt19937 random_;
};

}  // namespace
}  // namespace jitc::fuzz

extern "C" [[gnu::visibility("default")]] size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size,
                                                                         size_t max_size,
                                                                         unsigned seed) {
  if (seed % 2 == 0) return LLVMFuzzerMutate(data, size, max_size);
  const std::string text = jitc::fuzz::Mutator(jitc::fuzz::AsText(data, size), seed).Mutate();
  return text.copy(reinterpret_cast<char*>(data), max_size);
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  jitc::fuzz::CheckModule(jitc::fuzz::AsText(data, size));
  return 0;
}

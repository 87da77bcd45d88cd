#include "formats/stablehlo/bytecode/container.h"

#include <array>
#include <bit>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/functional/function_ref.h"
#include "llvm/Support/MathExtras.h"

namespace jitc::stablehlo::bytecode {
namespace {

std::pair<int, Cursor> NextSection(Cursor& in) {
  const uint8_t header = in.Byte();
  const uint64_t size = in.Unsigned();
  if ((header & kSectionIsAligned) != 0) {
    const uint64_t alignment = in.Unsigned();
    if (!std::has_single_bit(alignment)) in.Fail("{} is not an alignment", alignment);
    if (in.ok()) in.Bytes(llvm::alignTo(in.offset(), alignment) - in.offset());
  }
  return {header & ~kSectionIsAligned, in.Take(size)};
}

class ContainerReader {
 public:
  explicit ContainerReader(Source& source) : file_(source, kMagic.size(), source.bytes.size()) {}

  Container Read() {
    container_.version = file_.Unsigned();
    container_.producer = file_.TextUntilNul();
    if (container_.version > kLatestVersion) {
      file_.Fail(Unimplemented("its format has version {}, and jitc knows those up to {} ({:.40})",
                               container_.version, +kLatestVersion, container_.producer));
    }
    FindSections();
    ReadStrings(Required(Section::kStrings));
    ReadDialects(Required(Section::kDialects));
    Cursor sizes = Required(Section::kEntrySizes);
    ReadEntries(sizes, Required(Section::kEntries));
    if (container_.version >= kProperties) ReadProperties(Required(Section::kProperties));
    container_.ir = Required(Section::kIr);
    return std::move(container_);
  }

 private:
  void FindSections() {
    while (file_.remaining() > 0) {
      Cursor start = file_;
      const auto [id, contents] = NextSection(file_);
      if (id >= kSectionCount || sections_[id]) return start.Fail("section {} is unexpected", id);
      sections_[id] = contents;
    }
  }

  Cursor Required(Section section) {
    const int id = static_cast<int>(section);
    if (!sections_[id]) file_.Fail("the file ends without section {}", id);
    return sections_[id].value_or(file_);
  }

  // The sizes come last string first, and count a NUL.
  void ReadStrings(Cursor in) {
    std::vector<uint64_t> sizes(in.Count());
    for (uint64_t& size : sizes) size = in.Unsigned();
    for (auto size = sizes.rbegin(); size != sizes.rend(); ++size) {
      const std::string_view text = in.Bytes(*size);
      if (!text.ends_with('\0')) return in.Fail("a string does not end with a NUL");
      container_.strings.push_back(text.substr(0, text.size() - 1));
    }
    in.ExpectEnd("the strings");
  }

  // Calls `item` for each member of a group that belongs to one dialect.
  void ReadGroup(Cursor& in, absl::FunctionRef<void(std::string_view dialect)> item) {
    const std::string_view* dialect = in.Pick(dialects_, in.Unsigned(), "dialect");
    for (size_t left = in.Count(); left > 0 && in.ok(); --left) item(*dialect);
  }

  void ReadDialects(Cursor in) {
    const auto name = [&](Version flagged_from) {
      return container_.version >= flagged_from ? in.WithFlag() : Flagged{in.Unsigned(), false};
    };
    for (size_t left = in.Count(); left > 0; --left) {
      const auto [string, has_version] = name(kDialectVersions);
      dialects_.push_back(container_.StringAt(in, string));
      if (has_version) NestedSection(in, Section::kDialectVersion);
    }
    if (container_.version >= kOptionalArgumentLocations) in.Unsigned();
    while (in.remaining() > 0) {
      ReadGroup(in, [&](std::string_view dialect) {
        container_.op_names.push_back({dialect, container_.StringAt(in, name(kProperties).value)});
      });
    }
  }

  void ReadEntries(Cursor& sizes, Cursor data) {
    const size_t attribute_count = sizes.Count();
    const size_t type_count = sizes.Count();
    const auto read = [&](std::vector<Entry>& entries, size_t count) {
      while (entries.size() < count && sizes.ok()) {
        ReadGroup(sizes, [&](std::string_view name) {
          const auto [size, is_binary] = sizes.WithFlag();
          const auto dialect =
              static_cast<Dialect>(absl::c_find(kDialectNames, name) - kDialectNames);
          entries.push_back({is_binary ? dialect : Dialect::kText, data.Take(size)});
        });
      }
    };
    read(container_.attributes, attribute_count);
    read(container_.types, type_count);
    sizes.ExpectEnd("the sizes of attributes and types");
  }

  void ReadProperties(Cursor in) {
    if (in.remaining() == 0) return;
    for (size_t left = in.Count(); left > 0; --left) {
      container_.properties.push_back(in.Take(in.Unsigned()));
    }
    in.ExpectEnd("the properties");
  }

  Cursor file_;
  std::array<std::optional<Cursor>, kSectionCount> sections_;
  std::vector<std::string_view> dialects_;
  Container container_;
};

}  // namespace

std::string_view Container::StringAt(Cursor& in, uint64_t index) {
  const std::string_view* string = in.Pick(strings, index, "string");
  return string == nullptr ? "" : *string;
}

Container ReadContainer(Source& source) { return ContainerReader(source).Read(); }

Cursor NestedSection(Cursor& in, Section wanted) {
  const auto [id, contents] = NextSection(in);
  if (id != static_cast<int>(wanted)) in.Fail("section {} is unexpected", id);
  return contents;
}

}  // namespace jitc::stablehlo::bytecode

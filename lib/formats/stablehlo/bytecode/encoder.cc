#include "formats/stablehlo/bytecode/encoder.h"

#include <algorithm>
#include <bit>

#include "absl/algorithm/container.h"
#include "absl/functional/function_ref.h"

#include "formats/stablehlo/bytecode/vhlo.h"

namespace jitc::stablehlo::bytecode {
namespace {

using Rows = std::deque<std::pair<Dialect, std::string>>;

// An attribute or a type, as far as its code.
template <typename Code>
Output Start(Code code) {
  return Output().Unsigned(static_cast<uint64_t>(code));
}

// Eight to a byte, except that one byte stands for a splat of any size.
std::string PackedBools(const Literal& literal) {
  const int64_t count = literal.type().element_count();
  if (literal.is_splat()) return {literal.BitsAt(0) != 0 ? '\xFF' : '\0'};
  std::string packed((count + 7) / 8, '\0');
  for (int64_t i = 0; i < count; ++i)
    packed[i / 8] |= static_cast<char>(literal.BitsAt(i) << i % 8);
  return packed;
}

// Each run of rows of one dialect is a group.
void WriteGroups(const Rows& rows, Output& out, absl::FunctionRef<void(const std::string&)> write) {
  for (auto row = rows.begin(); row != rows.end();) {
    const Dialect dialect = row->first;
    const auto end =
        std::find_if(row, rows.end(), [&](const auto& other) { return other.first != dialect; });
    out.Unsigned(static_cast<uint64_t>(dialect)).Unsigned(end - row);
    for (; row != end; ++row) write(row->second);
  }
}

}  // namespace

Output& Output::Byte(uint8_t byte) {
  bytes_.push_back(static_cast<char>(byte));
  return *this;
}

// The first byte's trailing zeros count the bytes that follow it.
Output& Output::Unsigned(uint64_t value) {
  int size = std::max(1, (static_cast<int>(std::bit_width(value)) + 6) / 7);
  if (size <= 8) {
    value = (value << 1 | 1) << (size - 1);
  } else {
    Byte(0);
    size = 8;
  }
  for (; size > 0; --size, value >>= 8) Byte(static_cast<uint8_t>(value));
  return *this;
}

Output& Output::Signed(int64_t value) { return WithFlag(value < 0 ? ~value : value, value < 0); }

Output& Output::List(absl::Span<const Index> values) {
  Unsigned(values.size());
  for (const Index value : values) Unsigned(value);
  return *this;
}

Output& Output::Append(std::string_view bytes) {
  bytes_ += bytes;
  return *this;
}

Output& Output::AddSection(Section id, const Output& contents) {
  return Byte(static_cast<uint8_t>(id)).Blob(contents.bytes());
}

Index Encoder::Table::Add(std::string bytes, Dialect dialect) {
  const std::string_view kept = rows_.emplace_back(dialect, std::move(bytes)).second;
  const auto [entry, is_new] = indices_.try_emplace({dialect, kept}, rows_.size() - 1);
  if (!is_new) rows_.pop_back();
  return entry->second;
}

Index Encoder::OpName(Dialect dialect, std::string_view name) {
  return op_names_.Add(Output().WithFlag(String(name), /*is_registered*/ true).Release(), dialect);
}

Index Encoder::Properties(const Output& values) { return properties_.Add(values.bytes()); }

Index Encoder::ElementType(DType dtype) {
  Output type = IsComplex(dtype) ? Start(VhloType::kComplex).Unsigned(ElementType(RealType(dtype)))
                                 : Start(SimpleTypeCode(dtype));
  return types_.Add(type.Release(), Dialect::kVhlo);
}

Index Encoder::Type(const TensorType& type) {
  Output out = Start(VhloType::kTensor).Unsigned(type.rank());
  for (const int64_t extent : type.dims)
    out.Signed(extent == kUnknownDim ? kDynamicExtent : extent);
  return types_.Add(out.Unsigned(ElementType(type.dtype)).Release(), Dialect::kVhlo);
}

Index Encoder::FunctionType(const Indices& inputs, const Indices& results) {
  return types_.Add(Start(VhloType::kFunction).List(inputs).List(results).Release(),
                    Dialect::kVhlo);
}

Index Encoder::Array(const Indices& items) {
  return attributes_.Add(Start(VhloAttr::kArray).List(items).Release(), Dialect::kVhlo);
}

Index Encoder::Bool(bool value) {
  return Enumerator(static_cast<uint64_t>(VhloAttr::kBool), value);
}

Index Encoder::Elements(const Literal& literal) {
  Output out = Start(VhloAttr::kTensor).Unsigned(Type(literal.type()));
  if (literal.type().element_count() == 0) {
    out.Blob({});
  } else if (literal.type().dtype == DType::kBool) {
    out.Blob(PackedBools(literal));
  } else {
    out.Blob({reinterpret_cast<const char*>(literal.bytes().data()), literal.bytes().size()});
  }
  return attributes_.Add(out.Release(), Dialect::kVhlo);
}

Index Encoder::Enumerator(uint64_t code, uint64_t value) {
  return attributes_.Add(Start(code).Unsigned(value).Release(), Dialect::kVhlo);
}

Index Encoder::Integer(DType dtype, int64_t value) {
  Output out = Start(VhloAttr::kInteger).Unsigned(ElementType(dtype));
  out.Signed(dtype == DType::kI32 ? static_cast<uint32_t>(value) : value);
  return attributes_.Add(out.Release(), Dialect::kVhlo);
}

Index Encoder::TypeAttribute(Index type) {
  return attributes_.Add(Start(VhloAttr::kType).Unsigned(type).Release(), Dialect::kVhlo);
}

Index Encoder::TextIn(Dialect dialect, std::string_view text) {
  Output out = dialect == Dialect::kVhlo ? Start(VhloAttr::kString) : Start(BuiltinAttr::kString);
  return attributes_.Add(out.Unsigned(String(text)).Release(), dialect);
}

Index Encoder::DictionaryIn(Dialect dialect, Entries entries) {
  absl::c_sort(entries);
  Output out =
      dialect == Dialect::kVhlo ? Start(VhloAttr::kDictionary) : Start(BuiltinAttr::kDictionary);
  out.Unsigned(entries.size());
  for (const auto& [name, value] : entries) out.Unsigned(TextIn(dialect, name)).Unsigned(value);
  return attributes_.Add(out.Release(), dialect);
}

Index Encoder::Place(const Location& location) {
  Output out =
      Start(location.known() ? BuiltinAttr::kPointLocation : BuiltinAttr::kUnknownLocation);
  if (location.known()) {
    out.Unsigned(TextIn(Dialect::kBuiltin, location.file ? *location.file : ""));
    out.Unsigned(location.line).Unsigned(std::max(location.column, 0));
  }
  return attributes_.Add(out.Release(), Dialect::kBuiltin);
}

Index Encoder::NamedPlace(std::string_view name, Index place) {
  Output out = Start(BuiltinAttr::kNameLocation).Unsigned(TextIn(Dialect::kBuiltin, name));
  return attributes_.Add(out.Unsigned(place).Release(), Dialect::kBuiltin);
}

Output Encoder::DialectSection() const {
  Output out = Output().Unsigned(dialect_names_.size());
  for (const Index name : dialect_names_) out.WithFlag(name, /*has_version*/ false);
  out.Unsigned(op_names_.rows().size());
  WriteGroups(op_names_.rows(), out, [&](const std::string& name) { out.Append(name); });
  return out;
}

Output Encoder::StringSection() const {
  const Rows& rows = strings_.rows();
  Output out = Output().Unsigned(rows.size());
  for (auto row = rows.rbegin(); row != rows.rend(); ++row) out.Unsigned(row->second.size() + 1);
  for (const auto& [dialect, text] : rows) out.Append(text).Byte(0);
  return out;
}

std::string Encoder::Finish(const Output& ir) const {
  Output entries;
  Output sizes = Output().Unsigned(attributes_.rows().size()).Unsigned(types_.rows().size());
  for (const Table* table : {&attributes_, &types_}) {
    WriteGroups(table->rows(), sizes, [&](const std::string& entry) {
      sizes.WithFlag(entry.size(), /*is_binary*/ true);
      entries.Append(entry);
    });
  }
  Output properties = Output().Unsigned(properties_.rows().size());
  for (const auto& [dialect, values] : properties_.rows()) properties.Blob(values);

  Output file;
  file.Append(kMagic)
      .Unsigned(kLatestVersion)
      .Append("StableHLO_v")
      .Append(kWrittenRelease)
      .Byte(0);
  file.AddSection(Section::kDialects, DialectSection());
  file.AddSection(Section::kEntrySizes, sizes);
  file.AddSection(Section::kEntries, entries);
  file.AddSection(Section::kIr, ir);
  file.AddSection(Section::kStrings, StringSection());
  file.AddSection(Section::kProperties, properties);
  return file.Release();
}

}  // namespace jitc::stablehlo::bytecode

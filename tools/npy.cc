#include "tools/npy.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "fmt/ranges.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/EndianStream.h"
#include "llvm/Support/Regex.h"

namespace jitc::tool {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr llvm::StringLiteral kMagic = "\x93NUMPY";
constexpr size_t kMaxHeaderSize = 1 << 16;
constexpr size_t kHeaderAlignment = 64;

constexpr std::pair<jitc_dtype, llvm::StringLiteral> kElementTypes[] = {
    {JITC_BOOL, "b1"}, {JITC_I8, "i1"},  {JITC_I16, "i2"}, {JITC_I32, "i4"}, {JITC_I64, "i8"},
    {JITC_U8, "u1"},   {JITC_U16, "u2"}, {JITC_U32, "u4"}, {JITC_U64, "u8"}, {JITC_F16, "f2"},
    {JITC_BF16, "V2"}, {JITC_F32, "f4"}, {JITC_F64, "f8"}, {JITC_C64, "c8"}, {JITC_C128, "c16"},
};

constexpr llvm::StringLiteral kNarrow = "V1";

// What the one group in `pattern` matches in the value of `key`, in a Python dict literal.
std::optional<llvm::StringRef> FindValue(llvm::StringRef dict, std::string_view key,
                                         std::string_view pattern) {
  const llvm::Regex entry(fmt::format("['\"]{}['\"][[:space:]]*:[[:space:]]*{}", key, pattern));
  llvm::SmallVector<llvm::StringRef, 2> groups;
  return entry.match(dict, &groups) ? std::optional(groups[1]) : std::nullopt;
}

void CopyFromFortranOrder(const ArrayType& type, const char* from, char* to) {
  const size_t size = type.element_size();
  std::vector<size_t> strides(type.dims.size(), size);
  for (size_t d = 1; d < strides.size(); ++d) strides[d] = strides[d - 1] * type.dims[d - 1];
  std::vector<int64_t> index(type.dims.size());
  size_t offset = 0;
  for (const char* end = to + type.byte_size(); to != end; to += size) {
    std::memcpy(to, from + offset, size);
    for (size_t d = index.size(); d-- > 0; index[d] = 0) {
      offset += strides[d];
      if (++index[d] < type.dims[d]) break;
      offset -= strides[d] * type.dims[d];
    }
  }
}

}  // namespace

NpyFile::NpyFile(std::unique_ptr<llvm::MemoryBuffer> file, jitc_dtype expected)
    : file_(std::move(file)), expected_(expected) {
  ParseHeader(SplitOffHeader());
  if (elements_.size() != type_.byte_size()) {
    Refuse(fmt::format("it has {} bytes of data, but its header describes {}", elements_.size(),
                       type_.ToString()));
  }
}

void NpyFile::Refuse(const std::string& reason) const {
  Fail("cannot read '{}': {}", file_->getBufferIdentifier().str(), reason);
}

llvm::StringRef NpyFile::SplitOffHeader() {
  llvm::StringRef rest = file_->getBuffer();
  if (rest.starts_with("PK")) Refuse("it is an .npz archive; save each array with numpy.save");
  if (!rest.consume_front(kMagic)) Refuse("it is not an .npy file");
  const auto take = [&](size_t size) {
    if (rest.size() < size) Refuse("it ends inside its header");
    return std::exchange(rest, rest.drop_front(size)).take_front(size);
  };
  const int version = static_cast<uint8_t>(take(2)[0]);
  if (version < 1 || version > 3)
    Refuse(fmt::format("its format version, {}, is unknown", version));
  const size_t size = version == 1 ? llvm::support::endian::read16le(take(2).data())
                                   : llvm::support::endian::read32le(take(4).data());
  if (size > kMaxHeaderSize)
    Refuse(fmt::format("its header is over {} bytes long", kMaxHeaderSize));
  const llvm::StringRef header = take(size);
  elements_ = rest;
  return header;
}

void NpyFile::ParseHeader(llvm::StringRef header) {
  if (FindValue(header, "descr", R"((\[))")) Refuse("its elements are records, not numbers");
  const auto description = FindValue(header, "descr", R"(['"]([^'"]*)['"])");
  const auto fortran_order = FindValue(header, "fortran_order", "(True|False)");
  const auto shape = FindValue(header, "shape", R"(\(([^)]*)\))");
  if (!description || !fortran_order || !shape) {
    Refuse("its header lacks a valid 'descr', 'fortran_order' or 'shape'");
  }
  ParseElementType(*description);
  fortran_order_ = *fortran_order == "True";
  ParseShape(*shape);
}

void NpyFile::ParseElementType(llvm::StringRef description) {
  big_endian_ = description.starts_with(">");
  const llvm::StringRef given = description.ltrim("<>|=");
  for (const auto& [dtype, code] : kElementTypes) {
    if (given == code) type_.dtype = dtype;
  }
  if (given == kNarrow && expected_ > JITC_C128) type_.dtype = expected_;
  if (given == "f1") type_.dtype = JITC_F8E5M2;
  if (type_.dtype == 0)
    Refuse(fmt::format("its element type, '{}', is unsupported", description.str()));
}

void NpyFile::ParseShape(llvm::StringRef list) {
  for (llvm::StringRef rest = list; !rest.trim().empty();) {
    llvm::StringRef word;
    std::tie(word, rest) = rest.split(',');
    int64_t dim = 0;
    // Python 2 marked long integers with an L.
    if (word.trim().rtrim('L').getAsInteger(10, dim) || dim < 0) {
      Refuse(fmt::format("its shape, ({}), is invalid", list.str()));
    }
    type_.dims.push_back(dim);
  }
}

void NpyFile::CopyTo(char* data) const {
  if (fortran_order_) {
    CopyFromFortranOrder(type_, elements_.begin(), data);
  } else {
    llvm::copy(elements_, data);
  }
  if (!big_endian_) return;
  const bool is_complex = type_.dtype == JITC_C64 || type_.dtype == JITC_C128;
  const size_t word = type_.element_size() / (is_complex ? 2 : 1);
  for (size_t i = 0; i < elements_.size(); i += word) std::reverse(data + i, data + i + word);
}

void WriteNpy(const ArrayType& type, const char* data, llvm::raw_ostream& out) {
  const auto* row =
      llvm::find_if(kElementTypes, [&](const auto& pair) { return pair.first == type.dtype; });
  const llvm::StringRef code = row != std::end(kElementTypes) ? row->second : kNarrow;
  std::string header = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                   type.element_size() == 1 ? '|' : '<', code.str(),
                                   fmt::join(type.dims, ", "), type.dims.size() == 1 ? "," : "");
  const size_t prefix_size = kMagic.size() + 4;
  header.resize(llvm::alignTo(prefix_size + header.size() + 1, kHeaderAlignment) - prefix_size,
                ' ');
  header.back() = '\n';
  out << kMagic << '\1' << '\0';
  llvm::support::endian::write<uint16_t>(out, header.size(), llvm::endianness::little);
  out << header;
  out.write(data, type.byte_size());
}

}  // namespace jitc::tool

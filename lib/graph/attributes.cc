#include "graph/attributes.h"

#include <iterator>

#include "absl/algorithm/container.h"
#include "absl/hash/hash.h"

namespace jitc {
namespace {

constexpr std::string_view kAttrNames[] = {
    // clang-format off
    "algorithm", "batch_groups", "derivative", "dimension", "direction", "dtype", "exponent_bits",
    "feature_groups", "fft_type", "full_precision", "index_vector_dim", "k", "left_side", "lower",
    "mantissa_bits", "reverse", "step", "total_order", "transpose", "unique_indices",
    "unit_diagonal", "vectors",
    "base_dilations", "dimensions", "limits", "padding_high", "padding_interior", "padding_low",
    "shape", "sizes", "starts", "strides", "window_dilations", "window_reversal",
    "lhs_batching", "lhs_contracting", "rhs_batching", "rhs_contracting",
    "window_dims", "collapsed_dims", "operand_batching_dims", "indices_batching_dims", "index_map",
    "input_layout", "kernel_layout", "output_layout", "amounts", "complex_arrays", "result_types",
    "value", "config", "target", "message",
    // clang-format on
};
static_assert(std::size(kAttrNames) == static_cast<size_t>(Attr::kMessage) + 1);

// The value of `key`, or an empty T.
template <typename T>
const T& Read(const std::vector<Attribute>& entries, Attr key) {
  for (const Attribute& entry : entries) {
    if (entry.key != key) continue;
    if (const T* value = std::get_if<T>(&entry.value)) return *value;
  }
  static const T kEmpty = T();
  return kEmpty;
}

struct ValueHasher {
  size_t operator()(const Literal& literal) const { return literal.Hash(); }
  size_t operator()(const auto& value) const { return absl::HashOf(value); }
};

}  // namespace

std::string_view Name(Attr attr) { return kAttrNames[static_cast<int>(attr)]; }

std::optional<Attr> AttrNamed(std::string_view name) {
  const auto* found = absl::c_find(kAttrNames, name);
  if (found == std::end(kAttrNames)) return std::nullopt;
  return static_cast<Attr>(found - kAttrNames);
}

Attributes::Attributes(std::initializer_list<Attribute> entries) {
  entries_.reserve(entries.size());
  for (const Attribute& entry : entries) Set(entry);
}

void Attributes::Set(Attribute entry) {
  const auto place =
      absl::c_find_if(entries_, [&](const Attribute& other) { return other.key >= entry.key; });
  if (place != entries_.end() && place->key == entry.key) {
    *place = std::move(entry);
  } else {
    entries_.insert(place, std::move(entry));
  }
}

bool Attributes::Has(Attr key) const {
  return absl::c_any_of(entries_, [&](const Attribute& entry) { return entry.key == key; });
}

int64_t Attributes::Int(Attr key) const { return Read<int64_t>(entries_, key); }
const Dims& Attributes::Ints(Attr key) const { return Read<Dims>(entries_, key); }
const Literal& Attributes::literal() const { return Read<Literal>(entries_, Attr::kValue); }
const std::string& Attributes::Text(Attr key) const { return Read<std::string>(entries_, key); }

size_t Attributes::Hash() const {
  size_t hash = 0;
  for (const Attribute& entry : entries_) {
    hash = absl::HashOf(hash, entry.key, std::visit(ValueHasher(), entry.value));
  }
  return hash;
}

}  // namespace jitc

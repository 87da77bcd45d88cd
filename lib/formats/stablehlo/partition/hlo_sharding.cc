#include "formats/stablehlo/partition/hlo_sharding.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "formats/stablehlo/partition/mesh.h"
#include "formats/stablehlo/scanner.h"
#include "graph/extents.h"

namespace jitc::stablehlo {
namespace {

Dims Numbers(Scanner& scanner) {
  Dims numbers;
  do {
    numbers.push_back(scanner.Digits());
  } while (scanner.Consume(","));
  return numbers;
}

Dims Bracketed(Scanner& scanner, std::string_view open, std::string_view close) {
  scanner.Expect(open);
  Dims numbers = Numbers(scanner);
  scanner.Expect(close);
  return numbers;
}

// The axes of a row-major array, if it has `size` elements.
std::optional<MeshAxes> AxesOf(DimSpan shape, int64_t size) {
  if (shape.size() > kMaxRank + 1) return std::nullopt;
  MeshAxes axes;
  for (const int64_t extent : shape) {
    if (extent < 1 || size % extent != 0) return std::nullopt;
    size /= extent;
    axes.push_back({"", extent, size});
  }
  return size == 1 ? std::optional(axes) : std::nullopt;
}

bool IsPermutation(Dims numbers, int64_t size) {
  std::ranges::sort(numbers);
  return numbers == Sequence(0, size);
}

// A list of them, or `<=[shape]T(order)`: all of them as an array, transposed. Empty if it is bad.
Dims Partitions(Scanner& scanner, int64_t count) {
  if (!scanner.Consume("<=")) return Numbers(scanner);
  const Dims shape = Bracketed(scanner, "[", "]");
  const Dims order =
      scanner.Consume("T") ? Bracketed(scanner, "(", ")") : Sequence(0, shape.size());
  const std::optional<MeshAxes> axes = AxesOf(shape, count);
  if (!axes || !IsPermutation(order, std::ssize(shape))) return {};
  MeshAxes transposed;
  for (const int64_t axis : order) transposed.push_back((*axes)[axis]);
  Dims partitions(count);
  for (int64_t i = 0; i < count; ++i) partitions[PlaceAlong(transposed, i)] = i;
  return partitions;
}

absl::StatusOr<std::optional<Tiling>> Tiled(const Devices& devices, Scanner& scanner,
                                            std::string_view text) {
  const int64_t count = devices.partitions();
  std::optional<MeshAxes> axes = AxesOf(Bracketed(scanner, "[", "]"), count);
  const Dims partitions = Partitions(scanner, count);
  if (!scanner.ok()) return std::optional<Tiling>();
  if (!axes || !IsPermutation(partitions, count)) {
    return devices.Mismatch(fmt::format("the module has the sharding {:.200}", text));
  }
  if (scanner.ConsumeKeyword("last_tile_dim_replicate")) axes->pop_back();
  if (SizeAlong(*axes) == 1) return std::optional<Tiling>();
  Tiling tiling = {.copies = std::vector<int64_t>(count)};
  for (int64_t i = 0; i < count; ++i) tiling.copies[partitions[i]] = OriginAlong(*axes, i);
  for (const MeshAxis& axis : *axes) {
    Tiling::Axis& cut = tiling.axes.emplace_back(Tiling::Axis{axis.size});
    if (axis.size > 1) cut.positions.resize(count);
    for (size_t i = 0; i < cut.positions.size(); ++i) {
      cut.positions[partitions[i]] = PlaceAlong({axis}, i);
    }
  }
  return std::optional(std::move(tiling));
}

}  // namespace

absl::StatusOr<Sharding> ParseHloSharding(Devices& devices, std::string_view text) {
  if (text.empty()) return Sharding{.is_open = true};
  MlirModule scratch("");
  Scanner scanner(text, scratch);
  Sharding sharding;
  scanner.Expect("{");
  scanner.Consume("{");
  if (scanner.ConsumeKeyword("maximal")) {
    scanner.Expect("device=");
    sharding.holder = scanner.Digits();
  } else if (scanner.Consume("devices=")) {
    JITC_ASSIGN_OR_RETURN(std::optional<Tiling> tiling, Tiled(devices, scanner, text));
    sharding.tiling = devices.Number(std::move(tiling));
  } else if (scanner.ConsumeKeyword("unknown")) {
    sharding.is_open = true;
  } else {
    scanner.ExpectKeyword("replicated");
  }
  if (scanner.Consume("}")) return sharding;
  return Unimplemented("the mhlo.sharding {:.200} is not supported; export with Shardy", text);
}

}  // namespace jitc::stablehlo

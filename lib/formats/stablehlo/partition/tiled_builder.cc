#include "formats/stablehlo/partition/tiled_builder.h"

#include <map>
#include <vector>

#include "graph/collectives.h"

namespace jitc::stablehlo {
namespace {

bool CutsAlike(const Tiling& tiling, const Tiling* other, size_t axis) {
  return other != nullptr && tiling.axes[axis] == other->axes[axis];
}

bool SharesCut(const Tiling& tiling, const Tiling* other) {
  for (size_t axis = 0; axis < tiling.axes.size(); ++axis) {
    if (tiling.axes[axis].count > 1 && CutsAlike(tiling, other, axis)) return true;
  }
  return false;
}

// The partitions whose tiles lie in a line along `axis`, within one copy of the array.
RankGroups LinesAlong(const Tiling& tiling, size_t axis) {
  std::map<std::vector<int64_t>, std::vector<int64_t>> lines;
  for (size_t partition = 0; partition < tiling.copies.size(); ++partition) {
    std::vector<int64_t> place = {tiling.copies[partition]};
    for (size_t other = 0; other < tiling.axes.size(); ++other) {
      const Tiling::Axis& cut = tiling.axes[other];
      if (other != axis && cut.count > 1) place.push_back(cut.positions[partition]);
    }
    std::vector<int64_t>& line = lines[place];
    line.resize(tiling.axes[axis].count);
    line[tiling.axes[axis].positions[partition]] = partition;
  }
  RankGroups groups;
  for (auto& [place, line] : lines) groups.push_back(std::move(line));
  return groups;
}

}  // namespace

TiledBuilder::Array TiledBuilder::Join(Value x, int64_t tiling) {
  return {&holdings_.emplace_back(tiling == 0 ? Holding{.whole = x}
                                              : Holding{.tile = x, .tiling = tiling}),
          tiling};
}

Value TiledBuilder::Cut(Array array, int64_t tiling) {
  if (!b_.ok()) return {};
  Holding& holding = *array.holding;
  if (tiling != 0 && tiling == holding.tiling) return holding.tile;
  const Tiling* from = devices_.tiling(holding.tiling).get();
  const Tiling* to = devices_.tiling(tiling).get();
  if (!holding.whole) {
    if (SharesCut(*from, to)) return Slice(Gather(holding.tile, *from, to), *to, from);
    holding.whole = Gather(holding.tile, *from, nullptr);
  }
  return to == nullptr ? holding.whole : Slice(holding.whole, *to, nullptr);
}

Value TiledBuilder::Gather(Value tile, const Tiling& from, const Tiling* kept) {
  for (size_t axis = 0; axis < from.axes.size(); ++axis) {
    if (from.axes[axis].count == 1 || CutsAlike(from, kept, axis)) continue;
    tile = AllGather(b_, tile, axis, devices_.InEachReplica(LinesAlong(from, axis)));
  }
  return tile;
}

Value TiledBuilder::Slice(Value x, const Tiling& to, const Tiling* done) {
  if (!b_.ok()) return {};
  Dims sizes = x.dims();
  Values starts;
  for (size_t axis = 0; axis < to.axes.size(); ++axis) {
    const Tiling::Axis& cut = to.axes[axis];
    if (cut.count == 1 || CutsAlike(to, done, axis)) {
      starts.push_back(b_.SplatInt({DType::kI64}, 0));
      continue;
    }
    sizes[axis] /= cut.count;
    std::vector<int64_t> offsets = cut.positions;
    for (int64_t& offset : offsets) offset *= sizes[axis];
    const Value table =
        b_.Constant(Literal::Copy({DType::kI64, {std::ssize(offsets)}}, offsets.data()));
    if (!partition_id_) partition_id_ = devices_.PartitionId(b_);
    starts.push_back(b_.Reshape(b_.DynamicSlice(table, {partition_id_}, {1}), {}));
  }
  return sizes == x.dims() ? x : b_.DynamicSlice(x, starts, sizes);
}

}  // namespace jitc::stablehlo

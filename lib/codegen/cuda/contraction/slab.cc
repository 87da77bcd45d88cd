#include "codegen/cuda/contraction/slab.h"

namespace jitc::cuda {
namespace {

constexpr int kWordBytes = 4;
constexpr int kAllBanksBytes = 128;
constexpr int kPacketsPerPass = kAllBanksBytes / kWidestAccess;

}  // namespace

Slab::Slab(ExprPool& pool, const TilePlan& plan, int side)
    : pool_(pool),
      size_(plan.factor_size()),
      tile_(plan.sides[side].tile),
      depth_(plan.depth),
      is_filled_along_k_(plan.sides[side].is_contiguous_in_k) {
  // Without wide loads, adjacent threads must take adjacent elements, so packets lie across them.
  const bool packets_lie_along_x =
      !is_filled_along_k_ && plan.sides[side].has_wide_loads && tile_ >= kWarpSize;
  if (!plan.uses_tensor_cores) {
    layout_ = Layout::kSkewed;
  } else if (!packets_lie_along_x) {
    layout_ = Layout::kLinePerX;
  } else {
    layout_ = size_ == 2 ? Layout::kLinePerK : Layout::kLinePerWord;
  }
  if (!packets_lie_along_x) {
    packet_depth_ = kWidestAccess / size_;
  } else {
    packet_depth_ = layout_ == Layout::kLinePerWord ? kWordBytes / size_ : 1;
  }
}

int Slab::Pitch() const {
  switch (layout_) {
    case Layout::kLinePerX:  // ldmatrix reads 16 bytes of each of eight lines.
      return depth_ * size_ + kWidestAccess;
    case Layout::kLinePerK:
      return tile_ * size_ + kWidestAccess;
    case Layout::kLinePerWord:  // A warp reads eight words of each of four lines.
      return (tile_ + 8) * kWordBytes;
    case Layout::kSkewed:
      return tile_ * size_;
  }
}

int Slab::bytes() const {
  return layout_ == Layout::kLinePerX ? Offset(tile_, 0) : Offset(0, depth_);
}

const Expr* Slab::Offset(SlabIndex index) const {
  const auto [x, k] = index;
  switch (layout_) {
    case Layout::kLinePerX:
      return pool_.Affine({x, k}, {Pitch(), size_});
    case Layout::kLinePerK:
      return pool_.Affine({k, x}, {Pitch(), size_});
    case Layout::kLinePerWord: {
      const int per_word = kWordBytes / size_;
      return pool_.Affine({pool_.FloorDiv(k, per_word), x, pool_.Mod(k, per_word)},
                          {Pitch(), kWordBytes, size_});
    }
    case Layout::kSkewed: {
      // The gaps give each of the packets that a warp stores at one x its own share of the banks.
      const int sharers = is_filled_along_k_ ? depth_ * size_ / kWidestAccess : 2;
      return pool_.Affine({k, x, pool_.FloorDiv(k, kWidestAccess / size_)},
                          {Pitch(), size_, kAllBanksBytes / sharers});
    }
  }
}

int Slab::Offset(int x, int k) const {
  return static_cast<int>(Offset({pool_.Index(x), pool_.Index(k)})->range.min);
}

SlabIndex Slab::StartOfPacket(const Expr* packet) const {
  const int per_line = is_filled_along_k_ ? depth_ / packet_depth() : tile_ / packet_width();
  const Expr* along = pool_.Mod(packet, per_line);
  const Expr* line = pool_.FloorDiv(packet, per_line);
  if (layout_ != Layout::kSkewed && 2 * per_line == kPacketsPerPass) {
    // One pass stores two padded lines. Those that share no bank are four apart.
    const ExprList digits = pool_.Delinearize(line, {packet_count() / per_line / 8, 4, 2});
    line = pool_.Affine(digits, {8, 1, 4});
  }
  const auto [x, k] = is_filled_along_k_ ? std::pair(line, along) : std::pair(along, line);
  return {pool_.Scale(x, packet_width()), pool_.Scale(k, packet_depth())};
}

}  // namespace jitc::cuda

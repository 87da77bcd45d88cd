// A block of b is packed, and strips of a pass over it. A complex product is a real one of twice
// the depth and width: each row of b is followed by i times itself, for the imaginary parts of a.

#include "runtime/cpu/linear_algebra/product.h"

#include <bit>
#include <cstring>

#include "runtime/cpu/contraction/driver.h"

namespace jitc::cpu {
namespace {

constexpr int64_t kMaxBufferBytes = kCoreCacheBytes / 2;
constexpr int64_t kMaxPanelBytes = 256;

int64_t RoundUp(int64_t x, int64_t step) { return (x + step - 1) / step * step; }

// A real matrix whose steps along k come `group` at a time. Strides count reals.
template <typename Real>
struct Factors {
  const Real* data;
  int64_t row_stride, group_stride, group;
};

// Passes the rows of a real matrix over the block in the member's buffer.
template <typename Real>
class Strips {
 public:
  Strips(const Team& member, const Matrix<Real>& c, Factors<Real> a, int64_t depth,
         bool accumulates)
      : member_(member), c_(c), a_(a) {
    strip_.lhs_offsets = offsets_;
    strip_.has_runs = a.group_stride == a.group;
    strip_.depth = depth;
    strip_.panel_count = 1;
    strip_.rhs.step_stride = panel_columns_ * kBytes;
    strip_.accumulates = accumulates;
    gathers_ = !strip_.has_runs && c.columns > panel_columns_;
    const int64_t step = gathers_ ? kTileRows * a.group : a.group_stride;
    for (int64_t k = 0, offset = 0; k < depth; k += a.group, offset += step) {
      offsets_[k] = offset * kBytes;
      offsets_[k + a.group - 1] = (offset + a.group - 1) * kBytes;
    }
    for (int64_t k = 0; is_large_ && strip_.has_runs && k < depth; k += kLine) {
      for (int r = 0; r < kTileRows; ++r)
        next_lines_[line_count_++] = ((kTileRows + r) * a.row_stride + k) * kBytes;
    }
  }

  void Run() {
    for (int64_t row = 0; row < c_.rows;) {
      const int height = StripHeight(c_.rows - row);
      FindRows(row, height);
      for (int64_t column = 0; column < c_.columns; column += panel_columns_) {
        const Matrix<Real> sums = {c_[row] + column, height,
                                   std::min(panel_columns_, c_.columns - column), c_.row_stride};
        if ((sums.columns & (lanes_ - 1)) == 0) {
          Multiply(sums, column);
        } else {
          MultiplyEdge(sums, column);
        }
      }
      row += height;
    }
  }

 private:
  static constexpr int64_t kBytes = sizeof(Real), kLine = kCacheLineBytes / kBytes;

  // The lines of a transposed strip lie far apart, and would not stay cached for a second panel.
  void FindRows(int64_t row, int height) {
    const Real* first = a_.data + row * a_.row_stride;
    strip_.for_next_strip = {reinterpret_cast<uintptr_t>(first), next_lines_,
                             next_lines_ + line_count_};
    if (gathers_) {
      const int64_t count = height * a_.group;
      Real* to = gathered_;
      for (int64_t k = 0; k < strip_.depth; k += a_.group, first += a_.group_stride) {
        if (count == kTileRows) {
          std::memcpy(to, first, kTileRows * kBytes);
        } else {
          std::memcpy(to, first, count * kBytes);
        }
        to += kTileRows * a_.group;
      }
      first = gathered_;
    }
    for (int r = 0; r < height; ++r)
      strip_.rows[r] = reinterpret_cast<const std::byte*>(first + r * a_.row_stride);
  }

  // Tiles store whole vectors.
  void MultiplyEdge(const Matrix<Real>& sums, int64_t column) {
    const Matrix<Real> edge = {edge_, sums.rows, sums.columns, panel_columns_};
    if (strip_.accumulates) {
      std::memset(edge_, 0, sizeof(edge_));
      member_.For<Real>().copy(edge, sums, {});
    }
    Multiply(edge, column);
    member_.For<Real>().copy(sums, edge, {});
  }

  void Multiply(const Matrix<Real>& sums, int64_t column) {
    for (int64_t r = 0; is_large_ && r < sums.rows; ++r) {
      for (int64_t i = kLine; i < sums.columns; i += kLine) __builtin_prefetch(sums[r] + i);
    }
    strip_.rhs.data = member_.buffer + column * strip_.depth * kBytes;
    strip_.sums = reinterpret_cast<std::byte*>(sums.data);
    strip_.sums_stride = sums.row_stride * kBytes;
    const int64_t vectors = (sums.columns + lanes_ - 1) >> std::countr_zero<uint64_t>(lanes_);
    tiles_.For(static_cast<int>(sums.rows), vectors)(strip_);
  }

  const Team& member_;
  const Matrix<Real> c_;
  const Factors<Real> a_;
  // If so, its rows may have to come from memory.
  const bool is_large_ = c_.rows * c_.row_stride * kBytes > 2 * kCoreCacheBytes;
  const int64_t lanes_ = member_.vectors->vector_bytes / kBytes;
  const int64_t panel_columns_ = lanes_ * member_.vectors->tile_vectors;
  bool gathers_;
  TileTable tiles_{member_.find_tile, kBytes == 4 ? Multiplication::kF32 : Multiplication::kF64};
  Strip strip_{};
  int64_t offsets_[kMaxBlockDepth];
  // Where the next strip lies, from this one.
  int64_t next_lines_[kTileRows * kMaxBlockDepth / kLine];
  int64_t line_count_ = 0;
  alignas(kCacheLineBytes) Real edge_[kTileRows * kMaxPanelBytes / kBytes];
  alignas(kCacheLineBytes) Real gathered_[kTileRows * kMaxBlockDepth];
};

template <typename T>
void Pack(const Team& member, const Matrix<T>& b, int64_t panel_columns, bool negates,
          bool is_lhs_conjugate) {
  const auto sign = [](bool is_negative) { return static_cast<int8_t>(is_negative ? -1 : 1); };
  const int64_t panel_size = b.rows * kParts<T> * panel_columns;
  T* place = reinterpret_cast<T*>(member.buffer);
  for (int64_t column = 0; column < b.columns; column += panel_columns, place += panel_size) {
    const int64_t width = std::min(panel_columns, b.columns - column);
    // Lanes that are never packed must not hold subnormals, which are slow.
    if (width * sizeof(T) % member.vectors->vector_bytes != 0)
      std::memset(place, 0, panel_size * sizeof(T));
    const Matrix<T> panel = {place, b.rows, width, kParts<T> * panel_columns};
    member.For<T>().copy(panel, b.Columns(column, column + width),
                         {sign(negates), sign(negates != b.is_conjugate)});
    if constexpr (kParts<T> == 2) {
      member.For<T>().copy({place + panel_columns, b.rows, width, panel.row_stride}, panel,
                           {sign(!is_lhs_conjugate), sign(is_lhs_conjugate), /*swaps=*/true});
    }
  }
}

}  // namespace

int64_t ProductBufferBytes(int64_t extent, int64_t element_bytes) {
  const int64_t depth = std::min(4 * extent, kMaxBlockDepth);
  return std::min(depth * RoundUp(extent * element_bytes, kMaxPanelBytes), kMaxBufferBytes);
}

template <typename T>
void MultiplyAlone(const Team& member, Update update, const Matrix<T>& c, const Matrix<T>& a,
                   const Matrix<T>& b) {
  using Real = RealOf<T>;
  constexpr int64_t kWidth = kParts<T>, kMaxDepth = kMaxBlockDepth / kWidth;
  const int64_t depth_blocks = (b.rows + kMaxDepth - 1) / kMaxDepth;
  const int64_t depth =
      std::min(b.rows, RoundUp((b.rows + depth_blocks - 1) / depth_blocks, kStepsPerRound));
  const int64_t panel_bytes = member.vectors->vector_bytes * member.vectors->tile_vectors;
  const int64_t panel_columns = panel_bytes / sizeof(T);
  const int64_t width = member.buffer_bytes / (depth * kWidth * panel_bytes) * panel_columns;
  const bool subtracts = update == Update::kSubtract;
  for (int64_t column = 0; column < c.columns; column += width) {
    const int64_t column_limit = std::min(column + width, c.columns);
    const Matrix<Real> sums = {reinterpret_cast<Real*>(c.data + column), c.rows,
                               (column_limit - column) * kWidth, c.row_stride * kWidth};
    for (int64_t k = 0; k < b.rows && !member.is_cancelled(); k += depth) {
      const Matrix<T> block = b.Rows(k, std::min(k + depth, b.rows)).Columns(column, column_limit);
      Pack(member, block, panel_columns, subtracts, a.is_conjugate);
      const Factors<Real> factors = {reinterpret_cast<const Real*>(&a.Stored(0, k)),
                                     a.row_stride * kWidth, a.column_stride * kWidth, kWidth};
      Strips<Real>(member, sums, factors, block.rows * kWidth, subtracts || k > 0).Run();
    }
  }
}

#define JITC_INSTANTIATE(T)                                                            \
  template void MultiplyAlone(const Team&, Update, const Matrix<T>&, const Matrix<T>&, \
                              const Matrix<T>&);
JITC_FOR_EACH_ELEMENT_TYPE(JITC_INSTANTIATE)
#undef JITC_INSTANTIATE

}  // namespace jitc::cpu

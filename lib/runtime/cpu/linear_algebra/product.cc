// A block of b is packed, and strips of a pass over it. A complex product is a real one of twice
// the depth and width: each row of b is followed by i times itself, for the imaginary parts of a.

#include "runtime/cpu/linear_algebra/product.h"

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
      : member_(member), c_(c), a_(a), accumulates_(accumulates) {
    strip_.lhs_offsets = offsets_;
    strip_.has_runs = a.group_stride == a.group;
    strip_.depth = depth;
    gathers_ = !strip_.has_runs && c.columns > panel_columns_;
    const int64_t step = gathers_ ? kTileRows * a.group : a.group_stride;
    for (int64_t k = 0, offset = 0; k < depth; k += a.group, offset += step) {
      offsets_[k] = offset * kBytes;
      offsets_[k + a.group - 1] = (offset + a.group - 1) * kBytes;
    }
  }

  void Run() {
    const int64_t whole = c_.columns / panel_columns_;
    const int64_t done = whole * panel_columns_, rest = c_.columns - done;
    const int64_t vectors = (rest + lanes_ - 1) / lanes_;
    for (int64_t row = 0; row < c_.rows;) {
      const int height = StripHeight(c_.rows - row);
      FindRows(row, height);
      const Matrix<Real> sums = c_.Rows(row, row + height);
      if (whole > 0) Multiply(sums, 0, whole, member_.vectors->tile_vectors, accumulates_);
      if (rest == vectors * lanes_) {
        if (rest > 0) Multiply(sums.ColumnsFrom(done), whole, 1, vectors, accumulates_);
      } else {
        // Tiles store whole vectors.
        const Matrix<Real> edge = {edge_, height, rest, panel_columns_};
        if (accumulates_) {
          std::memset(edge_, 0, sizeof(edge_));
          member_.For<Real>().copy(edge, sums.ColumnsFrom(done), {});
        }
        Multiply(edge, whole, 1, vectors, accumulates_);
        member_.For<Real>().copy(sums.ColumnsFrom(done), edge, {});
      }
      row += height;
    }
  }

 private:
  static constexpr int64_t kBytes = sizeof(Real);

  // The lines of a transposed strip lie far apart, and would not stay cached for a second panel.
  void FindRows(int64_t row, int height) {
    const Real* first = a_.data + row * a_.row_stride;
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

  void Multiply(const Matrix<Real>& sums, int64_t first_panel, int64_t panels, int64_t vectors,
                bool accumulates) {
    const int64_t step = panel_columns_ * kBytes, panel_stride = strip_.depth * step;
    strip_.panel_count = panels;
    strip_.rhs = {member_.buffer + first_panel * panel_stride, step, panel_stride};
    strip_.sums = reinterpret_cast<std::byte*>(sums.data);
    strip_.sums_stride = sums.row_stride * kBytes;
    strip_.accumulates = accumulates;
    tiles_.For(static_cast<int>(sums.rows), vectors)(strip_);
  }

  const Team& member_;
  const Matrix<Real> c_;
  const Factors<Real> a_;
  const bool accumulates_;
  const int64_t lanes_ = member_.vectors->vector_bytes / kBytes;
  const int64_t panel_columns_ = lanes_ * member_.vectors->tile_vectors;
  bool gathers_;
  TileTable tiles_{member_.find_tile, kBytes == 4 ? Multiplication::kF32 : Multiplication::kF64};
  Strip strip_{};
  int64_t offsets_[kMaxBlockDepth];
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

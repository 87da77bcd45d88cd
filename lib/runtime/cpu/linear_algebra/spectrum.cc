#include "runtime/cpu/linear_algebra/spectrum.h"

#include <limits>

#include "runtime/cpu/linear_algebra/blocks.h"
#include "runtime/cpu/linear_algebra/spectrum_merge.h"

namespace jitc::cpu {

template <typename Real>
Spectrum<Real>::Spectrum(Arena& arena, Form form, int64_t size, bool has_vectors)
    : diagonal(arena.Take<double>(size)),
      beside(arena.Take<double>(size)),
      is_bidiagonal_(form == Form::kBidiagonal),
      size_(size),
      has_vectors_(has_vectors),
      values_(arena.Take<double>(size)),
      order_(arena.Take<int32_t>(size)),
      right_(arena.TakeMatrix<Real>(size, has_vectors ? size : 2)),
      left_(arena.TakeMatrix<Real>(has_vectors && is_bidiagonal_ ? size : 0, size)),
      gathered_(arena.TakeMatrix<Real>(size, right_.columns)),
      right_mixture_(arena.TakeMatrix<Real>(size, size)),
      left_mixture_(arena.TakeMatrix<Real>(left_.rows, size)),
      coupling_(arena.Take<double>(size)),
      secular_(arena.Take<double>(Merge::kSecularDoubles * size)),
      roots_(arena.Take<SecularPoint>(size)),
      lists_(arena.Take<int32_t>(Merge::kLists * size)),
      sides_(arena.Take<uint8_t>(size)) {}

template <typename Real>
Spectrum<Real>::Part Spectrum<Real>::Half(Part part, bool is_second) const {
  if (!is_second) return {part.start, part.middle()};
  return {part.middle() + (is_bidiagonal_ ? 1 : 0), part.limit};
}

template <typename Real>
void Spectrum<Real>::SolvePart(const Team& member, Part part) {
  if (part.limit - part.start <= (is_bidiagonal_ ? 0 : 1)) return;
  SolvePart(member, Half(part, false));
  SolvePart(member, Half(part, true));
  Merge(*this, member, part).Run();
}

template <typename Real>
bool Spectrum<Real>::Solve(const Team& team) {
  if (team.is_cancelled()) return false;
  beside[size_ - 1] = 0;
  for (int64_t i = 0; i < size_; ++i) {
    if (!std::isfinite(diagonal[i] + beside[i])) return false;
    // Each cut of a tridiagonal matrix takes its change of rank one out of both halves.
    const double cuts = std::abs(beside[i]) + (i > 0 ? std::abs(beside[i - 1]) : 0);
    values_[i] = is_bidiagonal_ ? 0 : diagonal[i] - cuts;
    order_[i] = static_cast<int32_t>(i);
  }
  has_vectors_ ? Blocks<Real>::FillIdentity(right_) : Blocks<Real>::Fill(right_, 1);
  Blocks<Real>::FillIdentity(left_);

  // Threads take whole parts at one depth, and share each merge above it.
  constexpr int64_t kMinSharedRows = 16;
  int depth = 0;
  while ((int64_t{1} << depth) < team.size && size_ >> (depth + 1) >= kMinSharedRows) ++depth;
  const auto part_at = [&](int64_t index) {
    Part part = {0, size_};
    for (int bit = depth; bit-- > 0;) part = Half(part, (index >> bit & 1) != 0);
    return part;
  };
  team.ForEach(int64_t{1} << depth, Merge::RootWork(size_),
               [&](const Team& member, int64_t index) { SolvePart(member, part_at(index)); });
  while (depth-- > 0) {
    for (int64_t index = 0; index < int64_t{1} << depth; ++index)
      Merge(*this, team, part_at(index)).Run();
  }
  return !team.is_cancelled();
}

template class Spectrum<float>;
template class Spectrum<double>;

}  // namespace jitc::cpu

// The one definition of VectorRoutines. The rule at the top of lanes.h holds here too.
#pragma once

#include "runtime/cpu/linear_algebra/lanes.h"
#include "runtime/cpu/linear_algebra/row_template.h"
#include "runtime/cpu/linear_algebra/vector_routines.h"

namespace jitc::cpu {

template <typename Isa>
class SecularLoops {
 public:
  static constexpr SecularRoutines Routines() { return {Evaluate, FitWeights, ListTerms}; }

 private:
  using L = Lanes<Isa, double>;
  using Vector = typename L::Vector;

  // From the pole of `origin` to those of `values`.
  [[gnu::always_inline]] static Vector Gaps(Vector values, double origin, bool squares) {
    return squares ? (values - origin) * (values + origin) : values - origin;
  }

  static SecularSums Evaluate(const SecularFunction& f, SecularPoint x) {
    Vector below = {}, above = {}, slope_below = {}, slope_above = {};
    for (int64_t i = 0; i < f.size; i += L::kCount) {
      const Vector distance = Gaps(L::Load(f.values + i), x.origin, f.squares) - x.offset;
      const Vector weights = L::Load(f.weights + i);
      const Vector ratio = weights / distance;
      const Vector from_below = distance < 0 ? ratio : Vector{};
      const Vector from_above = distance < 0 ? Vector{} : ratio;
      below += weights * from_below;
      above += weights * from_above;
      slope_below += from_below * from_below;
      slope_above += from_above * from_above;
    }
    return {L::Sum(below), L::Sum(above), L::Sum(slope_below), L::Sum(slope_above)};
  }

  static void FitWeights(const SecularFunction& f, const SecularPoint* roots, int64_t start,
                         int64_t limit) {
    for (int64_t i = start; i < limit; i += L::kCount) {
      const Vector values = L::Load(f.values + i);
      Vector product = L::Splat(1);
      for (int64_t j = 0; j < f.size; ++j) {
        const Vector gaps = Gaps(values, f.values[j], f.squares);
        const Vector distance = Gaps(values, roots[j].origin, f.squares) - roots[j].offset;
        product *= distance / (gaps == 0 ? L::Splat(1) : gaps);
      }
      const Vector weights = L::Load(f.weights + i);
      L::Store(f.weights + i, weights < 0 ? -L::Abs(product) : L::Abs(product), limit - i);
    }
  }

  static double ListTerms(const SecularFunction& f, SecularPoint x, double* terms) {
    Vector squares = {};
    for (int64_t i = 0; i < f.size; i += L::kCount) {
      const Vector distance = Gaps(L::Load(f.values + i), x.origin, f.squares) - x.offset;
      const Vector ratio = L::Load(f.weights + i) / distance;
      L::Store(terms + i, ratio);
      squares += ratio * ratio;
    }
    return L::Sum(squares);
  }
};

template <typename Isa>
const VectorRoutines* FindVectors() {
  static constexpr VectorRoutines kRoutines = {Isa::kVectorBytes,
                                               MaxTileVectors(Isa::kRegisters),
                                               RowLoops<Isa, float>::Routines(),
                                               RowLoops<Isa, double>::Routines(),
                                               RowLoops<Isa, Complex<float>>::Routines(),
                                               RowLoops<Isa, Complex<double>>::Routines(),
                                               SecularLoops<Isa>::Routines()};
  return &kRoutines;
}

}  // namespace jitc::cpu

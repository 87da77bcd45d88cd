#include "test/support/transforms.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <random>

#include "graph/dims.h"
#include "passes/specialize/specialize.h"
#include "passes/transform/transform.h"
#include "reference/array.h"
#include "reference/interpreter.h"
#include "test/support/all_close.h"
#include "test/support/literals.h"

namespace jitc {
namespace {

using Literals = std::vector<Literal>;
using Number = std::complex<double>;

constexpr double kStep = 1e-6;
constexpr double kLargest = 1e4;

Number At(const Literal& x, int64_t i) {
  return Number(reference::ToComplex(x.type().dtype, reference::At(x, i)));
}

Literal Tabulate(const TensorType& type, absl::FunctionRef<Number(int64_t)> element) {
  reference::Array array(type);
  for (int64_t i = 0; i < type.element_count(); ++i) {
    array.Set(i, reference::FromComplex(type.dtype, element(i)));
  }
  return std::move(array).Finish();
}

Literals Moved(Literals inputs, const Literals& tangents, double step) {
  auto tangent = tangents.begin();
  for (Literal& x : inputs) {
    if (!IsInexact(x.type().dtype)) continue;
    x = Tabulate(x.type(), [&](int64_t i) { return At(x, i) + step * At(*tangent, i); });
    ++tangent;
  }
  return inputs;
}

Literals Both(Literals first, const Literals& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

struct Pairing {
  double sum = 0;
  double magnitude = 0;
};

Pairing Pair(const Literals& cotangents, absl::Span<const Literal> tangents) {
  Pairing pairing;
  for (size_t k = 0; k < cotangents.size(); ++k) {
    for (int64_t i = 0; i < cotangents[k].type().element_count(); ++i) {
      if (At(cotangents[k], i) == 0.0) continue;
      const Number product = At(cotangents[k], i) * At(tangents[k], i);
      pairing.sum += product.real();
      pairing.magnitude += std::abs(product);
    }
  }
  return pairing;
}

Literal Stacked(const std::vector<Literals>& members, size_t index, int64_t axis) {
  TensorType type = members[0][index].type();
  const int64_t count = type.element_count();
  type.dims.insert(type.dims.begin(), std::ssize(members));
  reference::Array array(type);
  for (int64_t i = 0; i < type.element_count(); ++i) {
    array.Set(i, reference::At(members[i / count][index], i % count));
  }
  Dims permutation = OtherDims(type.rank(), {0});
  permutation.insert(permutation.begin() + axis, 0);
  return reference::Transposed(std::move(array).Finish(), permutation);
}

}  // namespace

absl::StatusOr<Literals> RunUnspecialized(const GraphPtr& graph, const Literals& inputs) {
  std::vector<TensorType> types;
  for (const Literal& input : inputs) types.push_back(input.type());
  JITC_ASSIGN_OR_RETURN(const Specialized specialized, Specialize(graph, types));
  return Interpret(*specialized.graph, inputs);
}

absl::StatusOr<Coverage> CheckDerivatives(const GraphPtr& graph, const Literals& inputs,
                                          uint64_t seed) {
  Literals tangents, cotangents;
  for (const Literal& x : inputs) {
    if (IsInexact(x.type().dtype)) tangents.push_back(RandomLiteral(x.type(), ++seed * 7919));
  }
  JITC_ASSIGN_OR_RETURN(const Literals values, RunUnspecialized(graph, inputs));
  JITC_ASSIGN_OR_RETURN(const Literals after,
                        RunUnspecialized(graph, Moved(inputs, tangents, kStep)));
  JITC_ASSIGN_OR_RETURN(const Literals before,
                        RunUnspecialized(graph, Moved(inputs, tangents, -kStep)));
  JITC_ASSIGN_OR_RETURN(const GraphPtr jvp, Jvp(graph));
  JITC_ASSIGN_OR_RETURN(const Literals duals, RunUnspecialized(jvp, Both(inputs, tangents)));

  // A large number swallows the step, and the small ones that follow from it cannot be trusted.
  bool is_tame = true;
  for (const Literal& y : values) {
    for (int64_t i = 0; IsInexact(y.type().dtype) && i < y.type().element_count(); ++i) {
      is_tame &= !std::isfinite(std::abs(At(y, i))) || std::abs(At(y, i)) < kLargest;
    }
  }
  Coverage coverage;
  absl::Status status;
  for (size_t k = 0; k < values.size(); ++k) {
    const TensorType& type = values[k].type();
    if (!IsInexact(type.dtype)) continue;
    const Literal& found = duals[values.size() + cotangents.size()];
    if (found.type() != type) return absl::DataLossError("a tangent has the wrong type");
    const Literal weights = RandomLiteral(type, ++seed * 7919);
    cotangents.push_back(Tabulate(type, [&](int64_t i) -> Number {
      const bool keeps_size = after[k].type() == type && before[k].type() == type;
      const Number right = keeps_size ? (At(after[k], i) - At(values[k], i)) / kStep : NAN;
      const Number left = keeps_size ? (At(values[k], i) - At(before[k], i)) / kStep : NAN;
      const double tolerance = 1e-4 * (1 + std::abs(right));
      const double error = std::abs(At(found, i) - (left + right) / 2.0);
      if (!is_tame || !(std::abs(right - left) < tolerance) || !std::isfinite(error)) {
        ++coverage.skipped;
        return 0;
      }
      ++coverage.compared;
      if (error > tolerance) {
        status.Update(absl::DataLossError(
            fmt::format("element {} of result {} has the tangent {}, but the slope {}{:+}i", i, k,
                        ElementToString(found, i), right.real(), right.imag())));
      }
      return At(weights, i);
    }));
  }
  JITC_RETURN_IF_ERROR(status);
  JITC_ASSIGN_OR_RETURN(const GraphPtr vjp, Vjp(graph));
  JITC_ASSIGN_OR_RETURN(const Literals pulled, RunUnspecialized(vjp, Both(inputs, cotangents)));
  for (size_t k = 0; k < tangents.size(); ++k) {
    if (pulled[k].type() != tangents[k].type())
      return absl::DataLossError("a cotangent has the wrong type");
  }
  const Pairing forward = Pair(cotangents, absl::MakeSpan(duals).subspan(values.size()));
  const Pairing reverse = Pair(pulled, tangents);
  if (!std::isfinite(reverse.sum)) return Coverage{0, coverage.compared + coverage.skipped};
  if (std::abs(forward.sum - reverse.sum) > 1e-8 * (1 + forward.magnitude + reverse.magnitude)) {
    return absl::DataLossError(
        fmt::format("forward mode gives {}, but reverse mode {}", forward.sum, reverse.sum));
  }
  return coverage;
}

absl::Status CheckVmap(const GraphPtr& graph, const std::vector<Literals>& members, uint64_t seed) {
  std::mt19937_64 dice(seed);
  std::vector<Literals> own = members;
  const size_t count = members[0].size();
  const size_t surely_mapped = dice() % count;
  Dims axes;
  Literals inputs;
  for (size_t i = 0; i < count; ++i) {
    const bool is_mapped = i == surely_mapped || dice() % 2 == 0;
    axes.push_back(is_mapped ? dice() % (members[0][i].type().rank() + 1) : kNotMapped);
    inputs.push_back(is_mapped ? Stacked(members, i, axes[i]) : members[0][i]);
    for (Literals& member : own) member[i] = is_mapped ? member[i] : inputs[i];
  }
  for (Literals& member : own) {
    JITC_ASSIGN_OR_RETURN(member, RunUnspecialized(graph, member));
  }
  JITC_ASSIGN_OR_RETURN(const GraphPtr mapped,
                        Vmap(graph, axes, dice() % 2 == 0 ? kUnknownDim : std::ssize(members)));
  JITC_ASSIGN_OR_RETURN(const Literals results, RunUnspecialized(mapped, inputs));
  for (size_t k = 0; k < results.size(); ++k) {
    const std::string mismatch =
        Mismatch(results[k], Stacked(own, k, 0), {.absolute = 1e-9, .relative = 1e-9});
    if (!mismatch.empty()) return absl::DataLossError(fmt::format("result {}: {}", k, mismatch));
  }
  return absl::OkStatus();
}

}  // namespace jitc

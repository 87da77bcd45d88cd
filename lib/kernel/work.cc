#include "kernel/work.h"

#include <algorithm>
#include <vector>

#include "absl/strings/str_join.h"
#include "fmt/format.h"

#include "kernel/kernel.h"
#include "kernel/rewrite.h"

namespace jitc {
namespace {

int FlopsOf(const Expr& expr) {
  if (expr.kind != ExprKind::kOp || !IsFloat(expr.dtype)) return 0;
  if (expr.op == Op::kSelect || expr.op == Op::kConvert || expr.op == Op::kBitcastConvert) return 0;
  return expr.op == Op::kFma || expr.op == Op::kMulAdd ? 2 : 1;
}

std::string Extents(const DimList& dims) {
  if (dims.empty()) return "1";
  return absl::StrJoin(dims, "x",
                       [](std::string* out, Dim dim) { *out += fmt::to_string(dim.extent); });
}

DimList Joined(DimList outer, const DimList& inner) {
  outer.insert(outer.end(), inner.begin(), inner.end());
  return outer;
}

class Tally {
 public:
  explicit Tally(const Kernel& kernel)
      : kernel_(kernel), loads_(kernel.buffers.size()), stores_(kernel.buffers.size()) {}

  KernelWork Run() {
    work_.description = std::visit([&](const auto& form) { return Add(form); }, kernel_.form);
    for (size_t i = 0; i < loads_.size(); ++i) {
      const KernelBuffer& buffer = kernel_.buffers[i];
      const auto size = static_cast<double>(buffer.size);
      if (buffer.local) continue;
      work_.bytes +=
          (std::min(loads_[i], size) + std::min(stores_[i], size)) * SizeOf(buffer.dtype);
    }
    return work_;
  }

 private:
  // These return the form's description.
  std::string Add(const Loop& loop) {
    std::string description = "loop " + Extents(loop.parallel);
    for (const Sweep& sweep : loop.sweeps) {
      const DimList dims = Joined(loop.parallel, sweep.dims);
      AddExprs(Roots(sweep), dims, SlotsOf(loop.parallel));
      AddStores(sweep.stores, Points(dims));
      for (const Reduction& reduction : sweep.reductions) AddCalls(reduction.combiner, dims);
      for (const Reduction& scan : sweep.scans) AddCalls(scan.combiner, dims);
      if (sweep.dims.empty()) continue;
      const char* verb = !sweep.scans.empty()       ? "scan"
                         : sweep.reductions.empty() ? "map"
                                                    : "reduce";
      description += fmt::format(", {} {}", verb, Extents(sweep.dims));
    }
    return description;
  }

  std::string Add(const Contraction& product) {
    const DimList outer = Joined(Joined(product.batch, product.m), product.n);
    const DimList all = Joined(outer, product.k);
    if (const std::optional<Attention>& a = product.attention; a && a->product != nullptr) {
      AddExprs({a->query, a->key}, Joined(all, a->depth));
      work_.flops += 2 * Points(Joined(all, a->depth), ~SlotsOf(product.n));
    }
    AddExprs({product.lhs, product.rhs}, all);
    AddExprs(Roots(Sweep{.stores = product.stores}), outer, SlotsOf(outer));
    AddStores(product.stores, Points(outer));
    if (IsFloat(product.result->dtype)) work_.flops += 2 * Points(all);
    return fmt::format("{} {}m={} n={} k={}", product.attention ? "attention" : "contraction",
                       product.batch.empty() ? "" : "batch=" + Extents(product.batch) + " ",
                       Extents(product.m), Extents(product.n), Extents(product.k));
  }

  std::string Add(const Scatter& scatter) {
    const DimList dims = Joined(scatter.parallel, scatter.serial);
    AddExprs(Roots(kernel_), dims);
    AddCalls(scatter.combiner, dims);
    for (const int target : scatter.targets) loads_[target] = stores_[target] = Points(dims);
    return "scatter " + Extents(dims);
  }

  std::string Add(const Sort& sort) {
    const DimList dims = Joined(sort.parallel, {sort.along});
    AddExprs(Roots(kernel_), dims);
    for (const int output : sort.outputs) {
      if (output != kUnusedOutput) stores_[output] = Points(dims);
    }
    return "sort " + Extents(dims);
  }

  // How many of the points of `dims` differ in `vars`.
  static double Points(const DimList& dims, VarSet vars = ~VarSet{0}) {
    double points = 1;
    for (const Dim& dim : dims) {
      if ((vars & VarBit(dim.slot)) != 0) points *= static_cast<double>(dim.extent);
    }
    return points;
  }

  // The results of sweeps vary with `row_slots`.
  void AddExprs(ExprSpan roots, const DimList& dims, VarSet row_slots = 0) {
    for (const Expr* expr : Reachable(roots)) {
      const bool has_state = (expr->vars & kDependsOnState) != 0;
      const double points = Points(dims, expr->vars | (has_state ? row_slots : 0));
      work_.flops += FlopsOf(*expr) * points;
      if (expr->kind == ExprKind::kLoad) loads_[expr->buffer()] += points;
    }
  }

  void AddStores(const std::vector<Store>& stores, double points) {
    for (const Store& store : stores) stores_[store.buffer] += points;
  }

  void AddCalls(const ScalarFunction& function, const DimList& dims) {
    for (const Expr* expr : Reachable(function.results))
      work_.flops += FlopsOf(*expr) * Points(dims);
  }

  const Kernel& kernel_;
  std::vector<double> loads_;  // Elements, by buffer.
  std::vector<double> stores_;
  KernelWork work_;
};

}  // namespace

KernelWork WorkOf(const Kernel& kernel) { return Tally(kernel).Run(); }

}  // namespace jitc

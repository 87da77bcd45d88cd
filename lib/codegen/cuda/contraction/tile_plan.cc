// Orders a contraction's dimensions so that its accesses are contiguous.

#include "codegen/cuda/contraction/tile_plan.h"

#include <utility>

#include "absl/algorithm/container.h"

#include "codegen/cuda/traffic.h"

namespace jitc::cuda {
namespace {

// A grouped convolution's features may have been split into groups and the features of each.
void MoveOneSidedBatchDims(TilePlan& plan) {
  for (const Dim dim : std::exchange(plan.batch, {})) {
    auto& [rows, columns] = plan.sides;
    const bool in_rows = rows.factor->DependsOn(dim.slot);
    const bool in_columns = columns.factor->DependsOn(dim.slot);
    (in_rows == in_columns ? plan.batch : in_rows ? rows.dims : columns.dims).push_back(dim);
  }
}

double FewestSectors(DimList dims, const Accesses& accesses) {
  return MoveCheapestLast(dims, accesses);
}

// Row-major order of `dims` then follows memory.
void SortByStride(DimList& dims, const Accesses& accesses) {
  const auto stride = [&](Dim dim) {
    double sum = 0;
    for (const Access& access : accesses) sum += TypicalStride(access.offset, dim.slot);
    return sum;
  };
  absl::c_sort(dims, [&](Dim a, Dim b) {
    return std::pair(-stride(a), a.slot) < std::pair(-stride(b), b.slot);
  });
}

// A bias or a row's scale is the same along one direction, and says nothing of the layout.
Accesses MatrixLoads(const Side& side, const DimList& k, absl::Span<const KernelBuffer> buffers) {
  Accesses loads = LoadAccesses({side.factor}, buffers);
  std::erase_if(loads, [&](const Access& load) {
    return (load.offset->vars & SlotsOf(k)) == 0 || (load.offset->vars & SlotsOf(side.dims)) == 0;
  });
  return loads;
}

void OrderDims(ExprPool& pool, TilePlan& plan, absl::Span<const KernelBuffer> buffers) {
  Accesses stores;
  for (const Store& store : plan.stores) {
    stores.push_back({store.offset, SizeOf(buffers[store.buffer].dtype)});
  }
  for (Side& side : plan.sides) {
    const Accesses loads = MatrixLoads(side, plan.k, buffers);
    side.is_contiguous_in_k = FewestSectors(plan.k, loads) < FewestSectors(side.dims, loads);
    if (side.is_contiguous_in_k) SortByStride(plan.k, loads);
    SortByStride(side.dims, side.is_contiguous_in_k || loads.empty() ? stores : loads);
  }
  for (Side& side : plan.sides) {
    side.has_wide_loads = LanesFor(pool, side.is_contiguous_in_k ? plan.k : side.dims,
                                   MatrixLoads(side, plan.k, buffers), kWidestAccess) > 1;
  }
  auto& [rows, columns] = plan.sides;
  if (FewestSectors(rows.dims, stores) < FewestSectors(columns.dims, stores)) {
    std::swap(rows, columns);
  }
}

// That of tensor cores is two results of mma side by side. In the other, a thread multiplies a
// wide load's worth of each factor.
std::array<FragmentSide, 2> FragmentOf(const TilePlan& plan) {
  if (plan.uses_tensor_cores) return {{{16, 8, 1}, {16, 4, 2}}};
  const int run = kWidestAccess / plan.factor_size();
  return {{{4 * run, 4, run}, {8 * run, 8, run}}};
}

}  // namespace

TilePlan PlanTiles(ExprPool& pool, const Contraction& contraction,
                   absl::Span<const KernelBuffer> buffers, const TensorCores& cores) {
  TilePlan plan{
      .batch = contraction.batch,
      .k = contraction.k,
      .sides = {Side{contraction.m, contraction.lhs}, Side{contraction.n, contraction.rhs}},
      .result = contraction.result,
      .stores = contraction.stores,
      .uses_tensor_cores = cores.Take(contraction.lhs->dtype, contraction.rhs->dtype),
      .capability = cores.capability};
  MoveOneSidedBatchDims(plan);
  OrderDims(pool, plan, buffers);
  for (const int s : {0, 1}) plan.sides[s].fragment = FragmentOf(plan)[s];
  ChooseTileSize(plan, buffers);
  return plan;
}

}  // namespace jitc::cuda

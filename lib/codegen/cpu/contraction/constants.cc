#include "codegen/cpu/contraction/constants.h"

#include <algorithm>
#include <map>
#include <string>
#include <tuple>
#include <utility>

#include "absl/algorithm/container.h"
#include "llvm/Support/MathExtras.h"

#include "codegen/cpu/contraction/operands.h"
#include "codegen/cpu/contraction/schedule.h"
#include "codegen/cpu/loop/cost_model.h"
#include "kernel/rewrite.h"
#include "kernel/transforms/canonicalize.h"

namespace jitc::cpu {
namespace {

// An array of [batch..., panel, k..., column].
class PanelLayout {
 public:
  PanelLayout(const Contraction& c, const Target& target) : c_(c), columns_(c.n[0].extent) {
    absl::c_copy_if(c.batch, std::back_inserter(batch_),
                    [&](Dim dim) { return c.rhs->DependsOn(dim.slot); });
    const Blocking blocking =
        ChooseBlocking({.n = columns_, .accumulator = c.result->dtype}, target);
    width_ = blocking.panel_columns;
    lanes_ = LanesFor(columns_, static_cast<int>(blocking.lanes));
    panels_ = llvm::divideCeilSigned(columns_, width_);
  }

  int64_t size() const { return PointCount(batch_) * panels_ * PointCount(c_.k) * width_; }

  // As when packing at run time, a last vector that is not full is the one that ends at the last
  // column, so the columns that only it has lie further on.
  const Expr* Offset(ExprPool& pool) const {
    const Expr* n = pool.Var(c_.n[0].slot, c_.n[0].range());
    const Expr* is_in_last = pool.FloorDiv(n, columns_ / lanes_ * lanes_);
    const Expr* place = pool.Affine({n, is_in_last}, {1, llvm::mod(-columns_, lanes_)});
    return pool.Linearize({Position(pool, batch_), pool.FloorDiv(place, width_),
                           Position(pool, c_.k), pool.Mod(place, width_)},
                          {PointCount(batch_), panels_, PointCount(c_.k), width_});
  }

  // The loop that fills `buffer`. Its own variables start at `free_slot`.
  Loop Packing(ExprPool& pool, int buffer, int free_slot) const {
    const Dim panel{free_slot, panels_};
    const Dim vector{free_slot + 1, width_ / lanes_};
    const Dim lane{free_slot + 2, lanes_};
    DimList dims = Joined({batch_, {panel}, c_.k, {vector, lane}});
    const Expr* offset = Position(pool, dims);
    const Expr* first =
        pool.Clamp(pool.Scale(Position(pool, {panel, vector}), lanes_), {0, columns_ - lanes_});
    const Expr* column = pool.Sum(first, Position(pool, {lane}));
    dims.erase(std::remove_if(dims.begin(), dims.end(), [](Dim dim) { return dim.extent == 1; }),
               dims.end());
    return {dims,
            {{.stores = {{buffer, offset, Substitution(pool, c_.n[0].slot, column)(c_.rhs)}}}}};
  }

 private:
  static const Expr* Position(ExprPool& pool, const DimList& dims) {
    return pool.Linearize(VarsOf(pool, dims), ExtentsOf(dims));
  }

  const Contraction& c_;
  DimList batch_;  // Those that the rhs depends on.
  int64_t columns_, width_, lanes_, panels_;
};

// The one buffer that the rhs is made from, if it is laid out plainly and would be no larger
// packed.
std::optional<int> SourceOf(const Kernel& kernel) {
  const auto& c = std::get<Contraction>(kernel.form);
  std::optional<int> source;
  if (c.group_size == 1 && c.rhs->kind != ExprKind::kLoad) return std::nullopt;
  for (const Expr* expr : Reachable({c.rhs})) {
    if (expr->has_size) return std::nullopt;
    if (expr->kind != ExprKind::kLoad) continue;
    if (!IsStridedLoad(expr, kernel) || source.value_or(expr->buffer()) != expr->buffer() ||
        SizeOf(expr->dtype) * c.group_size < SizeOf(c.rhs->dtype)) {
      return std::nullopt;
    }
    source = expr->buffer();
  }
  return source;
}

class Packer {
 public:
  Packer(Program& program, const Target& target, int64_t& budget)
      : program_(program), target_(target), budget_(budget) {}

  void Visit(LaunchStep& launch) {
    const std::optional<int> buffer = PackableSource(launch);
    if (!buffer) return;
    const Kernel kernel = program_.kernels[launch.kernel];
    const auto& c = std::get<Contraction>(kernel.form);
    const int64_t size = PanelLayout(c, target_).size();
    // A constant that is mostly broadcast, or far narrower than a panel, would only grow.
    constexpr int64_t kMaxGrowth = 4;
    if (size > kMaxGrowth * kernel.buffers[*buffer].size) return;

    const Address source = launch.arguments[*buffer];
    const std::tuple key(launch.kernel, program_.constants[source.index].blob.get(), source.offset);
    const int64_t bytes = size * SizeOf(c.rhs->dtype);
    if (!packed_.contains(key) && bytes > budget_) return;
    const Variant& variant = VariantOf(launch.kernel);
    const auto [packed, is_new] = packed_.try_emplace(
        key, Address{Space::kConstant, static_cast<int32_t>(program_.constants.size())});
    if (is_new) {
      budget_ -= bytes;
      program_.constants.push_back({nullptr, bytes});
      program_.prepare_steps.push_back(
          {{variant.packing, {source, packed->second}}, variant.recipe});
    }
    launch.arguments.push_back(packed->second);
    LaunchStep product{variant.product};
    for (const int i : variant.arguments) product.arguments.push_back(launch.arguments[i]);
    launch = std::move(product);
  }

 private:
  // The kernels that take the place of one.
  struct Variant {
    int32_t packing = 0;
    std::string recipe;
    int32_t product = 0;
    std::vector<int> arguments;  // The product's. The packed constant follows the original's.
  };

  std::optional<int> PackableSource(const LaunchStep& launch) const {
    const Kernel& kernel = program_.kernels[launch.kernel];
    const auto* c = std::get_if<Contraction>(&kernel.form);
    if (c == nullptr || c->attention) return std::nullopt;
    const auto varies = [&](Dim dim) {
      return dim.limit != nullptr && c->rhs->DependsOn(dim.slot);
    };
    const std::optional<int> source = SourceOf(kernel);
    const bool can_pack = source && launch.arguments[*source].space == Space::kConstant &&
                          absl::c_none_of(Joined({c->batch, c->n, c->k}), varies) &&
                          c->k[0].limit == nullptr && c->n[0].limit == nullptr &&
                          c->batch.size() + c->k.size() <= Axes::kCapacity;
    return can_pack ? source : std::nullopt;
  }

  const Variant& VariantOf(int32_t original) {
    const auto [entry, is_new] = variants_.try_emplace(original);
    Variant& variant = entry->second;
    if (!is_new) return variant;
    Kernel product = program_.kernels[original];
    const int free_slot = Renumber(product);
    auto& c = std::get<Contraction>(product.form);
    const PanelLayout layout(c, target_);
    const int buffer = product.argument_count();
    product.buffers.push_back({c.rhs->dtype, layout.size(), kBufferAlignment});

    Kernel packing{product.buffers, layout.Packing(*product.pool, buffer, free_slot), product.pool};
    RemoveUnusedBuffers(packing);
    Canonicalize(packing);
    variant.recipe = ToString(packing);
    variant.packing = Add(std::move(packing));

    c.rhs = product.pool->Load(c.rhs->dtype, buffer, layout.Offset(*product.pool));
    c.is_rhs_packed = true;
    variant.arguments = RemoveUnusedBuffers(product);
    variant.product = Add(std::move(product));
    return variant;
  }

  int32_t Add(Kernel kernel) {
    program_.kernels.push_back(std::move(kernel));
    return static_cast<int32_t>(program_.kernels.size()) - 1;
  }

  Program& program_;
  const Target& target_;
  int64_t& budget_;  // In bytes.
  std::map<int32_t, Variant> variants_;
  std::map<std::tuple<int32_t, const Blob*, int64_t>, Address> packed_;  // By kernel and source.
};

}  // namespace

void PackConstants(Program& program, const Target& target, int64_t& budget) {
  Packer packer(program, target, budget);
  ForEachStep(program.steps, [&](Step& step) {
    if (auto* launch = std::get_if<LaunchStep>(&step)) packer.Visit(*launch);
  });
}

}  // namespace jitc::cpu

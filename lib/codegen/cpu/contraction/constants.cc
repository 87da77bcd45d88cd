#include "codegen/cpu/contraction/constants.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <tuple>
#include <utility>

#include "absl/algorithm/container.h"
#include "llvm/Support/MathExtras.h"

#include "codegen/cpu/contraction/operands.h"
#include "codegen/cpu/contraction/schedule.h"
#include "codegen/cpu/loop/cost_model.h"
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

  // The rhs reads `source` from element `first` on.
  Literal Pack(const Literal& source, int64_t first) const {
    const Expr* offset = c_.rhs->operands[0];
    const int bytes = SizeOf(c_.rhs->dtype);
    const int64_t depth = PointCount(c_.k);
    const int64_t step = *StrideOf(offset, c_.n[0].slot);
    std::vector<std::byte> packed(size() * bytes);
    const Axes axes = AxesOf(c_.rhs, Joined({batch_, c_.k}));
    Odometer rows(axes, 0);
    for (int64_t row = 0; row < PointCount(batch_) * depth; ++row) {
      const int64_t start = first + AffineView(offset).constant + rows.Next() / bytes;
      for (int64_t place = 0; place < columns_; place += lanes_) {
        const int64_t panel = row / depth * panels_ + place / width_;
        std::byte* to = &packed[((panel * depth + row % depth) * width_ + place % width_) * bytes];
        const int64_t from = start + std::min(place, columns_ - lanes_) * step;
        for (int lane = 0; lane < lanes_; ++lane) {
          std::memcpy(to + lane * bytes, source.element(from + lane * step), bytes);
        }
      }
    }
    return {TensorType{c_.rhs->dtype, {size()}}, std::move(packed)};
  }

 private:
  static const Expr* Position(ExprPool& pool, const DimList& dims) {
    return pool.Linearize(VarsOf(pool, dims), ExtentsOf(dims));
  }

  const Contraction& c_;
  DimList batch_;  // Those that the rhs depends on.
  int64_t columns_, width_, lanes_, panels_;
};

class Packing {
 public:
  Packing(Program& program, const Target& target) : program_(program), target_(target) {}

  void Visit(LaunchStep& launch) {
    if (!CanPack(launch)) return;
    const Kernel kernel = program_.kernels[launch.kernel];
    const auto& c = std::get<Contraction>(kernel.form);
    const PanelLayout layout(c, target_);
    // A constant that is mostly broadcast, or far narrower than a panel, would only grow.
    constexpr int64_t kMaxGrowth = 4;
    if (layout.size() > kMaxGrowth * kernel.buffers[c.rhs->buffer()].size) return;

    const Address source = launch.arguments[c.rhs->buffer()];
    const auto [constant, is_new] = constants_.try_emplace(
        {launch.kernel, source.index, source.offset}, program_.constants.size());
    if (is_new) {
      program_.constants.push_back(
          layout.Pack(program_.constants[source.index], source.offset / SizeOf(c.rhs->dtype)));
    }
    launch.arguments.push_back({Space::kConstant, constant->second});

    const Variant& variant = VariantOf(launch.kernel, layout);
    LaunchStep packed{variant.kernel};
    for (const int i : variant.arguments) packed.arguments.push_back(launch.arguments[i]);
    launch = std::move(packed);
  }

 private:
  struct Variant {
    int32_t kernel = 0;
    std::vector<int> arguments;  // The packed constant follows the original's.
  };

  bool CanPack(const LaunchStep& launch) const {
    const Kernel& kernel = program_.kernels[launch.kernel];
    const auto* c = std::get_if<Contraction>(&kernel.form);
    if (c == nullptr || !IsStridedLoad(c->rhs, kernel)) return false;
    const Address& source = launch.arguments[c->rhs->buffer()];
    return source.space == Space::kConstant &&
           program_.constants[source.index].type().dtype == c->rhs->dtype &&
           c->batch.size() + c->k.size() <= Axes::kCapacity &&
           absl::c_all_of(AffineView(c->rhs->operands[0]).terms,
                          [](const Expr* term) { return term->kind == ExprKind::kVar; });
  }

  const Variant& VariantOf(int32_t original, const PanelLayout& layout) {
    const auto [entry, is_new] = variants_.try_emplace(original);
    if (!is_new) return entry->second;
    Kernel kernel = program_.kernels[original];
    const Expr*& rhs = std::get<Contraction>(kernel.form).rhs;
    rhs = kernel.pool->Load(rhs->dtype, kernel.argument_count(), layout.Offset(*kernel.pool));
    kernel.buffers.push_back(
        {.dtype = rhs->dtype, .size = layout.size(), .alignment = kBufferAlignment});
    entry->second = {static_cast<int32_t>(program_.kernels.size()), RemoveUnusedBuffers(kernel)};
    program_.kernels.push_back(std::move(kernel));
    return entry->second;
  }

  Program& program_;
  const Target& target_;
  std::map<int32_t, Variant> variants_;
  std::map<std::tuple<int32_t, int32_t, int64_t>, int32_t> constants_;  // By kernel and source.
};

void RemoveUnusedConstants(Program& program) {
  const std::vector<Literal> all = std::exchange(program.constants, {});
  std::vector<int32_t> numbers(all.size(), -1);
  ForEachStep(program.steps, [&](Step& step) {
    ForEachAddress(step, [&](Address& address) {
      if (address.space != Space::kConstant) return;
      if (numbers[address.index] < 0) {
        numbers[address.index] = static_cast<int32_t>(program.constants.size());
        program.constants.push_back(all[address.index]);
      }
      address.index = numbers[address.index];
    });
  });
}

}  // namespace

void PackConstants(Program& program, const Target& target) {
  Packing packing(program, target);
  ForEachStep(program.steps, [&](Step& step) {
    if (auto* launch = std::get_if<LaunchStep>(&step)) packing.Visit(*launch);
  });
  RemoveUnusedConstants(program);
}

bool HasPackedRhs(const Kernel& kernel, const Target& target) {
  const auto& c = std::get<Contraction>(kernel.form);
  if (c.rhs->kind != ExprKind::kLoad) return false;
  const PanelLayout layout(c, target);
  return kernel.buffers[c.rhs->buffer()].size == layout.size() &&
         c.rhs->operands[0] == layout.Offset(*kernel.pool);
}

}  // namespace jitc::cpu

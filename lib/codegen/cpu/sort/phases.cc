#include "codegen/cpu/sort/phases.h"

#include <algorithm>
#include <cstdlib>
#include <optional>

#include "llvm/Support/MathExtras.h"

#include "artifact/steps.h"
#include "codegen/cpu/sort/keys.h"
#include "codegen/cpu/sort/network.h"
#include "kernel/rewrite.h"
#include "kernel/transforms/limits.h"
#include "runtime/cpu/sort_radix.h"

namespace jitc::cpu {
namespace {

std::vector<Kernel> SharedRowPhases(const Kernel& kernel, const ExprList& words) {
  ExprPool& pool = *kernel.pool;
  Sort sort = std::get<Sort>(kernel.form);
  std::vector<KernelBuffer> buffers = kernel.buffers;
  const int64_t size = sort.along.extent;
  const auto add_buffer = [&](DType dtype, int64_t row_size) {
    buffers.push_back({dtype, PointCount(sort.parallel) * row_size, kBufferAlignment});
    return static_cast<int>(buffers.size()) - 1;
  };
  const Expr* row = pool.Index(0);
  for (const Dim dim : sort.parallel) {
    row = pool.Affine({row, pool.Var(dim.slot, dim.range())}, {dim.extent, 1});
  }
  const Expr* position = pool.Var(sort.along.slot, sort.along.range());

  const int64_t key_size = std::ssize(words) * size;
  const int keys = add_buffer(DType::kU32, key_size);
  Sweep fill;
  for (int64_t w = 0; w < std::ssize(words); ++w) {
    fill.stores.push_back({keys, pool.Affine({row, position}, {key_size, 1}, w * size), words[w]});
  }
  for (size_t i = 0; i < sort.inputs.size(); ++i) {
    const Expr*& input = sort.inputs[i];
    if (sort.outputs[i] == kUnusedOutput || !IsWorthKeeping(sort, input)) continue;
    const Store& kept = fill.stores.emplace_back(
        Store{add_buffer(input->dtype, size), pool.Affine({row, position}, {size, 1}), input});
    input = pool.Load(input->dtype, kept.buffer, kept.offset);
  }
  sort.keys_and_records = {keys, add_buffer(DType::kU64, RecordCount(size, PartCount(sort)))};

  Loop store_keys{sort.parallel, {fill}};
  store_keys.parallel.push_back(sort.along);
  return {{buffers, store_keys, kernel.pool}, {buffers, sort, kernel.pool}};
}

}  // namespace

int64_t PartCount(const Sort& sort) {
  // Each thread that shares a row reads all of its keys, so more parts would gain little.
  constexpr int64_t kMaxParts = 8;
  constexpr int64_t kMinPartElements = 4096;
  if (IsTopK(sort)) return 1;
  return std::max<int64_t>(
      std::min(kMaxParts / PointCount(sort.parallel), sort.along.extent / kMinPartElements), 1);
}

bool IsWorthKeeping(const Sort& sort, const Expr* input) {
  constexpr int kCheap = 4;
  if (IsTopK(sort)) return false;
  int cost = 0;
  for (const Expr* expr : Reachable({input})) {
    if (!expr->DependsOn(sort.along.slot) || expr->is_index()) continue;
    cost += expr->kind == ExprKind::kOp ? Info(expr->op).cost : 1;
    if (expr->kind != ExprKind::kLoad) continue;
    if (std::abs(StrideOf(expr->operands[0], sort.along.slot).value_or(2)) > 1) return true;
  }
  return cost > kCheap;
}

std::vector<Kernel> SortPhases(const Kernel& kernel) {
  if (const std::optional<Kernel> network = AsSortingNetwork(kernel)) return {*network};
  const Kernel limited = WithinLimits(kernel);
  const Sort& sort = std::get<Sort>(limited.form);
  if (PartCount(sort) == 1) return {};
  const ExprList words = KeyWords(*kernel.pool, sort);
  return words.empty() ? std::vector<Kernel>() : SharedRowPhases(limited, words);
}

}  // namespace jitc::cpu

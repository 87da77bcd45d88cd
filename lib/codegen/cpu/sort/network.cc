#include "codegen/cpu/sort/network.h"

#include "codegen/cpu/loop/cost_model.h"
#include "codegen/cpu/sort/keys.h"
#include "kernel/rewrite.h"

namespace jitc::cpu {
namespace {

constexpr int64_t kMaxExchanges = 32;
// A long network takes time to compile, which only many rows repay.
constexpr int64_t kManyRows = 1024;
constexpr int kMaxInstructions = 256;
constexpr int kMaxInstructionsForFewRows = 48;

// Puts the lesser record first. Exchanging only neighbours keeps a sort stable.
void Exchange(ExprPool& pool, const ScalarFunction& less, ExprList& first, ExprList& second) {
  ExprList arguments;
  for (size_t i = 0; i < first.size(); ++i)
    arguments.insert(arguments.end(), {second[i], first[i]});
  const Expr* swaps = less.Call(pool, arguments)[0];
  for (size_t i = 0; i < first.size(); ++i) {
    const Expr* lesser = pool.Select(swaps, second[i], first[i]);
    second[i] = pool.Select(swaps, first[i], second[i]);
    first[i] = lesser;
  }
}

}  // namespace

std::optional<Kernel> AsSortingNetwork(const Kernel& kernel) {
  Sort sort = std::get<Sort>(kernel.form);
  const int64_t size = sort.along.extent;
  if (size > kMaxExchanges || sort.keep * (2 * size - sort.keep - 1) / 2 > kMaxExchanges) return {};
  ExprPool& pool = *kernel.pool;
  if (const ExprList words = KeyWords(pool, sort); words.size() == 1) {
    const int left = 2 * static_cast<int>(sort.inputs.size());
    sort.inputs.push_back(words[0]);
    sort.less = {{pool.Compare(Direction::kLt, pool.Symbol(DType::kU32, left),
                               pool.Symbol(DType::kU32, left + 1))}};
  }
  const auto at = [&](int64_t i) { return Substitution(pool, sort.along.slot, pool.Index(i)); };
  std::vector<ExprList> records(size);
  for (int64_t i = 0; i < size; ++i) records[i] = at(i)(sort.inputs);
  for (int64_t settled = 0; settled < sort.keep; ++settled) {
    for (int64_t i = size - 1; i > settled; --i)
      Exchange(pool, sort.less, records[i - 1], records[i]);
  }
  Sweep sweep;
  for (size_t field = 0; field < sort.outputs.size(); ++field) {
    for (int64_t i = 0; sort.outputs[field] != kUnusedOutput && i < sort.keep; ++i) {
      sweep.stores.push_back({sort.outputs[field], at(i)(sort.offset), records[i][field],
                              sort.guard != nullptr ? at(i)(sort.guard) : nullptr});
    }
  }
  const int most =
      PointCount(sort.parallel) >= kManyRows ? kMaxInstructions : kMaxInstructionsForFewRows;
  const auto size_of_code = static_cast<int>(ExprsOf(sweep).size());
  if (size_of_code > most) return {};
  return Kernel{kernel.buffers, Loop{sort.parallel, {sweep}}, kernel.pool};
}

}  // namespace jitc::cpu

#include "lower/memory/task_order.h"

#include <algorithm>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"

#include "lower/fusion/elements.h"

namespace jitc {
namespace {

Values Touched(const Task& task) {
  Values values = task.reads;
  values.insert(values.end(), task.writes.begin(), task.writes.end());
  for (const auto& [result, initial] : task.updates) values.insert(values.end(), {result, initial});
  return values;
}

}  // namespace

std::vector<Task> FreeMemoryEarly(const Graph& graph, std::vector<Task> tasks) {
  constexpr int64_t kMinFreedBytes = 1 << 12;
  absl::flat_hash_map<Value, size_t> last_use;
  for (size_t t = 0; t < tasks.size(); ++t) {
    for (const Value value : Touched(tasks[t])) last_use[value] = t;
  }
  for (const Value result : graph.results()) last_use[StorageOf(result)] = tasks.size();

  // A task's place is its own number, or the place of the one that it moves up to.
  std::vector<std::pair<size_t, size_t>> order(tasks.size());
  absl::flat_hash_map<Value, size_t> last_place;
  for (size_t t = 0; t < tasks.size(); ++t) {
    const Task& task = tasks[t];
    double freed = 0;
    size_t place = 0;
    for (const Value value : task.reads) {
      place = std::max(place, last_place[value]);
      const bool is_freed = last_use[value] == t && !value.node->operands.empty();
      if (is_freed) freed += static_cast<double>(value.type().byte_size());
    }
    for (const Value value : task.writes) freed -= static_cast<double>(value.type().byte_size());
    if (!task.fused || !task.updates.empty() || freed < kMinFreedBytes) place = t;
    for (const Value value : Touched(task)) last_place[value] = std::max(last_place[value], place);
    order[t] = {place, t};
  }
  absl::c_sort(order);
  std::vector<Task> ordered;
  ordered.reserve(tasks.size());
  for (const auto& [place, t] : order) ordered.push_back(std::move(tasks[t]));
  return ordered;
}

std::vector<Task> CheckFirst(std::vector<Task> tasks) {
  absl::flat_hash_set<Value> wanted;
  std::vector<Task> ordered;
  std::vector<Task> rest;
  for (auto task = tasks.rbegin(); task != tasks.rend(); ++task) {
    const Values touched = Touched(*task);
    const bool is_early = (!task->fused && task->control_flow->op == Op::kShapeAssertion) ||
                          std::any_of(touched.begin() + std::ssize(task->reads), touched.end(),
                                      [&](Value value) { return wanted.contains(value); });
    if (is_early) wanted.insert(touched.begin(), touched.end());
    (is_early ? ordered : rest).push_back(std::move(*task));
  }
  absl::c_reverse(ordered);
  std::move(rest.rbegin(), rest.rend(), std::back_inserter(ordered));
  return ordered;
}

}  // namespace jitc

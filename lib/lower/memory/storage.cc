#include "lower/memory/storage.h"

#include <limits>
#include <optional>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"

#include "kernel/rewrite.h"
#include "lower/fusion/elements.h"

namespace jitc {
namespace {

constexpr int kEnd = std::numeric_limits<int>::max();

// Whether `written` may be the same memory as `read`: no element is loaded after it is stored.
bool CanOverwrite(const FusedKernel& fused, Value read, Value written) {
  const auto* loop = std::get_if<Loop>(&fused.kernel.form);
  if (loop == nullptr || SizeOf(read.dtype()) != SizeOf(written.dtype())) return false;
  const auto is = [&](int buffer, Value value) {
    return buffer < fused.arguments.size() && fused.arguments[buffer].value == value;
  };
  for (size_t s = 0; s < loop->sweeps.size(); ++s) {
    const Sweep& writer = loop->sweeps[s];
    for (const Store& store : writer.stores) {
      if (!is(store.buffer, written)) continue;
      if (fused.arguments[store.buffer].offset != 0) return false;
      const bool is_single_step = loop->parallel.empty() && writer.dims.empty();
      for (size_t r = 0; r < loop->sweeps.size(); ++r) {
        for (const Expr* load : Reachable(Roots(loop->sweeps[r]))) {
          if (load->kind != ExprKind::kLoad || !is(load->buffer(), read)) continue;
          if (r > s || (!is_single_step && load->operands[0] != store.offset)) return false;
        }
      }
    }
  }
  return true;
}

class Assignment {
 public:
  Assignment(const Graph& graph, const Needs& needs, absl::Span<const Task> tasks, Program& program)
      : graph_(graph), needs_(needs), tasks_(tasks), program_(program) {
    for (size_t t = 0; t < tasks.size(); ++t) {
      for (const Value value : tasks[t].reads) last_use_[value] = static_cast<int>(t);
      for (const Update& update : tasks[t].updates) last_use_[update.initial] = static_cast<int>(t);
    }
    for (const Value result : graph.results()) last_use_[StorageOf(result)] = kEnd;
  }

  Storage Run(absl::Span<const ParameterStorage> parameters, absl::Span<const Address> results) {
    for (size_t i = 0; i < parameters.size(); ++i) {
      const auto& [address, is_writable] = parameters[i];
      const int id = StartChain(graph_.parameters()[i], -1, is_writable);
      chains_[id].address = address;
      if (is_writable) occupants_[KeyOf(address)] = id;
    }
    for (size_t t = 0; t < tasks_.size(); ++t) ExtendChains(static_cast<int>(t));
    for (size_t i = 0; i < results.size(); ++i) {
      const Value result = StorageOf(graph_.results()[i]);
      if (result.type().element_count() == 0) continue;
      Chain& chain = chains_[ChainOf(result)];
      if (chain.address || !IsFreeFor(results[i], chain)) continue;
      // The result's memory may end where its own elements do.
      const Size room = needs_.CountOf(graph_.results()[i]);
      const auto fits = [&](Value value) { return IsAtMost(needs_.CountOf(value), room); };
      if (absl::c_all_of(chain.values, fits)) chain.address = results[i];
    }
    for (Chain& chain : chains_) {
      if (!chain.address)
        chain.address = program_.AddTemporary(chain.values.front().type().byte_size());
    }
    Storage storage{.final_copies = FinalCopies(results)};
    for (const auto& [value, id] : chain_ids_) storage.addresses[value] = *chains_[id].address;
    return storage;
  }

 private:
  // Values that follow each other in one piece of memory, each an update of the one before.
  struct Chain {
    Values values;
    int start;  // The task that first writes it.
    int end;    // The last that touches it.
    bool is_writable;
    std::optional<Address> address;
  };

  int LastUse(Value value, int at_least) const {
    const auto found = last_use_.find(value);
    return found == last_use_.end() ? at_least : std::max(found->second, at_least);
  }

  int StartChain(Value value, int start, bool is_writable) {
    chains_.push_back({{value}, start, LastUse(value, start), is_writable});
    return chain_ids_[value] = static_cast<int>(chains_.size()) - 1;
  }

  int ChainOf(Value value) {
    if (const auto found = chain_ids_.find(value); found != chain_ids_.end()) return found->second;
    // Only constants appear without a task that makes them.
    const int id = StartChain(value, -1, /*is_writable=*/false);
    chains_[id].address = {Space::kConstant, static_cast<int32_t>(program_.constants.size())};
    program_.constants.push_back({value.node->attrs.literal().blob(), value.type().byte_size()});
    return id;
  }

  void ExtendChains(int t) {
    const Task& task = tasks_[t];
    absl::flat_hash_map<Value, int> uses;
    for (const Value value : task.reads) {
      ChainOf(value);
      ++uses[value];
    }
    for (const Update& update : task.updates) ++uses[update.initial];
    for (const auto& [result, initial] : task.updates) {
      const int id = ChainOf(initial);
      const bool is_unshared =
          uses[initial] == 1 || (task.fused && CanOverwrite(*task.fused, initial, result));
      if (chains_[id].is_writable && LastUse(initial, t) == t && is_unshared) {
        chain_ids_[result] = id;
        chains_[id].values.push_back(result);
        chains_[id].end = LastUse(result, t);
      } else {
        StartChain(result, t, /*is_writable=*/true);
      }
    }
    for (const Value value : task.writes) {
      if (!chain_ids_.contains(value)) StartChain(value, t, /*is_writable=*/true);
    }
  }

  // Whether the parameter that lies at `address`, if any, is done with by the time `chain` starts.
  bool IsFreeFor(const Address& address, const Chain& chain) const {
    const auto occupant = occupants_.find(KeyOf(address));
    if (occupant == occupants_.end()) return true;
    const Chain& old = chains_[occupant->second];
    if (old.end != chain.start) return old.end < chain.start;
    const Task& task = tasks_[chain.start];
    const bool updates_either = absl::c_any_of(task.updates, [&](const Update& update) {
      return update.result == chain.values.front() || update.result == old.values.back();
    });
    return task.fused && !updates_either &&
           CanOverwrite(*task.fused, old.values.back(), chain.values.front());
  }

  std::vector<CopyStep> FinalCopies(absl::Span<const Address> results) {
    std::vector<CopyStep> copies;
    absl::flat_hash_set<ArrayKey> overwritten;
    for (size_t i = 0; i < results.size(); ++i) {
      const Value result = StorageOf(graph_.results()[i]);
      if (result.type().element_count() == 0) continue;
      const Address from = *chains_[ChainOf(result)].address;
      if (from == results[i]) continue;
      copies.push_back(CopyOf(graph_.results()[i], needs_, from, results[i]));
      overwritten.insert(KeyOf(results[i]));
    }
    // Where results trade places, the sources are set aside first.
    std::vector<CopyStep> ordered;
    for (CopyStep& copy : copies) {
      if (!overwritten.contains(KeyOf(copy.from))) continue;
      ordered.push_back({copy.from, program_.AddTemporary(copy.size), copy.size, copy.limits});
      copy.from = ordered.back().to;
    }
    ordered.insert(ordered.end(), copies.begin(), copies.end());
    return ordered;
  }

  const Graph& graph_;
  const Needs& needs_;
  absl::Span<const Task> tasks_;
  Program& program_;
  absl::flat_hash_map<Value, int> last_use_;
  std::vector<Chain> chains_;
  absl::flat_hash_map<Value, int> chain_ids_;
  absl::flat_hash_map<ArrayKey, int> occupants_;  // The chains of writable parameters.
};

}  // namespace

CopyStep CopyOf(Value value, const Needs& needs, Address from, Address to) {
  CopyStep copy{from, to, value.type().byte_size()};
  const Size bytes = needs.CountOf(value) * SizeOf(value.dtype());
  if (!bytes.is_constant() && !bytes.depends_on_data()) copy.limits.push_back(AmountOf(bytes));
  return copy;
}

Storage AssignStorage(const Graph& graph, const Needs& needs, absl::Span<const Task> tasks,
                      absl::Span<const ParameterStorage> parameters,
                      absl::Span<const Address> results, Program& program) {
  return Assignment(graph, needs, tasks, program).Run(parameters, results);
}

}  // namespace jitc

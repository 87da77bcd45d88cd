// A kernel under construction. Fusion visits users before producers, so a group starts as stores
// of elements that it has only asked for, and is complete once every request has an answer.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <tuple>
#include <variant>
#include <vector>

#include "absl/container/flat_hash_map.h"

#include "graph/graph.h"
#include "kernel/kernel.h"
#include "lower/task.h"

namespace jitc {

class Group;

// A group's need for one element of a value, in one of its sweeps.
struct Request {
  Group* group;
  int sweep;
  ExprList index;
  double share;  // Of the points at which the answer is used.
  const Expr* placeholder;

  void Answer(const Expr* expr) const;
};

// Where a value could be computed, each element exactly once.
struct Site {
  Group* group;
  int sweep;
  ExprList index;
};

// A Loop's sweeps are numbered against their order of execution, as they are created.
inline constexpr int kEpilogue = 0;  // A single step, after all others.
inline constexpr int kBody = 1;      // Holds the dimensions that turn out not to count rows.
// Attention reads its scores in one more, and the factors of its two products in another.
inline constexpr int kScores = 2;
inline constexpr int kFactors = 3;

class Group {
 public:
  struct SweepPlan {
    Sweep sweep;
    // The array that the sweep passes over, without its unit dimensions, and the index into it.
    Dims shape;
    ExprList index;
    bool is_contiguous = true;
  };

  // Has a parallel dimension for each of `shape`.
  Group(int id, DimSpan shape);

  // Groups run in order of decreasing id.
  int id() const { return id_; }
  ExprPool& pool() const { return *pool_; }
  const ExprList& root_index() const { return root_index_; }
  const DimList& parallel() const { return parallel_; }
  int earliest_sweep() const { return static_cast<int>(sweeps_.size()) - 1; }
  SweepPlan& plan(int sweep) { return sweeps_[sweep]; }
  const SweepPlan& plan(int sweep) const { return sweeps_[sweep]; }

  // Rows are the parallel points. Until they are fixed, any dimensions can still become the body's.
  bool rows_are_fixed() const { return rows_are_fixed_; }
  void FixRows(VarSet row_slots);
  // Adds a sweep before all others, and returns an index over its `extents`.
  ExprList AddSweep(DimSpan extents);
  // An index over `extents` by the dimensions of the earliest sweep, if those are the same.
  std::optional<ExprList> IndexOverEarliestSweep(DimSpan extents) const;
  // The variables of `index`, if they reach every element of an array of `dims` exactly once.
  std::optional<VarSet> CoveringVars(ExprSpan index, DimSpan dims) const;
  // How often the request's answer would be evaluated.
  double Evaluations(const Request& request) const;

  // The request, and whether it is new.
  std::pair<Request*, bool> Ask(int sweep, Value value, ExprSpan index, double share);
  const Expr* NewSymbol(DType dtype, ExprSpan varies_with = {});
  // The buffer for `size` elements of `value` from `offset`.
  int BufferFor(Value value, int64_t offset, int64_t size);
  int BufferFor(Value value) { return BufferFor(value, 0, value.type().element_count()); }
  // The buffer of a value that lies in memory as `view` says.
  int BufferForView(Value value, const Node& view);
  const Expr* Scalar(int32_t scalar, Range range);
  int NewLocal(DType dtype, int64_t size);
  int64_t local_bytes() const { return local_bytes_; }

  // A group that is not a plain Loop takes in no reduction, and no store outside its epilogue.
  void SetForm(std::variant<Scatter, Sort> form) { special_form_ = std::move(form); }
  void MarkContraction() { is_contraction_ = true; }
  // Adds the two sweeps of attention over so many keys, and returns the key's variable.
  const Expr* BeginAttention(int64_t keys);
  // Null unless that was called. Its dimensions and stores are left for Finish to fill in.
  Contraction* attention() { return attention_ ? &*attention_ : nullptr; }
  // Returns an index over the `extents` that the product of queries and keys sums over.
  ExprList AddDepth(DimSpan extents);
  // Nor does one that is closed.
  void Close() { is_closed_ = true; }
  bool is_loop() const { return !special_form_ && !is_contraction_ && !is_closed_; }

  // Resolves the requests. The group is spent afterwards.
  FusedKernel Finish();

  // For fusion's heuristics.
  int size = 0;             // Roughly, in instructions.
  uint64_t sources = 0;     // See Estimate::sources. 0 keeps siblings out.
  int64_t score_count = 0;  // Of attention.

 private:
  friend struct Request;

  ExprList NewDims(DimSpan extents, int first_slot, DimList& dims) const;
  Loop AssembleLoop();

  int id_;
  std::shared_ptr<ExprPool> pool_ = std::make_shared<ExprPool>();
  ExprList root_index_;
  DimList parallel_;
  int first_inner_slot_;
  bool rows_are_fixed_ = false;
  std::vector<SweepPlan> sweeps_;
  std::optional<std::variant<Scatter, Sort>> special_form_;
  bool is_contraction_ = false;
  std::optional<Contraction> attention_;
  bool is_closed_ = false;

  std::deque<Request> requests_;
  absl::flat_hash_map<std::tuple<int, Value, ExprList>, Request*> request_index_;
  std::vector<const Expr*> answers_;  // By symbol number. Null for a sweep's own results.

  std::vector<KernelBuffer> buffers_;
  std::vector<ValueSlice> slices_;  // For each buffer.
  absl::flat_hash_map<Value, int> buffer_index_;
  absl::flat_hash_map<int32_t, int> scalar_index_;
  int64_t local_bytes_ = 0;
};

// The elements of `list` that belong to dimensions longer than 1.
template <typename List>
List WithoutUnitDims(const List& list, DimSpan dims) {
  List kept;
  for (size_t d = 0; d < dims.size(); ++d) {
    if (dims[d] != 1) kept.push_back(list[d]);
  }
  return kept;
}

}  // namespace jitc

// The state of one run of fusion, which is shared by the files that implement it.
//
// Nodes are visited after all their users. By then every kernel has said which elements of the
// node it needs, so the work that fusing would repeat is known exactly. The node is then either
// written into those kernels, or given one site where it is computed and stored.
#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "graph/graph.h"
#include "lower/fusion/elements.h"
#include "lower/fusion/estimates.h"
#include "lower/fusion/group.h"
#include "lower/fusion/placement.h"
#include "lower/lower.h"
#include "lower/task.h"
#include "passes/analysis/needs.h"

namespace jitc {

class Fuser {
 public:
  Fuser(const Graph& graph, const Needs& needs, const LoweringPolicy& policy, bool is_repeated);

  std::vector<Task> Run();

 private:
  static constexpr int kNever = -1;
  // A kernel stops growing at about this many instructions.
  static constexpr int kMaxGroupSize = 1000;

  struct Demand {
    std::vector<Request*> requests;
    bool in_memory = false;       // As a whole: it is a result, or a task's operand.
    int needed_by = kNever;       // The earliest task that needs it in memory.
    int overwritten_by = kNever;  // The task that would like to update it in place.
    KeepReason reason = KeepReason::kCostlyToRepeat;  // If it has an element form and is stored.

    bool any() const { return in_memory || !requests.empty(); }
    // Its computation must be a task with a higher id than this, or be part of that one.
    int earliest_user() const;
  };
  struct Stage {
    std::unique_ptr<Group> group;
    Task task;
  };
  // Reads elements on behalf of one sweep.
  struct Reader final : ElementReader {
    Reader(Fuser& fuser, Group& group, int sweep, double share = 1)
        : fuser(fuser), group(group), sweep(sweep), share(share) {}

    const Expr* operator()(Value value, ExprSpan index, double part = 1) const override;
    const Expr* IndexOf(const Size& size) const override;
    const Expr* Load(const Node& view, ExprSpan index) const override;

    Fuser& fuser;
    Group& group;
    int sweep;
    double share;
  };

  // fusion.cc: the walk, and values that have an element form.
  Demand& demand(Value value) { return demands_[value.id()]; }
  const Estimate& estimate(Value value) const { return estimates_[value.id()]; }
  bool IsPrepared(Value value) const {
    return policy_.prepares_constants && estimate(value).reads_constant &&
           !estimate(value).varies && value.DefinedBy(Op::kReduce) != nullptr;
  }
  Group& NewGroup(DimSpan shape);
  void NeedInMemory(Value value, int task_id);
  void Visit(const Node& node);
  void VisitElements(Value value);
  bool MustBeKept(Value value);
  KeepReason WhyStored(Value value);
  bool ShouldBeKept(Value value, const std::optional<Site>& site);
  int OverwriteDeadline(const Node& node);
  void Inline(Value value, const Request& request);
  void AnswerFromMemory(Value value, const Request& request);
  void AnswerAllFromMemory(const Node& node);
  std::optional<Site> SiteAmongUsers(Value value);
  std::optional<Site> SiteBesideSibling(Value value, int after,
                                        absl::FunctionRef<std::optional<Site>(Group&)> find);
  void Keep(Value value, const Site& site, const Expr* element);
  void KeepAsScalars(Value value, int after);
  // Whether anything needs the element at the site. Null if no size decides that.
  const Expr* IsNeeded(Value value, const Site& site);
  void StoreElement(Value value, const Site& site, const Expr* element);

  // fuse_reductions.cc
  Demand JointDemand(const Node& node);
  bool RowsPay(const Site& site, int64_t row_length, bool is_contiguous) const;
  bool CanShareSweep(const Node& node, const Site& site, const Demand& joint) const;
  std::optional<Site> SiteForReduction(const Node& node, const Demand& joint, bool is_contraction);
  Site StartReduction(const Node& node, const Demand& joint, bool is_contraction);
  void VisitReduction(const Node& node);
  void VisitScan(const Node& node);
  void VisitPack(const Node& node);

  // fuse_attention.cc
  void VisitAttention(const Node& node);
  // Whether `value` is better computed among attention's scores than stored, however costly that
  // is.
  bool BelongsToScores(Value value);
  // Makes a dot the product of some attention's queries and keys, if it can be.
  bool JoinAttention(const Node& node);

  // fuse_whole_arrays.cc: ops whose results are always in memory.
  void AddUpdate(Value result, Value initial);
  void VisitUpdate(const Node& node);
  void VisitWideConcatenate(const Node& node);
  void VisitScatter(const Node& node);
  void VisitSort(const Node& node);
  void VisitControlFlow(const Node& node);

  const Graph& graph_;
  const Needs& needs_;
  const LoweringPolicy& policy_;
  const int64_t max_scalarized_size_;
  const std::vector<Estimate> estimates_;
  std::vector<Demand> demands_;
  std::deque<Stage> stages_;  // By id: against the order of execution.
};

}  // namespace jitc

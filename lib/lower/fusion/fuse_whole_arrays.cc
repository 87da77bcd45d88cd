// Fuser: ops whose results are always in memory. Their producers are still fused into them.

#include "absl/algorithm/container.h"

#include "lower/fusion/fuser.h"
#include "lower/fusion/fusion.h"

namespace jitc {
namespace {

// The value that `value` is made from by changing it in place, in any number of steps.
Value OriginOfUpdates(Value value) {
  for (;; value = value.node->operand(value.index)) {
    value = StorageOf(value);
    const Op op = value.node->op;
    if (op != Op::kDynamicUpdateSlice && op != Op::kScatter && op != Op::kWhile) return value;
  }
}

// Whether two points of a scatter that differ in dimension `d` of its updates never collide.
bool IsCollisionFree(const Node& scatter, int64_t d) {
  const Attributes& attrs = scatter.attrs;
  if (attrs.Flag(Attr::kUniqueIndices)) return true;
  const Dims& window_dims = attrs.Ints(Attr::kWindowDims);
  const int64_t windows_before = absl::c_lower_bound(window_dims, d) - window_dims.begin();
  if (!absl::c_linear_search(window_dims, d)) {
    int64_t in_indices = d - windows_before;
    if (in_indices >= attrs.Int(Attr::kIndexVectorDim)) ++in_indices;
    return absl::c_linear_search(attrs.Ints(Attr::kIndicesBatchingDims), in_indices);
  }
  Dims windowed;
  for (int64_t in_operand = 0; in_operand < scatter.rank(); ++in_operand) {
    if (!absl::c_linear_search(attrs.Ints(Attr::kCollapsedDims), in_operand) &&
        !absl::c_linear_search(attrs.Ints(Attr::kOperandBatchingDims), in_operand)) {
      windowed.push_back(in_operand);
    }
  }
  return !absl::c_linear_search(attrs.Ints(Attr::kIndexMap), windowed[windows_before]);
}

Dim DimOf(const Expr* var) { return {var->slot(), var->range.size()}; }

}  // namespace

int UpdatedOperand(const Node& case_node, int i) {
  for (const GraphPtr& branch : case_node.regions) {
    const Value origin = OriginOfUpdates(branch->results()[i]);
    const auto parameter = absl::c_find(branch->parameters(), origin);
    if (parameter == branch->parameters().end()) continue;
    return static_cast<int>(parameter - branch->parameters().begin()) + 1;
  }
  return 0;
}

// Makes the newest task start `result` as `initial`.
void Fuser::AddUpdate(Value result, Value initial) {
  const int id = static_cast<int>(stages_.size()) - 1;
  NeedInMemory(initial, id);
  Demand& stored = demand(StorageOf(initial));
  if (stored.overwritten_by == kNever) stored.overwritten_by = id;
  stages_.back().task.updates.push_back({result, StorageOf(initial)});
}

void Fuser::VisitUpdate(const Node& node) {
  Group& group = NewGroup(node.operand(1).dims());
  AddUpdate(node.result(), node.operand(0));
  const Reader read{*this, group, kBody};
  const ExprList position = Elements(group.pool(), read).UpdatePosition(node, group.root_index());
  StoreElement(node.result(), {&group, kBody, position}, read(node.operand(1), group.root_index()));
}

// Parts that share work are stored by one kernel. Otherwise each has its own, with its place in its
// argument, so that alike parts can share their code.
void Fuser::VisitWideConcatenate(const Node& node) {
  const Dims& dims = node.dims();
  const int64_t axis = node.attrs.Int(Attr::kDimension);
  if (PartsShareWork(node)) {
    Group& group = NewGroup(node.operand(0).dims());
    Site site{&group, kBody, group.root_index()};
    for (const Value part : node.operands) {
      StoreElement(node.result(), site, Reader{*this, group, kBody}(part, group.root_index()));
      site.index[axis] = group.pool().Shift(site.index[axis], part.dims()[axis]);
    }
    return;
  }
  int64_t start = dims[axis];
  for (auto part = node.operands.rbegin(); part != node.operands.rend(); ++part) {
    start -= part->dims()[axis];
    Group& group = NewGroup(part->dims());
    const Expr* offset = group.pool().Linearize(group.root_index(), dims);
    const int buffer =
        group.BufferFor(node.result(), start * RowMajorStrides(dims)[axis], offset->range.max + 1);
    const Expr* element = Reader{*this, group, kBody}(*part, group.root_index());
    Site site{&group, kBody, group.root_index()};
    site.index[axis] = group.pool().Shift(site.index[axis], start);
    group.plan(kBody).sweep.stores.push_back(
        {buffer, offset, element, IsNeeded(node.result(), site)});
  }
}

void Fuser::VisitScatter(const Node& node) {
  const int count = node.result_count();
  Group& group = NewGroup(node.operand(count + 1).dims());
  ExprPool& pool = group.pool();
  const ExprList& index = group.root_index();
  const Reader read{*this, group, kBody};

  Scatter scatter{.combiner = TranslateRegion(pool, *node.regions[0])};
  for (size_t d = 0; d < index.size(); ++d) {
    if (ConstantInt(index[d])) continue;
    (IsCollisionFree(node, static_cast<int64_t>(d)) ? scatter.parallel : scatter.serial)
        .push_back(DimOf(index[d]));
  }
  const ExprList position = Elements(pool, read).ScatterPosition(node, index, scatter.guard);
  scatter.offset = pool.Linearize(position, node.dims());
  scatter.guard = Both(pool, IsNeeded(node.result(0), {&group, kBody, position}), scatter.guard);
  for (int i = 0; i < count; ++i) {
    AddUpdate(node.result(i), node.operand(i));
    scatter.targets.push_back(group.BufferFor(node.result(i)));
    scatter.updates.push_back(read(node.operand(count + 1 + i), index));
  }
  group.SetForm(std::move(scatter));
}

void Fuser::VisitSort(const Node& node) {
  const Dims& dims = node.operand(0).dims();
  const int64_t axis = node.op == Op::kTopK ? node.rank() - 1 : node.attrs.Int(Attr::kDimension);
  Group& group = NewGroup(dims);
  ExprPool& pool = group.pool();
  const ExprList& index = group.root_index();
  const Reader read{*this, group, kBody};

  Sort sort{.keep = node.dims()[axis], .offset = pool.Linearize(index, node.dims())};
  Shape need = needs_.Of(node.result(0));
  // A guard has no test for a fixed need. One against the row's own size lets the rest be skipped.
  if (const Node* absent = node.operands.back().DefinedBy(Op::kSplice);
      absent && node.op == Op::kSort) {
    if (need[axis].is_constant() && IsAtMost(need[axis], SizesOf(*absent)[0]))
      need[axis] = SizesOf(*absent)[0];
  }
  sort.guard = Elements(pool, read).Within(index, need);
  for (const Value operand : node.operands) sort.inputs.push_back(read(operand, index));
  if (node.op == Op::kTopK) {
    const DType dtype = node.operand(0).dtype();
    sort.inputs.push_back(pool.Convert(index[axis], DType::kI32));
    sort.less = {{pool.Compare(Direction::kGt, pool.Symbol(dtype, 0), pool.Symbol(dtype, 1),
                               /*total_order=*/true)}};
  } else {
    sort.less = TranslateRegion(pool, *node.regions[0]);
  }
  for (int i = 0; i < node.result_count(); ++i) {
    const bool is_used = demand(node.result(i)).any();
    sort.outputs.push_back(is_used ? group.BufferFor(node.result(i)) : kUnusedOutput);
    if (is_used && dims[axis] == 1)
      StoreElement(node.result(i), {&group, kBody, index}, sort.inputs[i]);
  }
  if (dims[axis] == 1) return;  // One element is in order already.
  sort.along = DimOf(index[axis]);
  for (const Dim& dim : group.parallel()) {
    if (dim.slot != sort.along.slot) sort.parallel.push_back(dim);
  }
  group.SetForm(std::move(sort));
}

void Fuser::VisitControlFlow(const Node& node) {
  const int id = static_cast<int>(stages_.size());
  Task& task = stages_.emplace_back(Stage{.task = {.control_flow = &node}}).task;
  std::vector<bool> is_updated(node.operands.size());
  for (int i = 0; i < node.result_count(); ++i) {
    const Value result = node.result(i);
    if (RenamedOperand(result)) continue;
    if (node.op == Op::kCustomCall) {
      task.writes.push_back(result);
      continue;
    }
    const int operand = node.op == Op::kWhile ? i : UpdatedOperand(node, i);
    if (node.op == Op::kCase && (operand == 0 || is_updated[operand])) {
      task.writes.push_back(result);
    } else {
      is_updated[operand] = true;
      AddUpdate(result, node.operand(operand));
    }
  }
  for (size_t i = 0; i < node.operands.size(); ++i) {
    if (is_updated[i]) continue;
    NeedInMemory(node.operands[i], id);
    task.reads.push_back(StorageOf(node.operands[i]));
  }
}

}  // namespace jitc

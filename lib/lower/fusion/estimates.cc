#include "lower/fusion/estimates.h"

#include <algorithm>

#include "lower/fusion/elements.h"

namespace jitc {
namespace {

// Per byte: a read that hits the nearest cache, one that does not, and the same for writes.
constexpr double kNearRead = 0.25;
constexpr double kFarRead = 1;
constexpr double kNearWrite = 0.4;
constexpr double kFarWrite = 2;
constexpr double kGatheredRead = 16;  // Per element.

uint64_t SourceBit(Value value) { return uint64_t{1} << (value.id() * 37 % 64); }

// How many elements of `operand` go into one of the node's.
double ElementsRead(const Node& node, Value operand) {
  if (operand.rank() == 0 && node.rank() > 0) return 0;
  if (IsReduction(node)) return static_cast<double>(Product(ReducedExtents(node)));
  if (!node.info().Has(kDataMovement)) return 1;
  return std::min(1.0, static_cast<double>(operand.type().element_count()) /
                           static_cast<double>(node.type().element_count()));
}

// Whether neighbours in the result lie far apart in what it is made from, at no constant distance.
bool Interleaves(const Node& node) {
  const Node* transpose =
      node.op == Op::kReshape ? node.operand(0).DefinedBy(Op::kTranspose) : nullptr;
  return transpose != nullptr && node.rank() > 0 && RenamedOperand(node.operand(0)) == Value() &&
         transpose->attrs.Ints(Attr::kDimensions).back() != transpose->rank() - 1 &&
         transpose->dims().back() > 1 && node.dims().back() > transpose->dims().back();
}

Estimate EstimateResult(Value value, const std::vector<Estimate>& estimates) {
  const Node& node = *value.node;
  const int64_t size = value.type().element_count();
  Estimate estimate{.users = estimates[value.id()].users};
  const bool is_fusible = HasElementForm(node);
  const bool streams_operands =
      is_fusible || node.op == Op::kReduce || node.op == Op::kScan || node.op == Op::kPack;
  if (!is_fusible || estimate.users > 1) estimate.sources = SourceBit(value);
  estimate.follows_reduction = !is_fusible && node.op == Op::kReduce;
  estimate.ops = is_fusible ? OwnCost(node) * SizeOf(value.dtype()) / 4.0 : 0;
  if (Interleaves(node)) estimate.ops += kGatheredRead;
  estimate.bytes = is_fusible ? 0 : SizeOf(value.dtype());
  estimate.reads_constant = node.op == Op::kConstant && !is_fusible;
  estimate.varies =
      node.op == Op::kParameter || node.op == Op::kCustomCall || node.info().Has(kInternal);
  for (const Value operand : node.operands) {
    estimate.reads_constant |= estimates[operand.id()].reads_constant;
    estimate.varies |= estimates[operand.id()].varies;
  }
  if (!streams_operands) return estimate;

  for (const Value operand : node.operands) {
    const Estimate& input = estimates[operand.id()];
    const int64_t input_size = operand.type().element_count();
    if (2 * input_size >= size && input_size > 1) estimate.sources |= input.sources;
    if (!is_fusible) continue;
    estimate.follows_reduction |= input.follows_reduction && input_size == size;
    // A shared or broadcast operand makes its own choice, and is never worse than a load.
    const double reads = ElementsRead(node, operand);
    const bool decides_itself = input.users > 1 || reads < 1;
    if (decides_itself && input.ops + input.bytes > 0) {
      estimate.bytes += reads * SizeOf(operand.dtype());
    } else {
      estimate.ops += reads * input.ops;
      estimate.bytes += reads * input.bytes;
    }
  }
  return estimate;
}

}  // namespace

int OwnCost(const Node& node) {
  if (IsReduction(node)) return static_cast<int>(Product(ReducedExtents(node)));
  if (node.op == Op::kGather) return 2;
  return node.info().Has(kElementwise) ? node.info().cost : 0;
}

std::vector<Estimate> EstimateValues(const Graph& graph) {
  std::vector<Estimate> estimates(graph.value_count());
  for (const Node& node : graph.nodes()) {
    for (const Value operand : node.operands) ++estimates[operand.id()].users;
  }
  for (const Value result : graph.results()) ++estimates[result.id()].users;
  for (const Node& node : graph.nodes()) {
    for (int i = 0; i < node.result_count(); ++i) {
      estimates[node.result(i).id()] = EstimateResult(node.result(i), estimates);
    }
  }
  return estimates;
}

bool IsWorthKeeping(const TensorType& type, const Estimate& estimate, const ReuseChoice& choice) {
  const double read = choice.spans_kernels ? kFarRead : kNearRead;
  const double write = choice.stays_in_row ? kNearWrite : kFarWrite;
  const double elements = static_cast<double>(type.element_count());
  const double repeating = (choice.evaluations - elements) * (estimate.ops + estimate.bytes * read);
  const double keeping = SizeOf(type.dtype) * (elements * write + choice.evaluations * read);
  return repeating > keeping + choice.extra_cost;
}

}  // namespace jitc

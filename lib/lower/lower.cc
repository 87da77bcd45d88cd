#include "lower/lower.h"

#include <map>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "llvm/Support/MathExtras.h"

#include "graph/custom_call.h"
#include "kernel/transforms/canonicalize.h"
#include "kernel/transforms/guard_accesses.h"
#include "kernel/transforms/narrow_arguments.h"
#include "kernel/transforms/split_scan.h"
#include "lower/fusion/elements.h"
#include "lower/fusion/fusion.h"
#include "lower/memory/storage.h"
#include "lower/memory/task_order.h"
#include "passes/analysis/needs.h"
#include "passes/analysis/trip_count.h"
#include "support/memory_reserve.h"

namespace jitc {
namespace {

// Below this size, copying a loop's state back costs less than a second buffer's cache space.
constexpr int64_t kMinAlternatedBytes = 4096;

class Lowering {
 public:
  Lowering(const Graph& graph, const Signature& signature, const LoweringPolicy& policy)
      : signature_(signature), policy_(policy), needs_(graph) {}

  Program Run(const Graph& graph) {
    std::vector<ParameterStorage> parameters;
    std::vector<Address> results;
    parameters.reserve(graph.parameters().size());
    results.reserve(graph.results().size());
    for (int32_t i = 0; i < graph.parameters().size(); ++i) {
      parameters.push_back({{Space::kParameter, i}});
    }
    for (int32_t i = 0; i < graph.results().size(); ++i) results.push_back({Space::kResult, i});
    for (const Donation& donation : signature_.donations) {
      parameters[donation.parameter] = {results[donation.result], /*is_writable=*/true};
    }
    program_.steps = LowerGraph(graph, parameters, results);
    ForEachStep(program_.steps, [&](Step& step) {
      if (auto* copy = std::get_if<CopyStep>(&step)) KeepWithinArrays(*copy);
    });
    return std::move(program_);
  }

 private:
  Steps LowerGraph(const Graph& graph, absl::Span<const ParameterStorage> parameters,
                   absl::Span<const Address> results, bool is_body = false) {
    const Needs& needs = needs_.For(graph, is_body);
    const auto [entry, is_new] = program_.provenance.regions.try_emplace(&graph);
    auto& [tasks, kernels, placements] = entry->second;
    if (is_new)
      tasks = CheckFirst(FreeMemoryEarly(graph, Fuse(graph, needs, policy_, loop_depth_ > 0)));
    Storage storage = AssignStorage(graph, needs, tasks, parameters, results, program_);
    Steps steps;
    kernels.clear();
    for (const Task& task : tasks) {
      ThrowIfMemoryIsShort();
      kernels.emplace_back();
      for (const auto& [result, initial] : task.updates) {
        const CopyStep copy =
            CopyOf(result, needs, storage.addresses.at(initial), storage.addresses.at(result));
        if (copy.from != copy.to) steps.emplace_back(copy);
      }
      if (task.fused) {
        const size_t first = steps.size();
        LowerKernel(*task.fused, storage, steps);
        for (size_t i = first; i < steps.size(); ++i)
          kernels.back().push_back(std::get<LaunchStep>(steps[i]).kernel);
      } else if (task.control_flow->op == Op::kWhile) {
        LowerWhile(*task.control_flow, storage, steps);
      } else if (task.control_flow->op == Op::kShapeAssertion) {
        steps.emplace_back(
            CheckStep{storage.addresses.at(task.reads[0]), task.control_flow->attrs.message()});
      } else if (task.control_flow->op == Op::kCustomCall) {
        steps.emplace_back(LowerCustomCall(*task.control_flow, storage));
      } else {
        steps.emplace_back(LowerCase(task, storage));
      }
    }
    steps.insert(steps.end(), storage.final_copies.begin(), storage.final_copies.end());
    placements.push_back(std::move(storage.addresses));
    return steps;
  }

  void LowerKernel(const FusedKernel& fused, const Storage& storage, Steps& steps) {
    std::vector<Address> arguments;
    for (const auto& [value, offset, scalar] : fused.arguments) {
      arguments.push_back(value ? storage.addresses.at(value) : Address{Space::kScalar, scalar});
      arguments.back().offset += offset * SizeOf(value.dtype());
    }
    Kernel kernel = fused.kernel;
    while (auto halves = Split(kernel, arguments)) {
      auto& [partial, total] = *halves;
      for (size_t i = arguments.size(); i < partial.buffers.size(); ++i) {
        const KernelBuffer& buffer = partial.buffers[i];
        arguments.push_back(program_.AddTemporary(buffer.size * SizeOf(buffer.dtype)));
      }
      const std::vector<Address> partial_arguments = Tidy(partial, arguments);
      AddLaunch(std::move(partial), partial_arguments, steps);
      arguments = Tidy(total, arguments);
      kernel = std::move(total);
    }
    AddLaunch(std::move(kernel), arguments, steps);
  }

  // A long reduction or scan as two kernels, if the policy wants that.
  std::optional<std::pair<Kernel, Kernel>> Split(Kernel& kernel,
                                                 const std::vector<Address>& arguments) const {
    if (const Sweep* sweep = SplittableSweep(kernel)) {
      DescribeArguments(kernel, arguments);
      if (const auto split = policy_.plan_split(kernel, *sweep))
        return SplitReduction(kernel, *split);
    }
    if (const Sweep* sweep = SplittableScan(kernel); sweep != nullptr && policy_.plan_scan_split) {
      const int64_t rows = PointCount(std::get<Loop>(kernel.form).parallel);
      if (const auto piece_size = policy_.plan_scan_split(rows, PointCount(sweep->dims))) {
        return SplitScan(kernel, *piece_size);
      }
    }
    return std::nullopt;
  }

  // Makes a kernel canonical again, and returns the arguments that it still takes.
  static std::vector<Address> Tidy(Kernel& kernel, const std::vector<Address>& arguments) {
    std::vector<Address> kept;
    for (const int buffer : RemoveUnusedBuffers(kernel)) kept.push_back(arguments[buffer]);
    Canonicalize(kernel);
    return kept;
  }

  int64_t AlignmentOf(const Address& address) const {
    const bool is_in_place = address.space == Space::kConstant && policy_.reads_constants_in_place;
    const int64_t base =
        is_in_place                          ? program_.constants[address.index].blob->alignment()
        : address.space == Space::kParameter ? signature_.parameter_alignments[address.index]
        : address.space == Space::kResult    ? signature_.result_alignments[address.index]
                                             : kBufferAlignment;
    return static_cast<int64_t>(llvm::MinAlign(std::min(base, kBufferAlignment), address.offset));
  }

  void DescribeArguments(Kernel& kernel, const std::vector<Address>& arguments) const {
    absl::flat_hash_map<ArrayKey, std::vector<KernelBuffer*>> sharers;
    for (size_t i = 0; i < arguments.size(); ++i) {
      kernel.buffers[i].alignment = AlignmentOf(arguments[i]);
      sharers[KeyOf(arguments[i])].push_back(&kernel.buffers[i]);
    }
    for (const auto& [memory, buffers] : sharers) {
      const bool is_written = absl::c_any_of(buffers, [](auto* buffer) { return buffer->written; });
      for (KernelBuffer* buffer : buffers) buffer->aliased = is_written && buffers.size() > 1;
    }
  }

  // The bytes from `address` to the end of a caller's array, if those are fewer than its capacity.
  std::optional<Amount> RoomAt(const Address& address) const {
    if (address.space != Space::kParameter && address.space != Space::kResult) return std::nullopt;
    const bool is_result = address.space == Space::kResult;
    Amount bytes =
        signature_.BytesOf((is_result ? signature_.parameters.size() : 0) + address.index);
    const TensorType& type =
        (is_result ? signature_.results : signature_.parameters)[address.index];
    if (bytes == Amount{type.byte_size()}) return std::nullopt;
    bytes.constant -= address.offset;
    return bytes;
  }

  void KeepWithinArrays(CopyStep& copy) const {
    for (const Address& end : {copy.from, copy.to}) {
      const std::optional<Amount> room = RoomAt(end);
      if (room && !absl::c_linear_search(copy.limits, *room)) copy.limits.push_back(*room);
    }
  }

  // A view has its guards already.
  void KeepWithinArrays(Kernel& kernel, std::vector<Address>& arguments) const {
    ExprPool& pool = *kernel.pool;
    const auto count = static_cast<int>(arguments.size());
    std::map<int, const Expr*> lengths;
    for (int i = 0; i < count; ++i) {
      const std::optional<Amount> room = RoomAt(arguments[i]);
      if (!room || kernel.buffers[i].is_partial()) continue;
      arguments.resize(kernel.buffers.size());
      const Expr* bytes = pool.Index(room->constant);
      for (const auto [scalar, factor] : room->terms) {
        const Address address = {Space::kScalar, scalar};
        const auto place = static_cast<int>(absl::c_find(arguments, address) - arguments.begin());
        if (place == arguments.size()) {
          arguments.push_back(address);
          kernel.buffers.push_back({.dtype = DType::kI64, .is_scalar = true});
        }
        bytes =
            pool.Affine({bytes, pool.Scalar(place, signature_.shapes.ranges[scalar])}, {1, factor});
      }
      const int size = SizeOf(kernel.buffers[i].dtype);
      kernel.buffers[i].granule = std::max<int64_t>(room->granule() / size, 1);
      lengths[i] = pool.FloorDiv(bytes, size);
    }
    if (lengths.empty()) return;
    GuardAccesses(kernel, lengths);
    const std::vector<Address> all = std::exchange(arguments, {});
    for (const int buffer : RemoveUnusedBuffers(kernel)) arguments.push_back(all[buffer]);
    arguments.resize(kernel.argument_count());
  }

  void AddLaunch(Kernel kernel, std::vector<Address> arguments, Steps& steps) {
    KeepWithinArrays(kernel, arguments);
    DescribeArguments(kernel, arguments);
    const Dims starts = NarrowArguments(kernel, kBufferAlignment);
    for (size_t i = 0; i < arguments.size(); ++i) arguments[i].offset += starts[i];
    const auto [entry, is_new] = kernel_ids_.try_emplace(ToString(kernel), program_.kernels.size());
    if (is_new) {
      // Back ends work on different kernels in different threads, so each needs its own pool.
      Renumber(kernel);
      program_.kernels.push_back(std::move(kernel));
    }
    steps.emplace_back(LaunchStep{entry->second, std::move(arguments)});
  }

  void LowerWhile(const Node& node, const Storage& storage, Steps& steps) {
    std::vector<ParameterStorage> state;
    std::vector<Address> addresses;
    for (int i = 0; i < node.result_count(); ++i) {
      addresses.push_back(storage.addresses.at(StorageOf(node.result(i))));
      state.push_back({addresses.back(), /*is_writable=*/!RenamedOperand(node.result(i))});
    }
    ++loop_depth_;
    WhileStep loop{.trip_count = TripCount(node)};
    if (const std::optional<Size> trips = TripsAtLaunch(node)) {
      loop.trip_count = trips->max();
      loop.limits = {AmountOf(*trips)};
    }
    loop.body = LowerGraph(*node.regions[1], state, addresses, /*is_body=*/true);
    if (!loop.trip_count) {
      for (ParameterStorage& parameter : state) parameter.is_writable = false;
      loop.predicate = program_.AddTemporary(1);
      loop.condition = LowerGraph(*node.regions[0], state, {loop.predicate});
    } else if (*loop.trip_count >= 2 && loop.limits.empty()) {
      AlternateBuffers(node, state, addresses, loop, steps);
    }
    --loop_depth_;
    steps.emplace_back(std::move(loop));
  }

  // State that cannot be updated in place would be copied back after every trip. This makes the
  // body two trips instead, the first into second buffers and the other back again.
  void AlternateBuffers(const Node& node, const std::vector<ParameterStorage>& state,
                        const std::vector<Address>& addresses, WhileStep& loop, Steps& before) {
    const Graph& body = *node.regions[1];
    if (absl::c_any_of(program_.provenance.regions.at(&body).tasks,
                       [](const Task& task) { return !task.fused; }))
      return;
    std::vector<ParameterStorage> other_state = state;
    std::vector<Address> other_addresses = addresses;
    for (const Step& step : loop.body) {
      const auto* copy = std::get_if<CopyStep>(&step);
      if (copy == nullptr || copy->size < kMinAlternatedBytes) continue;
      const size_t i = absl::c_find(addresses, copy->to) - addresses.begin();
      if (i == addresses.size()) continue;
      other_state[i].address = other_addresses[i] = program_.AddTemporary(copy->size);
    }
    if (other_addresses == addresses) return;
    if (*loop.trip_count % 2 != 0) before.insert(before.end(), loop.body.begin(), loop.body.end());
    *loop.trip_count /= 2;
    loop.body = LowerGraph(body, state, other_addresses, /*is_body=*/true);
    const Steps back = LowerGraph(body, other_state, addresses, /*is_body=*/true);
    loop.body.insert(loop.body.end(), back.begin(), back.end());
  }

  static CallStep LowerCustomCall(const Node& node, const Storage& storage) {
    CallStep call{.site = CallSiteOf(node)};
    for (const Value operand : node.operands) {
      call.arguments.push_back(storage.addresses.at(StorageOf(operand)));
    }
    for (int i = 0; i < node.result_count(); ++i) {
      call.arguments.push_back(storage.addresses.at(node.result(i)));
    }
    return call;
  }

  CaseStep LowerCase(const Task& task, const Storage& storage) {
    const Node& node = *task.control_flow;
    std::vector<ParameterStorage> parameters;
    std::vector<Address> results;
    for (const Value operand : ValueSpan(node.operands).subspan(1)) {
      parameters.push_back({storage.addresses.at(StorageOf(operand))});
    }
    results.reserve(node.result_count());
    for (int i = 0; i < node.result_count(); ++i) {
      results.push_back(storage.addresses.at(node.result(i)));
    }
    for (const Update& update : task.updates) {
      const int i = update.result.index;
      parameters[UpdatedOperand(node, i) - 1] = {results[i], /*is_writable=*/true};
    }
    CaseStep step{.selector = storage.addresses.at(StorageOf(node.operand(0)))};
    for (const GraphPtr& branch : node.regions) {
      step.branches.push_back(LowerGraph(*branch, parameters, results));
    }
    return step;
  }

  const Signature& signature_;
  const LoweringPolicy& policy_;
  NeedAnalysis needs_;
  Program program_;
  absl::flat_hash_map<std::string, int32_t> kernel_ids_;  // By listing.
  int loop_depth_ = 0;
};

}  // namespace

Program Lower(const GraphPtr& graph, const Signature& signature, const LoweringPolicy& policy) {
  Program program = Lowering(*graph, signature, policy).Run(*graph);
  program.provenance.graph = graph;
  return program;
}

}  // namespace jitc

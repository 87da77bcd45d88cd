#include "formats/stablehlo/module_translator.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"

#include "formats/stablehlo/donations.h"
#include "formats/stablehlo/function_translator.h"
#include "formats/stablehlo/op_names.h"
#include "formats/stablehlo/partition/devices.h"
#include "formats/stablehlo/partition/entry_point.h"
#include "formats/stablehlo/random_streams.h"

namespace jitc::stablehlo {
namespace {

using FunctionIndex = absl::flat_hash_map<std::string_view, MlirFunction*>;

struct CallSite {
  std::string_view callee;
  Position position;
};

// Unwraps composites on the way, so that a decomposition that is not needed is not translated.
void CollectCalls(MlirRegion& region, std::vector<CallSite>& calls) {
  for (MlirOp& op : region.ops) {
    UnwrapComposite(op);
    if (const auto callee = CalleeOf(op)) calls.push_back({*callee, op.position});
    if (const auto rule = RuleOf(op)) calls.push_back({*rule, op.position});
    for (MlirRegion& inner : op.regions) CollectCalls(inner, calls);
  }
}

absl::StatusOr<FunctionIndex> IndexFunctions(MlirModule& module) {
  FunctionIndex index;
  for (MlirFunction& function : module.functions) {
    if (index.emplace(function.name, &function).second) continue;
    return WithLocation(InvalidArgument("@{} is defined twice", function.name),
                        module.Locate(function.position));
  }
  return index;
}

absl::StatusOr<const MlirFunction*> EntryPoint(const std::vector<MlirFunction>& functions) {
  const auto main = std::ranges::find(functions, "main", &MlirFunction::name);
  if (main != functions.end()) return &*main;
  if (functions.empty()) return InvalidArgument("the module has no function");
  if (functions.size() == 1) return &functions[0];
  const auto public_count = std::ranges::count(functions, true, &MlirFunction::is_public);
  if (public_count == 1) return &*std::ranges::find(functions, true, &MlirFunction::is_public);
  return InvalidArgument("the module has no @main, and {} public functions to choose from",
                         public_count);
}

// Translates callees before their callers, with a stack of its own: call chains can be long.
class CallGraphWalk {
 public:
  CallGraphWalk(const MlirModule& module, FunctionIndex index, Devices& devices)
      : module_(module), index_(std::move(index)), translation_{devices} {}

  absl::StatusOr<GraphPtr> Translate(const MlirFunction& entry) {
    JITC_RETURN_IF_ERROR(Enter({entry.name, entry.position}));
    while (!stack_.empty()) {
      Frame& frame = stack_.back();
      if (frame.next_call < frame.calls.size()) {
        JITC_RETURN_IF_ERROR(Enter(frame.calls[frame.next_call++]));
        continue;
      }
      JITC_ASSIGN_OR_RETURN(GraphPtr graph,
                            TranslateFunction(module_, *frame.function, translation_));
      translation_.functions.emplace(frame.function->name, std::move(graph));
      stack_.pop_back();
    }
    return translation_.functions[entry.name];
  }

 private:
  struct Frame {
    MlirFunction* function;
    std::vector<CallSite> calls;
    size_t next_call = 0;
  };

  absl::Status Enter(CallSite call) {
    if (translation_.functions.contains(call.callee)) return absl::OkStatus();
    const auto found = index_.find(call.callee);
    if (found == index_.end() || !found->second->body) {
      return WithLocation(InvalidArgument("the function @{} is not defined", call.callee),
                          module_.Locate(call.position));
    }
    if (!entered_.insert(call.callee).second) {
      return WithLocation(InvalidArgument("the call of @{} is recursive", call.callee),
                          module_.Locate(call.position));
    }
    Frame& frame = stack_.emplace_back(Frame{found->second});
    CollectCalls(*frame.function->body, frame.calls);
    return absl::OkStatus();
  }

  const MlirModule& module_;
  FunctionIndex index_;
  std::vector<Frame> stack_;
  absl::flat_hash_set<std::string_view> entered_;
  Translation translation_;
};

void ReadBounds(const MlirType& type, size_t& parameter, Module& result) {
  for (const MlirType* element : type.elements) ReadBounds(*element, parameter, result);
  for (size_t axis = 0; axis < type.bounds.size(); ++axis) {
    if (type.bounds[axis] != kUnknownDim) result.bounds[{parameter, axis}] = type.bounds[axis];
  }
  if (type.kind == MlirType::kTensor) ++parameter;
}

}  // namespace

absl::StatusOr<Module> TranslateModule(MlirModule& module, std::optional<DeviceGrid> grid) {
  Devices devices(module, grid);
  if (grid) JITC_RETURN_IF_ERROR(devices.CheckDeclared());
  JITC_ASSIGN_OR_RETURN(FunctionIndex index, IndexFunctions(module));
  JITC_ASSIGN_OR_RETURN(const MlirFunction* entry, EntryPoint(module.functions));
  Module result;
  JITC_ASSIGN_OR_RETURN(const GraphPtr graph,
                        CallGraphWalk(module, std::move(index), devices).Translate(*entry));
  JITC_ASSIGN_OR_RETURN(result.graph, SeedRandomStates(graph));
  if (devices.partitions() > 1) {
    JITC_RETURN_IF_ERROR(
        WithLocation(PartitionEntryPoint(devices, *entry, result), module.Locate(entry->position)));
  }
  JITC_RETURN_IF_ERROR(ReadDonations(module, *entry, result));
  size_t parameter = 0;
  for (size_t i = 0; i < entry->body->arguments.size(); ++i) {
    ReadBounds(*entry->value_types[entry->body->first_value + i], parameter, result);
  }
  return result;
}

}  // namespace jitc::stablehlo

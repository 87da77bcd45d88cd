#include "compiler/export/json.h"

#include <optional>
#include <variant>

#include "llvm/Support/JSON.h"
#include "llvm/Support/raw_ostream.h"

#include "compiler/export/words.h"
#include "kernel/work.h"

namespace jitc {
namespace {

// It grows when a field is removed or changes its meaning.
constexpr int kJsonVersion = 1;

class JsonPrinter {
 public:
  JsonPrinter(const Outline& outline, const Program& program, const Artifact& artifact,
              const PrintOptions& options, llvm::raw_ostream& out)
      : outline_(outline),
        program_(program),
        artifact_(artifact),
        options_(options),
        json_(out, 1) {}

  void Print() {
    json_.object([&] {
      json_.attribute("version", kJsonVersion);
      Text("target", artifact_.target);
      json_.attribute("workspace_bytes", artifact_.workspace_size);
      json_.attributeObject("graph", [&] { GraphFields(*outline_.graph); });
      Objects("kernels", program_.kernels, [&](const Kernel& kernel) { KernelFields(kernel); });
      Objects("launchable", artifact_.kernels, [&](const CompiledKernel& k) { LaunchFields(k); });
      StepList("steps", artifact_.steps);
    });
  }

 private:
  void Text(llvm::StringRef key, std::string_view text) { json_.attribute(key, AsUtf8(text)); }

  template <typename Items, typename Fields>
  void Objects(llvm::StringRef key, const Items& items, Fields fields) {
    json_.attributeArray(key, [&] {
      for (const auto& item : items) json_.object([&] { fields(item); });
    });
  }

  void Ids(llvm::StringRef key, ValueSpan values) {
    json_.attributeArray(key, [&] {
      for (const Value value : values) json_.value(value.id());
    });
  }

  void ValueFields(Value value) {
    json_.attribute("id", value.id());
    Text("type", ToString(value.type()));
  }

  void GraphFields(const Graph& graph) {
    Objects("parameters", graph.parameters(), [&](const Value& parameter) {
      ValueFields(parameter);
      Text("name", graph.parameter_name(&parameter - graph.parameters().data()));
    });
    json_.attributeArray("ops", [&] {
      for (const Node& node : graph.nodes()) {
        if (node.op != Op::kParameter) json_.object([&] { OpFields(node); });
      }
    });
    Ids("results", graph.results());
  }

  void OpFields(const Node& node) {
    const auto found = outline_.calls.find(&node);
    const KernelCall* call = found == outline_.calls.end() ? nullptr : &found->second;
    Text("op", Name(node.op));
    if (call != nullptr) json_.attribute("kernels", llvm::json::Array(call->kernels));
    if (options_.locations && node.location.known()) Text("location", ToString(node.location));
    Ids("operands", node.operands);
    Objects("results", node.types, [&](const TensorType& type) {
      const int index = static_cast<int>(&type - node.types.data());
      ValueFields(node.result(index));
      if (call != nullptr) StorageFields(call->results[index]);
    });
    if (node.regions.empty()) return;
    Objects("regions", node.regions, [&](const GraphPtr& region) { GraphFields(*region); });
  }

  void StorageFields(const StoredValue& stored) {
    Text("reason", Name(stored.reason));
    std::vector<Address> buffers;
    for (const Address& address : stored.addresses) {
      if (address.space != Space::kWorkspace) {
        buffers.push_back(address);
      } else if (const std::optional<Address> place = program_.temporary_places[address.index]) {
        buffers.push_back({place->space, place->index, place->offset + address.offset});
      }
    }
    Objects("buffers", buffers, [&](const Address& buffer) { AddressFields(buffer); });
  }

  void AddressFields(const Address& address) {
    constexpr std::string_view kSpaces[] = {"parameter", "result", "constant", "workspace"};
    Text("space", kSpaces[static_cast<int>(address.space)]);
    if (address.space != Space::kWorkspace) json_.attribute("index", address.index);
    json_.attribute("offset", address.offset);
  }

  void AddressField(llvm::StringRef key, const Address& address) {
    json_.attributeObject(key, [&] { AddressFields(address); });
  }

  void KernelFields(const Kernel& kernel) {
    const KernelWork work = WorkOf(kernel);
    Text("name", fmt::format("kernel_{}", &kernel - program_.kernels.data()));
    Text("description", work.description);
    json_.attribute("bytes", work.bytes);
    json_.attribute("flops", work.flops);
  }

  void LaunchFields(const CompiledKernel& kernel) {
    const bool is_cpu = artifact_.target.starts_with("cpu");
    Text("name", is_cpu ? kernel.work.name : kernel.symbol);
    if (is_cpu) return json_.attribute("tasks", kernel.task_count);
    json_.attribute("grid", llvm::json::Array(kernel.grid));
    json_.attribute("block", llvm::json::Array(kernel.block));
    json_.attribute("dynamic_shared_bytes", kernel.dynamic_shared_bytes);
  }

  void StepList(llvm::StringRef key, const Steps& steps) {
    Objects(key, steps, [&](const Step::variant& step) {
      std::visit([&](const auto& specific) { StepFields(specific); }, step);
    });
  }

  void StepFields(const LaunchStep& launch) {
    Text("step", "launch");
    json_.attribute("launchable", launch.kernel);
    Objects("arguments", launch.arguments, [&](const Address& address) { AddressFields(address); });
  }

  void StepFields(const CallStep& call) {
    Text("step", "custom_call");
    Text("target", call.site.target);
    Objects("arguments", call.arguments, [&](const Address& address) { AddressFields(address); });
  }

  void StepFields(const CopyStep& copy) {
    Text("step", "copy");
    AddressField("from", copy.from);
    AddressField("to", copy.to);
    json_.attribute("bytes", copy.size);
  }

  void StepFields(const WhileStep& loop) {
    Text("step", "while");
    if (loop.trip_count) {
      json_.attribute("trip_count", *loop.trip_count);
    } else {
      StepList("condition", loop.condition);
      AddressField("predicate", loop.predicate);
    }
    StepList("body", loop.body);
  }

  void StepFields(const CheckStep& check) {
    Text("step", "check");
    AddressField("predicate", check.predicate);
    Text("message", check.message);
  }

  void StepFields(const CaseStep& choice) {
    Text("step", "case");
    AddressField("selector", choice.selector);
    Objects("branches", choice.branches, [&](const Steps& branch) { StepList("steps", branch); });
  }

  const Outline& outline_;
  const Program& program_;
  const Artifact& artifact_;
  PrintOptions options_;
  llvm::json::OStream json_;
};

}  // namespace

std::string PrintJson(const Outline& outline, const Program& program, const Artifact& artifact,
                      const PrintOptions& options) {
  std::string text;
  llvm::raw_string_ostream out(text);
  JsonPrinter(outline, program, artifact, options, out).Print();
  return text + '\n';
}

}  // namespace jitc

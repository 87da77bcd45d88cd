#include "formats/onnx/editor.h"

#include <utility>

#include "absl/algorithm/container.h"
#include "absl/hash/hash.h"

#include "formats/onnx/refusal.h"
#include "passes/analysis/folding.h"
#include "passes/simplify/dead_code.h"
#include "passes/specialize/specialize.h"

namespace jitc::onnx {
namespace {

bool Owns(const Builder& b, Value value) {
  const auto& nodes = b.graph().nodes();
  return value.node->id < nodes.size() && &nodes[value.node->id] == value.node;
}

Values ResultsOf(const Node& node) {
  Values results;
  for (int i = 0; i < node.result_count(); ++i) results.push_back(node.result(i));
  return results;
}

}  // namespace

Editor::Editor(std::string name) { frames_.push_back({Builder(std::move(name))}); }

void Editor::set_location(const Location& location) {
  frames_.back().builder.set_location(location);
}

Value Editor::Parameter(const TensorType& type, std::string name) {
  return Build(
      {}, [&](Builder& b, ValueSpan) { return Values{b.Parameter(type, std::move(name))}; })[0];
}

// What stands for `value` in the frame at that depth.
Value Editor::Local(Value value, size_t depth) {
  Frame& frame = frames_[depth];
  if (depth == 0 || Owns(frame.builder, value)) return value;
  if (const auto found = frame.captured.find(value); found != frame.captured.end())
    return found->second;
  const Literal* constant = ConstantOf(value);
  const std::optional<Literal> literal = constant != nullptr ? *constant : Evaluate(value);
  if (literal) return frame.captured[value] = frame.builder.Constant(*literal);
  frame.captures.push_back(Local(value, depth - 1));
  const Value parameter = frame.builder.Parameter(value.type());
  origins_[parameter] = value;
  return frame.captured[value] = parameter;
}

Values Editor::Build(ValueSpan operands, absl::FunctionRef<Values(Builder&, ValueSpan)> build) {
  if (++node_count_ > kMaxInlinedSize) {
    Refuse(ResourceExhausted("the model is past the limit of {} ops", kMaxInlinedSize));
  }
  Values local;
  for (const Value operand : operands) local.push_back(Local(operand, frames_.size() - 1));
  Builder& b = frames_.back().builder;
  Values results = build(b, local);
  if (!b.ok()) Refuse(b.status());
  return results;
}

Values Editor::Add(Op op, ValueSpan operands, Attributes attrs, std::vector<GraphPtr> regions) {
  return Build(operands, [&](Builder& b, ValueSpan local) {
    if (!regions.empty()) return b.Add(op, local, std::move(attrs), std::move(regions));
    std::vector<const Node*>& alike = frames_.back().nodes[absl::HashOf(op, local, attrs.Hash())];
    for (const Node* node : alike) {
      // The node has its defaults filled in.
      const auto is_shared = [&](const Attribute& given) {
        return absl::c_linear_search(node->attrs.entries(), given);
      };
      if (node->op == op && node->operands == local && absl::c_all_of(attrs.entries(), is_shared))
        return ResultsOf(*node);
    }
    Values results = b.Add(op, local, std::move(attrs));
    if (b.ok()) alike.push_back(&b.graph().nodes().back());
    return results;
  });
}

Editor::Region Editor::BuildRegion(absl::FunctionRef<Values()> body) {
  if (frames_.size() >= kMaxNestingDepth) {
    Refuse(ResourceExhausted("loops and branches lie within each other past the limit of {}",
                             kMaxNestingDepth));
  }
  const Location outer = location();
  frames_.push_back({Builder()});
  set_location(outer);
  const Values results =
      Build(body(), [](Builder&, ValueSpan local) { return Values(local.begin(), local.end()); });
  Region region = {finished_.emplace_back(OrRefuse(frames_.back().builder.Finish(results))),
                   frames_.back().captures};
  frames_.pop_back();
  return region;
}

GraphPtr Editor::Finish(ValueSpan results) {
  return OrRefuse(RemoveDeadCode(OrRefuse(frames_.back().builder.Finish(results))));
}

std::optional<Literal> Editor::Evaluate(Value value) {
  return value.type().is_static() ? literals_.Evaluate(value) : std::nullopt;
}

Value Editor::Origin(Value value) const {
  const auto found = origins_.find(value);
  return found != origins_.end() ? found->second : value;
}

const Tensors* Editor::Recall(Fact fact, Value value) const {
  for (const Frame& frame : frames_) {
    if (const auto found = frame.facts.find({fact, value}); found != frame.facts.end())
      return &found->second;
  }
  return nullptr;
}

const Tensors& Editor::Note(Fact fact, Value value, Tensors tensors) {
  return frames_.back().facts[{fact, value}] = std::move(tensors);
}

}  // namespace jitc::onnx

#include "compiler/weights.h"

#include <map>
#include <string_view>
#include <utility>

#include "absl/algorithm/container.h"
#include "fmt/ranges.h"
#include "llvm/ADT/StringExtras.h"

#include "graph/builder.h"

namespace jitc {
namespace {

// JAX writes "params['dense'][0].bias" where a file has "dense.0.bias" or "params/dense/0/bias".
std::string PathOf(std::string_view name, size_t skipped = 0) {
  llvm::SmallVector<llvm::StringRef> keys;
  llvm::SplitString(name, keys, "./[]'\"");
  return llvm::join(llvm::ArrayRef(keys).drop_front(std::min(skipped, keys.size())), ".");
}

class Finder {
 public:
  explicit Finder(const Weights& weights) : weights_(weights) {
    for (const Weights::value_type& weight : weights)
      by_path_.emplace(PathOf(weight.first), &weight);
  }

  absl::StatusOr<const Weights::value_type*> Find(const std::string& name) {
    JITC_ASSIGN_OR_RETURN(const Weights::value_type* weight, Suiting(name));
    if (weight == nullptr) return weight;
    const std::string& taker = takers_.try_emplace(weight, name).first->second;
    if (taker == name) return weight;
    return InvalidArgument(
        "the weight '{}' suits both the parameters '{}' and '{}'; give it the whole name of one",
        weight->first, taker, name);
  }

 private:
  absl::StatusOr<const Weights::value_type*> Suiting(const std::string& name) const {
    if (const auto exact = weights_.find(name); exact != weights_.end()) return &*exact;
    // The first key is the name of a function's argument, which a file need not have.
    for (const size_t skipped : {size_t{0}, size_t{absl::c_linear_search(name, '[')}}) {
      const auto [first, limit] = by_path_.equal_range(PathOf(name, skipped));
      if (first == limit) continue;
      if (std::next(first) == limit) return first->second;
      return InvalidArgument("the weights '{}' and '{}' both suit the parameter '{}'",
                             first->second->first, std::next(first)->second->first, name);
    }
    return nullptr;
  }

  const Weights& weights_;
  std::map<const Weights::value_type*, std::string> takers_;
  std::multimap<std::string, const Weights::value_type*> by_path_;
};

absl::StatusOr<Literal> Checked(const Weights::value_type& weight, const std::string& parameter,
                                const TensorType& type) {
  const auto& [name, literal] = weight;
  if (!literal.ok())
    return Unimplemented("the weight '{}': {}", name, std::string(literal.status().message()));
  if (Compatible(literal->type(), type)) return literal;
  return InvalidArgument("the weight '{}' is a {}, but the parameter '{}' is a {}", name,
                         ToString(literal->type()), parameter, ToString(type));
}

}  // namespace

absl::StatusOr<Module> BindWeights(const Module& module, const Weights& weights,
                                   const std::optional<std::vector<std::string>>& inputs) {
  const Graph& graph = *module.graph;
  Finder finder(weights);
  Module bound = {.result_names = module.result_names};
  Builder b(graph.name());
  Values arguments;
  std::vector<std::string> missing, unseen = inputs.value_or(std::vector<std::string>());
  for (int i = 0; i < graph.parameters().size(); ++i) {
    const std::string& name = graph.parameter_name(i);
    const TensorType& type = graph.parameters()[i].type();
    b.set_location(graph.parameters()[i].node->location);
    std::erase(unseen, name);
    if (!name.empty() && !(inputs && absl::c_linear_search(*inputs, name))) {
      JITC_ASSIGN_OR_RETURN(const auto* weight, finder.Find(name));
      if (weight != nullptr) {
        JITC_ASSIGN_OR_RETURN(Literal literal, Checked(*weight, name, type));
        arguments.push_back(b.Constant(std::move(literal)));
        continue;
      }
      if (inputs) missing.push_back(name);
    }
    const auto number = static_cast<int>(b.graph().parameters().size());
    arguments.push_back(b.Parameter(type, name));
    for (const auto& [parameter, result] : module.aliases) {
      if (parameter == i) bound.aliases.emplace_back(number, result);
    }
    for (const auto& [dimension, most] : module.bounds) {
      if (dimension.first == i) bound.bounds[{number, dimension.second}] = most;
    }
  }
  if (!unseen.empty()) return InvalidArgument("the graph has no parameter '{}'", unseen[0]);
  if (!missing.empty())
    return InvalidArgument("there is no weight for '{}'", fmt::join(missing, "', '"));
  b.set_location({});
  JITC_ASSIGN_OR_RETURN(bound.graph, b.Finish(b.Inline(graph, arguments)));
  return bound;
}

}  // namespace jitc

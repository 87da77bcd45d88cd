#include "formats/stablehlo/function_table.h"

#include "absl/hash/hash.h"

namespace jitc::stablehlo {

const std::string& FunctionTable::NameFor(const GraphPtr& graph) {
  std::vector<const Function*>& alike =
      by_hash_[absl::HashOf(graph->structural_hash(), graph->name())];
  for (const Function* function : alike) {
    if (StructurallyEqual(*function->graph, *graph)) return function->name;
  }
  const std::string stem = graph->name().empty() ? "region" : graph->name();
  std::string name = stem;
  while (!names_.insert(name).second) name = fmt::format("{}.{}", stem, ++suffixes_[stem]);
  alike.push_back(&functions_.emplace_back(Function{graph, name}));
  return functions_.back().name;
}

const FunctionTable::Function* FunctionTable::Next() {
  return written_ < functions_.size() ? &functions_[written_++] : nullptr;
}

}  // namespace jitc::stablehlo

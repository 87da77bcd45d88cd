#include "graph/einsum_equation.h"

#include <algorithm>
#include <map>
#include <optional>
#include <string>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"

#include "graph/extents.h"
#include "support/status.h"

namespace jitc {
namespace {

// The part of an equation for one array.
struct Subscripts {
  Dims letters;
  std::optional<size_t> ellipsis;  // The number of letters before it.

  Dims Labels(int64_t hidden_rank) const {
    Dims labels = letters;
    const Dims hidden = Sequence(-hidden_rank, hidden_rank);
    labels.insert(labels.begin() + ellipsis.value_or(0), hidden.begin(), hidden.end());
    return labels;
  }
};

absl::StatusOr<Subscripts> ParseSubscripts(std::string_view text) {
  Subscripts subscripts;
  for (std::string_view rest = text; !rest.empty();) {
    if (rest.starts_with("...") && !subscripts.ellipsis) {
      subscripts.ellipsis = subscripts.letters.size();
      rest.remove_prefix(3);
    } else if (absl::ascii_isalpha(rest[0])) {
      subscripts.letters.push_back(rest[0]);
      rest.remove_prefix(1);
    } else {
      return InvalidArgument("'{}' must be letters, with one \"...\" at most", text);
    }
  }
  return subscripts;
}

// `uses` counts each letter in the operands.
absl::StatusOr<Dims> ParseResult(std::string_view text, const std::map<int64_t, int>& uses,
                                 int64_t hidden_rank) {
  JITC_ASSIGN_OR_RETURN(const Subscripts result, ParseSubscripts(text));
  if (hidden_rank > 0 && !result.ellipsis) return InvalidArgument("the result needs a \"...\" too");
  for (const int64_t letter : result.letters) {
    if (uses.contains(letter) && absl::c_count(result.letters, letter) == 1) continue;
    return InvalidArgument("the result's '{}' is {}", static_cast<char>(letter),
                           uses.contains(letter) ? "given twice" : "in no operand");
  }
  return result.Labels(hidden_rank);
}

}  // namespace

absl::StatusOr<EinsumEquation> ParseEinsum(std::string_view text, DimSpan ranks) {
  const std::string compact = absl::StrReplaceAll(std::string(text), {{" ", ""}});
  const std::vector<std::string> sides = absl::StrSplit(compact, absl::MaxSplits("->", 1));
  const std::vector<std::string> parts = absl::StrSplit(sides[0], ',');
  if (parts.size() != ranks.size()) {
    return InvalidArgument("it is for {} operands, but has {}", parts.size(), ranks.size());
  }
  EinsumEquation equation;
  std::map<int64_t, int> uses;
  int64_t hidden_rank = 0;
  for (size_t i = 0; i < parts.size(); ++i) {
    JITC_ASSIGN_OR_RETURN(const Subscripts operand, ParseSubscripts(parts[i]));
    const int64_t hidden = ranks[i] - std::ssize(operand.letters);
    if (hidden < 0 || (hidden > 0 && !operand.ellipsis)) {
      return InvalidArgument("'{}' does not suit operand {}, of rank {}", parts[i], i, ranks[i]);
    }
    hidden_rank = std::max(hidden_rank, hidden);
    for (const int64_t letter : operand.letters) ++uses[letter];
    equation.operands.push_back(operand.Labels(hidden));
  }
  if (sides.size() == 2) {
    JITC_ASSIGN_OR_RETURN(equation.result, ParseResult(sides[1], uses, hidden_rank));
    return equation;
  }
  equation.result = Sequence(-hidden_rank, hidden_rank);
  for (const auto& [letter, count] : uses) {
    if (count == 1) equation.result.push_back(letter);
  }
  return equation;
}

}  // namespace jitc

#include "lower/program.h"

#include "absl/strings/str_join.h"
#include "fmt/format.h"

namespace jitc {
namespace {

std::string ToString(const Address& address) {
  constexpr std::string_view kSpaces[] = {"parameter", "result", "constant", "temporary", "scalar"};
  const std::string base =
      fmt::format("{} {}", kSpaces[static_cast<int>(address.space)], address.index);
  return address.offset == 0 ? base : fmt::format("{} + {}", base, address.offset);
}

std::string ToString(const std::vector<Address>& addresses) {
  return absl::StrJoin(addresses, ", ",
                       [](std::string* out, const Address& a) { *out += ToString(a); });
}

std::string ToString(int64_t most, const std::vector<Amount>& limits) {
  std::string text = fmt::to_string(most);
  for (const Amount& limit : limits) text += fmt::format(" or {}", ToString(limit));
  return text;
}

void Print(const Steps& steps, int depth, std::string& text) {
  const auto line = [&](const std::string& content) {
    text += fmt::format("{:{}}{}\n", "", 2 * depth, content);
  };
  for (const Step& step : steps) {
    if (const auto* launch = std::get_if<LaunchStep>(&step)) {
      line(fmt::format("kernel {} ({})", launch->kernel, ToString(launch->arguments)));
    } else if (const auto* call = std::get_if<CallStep>(&step)) {
      line(fmt::format("call {:?} ({})", call->site.target, ToString(call->arguments)));
    } else if (const auto* check = std::get_if<CheckStep>(&step)) {
      line(fmt::format("fail unless {}: {:?}", ToString(check->predicate), check->message));
    } else if (const auto* copy = std::get_if<CopyStep>(&step)) {
      line(fmt::format("copy {} bytes from {} to {}", ToString(copy->size, copy->limits),
                       ToString(copy->from), ToString(copy->to)));
    } else if (const auto* loop = std::get_if<WhileStep>(&step)) {
      line(loop->trip_count
               ? fmt::format("repeat {} times", ToString(*loop->trip_count, loop->limits))
               : "repeat");
      Print(loop->condition, depth + 1, text);
      if (!loop->trip_count) line(fmt::format("  stop unless {}", ToString(loop->predicate)));
      Print(loop->body, depth + 1, text);
    } else {
      const auto& choice = std::get<CaseStep>(step);
      for (size_t i = 0; i < choice.branches.size(); ++i) {
        line(fmt::format("case {} of {}", i, ToString(choice.selector)));
        Print(choice.branches[i], depth + 1, text);
      }
    }
  }
}

}  // namespace

void ForEachStep(Steps& steps, absl::FunctionRef<void(Step&)> visit) {
  for (Step& step : steps) {
    visit(step);
    ForEachNested(step, [&](Steps& nested) { ForEachStep(nested, visit); });
  }
}

void ForEachNested(Step& step, absl::FunctionRef<void(Steps&)> visit) {
  if (auto* loop = std::get_if<WhileStep>(&step)) {
    visit(loop->condition);
    visit(loop->body);
  } else if (auto* choice = std::get_if<CaseStep>(&step)) {
    for (Steps& branch : choice->branches) visit(branch);
  }
}

void ForEachAddress(Step& step, absl::FunctionRef<void(Address&)> visit) {
  if (auto* launch = std::get_if<LaunchStep>(&step)) {
    for (Address& argument : launch->arguments) visit(argument);
  } else if (auto* call = std::get_if<CallStep>(&step)) {
    for (Address& argument : call->arguments) visit(argument);
  } else if (auto* copy = std::get_if<CopyStep>(&step)) {
    visit(copy->from);
    visit(copy->to);
  } else if (auto* loop = std::get_if<WhileStep>(&step)) {
    if (!loop->trip_count) visit(loop->predicate);
  } else if (auto* check = std::get_if<CheckStep>(&step)) {
    visit(check->predicate);
  } else {
    visit(std::get<CaseStep>(step).selector);
  }
}

std::string ToString(const Program& program) {
  std::string text;
  for (size_t i = 0; i < program.kernels.size(); ++i) {
    text += fmt::format("kernel {}\n{}\n", i, ToString(program.kernels[i]));
  }
  if (!program.prepare_steps.empty()) text += "prepare\n";
  for (const PrepareStep& step : program.prepare_steps) Print({step.launch}, 1, text);
  text += "program\n";
  Print(program.steps, 1, text);
  return text;
}

}  // namespace jitc

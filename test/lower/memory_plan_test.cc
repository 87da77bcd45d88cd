#include "lower/memory/memory_plan.h"

#include <random>
#include <vector>

#include "catch2/catch.hpp"

namespace jitc {
namespace {

// Each launch writes its first argument and reads the others. A nested list reads what its
// ancestors have written, and what it writes is its own.
Steps RandomSteps(std::mt19937& random, Program& program, std::vector<Address> live, int depth) {
  Steps steps;
  for (int i = 0; i < 8; ++i) {
    if (depth < 2 && random() % 5 == 0) {
      steps.emplace_back(
          WhileStep{.trip_count = 2, .body = RandomSteps(random, program, live, depth + 1)});
      continue;
    }
    LaunchStep launch{.arguments = {program.AddTemporary(1 + random() % 700)}};
    for (int read = 0; read < 2 && !live.empty(); ++read) {
      launch.arguments.push_back(live[random() % live.size()]);
    }
    live.push_back(launch.arguments[0]);
    steps.emplace_back(launch);
  }
  return steps;
}

// Runs the steps before and after planning side by side, marking memory with its last writer.
bool ReadsWhatWasWritten(const Steps& named, const Steps& planned, const Program& program,
                         std::vector<int>& memory) {
  for (size_t s = 0; s < named.size(); ++s) {
    if (const auto* loop = std::get_if<WhileStep>(&named[s])) {
      for (int trip = 0; trip < 2; ++trip) {
        if (!ReadsWhatWasWritten(loop->body, std::get<WhileStep>(planned[s]).body, program, memory))
          return false;
      }
      continue;
    }
    const std::vector<Address>& names = std::get<LaunchStep>(named[s]).arguments;
    for (size_t i = 0; i < names.size(); ++i) {
      const int64_t offset = std::get<LaunchStep>(planned[s]).arguments[i].offset;
      if (offset % kBufferAlignment != 0) return false;
      for (int64_t byte = 0; byte < program.temporary_sizes[names[i].index]; ++byte) {
        int& owner = memory.at(offset + byte);
        if (i == 0) owner = names[i].index;
        if (owner != names[i].index) return false;
      }
    }
  }
  return true;
}

TEST_CASE("no temporary is overwritten while it is needed", "[memory]") {
  std::mt19937 random(GENERATE(range(0, 100)));
  Program program;
  program.steps = RandomSteps(random, program, {}, 0);
  const Steps named = program.steps;
  PlanMemory(program);
  std::vector<int> memory(program.workspace_size, -1);
  CHECK(ReadsWhatWasWritten(named, program.steps, program, memory));
}

TEST_CASE("a chain of any length needs two temporaries' memory", "[memory]") {
  Program program;
  Address previous = {Space::kParameter};
  for (int i = 0; i < 50; ++i) {
    const Address next = program.AddTemporary(1024);
    program.steps.emplace_back(LaunchStep{.arguments = {next, previous}});
    previous = next;
  }
  PlanMemory(program);
  CHECK(program.workspace_size == 2048);
}

TEST_CASE("a small temporary that dies early leaves no gap", "[memory]") {
  Program program;
  const Address early = program.AddTemporary(128);
  const Address lasting = program.AddTemporary(64);
  const Address large = program.AddTemporary(1024);
  program.steps = {LaunchStep{.arguments = {early, lasting}},
                   LaunchStep{.arguments = {large, lasting}}};
  PlanMemory(program);
  CHECK(program.workspace_size == 1024 + 64);
}

TEST_CASE("an aligned result holds temporaries until it is written", "[memory]") {
  constexpr int64_t kSize = 1 << 16;
  const auto workspace = [](const Signature& signature, bool is_in_loop) {
    Program program;
    const Address first = program.AddTemporary(kSize);
    const Address second = program.AddTemporary(64);
    program.steps = {LaunchStep{.arguments = {first}}, LaunchStep{.arguments = {second, first}},
                     LaunchStep{.arguments = {{Space::kResult}, second}}};
    if (is_in_loop) program.steps = {WhileStep{.trip_count = 2, .body = program.steps}};
    PlanMemory(program, signature);
    return program.workspace_size;
  };
  const std::vector<TensorType> results = {{DType::kU8, {kSize}}};
  CHECK(workspace({.results = results, .result_alignments = {64}}, false) == 64);
  CHECK(workspace({.results = results, .result_alignments = {64}}, true) == kSize + 64);
  CHECK(workspace({.results = results, .result_alignments = {4}}, false) == kSize + 64);
  CHECK(workspace({.results = results, .result_alignments = {64}, .donations = {{0, 0}}}, false) ==
        kSize + 64);
}

}  // namespace
}  // namespace jitc

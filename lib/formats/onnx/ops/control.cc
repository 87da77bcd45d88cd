// Branches and loops.
#include "formats/onnx/ops/prelude.h"

namespace jitc::onnx {
namespace {

Tensors If(Call& c) {
  const Subgraph first = c.Graph("then_branch"), second = c.Graph("else_branch");
  return Branch(OnlyElementOf(c[0]), [&] { return first.run({}); }, [&] { return second.run({}); });
}

Tensors Loop(Call& c) {
  Editor& e = c.editor();
  const Subgraph body = c.Graph("body");
  const Tensors carried = c.Rest(2);
  Require(body.output_count > carried.size(), "its body has too few outputs");
  const size_t stacked = body.output_count - 1 - carried.size();
  const Tensor most = c.Optional(0) ? Max(NumberIn(c[0]), 0) : INT64_MAX;
  const Tensor yes(&e, DType::kBool, 1);
  const Tensor starts = c.Optional(1) ? OnlyElementOf(c[1]) : yes;
  // Gives whether to go on, the next state, and what is stacked.
  const auto step = [&](Tensor number, Tensors state) {
    state.insert(state.begin(), {number, yes});
    Tensors next = body.run(state);
    next[0] = c.Optional(1) ? OnlyElementOf(next[0]) : yes;
    return next;
  };
  bool can_stop = false;
  // This loop is never used. Within it, nothing is known of the state.
  ForEach(e, most, carried, 0, [&](Tensor number, const Tensors& now) {
    can_stop = !step(number, now)[0].Is(1);
    return now;
  });

  Tensor count = Select(starts, most, 0);
  if (can_stop) {
    Tensors state = carried;
    state.insert(state.begin(), {0, starts});
    state = While(
        e, state, [&](const Tensors& now) { return now[1] & (now[0] < most); },
        [&](const Tensors& now) {
          Tensors next = step(now[0], {now.begin() + 2, now.end()});
          next.resize(1 + carried.size());
          next.insert(next.begin(), now[0] + 1);
          return next;
        });
    if (stacked == 0) return {state.begin() + 2, state.end()};
    // Nothing else tells how much room the stacked outputs need, so the loop runs again.
    count = state[0];
  }
  return ForEach(e, count, carried, stacked, [&](Tensor number, const Tensors& now) {
    Tensors next = step(number, now);
    next.erase(next.begin());
    return next;
  });
}

// For inputs whose first axis is time.
Tensors ScanAlong(Call& c, const Subgraph& body, const Tensors& state, const Tensors& inputs) {
  const Tensor length = inputs[0].size(0);
  for (const Tensor& input : inputs)
    Assert(input.size(0) == length, "the scanned inputs must have one length");
  return ForEach(c.editor(), length, state, body.output_count - state.size(),
                 [&](Tensor time, Tensors now) {
                   for (const Tensor& input : inputs) now.push_back(Pick(input, 0, time));
                   return body.run(now);
                 });
}

Tensors ScanOp(Call& c) {
  const Subgraph body = c.Graph("body");
  const bool has_batch = c.opset() < 9;
  const Tensors all = c.Rest(has_batch);
  const int64_t count = c.Int("num_scan_inputs");
  Require(count > 0 && count <= std::ssize(all) && body.output_count >= all.size() - count,
          "its inputs do not suit its body");
  const size_t carried = all.size() - count, stacked = body.output_count - carried;
  const auto list = [&](std::string_view name, size_t length) {
    const Dims numbers = c.Ints(name, Dims(length, 0));
    Require(numbers.size() == length, "the attribute {} must have {} numbers", name, length);
    return numbers;
  };
  const Dims in_axes = list("scan_input_axes", count), out_axes = list("scan_output_axes", stacked);
  const Dims in_turns = list(has_batch ? "directions" : "scan_input_directions", count),
             out_turns = list("scan_output_directions", stacked);
  const auto turned = [](Tensor x, int64_t turns) { return turns != 0 ? Reverse(x, {0}) : x; };
  const auto scan = [&](const Tensors& given) {
    Tensors inputs;
    for (int64_t i = 0; i < count; ++i)
      inputs.push_back(turned(MoveAxis(given[carried + i], in_axes[i], 0), in_turns[i]));
    Tensors results = ScanAlong(c, body, {given.begin(), given.end() - count}, inputs);
    for (size_t i = 0; i < stacked; ++i)
      results[carried + i] = MoveAxis(turned(results[carried + i], out_turns[i]), 0, out_axes[i]);
    return results;
  };
  if (!has_batch) return scan(all);
  return ForEach(c.editor(), all[0].size(0), {}, body.output_count,
                 [&](Tensor item, const Tensors&) {
                   Tensors own;
                   for (const Tensor& x : all) own.push_back(Pick(x, 0, item));
                   return scan(own);
                 });
}

constexpr OpRow kOps[] = {
    {"If", If},
    {"Loop", Loop},
    {"OptionalGetElement", +[](Call& c) { return c[0]; }},
    {"OptionalHasElement",
     +[](Call& c) { return Tensor(&c.editor(), DType::kBool, c.Optional(0).has_value()); }},
    {"Scan", ScanOp},
};

}  // namespace

OpRows ControlOps() { return kOps; }

}  // namespace jitc::onnx

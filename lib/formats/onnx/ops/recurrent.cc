// RNN, GRU and LSTM. The inputs' part of every gate is one product, before the loop over time.
#include <functional>

#include "formats/onnx/ops/activations.h"
#include "formats/onnx/ops/prelude.h"
#include "formats/onnx/ops/quantization.h"

namespace jitc::onnx {
namespace {

// One direction's parameters.
struct Cell {
  Tensor Gate(Tensor all, int64_t gate, int64_t count = 1) const {
    return Slice(all, -1, hidden * gate, hidden * count);
  }

  Tensor hidden;  // The size of the state.
  Tensor recurrence, bias;
  std::optional<Tensor> peepholes;
  std::vector<std::function<Tensor(Tensor)>> activations;
};

// Gives the next state, whose first part is the output, from the inputs' part of the gates.
using Step = std::function<Tensors(const Cell&, Tensor from_input, const Tensors& state)>;

struct Network {
  Tensor weights, recurrence;  // Both are [direction, input, gate * hidden].
  Names activations;           // The defaults.
  int state_count = 1;
  Step step;
};

// Those of all directions. Each takes the next alpha and beta, if it has such.
std::vector<std::function<Tensor(Tensor)>> Activations(Call& c, const Names& defaults,
                                                       int64_t directions) {
  Names names = c.Texts("activations");
  const bool is_given = !names.empty();
  for (int64_t d = 0; d < directions && !is_given; ++d)
    names.insert(names.end(), defaults.begin(), defaults.end());
  Require(names.size() >= defaults.size() * directions, "each direction needs {} activations",
          defaults.size());
  std::vector<double> alphas = c.Floats("activation_alpha"), betas = c.Floats("activation_beta");
  const auto next = [](std::vector<double>& given, std::optional<double> otherwise) {
    if (!otherwise || given.empty()) return otherwise.value_or(0);
    const double first = given.front();
    given.erase(given.begin());
    return first;
  };
  const double limit = c.Float("clip", kInfinity);
  std::vector<std::function<Tensor(Tensor)>> functions;
  for (const std::string_view name : names) {
    const Activation& activation = ActivationNamed(name);
    // An LSTM's third is of its cell, which is not clipped.
    const bool clips = limit != kInfinity && functions.size() % defaults.size() != 2;
    functions.emplace_back(
        [=, alpha = next(alphas, activation.alpha), beta = next(betas, activation.beta)](Tensor x) {
          return activation.function(clips ? Clamp(x, -limit, limit) : x, alpha, beta);
        });
  }
  return functions;
}

Tensors Run(Call& c, const Network& network) {
  Editor& e = c.editor();
  const bool is_batch_first = c.Flag("layout");
  const auto time_first = [&](Tensor x) { return is_batch_first ? MoveAxis(x, 0, 1) : x; };
  const std::string_view direction = c.Choice("direction", {"forward", "reverse", "bidirectional"});
  const int64_t directions = direction == "bidirectional" ? 2 : 1;
  const auto activations = Activations(c, network.activations, directions);
  c.Ignore({"hidden_size"});
  const Tensor x = time_first(OfRank(c[0], 3, "X"));
  const Tensor length = x.size(0), width = network.recurrence.size(2);
  const std::optional<Tensor> lengths = c.Optional(4);

  std::vector<Tensors> outputs(1 + network.state_count);
  for (int64_t d = 0; d < directions; ++d) {
    const Tensor biases = c.Optional(3) ? Pick(c[3], 0, d) : Full(e, x.dtype(), {2 * width}, 0);
    const auto own = activations.begin() + d * std::ssize(network.activations);
    const Cell cell = {.hidden = network.recurrence.size(1),
                       .recurrence = Pick(network.recurrence, 0, d),
                       .bias = Slice(biases, 0, width, width),
                       .peepholes = network.state_count == 2 && c.Optional(7)
                                        ? std::optional(Pick(c[7], 0, d))
                                        : std::nullopt,
                       .activations = {own, own + std::ssize(network.activations)}};
    const Tensor from_inputs = Matmul(x, Pick(network.weights, 0, d)) + Slice(biases, 0, 0, width);
    Tensors state;
    for (int i = 0; i < network.state_count; ++i) {
      state.push_back(Full(e, x.dtype(), {x.size(1), cell.hidden},
                           c.Optional(5 + i) ? Pick(time_first(c[5 + i]), 0, d) : 0));
    }
    const bool is_reversed = d == 1 || direction == "reverse";
    const Tensors last = ForEach(e, length, state, 1, [&](Tensor i, const Tensors& now) {
      const Tensor time = is_reversed ? length - 1 - i : i;
      Tensors next = network.step(cell, Pick(from_inputs, 0, time), now);
      const Tensor is_live = lengths ? time < Unsqueeze(Convert(*lengths, DType::kI64), 1)
                                     : Tensor(&e, DType::kBool, 1);
      next.push_back(next[0]);
      for (size_t part = 0; part < next.size() && lengths; ++part)
        next[part] = Select(is_live, next[part], part < now.size() ? now[part] : 0);
      return next;
    });
    outputs[0].push_back(is_reversed ? Reverse(last.back(), {0}) : last.back());
    for (int i = 0; i < network.state_count; ++i) outputs[1 + i].push_back(last[i]);
  }
  Tensors results = {is_batch_first ? MoveAxis(Stack(outputs[0], 1), 2, 0) : Stack(outputs[0], 1)};
  for (int i = 1; i <= network.state_count; ++i)
    results.push_back(Stack(outputs[i], is_batch_first));
  return results;
}

Tensor Turned(Tensor weights) { return Transpose(OfRank(weights, 3, "the weights"), {0, 2, 1}); }

Tensors Rnn(Call& c) {
  const auto step = [](const Cell& cell, Tensor from_input, const Tensors& state) {
    return Tensors{cell.activations[0](from_input + Matmul(state[0], cell.recurrence) + cell.bias)};
  };
  return Run(c, {Turned(c[1]), Turned(c[2]), {"Tanh"}, 1, step});
}

Tensors Gru(Call& c) {
  const auto step = [resets_last = c.Flag("linear_before_reset")](
                        const Cell& cell, Tensor from_input, const Tensors& state) {
    const auto recurrent = [&](Tensor h, int64_t gate, int64_t count) {
      return Matmul(h, cell.Gate(cell.recurrence, gate, count)) + cell.Gate(cell.bias, gate, count);
    };
    const Tensor gates =
        cell.activations[0](cell.Gate(from_input, 0, 2) + recurrent(state[0], 0, 2));
    const Tensor update = cell.Gate(gates, 0), reset = cell.Gate(gates, 1);
    const Tensor fresh = cell.activations[1](
        cell.Gate(from_input, 2) +
        (resets_last ? reset * recurrent(state[0], 2, 1) : recurrent(reset * state[0], 2, 1)));
    return Tensors{(1 - update) * fresh + update * state[0]};
  };
  return Run(c, {Turned(c[1]), Turned(c[2]), {"Sigmoid", "Tanh"}, 1, step});
}

Tensors LstmWith(Call& c, Tensor weights, Tensor recurrence) {
  const auto step = [is_coupled = c.Flag("input_forget")](const Cell& cell, Tensor from_input,
                                                          const Tensors& state) {
    enum : uint8_t { kInput, kOutput, kForget, kFresh };
    const Tensor all = from_input + Matmul(state[0], cell.recurrence) + cell.bias;
    const auto gate = [&](int64_t which, Tensor memory) {
      const Tensor sum = cell.Gate(all, which);
      return cell.activations[0](cell.peepholes ? sum + cell.Gate(*cell.peepholes, which) * memory
                                                : sum);
    };
    const Tensor input = gate(kInput, state[1]);
    const Tensor memory = (is_coupled ? 1 - input : gate(kForget, state[1])) * state[1] +
                          input * cell.activations[1](cell.Gate(all, kFresh));
    return Tensors{gate(kOutput, memory) * cell.activations[2](memory), memory};
  };
  return Run(c, {weights, recurrence, {"Sigmoid", "Tanh", "Tanh"}, 2, step});
}

// Only the weights stay quantised, so this is more exact than it has to be.
Tensors DynamicQuantizeLstm(Call& c) {
  const auto dequantized = [&](size_t codes, size_t scale) {
    const auto spread = [](Tensor parameter) {
      return Unsqueeze(Merge(parameter, 1, parameter.rank() - 1), 1);
    };
    return Convert(Centred(OfRank(c[codes], 3, "the weights"), spread(c[scale + 1])), DType::kF32) *
           spread(c[scale]);
  };
  return LstmWith(c, dequantized(1, 8), dequantized(2, 10));
}

constexpr OpRow kOps[] = {
    {"GRU", Gru, kWide},
    {"LSTM", +[](Call& c) { return LstmWith(c, Turned(c[1]), Turned(c[2])); }, kWide},
    {"RNN", Rnn, kWide},
    {"com.microsoft.DynamicQuantizeLSTM", DynamicQuantizeLstm},
};

}  // namespace

OpRows RecurrentOps() { return kOps; }

}  // namespace jitc::onnx

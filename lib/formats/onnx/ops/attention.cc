// Attention in its several forms, and rotary positions.
#include "formats/onnx/ops/prelude.h"

namespace jitc::onnx {
namespace {

// [batch, time, head * width] as [batch, time, head, width].
Tensor WithHeads(Tensor x, int64_t heads) {
  Require(heads > 0, "the number of heads must be given");
  return Regroup(OfRank(x, 3, "an input"), 2, 1, {heads, x.size(2) / heads});
}

// [batch, head, time, width], which it may be already.
Tensor HeadsFirst(Tensor x, int64_t heads) {
  return x.rank() == 4 ? x : MoveAxis(WithHeads(x, heads), 2, 1);
}

// Neighbouring heads of `x` share one of `shared`. Both have their heads first.
Tensor GroupedProduct(Tensor x, Tensor shared) {
  const Tensor groups = shared.size(1);
  if (groups.IsSame(x.size(1))) return Matmul(x, shared);
  return Merge(
      Einsum("bgrmk,bgkn->bgrmn", {Regroup(x, 1, 1, {groups, x.size(1) / Max(groups, 1)}), shared}),
      1, 2);
}

Tensor Scores(Call& c, Tensor query, Tensor key) {
  const Tensor scale =
      c.Has("scale") ? c.Float("scale") : Rsqrt(Convert(query.size(3), query.dtype()));
  return GroupedProduct(query, MoveAxis(key, 3, 2)) * scale;
}

// Adds the mask to the scores, and makes those of keys that are not seen -inf.
Tensor Masked(Call& c, Tensor scores) {
  Editor& e = c.editor();
  const Tensor keys = Iota(e, {scores.size(3)});
  const auto hide_unless = [&](Tensor is_seen) { scores = Select(is_seen, scores, -kInfinity); };
  if (const std::optional<Tensor> mask = c.Optional(3)) {
    const bool is_bool = mask->dtype() == DType::kBool;
    const Tensor whole =
        mask->size(-1).Is(1) && c.opset() < 24
            ? *mask
            : PadAlong(*mask, -1, 0, scores.size(3) - mask->size(-1), is_bool ? 0 : -kInfinity);
    if (!is_bool) scores = scores + Convert(whole, scores.dtype());
    hide_unless(is_bool ? whole : Convert(whole, scores.dtype()) != -kInfinity);
  }
  Tensor offset = c.Optional(4) ? c[4].size(2) : 0;
  if (const std::optional<Tensor> lengths = c.Optional(6)) {
    hide_unless(keys < Along(*lengths, 0, 4));
    if (!c.Optional(4)) offset = Along(*lengths, 0, 4) - scores.size(2);
  }
  const Tensor ahead = keys - (Iota(e, {scores.size(2), 1}) + offset);
  if (c.Flag("is_causal")) hide_unless(ahead <= 0);
  if (const int64_t left = c.Int("left_window_size", -1); left >= 0) hide_unless(ahead >= -left);
  if (const int64_t right = c.Int("right_window_size", -1); right >= 0) hide_unless(ahead <= right);
  return scores;
}

Tensors Attention(Call& c) {
  c.Ignore({"softmax_precision"});
  const Tensor query = HeadsFirst(c[0], c.Int("q_num_heads", 0));
  const auto with_past = [&](size_t input) {
    const Tensor fresh = HeadsFirst(c[input], c.Int("kv_num_heads", 0));
    return c.Optional(input + 3) ? Concatenate({c[input + 3], fresh}, 2) : fresh;
  };
  const Tensor key = with_past(1), value = with_past(2);
  const double cap = c.Float("softcap", 0);
  Tensors stages = {Scores(c, Widened(query), Widened(key))};
  stages.push_back(cap != 0 ? cap * Tanh(stages[0] / cap) : stages[0]);
  stages.push_back(Masked(c, stages[1]));
  // A query that sees no key gets zeros. The mask alone tells, so the scores need not be kept.
  const Tensor mask =
      Masked(c, Full(c.editor(), stages[0].dtype(), {1, 1, query.size(2), key.size(2)}, 0));
  const Tensor is_blind = Reduce(Op::kMaximum, mask, {3}, true) == -kInfinity;
  const Tensor weights = Softmax(stages[2], {3});
  stages.push_back(Select(is_blind, 0, weights));
  const Tensor y = Convert(
      Select(is_blind, 0, GroupedProduct(weights, Convert(value, weights.dtype()))), query.dtype());
  return {c[0].rank() == 4 ? y : Merge(MoveAxis(y, 1, 2), 2, 2), key, value,
          Convert(stages[NormalizedAxis(c.Int("qk_matmul_output_mode", 0), 4)], query.dtype())};
}

Tensor FlexAttention(Call& c) {
  const DType precision = c.Type("softmax_precision", c[0].dtype());
  const auto modified = [&](std::string_view name, Tensor x) {
    if (!c.Has(name)) return x;
    const Tensors outputs = c.Graph(name).run({Convert(x, precision)});
    Require(outputs.size() == 1, "the graph {} must have one output", name);
    return Convert(outputs[0], x.dtype());
  };
  const Tensor scores =
      modified("score_mod", Scores(c, OfRank(c[0], 4, "Q"), OfRank(c[1], 4, "K")));
  return GroupedProduct(modified("prob_mod", Softmax(scores, {3})), c[2]);
}

Tensors LinearAttention(Call& c) {
  c.Ignore({"chunk_size"});
  const std::string_view rule =
      c.Choice("update_rule", {"gated_delta", "linear", "gated", "delta"});
  const int64_t query_heads = c.Int("q_num_heads"), key_heads = c.Int("kv_num_heads");
  const int64_t heads = c.Int("v_num_heads", 0) != 0 ? c.Int("v_num_heads") : key_heads;
  const auto input = [&](size_t i, int64_t count) {
    return WithHeads(Convert(c[i], DType::kF32), count);
  };
  const Tensor value = input(2, heads);
  const Tensor key = Repeat(input(1, key_heads), 2, heads / std::max<int64_t>(key_heads, 1));
  const Tensor query = Repeat(input(0, query_heads), 2,
                              std::max<int64_t>(heads / std::max<int64_t>(query_heads, 1), 1));
  const Tensor scale =
      c.Float("scale", 0) != 0 ? c.Float("scale") : Rsqrt(Convert(key.size(3), DType::kF32));
  const std::optional<Tensor> past = c.Optional(3);
  const Tensor start =
      Full(c.editor(), DType::kF32, {key.size(0), heads, key.size(3), value.size(3)},
           past ? Convert(*past, DType::kF32) : 0);
  const auto step = [&](Tensor time, const Tensors& now) {
    const auto at = [&](Tensor x) {
      return Unsqueeze(Pick(x, 1, time), 2);
    };  // One row for each head.
    Tensor state = now[0], update = at(value);
    if (rule.starts_with("gated")) state = state * MoveAxis(Exp(at(input(4, heads))), 3, 2);
    if (rule.ends_with("delta"))
      update = Unsqueeze(at(Convert(c[5], DType::kF32)), 3) * (update - Matmul(at(key), state));
    state = state + MoveAxis(at(key), 3, 2) * update;
    return Tensors{state, Merge(GroupedProduct(at(query), state) * scale, 1, 3), state};
  };
  const Tensors last = ForEach(c.editor(), key.size(1), {start}, 2, step);
  const DType kept = past.value_or(c[0]).dtype();
  return {Convert(MoveAxis(last[1], 0, 1), c[0].dtype()), Convert(last[0], kept),
          Convert(MoveAxis(last[2], 0, 1), kept)};
}

Tensor RotaryEmbedding(Call& c) {
  const int64_t heads = c.Int("num_heads", 0), stated = c.IntsFrom("rotary_embedding_dim", 1, 0)[0];
  const Tensor x = c[0].rank() == 4 ? c[0] : WithHeads(c[0], heads);
  const auto table = [&](size_t i) {
    const Tensor rows = c.Optional(3) ? Index(c[i], 0, {CheckedIndices(c[3], c[i].size(0))}) : c[i];
    return Unsqueeze(OfRank(rows, 3, "a table's rows"), c[0].rank() == 4 ? 1 : 2);
  };
  const Tensor cos = table(1), sin = table(2);
  const Tensor width = stated != 0 ? stated : x.size(3);
  const int pair = c.Flag("interleaved") ? 4 : 3;
  const Tensor pairs =
      Regroup(Slice(x, 3, 0, width), 3, 1, pair == 4 ? Shape{width / 2, 2} : Shape{2, width / 2});
  const Tensor real = Pick(pairs, pair, 0), imaginary = Pick(pairs, pair, 1);
  const Tensor turned =
      Merge(Stack({cos * real - sin * imaginary, sin * real + cos * imaginary}, pair), 3, 2);
  return Reshape(Concatenate({turned, Slice(x, 3, width, x.size(3) - width)}, 3), c[0].shape());
}

constexpr OpRow kOps[] = {
    {"Attention", Attention},
    {"LinearAttention", LinearAttention},
    {"RotaryEmbedding", RotaryEmbedding, kWide},
    {"ai.onnx.preview.FlexAttention", FlexAttention, kWide},
};

}  // namespace

OpRows AttentionOps() { return kOps; }

}  // namespace jitc::onnx

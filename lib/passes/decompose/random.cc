// The counter-based generators of Salmon et al., "Parallel random numbers: as easy as 1, 2, 3".
// States, counters and the order of the output words follow XLA, so that streams are the same.
#include <algorithm>

#include "llvm/Support/MathExtras.h"

#include "graph/three_fry.h"
#include "passes/decompose/rules.h"

namespace jitc::decompose {
namespace {

// Philox-4x32 with 10 rounds, on a counter of 128 bits.
Terms Philox(Term key, Term counter_low, Term counter_high) {
  Terms x = {Low(counter_low), High(counter_low), Low(counter_high), High(counter_high)};
  const Dims& shape = counter_low.dims();
  for (uint32_t round = 0; round < 10; ++round) {
    const Term first_key = Broadcast(Low(key) + round * 0x9E3779B9U, shape);
    const Term second_key = Broadcast(High(key) + round * 0xBB67AE85U, shape);
    const Term p = Convert(x[0], DType::kU64) * 0xD2511F53U;
    const Term q = Convert(x[2], DType::kU64) * 0xCD9E8D57U;
    x = {High(q) ^ x[1] ^ first_key, Low(q), High(p) ^ x[3] ^ second_key, Low(p)};
  }
  return x;
}

// Words of 32 bits, or of 64 for an output that wide, and the state's new counter.
struct Draw {
  Term words;
  Terms counter;
};

Term Counters(Term first, const Dims& shape) {
  return Broadcast(first, shape) + LinearIndex(first.builder(), {DType::kU64, shape});
}

// The two words of a block are neighbours along the first even axis, or else the longest.
int PairedAxis(const Dims& shape) {
  const auto even = std::ranges::find_if(shape, [](int64_t size) { return size % 2 == 0; });
  return (even != shape.end() ? even : std::ranges::max_element(shape)) - shape.begin();
}

Draw DrawThreeFry(Term state, const TensorType& type) {
  const Term key = Take(state, 0, 0);
  const Term counter = Take(state, 0, 1);
  if (SizeOf(type.dtype) == 8) {
    const Terms block = ThreeFry(key, Counters(counter, type.dims));
    return {Join(block[0], block[1]), {counter + type.element_count()}};
  }
  Dims shape = type.rank() == 0 ? Dims{1} : type.dims;
  const int axis = PairedAxis(shape);
  const int64_t size = shape[axis];
  shape[axis] = (size + 1) / 2;
  const int64_t blocks = Product(shape);
  const Term pairs = Stack(ThreeFry(key, Counters(counter, shape)), axis + 1);
  shape[axis] *= 2;
  return {Slice(Reshape(pairs, shape), axis, 0, size), {counter + blocks}};
}

// In a state of two words the key doubles as the counter's high half.
Draw DrawPhilox(Term state, const TensorType& type, bool has_high_half) {
  const Term key = Take(state, 0, 0);
  const Term low = Take(state, 0, 1);
  const Term high = has_high_half ? Take(state, 0, 2) : key;
  const auto carry_into_high = [&](Term advanced) {
    const Term wrapped = advanced < Broadcast(low, advanced.dims());
    return Broadcast(high, advanced.dims()) + Convert(wrapped, DType::kU64);
  };
  const int per_block = SizeOf(type.dtype) == 8 ? 2 : 4;
  const int64_t blocks = llvm::divideCeilSigned(type.element_count(), per_block);
  const Term counters = Counters(low, {blocks});
  Terms block = Philox(key, counters, carry_into_high(counters));
  if (per_block == 2) block = {Join(block[0], block[1]), Join(block[2], block[3])};

  const Term words = Reshape(Stack(block, 1), {blocks * per_block});
  Draw draw = {Slice(words, 0, 0, type.element_count()), {low + blocks}};
  if (has_high_half) draw.counter.push_back(carry_into_high(draw.counter[0]));
  return draw;
}

}  // namespace

Values RngBitGenerator(const Node& node, Term state) {
  const TensorType& type = node.types[1];
  const bool has_third_word = node.types[0].dims[0] == 3;
  Draw draw = node.attrs.Enum<RngAlgorithm>(Attr::kAlgorithm) == RngAlgorithm::kThreeFry
                  ? DrawThreeFry(state, type)
                  : DrawPhilox(state, type, has_third_word);
  Terms new_state = {Take(state, 0, 0)};
  new_state.insert(new_state.end(), draw.counter.begin(), draw.counter.end());
  if (has_third_word && new_state.size() == 2) new_state.push_back(Take(state, 0, 2));
  const Term bits = Convert(draw.words, IntegerType(SizeOf(type.dtype), /*is_signed=*/false));
  return {Stack(new_state, 0), Bitcast(Reshape(bits, type.dims), type.dtype)};
}

}  // namespace jitc::decompose

/// The ops of random.h.
#ifndef JITC_CPP_RANDOM_HPP_
#define JITC_CPP_RANDOM_HPP_

#include "jitc/cpp/ops.hpp"
#include "jitc/cpp/size_ops.hpp"

namespace jitc {
inline namespace cpp {

namespace detail {

/// Calls the C function of a sampler, whose last parameters are its sizes.
template <typename Add, typename... Rest>
Value Sample(Add add, Value key, List<Size> sizes, const Rest&... rest) {
  return Apply(add, key, rest..., Handles(key.graph, sizes).data(), sizes.size());
}

}  // namespace detail

inline Value RandomKey(Value seed) { return detail::Apply(jitc_op_random_key, seed); }
inline Value RandomSplit(Value key, int64_t count = 2) {
  return detail::Apply(jitc_op_random_split, key, count);
}
inline Value RandomFoldIn(Value key, const Size& number) {
  return detail::Apply(jitc_op_random_fold_in, key, number.In(key.graph));
}

inline Value RandomUniform(Value key, jitc_dtype dtype, List<Size> sizes = {}) {
  return detail::Sample(jitc_op_random_uniform, key, sizes, dtype);
}
inline Value RandomNormal(Value key, jitc_dtype dtype, List<Size> sizes = {}) {
  return detail::Sample(jitc_op_random_normal, key, sizes, dtype);
}
inline Value RandomInteger(Value key, Value low, Value high, List<Size> sizes = {}) {
  return detail::Sample(jitc_op_random_integer, key, sizes, low, high);
}
inline Value RandomBernoulli(Value key, Value probability, List<Size> sizes = {}) {
  return detail::Sample(jitc_op_random_bernoulli, key, sizes, probability);
}
inline Value RandomCategorical(Value key, Value logits, int64_t axis = -1) {
  return detail::Apply(jitc_op_random_categorical, key, logits, axis);
}
inline Value RandomPermutation(Value key, const Size& length) {
  return detail::Apply(jitc_op_random_permutation, key, length.In(key.graph));
}

}  // namespace cpp
}  // namespace jitc

#endif  // JITC_CPP_RANDOM_HPP_

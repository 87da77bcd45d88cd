// Samplers, as include/jitc/random.h describes them. The rules of size_ops.h hold for them.
//
// An element depends only on the key and on its position in row-major order. Users rely on the
// bits, so those must never change.
#pragma once

#include <cstdint>

#include "graph/builder.h"

namespace jitc {

Value RandomKey(Builder& b, Value seed);
// Key i is that of RandomFoldIn for the number i.
Value RandomSplit(Builder& b, Value key, int64_t count);
Value RandomFoldIn(Builder& b, Value key, Value number);

Value RandomUniform(Builder& b, Value key, DType dtype, ValueSpan sizes);
Value RandomNormal(Builder& b, Value key, DType dtype, ValueSpan sizes);
// Where the range is empty, the result is `low`.
Value RandomInteger(Builder& b, Value key, Value low, Value high, ValueSpan sizes);
Value RandomBernoulli(Builder& b, Value key, Value probability, ValueSpan sizes);
Value RandomCategorical(Builder& b, Value key, Value logits, int64_t axis);
Value RandomPermutation(Builder& b, Value key, Value length);

}  // namespace jitc

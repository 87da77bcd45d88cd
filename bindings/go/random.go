package jitc

// Key is a source of random numbers. One key always gives the same bits, on every device, so use
// each once, and Split it to get more. A loop's body needs FoldIn to get new numbers each step.
type Key struct {
	// Value is a u64 scalar, which can be a parameter, a result or part of a loop's state.
	Value Value
}

// NewKey is the key for an integer scalar. Seeds that are close give unrelated keys.
func NewKey(seed Value) Key { return Key{seed.RandomKey()} }

// Split makes count new keys.
func (k Key) Split(count int) []Key {
	keys := make([]Key, count)
	for i := range keys {
		keys[i] = k.FoldIn(k.Value.builder().ScalarInt(I64, int64(i)))
	}
	return keys
}

// FoldIn makes a new key for each value of an integer scalar: the one that Split has at that index.
func (k Key) FoldIn(number Value) Key { return Key{k.Value.RandomFoldIn(number)} }

// Uniform draws floats from 0 up to, and without, 1. For sizes that the graph computes, this and
// the other samplers have forms such as Value.RandomUniform.
func (k Key) Uniform(dtype DType, dims ...int64) Value {
	return k.Value.RandomUniform(dtype, k.sizes(dims...))
}

// Normal draws floats with a mean of 0 and a variance of 1.
func (k Key) Normal(dtype DType, dims ...int64) Value {
	return k.Value.RandomNormal(dtype, k.sizes(dims...))
}

// Integer draws i64 numbers from low up to, and without, high.
func (k Key) Integer(low, high int64, dims ...int64) Value {
	ends := k.sizes(low, high)
	return k.Value.RandomInteger(ends[0], ends[1], k.sizes(dims...))
}

// Bernoulli draws bools that are true with the given probability.
func (k Key) Bernoulli(probability float64, dims ...int64) Value {
	return k.Value.RandomBernoulli(k.Value.builder().Scalar(F64, probability), k.sizes(dims...))
}

// Categorical draws an i32 index along axis for each row of logits, with the odds of their softmax.
func (k Key) Categorical(logits Value, axis int64) Value {
	return k.Value.RandomCategorical(logits, axis)
}

// Permutation draws the i32 numbers below length, in a random order.
func (k Key) Permutation(length int64) Value { return k.Value.RandomPermutation(k.sizes(length)[0]) }

func (k Key) sizes(dims ...int64) []Value {
	sizes := make([]Value, len(dims))
	for i, size := range dims {
		sizes[i] = k.Value.builder().ScalarInt(I64, size)
	}
	return sizes
}

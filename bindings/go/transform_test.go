package jitc_test

import (
	"math"
	"runtime"
	"slices"
	"testing"

	"jitc"
)

type values = []jitc.Value

func scalarFunction(body func(b *jitc.Builder, x jitc.Value) values) (*jitc.Graph, error) {
	b := jitc.NewBuilder("")
	return b.Finish(body(b, b.Parameter("x", jitc.TypeOf[float32]()))...)
}

// expectResults compares the elements of all results, which are f32.
func expectResults(t *testing.T, graph *jitc.Graph, inputs []jitc.Array, want ...float32) {
	t.Helper()
	var got []float32
	for _, result := range must(must(cpu.NewFunction(graph)).Run(inputs...)) {
		got = append(got, must(jitc.Elements[float32](result))...)
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func scalars(numbers ...float32) (arrays []jitc.Array) {
	for _, number := range numbers {
		arrays = append(arrays, jitc.NewScalar(number))
	}
	return arrays
}

func expectSlope(t *testing.T, x, value, slope float32, body func(b *jitc.Builder, x jitc.Value) values) {
	t.Helper()
	expectResults(t, must(must(scalarFunction(body)).ValueAndGrad(0)), scalars(x), value, slope)
}

func TestTransformationsCompose(t *testing.T) {
	cube := must(scalarFunction(func(_ *jitc.Builder, x jitc.Value) values { return values{x.Square().Multiply(x)} }))
	expectResults(t, must(cube.VJP()), scalars(2, 0.5), 6)
	expectResults(t, must(cube.JVP()), scalars(2, 0.5), 8, 6)
	slopes := must(must(cube.VJP()).Vmap(jitc.Unknown, 0, jitc.NotMapped))
	expectResults(t, slopes, append([]jitc.Array{floats(1, 2, 3)}, scalars(1)...), 3, 12, 27)
	cube.Close()
	_, err := cube.VJP()
	expectError(t, err, "closed")
}

func TestLoopsAndBranchesUseOuterValues(t *testing.T) {
	graph := must(scalarFunction(func(b *jitc.Builder, x jitc.Value) values {
		return b.WhileLoop(values{x, x.ScalarLike(0)},
			func(s values) jitc.Value { return s[1].Compare(jitc.LT, x) },
			func(s values) values {
				term := b.Switch(s[1].Convert(jitc.I32), func() values { return values{x} }, func() values { return values{x.Add(x)} })
				return values{s[0].Add(term[0]), s[1].Add(x.ScalarLike(1))}
			})
	}))
	expectResults(t, graph, scalars(3), 18, 3)
}

func TestGradientsPassThroughClosures(t *testing.T) {
	expectSlope(t, 2, 16, 32, func(b *jitc.Builder, x jitc.Value) values {
		return b.ForLoop(b.ScalarInt(jitc.I32, 3), values{x}, func(_ jitc.Value, y values) values {
			return b.Recomputed(func() values { return values{y[0].Multiply(x)} })
		})
	})
	expectSlope(t, 3, 27, 27, func(b *jitc.Builder, x jitc.Value) values {
		return b.BoundedLoop(4, values{x},
			func(y values) jitc.Value { return y[0].Compare(jitc.LT, x.ScalarLike(20)) },
			func(y values) values { return values{x.Multiply(y[0])} })
	})
	// The root is taken within its branch, so it adds no NaN.
	expectSlope(t, -4, 4, -1, func(b *jitc.Builder, x jitc.Value) values {
		return b.IfElse(x.Compare(jitc.GT, x.ScalarLike(0)),
			func() values { return values{x.Sqrt()} }, func() values { return values{x.Negate()} })
	})
}

func TestRulesReplaceDerivatives(t *testing.T) {
	floor := func(x values) values { return values{x[0].Floor()} }
	expectSlope(t, 2.5, 2, 2.5, func(b *jitc.Builder, x jitc.Value) values {
		return b.CustomVJP(values{x}, floor, func(x, dy values) values { return values{x[0].Multiply(dy[0])} })
	})
	expectSlope(t, 2.5, 2, 1, func(b *jitc.Builder, x jitc.Value) values {
		return b.CustomJVP(values{x}, floor, func(x, dx values) (values, values) { return floor(x), dx })
	})
}

func TestAClosureKeepsItsErrorsAndItsValues(t *testing.T) {
	fails := func(part string, body func(b *jitc.Builder, x jitc.Value) jitc.Value) {
		t.Helper()
		_, err := scalarFunction(func(b *jitc.Builder, x jitc.Value) values {
			var inner jitc.Value
			result := b.Recomputed(func() values { inner = body(b, x); return values{inner} })[0]
			runtime.GC()
			return values{result.Add(inner)}
		})
		expectError(t, err, part)
	}
	fails("reshape", func(_ *jitc.Builder, x jitc.Value) jitc.Value { return x.Reshape([]int64{3}) })
	fails("another graph", func(_ *jitc.Builder, x jitc.Value) jitc.Value { return x.Exp() })
	fails("null", func(b *jitc.Builder, x jitc.Value) jitc.Value { b.Close(); return x })
	fails("null", func(b *jitc.Builder, x jitc.Value) jitc.Value {
		_, err := b.Finish(x)
		expectError(t, err, "within")
		return x
	})
}

func TestSamplersGiveTheLibrarysBits(t *testing.T) {
	graph := build(func(b *jitc.Builder, _ values) values {
		key := jitc.NewKey(b.ScalarInt(jitc.I32, 42))
		parts := values{
			key.Uniform(jitc.F32), key.Value.RandomNormal(jitc.F32, key.Normal(jitc.F32, 2).Sizes()).Sign(), key.Integer(10, 1000, 2),
			key.Bernoulli(0.5, 2), key.Categorical(b.Constant(jitc.NewArray(make([]float32, 9))), 0),
			key.Permutation(5), key.Split(2)[1].Value.Compare(jitc.EQ, key.Value.RandomSplit(2)),
		}
		for i, part := range parts {
			parts[i] = part.Convert(jitc.F32)
		}
		return parts
	})
	expectResults(t, graph, nil, math.Float32frombits(0x3f77f9f4), -1, 1, 968, 130, 0, 1, 4, 3, 1, 2, 0, 4, 0, 1)
}

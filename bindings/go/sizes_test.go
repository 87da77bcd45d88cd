package jitc_test

import (
	"slices"
	"testing"

	"jitc"
)

func positives() *jitc.Graph {
	return build(func(b *jitc.Builder, x []jitc.Value) []jitc.Value {
		return []jitc.Value{x[0].Compress(x[0].Compare(jitc.GT, b.Scalar(jitc.F32, 0)), 0)}
	}, anyVector)
}

func expectDims(t *testing.T, got jitc.Type, want ...int64) {
	t.Helper()
	if !slices.Equal(got.Dims, want) {
		t.Errorf("got the dimensions %v, want %v", got.Dims, want)
	}
}

func TestSizeOpsComputeTheirShapes(t *testing.T) {
	graph := build(func(b *jitc.Builder, parameters []jitc.Value) []jitc.Value {
		x, open := parameters[0], jitc.Value{}
		n, two := x.GetDimensionSize(0), b.ScalarInt(jitc.I32, 2)
		return []jitc.Value{
			n.Add(two).Arange(jitc.I32), x.BroadcastTo([]jitc.Value{two, n}), x.ReshapeTo([]jitc.Value{n.Divide(two), two}),
			x.SliceRange(0, two.Negate(), open, 1), x.SliceRange(0, open, open, -1), x.Nonzero(jitc.I32), x.Unique(),
		}
	}, jitc.TypeOf[int32](jitc.Unknown))
	results := must(must(cpu.NewFunction(graph)).Run(jitc.NewArray([]int32{3, 0, 3, 1})))
	for i, want := range [][]int32{{0, 1, 2, 3, 4, 5}, {3, 0, 3, 1, 3, 0, 3, 1}, {3, 0, 3, 1}, {3, 1}, {1, 3, 0, 3}, {0, 2, 3}, {0, 1, 3}} {
		expect(t, results[i], want...)
	}
	expectDims(t, results[1].Type, 2, 4)
	expectDims(t, results[2].Type, 2, 2)
}

func TestResultsComeWithTheSizesThatDataDecide(t *testing.T) {
	onEachDevice(t, func(t *testing.T, device *jitc.Device) {
		f, x := must(device.NewFunction(positives())), upload(t, device, floats(1, -2, 3, -4, 5))
		expectDims(t, must(f.Results(x))[0], jitc.Unknown)
		expectDims(t, must(f.ResultBounds(x))[0], 5)
		y := upload(t, device, floats(0, 0, 0, 0, 0))
		expectError(t, f.Launch(nil, arrays(y), x), "depends on data")
		expectDims(t, must(f.LaunchViews(nil, views(y.View()), x.View()))[0], 3)

		device.Close() // A function can still allocate on it.
		result := must(f.Run(x))[0]
		expectDims(t, result.Type, 3)
		expectFloats(t, result, 1, 3, 5)
		expectFloats(t, must(f.RunViews(nil, y.Strided(2, list(3), list(-1))))[0], 5, 3, 1)
		expectFloats(t, must(f.RunViews(nil, x.Strided(1, list(2), list(2))))[0])
	})
}

func TestNewBuffersAreAlignedAsPromised(t *testing.T) {
	gpu := must(host.OpenDevice("cuda"))
	twice := must(gpu.NewFunction(doubling(anyVector), jitc.WithResultAlignment(0, 4096)))
	stream := must(gpu.NewStream())
	state, x := must(gpu.NewLaunchState(stream)), upload(t, gpu, floats(1, 2, 3))
	for range 3 {
		result := must(twice.RunViews(state, x.View()))[0]
		if uintptr(result.Pointer())%4096 != 0 {
			t.Errorf("the result is at %v", result.Pointer())
		}
		succeed(t, stream.Synchronize())
		expectFloats(t, result, 2, 4, 6)
		_, tensor, err := result.Buffer().DLPack()
		succeed(t, err, result.Buffer().CopyFrom(x.Buffer(), nil))
		expectFloats(t, must(twice.RunViews(nil, must(gpu.DLPackView(tensor))))[0], 2, 4, 6)
		expectError(t, result.Buffer().CopyFrom(upload(t, gpu, floats(1, 2, 3, 4)).Buffer(), nil), "do not fit")
	}
}

func TestAComputedValueIsASize(t *testing.T) {
	graph := build(func(_ *jitc.Builder, x []jitc.Value) []jitc.Value { return []jitc.Value{x[0].Arange(jitc.F32)} }, jitc.TypeOf[int32]())
	onEachDevice(t, func(t *testing.T, device *jitc.Device) {
		expectFloats(t, must(must(device.NewFunction(graph)).Run(upload(t, device, jitc.NewScalar[int32](3))))[0], 0, 1, 2)
	})
}

func TestOptionsDecideHowManyCompilesARangeOfSizesTakes(t *testing.T) {
	for compiles, options := range map[uint64][]jitc.Option{
		2: nil,
		5: {jitc.WithSpecializedDimension(0, 0)},
		1: {jitc.WithBoundedDimension(0, 0, 16)},
	} {
		context := must(jitc.NewContext(jitc.Config{}))
		twice := must(must(context.OpenDevice("cpu")).NewFunction(doubling(anyVector), options...))
		for _, n := range []int{2, 3, 4, 5, 16} {
			expect(t, must(twice.Run(jitc.NewArray(slices.Repeat([]float32{1}, n))))[0], slices.Repeat([]float32{2}, n)...)
		}
		if got := context.CacheStatistic(jitc.CacheFunctions, jitc.StatisticMisses); got != compiles {
			t.Errorf("%d compiles, want %d", got, compiles)
		}
		if _, err := twice.Run(jitc.NewArray(make([]float32, 17))); (err != nil) != (compiles == 1) {
			t.Errorf("17 elements gave the error %v", err)
		}
	}
}

func TestAResultThatDoesNotFitFreesTheOthers(t *testing.T) {
	graph := build(func(b *jitc.Builder, x []jitc.Value) []jitc.Value {
		n := b.ScalarInt(jitc.I64, 1<<20)
		return []jitc.Value{x[0].Negate(), x[0].BroadcastTo([]jitc.Value{n, n})}
	}, jitc.TypeOf[float32]())
	gpu := must(host.OpenDevice("cuda"))
	f, x := must(gpu.NewFunction(graph)), upload(t, gpu, jitc.NewScalar[float32](1))
	defer x.Buffer().Close()
	before := gpu.Info().MemoryInUse
	expectError(t, errorOf(f.Run(x)), "cannot allocate")
	if after := gpu.Info().MemoryInUse; after > before {
		t.Errorf("%d bytes are in use, up from %d", after, before)
	}
}

package jitc_test

import (
	"math"
	"slices"
	"testing"

	"jitc"
)

var (
	anyVector = jitc.TypeOf[float32](jitc.Unknown)
	anyMatrix = jitc.TypeOf[float32](jitc.Unknown, jitc.Unknown)
)

func list(numbers ...int64) []int64 { return numbers }

func views(list ...jitc.View) []jitc.View { return list }

func onEachDevice(t *testing.T, test func(t *testing.T, device *jitc.Device)) {
	for _, name := range []string{"cpu", "reference", "cuda"} {
		t.Run(name, func(t *testing.T) { test(t, must(host.OpenDevice(name))) })
	}
}

func upload(t *testing.T, device *jitc.Device, from jitc.Array) jitc.Array {
	buffer := must(device.NewBuffer(from.Type))
	succeed(t, buffer.Write(from))
	return buffer.Array()
}

// expectFloats takes a slice or a buffer.
func expectFloats(t *testing.T, array jitc.Array, want ...float32) {
	t.Helper()
	if buffer := array.Buffer(); buffer != nil {
		array = jitc.NewArray(make([]float32, buffer.Size()/4), array.Dims...)
		succeed(t, buffer.Read(array))
	}
	expect(t, array, want...)
}

func TestViewsAreReadAndWrittenInPlace(t *testing.T) {
	onEachDevice(t, func(t *testing.T, device *jitc.Device) {
		twice := must(device.NewFunction(doubling(anyMatrix)))
		x := upload(t, device, floats(1, 2, 3, 4, 5, 6))
		expectFloats(t, must(twice.RunViews(nil, x.Strided(0, list(3, 2), list(1, 3))))[0], 2, 8, 4, 10, 6, 12)
		expectFloats(t, must(twice.RunViews(nil, x.Strided(5, list(2, 2), list(0, -2))))[0], 12, 8, 12, 8)
		expectFloats(t, must(twice.RunViews(nil, x.Strided(6, list(0, 2), nil)))[0])

		y := upload(t, device, floats(0, 0, 0, 0, 0, 0, 0, 0))
		even, odd := y.Strided(0, list(2, 2), list(4, 2)), y.Strided(1, list(2, 2), list(4, 2))
		if types := must(twice.LaunchViews(nil, views(odd), x.Strided(1, list(2, 2), list(3, 1)))); !types[0].Equal(odd.Type()) {
			t.Errorf("got the types %v", types)
		}
		expectFloats(t, y, 0, 4, 0, 6, 0, 10, 0, 12)
		must(twice.LaunchViews(nil, views(even), odd))
		expectFloats(t, y, 8, 4, 12, 6, 20, 10, 24, 12)
	})
}

func TestViewedSlicesMayBeFieldsOfStructsWithPointers(t *testing.T) {
	record := &struct {
		next *int
		x, y [3]float32
	}{next: new(int), x: [3]float32{1, 2, 3}}
	twice, x := must(cpu.NewFunction(doubling(anyVector))), jitc.NewArray(record.x[:])
	must(twice.LaunchViews(nil, views(jitc.NewArray(record.y[:]).Strided(2, list(3), list(-1))), x.View()))
	if record.y != [3]float32{6, 4, 2} {
		t.Errorf("got %v", record.y)
	}
	expect[float32](t, must(twice.Run(x))[0], 2, 4, 6)
}

func TestAViewStaysInItsMemoryAndAnOutputApart(t *testing.T) {
	twice := must(cpu.NewFunction(doubling(anyVector)))
	x, y := floats(1, 2, 3, 4), floats(0, 0, 0, 0)
	three := func(a jitc.Array, offset int, strides ...int64) jitc.View { return a.Strided(offset, list(3), strides) }
	closed := upload(t, cpu, x)
	closed.Buffer().Close()
	for _, bad := range []struct {
		input, output jitc.View
		message       string
	}{
		{three(x, 0, 2), three(y, 0), "of its memory"},
		{three(x, 1, -1), three(y, 0), "of its memory"},
		{three(x, 0), three(y, 2), "of its memory"},
		{three(x, 0), three(y, 0, 2), "of its memory"},
		{three(jitc.Array{Type: vector}, 0), three(y, 0), "of its memory"},
		{three(x, 4, -1), three(y, 0), "outside its memory"},
		{three(x, -1), three(y, 0), "outside its memory"},
		{three(x, 0), three(y, math.MaxInt/2+1), "outside its memory"},
		{three(x, 0, math.MinInt64), three(y, 0), "limit"},
		{three(x, 0, 1, 1), three(y, 0), "one stride for each"},
		{three(x, 0), three(y, 0, 0), "overlap"},
		{three(x, 2, -1), three(x, 1), "overlap"},
		{three(x, 0), y.View(), "tensor<3xf32>"},
		{three(x, 0), jitc.View{}, "null pointer"},
		{three(x, 0), jitc.NewArray([]int32{0, 0, 0}).View(), "i32"},
		{three(closed, 0), three(y, 0), "closed"},
		{three(upload(t, must(host.OpenDevice("cuda")), x), 0), three(y, 0), "must be in host memory"},
	} {
		expectError(t, errorOf(twice.LaunchViews(nil, views(bad.output), bad.input)), bad.message)
	}
	expectError(t, errorOf(twice.LaunchViews(nil, nil, x.View())), "1 results")
	expectError(t, errorOf(twice.Run(jitc.NewArray([]float32{1, 2}, 1))), "bytes")
	expect[float32](t, x, 1, 2, 3, 4)
	expect[float32](t, y, 0, 0, 0, 0)
}

func TestADLPackTensorIsAView(t *testing.T) {
	onEachDevice(t, func(t *testing.T, device *jitc.Device) {
		_, tensor, err := upload(t, device, jitc.NewArray([]float32{1, 2, 3, 4}, 2, 2)).Buffer().DLPack()
		succeed(t, err)
		// These are the fields of a DLTensor up to its strides.
		fields := (*struct {
			_       [3]uint64
			_       *[2]int64
			strides *[2]int64
		})(tensor)
		*fields.strides = [2]int64{1, 2}
		view := must(device.DLPackView(tensor))
		if !slices.Equal(view.Type().Dims, list(2, 2)) {
			t.Errorf("got the type %v", view.Type())
		}
		expectFloats(t, must(must(device.NewFunction(doubling(anyMatrix))).RunViews(nil, view))[0], 2, 6, 4, 8)
		expectError(t, errorOf(device.DLPackView(nil)), "the tensor")
	})
}

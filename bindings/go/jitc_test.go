package jitc_test

import (
	"context"
	"errors"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
	"unsafe"

	"jitc"
)

var (
	host   = must(jitc.NewContext(jitc.Config{}))
	cpu    = must(host.OpenDevice("cpu"))
	vector = jitc.TypeOf[float32](3)
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func build(body func(b *jitc.Builder, x []jitc.Value) []jitc.Value, types ...jitc.Type) *jitc.Graph {
	b := jitc.NewBuilder("")
	var parameters []jitc.Value
	for _, t := range types {
		parameters = append(parameters, b.Parameter("x", t))
	}
	return must(b.Finish(body(b, parameters)...))
}

func doubling(t jitc.Type) *jitc.Graph {
	return build(func(_ *jitc.Builder, x []jitc.Value) []jitc.Value { return []jitc.Value{x[0].Add(x[0])} }, t)
}

func floats(x ...float32) jitc.Array { return jitc.NewArray(x) }

func expect[T jitc.Element](t *testing.T, array jitc.Array, want ...T) {
	t.Helper()
	if got := must(jitc.Elements[T](array)); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func expectError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got the error %v, want one with %q", err, part)
	}
}

func TestOpsTakeRegionsAndAttributes(t *testing.T) {
	scalar := jitc.TypeOf[float32]()
	add := build(func(_ *jitc.Builder, x []jitc.Value) []jitc.Value { return []jitc.Value{x[0].Add(x[1])} }, scalar, scalar)
	graph := build(func(b *jitc.Builder, x []jitc.Value) []jitc.Value {
		zero := []jitc.Value{b.Constant(jitc.NewScalar[float32](0))}
		sums := b.ReduceWindow(x, zero, jitc.Attributes{jitc.AttributeSizes: []int64{2}}, add)
		_, positions := x[0].TopK(2)
		return append(sums, positions, x[0].Slice([]int64{1}, []int64{3}, nil))
	}, vector)
	results := must(must(cpu.Compile(graph)).Run(floats(1, 3, 2)))
	expect[float32](t, results[0], 4, 5)
	expect[int32](t, results[1], 1, 2)
	expect[float32](t, results[2], 3, 2)
}

func TestNarrowElementsPassAsBits(t *testing.T) {
	x := jitc.NewArray([]jitc.Int4{0x1, 0xe})
	graph := build(func(_ *jitc.Builder, x []jitc.Value) []jitc.Value {
		return []jitc.Value{x[0].Convert(jitc.F8E4M3FN)}
	}, x.Type)
	expect[jitc.Float8E4M3FN](t, must(must(cpu.Compile(graph)).Run(x))[0], 0x38, 0xc0)
	if d := jitc.DTypeOf[jitc.Uint2](); d.String() != "ui2" || d.Size() != 1 {
		t.Errorf("got %v, of %d bytes", d, d.Size())
	}
}

func TestTheFirstErrorSticks(t *testing.T) {
	b := jitc.NewBuilder("")
	x := b.Parameter("x", vector)
	b.SetLocation("model.go", 7, 1)
	_, err := b.Finish(x.Add(b.Parameter("y", jitc.TypeOf[float32](4))).Exp())
	var failure *jitc.Error
	if !errors.As(err, &failure) || failure.Code != jitc.CodeInvalidArgument || failure.Line != 7 {
		t.Errorf("got %#v", err)
	}

	b = jitc.NewBuilder("")
	_, err = b.Finish(b.Parameter("x", vector).Slice([]int64{0}, []int64{1, 1}, nil))
	expectError(t, err, "one length")
	if x.Exp().Type().DType != 0 {
		t.Error("a value outlived its builder")
	}
}

func TestLaunchesCheckTheirArguments(t *testing.T) {
	executable := must(cpu.Compile(doubling(vector), jitc.WithDonation(0, 0)))
	x := floats(1, 2, 3)
	if kernels := must(executable.Profile(nil, []jitc.Array{x}, x)); kernels[0].Runs != 1 {
		t.Errorf("got the profile %v", kernels)
	}
	expect[float32](t, x, 2, 4, 6)
	_, err := executable.Run(jitc.NewArray([]int32{1, 2, 3}))
	expectError(t, err, "input 0 is i32 [3], not f32 [3]")
	_, err = executable.Run(jitc.NewArray([]float32{1, 2}, 3))
	expectError(t, err, "bytes")
	executable.Close()
	_, err = executable.Run(x)
	expectError(t, err, "is null")
}

func TestAGraphCompilesAhead(t *testing.T) {
	dir := t.TempDir()
	if err := host.CompileAhead(doubling(vector), "cpu", "twice", dir); err != nil {
		t.Fatal(err)
	}
	if files := must(os.ReadDir(dir)); len(files) != 2 || files[0].Name() != "libtwice.a" {
		t.Errorf("it wrote %v", files)
	}
	expectError(t, host.CompileAhead(doubling(vector), "cpu", "two words", dir), "C identifier")
}

func TestSavedCodeRunsOnBuffersAndTensors(t *testing.T) {
	graph := must(jitc.Parse(must(host.Export(doubling(vector), "cpu", jitc.StageInput, jitc.FormatBytecode)), ""))
	executable := must(cpu.Load(must(must(host.CompileFor(graph, "cpu")).MarshalBinary())))
	a, b, result := must(cpu.NewBuffer(vector)), must(cpu.NewBuffer(vector)), floats(0, 0, 0)
	_, from, fromErr := b.DLPack()
	_, to, toErr := a.DLPack()
	err := errors.Join(fromErr, toErr, a.Write(floats(1, 2, 3)), executable.Launch(nil, []jitc.Array{b.Array()}, a.Array()),
		executable.LaunchDLPack(nil, []jitc.DLTensor{to}, from), a.Read(result))
	if err != nil {
		t.Fatal(err)
	}
	expect[float32](t, result, 4, 8, 12)
}

func TestGoroutinesShareAFunction(t *testing.T) {
	f := must(cpu.NewFunction(doubling(jitc.TypeOf[int64](jitc.Unknown))))
	var group sync.WaitGroup
	for i := range 8 {
		group.Add(1)
		go func() {
			defer group.Done()
			for range 20 {
				results := must(f.Run(jitc.NewArray(slices.Repeat([]int64{int64(i)}, i%3))))
				expect(t, results[0], slices.Repeat([]int64{int64(2 * i)}, i%3)...)
				runtime.GC()
			}
		}()
	}
	group.Wait()
}

func TestAContextCancelsALaunch(t *testing.T) {
	counter := jitc.TypeOf[float32]()
	running := build(func(_ *jitc.Builder, x []jitc.Value) []jitc.Value { return []jitc.Value{x[0].IsFinite()} }, counter)
	loop := build(func(b *jitc.Builder, x []jitc.Value) []jitc.Value { return b.While(running, doubling(counter), x) }, counter)
	executable, state := must(cpu.Compile(loop)), must(cpu.NewLaunchState(nil))
	from := func(x float32) func() error {
		return func() error {
			return executable.Launch(state, []jitc.Array{jitc.NewScalar[float32](0)}, jitc.NewScalar(x))
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Millisecond)
	defer cancel()
	if err := state.Within(ctx, from(0)); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("doubling 0 for ever gave %v", err)
	}
	if err := state.Within(context.Background(), from(1)); err != nil {
		t.Error(err)
	}
}

type pageAllocator struct{ live atomic.Int64 }

func (a *pageAllocator) Allocate(size, _ int) unsafe.Pointer {
	a.live.Add(1)
	return unsafe.Pointer(&must(syscall.Mmap(-1, 0, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE))[0])
}

func (a *pageAllocator) Free(data unsafe.Pointer, size int) {
	if syscall.Munmap(unsafe.Slice((*byte)(data), size)) == nil {
		a.live.Add(-1)
	}
}

func TestTheLibraryCallsBackIntoGo(t *testing.T) {
	var allocator pageAllocator
	var loops, messages atomic.Int64
	guest := must(jitc.NewContext(jitc.Config{
		Threads:   2,
		Allocator: &allocator,
		CacheDir:  os.DevNull, // No folder, which is logged.
		Log:       func(jitc.LogLevel, string) { messages.Add(1) },
		ParallelFor: func(count int, task func(int)) {
			loops.Add(1)
			for i := range count {
				task(i)
			}
		},
	}))
	device := must(guest.OpenDevice("cpu"))
	buffer := must(device.NewBuffer(vector))
	during := allocator.live.Load()
	buffer.Close()
	if during != 1 || allocator.live.Load() != 0 {
		t.Errorf("%d allocations, then %d", during, allocator.live.Load())
	}
	must(must(device.Compile(doubling(jitc.TypeOf[float32](1 << 20)))).Run(jitc.NewArray(make([]float32, 1<<20))))
	if loops.Load() == 0 || messages.Load() == 0 {
		t.Errorf("%d loops and %d messages", loops.Load(), messages.Load())
	}

	err := guest.RegisterCustomCall("pick", "cpu", func(call *jitc.Call) error {
		index := must(jitc.Elements[float32](call.Inputs[0]))[0]
		must(jitc.Elements[uint8](call.Outputs[0]))[0] = call.Config[int(index)]
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	pick := must(device.Compile(build(func(b *jitc.Builder, x []jitc.Value) []jitc.Value {
		return b.CustomCall("pick", x, []byte("ab"), jitc.TypeOf[uint8]())
	}, vector)))
	expect[uint8](t, must(pick.Run(floats(1, 0, 0)))[0], 'b')
	_, err = pick.Run(floats(2, 0, 0))
	expectError(t, err, "index out of range")
}

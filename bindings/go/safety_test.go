package jitc_test

import (
	"errors"
	"fmt"
	"io"
	"log"
	"slices"
	"sync"
	"testing"

	"jitc"
)

// `./dev test-bindings` supplies the simulator as the CUDA driver.
var gpu = must(host.OpenDevice("cuda"))

func succeed(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func errorOf[T any](_ T, err error) error { return err }

func arrays(list ...jitc.Array) []jitc.Array { return list }

// calling compiles a graph that passes a vector through f, on a device of its own.
func calling(t *testing.T, kind string, f func(*jitc.Call) error) (*jitc.Device, *jitc.Executable) {
	context := must(jitc.NewContext(jitc.Config{}))
	succeed(t, context.RegisterCustomCall("f", kind, f))
	device := must(context.OpenDevice(kind))
	return device, must(device.Compile(build(func(b *jitc.Builder, x []jitc.Value) []jitc.Value {
		return b.CustomCall("f", x, nil, vector)
	}, vector)))
}

func TestSlicesMayBeFieldsOfStructsWithPointers(t *testing.T) {
	type record struct {
		name     string
		position [3]float32
		bytes    [1 << 16]byte
	}
	r := &record{name: fmt.Sprint("record ", 1), position: [3]float32{1, 2, 3}}
	position := jitc.NewArray(r.position[:])
	inRecord := func(data []byte) []byte { return r.bytes[:copy(r.bytes[:], data)] }

	graph := must(jitc.Parse(inRecord(must(doubling(vector).MarshalText())), ""))
	executable := must(cpu.Load(inRecord(must(must(cpu.Compile(graph)).MarshalBinary()))))
	expect[float32](t, must(executable.Run(position))[0], 2, 4, 6)
	expect[float32](t, must(must(cpu.Compile(graph, jitc.WithParameterValue(0, position))).Run(floats()))[0], 2, 4, 6)
	b := jitc.NewBuilder("")
	must(b.Finish(b.CustomCall("f", nil, inRecord([]byte("config")), vector)...))
	constant := build(func(b *jitc.Builder, _ []jitc.Value) []jitc.Value {
		return []jitc.Value{b.Constant(position)}
	})
	expect[float32](t, must(must(cpu.Compile(constant)).Run())[0], 1, 2, 3)
	for _, device := range []*jitc.Device{cpu, gpu} {
		buffer := must(device.NewBuffer(vector))
		succeed(t, buffer.Write(position))
		clear(r.position[:])
		succeed(t, buffer.Read(position))
		expect[float32](t, position, 1, 2, 3)
	}
}

func TestArraysMustBeInTheDevicesMemory(t *testing.T) {
	graph, onHost := doubling(vector), floats(1, 2, 3)
	onGPU, inCPUBuffer := must(gpu.NewBuffer(vector)).Array(), must(cpu.NewBuffer(vector)).Array()
	for _, c := range []struct {
		device       *jitc.Device
		right, wrong jitc.Array
		message      string
	}{
		{cpu, onHost, onGPU, "0 must be in host memory"},
		{must(host.OpenDevice("reference")), onHost, onGPU, "0 must be in host memory"},
		{gpu, onGPU, onHost, "0 must be in a GPU's buffer"},
		{gpu, onGPU, inCPUBuffer, "0 must be in a GPU's buffer"},
	} {
		executable, function := must(c.device.Compile(graph)), must(c.device.NewFunction(graph))
		for _, launch := range []func(*jitc.LaunchState, []jitc.Array, ...jitc.Array) error{
			executable.Launch, function.Launch, must(function.Specialize(c.wrong)).Launch,
			must(c.device.Load(must(executable.MarshalBinary()))).Launch,
			func(s *jitc.LaunchState, out []jitc.Array, in ...jitc.Array) error {
				return errorOf(executable.Profile(s, out, in...))
			},
		} {
			expectError(t, launch(nil, arrays(c.right), c.wrong), "input "+c.message)
			expectError(t, launch(nil, arrays(c.wrong), c.right), "output "+c.message)
		}
	}
}

func TestWhatTheHostReadsMustBeInHostMemory(t *testing.T) {
	buffer, result := must(gpu.NewBuffer(vector)), floats(0, 0, 0)
	onGPU := must(gpu.NewBuffer(vector)).Array()
	for _, static := range []jitc.Option{jitc.WithStatic(0), jitc.WithParameterValue(0, result)} {
		f := must(gpu.NewFunction(doubling(vector), static))
		expectError(t, f.Launch(nil, arrays(buffer.Array()), onGPU), "must be in host memory")
		expectError(t, errorOf(f.Results(onGPU)), "must be in host memory")
		expectError(t, errorOf(f.Specialize(onGPU)), "must be in host memory")
		succeed(t, f.Launch(nil, arrays(buffer.Array()), floats(1, 2, 3)), buffer.Read(result))
		expect[float32](t, result, 2, 4, 6)
	}
	b := jitc.NewBuilder("")
	expectError(t, errorOf(b.Finish(b.Constant(onGPU))), "in a buffer")
	expectError(t, errorOf(gpu.Compile(doubling(vector), jitc.WithParameterValue(0, onGPU))), "in a buffer")
	expectError(t, buffer.Write(onGPU), "in a buffer")

	device, executable := calling(t, "cuda", func(call *jitc.Call) error {
		expectError(t, errorOf(must(cpu.Compile(doubling(vector))).Run(call.Inputs[0])), "must be in host memory")
		return errorOf(jitc.Elements[float32](call.Inputs[0]))
	})
	expectError(t, executable.Launch(nil, arrays(must(device.NewBuffer(vector)).Array()), onGPU), "is on a GPU")
}

func TestACustomCallsArraysEndWithIt(t *testing.T) {
	var kept jitc.Array
	_, executable := calling(t, "cpu", func(call *jitc.Call) error { kept = call.Inputs[0]; return nil })
	must(executable.Run(floats(1, 2, 3)))
	expectError(t, errorOf(jitc.Elements[float32](kept)), "has returned")
	expectError(t, errorOf(executable.Run(kept)), "has returned")
}

func TestTypesOfEqualSizeAreToldApart(t *testing.T) {
	matrix, transposed := jitc.TypeOf[float32](2, 3), jitc.TypeOf[float32](3, 2)
	f, x, y := must(cpu.NewFunction(doubling(matrix))), jitc.NewArray(make([]float32, 6), 2, 3), make([]float32, 6)
	expectError(t, f.Launch(nil, arrays(jitc.NewArray(y, 3, 2)), x), "output 0 is f32 [3 2], not f32 [2 3]")
	succeed(t, f.Launch(nil, arrays(jitc.NewArray(y, 2, 3)), x), f.Launch(nil, arrays(jitc.NewArray(y)), x))

	buffer := must(cpu.NewBuffer(matrix))
	expectError(t, buffer.CopyFrom(must(cpu.NewBuffer(transposed)), nil), "the source is f32 [3 2]")
	expectError(t, buffer.CopyFrom(must(cpu.NewBuffer(jitc.TypeOf[int32](2, 3))), nil), "the source is i32 [2 3]")
	succeed(t, buffer.CopyFrom(must(cpu.NewBuffer(jitc.TypeOf[float32](1, 3))), nil))
	expectError(t, errorOf(cpu.NewBuffer(jitc.TypeOf[float32](jitc.Unknown, jitc.Unknown))), "unknown")
	expectError(t, errorOf(cpu.NewBuffer(jitc.TypeOf[float32](1<<31, 1<<31))), "too large")

	executable := must(cpu.Compile(doubling(matrix)))
	slices.Reverse(executable.Info().Parameters[0].Dims)
	slices.Reverse(must(executable.Run(x))[0].Dims)
	if got := must(executable.Run(x))[0].Type; !got.Equal(matrix) {
		t.Errorf("changing a copy of the result's type made it %v", got)
	}
}

func TestWhatTheBindingAllocatesIsAlignedAsPromised(t *testing.T) {
	graph := doubling(jitc.TypeOf[float32]())
	for _, promise := range []jitc.Option{jitc.WithAlignment(4096), jitc.WithParameterAlignment(0, 256), jitc.WithResultAlignment(0, 256)} {
		executable, f := must(cpu.Compile(graph, promise)), must(cpu.NewFunction(graph, promise))
		for _, run := range []func(...jitc.Array) ([]jitc.Array, error){
			executable.Run, f.Run, must(f.Specialize(jitc.NewScalar[float32](0))).Run, must(cpu.Load(must(executable.MarshalBinary()))).Run,
		} {
			for i := range 8 {
				expect(t, must(run(jitc.NewScalar(float32(i))))[0], float32(2*i))
			}
		}
	}
}

func TestClosedHandlesAreErrors(t *testing.T) {
	graph := doubling(vector)
	executable, buffer, stream := must(cpu.Compile(graph)), must(cpu.NewBuffer(vector)), must(cpu.NewStream())
	state, view, x := must(cpu.NewLaunchState(stream)), buffer.Array(), floats(1, 2, 3)
	for range 2 {
		graph.Close()
		buffer.Close()
		stream.Close()
		state.Close()
	}
	expectError(t, errorOf(cpu.Compile(graph)), "the graph is null: it has been closed")
	expectError(t, errorOf(executable.Run(view)), "the buffer is null")
	expectError(t, buffer.Read(x), "the buffer is null")
	expectError(t, errorOf(cpu.NewLaunchState(stream)), "the stream is null")
	expectError(t, executable.Launch(state, arrays(floats(0, 0, 0)), x), "the launch state is null")
}

func TestCloseWaitsForALaunchToReturn(t *testing.T) {
	var during func() error
	device, executable := calling(t, "cpu", func(call *jitc.Call) error {
		err := during()
		copy(must(jitc.Elements[float32](call.Outputs[0])), must(jitc.Elements[float32](call.Inputs[0])))
		return err
	})
	buffer, state, result := must(device.NewBuffer(vector)), must(device.NewLaunchState(nil)), floats(0, 0, 0)
	during = func() error {
		expectError(t, executable.Launch(state, arrays(floats(0, 0, 0)), buffer.Array()), "in use by another launch")
		before := device.Info().MemoryInUse
		buffer.Close()
		state.Close()
		executable.Close()
		if after := device.Info().MemoryInUse; after != before {
			return fmt.Errorf("%d bytes were freed under the launch", before-after)
		}
		return nil
	}
	succeed(t, buffer.Write(floats(1, 2, 3)), executable.Launch(state, arrays(result), buffer.Array()))
	expect[float32](t, result, 1, 2, 3)
	if left := device.Info().MemoryInUse; left != 0 {
		t.Errorf("%d bytes were never freed", left)
	}
}

func TestCloseMayRaceWithCalls(t *testing.T) {
	graph := doubling(vector)
	for range 50 {
		f, buffer := must(cpu.NewFunction(graph)), must(cpu.NewBuffer(vector))
		succeed(t, buffer.Write(floats(1, 2, 3)))
		var group sync.WaitGroup
		for range 3 {
			group.Add(1)
			go func() {
				defer group.Done()
				if results, err := f.Run(buffer.Array()); err == nil {
					expect[float32](t, results[0], 2, 4, 6)
				} else {
					expectError(t, err, "has been closed")
				}
				buffer.Close()
				f.Close()
			}()
		}
		group.Wait()
	}
}

func TestAFaultyParallelForDoesNoHarm(t *testing.T) {
	defer log.SetOutput(log.Writer())
	log.SetOutput(io.Discard)
	var kept func(int)
	device := must(must(jitc.NewContext(jitc.Config{Threads: 4, ParallelFor: func(count int, task func(int)) {
		kept = task
		task(0)
		task(0)
		task(count)
	}})).OpenDevice("cpu"))
	x := jitc.NewArray(slices.Repeat([]float32{1}, 1<<20))
	succeed(t, must(device.Compile(doubling(x.Type), jitc.WithDonation(0, 0))).Launch(nil, arrays(x), x))
	kept(1)
	if !slices.Equal(must(jitc.Elements[float32](x)), slices.Repeat([]float32{2}, 1<<20)) {
		t.Error("not every element was doubled once")
	}
}

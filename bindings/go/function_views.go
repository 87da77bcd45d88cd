package jitc

// #include <jitc/jitc.h>
// extern void* jitcGoAllocateResult(void*, size_t, int64_t*, size_t, size_t);
import "C"

import (
	"cmp"
	"runtime"
	"unsafe"
)

// LaunchViews is Launch on arrays with strides, and returns the results' actual types. No output
// may share an element with another view, though they may interleave.
//
// Where data decide a dimension, the output has no strides and has the type that ResultBounds
// gives. The result is stored densely at its start, and on a GPU the call waits for its size.
func (f *Function) LaunchViews(state *LaunchState, outputs []View, inputs ...View) ([]Type, error) {
	return f.withResultDims(func(dims []int64) error {
		return f.launchViews(state, outputs, inputs, func(state *C.jitc_launch_state, out, in *C.jitc_view) *C.jitc_error {
			return C.jitc_function_run(f.c, state, in, C.size_t(len(inputs)), out, C.size_t(len(outputs)),
				nil, nil, ints(dims), C.size_t(len(dims)))
		})
	})
}

// RunViews launches into new arrays, each with its actual shape. On a CPU they are slices. On a GPU
// each has its own [Array.Buffer], and the work is queued.
func (f *Function) RunViews(state *LaunchState, inputs ...View) ([]Array, error) {
	made := &allocations{f: f, arrays: make([]Array, len(f.results))}
	defer made.pinner.Unpin()
	cell := hold(made)
	defer jitcGoRelease(cell)
	err := f.launchViews(state, nil, inputs, func(state *C.jitc_launch_state, _, in *C.jitc_view) *C.jitc_error {
		return C.jitc_function_run(f.c, state, in, C.size_t(len(inputs)), nil, 0,
			C.jitc_result_allocator(C.jitcGoAllocateResult), cell, nil, 0)
	})
	if err = cmp.Or(made.err, err); err == nil {
		return made.arrays, nil
	}
	for _, array := range made.arrays {
		if buffer := array.Buffer(); buffer != nil {
			buffer.Close()
		}
	}
	return nil, err
}

func (f *Function) launchViews(state *LaunchState, outputs, inputs []View,
	call func(state *C.jitc_launch_state, out, in *C.jitc_view) *C.jitc_error) error {
	inputMemory, inputErr := checkViews("input", inputs)
	outputMemory, outputErr := checkViews("output", outputs)
	if err := cmp.Or(inputErr, outputErr); err != nil {
		return err
	}
	var pinner runtime.Pinner
	defer pinner.Unpin()
	return f.expected.launch(f, state, outputMemory, inputMemory, func(state *C.jitc_launch_state, out, in arrayLists) *C.jitc_error {
		return call(state, pinViews(&pinner, outputs, out), pinViews(&pinner, inputs, in))
	})
}

// allocations is the results of one call, which the library asks for once it knows their sizes.
type allocations struct {
	f      *Function
	arrays []Array
	pinner runtime.Pinner
	err    error
}

func (a *allocations) add(result int, dims []int64) unsafe.Pointer {
	t, alignment := Type{a.f.results[result].DType, dims}, a.f.expected.alignment
	if a.f.expected.onHost {
		a.arrays[result] = allocate([]Type{t}, alignment)[0]
		if data := a.arrays[result].data; data != nil {
			a.pinner.Pin(data)
		}
	} else if buffer, err := a.f.device.newBuffer(t, alignment); err == nil {
		a.arrays[result] = buffer.Array()
	} else {
		a.err = cmp.Or(a.err, err)
	}
	return a.arrays[result].data
}

package jitc

// #include <jitc/jitc.h>
import "C"

import (
	"runtime"
	"slices"
	"unsafe"
)

// expectations is what a launch's arrays must meet, and the library cannot check.
type expectations struct {
	onHost    bool  // Or else in a GPU's memory.
	static    []int // Inputs that are in host memory on any device.
	alignment int   // Enough for every array.
}

// arrayLists is how the C API takes several arrays. It may hold Go pointers only while pinned.
type arrayLists struct {
	data  *unsafe.Pointer
	sizes *C.size_t
	count C.size_t
}

// withLists keeps the arrays' slices pinned and their buffers open while call runs.
func withLists(outputs, inputs []Array, call func(out, in arrayLists) *C.jitc_error, resources ...resource) error {
	for _, arrays := range [][]Array{outputs, inputs} {
		for _, array := range arrays {
			if array.owner != nil {
				resources = append(resources, array.owner)
			}
		}
	}
	var pinner runtime.Pinner
	defer pinner.Unpin()
	return invoke(func() *C.jitc_error { return call(pin(&pinner, outputs), pin(&pinner, inputs)) }, resources...)
}

func pin(pinner *runtime.Pinner, arrays []Array) arrayLists {
	data := make([]unsafe.Pointer, len(arrays))
	sizes := make([]C.size_t, len(arrays))
	for i, array := range arrays {
		data[i], sizes[i] = array.data, C.size_t(array.size)
		if array.data != nil && !array.onGPU {
			pinner.Pin(array.data)
		}
	}
	return arrayLists{first(data), first(sizes), C.size_t(len(arrays))}
}

func checkPlace(what string, index int, array Array, onHost bool) error {
	switch {
	case array.size == 0 || array.onGPU != onHost:
		return nil
	case onHost:
		return invalid("%s %d must be in host memory, but is on a GPU", what, index)
	}
	return invalid("%s %d must be in a GPU's buffer, but is in host memory", what, index)
}

func (x expectations) checkStatic(inputs []Array) error {
	for _, i := range x.static {
		if i >= 0 && i < len(inputs) {
			if err := checkPlace("static input", i, inputs[i], true); err != nil {
				return err
			}
		}
	}
	return nil
}

func (x expectations) checkPlaces(outputs, inputs []Array) error {
	for i, input := range inputs {
		if err := checkPlace("input", i, input, x.onHost || slices.Contains(x.static, i)); err != nil {
			return err
		}
	}
	for i, output := range outputs {
		if err := checkPlace("output", i, output, x.onHost); err != nil {
			return err
		}
	}
	return nil
}

// alignScalars copies scalar inputs where needed, since NewScalar's caller cannot align them.
func (x expectations) alignScalars(inputs []Array) []Array {
	if x.alignment <= 1 {
		return inputs
	}
	inputs = slices.Clone(inputs)
	for i, input := range inputs {
		if len(input.Dims) == 0 && input.owner == nil && uintptr(input.data)%uintptr(x.alignment) != 0 {
			aligned := alignedBytes(input.size, x.alignment)
			copy(aligned, input.bytes())
			inputs[i].data = unsafe.Pointer(first(aligned))
		}
	}
	return inputs
}

// launch makes the checks that executables and functions share, then calls the library.
func (x expectations) launch(code resource, state *LaunchState, outputs, inputs []Array,
	call func(state *C.jitc_launch_state, out, in arrayLists) *C.jitc_error) error {
	if err := x.checkPlaces(outputs, inputs); err != nil {
		return err
	}
	state = orNull(state)
	if err := state.reserve(); err != nil {
		return err
	}
	defer state.launching.Store(false)
	return withLists(outputs, x.alignScalars(inputs), func(out, in arrayLists) *C.jitc_error {
		return call(state.c, out, in)
	}, code, state)
}

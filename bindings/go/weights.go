package jitc

// #include <jitc/jitc.h>
import "C"

import (
	"maps"
	"runtime"
	"slices"
	"unsafe"
)

// Weights is named arrays for [Graph.Bind]. No name may occur twice.
type Weights struct {
	// Arrays are in slices or in a CPU's buffers, and are copied.
	Arrays map[string]Array
	// Files are the paths of safetensors files, which are mapped. Nothing may write to one while
	// anything that was made from it is in use.
	Files []string
	// Inputs, unless it is nil, names the parameters that stay. Every other one that has a name
	// then needs a weight.
	Inputs []string
}

// Bind gives this graph with a constant for each parameter that has a weight of its name.
func (g *Graph) Bind(weights Weights) (*Graph, error) {
	var w *C.jitc_weights
	if err := check(C.jitc_weights_create(&w)); err != nil {
		return nil, err
	}
	defer C.jitc_weights_release(w)
	for _, name := range slices.Sorted(maps.Keys(weights.Arrays)) {
		if err := addWeight(w, name, weights.Arrays[name]); err != nil {
			return nil, err
		}
	}
	for _, path := range weights.Files {
		if err := check(C.jitc_weights_map_file(w, cString(path))); err != nil {
			return nil, err
		}
	}

	var pinner runtime.Pinner
	defer pinner.Unpin()
	var inputs []*C.char
	if weights.Inputs != nil {
		inputs = make([]*C.char, len(weights.Inputs)+1) // An empty list must not be NULL.
	}
	for i, name := range weights.Inputs {
		inputs[i] = cString(name)
		pinner.Pin(inputs[i])
	}
	var c *C.jitc_graph
	err := invoke(func() *C.jitc_error {
		return C.jitc_graph_bind_weights(g.c, w, first(inputs), C.size_t(len(weights.Inputs)), &c)
	}, g)
	if err != nil {
		return nil, err
	}
	return newGraph(c), nil
}

func addWeight(w *C.jitc_weights, name string, array Array) error {
	if array.onGPU {
		return invalid("the weight '%s' must be in host memory, but is on a GPU", name)
	}
	return withLists(nil, []Array{array}, func(_, _ arrayLists) *C.jitc_error {
		bytes := array.bytes()
		return C.jitc_weights_add(w, cString(name), C.jitc_dtype(array.DType), ints(slices.Clone(array.Dims)), C.size_t(len(array.Dims)),
			unsafe.Pointer(unsafe.SliceData(bytes[:])), C.size_t(len(bytes)))
	})
}

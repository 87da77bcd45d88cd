package jitc

// #include <jitc/jitc.h>
import "C"

import (
	"runtime"
	"slices"
	"unsafe"
)

// View is an array with strides, in another array's memory: a crop, a transpose, a reversed axis.
// A [Function] reads or writes it in place, and checks that every element lies in that memory.
type View struct {
	memory        Array
	offset        int
	dims, strides []int64
}

// View is all of the array.
func (a Array) View() View { return a.Strided(0, a.Dims, nil) }

// Strided is a view whose element (i, j) is the array's element offset + i*strides[0] +
// j*strides[1]. A stride may be negative, or 0 in an input. Without strides it is dense.
func (a Array) Strided(offset int, dims, strides []int64) View {
	return View{a, offset, slices.Clone(dims), slices.Clone(strides)}
}

// Type is the view's element type and shape.
func (v View) Type() Type { return Type{v.memory.DType, slices.Clone(v.dims)} }

// checkViews leaves the extent of each view to the library, and gives their memory.
func checkViews(what string, views []View) ([]Array, error) {
	memory := make([]Array, len(views))
	for i, v := range views {
		if len(v.strides) > 0 && len(v.strides) != len(v.dims) {
			return nil, invalid("%s %d needs one stride for each dimension", what, i)
		}
		// Go allows no pointer past the end of a slice.
		if v.offset != 0 && !v.isEmpty() && uint(v.offset) >= uint(v.memory.size/max(v.memory.DType.Size(), 1)) {
			return nil, invalid("%s %d has the offset %d, which is outside its memory", what, i, v.offset)
		}
		memory[i] = v.memory
	}
	return memory, nil
}

func (v View) isEmpty() bool { return slices.Contains(v.dims, 0) }

// pinViews lists views for the C API. Their memory is already pinned. The list is never nil, which
// for outputs would mean that all are to be allocated.
func pinViews(pinner *runtime.Pinner, views []View, memory arrayLists) *C.jitc_view {
	pinned := func(list []int64) *C.int64_t {
		if len(list) > 0 {
			pinner.Pin(&list[0])
		}
		return ints(list)
	}
	list := make([]C.jitc_view, len(views)+1)
	starts, sizes := unsafe.Slice(memory.data, memory.count), unsafe.Slice(memory.sizes, memory.count)
	for i, v := range views {
		data := starts[i]
		if v.offset != 0 && !v.isEmpty() {
			data = unsafe.Add(data, v.offset*v.memory.DType.Size())
		}
		list[i] = C.jitc_view{
			data: data, dtype: C.jitc_dtype(v.memory.DType), rank: C.size_t(len(v.dims)),
			dims: pinned(v.dims), strides: pinned(v.strides), memory: starts[i], size: sizes[i],
		}
	}
	return &list[0]
}

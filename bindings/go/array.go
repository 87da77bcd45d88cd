package jitc

import "unsafe"

// Array is a view of elements, in a slice or in a [Buffer]. With only its Type set, it stands for
// an input whose data is not needed.
type Array struct {
	Type
	data  unsafe.Pointer
	size  int // In bytes.
	onGPU bool
	owner resource // The buffer or the custom call that data lasts as long as. Nil for a slice.
}

// NewArray views data, without copying it. With no dims, it is a vector.
func NewArray[T Element](data []T, dims ...int64) Array {
	if len(dims) == 0 {
		dims = []int64{int64(len(data))}
	}
	var zero T
	return Array{Type: TypeOf[T](dims...), data: unsafe.Pointer(first(data)), size: len(data) * int(unsafe.Sizeof(zero))}
}

// NewScalar is an array without dimensions.
func NewScalar[T Element](x T) Array {
	return Array{Type: TypeOf[T](), data: unsafe.Pointer(&x), size: int(unsafe.Sizeof(x))}
}

// Elements is the slice that an array in host memory views.
func Elements[T Element](a Array) ([]T, error) {
	if a.DType != DTypeOf[T]() {
		return nil, invalid("the array's elements are %v, not %v", a.DType, DTypeOf[T]())
	}
	if err := a.checkViewable(); err != nil {
		return nil, err
	}
	return unsafe.Slice((*T)(a.data), a.size/a.DType.Size()), nil
}

// Pointer is the address of the first element, or nil if the array's buffer or call has ended.
func (a Array) Pointer() unsafe.Pointer {
	if a.owner == nil {
		return a.data
	}
	return inspect(a.owner, func() unsafe.Pointer { return a.data })
}

// Buffer is the buffer that holds the array, or nil.
func (a Array) Buffer() *Buffer {
	buffer, _ := a.owner.(*Buffer)
	return buffer
}

// checkViewable tells whether Go may see the elements as a slice.
func (a Array) checkViewable() error {
	switch owner := a.owner.(type) {
	case *Buffer:
		return invalid("the array is in a buffer: use Read")
	case *callArrays:
		if a.onGPU {
			return invalid("the array is on a GPU: use its Pointer")
		}
		return owner.beginUse()
	}
	return nil
}

// bytes is the memory of a viewable array.
//
// A C call must spell out unsafe.Pointer(unsafe.SliceData(bytes[:])), which tells cgo to check only
// the slice. Otherwise it panics, pinned or not, if the slice is part of a struct with Go pointers.
func (a Array) bytes() []byte { return unsafe.Slice((*byte)(a.data), a.size) }

func alignedBytes(size, alignment int) []byte {
	alignment = max(alignment, int(unsafe.Alignof(complex128(0))))
	block := make([]byte, size+alignment)
	skipped := int(-uintptr(unsafe.Pointer(&block[0])) % uintptr(alignment))
	return block[skipped:][:size]
}

func allocate(types []Type, alignment int) []Array {
	arrays := make([]Array, len(types))
	for i, t := range types {
		size, _ := t.byteSize() // The library made these types.
		arrays[i] = Array{Type: t.clone(), data: unsafe.Pointer(first(alignedBytes(size, alignment))), size: size}
	}
	return arrays
}

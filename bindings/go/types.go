package jitc

// #include <jitc/jitc.h>
import "C"

import (
	"fmt"
	"math"
	"slices"
	"unsafe"
)

// Unknown is a dimension whose size is given only when the graph is compiled or called, or by data.
const Unknown = C.JITC_UNKNOWN_DIM

// Float16 and BFloat16 are the bits of half-precision numbers.
type (
	Float16  uint16
	BFloat16 uint16
)

// These are the bits of the narrow types. One of fewer than 8 bits is the low bits of its byte.
type (
	Float8E3M4        uint8
	Float8E4M3        uint8
	Float8E4M3B11FNUZ uint8
	Float8E4M3FN      uint8
	Float8E4M3FNUZ    uint8
	Float8E5M2        uint8
	Float8E5M2FNUZ    uint8
	Float8E8M0FNU     uint8
	Float4E2M1FN      uint8
	Int4              uint8
	Uint4             uint8
	Int2              uint8
	Uint2             uint8
)

// Element is a Go type that arrays can hold.
type Element interface {
	bool | int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 |
		Float16 | BFloat16 | float32 | float64 | complex64 | complex128 |
		Float8E3M4 | Float8E4M3 | Float8E4M3B11FNUZ | Float8E4M3FN | Float8E4M3FNUZ |
		Float8E5M2 | Float8E5M2FNUZ | Float8E8M0FNU | Float4E2M1FN | Int4 |
		Uint4 | Int2 | Uint2
}

var zeros = map[any]DType{
	false: BOOL, int8(0): I8, int16(0): I16, int32(0): I32, int64(0): I64,
	uint8(0): U8, uint16(0): U16, uint32(0): U32, uint64(0): U64,
	Float16(0): F16, BFloat16(0): BF16, float32(0): F32, float64(0): F64,
	complex64(0): C64, complex128(0): C128,
	Float8E3M4(0): F8E3M4, Float8E4M3(0): F8E4M3, Float8E4M3B11FNUZ(0): F8E4M3B11FNUZ,
	Float8E4M3FN(0): F8E4M3FN, Float8E4M3FNUZ(0): F8E4M3FNUZ, Float8E5M2(0): F8E5M2,
	Float8E5M2FNUZ(0): F8E5M2FNUZ, Float8E8M0FNU(0): F8E8M0FNU, Float4E2M1FN(0): F4E2M1FN,
	Int4(0): I4, Uint4(0): U4, Int2(0): I2,
	Uint2(0): U2,
}

// DTypeOf is the element type of arrays of T.
func DTypeOf[T Element]() DType {
	var zero T
	return zeros[zero]
}

func (d DType) String() string { return C.GoString(C.jitc_dtype_name(C.jitc_dtype(d))) }

// Size is in bytes.
func (d DType) Size() int { return int(C.jitc_dtype_size(C.jitc_dtype(d))) }

// Type is an element type and a shape.
type Type struct {
	DType DType
	Dims  []int64
}

// TypeOf is the type of an array of T with these dimensions.
func TypeOf[T Element](dims ...int64) Type { return Type{DTypeOf[T](), dims} }

func (t Type) String() string { return fmt.Sprint(t.DType, t.Dims) }

// Equal reports whether the element types and the shapes are the same.
func (t Type) Equal(other Type) bool {
	return t.DType == other.DType && slices.Equal(t.Dims, other.Dims)
}

// fitsAtStartOf reports whether t's elements mean the same at the start of an array of other: the
// two have rows of one shape, or one of them is flat. It does not compare their lengths.
func (t Type) fitsAtStartOf(other Type) bool {
	return t.DType == other.DType && (len(t.Dims) <= 1 || len(other.Dims) <= 1 || slices.Equal(t.Dims[1:], other.Dims[1:]))
}

func (t Type) clone() Type { return Type{t.DType, slices.Clone(t.Dims)} }

func cloneTypes(types []Type) []Type {
	clones := make([]Type, len(types))
	for i, t := range types {
		clones[i] = t.clone()
	}
	return clones
}

func (t Type) byteSize() (int, error) {
	size := t.DType.Size()
	if size == 0 {
		return 0, invalid("%d is not an element type", int(t.DType))
	}
	for _, dim := range t.Dims {
		if dim < 0 {
			return 0, invalid("%v has an unknown or negative dimension", t)
		}
		if dim > 0 && int64(size) > math.MaxInt/dim {
			return 0, invalid("%v is too large", t)
		}
		size *= int(dim)
	}
	return size, nil
}

func copyType(t *C.jitc_type) Type {
	dims := unsafe.Slice((*int64)(unsafe.Pointer(C.jitc_type_dims(t))), C.jitc_type_rank(t))
	return Type{DType(C.jitc_type_dtype(t)), slices.Clone(dims)}
}

func copyTypes(count C.size_t, at func(C.size_t) *C.jitc_type) []Type {
	types := make([]Type, count)
	for i := range count {
		types[i] = copyType(at(i))
	}
	return types
}

// typeLists is how the C API takes several types.
type typeLists struct {
	dtypes []C.jitc_dtype
	ranks  []C.size_t
	dims   []int64
}

func (l *typeLists) add(t Type) {
	l.dtypes = append(l.dtypes, C.jitc_dtype(t.DType))
	l.ranks = append(l.ranks, C.size_t(len(t.Dims)))
	l.dims = append(l.dims, t.Dims...)
}

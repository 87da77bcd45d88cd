package jitc

// #include <jitc/jitc.h>
import "C"

import (
	"cmp"
	"reflect"
	"runtime"
	"slices"
	"unsafe"
)

// Builder makes a graph. Its first error sticks: build freely, and check once, at Finish.
type Builder struct {
	root    *C.jitc_graph
	c       *C.jitc_graph // Where ops go: the root, or the region that a function is building.
	regions []*Graph      // Their values may last as long as the builder.
	err     error         // One that the root cannot know of.
}

// Value is an array that a graph computes. The zero Value is "none".
type Value struct {
	b *Builder
	c *C.jitc_value
}

// Attributes are an op's arguments that are no values: integers, flags, enums, []int64 or strings.
type Attributes map[Attribute]any

// NewBuilder starts a graph. The name is for people.
func NewBuilder(name string) *Builder {
	root := C.jitc_graph_create(cString(name))
	b, _ := owned(&Builder{root: root, c: root}, nil)
	return b
}

// Close abandons a graph that is not finished.
func (b *Builder) Close() {
	C.jitc_graph_release(b.root)
	b.root, b.c = nil, nil
}

// Err is the first error so far.
func (b *Builder) Err() error { return cmp.Or(b.err, check(C.jitc_graph_check(b.c), b)) }

// Finish names the results, and ends the use of the builder and its values.
func (b *Builder) Finish(results ...Value) (*Graph, error) {
	defer b.Close()
	if b.c != b.root {
		return nil, invalid("a graph cannot be finished within one of its regions")
	}
	err := cmp.Or(b.err, check(C.jitc_graph_finish(b.c, valuePointers(results), C.size_t(len(results)))))
	if err != nil {
		return nil, err
	}
	graph := newGraph(b.root)
	b.root = nil
	return graph, nil
}

// Parameter adds the next parameter. Its dimensions may be Unknown.
func (b *Builder) Parameter(name string, t Type) Value {
	return b.value(C.jitc_graph_add_parameter(b.c, cString(name), C.jitc_dtype(t.DType), ints(t.Dims), C.size_t(len(t.Dims))))
}

// Constant adds a copy of a view of a slice.
func (b *Builder) Constant(a Array) Value {
	if err := a.checkViewable(); err != nil {
		b.fail(err)
		return b.value(nil)
	}
	return b.value(C.jitc_op_constant(b.c, C.jitc_dtype(a.DType), ints(a.Dims), C.size_t(len(a.Dims)),
		unsafe.Pointer(unsafe.SliceData(a.bytes()[:])), C.size_t(a.size)))
}

// Op adds any op, by its StableHLO name without the dialect.
func (b *Builder) Op(name string, operands []Value, attributes Attributes, regions []*Graph, resultCount int) []Value {
	defer runtime.KeepAlive(regions)
	results := make([]*C.jitc_value, resultCount)
	C.jitc_graph_add_op(b.c, cString(name), valuePointers(operands), C.size_t(len(operands)), b.attributes(attributes),
		graphPointers(regions), C.size_t(len(regions)), unsafe.SliceData(results), C.size_t(resultCount))
	return b.values(results)
}

// SetLocation gives the ops that are added from now on a position, which their errors quote.
func (b *Builder) SetLocation(file string, line, column int) {
	C.jitc_graph_set_location(b.c, cString(file), C.int32_t(line), C.int32_t(column))
	runtime.KeepAlive(b)
}

// NameDimension names an axis. Dimensions with one name must turn out to be of one size.
func (x Value) NameDimension(axis int64, name string) {
	C.jitc_graph_name_dimension(x.builder().c, x.pointer(), C.int64_t(axis), cString(name))
	runtime.KeepAlive(x)
}

// Type is the zero Type after an error.
func (x Value) Type() Type {
	defer runtime.KeepAlive(x)
	return copyType(C.jitc_value_type(x.pointer()))
}

// Sizes is the size of each dimension, known or not, as an i64 scalar.
func (x Value) Sizes() (sizes []Value) {
	for axis, size := range x.Type().Dims {
		if size == Unknown {
			sizes = append(sizes, x.GetDimensionSize(int64(axis)).Convert(I64))
		} else {
			sizes = append(sizes, x.builder().ScalarInt(I64, size))
		}
	}
	return sizes
}

// builder is never nil. That of the zero Value has no graph, so that ops on it give none too.
func (x Value) builder() *Builder { return cmp.Or(x.b, &Builder{}) }

func (x Value) pointer() *C.jitc_value {
	if x.builder().c == nil {
		return nil
	}
	return x.c
}

func (b *Builder) value(c *C.jitc_value) Value { return Value{b, c} }

func (b *Builder) values(results []*C.jitc_value) []Value {
	values := make([]Value, len(results))
	for i, c := range results {
		values[i] = b.value(c)
	}
	return values
}

func (b *Builder) fail(err error) {
	if b.Err() == nil {
		b.err = err
	}
}

const absent = -1

func optionalLen(list []int64) int {
	if len(list) == 0 {
		return absent
	}
	return len(list)
}

// commonLength is the length of lists that C takes with one count. It is safe for all of them.
func (b *Builder) commonLength(lengths ...int) C.size_t {
	lengths = slices.DeleteFunc(lengths, func(length int) bool { return length == absent })
	if slices.Min(lengths) != slices.Max(lengths) {
		b.fail(invalid("an op's lists must be of one length, but have %v", lengths))
	}
	return C.size_t(slices.Min(lengths))
}

func (b *Builder) attributes(attributes Attributes) *C.jitc_attributes {
	list := C.jitc_graph_add_attributes(b.c)
	for attribute, value := range attributes {
		key := C.jitc_attribute(attribute)
		switch value := value.(type) {
		case []int64:
			C.jitc_attributes_set_ints(list, key, ints(value), C.size_t(len(value)))
		case string:
			C.jitc_attributes_set_text(list, key, cString(value))
		case bool:
			C.jitc_attributes_set_int(list, key, map[bool]C.int64_t{true: 1}[value])
		default:
			if number := reflect.ValueOf(value); number.CanInt() {
				C.jitc_attributes_set_int(list, key, C.int64_t(number.Int()))
			} else {
				b.fail(invalid("an attribute cannot be a %T", value))
			}
		}
	}
	return list
}

func valuePointers(values []Value) **C.jitc_value {
	pointers := make([]*C.jitc_value, len(values))
	for i, value := range values {
		pointers[i] = value.pointer()
	}
	return unsafe.SliceData(pointers)
}

func graphPointers(graphs []*Graph) **C.jitc_graph {
	pointers := make([]*C.jitc_graph, len(graphs))
	for i, graph := range graphs {
		pointers[i] = graph.pointer()
	}
	return unsafe.SliceData(pointers)
}

// resultCount is that of the first of regions.
func resultCount(regions ...*Graph) int {
	if len(regions) == 0 {
		return 0
	}
	return int(C.jitc_graph_result_count(regions[0].pointer()))
}

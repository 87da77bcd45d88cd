package jitc

// #include <jitc/jitc.h>
// extern jitc_error* jitcGoCustomCall(void*, jitc_call*);
import "C"

import (
	"sync/atomic"
	"unsafe"
)

// Call is the arguments of one custom call. They last only until the callback returns.
// On CUDA the arrays are in device memory: use their Pointer, and queue work on Stream.
type Call struct {
	Inputs, Outputs []Array
	Config          []byte
	Stream          unsafe.Pointer
}

type customCall struct {
	f     func(*Call) error
	onGPU bool
}

// callArrays is the owner of a callback's arrays.
type callArrays struct{ ended atomic.Bool }

func (c *callArrays) beginUse() error {
	if c.ended.Load() {
		return invalid("the array belongs to a callback that has returned")
	}
	return nil
}

func (c *callArrays) endUse() {}

func (c *callArrays) view(t *C.jitc_type, data unsafe.Pointer, onGPU bool) Array {
	return Array{Type: copyType(t), data: data, size: int(C.jitc_type_byte_size(t)), onGPU: onGPU, owner: c}
}

func newCall(c *C.jitc_call, owner *callArrays, onGPU bool) *Call {
	call := &Call{Config: copyBytes(C.jitc_call_config(c), C.jitc_call_config_size(c)), Stream: C.jitc_call_stream(c)}
	for i := range C.jitc_call_input_count(c) {
		call.Inputs = append(call.Inputs, owner.view(C.jitc_call_input_type(c, i), C.jitc_call_input(c, i), onGPU))
	}
	for i := range C.jitc_call_output_count(c) {
		call.Outputs = append(call.Outputs, owner.view(C.jitc_call_output_type(c, i), C.jitc_call_output(c, i), onGPU))
	}
	return call
}

// RegisterCustomCall names a function, for devices of a kind: "cpu" or "cuda". It fills the call's
// outputs. Its error, or its panic, ends the launch, which returns the message.
func (c *Context) RegisterCustomCall(name, kind string, f func(*Call) error) error {
	return invoke(func() *C.jitc_error {
		return C.jitc_context_register_custom_call(c.c, cString(name), cString(kind),
			C.jitc_custom_call_callback(C.jitcGoCustomCall), hold(customCall{f, kind != "cpu"}), releaseCallback())
	}, c)
}

// CustomCall adds a call of a registered function, with a result of each of the types.
func (b *Builder) CustomCall(name string, operands []Value, config []byte, types ...Type) []Value {
	var t typeLists
	for _, each := range types {
		t.add(each)
	}
	results := make([]*C.jitc_value, len(types))
	C.jitc_op_custom_call(b.c, cString(name), valuePointers(operands), C.size_t(len(operands)),
		unsafe.Pointer(unsafe.SliceData(config[:])), C.size_t(len(config)), first(t.dtypes), first(t.ranks), ints(t.dims),
		unsafe.SliceData(results), C.size_t(len(results)))
	return b.values(results)
}

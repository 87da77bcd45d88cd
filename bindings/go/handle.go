package jitc

// #include <jitc/jitc.h>
import "C"

import (
	"runtime"
	"sync/atomic"
)

// handle owns something of the library's, which is freed once it is closed and no call is using it.
type handle[P any] struct {
	c     P // Nil once it is freed.
	state atomic.Int64
	keeps resource // In use until this is freed, or nil.
}

// A handle's state is the sum of these.
const (
	closedFlag = 1
	oneUse     = 2
)

// kind names what a C pointer points to, and gives the function that frees it.
func kind(pointer any) (name string, free func()) {
	switch c := pointer.(type) {
	case *C.jitc_buffer:
		return "buffer", func() { C.jitc_buffer_release(c) }
	case *C.jitc_context:
		return "context", func() { C.jitc_context_release(c) }
	case *C.jitc_device:
		return "device", func() { C.jitc_device_release(c) }
	case *C.jitc_event:
		return "event", func() { C.jitc_event_release(c) }
	case *C.jitc_executable:
		return "executable", func() { C.jitc_executable_release(c) }
	case *C.jitc_function:
		return "function", func() { C.jitc_function_release(c) }
	case *C.jitc_graph:
		return "graph", func() { C.jitc_graph_release(c) }
	case *C.jitc_launch_state:
		return "launch state", func() { C.jitc_launch_state_release(c) }
	case *C.jitc_stream:
		return "stream", func() { C.jitc_stream_release(c) }
	}
	panic("jitc: a handle of an unknown kind")
}

func (h *handle[P]) beginUse() error {
	for {
		state := h.state.Load()
		if state&closedFlag != 0 {
			var none P
			name, _ := kind(none)
			return invalid("the %s is null: it has been closed", name)
		}
		if h.state.CompareAndSwap(state, state+oneUse) {
			return nil
		}
	}
}

func (h *handle[P]) endUse() {
	if h.state.Add(-oneUse) == closedFlag {
		h.free()
	}
}

func (h *handle[P]) close() {
	if h.state.Or(closedFlag) == 0 {
		h.free()
	}
}

func (h *handle[P]) free() {
	var none P
	_, free := kind(h.c)
	h.c = none
	free()
	if h.keeps != nil {
		h.keeps.endUse()
	}
}

type resource interface {
	beginUse() error
	endUse()
}

// using calls use unless a resource is closed. Neither Close nor the collector frees one meanwhile.
func using(use func() error, resources ...resource) error {
	begun := 0
	defer func() {
		for _, r := range resources[:begun] {
			r.endUse()
		}
	}()
	for _, r := range resources {
		if err := r.beginUse(); err != nil {
			return err
		}
		begun++
	}
	return use()
}

// invoke is using, for a C function that can fail.
func invoke(call func() *C.jitc_error, resources ...resource) error {
	return using(func() error { return check(call()) }, resources...)
}

// inspect is using, for a property. That of a closed resource is the zero value.
func inspect[T any](r resource, get func() T) (value T) {
	if r.beginUse() == nil {
		defer r.endUse()
		value = get()
	}
	return value
}

// orNull turns nil into a handle that is open, and that C sees as NULL.
func orNull[T any](handle *T) *T {
	if handle == nil {
		return new(T)
	}
	return handle
}

// owned has the garbage collector close a new handle, unless making it failed.
func owned[T any, P interface {
	*T
	Close()
}](handle P, err error) (P, error) {
	if err != nil {
		return nil, err
	}
	runtime.SetFinalizer(handle, func(p P) { p.Close() })
	return handle, nil
}

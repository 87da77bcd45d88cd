package jitc

// #include <stdlib.h>
// #include <jitc/jitc.h>
import "C"

import (
	"errors"
	"fmt"
	"log"
	"runtime/cgo"
	"sync"
	"unsafe"
)

// hold gives C a user_data that stands for a Go value until jitcGoRelease is called on it.
func hold(value any) unsafe.Pointer {
	cell := C.malloc(C.size_t(unsafe.Sizeof(cgo.Handle(0))))
	*(*cgo.Handle)(cell) = cgo.NewHandle(value)
	return cell
}

func held[T any](cell unsafe.Pointer) T { return (*cgo.Handle)(cell).Value().(T) }

// logPanic is deferred by callbacks that can return no error: a panic must not unwind through the library.
func logPanic() {
	if reason := recover(); reason != nil {
		log.Print("jitc: a callback panicked: ", reason)
	}
}

//export jitcGoRelease
func jitcGoRelease(cell unsafe.Pointer) {
	(*cgo.Handle)(cell).Delete()
	C.free(cell)
}

//export jitcGoLog
func jitcGoLog(cell unsafe.Pointer, level C.jitc_log_level, message *C.char) {
	defer logPanic()
	held[func(LogLevel, string)](cell)(LogLevel(level), C.GoString(message))
}

//export jitcGoParallelFor
func jitcGoParallelFor(cell unsafe.Pointer, count C.size_t, task C.jitc_task_callback, data unsafe.Pointer) {
	tasks := make([]sync.Once, count)
	defer func() { // Waits for tasks that are still running, and keeps the others from starting.
		for i := range tasks {
			tasks[i].Do(func() {})
		}
	}()
	defer logPanic()
	held[ParallelFor](cell)(int(count), func(i int) { tasks[i].Do(func() { runTask(task, data, i) }) })
}

//export jitcGoAllocate
func jitcGoAllocate(cell unsafe.Pointer, size, alignment C.size_t) unsafe.Pointer {
	defer logPanic()
	return held[Allocator](cell).Allocate(int(size), int(alignment))
}

//export jitcGoFree
func jitcGoFree(cell, data unsafe.Pointer, size C.size_t) {
	defer logPanic()
	held[Allocator](cell).Free(data, int(size))
}

//export jitcGoAllocateResult
func jitcGoAllocateResult(cell unsafe.Pointer, result C.size_t, dims *C.int64_t, rank, _ C.size_t) unsafe.Pointer {
	made := held[*allocations](cell)
	defer func() { // A panic must not unwind through the library.
		if reason := recover(); reason != nil {
			made.err = &Error{Code: CodeResourceExhausted, Message: fmt.Sprintf("allocating result %d: %v", result, reason)}
		}
	}()
	return made.add(int(result), unsafe.Slice((*int64)(unsafe.Pointer(dims)), rank))
}

// lend runs a callback whose arrays last only until it returns, and gives C its error.
func lend(callback func(owner *callArrays) error) (result *C.jitc_error) {
	defer func() { // A panic must not unwind through the library.
		if reason := recover(); reason != nil {
			result = C.jitc_error_create(C.JITC_INTERNAL, cString(fmt.Sprint("panic: ", reason)))
		}
	}()
	owner := &callArrays{}
	defer owner.ended.Store(true)
	err := callback(owner)
	if err == nil {
		return nil
	}
	coded := &Error{Code: CodeInternal}
	errors.As(err, &coded)
	return C.jitc_error_create(C.jitc_code(coded.Code), cString(err.Error()))
}

//export jitcGoCustomCall
func jitcGoCustomCall(cell unsafe.Pointer, call *C.jitc_call) *C.jitc_error {
	registered := held[customCall](cell)
	return lend(func(owner *callArrays) error { return registered.f(newCall(call, owner, registered.onGPU)) })
}

//export jitcGoSend
func jitcGoSend(cell unsafe.Pointer, channel C.int64_t, t *C.jitc_type, data unsafe.Pointer) *C.jitc_error {
	return useChannel(held[Channels](cell).Send, channel, t, data)
}

//export jitcGoRecv
func jitcGoRecv(cell unsafe.Pointer, channel C.int64_t, t *C.jitc_type, data unsafe.Pointer) *C.jitc_error {
	return useChannel(held[Channels](cell).Recv, channel, t, data)
}

//export jitcGoAllGather
func jitcGoAllGather(cell unsafe.Pointer, group *C.jitc_group, from, to unsafe.Pointer, size C.size_t, stream unsafe.Pointer) *C.jitc_error {
	c := held[heldCollectives](cell)
	return c.serve(from, to, stream, size, size*group.size, func(t Transfer) error { return c.AllGather(newGroup(group), t) })
}

//export jitcGoAllToAll
func jitcGoAllToAll(cell unsafe.Pointer, group *C.jitc_group, from, to unsafe.Pointer, size C.size_t, stream unsafe.Pointer) *C.jitc_error {
	c, all := held[heldCollectives](cell), size*group.size
	return c.serve(from, to, stream, all, all, func(t Transfer) error { return c.AllToAll(newGroup(group), t) })
}

//export jitcGoPermute
func jitcGoPermute(cell unsafe.Pointer, source, target C.int32_t, from, to unsafe.Pointer, size C.size_t, stream unsafe.Pointer) *C.jitc_error {
	c := held[heldCollectives](cell)
	return c.serve(from, to, stream, size, size, func(t Transfer) error { return c.Permute(int32(source), int32(target), t) })
}

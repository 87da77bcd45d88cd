package jitc

// #include <jitc/jitc.h>
import "C"

import "unsafe"

// DLTensor is the address of a DLPack DLTensor, in memory that is not Go's.
type DLTensor unsafe.Pointer

// DLPackDType is a tensor's element type, or 0 if jitc has no such type.
func DLPackDType(tensor DLTensor) DType {
	return DType(C.jitc_dl_tensor_dtype((*C.jitc_dl_tensor)(tensor)))
}

// DLPack shares the buffer's memory as a DLManagedTensorVersioned, whose consumer calls its deleter.
// It also gives the DLTensor within that.
func (b *Buffer) DLPack() (managed unsafe.Pointer, tensor DLTensor, err error) {
	var c *C.jitc_dl_managed_tensor
	err = invoke(func() *C.jitc_error {
		return C.jitc_buffer_to_dlpack(b.c, C.jitc_dtype(b.t.DType), ints(b.t.Dims), C.size_t(len(b.t.Dims)), &c)
	}, b)
	if err != nil {
		return nil, nil, err
	}
	c.tensor.data = unsafe.Add(c.tensor.data, b.start)
	return unsafe.Pointer(c), DLTensor(&c.tensor), nil
}

// UnversionedDLPack is DLPack as a DLManagedTensor, for a consumer that predates DLPack 1.
func (b *Buffer) UnversionedDLPack() (managed unsafe.Pointer, tensor DLTensor, err error) {
	var c *C.jitc_dl_unversioned_tensor
	err = invoke(func() *C.jitc_error {
		return C.jitc_buffer_to_dlpack_unversioned(b.c, C.jitc_dtype(b.t.DType), ints(b.t.Dims), C.size_t(len(b.t.Dims)), &c)
	}, b)
	if err != nil {
		return nil, nil, err
	}
	c.tensor.data = unsafe.Add(c.tensor.data, b.start)
	return unsafe.Pointer(c), DLTensor(&c.tensor), nil
}

// DLPackView borrows a tensor's memory, which must be on the device. It may have any strides. A
// tensor does not tell how far its memory reaches, so that goes unchecked.
func (d *Device) DLPackView(tensor DLTensor) (View, error) {
	var c C.jitc_view
	if err := invoke(func() *C.jitc_error { return C.jitc_dl_tensor_view((*C.jitc_dl_tensor)(tensor), d.c, &c) }, d); err != nil {
		return View{}, err
	}
	list := func(first *C.int64_t) []int64 {
		if first == nil {
			return nil
		}
		return unsafe.Slice((*int64)(unsafe.Pointer(first)), c.rank)
	}
	// The size is SIZE_MAX, which is that again when it is converted back.
	memory := Array{Type: Type{DType: DType(c.dtype)}, data: c.data, size: int(c.size), onGPU: !d.onHost, owner: foreign{}}
	return memory.Strided(0, list(c.dims), list(c.strides)), nil
}

// foreign is the owner of memory that the caller keeps alive.
type foreign struct{}

func (foreign) beginUse() error { return nil }
func (foreign) endUse()         {}

// LaunchDLPack is Launch, on borrowed tensors.
func (e *Executable) LaunchDLPack(state *LaunchState, outputs []DLTensor, inputs ...DLTensor) error {
	list := func(tensors []DLTensor) **C.jitc_dl_tensor {
		return (**C.jitc_dl_tensor)(unsafe.Pointer(first(tensors)))
	}
	// The library checks the tensors, so there are no arrays to list.
	return expectations{}.launch(e, state, nil, nil, func(c *C.jitc_launch_state, _, _ arrayLists) *C.jitc_error {
		return C.jitc_executable_launch_dlpack(e.c, c,
			list(inputs), C.size_t(len(inputs)), list(outputs), C.size_t(len(outputs)))
	})
}

// Event is the work that a stream had been given at one moment. A tensor names no stream, so
// events order the work of the libraries that share it.
type Event struct{ handle[*C.jitc_event] }

// RecordEvent stands for the work that has been queued on the stream so far.
func (d *Device) RecordEvent(stream *Stream) (*Event, error) {
	event := &Event{}
	return owned(event, invoke(func() *C.jitc_error {
		return C.jitc_event_record(d.c, stream.pointer(), &event.c)
	}, d, orNull(stream)))
}

// OrderBefore makes the stream's later work wait for the event's. The caller does not wait.
func (e *Event) OrderBefore(stream *Stream) error {
	return invoke(func() *C.jitc_error { return C.jitc_event_order_before(e.c, stream.pointer()) }, e, orNull(stream))
}

// Close releases the event. Streams that wait for it still do.
func (e *Event) Close() { e.close() }

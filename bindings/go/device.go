package jitc

// #include <jitc/jitc.h>
import "C"

import "unsafe"

// Device is where programs run and buffers live.
type Device struct {
	handle[*C.jitc_device]
	onHost bool
}

// OpenDevice opens "cpu", "cpu:ARCH", "cuda", "cuda:N" or "reference".
func (c *Context) OpenDevice(name string) (*Device, error) {
	device := &Device{}
	err := invoke(func() *C.jitc_error { return C.jitc_device_open(c.c, cString(name), &device.c) }, c)
	device.onHost = bool(C.jitc_device_uses_host_memory(device.c))
	return owned(device, err)
}

// Close leaves what was made on the device usable.
func (d *Device) Close() { d.close() }

// DeviceInfo describes a device, and its use of memory in bytes.
type DeviceInfo struct {
	Target, Description     string
	UsesHostMemory          bool // Launches take slices, as well as buffers.
	MemoryInUse, PeakMemory int
}

// Info describes the device as it is now.
func (d *Device) Info() DeviceInfo {
	return inspect(d, func() DeviceInfo {
		return DeviceInfo{
			Target:         C.GoString(C.jitc_device_target(d.c)),
			Description:    C.GoString(C.jitc_device_description(d.c)),
			UsesHostMemory: d.onHost,
			MemoryInUse:    int(C.jitc_device_memory_in_use(d.c)),
			PeakMemory:     int(C.jitc_device_peak_memory(d.c)),
		}
	})
}

// Synchronize waits for the default stream, and reports its errors.
func (d *Device) Synchronize() error {
	return invoke(func() *C.jitc_error { return C.jitc_device_synchronize(d.c) }, d)
}

// Stream is a queue of work. A nil *Stream is the device's default one.
type Stream struct{ handle[*C.jitc_stream] }

// NewStream makes a stream.
func (d *Device) NewStream() (*Stream, error) {
	stream := &Stream{}
	return owned(stream, invoke(func() *C.jitc_error { return C.jitc_stream_create(d.c, &stream.c) }, d))
}

// WrapStream borrows the caller's CUstream.
func (d *Device) WrapStream(native unsafe.Pointer) (*Stream, error) {
	stream := &Stream{}
	return owned(stream, invoke(func() *C.jitc_error { return C.jitc_stream_wrap(d.c, native, &stream.c) }, d))
}

// Close releases the stream.
func (s *Stream) Close() { s.close() }

func (s *Stream) pointer() *C.jitc_stream { return orNull(s).c }

// Native is the CUstream, for as long as s is open.
func (s *Stream) Native() unsafe.Pointer {
	return inspect(orNull(s), func() unsafe.Pointer { return C.jitc_stream_native(s.pointer()) })
}

// Synchronize waits for the stream, and reports its errors.
func (s *Stream) Synchronize() error {
	return invoke(func() *C.jitc_error { return C.jitc_stream_synchronize(s.pointer()) }, orNull(s))
}

// Buffer is an array in a device's memory.
type Buffer struct {
	handle[*C.jitc_buffer]
	t            Type
	start, slack C.size_t // Of the slack bytes that align the array, start come before it.
	onGPU        bool
}

// NewBuffer allocates an array, uninitialised.
func (d *Device) NewBuffer(t Type) (buffer *Buffer, err error) {
	err = using(func() error {
		buffer, err = d.newBuffer(t, 1)
		return err
	}, d)
	return buffer, err
}

// bufferAlignment is that of the library's buffers.
const bufferAlignment = 64

// newBuffer needs d to be in use.
func (d *Device) newBuffer(t Type, alignment int) (*Buffer, error) {
	size, err := t.byteSize()
	if err != nil {
		return nil, err
	}
	buffer := &Buffer{t: t.clone(), onGPU: !d.onHost}
	if alignment > bufferAlignment {
		buffer.slack = C.size_t(alignment - 1)
	}
	var c *C.jitc_buffer
	err = check(C.jitc_buffer_create(d.c, C.size_t(size)+buffer.slack, &c))
	buffer.c, buffer.start = c, -C.size_t(uintptr(C.jitc_buffer_data(c)))&buffer.slack
	return owned(buffer, err)
}

// Close releases the memory, after any work that is queued on it.
func (b *Buffer) Close() { b.close() }

// Array is the buffer as an argument of a launch.
func (b *Buffer) Array() Array {
	return Array{Type: b.t.clone(), data: b.Pointer(), size: b.Size(), onGPU: b.onGPU, owner: b}
}

// Pointer is the device's address of the memory, for as long as b is open.
func (b *Buffer) Pointer() unsafe.Pointer {
	return inspect(b, func() unsafe.Pointer { return unsafe.Add(C.jitc_buffer_data(b.c), b.start) })
}

// Size is in bytes.
func (b *Buffer) Size() int { return inspect(b, func() int { return int(b.size()) }) }

func (b *Buffer) size() C.size_t { return C.jitc_buffer_size(b.c) - b.slack }

// transfer checks that host is a slice like the buffer, then copies its bytes in or out.
func (b *Buffer) transfer(role string, host Array, copyBytes func([]byte) *C.jitc_error) error {
	if err := host.checkViewable(); err != nil {
		return err
	}
	return using(func() error {
		if !host.Equal(b.t) || C.size_t(host.size) != b.size() {
			return invalid("the %s is %d bytes of %v in a slice, not %v", role, host.size, host.Type, b.t)
		}
		return check(copyBytes(host.bytes()))
	}, b)
}

// Write copies from a view of a slice. It waits, since C may not keep Go's memory.
func (b *Buffer) Write(from Array) error {
	return b.transfer("source", from, func(bytes []byte) *C.jitc_error {
		return C.jitc_buffer_write(b.c, b.start, unsafe.Pointer(unsafe.SliceData(bytes[:])), C.size_t(len(bytes)), nil)
	})
}

// Read copies to a view of a slice, and waits.
func (b *Buffer) Read(to Array) error {
	return b.transfer("destination", to, func(bytes []byte) *C.jitc_error {
		return C.jitc_buffer_read(b.c, b.start, unsafe.Pointer(unsafe.SliceData(bytes[:])), C.size_t(len(bytes)), nil)
	})
}

// CopyFrom copies all of another buffer, of the same element type, to the start of this one.
// With a stream, the copy is only queued.
func (b *Buffer) CopyFrom(from *Buffer, stream *Stream) error {
	if !from.t.fitsAtStartOf(b.t) {
		return invalid("the source is %v, not %v", from.t, b.t)
	}
	return using(func() error {
		if from.size() > b.size() {
			return invalid("%d bytes do not fit in a buffer of %d", from.size(), b.size())
		}
		return check(C.jitc_buffer_copy(b.c, b.start, from.c, from.start, from.size(), stream.pointer()))
	}, b, from, orNull(stream))
}

package jitc

/*
#include <jitc/jitc.h>

extern jitc_error* jitcGoSend(void*, int64_t, jitc_type*, void*);
extern jitc_error* jitcGoRecv(void*, int64_t, jitc_type*, void*);
extern jitc_error* jitcGoAllGather(void*, jitc_group*, void*, void*, size_t, void*);
extern jitc_error* jitcGoAllToAll(void*, jitc_group*, void*, void*, size_t, void*);
extern jitc_error* jitcGoPermute(void*, int32_t, int32_t, void*, void*, size_t, void*);
*/
import "C"

import (
	"slices"
	"unsafe"
)

// Channels serves a program's sends and recvs. The array is in host memory, and lasts only until
// the function returns. Recv fills it. An error, or a panic, ends the launch. Either may be nil.
type Channels struct {
	Send, Recv func(channel int64, array Array) error
}

// Group is the ranks that take part in one exchange, and the caller's position among them.
type Group struct {
	Ranks    []int32
	Position int
}

// Transfer is the bytes of one exchange, which last only until the function returns.
// On CUDA they are in device memory: use their Pointer, and queue work on Stream.
type Transfer struct {
	From, To Array
	Stream   unsafe.Pointer
}

// Collectives moves bytes between ranks, as jitc_collectives does. An error, or a panic, ends the launch.
type Collectives interface {
	AllGather(group Group, transfer Transfer) error
	AllToAll(group Group, transfer Transfer) error
	// Permute has -1 for no source, or for no target.
	Permute(source, target int32, transfer Transfer) error
}

type heldCollectives struct {
	Collectives
	onGPU bool
}

// Recv adds an op that takes an array from the host. It returns the array and a token.
func (token Value) Recv(channel int64, t Type) (Value, Value) {
	b := token.builder()
	var next *C.jitc_value
	array := C.jitc_op_recv(b.c, token.pointer(), C.int64_t(channel), C.jitc_dtype(t.DType), ints(t.Dims), C.size_t(len(t.Dims)), &next)
	return b.value(array), b.value(next)
}

// SetChannels serves the channels of later launches.
func (s *LaunchState) SetChannels(channels Channels) error {
	var send C.jitc_send_callback
	var recv C.jitc_recv_callback
	if channels.Send != nil {
		send = C.jitc_send_callback(C.jitcGoSend)
	}
	if channels.Recv != nil {
		recv = C.jitc_recv_callback(C.jitcGoRecv)
	}
	return orNull(s).change(func() *C.jitc_error {
		return C.jitc_launch_state_set_channels(s.pointer(), send, recv, hold(channels), releaseCallback())
	})
}

// SetCollectives gives later launches their rank, and what serves their collectives, which may be nil.
func (s *LaunchState) SetCollectives(rank int32, collectives Collectives) error {
	table := C.jitc_collectives{struct_size: C.sizeof_jitc_collectives}
	if collectives != nil {
		table.all_gather = C.jitc_all_gather_callback(C.jitcGoAllGather)
		table.all_to_all = C.jitc_all_to_all_callback(C.jitcGoAllToAll)
		table.permute = C.jitc_permute_callback(C.jitcGoPermute)
	}
	s = orNull(s)
	return s.change(func() *C.jitc_error {
		return C.jitc_launch_state_set_collectives(s.c, C.int32_t(rank), &table,
			hold(heldCollectives{collectives, s.onGPU}), releaseCallback())
	})
}

func useChannel(f func(int64, Array) error, channel C.int64_t, t *C.jitc_type, data unsafe.Pointer) *C.jitc_error {
	return lend(func(owner *callArrays) error { return f(int64(channel), owner.view(t, data, false)) })
}

func newGroup(group *C.jitc_group) Group {
	return Group{slices.Clone(unsafe.Slice((*int32)(group.ranks), group.size)), int(group.position)}
}

func (c heldCollectives) serve(from, to, stream unsafe.Pointer, fromSize, toSize C.size_t, f func(Transfer) error) *C.jitc_error {
	return lend(func(owner *callArrays) error {
		bytes := func(data unsafe.Pointer, size C.size_t) Array {
			return Array{Type: TypeOf[uint8](int64(size)), data: data, size: int(size), onGPU: c.onGPU, owner: owner}
		}
		return f(Transfer{bytes(from, fromSize), bytes(to, toSize), stream})
	})
}

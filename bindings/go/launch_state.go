package jitc

// #include <jitc/jitc.h>
import "C"

import (
	"context"
	"errors"
	"sync/atomic"
)

// LaunchState is a workspace and a stream, for one launch at a time. A nil *LaunchState borrows one
// from the device.
type LaunchState struct {
	handle[*C.jitc_launch_state]
	launching atomic.Bool
	onGPU     bool
}

// NewLaunchState makes a state whose launches are queued on stream, which may be nil.
func (d *Device) NewLaunchState(stream *Stream) (*LaunchState, error) {
	state := &LaunchState{onGPU: !inspect(d, func() bool { return bool(C.jitc_device_uses_host_memory(d.c)) })}
	if _, err := owned(state, invoke(func() *C.jitc_error { return C.jitc_launch_state_create(d.c, &state.c) }, d)); err != nil {
		return nil, err
	}
	return state, invoke(func() *C.jitc_error { return C.jitc_launch_state_set_stream(state.c, stream.pointer()) }, orNull(stream))
}

// Close waits for the launches that are queued with the state.
func (s *LaunchState) Close() { s.close() }

func (s *LaunchState) pointer() *C.jitc_launch_state { return orNull(s).c }

// reserve keeps others from the state, until launching is cleared.
func (s *LaunchState) reserve() error {
	if s.launching.Swap(true) {
		return invalid("the launch state is in use by another launch")
	}
	return nil
}

// change calls a C function that no launch may overlap.
func (s *LaunchState) change(call func() *C.jitc_error) error {
	if err := s.reserve(); err != nil {
		return err
	}
	defer s.launching.Store(false)
	return invoke(call, s)
}

// Within calls launch, and cancels its launches with this state if ctx ends first.
func (s *LaunchState) Within(ctx context.Context, launch func() error) error {
	cancelled := make(chan error, 1)
	stop := context.AfterFunc(ctx, func() { cancelled <- s.setCancelled(true) })
	err := launch()
	if stop() {
		return err
	}
	if failure := <-cancelled; failure != nil {
		return failure
	}
	if err != nil {
		err = context.Cause(ctx)
	}
	return errors.Join(err, s.setCancelled(false))
}

func (s *LaunchState) setCancelled(cancelled bool) error {
	return invoke(func() *C.jitc_error {
		return C.jitc_launch_state_set_cancelled(s.pointer(), C.bool(cancelled))
	}, orNull(s))
}

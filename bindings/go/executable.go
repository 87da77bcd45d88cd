package jitc

// #include <jitc/jitc.h>
import "C"

import (
	"cmp"
	"slices"
	"time"
	"unsafe"
)

// Executable is a graph compiled for one set of shapes and one target.
type Executable struct {
	handle[*C.jitc_executable]
	parameters, results []Type
	expected            expectations
}

// maxAlignment is the most that an option can promise.
const maxAlignment = 4096

func newExecutable(c *C.jitc_executable, expected expectations, err error) (*Executable, error) {
	e := &Executable{
		parameters: copyTypes(C.jitc_executable_parameter_count(c), func(i C.size_t) *C.jitc_type { return C.jitc_executable_parameter_type(c, i) }),
		results:    copyTypes(C.jitc_executable_result_count(c), func(i C.size_t) *C.jitc_type { return C.jitc_executable_result_type(c, i) }),
		expected:   expected,
	}
	e.c = c
	return owned(e, err)
}

// Compile compiles a graph and loads it on the device.
func (d *Device) Compile(g *Graph, options ...Option) (*Executable, error) {
	g = orNull(g)
	var c *C.jitc_executable
	expected, err := withOptions(options, func(o *C.jitc_options) *C.jitc_error { return C.jitc_graph_compile(g.c, d.c, o, &c) }, g, d)
	expected.onHost = d.onHost
	return newExecutable(c, expected, err)
}

// CompileFor needs no device. The executable can be inspected and marshalled, but not launched.
func (c *Context) CompileFor(g *Graph, target string, options ...Option) (*Executable, error) {
	g = orNull(g)
	var executable *C.jitc_executable
	_, err := withOptions(options, func(o *C.jitc_options) *C.jitc_error {
		return C.jitc_graph_compile_for_target(g.c, c.c, cString(target), o, &executable)
	}, g, c)
	return newExecutable(executable, expectations{onHost: true}, err)
}

// Load opens what MarshalBinary gave. The bytes are code: trust them as you would a shared library.
func (d *Device) Load(data []byte, options ...Option) (*Executable, error) {
	var c *C.jitc_executable
	_, err := withOptions(options, func(o *C.jitc_options) *C.jitc_error {
		return C.jitc_executable_deserialize(unsafe.Pointer(unsafe.SliceData(data[:])), C.size_t(len(data)), d.c, o, &c)
	}, d)
	// The library does not tell what was promised when the code was compiled.
	return newExecutable(c, expectations{onHost: d.onHost, alignment: maxAlignment}, err)
}

// MarshalBinary saves the code, with the graph that it came from.
func (e *Executable) MarshalBinary() ([]byte, error) {
	var bytes *C.jitc_bytes
	if err := invoke(func() *C.jitc_error { return C.jitc_executable_serialize(e.c, &bytes) }, e); err != nil {
		return nil, err
	}
	return takeBytes(bytes), nil
}

// Close waits for the executable's queued launches.
func (e *Executable) Close() { e.close() }

// ExecutableInfo describes an executable.
type ExecutableInfo struct {
	Target              string
	Parameters, Results []Type
	Donors              []int // For each result, the parameter that is donated to it, or -1.
	Kernels             int
	WorkspaceSize       int
	EmbeddedIR          string
}

// Info describes the executable.
func (e *Executable) Info() ExecutableInfo { return inspect(e, e.info) }

func (e *Executable) info() ExecutableInfo {
	info := ExecutableInfo{
		Target:        C.GoString(C.jitc_executable_target(e.c)),
		Parameters:    cloneTypes(e.parameters),
		Results:       cloneTypes(e.results),
		Kernels:       int(C.jitc_executable_kernel_count(e.c)),
		WorkspaceSize: int(C.jitc_executable_workspace_size(e.c)),
		EmbeddedIR:    C.GoString(C.jitc_executable_embedded_ir(e.c)),
	}
	for result := range e.results {
		info.Donors = append(info.Donors, int(C.jitc_executable_donor(e.c, C.size_t(result))))
	}
	return info
}

// checkTypes compares more than the library does, which sees only lengths in bytes.
func checkTypes(what string, arrays []Array, types []Type) error {
	for i := range min(len(arrays), len(types)) {
		if !arrays[i].Equal(types[i]) && !slices.Contains(types[i].Dims, 0) {
			return invalid("%s %d is %v, not %v", what, i, arrays[i].Type, types[i])
		}
	}
	return nil
}

func (e *Executable) launch(state *LaunchState, outputs, inputs []Array,
	call func(state *C.jitc_launch_state, out, in arrayLists) *C.jitc_error) error {
	if err := cmp.Or(checkTypes("input", inputs, e.parameters), checkTypes("output", outputs, e.results)); err != nil {
		return err
	}
	return e.expected.launch(e, state, outputs, inputs, call)
}

// Launch runs on the given arrays, with no copy. On a GPU they are buffers, and the work is queued.
func (e *Executable) Launch(state *LaunchState, outputs []Array, inputs ...Array) error {
	return e.launch(state, outputs, inputs, func(state *C.jitc_launch_state, out, in arrayLists) *C.jitc_error {
		return C.jitc_executable_launch(e.c, state, in.data, in.sizes, in.count, out.data, out.sizes, out.count)
	})
}

// Run launches on a CPU, into new slices.
func (e *Executable) Run(inputs ...Array) ([]Array, error) {
	outputs := allocate(e.results, e.expected.alignment)
	if err := e.Launch(nil, outputs, inputs...); err != nil {
		return nil, err
	}
	return outputs, nil
}

// KernelProfile is what all the runs of one kernel took.
type KernelProfile struct {
	Name, Description string
	Runs              uint64
	Time              time.Duration
	Bytes, Flops      float64
}

// Profile launches, and times each kernel.
func (e *Executable) Profile(state *LaunchState, outputs []Array, inputs ...Array) ([]KernelProfile, error) {
	var p *C.jitc_profile
	err := e.launch(state, outputs, inputs, func(state *C.jitc_launch_state, out, in arrayLists) *C.jitc_error {
		return C.jitc_executable_profile(e.c, state, in.data, in.sizes, in.count, out.data, out.sizes, out.count, &p)
	})
	if err != nil {
		return nil, err
	}
	defer C.jitc_profile_release(p)
	var kernels []KernelProfile
	for i := range C.jitc_profile_entry_count(p) {
		kernels = append(kernels, KernelProfile{
			Name:        C.GoString(C.jitc_profile_name(p, i)),
			Description: C.GoString(C.jitc_profile_description(p, i)),
			Runs:        uint64(C.jitc_profile_run_count(p, i)),
			Time:        time.Duration(float64(C.jitc_profile_seconds(p, i)) * float64(time.Second)),
			Bytes:       float64(C.jitc_profile_bytes(p, i)),
			Flops:       float64(C.jitc_profile_flops(p, i)),
		})
	}
	return kernels, nil
}

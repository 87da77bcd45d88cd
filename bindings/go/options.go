package jitc

// #include <jitc/jitc.h>
import "C"

import "unsafe"

// Option is a setting for one compile. Parameters and results are counted from 0.
type Option func(*settings) error

// settings is the library's options, and what they mean for a launch's arrays.
type settings struct {
	c *C.jitc_options
	expectations
}

// WithParameterType fixes a parameter's unknown dimensions.
func WithParameterType(parameter int, t Type) Option {
	return func(o *settings) error {
		return check(C.jitc_options_set_parameter_type(o.c, C.size_t(parameter), C.jitc_dtype(t.DType), ints(t.Dims), C.size_t(len(t.Dims))))
	}
}

// WithSpecializedDimension has a [Function] compile for each size of an unknown dimension, rather
// than for a class of sizes.
func WithSpecializedDimension(parameter, axis int) Option {
	return func(o *settings) error {
		return check(C.jitc_options_specialize_dimension(o.c, C.size_t(parameter), C.size_t(axis)))
	}
}

// WithBoundedDimension promises that an unknown dimension is at most this large, so that one compile
// serves every size up to that. A larger size is an error.
func WithBoundedDimension(parameter, axis int, most int64) Option {
	return func(o *settings) error {
		return check(C.jitc_options_bound_dimension(o.c, C.size_t(parameter), C.size_t(axis), C.int64_t(most)))
	}
}

// WithStatic has a [Function] compile in the value that each call gives the parameter.
func WithStatic(parameter int) Option {
	return func(o *settings) error {
		o.static = append(o.static, parameter)
		return check(C.jitc_options_set_static(o.c, C.size_t(parameter)))
	}
}

// WithParameterValue makes a parameter static, with this value.
func WithParameterValue(parameter int, a Array) Option {
	return func(o *settings) error {
		if err := a.checkViewable(); err != nil {
			return err
		}
		o.static = append(o.static, parameter)
		return check(C.jitc_options_set_parameter_value(o.c, C.size_t(parameter), C.jitc_dtype(a.DType),
			ints(a.Dims), C.size_t(len(a.Dims)), unsafe.Pointer(unsafe.SliceData(a.bytes()[:])), C.size_t(a.size)))
	}
}

// WithAlignment promises that every array is aligned to this many bytes.
func WithAlignment(bytes int) Option {
	return func(o *settings) error {
		o.alignment = max(o.alignment, bytes)
		return check(C.jitc_options_set_alignment(o.c, C.size_t(bytes)))
	}
}

// WithParameterAlignment promises that of one parameter.
func WithParameterAlignment(parameter, bytes int) Option {
	return func(o *settings) error {
		o.alignment = max(o.alignment, bytes)
		return check(C.jitc_options_set_parameter_alignment(o.c, C.size_t(parameter), C.size_t(bytes)))
	}
}

// WithResultAlignment promises that of one result.
func WithResultAlignment(result, bytes int) Option {
	return func(o *settings) error {
		o.alignment = max(o.alignment, bytes)
		return check(C.jitc_options_set_result_alignment(o.c, C.size_t(result), C.size_t(bytes)))
	}
}

// WithDonation lets one array be both the parameter and the result.
func WithDonation(parameter, result int) Option {
	return func(o *settings) error {
		return check(C.jitc_options_donate(o.c, C.size_t(parameter), C.size_t(result)))
	}
}

// WithDeterministicScatter makes a GPU's scatters give the same bits every time.
func WithDeterministicScatter(enabled bool) Option {
	return func(o *settings) error {
		return check(C.jitc_options_set_deterministic_scatter(o.c, C.bool(enabled)))
	}
}

// WithFastCompile compiles for a CPU in less time, into slower code.
func WithFastCompile(enabled bool) Option {
	return func(o *settings) error { return check(C.jitc_options_set_fast_compile(o.c, C.bool(enabled))) }
}

// WithTF32 lets a GPU's f32 products use tensor cores, at less precision.
func WithTF32(enabled bool) Option {
	return func(o *settings) error { return check(C.jitc_options_set_tf32(o.c, C.bool(enabled))) }
}

// WithEmbeddedIR keeps the LLVM IR in the executable.
func WithEmbeddedIR(enabled bool) Option {
	return func(o *settings) error { return check(C.jitc_options_set_embed_ir(o.c, C.bool(enabled))) }
}

// WithExportLocations keeps source positions in exported IR.
func WithExportLocations(enabled bool) Option {
	return func(o *settings) error { return check(C.jitc_options_set_export_locations(o.c, C.bool(enabled))) }
}

// WithCUDADataDir says where libdevice and ptxas are.
func WithCUDADataDir(path string) Option {
	return func(o *settings) error { return check(C.jitc_options_set_cuda_data_dir(o.c, cString(path))) }
}

// WithPtxasPath logs each GPU kernel's use of resources.
func WithPtxasPath(path string) Option {
	return func(o *settings) error { return check(C.jitc_options_set_ptxas_path(o.c, cString(path))) }
}

// WithDumpDir writes the IR after each pass to a folder.
func WithDumpDir(path string) Option {
	return func(o *settings) error { return check(C.jitc_options_set_dump_dir(o.c, cString(path))) }
}

// withOptions invokes call with the options in the library's form.
func withOptions(options []Option, call func(*C.jitc_options) *C.jitc_error, resources ...resource) (expectations, error) {
	var c *C.jitc_options
	if err := check(C.jitc_options_create(&c)); err != nil {
		return expectations{}, err
	}
	defer C.jitc_options_release(c)
	o := settings{c: c}
	for _, option := range options {
		if err := option(&o); err != nil {
			return expectations{}, err
		}
	}
	return o.expectations, invoke(func() *C.jitc_error { return call(c) }, resources...)
}

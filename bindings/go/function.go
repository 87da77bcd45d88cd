package jitc

// #include <jitc/jitc.h>
import "C"

import "slices"

// Function is a graph that is compiled when it is called: once for each class of sizes, pattern of
// strides and set of static values that it meets.
type Function struct {
	handle[*C.jitc_function]
	results  []Type // As the graph has them.
	expected expectations
	device   *Device // Kept for its results' buffers, even if it is closed.

	parameterNames, resultNames []string
}

// NewFunction compiles nothing yet.
func (d *Device) NewFunction(g *Graph, options ...Option) (*Function, error) {
	g = orNull(g)
	if err := d.beginUse(); err != nil {
		return nil, err
	}
	f := &Function{device: d}
	var c *C.jitc_function
	expected, err := withOptions(options, func(o *C.jitc_options) *C.jitc_error {
		f.results = g.resultTypes()
		f.parameterNames, f.resultNames = g.names()
		return C.jitc_function_create(g.c, d.c, o, &c)
	}, g)
	if err != nil {
		d.endUse()
		return nil, err
	}
	expected.onHost = d.onHost
	f.c, f.keeps, f.expected = c, d, expected
	return owned(f, nil)
}

// Close frees the function's code.
func (f *Function) Close() { f.close() }

func typesOf(arrays []Array) (types typeLists) {
	for _, array := range arrays {
		types.add(array.Type)
	}
	return types
}

// describe makes a call that reads only the static inputs' data.
func (f *Function) describe(inputs []Array, call func(arrayLists, typeLists) *C.jitc_error) error {
	if err := f.expected.checkStatic(inputs); err != nil {
		return err
	}
	return withLists(nil, inputs, func(_, in arrayLists) *C.jitc_error { return call(in, typesOf(inputs)) }, f)
}

// checkOutputs leaves a flat output's length to the library.
func (f *Function) checkOutputs(outputs, inputs []Array) error {
	shaped := false
	for i := range min(len(outputs), len(f.results)) {
		if outputs[i].DType != f.results[i].DType {
			return invalid("output %d has the element type %v, not %v", i, outputs[i].DType, f.results[i].DType)
		}
		shaped = shaped || len(outputs[i].Dims) > 1
	}
	if !shaped {
		return nil
	}
	types, err := f.Results(inputs...)
	for i := range min(len(outputs), len(types)) {
		if len(outputs[i].Dims) > 1 && !slices.Contains(types[i].Dims, Unknown) && !outputs[i].Equal(types[i]) {
			return invalid("output %d is %v, not %v", i, outputs[i].Type, types[i])
		}
	}
	return err
}

// Launch finds or compiles the executable for the inputs, and launches it. Each output has its
// result's shape, or is a vector of as many elements. A result whose size depends on data needs Run,
// RunViews or LaunchViews.
func (f *Function) Launch(state *LaunchState, outputs []Array, inputs ...Array) error {
	if err := f.checkOutputs(outputs, inputs); err != nil {
		return err
	}
	t := typesOf(inputs)
	return f.expected.launch(f, state, outputs, inputs, func(state *C.jitc_launch_state, out, in arrayLists) *C.jitc_error {
		return C.jitc_function_call(f.c, state, in.data, in.sizes, first(t.dtypes), first(t.ranks), ints(t.dims),
			in.count, out.data, out.sizes, out.count)
	})
}

// Run is RunViews on whole arrays, with no launch state.
func (f *Function) Run(inputs ...Array) ([]Array, error) {
	views := make([]View, len(inputs))
	for i, input := range inputs {
		if size, err := input.byteSize(); err == nil && size < input.size { // A view would allow that.
			return nil, invalid("input %d has %d bytes, but %v takes %d", i, input.size, input.Type, size)
		}
		views[i] = input.View()
	}
	return f.RunViews(nil, views...)
}

// RunNamed is Run by name. A result without a name goes by its index: "0", "1" and so on.
func (f *Function) RunNamed(inputs map[string]Array) (map[string]Array, error) {
	for name := range inputs {
		if !slices.Contains(f.parameterNames, name) {
			return nil, invalid("the graph has no parameter '%s'", name)
		}
	}
	ordered := make([]Array, len(f.parameterNames))
	for i, name := range f.parameterNames {
		if name == "" {
			return nil, invalid("parameter %d has no name", i)
		}
		input, found := inputs[name]
		if !found {
			return nil, invalid("there is no input for '%s'", name)
		}
		ordered[i] = input
	}
	results, err := f.Run(ordered...)
	if err != nil {
		return nil, err
	}
	named := make(map[string]Array, len(results))
	for i, result := range results {
		named[f.resultNames[i]] = result
	}
	return named, nil
}

// Results tells the types of a call's results. Only static inputs need data. A dimension that data
// decide is Unknown.
func (f *Function) Results(inputs ...Array) ([]Type, error) {
	return f.withResultDims(func(dims []int64) error {
		return f.describe(inputs, func(in arrayLists, t typeLists) *C.jitc_error {
			return C.jitc_function_result_dims(f.c, in.data, in.sizes, first(t.dtypes), first(t.ranks), ints(t.dims),
				in.count, ints(dims), C.size_t(len(dims)))
		})
	})
}

// ResultBounds is Results, but a dimension that data decide is the most that it can be, if it has a
// bound.
func (f *Function) ResultBounds(inputs ...Array) ([]Type, error) {
	return f.withResultDims(func(dims []int64) error {
		return f.describe(inputs, func(in arrayLists, t typeLists) *C.jitc_error {
			return C.jitc_function_result_bounds(f.c, in.data, in.sizes, first(t.dtypes), first(t.ranks), ints(t.dims),
				in.count, ints(dims), C.size_t(len(dims)))
		})
	})
}

// withResultDims gives the results' types, with the dimensions that write lists.
func (f *Function) withResultDims(write func(dims []int64) error) ([]Type, error) {
	var out typeLists
	for _, result := range f.results {
		out.add(result)
	}
	if err := write(out.dims); err != nil {
		return nil, err
	}
	types := make([]Type, len(f.results))
	for i, result := range f.results {
		rank := len(result.Dims)
		types[i], out.dims = Type{result.DType, out.dims[:rank:rank]}, out.dims[rank:]
	}
	return types, nil
}

// Specialize compiles for exactly these shapes, and ahead of a call with them.
// Only static inputs need data.
func (f *Function) Specialize(inputs ...Array) (*Executable, error) {
	var c *C.jitc_executable
	err := f.describe(inputs, func(in arrayLists, t typeLists) *C.jitc_error {
		return C.jitc_function_specialize(f.c, in.data, in.sizes, first(t.dtypes), first(t.ranks), ints(t.dims), in.count, &c)
	})
	return newExecutable(c, f.expected, err)
}

package jitc

// #include <jitc/jitc.h>
import "C"

// Function is a graph that is compiled when it is called: once for each set of shapes and static
// values that it meets.
type Function struct {
	handle[*C.jitc_function]
	results  []Type // As the graph has them.
	expected expectations
}

// NewFunction compiles nothing yet.
func (d *Device) NewFunction(g *Graph, options ...Option) (*Function, error) {
	g = orNull(g)
	f := &Function{}
	var c *C.jitc_function
	expected, err := withOptions(options, func(o *C.jitc_options) *C.jitc_error {
		f.results = g.resultTypes()
		return C.jitc_function_create(g.c, d.c, o, &c)
	}, g, d)
	expected.onHost = d.onHost
	f.c, f.expected = c, expected
	return owned(f, err)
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
		if len(outputs[i].Dims) > 1 && !outputs[i].Equal(types[i]) {
			return invalid("output %d is %v, not %v", i, outputs[i].Type, types[i])
		}
	}
	return err
}

// Launch finds or compiles the executable for the inputs, and launches it. Each output has its
// result's shape, or is a vector of as many elements.
func (f *Function) Launch(state *LaunchState, outputs []Array, inputs ...Array) error {
	if err := f.checkOutputs(outputs, inputs); err != nil {
		return err
	}
	return f.launch(state, outputs, inputs)
}

func (f *Function) launch(state *LaunchState, outputs, inputs []Array) error {
	t := typesOf(inputs)
	return f.expected.launch(f, state, outputs, inputs, func(state *C.jitc_launch_state, out, in arrayLists) *C.jitc_error {
		return C.jitc_function_call(f.c, state, in.data, in.sizes, first(t.dtypes), first(t.ranks), ints(t.dims),
			in.count, out.data, out.sizes, out.count)
	})
}

// Run launches on a CPU, into new slices.
func (f *Function) Run(inputs ...Array) ([]Array, error) {
	types, err := f.Results(inputs...)
	if err != nil {
		return nil, err
	}
	outputs := allocate(types, f.expected.alignment)
	if err := f.launch(nil, outputs, inputs); err != nil {
		return nil, err
	}
	return outputs, nil
}

// Results tells the types of a call's results. Only static inputs need data.
func (f *Function) Results(inputs ...Array) ([]Type, error) {
	var out typeLists
	for _, result := range f.results {
		out.add(result)
	}
	err := f.describe(inputs, func(in arrayLists, t typeLists) *C.jitc_error {
		return C.jitc_function_result_dims(f.c, in.data, in.sizes, first(t.dtypes), first(t.ranks), ints(t.dims),
			in.count, ints(out.dims), C.size_t(len(out.dims)))
	})
	if err != nil {
		return nil, err
	}
	types := make([]Type, len(f.results))
	for i, result := range f.results {
		rank := len(result.Dims)
		types[i], out.dims = Type{result.DType, out.dims[:rank:rank]}, out.dims[rank:]
	}
	return types, nil
}

// Specialize compiles ahead of a call. Only static inputs need data.
func (f *Function) Specialize(inputs ...Array) (*Executable, error) {
	var c *C.jitc_executable
	err := f.describe(inputs, func(in arrayLists, t typeLists) *C.jitc_error {
		return C.jitc_function_specialize(f.c, in.data, in.sizes, first(t.dtypes), first(t.ranks), ints(t.dims), in.count, &c)
	})
	return newExecutable(c, f.expected, err)
}

package jitc

// #include <jitc/jitc.h>
import "C"

import (
	"cmp"
	"runtime"
	"strconv"
	"unsafe"
)

// Graph is a finished function from arrays to arrays. It can be compiled, or be an op's region.
type Graph struct{ handle[*C.jitc_graph] }

func newGraph(c *C.jitc_graph) *Graph {
	graph := &Graph{}
	graph.c = c
	runtime.SetFinalizer(graph, (*Graph).free) // Not Close: see pointer.
	return graph
}

// Parse reads StableHLO, as text or bytecode, or ONNX. Errors quote fileName.
func Parse(source []byte, fileName string) (*Graph, error) {
	var c *C.jitc_graph
	if err := check(C.jitc_graph_parse(unsafe.Pointer(unsafe.SliceData(source[:])), C.size_t(len(source)), cString(fileName), &c)); err != nil {
		return nil, err
	}
	return newGraph(c), nil
}

// Load is Parse on a file. An ONNX model's external data are read from its folder.
func Load(path string) (*Graph, error) {
	var c *C.jitc_graph
	if err := check(C.jitc_graph_load(cString(path), &c)); err != nil {
		return nil, err
	}
	return newGraph(c), nil
}

// Close leaves what was compiled or built from the graph usable.
func (g *Graph) Close() { g.close() }

// pointer lends the graph to an op. That use has no end, so only the collector frees a region.
func (g *Graph) pointer() *C.jitc_graph {
	if g == nil || g.beginUse() != nil {
		return nil
	}
	return g.c
}

// Parameters lists the types of the graph's parameters.
func (g *Graph) Parameters() []Type {
	return inspect(g, func() []Type {
		return copyTypes(C.jitc_graph_parameter_count(g.c), func(i C.size_t) *C.jitc_type { return C.jitc_graph_parameter_type(g.c, i) })
	})
}

// Results lists the types of the graph's results.
func (g *Graph) Results() []Type { return inspect(g, g.resultTypes) }

func (g *Graph) resultTypes() []Type {
	return copyTypes(C.jitc_graph_result_count(g.c), func(i C.size_t) *C.jitc_type { return C.jitc_graph_result_type(g.c, i) })
}

// ParameterName may be empty.
func (g *Graph) ParameterName(index int) string {
	return inspect(g, func() string { return C.GoString(C.jitc_graph_parameter_name(g.c, C.size_t(index))) })
}

// ResultName may be empty.
func (g *Graph) ResultName(index int) string {
	return inspect(g, func() string { return C.GoString(C.jitc_graph_result_name(g.c, C.size_t(index))) })
}

// FindParameter is the index of the first parameter of that name, or -1.
func (g *Graph) FindParameter(name string) int {
	return g.find(func() C.int64_t { return C.jitc_graph_find_parameter(g.c, cString(name)) })
}

// FindResult is the index of the first result of that name, or -1.
func (g *Graph) FindResult(name string) int {
	return g.find(func() C.int64_t { return C.jitc_graph_find_result(g.c, cString(name)) })
}

// find gives -1 for a closed graph too.
func (g *Graph) find(index func() C.int64_t) int {
	return inspect(g, func() int { return int(index()) + 1 }) - 1
}

// names is for a graph that is in use. A result without a name gets its index.
func (g *Graph) names() (parameters, results []string) {
	for i := range C.jitc_graph_parameter_count(g.c) {
		parameters = append(parameters, C.GoString(C.jitc_graph_parameter_name(g.c, i)))
	}
	for i := range C.jitc_graph_result_count(g.c) {
		results = append(results, cmp.Or(C.GoString(C.jitc_graph_result_name(g.c, i)), strconv.Itoa(int(i))))
	}
	return parameters, results
}

// MarshalText gives the graph as StableHLO.
func (g *Graph) MarshalText() ([]byte, error) {
	var text *C.jitc_bytes
	if err := invoke(func() *C.jitc_error { return C.jitc_graph_print(g.c, &text) }, g); err != nil {
		return nil, err
	}
	return takeBytes(text), nil
}

// CompileAhead writes name.h and libname.a into dir. They run the graph without jitc.
func (c *Context) CompileAhead(g *Graph, targets, name, dir string, options ...Option) error {
	g = orNull(g)
	_, err := withOptions(options, func(o *C.jitc_options) *C.jitc_error {
		return C.jitc_graph_compile_ahead(g.c, c.c, cString(targets), o, cString(name), cString(dir))
	}, g, c)
	return err
}

// Export gives the program at one stage of compiling for a target, such as "cpu" or "cuda:sm_90".
func (c *Context) Export(g *Graph, target string, stage Stage, format Format, options ...Option) ([]byte, error) {
	g = orNull(g)
	var bytes *C.jitc_bytes
	_, err := withOptions(options, func(o *C.jitc_options) *C.jitc_error {
		return C.jitc_graph_export(g.c, c.c, cString(target), o, C.jitc_stage(stage), C.jitc_format(format), &bytes)
	}, g, c)
	if err != nil {
		return nil, err
	}
	return takeBytes(bytes), nil
}

package jitc

// #include <jitc/jitc.h>
import "C"

// NotMapped is the axis, for Vmap, of a parameter that the whole batch shares.
const NotMapped = C.JITC_NOT_MAPPED

func (g *Graph) transformed(transform func(out **C.jitc_graph) *C.jitc_error) (*Graph, error) {
	var c *C.jitc_graph
	if err := invoke(func() *C.jitc_error { return transform(&c) }, g); err != nil {
		return nil, err
	}
	return newGraph(c), nil
}

func int64s(numbers []int) []int64 {
	wide := make([]int64, len(numbers))
	for i, number := range numbers {
		wide[i] = int64(number)
	}
	return wide
}

// ValueAndGrad is a graph that gives the results of g, then the gradient of the first, a scalar
// float, for each of parameters.
func (g *Graph) ValueAndGrad(parameters ...int) (*Graph, error) {
	return g.transformed(func(out **C.jitc_graph) *C.jitc_error {
		return C.jitc_graph_value_and_grad(g.c, ints(int64s(parameters)), C.size_t(len(parameters)), out)
	})
}

// VJP is reverse mode. The new graph takes the parameters of g, then a cotangent for each result of
// floats or complex numbers. It gives a cotangent for each such parameter.
func (g *Graph) VJP() (*Graph, error) {
	return g.transformed(func(out **C.jitc_graph) *C.jitc_error { return C.jitc_graph_vjp(g.c, out) })
}

// JVP is forward mode. The new graph takes the parameters of g, then a tangent for each that holds
// floats or complex numbers. It gives the results, then a tangent for each such result.
func (g *Graph) JVP() (*Graph, error) {
	return g.transformed(func(out **C.jitc_graph) *C.jitc_error { return C.jitc_graph_jvp(g.c, out) })
}

// Vmap is a graph that runs g for each member of a batch of size, which may be Unknown. Parameter i
// gains the batch as its dimension axes[i], unless that is NotMapped. Each result gains it as its first.
func (g *Graph) Vmap(size int64, axes ...int) (*Graph, error) {
	return g.transformed(func(out **C.jitc_graph) *C.jitc_error {
		return C.jitc_graph_vmap(g.c, ints(int64s(axes)), C.size_t(len(axes)), C.int64_t(size), out)
	})
}

package jitc

// #include <jitc/jitc.h>
import "C"

import "slices"

// region builds a nested graph whose parameters are like the given values, and returns its results
// too. Meanwhile every op goes to that graph, whichever one its operands belong to.
func (b *Builder) region(like []Value, body func(parameters []Value) []Value) (*Graph, []Value) {
	outer := b.c
	region := newGraph(C.jitc_graph_create_nested(outer, nil))
	b.regions = append(b.regions, region)
	b.enter(region.c)
	defer b.enter(outer)

	parameters := make([]Value, len(like))
	for i, x := range like {
		parameters[i] = b.Parameter("", x.Type())
	}
	results := body(parameters)
	if err := check(C.jitc_graph_finish(region.c, valuePointers(results), C.size_t(len(results))), b); b.err == nil {
		b.err = err
	}
	return region, results
}

func (b *Builder) enter(graph *C.jitc_graph) {
	if b.root != nil {
		b.c = graph
	}
}

func (b *Builder) branch(body func() []Value) (*Graph, []Value) {
	return b.region(nil, func([]Value) []Value { return body() })
}

// asMany pads results, since a region that has failed has none, but its user still expects them.
func (b *Builder) asMany(results, like []Value) []Value {
	return append(results, b.values(make([]*C.jitc_value, max(len(like)-len(results), 0)))...)
}

func (b *Builder) loopRegions(state []Value, condition func([]Value) Value, body func([]Value) []Value) (test, step *Graph) {
	test, _ = b.region(state, func(x []Value) []Value { return []Value{condition(x)} })
	step, _ = b.region(state, body)
	return test, step
}

// WhileLoop replaces the state by body(state) for as long as condition(state).
//
// Here and in the other methods that take functions, each is called once, to build a region. It may
// use any value that is in scope, but those that it makes serve only within it.
func (b *Builder) WhileLoop(state []Value, condition func(state []Value) Value, body func(state []Value) []Value) []Value {
	test, step := b.loopRegions(state, condition, body)
	return b.While(test, step, state)
}

// BoundedLoop is WhileLoop for at most limit steps, which lets reverse mode keep them all. A launch
// in which the loop would take more fails.
func (b *Builder) BoundedLoop(limit int64, state []Value, condition func(state []Value) Value, body func(state []Value) []Value) []Value {
	test, step := b.loopRegions(state, condition, body)
	return b.BoundedWhile(test, step, limit, state)
}

// ForLoop replaces the state by body(i, state) for each i below count, an integer scalar.
func (b *Builder) ForLoop(count Value, state []Value, body func(i Value, state []Value) []Value) []Value {
	return b.WhileLoop(append([]Value{count.ScalarLike(0)}, state...),
		func(x []Value) Value { return x[0].Compare(LT, count) },
		func(x []Value) []Value { return append([]Value{x[0].Add(x[0].ScalarLike(1))}, body(x[0], x[1:])...) },
	)[1:]
}

// IfElse runs one of the two branches.
func (b *Builder) IfElse(predicate Value, onTrue, onFalse func() []Value) []Value {
	first, results := b.branch(onTrue)
	second, _ := b.branch(onFalse)
	return b.asMany(b.If(predicate, first, second, nil), results)
}

// Switch runs the branch that the i32 scalar index names, or the last if that is out of range.
func (b *Builder) Switch(index Value, branches ...func() []Value) []Value {
	graphs := make([]*Graph, len(branches))
	var results []Value
	for i, body := range branches {
		graphs[i], results = b.branch(body)
	}
	return b.asMany(b.Case(index, graphs, nil), results)
}

// Recomputed is what body gives. Reverse mode keeps only what that uses, and computes the rest again.
func (b *Builder) Recomputed(body func() []Value) []Value {
	callee, results := b.branch(body)
	return b.asMany(b.Recompute(callee, nil), results)
}

// CustomVJP is function(arguments), for which reverse mode takes rule(arguments, cotangents) to be
// the arguments' cotangents. The two can use no other value, and all that they take and give must
// be floats or complex numbers.
func (b *Builder) CustomVJP(arguments []Value, function func(arguments []Value) []Value,
	rule func(arguments, cotangents []Value) []Value) []Value {
	n := len(arguments)
	callee, results := b.region(arguments, function)
	reverse, _ := b.region(slices.Concat(arguments, results), func(x []Value) []Value { return rule(x[:n:n], x[n:]) })
	return b.asMany(b.CallWithVjp(callee, reverse, arguments), results)
}

// CustomJVP is the same, where the rule gives the results and their tangents.
func (b *Builder) CustomJVP(arguments []Value, function func(arguments []Value) []Value,
	rule func(arguments, tangents []Value) (results, resultTangents []Value)) []Value {
	n := len(arguments)
	callee, results := b.region(arguments, function)
	forward, _ := b.region(slices.Concat(arguments, arguments), func(x []Value) []Value {
		results, tangents := rule(x[:n:n], x[n:])
		return slices.Concat(results, tangents)
	})
	return b.asMany(b.CallWithJvp(callee, forward, arguments), results)
}

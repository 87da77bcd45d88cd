package jitc

// #include <jitc/jitc.h>
import "C"

import "unsafe"

// Tile says, along one axis, which of how many equal tiles a partition holds.
type Tile struct{ Position, Count int64 }

// ParsePartitioned reads StableHLO for several devices, as the graph that each of them runs.
func ParsePartitioned(source []byte, fileName string, replicas, partitions int) (*Graph, error) {
	var c *C.jitc_graph
	if err := check(C.jitc_graph_parse_partitioned(unsafe.Pointer(unsafe.SliceData(source[:])), C.size_t(len(source)),
		cString(fileName), C.size_t(replicas), C.size_t(partitions), &c)); err != nil {
		return nil, err
	}
	return newGraph(c), nil
}

// ParameterTile is the part of a parameter that a partition holds.
func (g *Graph) ParameterTile(index, partition, axis int) Tile {
	return inspect(g, func() Tile { return tileOf(C.jitc_graph_parameter_tiling(g.c, C.size_t(index)), partition, axis) })
}

// ResultTile is the part of a result that a partition holds.
func (g *Graph) ResultTile(index, partition, axis int) Tile {
	return inspect(g, func() Tile { return tileOf(C.jitc_graph_result_tiling(g.c, C.size_t(index)), partition, axis) })
}

func tileOf(tiling *C.jitc_tiling, partition, axis int) Tile {
	return Tile{int64(C.jitc_tiling_position(tiling, C.size_t(partition), C.size_t(axis))), int64(C.jitc_tiling_count(tiling, C.size_t(axis)))}
}

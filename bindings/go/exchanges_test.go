package jitc_test

import (
	"errors"
	"os"
	"slices"
	"testing"

	"jitc"
)

func TestChannelsReachTheHost(t *testing.T) {
	executable := must(cpu.Compile(build(func(b *jitc.Builder, x []jitc.Value) []jitc.Value {
		answer, _ := x[0].Send(b.CreateToken(), 1).Recv(2, vector)
		return []jitc.Value{answer}
	}, vector)))
	var sent []float32
	channels := jitc.Channels{Send: func(_ int64, array jitc.Array) error {
		sent = slices.Clone(must(jitc.Elements[float32](array)))
		return nil
	}, Recv: func(channel int64, array jitc.Array) error {
		copy(must(jitc.Elements[float32](array)), []float32{sent[2], sent[0], float32(channel)})
		return nil
	}}
	state, y := must(cpu.NewLaunchState(nil)), []jitc.Array{floats(0, 0, 0)}
	if err := errors.Join(state.SetChannels(channels), executable.Launch(state, y, floats(4, 5, 6))); err != nil {
		t.Fatal(err)
	}
	expect[float32](t, y[0], 6, 4, 2)

	channels.Recv = func(int64, jitc.Array) error { return state.SetChannels(jitc.Channels{}) }
	expectError(t, errors.Join(state.SetChannels(channels), executable.Launch(state, y, floats(4, 5, 6))), "in use")
}

// mirror stands for peers that hold what the caller holds.
type mirror struct{}

func (mirror) AllGather(group jitc.Group, t jitc.Transfer) error {
	copy(must(jitc.Elements[uint8](t.To)), slices.Repeat(must(jitc.Elements[uint8](t.From)), len(group.Ranks)))
	return nil
}

func (mirror) AllToAll(group jitc.Group, t jitc.Transfer) error {
	from := must(jitc.Elements[uint8](t.From))
	size := len(from) / len(group.Ranks)
	copy(must(jitc.Elements[uint8](t.To)), slices.Repeat(from[group.Position*size:][:size], len(group.Ranks)))
	return nil
}

func (m mirror) Permute(source, _ int32, t jitc.Transfer) error {
	if source < 0 {
		panic("no source")
	}
	return m.AllGather(jitc.Group{Ranks: []int32{source}}, t)
}

func TestCollectivesCallTheTable(t *testing.T) {
	executable := must(cpu.Compile(build(func(_ *jitc.Builder, x []jitc.Value) []jitc.Value {
		moved := x[0].CollectivePermute([]int64{0}, []int64{1}).AllToAll(0, 0, []int64{0, 2, 1}, 3)
		return []jitc.Value{moved.AllGather(0, []int64{0, 1}, 2)}
	}, vector)))
	state, y := must(cpu.NewLaunchState(nil)), []jitc.Array{floats(0, 0, 0, 0, 0, 0)}
	launch := func(rank int32) error {
		return errors.Join(state.SetCollectives(rank, mirror{}), executable.Launch(state, y, floats(4, 5, 6)))
	}
	if err := launch(1); err != nil {
		t.Fatal(err)
	}
	expect[float32](t, y[0], 6, 6, 6, 6, 6, 6)
	expectError(t, launch(0), "panic: no source")
}

func TestAPartitionedGraphTakesTiles(t *testing.T) {
	graph := must(jitc.ParsePartitioned(must(os.ReadFile("../testdata/partitioned.mlir")), "", 1, 2))
	got := []jitc.Tile{graph.ParameterTile(0, 1, 0), graph.ResultTile(0, 1, 1)}
	if !slices.Equal(got, []jitc.Tile{{Position: 0, Count: 1}, {Position: 1, Count: 2}}) {
		t.Errorf("got the tiles %v", got)
	}
}

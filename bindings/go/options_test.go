package jitc_test

import (
	"bytes"
	"os"
	"slices"
	"testing"

	"jitc"
)

func TestEachOptionReachesTheLibrary(t *testing.T) {
	graph := must(jitc.Parse(must(doubling(vector).MarshalText()), "source.mlir"))
	folder := t.TempDir()

	// A saved executable records these.
	recorded := []jitc.Option{
		jitc.WithFastCompile(false), // The defaults.
		jitc.WithParameterValue(0, floats(1, 2, 3)),
		jitc.WithDonation(0, 0),
		jitc.WithAlignment(64),
		jitc.WithParameterAlignment(0, 64),
		jitc.WithResultAlignment(0, 64),
		jitc.WithFastCompile(true),
		jitc.WithDeterministicScatter(true),
		jitc.WithTF32(true),
		jitc.WithEmbeddedIR(true),
	}
	saved := map[string]bool{}
	for _, option := range slices.Repeat(recorded, 2) {
		saved[string(must(must(host.CompileFor(graph, "cpu", option)).MarshalBinary()))] = true
	}
	if len(saved) != len(recorded) {
		t.Errorf("%d options gave %d executables", len(recorded), len(saved))
	}

	for message, option := range map[string]jitc.Option{
		"given tensor<1xf32>": jitc.WithParameterType(0, jitc.TypeOf[float32](1)),
		"no value":            jitc.WithStatic(0),
		"cuda_data_dir names": jitc.WithCUDADataDir(folder),
		"ptxas_path names":    jitc.WithPtxasPath(folder + "/missing"),
	} {
		_, err := host.CompileFor(graph, "cuda:sm_80", option)
		expectError(t, err, message)
	}

	for _, enabled := range []bool{false, true} {
		text := must(host.Export(graph, "cpu", jitc.StageInput, jitc.FormatText, jitc.WithExportLocations(enabled)))
		if bytes.Contains(text, []byte("source.mlir")) != enabled {
			t.Errorf("WithExportLocations(%v) gave %s", enabled, text)
		}
	}

	must(host.CompileFor(graph, "cpu", jitc.WithDumpDir(folder)))
	if len(must(os.ReadDir(folder))) == 0 {
		t.Error("nothing was dumped")
	}
}

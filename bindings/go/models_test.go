package jitc_test

import (
	"testing"

	"jitc"
)

const modelPath, scalePath = "../testdata/model.onnx", "../testdata/scale.safetensors"

type named = map[string]jitc.Array

func TestAModelIsLoadedAndCalledByName(t *testing.T) {
	graph := must(jitc.Load(modelPath))
	if graph.ResultName(1) != "shifted" || graph.FindParameter("scale") != 1 || graph.FindResult("scaled") != 0 || graph.FindResult("x") != -1 {
		t.Error("the graph does not find its names")
	}
	f, x := must(cpu.NewFunction(graph)), floats(1, 2)
	graph.Close()
	if graph.FindParameter("x") != -1 {
		t.Error("a closed graph has a parameter")
	}
	expect[float32](t, must(f.RunNamed(named{"x": x, "scale": floats(2, 3)}))["shifted"], 11, 22)
	expect[float32](t, must(must(cpu.NewFunction(doubling(x.Type))).RunNamed(named{"x": x}))["0"], 2, 4)

	_, err := f.RunNamed(named{"x": x})
	expectError(t, err, "no input for 'scale'")
	_, err = f.RunNamed(named{"y": x})
	expectError(t, err, "no parameter 'y'")
	_, err = jitc.Load("missing.onnx")
	expectError(t, err, "missing.onnx")
}

func TestWeightsTakeThePlaceOfParameters(t *testing.T) {
	graph := must(jitc.Load(modelPath))
	beside := &struct {
		pointer *int
		scale   [2]float32
	}{new(int), [2]float32{2, 3}}
	for _, weights := range []jitc.Weights{
		{Arrays: named{"scale": jitc.NewArray(beside.scale[:])}},
		{Files: []string{scalePath}, Inputs: []string{"x"}},
	} {
		expect[float32](t, must(must(cpu.Compile(must(graph.Bind(weights)))).Run(floats(1, 2)))[0], 2, 6)
	}

	onGPU := must(must(host.OpenDevice("cuda")).NewBuffer(vector)).Array()
	for part, weights := range map[string]jitc.Weights{
		"no weight for 'x'":   {Files: []string{scalePath}, Inputs: []string{}},
		"'scale' has 0 bytes": {Arrays: named{"scale": {Type: vector}}},
		"'scale' already":     {Arrays: named{"scale": floats(2, 3)}, Files: []string{scalePath}},
		"in host memory":      {Arrays: named{"scale": onGPU}},
	} {
		_, err := graph.Bind(weights)
		expectError(t, err, part)
	}
}

// Command classifier trains a small network to tell which of three rings a point lies in. The
// gradient comes from the loss, and the whole training run, with its random numbers, is one graph.
package main

import (
	"fmt"
	"log"

	"jitc"
)

const (
	hidden  = 32
	classes = 3
	batch   = 256
	steps   = 2000
	rate    = 0.3
)

var shapes = [][]int64{{2, hidden}, {hidden}, {hidden, classes}, {classes}}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func times(x jitc.Value, factor float64) jitc.Value { return x.Multiply(x.ScalarLike(factor)) }

// examples gives random points, and the ring of each.
func examples(key jitc.Key) []jitc.Value {
	points := key.Normal(jitc.F32, batch, 2)
	rings := times(points.Square().Sum([]int64{1}, false).Sqrt(), 1.25).Convert(jitc.I32)
	return []jitc.Value{points, rings.Minimum(rings.ScalarLike(classes - 1))}
}

// newModel goes from the weights, the points and their rings to the loss and the accuracy.
func newModel() *jitc.Graph {
	b := jitc.NewBuilder("model")
	var w []jitc.Value
	for _, dims := range shapes {
		w = append(w, b.Parameter("", jitc.TypeOf[float32](dims...)))
	}
	points := b.Parameter("points", jitc.TypeOf[float32](batch, 2))
	rings := b.Parameter("rings", jitc.TypeOf[int32](batch))

	logits := points.Matmul(w[0]).Add(w[1]).Tanh().Matmul(w[2]).Add(w[3])
	isRight := rings.Reshape([]int64{batch, 1}).Compare(jitc.EQ, b.Iota(jitc.I32, []int64{classes}, 0))
	likelihoods := logits.Softmax(1).Multiply(isRight.Convert(jitc.F32)).Sum([]int64{1}, false)
	hits := logits.Argmax(1, false, jitc.I32).Compare(jitc.EQ, rings).Convert(jitc.F32)
	return must(b.Finish(likelihoods.Log().Mean([]int64{0}, false).Negate(), hits.Mean([]int64{0}, false)))
}

// newTraining goes from a seed to the loss and the accuracy, on new points, of the trained network.
func newTraining() *jitc.Graph {
	model := newModel()
	withGradients := must(model.ValueAndGrad(0, 1, 2, 3))

	b := jitc.NewBuilder("training")
	keys := jitc.NewKey(b.Parameter("seed", jitc.TypeOf[int64]())).Split(3)
	start, batches, test := keys[0], keys[1], keys[2]
	var weights []jitc.Value
	for i, key := range start.Split(len(shapes)) {
		weights = append(weights, times(key.Normal(jitc.F32, shapes[i]...), 0.5))
	}
	weights = b.ForLoop(b.ScalarInt(jitc.I64, steps), weights, func(step jitc.Value, w []jitc.Value) []jitc.Value {
		for i, gradient := range b.Call(withGradients, append(w, examples(batches.FoldIn(step))...))[2:] {
			w[i] = w[i].Subtract(times(gradient, rate))
		}
		return w
	})
	return must(b.Finish(b.Call(model, append(weights, examples(test)...))...))
}

func train(seed int64) (loss, accuracy float32) {
	cpu := must(must(jitc.NewContext(jitc.Config{})).OpenDevice("cpu"))
	results := must(must(cpu.Compile(newTraining())).Run(jitc.NewScalar(seed)))
	return must(jitc.Elements[float32](results[0]))[0], must(jitc.Elements[float32](results[1]))[0]
}

func main() {
	loss, accuracy := train(1)
	fmt.Printf("after %d steps: loss %.3f, accuracy %.1f%%\n", steps, loss, 100*accuracy)
}

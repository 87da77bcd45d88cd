// Scoring serves a model that JAX exported for batches of any size:
//
//	curl -d '[[0, 0, 0], [2, 1, 0]]' http://127.0.0.1:8080/score
package main

import (
	_ "embed"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"net/http"
	"time"

	"jitc"
)

//go:embed model.mlir
var module []byte

const (
	features     = 3
	maxBodyBytes = 1 << 20
)

func loadModel() (*jitc.Function, error) {
	graph, err := jitc.Parse(module, "model.mlir")
	if err != nil {
		return nil, err
	}
	context, err := jitc.NewContext(jitc.Config{})
	if err != nil {
		return nil, err
	}
	cpu, err := context.OpenDevice("cpu")
	if err != nil {
		return nil, err
	}
	return cpu.NewFunction(graph)
}

func score(model *jitc.Function, rows [][]float32) ([]float32, error) {
	batch, scores := make([]float32, len(rows)*features), make([]float32, len(rows))
	if len(rows) == 0 { // JAX's symbolic dimensions are at least 1.
		return scores, nil
	}
	for i, row := range rows {
		if len(row) != features {
			return nil, fmt.Errorf("row %d has %d features, not %d", i, len(row), features)
		}
		copy(batch[i*features:], row)
	}
	err := model.Launch(nil, []jitc.Array{jitc.NewArray(scores)}, jitc.NewArray(batch, int64(len(rows)), features))
	return scores, err
}

func newHandler(model *jitc.Function) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /score", func(w http.ResponseWriter, r *http.Request) {
		var rows [][]float32
		var scores []float32
		err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxBodyBytes)).Decode(&rows)
		if err == nil {
			scores, err = score(model, rows)
		}
		if err == nil {
			w.Header().Set("Content-Type", "application/json")
			err = json.NewEncoder(w).Encode(scores)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
		}
	})
	return mux
}

func main() {
	address := flag.String("listen", "127.0.0.1:8080", "the address to serve on")
	flag.Parse()
	model, err := loadModel()
	if err != nil {
		log.Fatal(err)
	}
	server := http.Server{Addr: *address, Handler: newHandler(model), ReadTimeout: 10 * time.Second}
	log.Fatal(server.ListenAndServe())
}

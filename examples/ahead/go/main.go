// Runs a model that was compiled ahead of time. The program does not need jitc.
package main

//go:generate jitc aot ../classify.mlir --name classify --output-dir .

// #cgo LDFLAGS: ${SRCDIR}/libclassify.a -lm -pthread
// #include "classify.h"
import "C"

import (
	"fmt"
	"log"
	"runtime"
)

func main() {
	runtime.LockOSThread() // A message belongs to the thread that made the call.
	features := [4]C.float{1, 2, 1, 2}
	var chances [3]C.float
	if message := C.classify(&features[0], &chances[0]); message != nil {
		log.Fatal(C.GoString(message))
	}
	fmt.Printf("%.2f %.2f %.2f\n", chances[0], chances[1], chances[2])
}

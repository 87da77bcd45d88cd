package main

import "testing"

func TestTheNetworkLearns(t *testing.T) {
	if _, accuracy := train(1); !(accuracy > 0.9) {
		t.Errorf("the accuracy is %v", accuracy)
	}
}

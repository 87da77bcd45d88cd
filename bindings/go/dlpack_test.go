package jitc_test

import (
	"testing"

	"jitc"
)

func TestAnEventOrdersTheStreamsOfItsOwnDevice(t *testing.T) {
	gpu := must(host.OpenDevice("cuda"))
	event := must(gpu.RecordEvent(must(gpu.NewStream())))
	defer event.Close()
	if err := event.OrderBefore(nil); err != nil {
		t.Error(err)
	}
	expectError(t, event.OrderBefore(must(cpu.NewStream())), "another device")
}

func TestAnUnversionedTensorStartsWithItsDLTensor(t *testing.T) {
	managed, tensor, err := must(cpu.NewBuffer(vector)).UnversionedDLPack()
	if err != nil || jitc.DLTensor(managed) != tensor || jitc.DLPackDType(tensor) != vector.DType {
		t.Errorf("got %v, %v and %v", managed, tensor, err)
	}
}

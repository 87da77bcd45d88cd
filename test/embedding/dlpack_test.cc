#include <cstddef>

#include "cudasim/cudasim.h"
#include "test/embedding/fixture.h"

namespace jitc {
namespace {

// Where DLPack 1 has these fields, on a 64-bit machine.
static_assert(offsetof(jitc_dl_tensor, ndim) == 16 && offsetof(jitc_dl_tensor, shape) == 24 &&
              sizeof(jitc_dl_tensor) == 48 && offsetof(jitc_dl_managed_tensor, tensor) == 32);
static_assert(offsetof(jitc_dl_unversioned_tensor, tensor) == 0 &&
              offsetof(jitc_dl_unversioned_tensor, deleter) == 56);

Graph Doubling() {
  return GraphOf({JITC_F32, {2, 1, 3}}, [](Graph&, Value x) { return x * 2; });
}

TEST_CASE("a launch takes DLPack tensors, and refuses any that it would misread") {
  const Executable executable(Doubling(), Device(Context(), "cpu"));
  Floats x = {0, 1, 2, 3, 4, 5, 6};
  Floats y(6);
  int64_t shape[] = {2, 1, 3};
  int64_t strides[] = {3, 99, 1};
  jitc_dl_tensor in = {x.data(), JITC_DL_CPU, 0, 3, JITC_DL_FLOAT, 32, 1, shape, strides, 4};
  const jitc_dl_tensor out = {y.data(), JITC_DL_CPU, 0, 3, JITC_DL_FLOAT, 32, 1, shape, nullptr, 0};
  const auto launch = [&] { executable.LaunchDlpack({&in}, {&out}); };
  launch();
  CHECK(y == Floats{2, 4, 6, 8, 10, 12});

  std::string reason;
  SECTION("strides") { strides[0] = 1, reason = "row-major"; }
  SECTION("element type") { in.dtype_code = JITC_DL_INT, reason = "2x1x3xi32"; }
  SECTION("lanes") { in.dtype_lanes = 4, reason = "element type"; }
  SECTION("shape") { in.ndim = 2, reason = "2x1xf32"; }
  SECTION("rank") { in.ndim = -1, reason = "shape"; }
  SECTION("device") { in.device_type = JITC_DL_CUDA, reason = "another device"; }
  SECTION("address") { in.data = nullptr, reason = "null"; }
  SECTION("overlap") { in.data = y.data(), reason = "overlaps"; }
  CHECK_THAT(Thrown(launch).what(), Contains("input 0") && Contains(reason));
}

TEST_CASE("a buffer shared as a DLPack tensor lasts until both have gone") {
  const Device device(Context(), GENERATE("cpu", "cuda"));
  Floats x = {1, 2, 3, 4, 5, 6};
  ManagedTensor in;
  {
    const Buffer buffer(device, 24);
    buffer.Write(0, x.data(), 24);
    CHECK_THAT(Thrown([&] { buffer.ToDlpack(JITC_F64, {6}); }).what(), Contains("does not fit"));
    in = buffer.ToDlpack(JITC_F32, {2, 1, 3});
  }
  CHECK(in->major_version == 1);
  CHECK(in->tensor.device_type == (device.uses_host_memory() ? JITC_DL_CPU : JITC_DL_CUDA));
  CHECK(in->tensor.strides[0] == 3);
  const Buffer out(device, 24);
  Executable(Doubling(), device)
      .LaunchDlpack({&in->tensor}, {&out.ToDlpack(JITC_F32, {2, 1, 3})->tensor});
  out.Read(0, x.data(), 24);
  CHECK(x == Floats{2, 4, 6, 8, 10, 12});
  const size_t before = device.memory_in_use();
  in.reset();
  CHECK(device.memory_in_use() == before - 24);
}

TEST_CASE("an unversioned tensor keeps its buffer's memory too") {
  const Device device(Context(), GENERATE("cpu", "cuda"));
  UnversionedTensor shared = Buffer(device, 24).ToDlpackUnversioned(JITC_F32, {2, 3});
  CHECK(DTypeOf(shared->tensor) == JITC_F32);
  CHECK(shared->tensor.shape[1] == 3);
  CHECK(device.memory_in_use() == 24);
  shared.reset();
  CHECK(device.memory_in_use() == 0);
}

TEST_CASE("an event orders one stream after another, and the host does not wait") {
  const Device device(Context(), GENERATE("cpu", "cuda"));
  const auto open = [&](bool is_default) { return is_default ? Stream() : Stream(device); };
  const int default_side = GENERATE(0, 1, 2);
  const Stream consumer = open(default_side == 1);
  const Floats x = {1, 2, 3};
  Floats y(3);
  const Buffer buffer(device, 12);
  buffer.Write(0, y.data(), 12);
  const Executable copy(GraphOf({JITC_F32, {3}}, [](Graph&, Value v) { return v; }), device);
  const Buffer source(device, 12);
  source.Write(0, x.data(), 12);
  LaunchState state(device);

  cudasim_clear_counters();
  {
    const Stream producer = open(default_side == 2);
    state.SetStream(producer);
    copy.Launch({source}, {buffer}, state);
    Event(device, producer).OrderBefore(consumer);
    state.SetStream({});
  }
  cudasim_totals totals;
  cudasim_get_totals(&totals);
  CHECK(totals.host_synchronizations == 0);

  buffer.Read(0, y.data(), 12, consumer);
  if (consumer.get() != nullptr) consumer.Synchronize();
  CHECK(y == x);
}

TEST_CASE("an event refuses the stream of another device") {
  const Device device(Context(), "cuda");
  const Stream other(Device(Context(), "cpu"));
  CHECK_THAT(Thrown([&] { Event(device, other).get(); }).what(), Contains("another device"));
  CHECK_THAT(Thrown([&] { Event(device).OrderBefore(other); }).what(), Contains("another device"));
}

TEST_CASE("every element type has one DLPack form") {
  const Buffer buffer(Device(Context(), "cpu"), 16);
  for (jitc_dtype dtype = JITC_BOOL; dtype <= JITC_F8E8M0FNU; ++dtype) {
    CHECK(DTypeOf(buffer.ToDlpack(dtype, {})->tensor) == dtype);
  }
  CHECK(buffer.ToDlpack(JITC_F8E4M3FN, {})->tensor.dtype_code == 10);
  const auto padded = buffer.ToDlpack(JITC_I4, {});
  CHECK((padded->flags == 4 && padded->tensor.dtype_bits == 4));
  CHECK(jitc_dl_tensor_dtype(&padded->tensor) == 0);
}

}  // namespace
}  // namespace jitc

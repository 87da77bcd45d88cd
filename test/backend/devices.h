// The devices that every back-end test runs on.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "compiler/context.h"
#include "test/backend/launch.h"

namespace jitc {

// One kind of code, and the devices that must all give the same bits with it.
struct TestTarget {
  struct Instance {
    std::string name;
    std::shared_ptr<Device> device;
  };

  std::string name;
  std::vector<Instance> devices;
};

// The host CPU and each narrower architecture that it can run, with one thread and with several,
// and CUDA where there is a driver. JITC_TEST_TARGETS, such as "cpu,cuda", replaces the list.
const std::vector<TestTarget>& TestDevices();

const Context& TestContext();

}  // namespace jitc

#include "pjrt/launch.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "pjrt/failure.h"

namespace jitc::pjrt {

Launch::Launch(const Compiled& compiled, const Executable& executable, Device& device,
               std::span<Buffer* const> arguments, Channels channels)
    : compiled_(compiled),
      executable_(executable),
      device_(device),
      arguments_(arguments),
      channels_(channels) {
  const std::vector<Shape>& parameters = compiled.parameters.shapes;
  if (arguments.size() != parameters.size()) {
    Fail(JITC_INVALID_ARGUMENT, "the program takes {} arguments, but got {}", parameters.size(),
         arguments.size());
  }
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Buffer& argument = *arguments[i];
    if (argument.shape() != parameters[i]) {
      Fail(JITC_INVALID_ARGUMENT, "argument {} is {}, but the program takes {}", i,
           argument.shape().ToString(), parameters[i].ToString());
    }
    if (&argument.device() != &device) {
      Fail(JITC_INVALID_ARGUMENT, "argument {} is on {}, but the program runs on {}", i,
           argument.device().name(), device.name());
    }
    inputs_.push_back(holds_.emplace_back(argument.Hold())->data());
  }
}

void Launch::Allocate(std::span<const int64_t> kept) {
  const std::vector<Shape>& shapes = compiled_.results.shapes;
  for (size_t i = 0; i < shapes.size(); ++i) {
    const int64_t donor = executable_.donor(i);
    const bool in_place =
        donor >= 0 && std::ranges::find(kept, donor) == kept.end() && arguments_[donor]->Donate();
    std::shared_ptr<Storage> storage =
        in_place ? holds_[donor] : device_.processor().Allocate(shapes[i].byte_size);
    outputs_.push_back(storage->data());
    results_.push_back(std::make_unique<Buffer>(device_, shapes[i], std::move(storage)));
  }
}

void Launch::Run(Exchange* exchange, int rank) {
  Processor& processor = device_.processor();
  LaunchState state = processor.TakeState();
  channels_.Attach(state);
  if (exchange != nullptr) {
    exchange->Join(rank, state);
  } else {
    Check(jitc_launch_state_set_collectives(state.get(), 0, nullptr, nullptr, nullptr));
  }
  std::optional<Interruptible> interruptible;
  if (is_for_main_thread_) interruptible.emplace(state);
  Check(jitc_executable_launch(
      executable_.get(), state.get(), inputs_.data(), compiled_.parameters.byte_sizes.data(),
      inputs_.size(), outputs_.data(), compiled_.results.byte_sizes.data(), outputs_.size()));
  interruptible.reset();
  processor.KeepState(std::move(state));
}

void Launch::GiveResults(Buffer** results) {
  for (std::unique_ptr<Buffer>& result : results_) *results++ = result.release();
}

}  // namespace jitc::pjrt

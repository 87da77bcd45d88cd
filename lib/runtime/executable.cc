#include "runtime/executable.h"

#include <utility>

#include "runtime/ieee_mode.h"

namespace jitc {

Executable::Executable(std::shared_ptr<const Artifact> artifact, std::shared_ptr<Device> device)
    : artifact_(std::move(artifact)), device_(std::move(device)), checker_(artifact_->signature) {}

absl::StatusOr<std::unique_ptr<Executable>> Executable::Load(
    std::shared_ptr<const Artifact> artifact, std::shared_ptr<Device> device) {
  std::unique_ptr<Executable> executable(new Executable(std::move(artifact), std::move(device)));
  JITC_ASSIGN_OR_RETURN(executable->program_, executable->device_->Load(*executable->artifact_));
  return executable;
}

inline absl::Status Executable::Prepare(const Arguments& arguments, LaunchState& state) const {
  JITC_RETURN_IF_ERROR(checker_.Check(arguments, state.checker_scratch()));
  if (!state.BeginLaunch()) return LaunchCancelled();
  return CopyDonatedInputs(arguments, state.stream());
}

absl::Status Executable::Launch(const Arguments& arguments, LaunchState& state) const {
  JITC_RETURN_IF_ERROR(Prepare(arguments, state));
  const ScopedIeeeMode ieee_mode;
  return program_->Run(arguments, state);
}

absl::StatusOr<Profile> Executable::LaunchTimed(const Arguments& arguments,
                                                LaunchState& state) const {
  JITC_RETURN_IF_ERROR(Prepare(arguments, state));
  const ScopedIeeeMode ieee_mode;
  return program_->RunTimed(arguments, state);
}

absl::Status Executable::CopyDonatedInputs(const Arguments& arguments, Stream* stream) const {
  for (const auto [parameter, result] : artifact_->signature.donations) {
    if (arguments.outputs[result] == arguments.inputs[parameter]) continue;
    JITC_RETURN_IF_ERROR(device_->Copy(CopyKind::kDeviceToDevice, arguments.outputs[result],
                                       arguments.inputs[parameter], arguments.output_sizes[result],
                                       stream));
  }
  return absl::OkStatus();
}

}  // namespace jitc

#include "runtime/custom_calls.h"

#include "runtime/exchanges.h"

namespace jitc {
namespace {

std::string_view Name(DeviceKind platform) {
  return platform == DeviceKind::kCpu ? "the CPU" : "CUDA";
}

}  // namespace

absl::Status CustomCallRegistry::Add(const std::string& name, DeviceKind platform,
                                     CustomFunction function) {
  if (ExchangeKindOf(name))
    return InvalidArgument("the custom call @{} has a name that is jitc's own", name);
  const std::lock_guard lock(mutex_);
  CustomFunction& place = functions_[{name, platform}];
  if (place)
    return InvalidArgument("the custom call @{} is registered for {} already", name,
                           Name(platform));
  place = std::move(function);
  return absl::OkStatus();
}

absl::StatusOr<const CustomFunction*> CustomCallRegistry::Find(const std::string& name,
                                                               DeviceKind platform) const {
  const std::lock_guard lock(mutex_);
  const auto found = functions_.find({name, platform});
  if (found != functions_.end()) return &found->second;
  return Unimplemented("the custom call @{} is not supported: it is not registered for {}", name,
                       Name(platform));
}

absl::Status BoundCalls::Bind(const std::string& name, const std::string& config) {
  if (const std::optional<ExchangeKind> kind = ExchangeKindOf(name)) {
    JITC_ASSIGN_OR_RETURN(exchanges_[static_cast<int>(*kind)][config],
                          Exchange::Parse(*kind, config));
    return absl::OkStatus();
  }
  JITC_ASSIGN_OR_RETURN(functions_[name], registry_.Find(name, platform_));
  return absl::OkStatus();
}

absl::Status BoundCalls::Bind(const Steps& steps) {
  absl::Status status;
  for (const Step& step : steps) {
    if (const auto* call = std::get_if<CallStep>(&step)) {
      status.Update(Bind(call->site.target, call->site.config));
    } else if (const auto* loop = std::get_if<WhileStep>(&step)) {
      status.Update(Bind(loop->condition));
      status.Update(Bind(loop->body));
    } else if (const auto* choice = std::get_if<CaseStep>(&step)) {
      for (const Steps& branch : choice->branches) status.Update(Bind(branch));
    }
  }
  return status;
}

absl::Status BoundCalls::Call(const CallFrame& frame) const {
  if (const std::optional<ExchangeKind> kind = ExchangeKindOf(frame.site.target))
    return Serve(exchanges_[static_cast<int>(*kind)].at(frame.site.config), frame);
  absl::Status status = (*functions_.at(frame.site.target))(frame);
  if (status.ok()) return status;
  return {status.code(), fmt::format("the custom call @{} failed: {}", frame.site.target,
                                     std::string(status.message()))};
}

}  // namespace jitc

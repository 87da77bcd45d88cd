#include "pjrt/failure.h"

#include <memory>
#include <new>

#include "pjrt/table.h"

namespace jitc::pjrt {
namespace {

void Destroy(Failure* failure);

constexpr abi::Error_FunctionTable kFunctions = {
    .struct_size = sizeof(kFunctions),
    .instance_size = sizeof(void*),
    .destroy = Destroy,
    .message = [](const Failure* failure, const char** text,
                  size_t* size) { Lend(failure->message, *text, *size); },
    .get_code = [](const Failure* failure) { return failure->code; },
    .for_each_payload = [](const Failure*, abi::Function, void*) {},
};

Failure out_of_memory = {&kFunctions, abi::Error_Code::RESOURCE_EXHAUSTED, "out of memory"};

void Destroy(Failure* failure) {
  if (failure != &out_of_memory) delete failure;
}

Failure* NewFailure(abi::Error_Code code, const char* message, size_t size) noexcept {
  try {
    return new Failure{&kFunctions, code, {message, size}};
  } catch (const std::bad_alloc&) {
    return &out_of_memory;
  }
}

constexpr std::pair<jitc_code, abi::Error_Code> kCodes[] = {
    {JITC_INVALID_ARGUMENT, abi::Error_Code::INVALID_ARGUMENT},
    {JITC_UNSUPPORTED, abi::Error_Code::UNIMPLEMENTED},
    {JITC_RESOURCE_EXHAUSTED, abi::Error_Code::RESOURCE_EXHAUSTED},
    {JITC_UNAVAILABLE, abi::Error_Code::UNAVAILABLE},
    {JITC_INTERNAL, abi::Error_Code::INTERNAL},
    {JITC_CANCELLED, abi::Error_Code::CANCELLED},
};

abi::Error_Code ToPjrt(jitc_code code) {
  for (const auto& [ours, theirs] : kCodes) {
    if (ours == code) return theirs;
  }
  return abi::Error_Code::INTERNAL;
}

jitc_code FromPjrt(abi::Error_Code code) {
  for (const auto& [ours, theirs] : kCodes) {
    if (theirs == code) return ours;
  }
  return JITC_UNAVAILABLE;
}

}  // namespace

abi::MakeFailure make_failure = NewFailure;

void CheckCallback(Failure* failure) {
  const std::unique_ptr<Failure, void (*)(Failure*)> owned(failure, Destroy);
  if (failure != nullptr) throw Error(FromPjrt(failure->code), failure->message);
}

Failure* CurrentFailure() noexcept {
  try {
    try {
      throw;
    } catch (const Error& error) {
      return new Failure{&kFunctions, ToPjrt(error.code),
                         error.line == 0
                             ? error.what()
                             : fmt::format("{}:{}: {}", error.file, error.line, error.what())};
    } catch (const std::bad_alloc&) {
      return &out_of_memory;
    } catch (const std::exception& error) {
      return new Failure{&kFunctions, abi::Error_Code::INTERNAL, error.what()};
    }
  } catch (...) {
    return &out_of_memory;
  }
}

jitc_error* CurrentError() noexcept {
  Failure* failure = CurrentFailure();
  jitc_error* error = jitc_error_create(FromPjrt(failure->code), failure->message.c_str());
  Destroy(failure);
  return error;
}

void ServeFailures(Table table) {
  table.Serve([](abi::Error_Destroy& call) { Destroy(call.error); });
  table.Serve(
      [](abi::Error_Message& call) { Lend(call.error->message, call.message, call.message_size); });
  table.Serve([](abi::Error_GetCode& call) { call.code = call.error->code; });
  table.Serve([](abi::Error_ForEachPayload&) {});
}

}  // namespace jitc::pjrt

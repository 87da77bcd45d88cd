// Fills PJRT's tables of functions.
#ifndef JITC_PJRT_TABLE_H_
#define JITC_PJRT_TABLE_H_

#include <cstring>
#include <iterator>
#include <string>
#include <utility>

#include "pjrt/abi.h"
#include "pjrt/failure.h"

namespace jitc::pjrt {

class Table {
 public:
  explicit Table(abi::Function* slots) : slots_(slots) {}

  // The type of the handler's parameter says which function it is. What it throws is the error.
  template <typename Handler>
  void Serve(Handler /*handler*/) const {
    Install<Handler>(&Handler::operator());
  }

 private:
  template <typename Handler, typename Call>
  void Install(void (Handler::*)(Call&) const) const {
    Failure* (*function)(Call*) = [](Call* call) { return FailureOf([&] { Handler()(*call); }); };
    slots_[Call::kSlot] = reinterpret_cast<abi::Function>(function);
  }

  abi::Function* slots_;
};

void ServeFailures(Table table);
void ServeEvents(Table table);
void ServeClients(Table table);
void ServeDevices(Table table);
void ServeBuffers(Table table);
void ServePrograms(Table table);
void ServeLayouts(Table extension);
void ServeShardings(Table extension);
void ServeLoadedPrograms(Table table);
void ServeDeliveries(Table table);

// Answers with a container that outlives the call.
template <typename Items, typename Pointer>
void Lend(const Items& items, Pointer& data, size_t& size) {
  data = std::data(items);
  size = std::size(items);
}

// Answers with bytes that the caller frees.
inline void Give(std::string bytes, const char*& data, size_t& size, void*& owner,
                 void (*&deleter)(void*)) {
  auto* kept = new std::string(std::move(bytes));
  Lend(*kept, data, size);
  owner = kept;
  deleter = detail::Delete<std::string>;
}

// Zeroes `field` and all that follows it in the caller's version of the struct.
template <typename Field>
void ZeroFrom(abi::Versioned& call, Field& field) {
  char* start = reinterpret_cast<char*>(&field);
  std::memset(start, 0, reinterpret_cast<char*>(&call) + call.struct_size - start);
}

// Whether the caller's version of the struct has `field`.
template <typename Field>
bool Has(const abi::Versioned& call, const Field& field) {
  return reinterpret_cast<const char*>(&field) <
         reinterpret_cast<const char*>(&call) + call.struct_size;
}

}  // namespace jitc::pjrt

#endif  // JITC_PJRT_TABLE_H_

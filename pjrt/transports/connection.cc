#include "pjrt/transports/connection.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <new>

namespace jitc::transports {
namespace {

using std::chrono::milliseconds;
using Error = std::unique_ptr<jitc_error, decltype(&jitc_error_release)>;

// Far from overflowing the clock.
constexpr milliseconds kLongestTimeout = std::chrono::years(1);

jitc_error* MakeError(jitc_code code, const char* context, const char* cause) noexcept {
  std::array<char, 2048> message;  // Memory may have run out.
  std::snprintf(message.data(), message.size(), "%s: %s", context, cause);
  return jitc_error_create(code, message.data());
}

template <typename Function>
jitc_error* Guard(const Function& function) noexcept {
  try {
    function();
    return nullptr;
  } catch (const Failure& failure) {
    return MakeError(failure.code, kTransportName, failure.what());
  } catch (const std::bad_alloc&) {
    return MakeError(JITC_RESOURCE_EXHAUSTED, kTransportName, "out of memory");
  } catch (const std::exception& exception) {
    return MakeError(JITC_UNAVAILABLE, kTransportName, exception.what());
  }
}

class Connection {
 public:
  explicit Connection(const jitc_meeting& meeting)
      : meeting_(meeting), transport_(MakeTransport(meeting_)) {}

  ~Connection() {
    if (transport_) jitc_error_release(Guard([&] { transport_->Finish(); }));
  }

  template <void (Transport::*kFunction)(const Group&, const Exchange&)>
  static jitc_error* InGroup(void* user_data, const jitc_group* group, const void* from, void* to,
                             size_t size, void* stream) {
    Connection& self = *static_cast<Connection*>(user_data);
    return self.Run([&](Transport& transport) {
      (transport.*kFunction)(self.CheckGroup(*group), self.Begin(from, to, size, stream));
    });
  }

  static jitc_error* Permute(void* user_data, Rank source, Rank target, const void* from, void* to,
                             size_t size, void* stream) {
    Connection& self = *static_cast<Connection*>(user_data);
    return self.Run([&](Transport& transport) {
      if (source != kNobody) self.CheckPeer(source);
      if (target != kNobody) self.CheckPeer(target);
      transport.Permute(source, target, self.Begin(from, to, size, stream));
    });
  }

 private:
  // After a failure the ranks no longer agree on which exchange is next.
  template <typename Function>
  jitc_error* Run(const Function& function) {
    if (transport_ == nullptr) {
      return MakeError(JITC_UNAVAILABLE, "an earlier exchange failed",
                       jitc_error_message(failure_.get()));
    }
    failure_.reset(Guard([&] { function(*transport_); }));
    if (failure_ == nullptr) return nullptr;
    transport_.reset();
    return jitc_error_create(jitc_error_code(failure_.get()), jitc_error_message(failure_.get()));
  }

  Exchange Begin(const void* from, void* to, size_t size, void* stream) const {
    return {static_cast<const std::byte*>(from), static_cast<std::byte*>(to), size, stream,
            Clock::now() + meeting_.timeout()};
  }

  void CheckPeer(Rank peer) const {
    if (peer < 0 || peer >= meeting_.rank_count()) {
      throw Failure(JITC_INVALID_ARGUMENT, "there is no rank {} among {}", peer,
                    meeting_.rank_count());
    }
    if (peer == meeting_.rank()) {
      throw Failure(JITC_INVALID_ARGUMENT, "rank {} cannot exchange with itself", peer);
    }
  }

  Group CheckGroup(const jitc_group& group) const {
    if (group.position >= group.size || group.ranks[group.position] != meeting_.rank()) {
      throw Failure(JITC_INVALID_ARGUMENT,
                    "the connection is for rank {}, which is not at position {} of the group",
                    meeting_.rank(), group.position);
    }
    for (size_t i = 0; i < group.size; ++i) {
      if (i != group.position) CheckPeer(group.ranks[i]);
    }
    return {{group.ranks, group.size}, group.position};
  }

  const Meeting meeting_;
  std::unique_ptr<Transport> transport_;
  Error failure_{nullptr, jitc_error_release};
};

constexpr jitc_collectives kTable = {.struct_size = sizeof(jitc_collectives),
                                     .all_gather = Connection::InGroup<&Transport::AllGather>,
                                     .all_to_all = Connection::InGroup<&Transport::AllToAll>,
                                     .permute = Connection::Permute};

jitc_meeting Checked(const jitc_meeting& meeting) {
  if (meeting.struct_size < sizeof meeting) {
    throw Failure(JITC_INVALID_ARGUMENT, "struct_size must be sizeof(jitc_meeting)");
  }
  if (meeting.rank < 0 || meeting.rank >= meeting.rank_count) {
    throw Failure(JITC_INVALID_ARGUMENT, "there is no rank {} among {}", meeting.rank,
                  meeting.rank_count);
  }
  if (meeting.timeout_ms <= 0) {
    throw Failure(JITC_INVALID_ARGUMENT, "timeout_ms is {}, and must be positive",
                  meeting.timeout_ms);
  }
  if (meeting.put == nullptr || meeting.get == nullptr) {
    throw Failure(JITC_INVALID_ARGUMENT, "the store needs both put and get");
  }
  return meeting;
}

}  // namespace

milliseconds TimeLeft(Clock::time_point deadline) {
  return std::max(std::chrono::ceil<milliseconds>(deadline - Clock::now()), milliseconds(1));
}

Meeting::Meeting(const jitc_meeting& given)
    : given_(Checked(given)),
      host_(given.host ? given.host : ""),
      timeout_(std::min(milliseconds(given.timeout_ms), kLongestTimeout)) {}

void Meeting::Put(const std::string& key, std::span<const char> value) const {
  const Error error(given_.put(given_.store, key.c_str(), value.data(), value.size()),
                    jitc_error_release);
  if (error) {
    throw Failure(JITC_UNAVAILABLE, "cannot put {} in the store: {}", key,
                  jitc_error_message(error.get()));
  }
}

std::vector<char> Meeting::Get(const std::string& key, Rank author,
                               Clock::time_point deadline) const {
  // Reserved, so that nothing is thrown through the store. A longer value is no transport's.
  constexpr size_t kLongestValue = 1024;
  std::vector<char> value;
  value.reserve(kLongestValue);
  const auto take = [](void* taker, const void* data, size_t size) {
    const char* bytes = static_cast<const char*>(data);
    static_cast<std::vector<char>*>(taker)->assign(bytes, bytes + std::min(size, +kLongestValue));
  };
  const Error error(given_.get(given_.store, key.c_str(), TimeLeft(deadline).count(), take, &value),
                    jitc_error_release);
  if (error) {
    throw Failure(JITC_UNAVAILABLE, "rank {} did not arrive within {} ms: {}", author,
                  timeout_.count(), jitc_error_message(error.get()));
  }
  return value;
}

}  // namespace jitc::transports

jitc_error* jitc_transport_connect(const jitc_meeting* meeting, jitc_connection* out_connection) {
  using namespace jitc::transports;
  return Guard([&] {
    if (out_connection != nullptr) *out_connection = {};
    if (meeting == nullptr || out_connection == nullptr) {
      throw Failure(JITC_INVALID_ARGUMENT, "meeting and out_connection must not be NULL");
    }
    *out_connection = {&kTable, new Connection(*meeting),
                       [](void* user_data) { delete static_cast<Connection*>(user_data); }};
  });
}

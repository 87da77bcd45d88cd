// libjitc_gloo.so. Every exchange is a set of messages between pairs of ranks, so groups need no
// state of their own, and two ranks share one socket whatever groups they are in.
#include <pthread.h>
#include <sched.h>
#include <signal.h>

#include <cstring>
#include <future>
#include <map>
#include <set>

#include "gloo/common/error.h"
#include "gloo/transport/context.h"
#include "gloo/transport/tcp/device.h"
#include "pjrt/transports/connection.h"

namespace jitc::transports {
namespace {

using Buffer = std::unique_ptr<gloo::transport::UnboundBuffer>;

// Gloo writes to its sockets with writev(), which raises SIGPIPE if the peer is gone. A thread that
// starts meanwhile inherits the mask, and keeps it.
class NoSigpipe {
 public:
  NoSigpipe() {
    sigemptyset(&pipe_);
    sigaddset(&pipe_, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &pipe_, &before_);
  }

  ~NoSigpipe() {
    if (sigismember(&before_, SIGPIPE)) return;
    const timespec now = {};
    sigtimedwait(&pipe_, nullptr, &now);
    pthread_sigmask(SIG_UNBLOCK, &pipe_, nullptr);
  }

 private:
  sigset_t pipe_;
  sigset_t before_;
};

// Starts Gloo's thread, which inherits this one's scheduling. It spins while another thread is
// writing to its socket, so it must not take that thread's core when it wakes.
std::shared_ptr<gloo::transport::Device> MakeDevice(const std::string& host) {
  const NoSigpipe quiet;
  const sched_param priority = {};
  if (sched_getscheduler(0) == SCHED_OTHER) sched_setscheduler(0, SCHED_BATCH, &priority);
  return gloo::transport::tcp::CreateDevice(host.c_str());
}

std::shared_ptr<gloo::transport::Context> MakeContext(gloo::transport::Device& device, int rank) {
  auto context = device.createContext(rank, /*size=*/2);
  context->setTimeout(gloo::kNoTimeout);  // Gloo leaves it uninitialised. Each wait has its own.
  return context;
}

// The socket to one peer, which carries at most one message each way at a time.
//
// Two things make Gloo throw on its own thread, which ends the process: a message longer than the
// receiver expects, and a failed write of one that was sent before the receiver was ready. So the
// receiver first asks for a size, and the sender waits for that request. The next request is always
// listened for before a message is sent, so requests too find their receiver ready.
class Link {
 public:
  Link(gloo::transport::Device& device, bool is_lower)
      : other_(is_lower ? 1 : 0),
        context_(MakeContext(device, 1 - other_)),
        pair_(*context_->createPair(other_)),
        address_(pair_.address().bytes()),
        own_request_(context_->createUnboundBuffer(&own_size_, sizeof own_size_)),
        peer_request_(context_->createUnboundBuffer(&peer_size_, sizeof peer_size_)) {}

  // Closing resets the socket, which would lose what the last exchange has left in its buffers.
  ~Link() {
    if (incoming_ || outgoing_) pair_.close();
  }

  const std::vector<char>& address() const { return address_; }

  void Connect(const std::vector<char>& address, Clock::time_point deadline) {
    if (address.size() != address_.size()) {
      throw std::runtime_error("its entry in the store is not an address");
    }
    // Gloo's own limit cannot be set to a deadline.
    auto connecting = std::async(std::launch::async, [&] { pair_.connect(address); });
    if (connecting.wait_until(deadline) == std::future_status::timeout) {
      pair_.close();
      throw std::runtime_error("it did not connect in time");
    }
    connecting.get();
  }

  void ListenForRequest() { peer_request_->recv(other_, kRequestSlot); }

  void StartReceiving(std::byte* to, size_t size) {
    incoming_ = context_->createUnboundBuffer(to, size);
    incoming_->recv(other_, kMessageSlot);
    own_size_ = size;
    own_request_->send(other_, kRequestSlot);
  }

  void StartSending(const std::byte* from, size_t size, Clock::time_point deadline) {
    peer_request_->waitRecv(TimeLeft(deadline));
    if (peer_size_ != size) {
      throw std::runtime_error(fmt::format(
          "it expects {} bytes, not {}; do both run the same program?", peer_size_, size));
    }
    ListenForRequest();
    outgoing_ = context_->createUnboundBuffer(const_cast<std::byte*>(from), size);
    outgoing_->send(other_, kMessageSlot);
  }

  void Complete(Clock::time_point deadline) {
    if (incoming_) {
      own_request_->waitSend(TimeLeft(deadline));
      incoming_->waitRecv(TimeLeft(deadline));
      incoming_.reset();
    }
    if (outgoing_) {
      outgoing_->waitSend(TimeLeft(deadline));
      outgoing_.reset();
    }
  }

 private:
  enum Slot : uint64_t { kRequestSlot, kMessageSlot };

  const int other_;
  const std::shared_ptr<gloo::transport::Context> context_;
  gloo::transport::Pair& pair_;
  const std::vector<char> address_;
  uint64_t own_size_ = 0;
  uint64_t peer_size_ = 0;
  const Buffer own_request_;
  const Buffer peer_request_;
  Buffer incoming_;
  Buffer outgoing_;
};

class GlooTransport final : public Transport {
 public:
  explicit GlooTransport(const Meeting& meeting) : meeting_(meeting) {
    // Gloo would take the machine's name instead.
    if (meeting.host().empty()) {
      throw Failure(JITC_INVALID_ARGUMENT, "host must name the address to listen on");
    }
    try {
      device_ = std::async(std::launch::async, MakeDevice, meeting.host()).get();
    } catch (const std::exception& exception) {
      throw Failure(JITC_UNAVAILABLE, "cannot listen on {}: {}", meeting.host(), exception.what());
    }
  }

  void AllGather(const Group& group, const Exchange& exchange) override {
    AmongAll(group, exchange, /*stride=*/0);
  }

  void AllToAll(const Group& group, const Exchange& exchange) override {
    AmongAll(group, exchange, /*stride=*/exchange.size);
  }

  void Permute(Rank source, Rank target, const Exchange& exchange) override {
    std::vector<Part> receives, sends;
    if (source != kNobody) receives.push_back({source, 0});
    if (target != kNobody) sends.push_back({target, 0});
    Move(receives, sends, exchange);
  }

 private:
  struct Part {
    Rank peer;
    size_t offset;
  };

  // Member i gets the bytes at `from + i * stride`.
  void AmongAll(const Group& group, const Exchange& exchange, size_t stride) {
    std::vector<Part> receives, sends;
    // Each starts with its own neighbour, so that they do not all send to one member at once.
    for (size_t step = 1; step < group.ranks.size(); ++step) {
      const size_t member = (group.position + step) % group.ranks.size();
      receives.push_back({group.ranks[member], member * exchange.size});
      sends.push_back({group.ranks[member], member * stride});
    }
    Move(receives, sends, exchange);
    std::memcpy(exchange.to + group.position * exchange.size,
                exchange.from + group.position * stride, exchange.size);
  }

  void Move(std::span<const Part> receives, std::span<const Part> sends, const Exchange& exchange) {
    if (exchange.stream != nullptr) {
      throw Failure(JITC_INVALID_ARGUMENT, "only host memory can be exchanged; CUDA needs NCCL");
    }
    const NoSigpipe quiet;
    std::set<Rank> strangers;
    for (const auto parts : {receives, sends}) {
      for (const Part& part : parts) {
        if (!links_.contains(part.peer)) strangers.insert(part.peer);
      }
    }
    Meet(strangers, exchange.deadline);

    for (const Part& part : receives) {
      With(part.peer,
           [&](Link& link) { link.StartReceiving(exchange.to + part.offset, exchange.size); });
    }
    for (const Part& part : sends) {
      With(part.peer, [&](Link& link) {
        link.StartSending(exchange.from + part.offset, exchange.size, exchange.deadline);
      });
    }
    for (const auto parts : {receives, sends}) {
      for (const Part& part : parts) {
        With(part.peer, [&](Link& link) { link.Complete(exchange.deadline); });
      }
    }
  }

  // Connecting waits for the peer. All go in ascending order, so their waits form no cycle.
  void Meet(const std::set<Rank>& peers, Clock::time_point deadline) {
    const Rank self = meeting_.rank();
    const auto key = [](Rank from, Rank to) { return fmt::format("jitc/gloo/{}/{}", from, to); };
    for (Rank peer : peers) {
      const Link& link = links_.try_emplace(peer, *device_, self < peer).first->second;
      meeting_.Put(key(self, peer), link.address());
    }
    // Before any connection, so that each rank names the one that is absent.
    std::map<Rank, std::vector<char>> addresses;
    for (Rank peer : peers) addresses[peer] = meeting_.Get(key(peer, self), peer, deadline);
    for (Rank peer : peers) {
      With(peer, [&](Link& link) { link.Connect(addresses[peer], deadline); });
    }
    for (Rank peer : peers) With(peer, [](Link& link) { link.ListenForRequest(); });
  }

  template <typename Function>
  void With(Rank peer, const Function& function) {
    try {
      function(links_.at(peer));
    } catch (const std::exception& exception) {
      throw Failure(JITC_UNAVAILABLE, "the exchange with rank {} failed: {}", peer,
                    exception.what());
    }
  }

  const Meeting& meeting_;
  std::shared_ptr<gloo::transport::Device> device_;
  std::map<Rank, Link> links_;
};

}  // namespace

const char kTransportName[] = "Gloo";

std::unique_ptr<Transport> MakeTransport(const Meeting& meeting) {
  return std::make_unique<GlooTransport>(meeting);
}

}  // namespace jitc::transports

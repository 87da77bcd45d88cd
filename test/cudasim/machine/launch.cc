// Schedules blocks, warps and divergent lanes. A warp runs until it reaches a barrier or ends.

#include "cudasim/machine/launch.h"

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <future>

#include "absl/cleanup/cleanup.h"
#include "fmt/ranges.h"
#include "llvm/Support/MathExtras.h"

#include "cudasim/error.h"
#include "cudasim/machine/warp.h"

namespace cudasim {
namespace {

// Launches of fewer threads are over before a second host thread would help.
constexpr uint64_t kParallelThreads = 1 << 15;

// Lanes of a warp that are at the same place.
struct Path {
  const BasicBlock* block;
  LaneMask lanes;
  bool stalled = false;  // Waiting for other lanes.
};

struct ScheduledWarp : Warp {
  LaneMask lanes;  // Those that exist.
  std::vector<Path> paths;
};

Dim3 Delinearize(uint64_t index, const Dim3& size) {
  return {static_cast<uint32_t>(index % size[0]), static_cast<uint32_t>(index / size[0] % size[1]),
          static_cast<uint32_t>(index / size[0] / size[1])};
}

class BlockRunner {
 public:
  BlockRunner(const Launch& launch, GlobalMemory& memory, uint32_t launch_number)
      : kernel_(*launch.kernel),
        warps_(llvm::divideCeil(Volume(launch.block), kWarpSize)),
        block_{launch, memory, launch_number,
               SharedMemory(kernel_, launch.dynamic_shared_bytes, warps_.size())} {
    // Without barriers warps run one after another, so they can share storage that stays cached.
    const size_t resident = kernel_.has_barriers ? warps_.size() : 1;
    registers_.resize(resident * kernel_.register_rows);
    local_memory_.assign(resident * kWarpSize * kernel_.local_bytes, std::byte{kJunkByte});
    for (size_t index = 0; index < warps_.size(); ++index) SetUpWarp(index, index % resident);
  }

  void Run(uint64_t block_index) {
    block_.index = Delinearize(block_index, block_.launch.grid);
    block_.shared.StartBlock();
    for (ScheduledWarp& warp : warps_) {
      warp.alive = warp.lanes;
      warp.paths = {{&kernel_.blocks[kernel_.entry], warp.lanes}};
      warp.copies.clear();
    }
    try {
      while (RunToBarrier()) {
        block_.shared.PassBarrier();
        block_.votes = std::exchange(block_.pending_votes, 0);
      }
    } catch (const Error& error) {
      const int lane = error.lane >= 0 ? error.lane : std::countr_zero(warp_->active);
      const Dim3 thread = Delinearize(warp_->index * kWarpSize + lane, block_.launch.block);
      Fail(error.code, "kernel {}, PTX line {}, block ({}), thread ({}): {}", kernel_.name, line_,
           fmt::join(block_.index, ","), fmt::join(thread, ","), error.message);
    }
  }

  const Counters& counters() const { return block_.counters; }

 private:
  void SetUpWarp(int index, size_t storage) {
    ScheduledWarp& warp = warps_[index];
    const int threads = Volume(block_.launch.block) - index * kWarpSize;
    warp.lanes = kAllLanes >> std::max(kWarpSize - threads, 0);
    warp.index = index;
    warp.block = &block_;
    warp.banks = {reinterpret_cast<std::byte*>(registers_.data() + storage * kernel_.register_rows),
                  reinterpret_cast<const std::byte*>(kernel_.constants.data())};
    warp.local_memory = local_memory_.data() + storage * kWarpSize * kernel_.local_bytes;
    for (int lane = 0; lane < kWarpSize; ++lane) {
      const Dim3 thread = Delinearize(index * kWarpSize + lane, block_.launch.block);
      for (int axis = 0; axis < 3; ++axis) warp.thread_index[axis][lane] = thread[axis];
    }
  }

  // Returns false once every thread has ended.
  bool RunToBarrier() {
    const BasicBlock* barrier = nullptr;
    for (ScheduledWarp& warp : warps_) {
      warp_ = &warp;
      const BasicBlock* reached = RunWarp();
      if (warp.index == 0) barrier = reached;
      if (reached != barrier) {
        Fail(kIllegalInstruction, "divergent barrier: warp {} {}, but warp 0 {}", warp.index,
             DescribeStop(reached), DescribeStop(barrier));
      }
      if (reached != nullptr && warp.alive != warp.lanes) {
        Fail(kIllegalInstruction, "divergent barrier: lanes {:#010x} have exited",
             warp.lanes & ~warp.alive);
      }
    }
    return barrier != nullptr;
  }

  static std::string DescribeStop(const BasicBlock* barrier) {
    return barrier ? fmt::format("waits on line {}", barrier->line) : "has exited";
  }

  // Returns the barrier that the warp has reached, or null at its end.
  const BasicBlock* RunWarp() {
    ScheduledWarp& warp = *warp_;
    while (!warp.paths.empty()) {
      const BasicBlock& block = TakeNextPath();
      for (const Instruction& instruction : block.instructions) {
        line_ = instruction.line;
        instruction.run(warp, instruction);
      }
      line_ = block.line;
      if (Leave(block)) return &block;
    }
    return nullptr;
  }

  const BasicBlock& TakeNextPath() {
    std::vector<Path>& paths = warp_->paths;
    const auto next = std::ranges::min_element(
        paths, {}, [](const Path& path) { return std::pair(path.stalled, path.block->rank); });
    const Path path = *next;
    paths.erase(next);
    warp_->active = path.lanes;
    if (path.stalled) {
      line_ = path.block->line;
      Fail(kIllegalInstruction, "divergent {}: lanes {:#010x} wait for lanes {:#010x} in vain",
           path.block->exit == BasicBlock::kBarrier ? "barrier" : "warp-wide instruction",
           path.lanes, AwaitedLanes(*path.block));
    }
    return *path.block;
  }

  // Sends the active lanes on from `block`. Returns true if that takes them through a barrier.
  bool Leave(const BasicBlock& block) {
    const LaneMask lanes = warp_->active;
    switch (block.exit) {
      case BasicBlock::kEndThread:
        warp_->alive &= ~lanes;
        for (Path& path : warp_->paths) path.stalled = false;
        return false;
      case BasicBlock::kBranch: {
        const LaneMask taken = warp_->Where(block.operand);
        Send(lanes & ~taken, block.targets[0]);
        Send(taken, block.targets[1]);
        return false;
      }
      case BasicBlock::kSwitch:
        ForEachLane(lanes, [&](int lane) {
          const uint32_t index = warp_->Read<uint32_t>(block.operand)[lane];
          if (index >= block.targets.size()) {
            FailLane(lane, kIllegalInstruction, "branch index {} is out of range", index);
          }
          Send(1u << lane, block.targets[index]);
        });
        return false;
      case BasicBlock::kWarpSync:
      case BasicBlock::kBarrier:
        if (AwaitedLanes(block) != 0) {
          warp_->paths.push_back({&block, lanes, /*stalled=*/true});
          return false;
        }
        [[fallthrough]];
      case BasicBlock::kJump:
        Send(lanes, block.targets[0]);
    }
    return block.exit == BasicBlock::kBarrier;
  }

  LaneMask AwaitedLanes(const BasicBlock& block) const {
    const Row<uint32_t>& masks = warp_->Read<uint32_t>(block.operand);
    LaneMask named = 0;
    LaneMask self_named = 0;
    for (int lane = 0; lane < kWarpSize; ++lane) {
      named |= masks[lane] & -(warp_->active >> lane & 1);
      self_named |= masks[lane] & 1u << lane;
    }
    if (const LaneMask strays = warp_->active & ~self_named) {
      const int lane = std::countr_zero(strays);
      FailLane(lane, kIllegalInstruction, "the member mask {:#010x} leaves out its own lane",
               masks[lane]);
    }
    return named & warp_->alive & ~warp_->active;
  }

  void Send(LaneMask lanes, int target) {
    if (lanes == 0) return;
    const BasicBlock* block = &kernel_.blocks[target];
    const auto there = std::ranges::find(warp_->paths, block, &Path::block);
    if (there == warp_->paths.end()) {
      warp_->paths.push_back({block, lanes});
    } else {
      *there = {block, there->lanes | lanes};
    }
  }

  const Kernel& kernel_;
  std::vector<ScheduledWarp> warps_;
  ThreadBlock block_;
  std::vector<RowStorage> registers_;
  std::vector<std::byte> local_memory_;
  ScheduledWarp* warp_ = nullptr;
  int line_ = 0;
};

// Runs the blocks from `first` to `limit`. `failed` stops the other host thread early.
Counters RunBlocks(const Launch& launch, GlobalMemory& memory, uint32_t launch_number,
                   uint64_t first, uint64_t limit, std::atomic<bool>& failed) {
  std::fenv_t callers_environment;
  std::fegetenv(&callers_environment);
  std::fesetenv(FE_DFL_ENV);
  const absl::Cleanup restore = [&] { std::fesetenv(&callers_environment); };
  absl::Cleanup report_failure = [&] { failed = true; };
  BlockRunner runner(launch, memory, launch_number);
  for (uint64_t index = first; index < limit && !failed; ++index) runner.Run(index);
  std::move(report_failure).Cancel();
  return runner.counters();
}

}  // namespace

Counters RunKernel(const Launch& launch, GlobalMemory& memory) {
  static std::atomic<uint32_t> launch_count = 0;
  const uint32_t number = ++launch_count;
  const uint64_t blocks = Volume(launch.grid);
  std::atomic<bool> failed = false;
  const auto run = [&](uint64_t first, uint64_t limit) {
    return RunBlocks(launch, memory, number, first, limit, failed);
  };
  // Atomics stay on one host thread, which also makes their order repeatable.
  if (launch.kernel->has_global_atomics || blocks * Volume(launch.block) < kParallelThreads) {
    return run(0, blocks);
  }
  std::future<Counters> helper = std::async(std::launch::async, run, blocks / 2, blocks);
  const Counters a = run(0, blocks / 2);
  const Counters b = helper.get();
  return {a.load_sectors + b.load_sectors, a.store_sectors + b.store_sectors,
          a.distinct_sectors + b.distinct_sectors, a.bank_conflicts + b.bank_conflicts};
}

}  // namespace cudasim

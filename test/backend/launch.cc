#include "test/backend/launch.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <deque>
#include <random>
#include <stdexcept>

#include "llvm/Support/MathExtras.h"

#include "test/support/unwrap.h"

namespace jitc {
namespace {

using RawBytes = std::vector<unsigned char>;

// An array in device memory, between bytes that nothing may change. Those differ from one array to
// the next, or a copy that runs over both ends would go unseen.
class GuardedArray {
 public:
  GuardedArray(Device& device, size_t size, size_t alignment, Placement placement, size_t variety,
               size_t number)
      : device_(device), size_(size), guard_byte_(0x80 | (0x45 + number) % 0x7f) {
    const size_t page = getpagesize();
    const bool fenced = placement >= Placement::kAtPageEnd && device.kind() == DeviceKind::kCpu;
    const size_t shift = placement == Placement::kAligned
                             ? 0
                             : alignment * (1 + variety % (kGuardSize / 4 - 1)) % kGuardSize;
    allocated_ = size + alignment + 3 * kGuardSize + (fenced ? 2 * page : 0);
    allocation_ = static_cast<unsigned char*>(Unwrap(device.Allocate(allocated_)));
    const auto base = reinterpret_cast<uintptr_t>(allocation_);
    uintptr_t first = base, limit = base + allocated_;
    uintptr_t start = llvm::alignTo(base + kGuardSize, alignment) + shift;
    if (fenced && placement == Placement::kAtPageEnd) {
      limit = llvm::alignDown(limit - page, page);
      start = llvm::alignDown(limit - size, alignment);
      first = start - kGuardSize;
      fence_ = allocation_ + (limit - base);
    } else if (fenced) {
      start = first = llvm::alignTo(base, page) + page;
      limit = start + size + kGuardSize;
      fence_ = allocation_ + (first - page - base);
    }
    if (fenced && mprotect(fence_, page, PROT_NONE) != 0)
      throw std::runtime_error("cannot protect a page");
    base_ = allocation_ + (first - base);
    guarded_ = limit - first;
    offset_ = start - first;
    Write({});
  }
  GuardedArray(const GuardedArray&) = delete;
  GuardedArray& operator=(const GuardedArray&) = delete;
  ~GuardedArray() {
    if (fence_ != nullptr) mprotect(fence_, getpagesize(), PROT_READ | PROT_WRITE);
    device_.Free(allocation_, allocated_);
  }

  void* data() const { return base_ + offset_; }

  void Write(const RawBytes& contents) {
    RawBytes all(guarded_, guard_byte_);
    std::ranges::copy(contents, all.data() + offset_);
    Transfer(CopyKind::kHostToDevice, base_, all.data());
  }

  RawBytes Read() {
    RawBytes all(guarded_);
    Transfer(CopyKind::kDeviceToHost, all.data(), base_);
    const size_t end = offset_ + size_;
    const bool is_intact_before =
        RawBytes(all.data(), all.data() + offset_) == RawBytes(offset_, guard_byte_);
    if (!is_intact_before || RawBytes(all.data() + end, all.data() + guarded_) !=
                                 RawBytes(guarded_ - end, guard_byte_)) {
      throw std::runtime_error(fmt::format("the launch wrote {} an array of {} bytes",
                                           is_intact_before ? "after" : "before", size_));
    }
    return {all.data() + offset_, all.data() + end};
  }

 private:
  static constexpr size_t kGuardSize = 256;

  void Transfer(CopyKind kind, void* to, const void* from) {
    RequireOk(device_.Copy(kind, to, from, guarded_, nullptr));
    RequireOk(device_.Synchronize(nullptr));
  }

  Device& device_;
  size_t size_;
  unsigned char guard_byte_;
  unsigned char* allocation_;
  size_t allocated_;
  unsigned char* fence_ = nullptr;  // A page that cannot be read.
  unsigned char* base_;             // Of the array and its guard bytes.
  size_t guarded_;
  size_t offset_;
};

RawBytes InputBytes(const Literal& input, Placement placement) {
  RawBytes bytes(input.type().byte_size());
  input.CopyTo(bytes.data());
  if (input.type().dtype == DType::kBool && placement == Placement::kMisaligned) {
    for (size_t i = 0; i < bytes.size(); ++i) bytes[i] <<= i % 8;
  }
  return bytes;
}

Literal ResultLiteral(const TensorType& type, const RawBytes& bytes) {
  if (type.dtype == DType::kBool && !bytes.empty() && std::ranges::max(bytes) > 1) {
    throw std::runtime_error(
        fmt::format("a {} result holds a byte other than 0 or 1", ToString(type)));
  }
  return Literal::Copy(type, bytes.data());
}

}  // namespace

std::vector<Literal> Launch(const Executable& executable, const std::vector<Literal>& inputs,
                            Placement placement, uint64_t seed) {
  const Signature& signature = executable.artifact()->signature;
  std::deque<GuardedArray> arrays;
  std::minstd_rand seeds(seed);
  const auto allocate = [&](size_t size, size_t alignment) {
    return &arrays.emplace_back(executable.device(), size, alignment, placement, seeds(),
                                arrays.size());
  };

  std::vector<void*> outputs;
  std::vector<size_t> output_sizes;
  for (size_t i = 0; i < signature.results.size(); ++i) {
    output_sizes.push_back(signature.results[i].byte_size());
    outputs.push_back(allocate(output_sizes[i], signature.result_alignments[i])->data());
  }

  std::vector<const void*> input_data;
  std::vector<size_t> input_sizes;
  std::vector<std::pair<GuardedArray*, RawBytes>> read_only;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const RawBytes bytes = InputBytes(inputs[i], placement);
    const auto donation = std::ranges::find(signature.donations, i, &Donation::parameter);
    const bool in_place =
        donation != signature.donations.end() && placement != Placement::kMisaligned;
    GuardedArray* array = in_place ? &arrays[donation->result]
                                   : allocate(bytes.size(), signature.parameter_alignments[i]);
    array->Write(bytes);
    input_data.push_back(array->data());
    input_sizes.push_back(bytes.size());
    if (!in_place) read_only.emplace_back(array, bytes);
  }

  RequireOk(executable.Launch({input_data.data(), input_sizes.data(), inputs.size(), outputs.data(),
                               output_sizes.data(), outputs.size()}));
  RequireOk(executable.device().Synchronize(nullptr));

  for (const auto& [array, bytes] : read_only) {
    if (array->Read() != bytes) throw std::runtime_error("the launch changed an input");
  }
  std::vector<Literal> results;
  results.reserve(outputs.size());
  for (size_t i = 0; i < outputs.size(); ++i) {
    results.push_back(ResultLiteral(signature.results[i], arrays[i].Read()));
  }
  return results;
}

}  // namespace jitc

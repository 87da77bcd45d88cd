#include "test/backend/launch.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <deque>
#include <map>
#include <random>
#include <stdexcept>

#include "llvm/Support/MathExtras.h"

#include "graph/dims.h"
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
  size_t size() const { return size_; }
  unsigned char guard_byte() const { return guard_byte_; }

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

// An array with any strides, whose gaps hold guard bytes too.
class GuardedView {
 public:
  // Dense if `strides` is empty.
  GuardedView(Device& device, TensorType type, Dims strides, size_t alignment, Placement placement,
              size_t variety, size_t number)
      : type_(std::move(type)),
        strides_(std::move(strides)),
        offsets_(Offsets()),
        origin_(offsets_.empty() ? 0 : -std::ranges::min(offsets_)),
        array_(device,
               offsets_.empty() ? 0 : origin_ + std::ranges::max(offsets_) + SizeOf(type_.dtype),
               std::max<size_t>(IsDense() ? alignment : 1, SizeOf(RealType(type_.dtype))),
               placement, variety, number) {}

  View view() const {
    return {static_cast<std::byte*>(array_.data()) + origin_, type_.dims,
            strides_.empty() ? nullptr : strides_.data(), array_.data(), array_.size()};
  }

  void Write(const RawBytes& dense) { array_.Write(Spread(dense)); }

  RawBytes Read() {
    const RawBytes all = array_.Read();
    RawBytes dense;
    for (const int64_t offset : offsets_) {
      dense.insert(dense.end(), &all[origin_ + offset],
                   &all[origin_ + offset] + SizeOf(type_.dtype));
    }
    if (Spread(dense) != all)
      throw std::runtime_error("the launch wrote between the elements of a view");
    return dense;
  }

 private:
  std::vector<int64_t> Offsets() const {
    const Dims dense = RowMajorStrides(type_.dims);
    const Dims& strides = strides_.empty() ? dense : strides_;
    std::vector<int64_t> offsets(type_.element_count());
    for (int64_t i = 0; i < std::ssize(offsets); ++i) {
      for (int d = 0; d < type_.rank(); ++d)
        offsets[i] += i / dense[d] % type_.dims[d] * strides[d];
      offsets[i] *= SizeOf(type_.dtype);
    }
    return offsets;
  }

  bool IsDense() const {
    int64_t next = 0;
    return std::ranges::all_of(offsets_, [&](int64_t offset) {
      return offset == std::exchange(next, next + SizeOf(type_.dtype));
    });
  }

  RawBytes Spread(const RawBytes& dense) const {
    const int size = SizeOf(type_.dtype);
    RawBytes all(array_.size(), array_.guard_byte());
    for (size_t i = 0; i < offsets_.size(); ++i)
      std::copy_n(&dense[i * size], size, &all[origin_ + offsets_[i]]);
    return all;
  }

  const TensorType type_;
  const Dims strides_;
  const std::vector<int64_t> offsets_;  // Of each element, in bytes.
  const int64_t origin_;
  GuardedArray array_;
};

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

std::vector<Literal> Run(const Function& function, const std::vector<Literal>& inputs,
                         Placement placement, const std::vector<Dims>& strides, uint64_t seed) {
  const Values& declared = function.graph().results();
  std::map<size_t, GuardedView> arrays;
  const auto add = [&](size_t number, const TensorType& type,
                       bool may_have_strides) -> GuardedView& {
    return arrays
        .try_emplace(number, function.device(), type,
                     may_have_strides && number < strides.size() ? strides[number] : Dims(),
                     function.options().default_alignment, placement, seed + 7 * number, number)
        .first->second;
  };
  std::vector<View> input_views;
  std::vector<RawBytes> given;
  Dims dims;
  for (const Literal& input : inputs) {
    GuardedView& array = add(input_views.size(), input.type(), /*may_have_strides=*/true);
    array.Write(InputBytes(input, placement));
    given.push_back(array.Read());
    input_views.push_back(array.view());
    dims.insert(dims.end(), input.type().dims.begin(), input.type().dims.end());
  }

  Dims result_dims;
  for (const Value result : declared) result_dims.resize(result_dims.size() + result.rank());
  const auto types = [&] {
    std::vector<TensorType> all;
    for (const int64_t* next = result_dims.data(); const Value result : declared) {
      all.push_back({result.dtype(), {next, next + result.rank()}});
      next += result.rank();
    }
    return all;
  };
  RequireOk(function.ResultDims({dims}, /*gives_bounds=*/false, absl::MakeSpan(result_dims)));
  std::vector<View> output_views;
  for (const TensorType& type : types()) {
    const size_t number = inputs.size() + output_views.size();
    output_views.push_back(type.is_static() ? add(number, type, /*may_have_strides=*/true).view()
                                            : View());
  }
  const auto allocate = [&](size_t result, DimSpan shape, size_t) -> absl::StatusOr<void*> {
    return add(inputs.size() + result, {declared[result].dtype(), {shape.begin(), shape.end()}},
               /*may_have_strides=*/false)
        .view()
        .data;
  };
  RequireOk(
      function.Run(input_views, output_views, allocate, absl::MakeSpan(result_dims), nullptr));
  RequireOk(function.device().Synchronize(nullptr));

  for (size_t i = 0; i < inputs.size(); ++i) {
    if (arrays.at(i).Read() != given[i]) throw std::runtime_error("the launch changed an input");
  }
  std::vector<Literal> results;
  for (const TensorType& type : types()) {
    results.push_back(ResultLiteral(type, arrays.at(inputs.size() + results.size()).Read()));
  }
  return results;
}

}  // namespace jitc

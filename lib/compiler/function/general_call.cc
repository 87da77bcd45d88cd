#include "compiler/function/general_call.h"

#include <algorithm>
#include <string>

#include "absl/algorithm/container.h"
#include "absl/container/inlined_vector.h"
#include "fmt/format.h"

#include "support/aligned_memory.h"
#include "support/status.h"

namespace jitc {
namespace {

template <typename T>
using List = absl::InlinedVector<T, 16>;

Stream* StreamOf(LaunchState* state) { return state != nullptr ? state->stream() : nullptr; }

// Arrays are numbered as everywhere: inputs first, then outputs.
class GeneralCall {
 public:
  GeneralCall(const Variants& variants, absl::Span<const View> inputs,
              absl::Span<const View> outputs, ResultAllocator allocate,
              absl::Span<int64_t> result_dims, LaunchState* state)
      : variants_(variants),
        graph_(variants.graph()),
        input_count_(inputs.size()),
        allocate_(allocate),
        result_dims_(result_dims),
        state_(state),
        memory_(variants.device()),
        views_(inputs.begin(), inputs.end()),
        placements_(inputs.size() + outputs.size()) {
    views_.insert(views_.end(), outputs.begin(), outputs.end());
  }

  absl::Status Run() {
    List<int64_t> dims;
    for (size_t i = 0; i < views_.size(); ++i) {
      if (i < input_count_) dims.insert(dims.end(), views_[i].dims.begin(), views_[i].dims.end());
      if (i < input_count_ || IsStrided(i)) JITC_RETURN_IF_ERROR(PlaceArray(i));
    }
    // The interpreter and the compiler read only dense arrays.
    for (size_t i = 0; i < views_.size(); ++i) {
      const bool is_read_here = variants_.interprets() || IsStatic(i);
      if (is_read_here && !placements_[i].pattern.empty()) StandIn(i);
    }
    List<size_t> given_sizes;
    for (size_t i = 0; i < views_.size(); ++i) {
      const bool is_placed = i < input_count_ || IsStrided(i);
      pointers_.push_back(is_placed ? placements_[i].start : views_[i].data);
      given_sizes.push_back(is_placed ? placements_[i].span : views_[i].size);
      sizes_.push_back(IsStatic(i) ? 0 : given_sizes.back());
    }
    const bool is_dense =
        absl::c_all_of(placements_, [](const Placement& p) { return p.pattern.empty(); });
    const CallInputs inputs = {dims, pointers_.data(), given_sizes.data(),
                               is_dense ? absl::Span<const Placement>() : placements_};
    // Memory that is still to be allocated may lie anywhere.
    const auto is_aligned = [&] {
      return std::count(pointers_.begin() + input_count_, pointers_.end(), nullptr) == 0 &&
             LongArraysAreAligned(arguments());
    };
    return variants_.WithExecutable(inputs, is_aligned,
                                    [&](const Executable& executable, const int64_t* scalars) {
                                      return Launch(executable, scalars, is_dense);
                                    });
  }

 private:
  bool IsStatic(size_t i) const {
    return i < input_count_ && variants_.options().static_values.contains(i);
  }
  bool IsStrided(size_t i) const {
    return views_[i].data != nullptr && views_[i].strides != nullptr;
  }
  Value ValueOf(size_t i) const {
    return i < input_count_ ? graph_.parameters()[i] : graph_.results()[i - input_count_];
  }
  std::string NameOf(size_t i) const {
    return i < input_count_ ? fmt::format("input {}", i)
                            : fmt::format("output {}", i - input_count_);
  }
  Arguments arguments() const {
    return {pointers_.data(),
            sizes_.data(),
            input_count_,
            pointers_.data() + input_count_,
            sizes_.data() + input_count_,
            pointers_.size() - input_count_};
  }

  absl::Status PlaceArray(size_t i) {
    if (views_[i].dims.size() != ValueOf(i).rank())
      return InvalidArgument("{} has strides, but no dimensions", NameOf(i));
    absl::StatusOr<Placement> placement = Place(views_[i], ValueOf(i).dtype());
    if (!placement.ok()) {
      const absl::Status& error = placement.status();
      return {error.code(), fmt::format("{}: {}", NameOf(i), std::string(error.message()))};
    }
    if (placement->span > 0 && views_[i].data == nullptr)
      return InvalidArgument("{} is a null pointer", NameOf(i));
    placements_[i] = *std::move(placement);
    return absl::OkStatus();
  }

  void StandIn(size_t i) {
    const DType dtype = ValueOf(i).dtype();
    Bytes& dense = stand_ins_.emplace_back(i, Product(views_[i].dims) * SizeOf(dtype)).second;
    if (i < input_count_) ReadView(views_[i], dtype, dense.data());
    placements_[i] = {dense.data(), dense.size()};
  }

  absl::Status Launch(const Executable& executable, const int64_t* scalars, bool is_dense) {
    const Signature& signature = executable.artifact()->signature;
    const ShapeProgram& shapes = signature.shapes;
    for (size_t d = 0; d < result_dims_.size(); ++d)
      result_dims_[d] = shapes.result_dims[d].At(scalars);
    List<size_t> deferred;
    DimSpan dims = result_dims_;
    for (size_t i = input_count_; i < views_.size(); ++i) {
      const auto first = static_cast<int32_t>(result_dims_.size() - dims.size());
      const int rank = ValueOf(i).rank();
      const bool is_decided = absl::c_any_of(
          shapes.decided_dims, [&](int32_t d) { return d >= first && d < first + rank; });
      if (is_decided && views_[i].data == nullptr) deferred.push_back(i);
      JITC_RETURN_IF_ERROR(FindMemory(i, dims.first(rank), is_decided));
      dims.remove_prefix(rank);
    }
    if (!is_dense || !stand_ins_.empty()) JITC_RETURN_IF_ERROR(CheckApart(signature));

    Dims decided(shapes.decided_dims.size());
    const bool is_on_host = variants_.device().kind() == DeviceKind::kCpu;
    if (!decided.empty()) {
      sizes_.push_back(decided.size() * sizeof(int64_t));
      JITC_ASSIGN_OR_RETURN(pointers_.emplace_back(),
                            is_on_host ? decided.data() : memory_.Allocate(sizes_.back()));
    }
    Arguments given = arguments();
    given.scalars = scalars;
    given.are_apart = !is_dense;
    JITC_RETURN_IF_ERROR(jitc::Launch(executable, given, state_));
    for (const auto& [i, dense] : stand_ins_) {
      if (i >= input_count_) WriteView(dense.data(), ValueOf(i).dtype(), views_[i]);
    }
    if (decided.empty()) return absl::OkStatus();
    if (!is_on_host)
      JITC_RETURN_IF_ERROR(
          ReadNumbers(variants_.device(), pointers_.back(), absl::MakeSpan(decided), state_));
    for (size_t d = 0; d < decided.size(); ++d) result_dims_[shapes.decided_dims[d]] = decided[d];
    for (const size_t i : deferred) JITC_RETURN_IF_ERROR(Deliver(i));
    return absl::OkStatus();
  }

  // `dims` are bounds where data decide them. They lie in `result_dims_`.
  absl::Status FindMemory(size_t i, DimSpan dims, bool is_decided) {
    View& view = views_[i];
    const TensorType type = {ValueOf(i).dtype(), {dims.begin(), dims.end()}};
    if (view.data != nullptr && !view.dims.empty() && view.dims != dims) {
      return InvalidArgument("{} must be a {}, but is a {}", NameOf(i), ToString(type),
                             ToString({type.dtype, {view.dims.begin(), view.dims.end()}}));
    }
    view.dims = dims;
    if (IsStrided(i)) {
      if (!is_decided) return absl::OkStatus();
      return InvalidArgument("{} cannot have strides, since its size depends on data", NameOf(i));
    }
    sizes_[i] = type.byte_size();
    if (view.data != nullptr) return PlaceArray(i);
    JITC_ASSIGN_OR_RETURN(view.data,
                          is_decided ? memory_.Allocate(sizes_[i], kMaxAlignment) : Allocate(i));
    pointers_[i] = view.data;
    return absl::OkStatus();
  }

  absl::StatusOr<void*> Allocate(size_t i) const {
    const size_t size = Product(views_[i].dims) * SizeOf(ValueOf(i).dtype());
    JITC_ASSIGN_OR_RETURN(void* const data, allocate_(i - input_count_, views_[i].dims, size));
    if (data == nullptr && size > 0)
      return ResourceExhausted("no memory was given for {}", NameOf(i));
    return data;
  }

  // Its dims are by now what they came to.
  absl::Status Deliver(size_t i) const {
    JITC_ASSIGN_OR_RETURN(void* const data, Allocate(i));
    const size_t size = Product(views_[i].dims) * SizeOf(ValueOf(i).dtype());
    if (size == 0) return absl::OkStatus();
    return variants_.device().Copy(CopyKind::kDeviceToDevice, data, views_[i].data, size,
                                   StreamOf(state_));
  }

  absl::Status CheckApart(const Signature& signature) const {
    for (size_t i = input_count_; i < views_.size(); ++i) {
      if (MayOverlapItself(views_[i]))
        return InvalidArgument("the elements of {} may overlap each other", NameOf(i));
      for (size_t j = 0; j < i; ++j) {
        const bool is_donated = absl::c_any_of(signature.donations, [&](const Donation& donation) {
          return donation.parameter == j && input_count_ + donation.result == i &&
                 pointers_[i] == pointers_[j];
        });
        if (is_donated || IsStatic(j) ||
            !MayOverlap(views_[j], ValueOf(j).dtype(), views_[i], ValueOf(i).dtype()))
          continue;
        return InvalidArgument("{} may overlap {}", NameOf(i), NameOf(j));
      }
    }
    return absl::OkStatus();
  }

  const Variants& variants_;
  const Graph& graph_;
  const size_t input_count_;
  const ResultAllocator allocate_;
  const absl::Span<int64_t> result_dims_;
  LaunchState* const state_;
  DeviceMemory memory_;
  List<View> views_;
  List<Placement> placements_;
  List<void*> pointers_;
  List<size_t> sizes_;
  std::vector<std::pair<size_t, Bytes>> stand_ins_;
};

}  // namespace

absl::Status CallWithViews(const Variants& variants, absl::Span<const View> inputs,
                           absl::Span<const View> outputs, ResultAllocator allocate,
                           absl::Span<int64_t> result_dims, LaunchState* state) {
  return GeneralCall(variants, inputs, outputs, allocate, result_dims, state).Run();
}

bool LongArraysAreAligned(const Arguments& arguments) {
  uintptr_t addresses = 0;
  const auto add = [&](const void* const* arrays, const size_t* sizes, size_t count) {
    for (size_t i = 0; i < count; ++i) {
      if (sizes[i] >= kLongArrayBytes) addresses |= reinterpret_cast<uintptr_t>(arrays[i]);
    }
  };
  add(arguments.inputs, arguments.input_sizes, arguments.input_count);
  add(arguments.outputs, arguments.output_sizes, arguments.output_count);
  return addresses != 0 && addresses % kBufferAlignment == 0;
}

absl::Status ReadNumbers(Device& device, const void* from, absl::Span<int64_t> to,
                         LaunchState* state) {
  JITC_RETURN_IF_ERROR(device.Copy(CopyKind::kDeviceToHost, to.data(), from,
                                   to.size() * sizeof(int64_t), StreamOf(state)));
  return device.Synchronize(StreamOf(state));
}

DeviceMemory::~DeviceMemory() {
  for (const auto& [data, size] : blocks_) device_.Free(data, size);
}

absl::StatusOr<void*> DeviceMemory::Allocate(size_t size, size_t alignment) {
  if (size == 0) return nullptr;
  size += alignment - kBufferAlignment;
  blocks_.reserve(blocks_.size() + 1);
  JITC_ASSIGN_OR_RETURN(void* const data, device_.Allocate(size));
  blocks_.emplace_back(data, size);
  return static_cast<std::byte*>(data) + -reinterpret_cast<uintptr_t>(data) % alignment;
}

}  // namespace jitc

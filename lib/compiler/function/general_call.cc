#include "compiler/function/general_call.h"

#include <algorithm>
#include <string>

#include "absl/algorithm/container.h"
#include "absl/container/fixed_array.h"
#include "absl/container/inlined_vector.h"
#include "fmt/format.h"
#include "llvm/ADT/SmallVector.h"

#include "graph/shape_rules/shape_rules.h"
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
        inputs_(inputs),
        outputs_(outputs.begin(), outputs.end()),
        pointers_(inputs.size() + outputs.size() + 1),
        sizes_(pointers_.size()) {}

  absl::Status Run() {
    llvm::SmallVector<int64_t, 64> dims;
    for (size_t i = 0; i < count(); ++i) {
      const View& view = ViewOf(i);
      if (i < input_count_) dims.append(view.dims.begin(), view.dims.end());
      pointers_[i] = view.data;
      sizes_[i] = view.size;
      if (i < input_count_ || (view.data != nullptr && view.strides != nullptr))
        JITC_RETURN_IF_ERROR(PlaceArray(i));
    }
    // Memory that is still to be allocated may lie anywhere.
    const auto is_aligned = [&] {
      return absl::c_all_of(outputs_, [](const View& view) { return view.data != nullptr; }) &&
             LongArraysAreAligned(arguments());
    };
    return variants_.WithExecutable({dims, pointers_.data(), sizes_.data(), &striding_}, is_aligned,
                                    [&](const Executable& executable, const int64_t* scalars) {
                                      return Launch(executable, scalars);
                                    });
  }

 private:
  size_t count() const { return input_count_ + outputs_.size(); }
  const View& ViewOf(size_t i) const {
    return i < input_count_ ? inputs_[i] : outputs_[i - input_count_];
  }
  bool IsStatic(size_t i) const {
    return i < input_count_ && variants_.options().static_values.contains(i);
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
            outputs_.size()};
  }

  absl::Status PlaceArray(size_t i) {
    const View& view = ViewOf(i);
    const Value value = ValueOf(i);
    if (view.dims.size() != value.rank())
      return InvalidArgument("{} has strides, but no dimensions", NameOf(i));
    const absl::StatusOr<Footprint> footprint = Place(view, value.dtype());
    if (!footprint.ok()) {
      const absl::Status& error = footprint.status();
      return {error.code(), fmt::format("{}: {}", NameOf(i), std::string(error.message()))};
    }
    if (footprint->span > 0 && view.data == nullptr)
      return InvalidArgument("{} is a null pointer", NameOf(i));
    pointers_[i] = footprint->start;
    sizes_[i] = footprint->span;
    if (footprint->is_dense) return absl::OkStatus();
    strided_.push_back(i);
    // The interpreter and the compiler read only dense arrays.
    if (variants_.interprets() || IsStatic(i)) return StandIn(i);
    striding_.Add(i, view, value.dtype(), *footprint);
    return absl::OkStatus();
  }

  absl::Status StandIn(size_t i) {
    const TensorType type = {ValueOf(i).dtype(), {ViewOf(i).dims.begin(), ViewOf(i).dims.end()}};
    JITC_RETURN_IF_ERROR(CheckType(type));
    sizes_[i] = type.byte_size();
    std::byte* memory = stand_ins_.emplace_back(sizes_[i] + kMaxAlignment).data();
    std::byte* dense = memory + -reinterpret_cast<uintptr_t>(memory) % kMaxAlignment;
    if (i < input_count_) ReadView(ViewOf(i), type.dtype, dense);
    pointers_[i] = dense;
    return absl::OkStatus();
  }

  absl::Status Launch(const Executable& executable, const int64_t* scalars) {
    const Signature& signature = executable.artifact()->signature;
    const ShapeProgram& shapes = signature.shapes;
    for (const auto& [index, value] : variants_.options().static_values) sizes_[index] = 0;
    for (size_t d = 0; d < result_dims_.size(); ++d)
      result_dims_[d] = shapes.result_dims[d].At(scalars);
    List<size_t> deferred;
    int32_t first = 0;
    for (size_t i = input_count_; i < count(); ++i) {
      const int rank = ValueOf(i).rank();
      const bool is_decided = absl::c_any_of(
          shapes.decided_dims, [&](int32_t d) { return d >= first && d < first + rank; });
      if (is_decided && ViewOf(i).data == nullptr) deferred.push_back(i);
      JITC_RETURN_IF_ERROR(FindMemory(i, result_dims_.subspan(first, rank), is_decided));
      first += rank;
    }
    if (!strided_.empty()) JITC_RETURN_IF_ERROR(CheckApart(signature));

    Arguments given = arguments();
    given.scalars = scalars;
    given.are_apart = !strided_.empty();
    Dims decided(shapes.decided_dims.size());
    const bool is_on_host = variants_.device().kind() == DeviceKind::kCpu;
    if (!decided.empty()) {
      ++given.output_count;
      sizes_.back() = decided.size() * sizeof(int64_t);
      JITC_ASSIGN_OR_RETURN(pointers_.back(),
                            is_on_host ? decided.data() : memory_.Allocate(sizes_.back()));
    }
    JITC_RETURN_IF_ERROR(jitc::Launch(executable, given, state_));
    for (const size_t i : strided_) {
      if (i < input_count_ || !variants_.interprets()) continue;
      WriteView(static_cast<std::byte*>(pointers_[i]), ValueOf(i).dtype(), ViewOf(i));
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
    View& view = outputs_[i - input_count_];
    if (view.data != nullptr && !view.dims.empty() && view.dims != dims) {
      const auto type = [&](DimSpan shape) {
        return ToString({ValueOf(i).dtype(), {shape.begin(), shape.end()}});
      };
      return InvalidArgument("{} must be a {}, but is a {}", NameOf(i), type(dims),
                             type(view.dims));
    }
    view.dims = dims;
    if (absl::c_linear_search(strided_, i)) {
      if (!is_decided) return absl::OkStatus();
      return InvalidArgument("{} must be dense, since its size depends on data", NameOf(i));
    }
    if (view.data != nullptr) return PlaceArray(i);
    sizes_[i] = BytesOf(i);
    JITC_ASSIGN_OR_RETURN(view.data,
                          is_decided ? memory_.Allocate(sizes_[i], kMaxAlignment) : Allocate(i));
    pointers_[i] = view.data;
    return absl::OkStatus();
  }

  size_t BytesOf(size_t i) const { return Product(ViewOf(i).dims) * SizeOf(ValueOf(i).dtype()); }

  absl::StatusOr<void*> Allocate(size_t i) const {
    JITC_ASSIGN_OR_RETURN(void* const data,
                          allocate_(i - input_count_, ViewOf(i).dims, BytesOf(i)));
    if (data == nullptr && BytesOf(i) > 0)
      return ResourceExhausted("no memory was given for {}", NameOf(i));
    return data;
  }

  // Its dims are by now what they came to.
  absl::Status Deliver(size_t i) const {
    JITC_ASSIGN_OR_RETURN(void* const data, Allocate(i));
    if (BytesOf(i) == 0) return absl::OkStatus();
    return variants_.device().Copy(CopyKind::kDeviceToDevice, data, pointers_[i], BytesOf(i),
                                   StreamOf(state_));
  }

  absl::Status CheckApart(const Signature& signature) const {
    for (size_t i = input_count_; i < count(); ++i) {
      if (MayOverlapItself(ViewOf(i)))
        return InvalidArgument("the elements of {} may overlap each other", NameOf(i));
      for (size_t j = 0; j < i; ++j) {
        const bool is_donated = absl::c_any_of(signature.donations, [&](const Donation& donation) {
          return donation.parameter == j && input_count_ + donation.result == i &&
                 pointers_[i] == pointers_[j];
        });
        if (is_donated || IsStatic(j) ||
            !MayOverlap(ViewOf(j), ValueOf(j).dtype(), ViewOf(i), ValueOf(i).dtype()))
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
  const absl::Span<const View> inputs_;
  List<View> outputs_;
  // These have a last place for the dimensions that data decide.
  absl::FixedArray<void*> pointers_;
  absl::FixedArray<size_t> sizes_;
  List<size_t> strided_;
  Striding striding_;
  std::vector<Bytes> stand_ins_;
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

// ExprEmitter: loads and stores, by how their offsets differ between lanes.

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <map>

#include "absl/algorithm/container.h"
#include "llvm/Support/MathExtras.h"

#include "codegen/expr_emitter.h"
#include "kernel/rewrite.h"

namespace jitc {
namespace {

// Up to this stride, loading whole vectors and shuffling beats loading lane by lane.
constexpr int64_t kMaxShortStride = 4;
// Shuffles within a block of this many bytes are the cheap ones on every CPU.
constexpr int kShuffleBlockBytes = 16;

// For `block` neighbouring columns of rows that are at least kMaxShortStride apart.
bool PaysToTranspose(int64_t stride, int block) {
  return block >= (std::abs(stride) > kMaxShortStride ? 2 : kMaxShortStride);
}

llvm::Value* Reversed(IrBuilder& b, llvm::Value* vector) {
  const int lanes = LaneCount(vector);
  return Shuffle(b, {vector}, lanes, [&](int lane) { return lanes - 1 - lane; });
}

}  // namespace

// When each lane is a row, element i of a local buffer is a whole vector.
bool ExprEmitter::HoldsRowsInLanes(int buffer) const {
  return buffers_[buffer].buffer.local && (varying_ & kDependsOnState) != 0;
}

llvm::Type* ExprEmitter::MemoryType(int buffer, int lanes) const {
  const DType dtype = buffers_[buffer].buffer.dtype;
  return TypeOf(dtype == DType::kBool ? DType::kU8 : dtype, lanes);
}

llvm::Value* ExprEmitter::FromMemory(int buffer, llvm::Value* loaded) {
  return buffers_[buffer].buffer.dtype == DType::kBool ? b_.CreateIsNotNull(loaded) : loaded;
}

llvm::Value* ExprEmitter::ToMemory(int buffer, llvm::Value* value) {
  if (buffers_[buffer].buffer.dtype != DType::kBool) return value;
  return b_.CreateZExt(value, MemoryType(buffer, LaneCount(value)));
}

// Of the first lane's address: what the base, the coefficients and the loops' steps all keep.
llvm::Align ExprEmitter::AlignmentOf(int buffer, const Expr* offset) const {
  const KernelBuffer& info = buffers_[buffer].buffer;
  const AffineView view(offset);
  uint64_t bits = view.constant;
  for (size_t i = 0; i < view.terms.size(); ++i) {
    const Expr* term = view.terms[i];
    const uint64_t step = term->kind == ExprKind::kVar ? vars_.at(term->slot()).multiple_of : 1;
    bits |= step * view.coefficients[i];
  }
  return llvm::Align(llvm::MinAlign(info.alignment, bits * SizeOf(info.dtype)));
}

llvm::Value* ExprEmitter::ElementAddress(int buffer, llvm::Value* base, llvm::Value* offset) {
  return b_.CreateGEP(MemoryType(buffer, HoldsRowsInLanes(buffer) ? lanes_ : 1), base, offset);
}

llvm::Value* ExprEmitter::AddressOf(int buffer, const Expr* offset) {
  if (ConstantInt(offset) == 0) return buffers_[buffer].pointer;
  const auto emit = [&] {
    const auto [outer, inner] = SplitOffInnermost(offset);
    llvm::Value* base = AddressOf(buffer, outer);
    return ElementAddress(buffer, base, FirstLane(inner));
  };
  // The layout of a local buffer depends on the lane count, which outer scopes do not know.
  return HoldsRowsInLanes(buffer) ? emit() : Remembered({offset, Form::kAddress, buffer}, emit);
}

// The nearest offset at which `lanes` elements can be read. Any will do for one that is outside.
llvm::Value* ExprEmitter::Clamped(int buffer, llvm::Value* offset, int lanes) {
  const int64_t last = buffers_[buffer].buffer.size - lanes;
  if (!llvm::isInt<32>(last))
    offset = b_.CreateSExt(offset, TypeOf(DType::kI64, LaneCount(offset)));
  return b_.CreateBinaryIntrinsic(llvm::Intrinsic::umin, offset,
                                  llvm::ConstantInt::get(offset->getType(), last));
}

llvm::Value* ExprEmitter::LoadNow(int buffer, const Expr* offset, const Expr* guard) {
  return FromMemory(
      buffer, guard != nullptr ? ReadGuarded(buffer, offset, guard) : ReadMemory(buffer, offset));
}

// Room for any vector, where accesses that are not to happen go instead of branching.
llvm::Value* ExprEmitter::Sink() {
  constexpr int kMaxLanes = 64;
  if (sink_ == nullptr) sink_ = NewVariable(b_, llvm::ArrayType::get(b_.getInt64Ty(), kMaxLanes));
  return sink_;
}

llvm::Value* ExprEmitter::ReadGuarded(int buffer, const Expr* offset, const Expr* guard) {
  const llvm::Align element(SizeOf(buffers_[buffer].buffer.dtype));
  const auto read_if = [&](llvm::Value* is_made, llvm::Value* address, int lanes) -> llvm::Value* {
    llvm::Type* type = MemoryType(buffer, lanes);
    if (target_.features.architecture != Architecture::kNvptx) {
      return b_.CreateAlignedLoad(type, b_.CreateSelect(is_made, address, Sink()), element);
    }
    return EmitUnlikely(b_, is_made, llvm::Constant::getNullValue(type),
                        [&] { return b_.CreateAlignedLoad(type, address, element); });
  };
  llvm::Value* is_made = Natural(guard);
  if (!Varies(offset)) {
    llvm::Value* address = AddressOf(buffer, offset);
    llvm::Value* loaded = read_if(AnyLane(b_, is_made), address, 1);
    return Varies(guard) ? Splat(b_, loaded, lanes_) : loaded;
  }
  const std::optional<int64_t> stride = LaneStride(offset);
  if (stride == 1 || stride == -1) {
    const auto turned = [&](llvm::Value* lanes) {
      return stride == 1 ? lanes : Reversed(b_, lanes);
    };
    llvm::Value* address =
        AddressOf(buffer, stride == 1 ? offset : pool_.Shift(offset, 1 - lanes_));
    if (!Varies(guard)) return turned(read_if(is_made, address, lanes_));
    llvm::Type* type = MemoryType(buffer, lanes_);
    return turned(b_.CreateMaskedLoad(type, address, element, turned(is_made),
                                      llvm::Constant::getNullValue(type)));
  }
  llvm::Value* offsets = Natural(offset);
  llvm::Value* vector = llvm::PoisonValue::get(MemoryType(buffer, lanes_));
  // Any lane that is read shows that the buffer has a first element, which the others read.
  offsets = b_.CreateSelect(is_made, offsets, llvm::Constant::getNullValue(offsets->getType()));
  llvm::Value* base = b_.CreateSelect(AnyLane(b_, is_made), buffers_[buffer].pointer, Sink());
  for (int lane = 0; lane < lanes_; ++lane) {
    llvm::Value* address = ElementAddress(buffer, base, b_.CreateExtractElement(offsets, lane));
    vector = b_.CreateInsertElement(vector, b_.CreateLoad(MemoryType(buffer, 1), address), lane);
  }
  return vector;
}

llvm::Value* ExprEmitter::ReadMemory(int buffer, const Expr* offset) {
  const auto& [info, pointer, streaming] = buffers_[buffer];
  const std::optional<int64_t> stride = LaneStride(offset);
  if (!Varies(offset)) {
    llvm::Value* address =
        InBounds(offset, info)
            ? AddressOf(buffer, offset)
            : ElementAddress(buffer, pointer, Clamped(buffer, Natural(offset), 1));
    return b_.CreateAlignedLoad(MemoryType(buffer, HoldsRowsInLanes(buffer) ? lanes_ : 1), address,
                                llvm::Align(SizeOf(info.dtype)));
  }
  if (!stride || HoldsRowsInLanes(buffer)) return ReadEachLane(buffer, offset);
  if (*stride == 1) return ReadContiguous(buffer, offset, offset);
  if (*stride == -1) {
    return Reversed(b_, ReadContiguous(buffer, offset, pool_.Shift(offset, 1 - lanes_)));
  }
  const bool has_shuffles = target_.features.architecture != Architecture::kNvptx;
  if (has_shuffles && *stride != 0 && std::abs(*stride) <= kMaxShortStride &&
      InBounds(offset, info)) {
    return ReadShortStride(buffer, offset, *stride);
  }
  return ReadEachLane(buffer, offset);
}

// The elements from the first lane of `lowest` upwards, which are those of `offset` in some order.
llvm::Value* ExprEmitter::ReadContiguous(int buffer, const Expr* offset, const Expr* lowest) {
  const auto& [info, pointer, streaming] = buffers_[buffer];
  llvm::Type* type = MemoryType(buffer, lanes_);
  const llvm::Align alignment = AlignmentOf(buffer, lowest);
  if (InBounds(offset, info)) {
    return b_.CreateAlignedLoad(type, AddressOf(buffer, lowest), alignment);
  }
  const uint64_t vector_bytes = lanes_ * SizeOf(info.dtype);
  const auto read_nearest = [&](llvm::Value* start, llvm::Align known) {
    return b_.CreateAlignedLoad(type, ElementAddress(buffer, pointer, start), known);
  };
  if (alignment.value() >= vector_bytes && info.size % lanes_ == 0) {
    // The lanes are all inside or all outside.
    return read_nearest(Clamped(buffer, FirstLane(lowest), lanes_), llvm::Align(vector_bytes));
  }
  if (info.size < lanes_ || target_.features.architecture == Architecture::kNvptx) {
    llvm::Value* lanes = ReadEachLane(buffer, offset);
    return offset == lowest ? lanes : Reversed(b_, lanes);
  }
  // A vector that hangs over an end is read further in, and shifted into place through the stack.
  const llvm::Align element(SizeOf(info.dtype));
  llvm::Value* start = b_.CreateSExt(FirstLane(lowest), b_.getInt64Ty());
  llvm::Value* nearest =
      EmitMin(b_, EmitMax(b_, start, b_.getInt64(0)), b_.getInt64(info.size - lanes_));
  llvm::Value* loaded = read_nearest(nearest, element);
  return EmitUnlikely(b_, b_.CreateICmpNE(start, nearest), loaded, [&] {
    llvm::Value* ring = NewVariable(b_, llvm::ArrayType::get(type, 2));
    b_.CreateStore(loaded, ring);
    b_.CreateStore(loaded, b_.CreateConstGEP1_32(type, ring, 1));
    llvm::Value* shift = b_.CreateAnd(b_.CreateSub(start, nearest), lanes_ - 1);
    return b_.CreateAlignedLoad(type, ElementAddress(buffer, ring, shift), element);
  });
}

llvm::Value* ExprEmitter::ReadShortStride(int buffer, const Expr* offset, int64_t step) {
  const int64_t stride = std::abs(step);
  const Expr* lowest = step > 0 ? offset : pool_.Shift(offset, step * (lanes_ - 1));
  // Loads of neighbouring fields share their vectors if these start at a record's first field.
  int64_t field = llvm::mod(AffineView(offset).constant, stride);
  int64_t length = stride * lanes_;
  const Range records{offset->range.min - field, offset->range.max - field + stride - 1};
  const KernelBuffer& info = buffers_[buffer].buffer;
  const auto is_whole = [&](int64_t elements) { return elements % stride == 0; };
  if (info.is_partial()
          ? !is_whole(info.granule) || !absl::c_all_of(AffineView(offset).coefficients, is_whole)
          : !Range{0, info.size - 1}.Contains(records)) {
    field = 0;
    length -= stride - 1;
  }
  const auto start_of = [&](int64_t part) { return std::min(part * lanes_, length - lanes_); };
  IrValues parts;
  for (int64_t part = 0; part < stride; ++part) {
    const Expr* start = pool_.Shift(lowest, start_of(part) - field);
    parts.push_back(Remembered({start, Form::kContiguous, buffer}, [&] {
      return b_.CreateAlignedLoad(MemoryType(buffer, lanes_), AddressOf(buffer, start),
                                  AlignmentOf(buffer, start));
    }));
  }
  return Shuffle(b_, parts, lanes_, [&](int lane) {
    const int64_t element = field + (step > 0 ? lane : lanes_ - 1 - lane) * stride;
    const int64_t part = element / lanes_;
    return part * lanes_ + element - start_of(part);
  });
}

llvm::Value* ExprEmitter::ReadEachLane(int buffer, const Expr* offset) {
  const auto& [info, pointer, streaming] = buffers_[buffer];
  const std::optional<int64_t> stride = LaneStride(offset);
  const bool is_regular = stride && InBounds(offset, info) && !HoldsRowsInLanes(buffer);
  llvm::Value* first = is_regular ? AddressOf(buffer, offset) : nullptr;
  llvm::Value* offsets = is_regular ? nullptr : Natural(offset);
  if (!InBounds(offset, info)) offsets = Clamped(buffer, offsets, 1);

  llvm::Type* element = MemoryType(buffer, 1);
  llvm::Value* vector = llvm::PoisonValue::get(MemoryType(buffer, lanes_));
  for (int lane = 0; lane < lanes_; ++lane) {
    llvm::Value* address =
        is_regular ? b_.CreateConstGEP1_64(element, first, lane * *stride)
                   : ElementAddress(buffer, pointer, b_.CreateExtractElement(offsets, lane));
    if (HoldsRowsInLanes(buffer)) address = b_.CreateConstGEP1_32(element, address, lane);
    vector = b_.CreateInsertElement(vector, b_.CreateLoad(element, address), lane);
  }
  return vector;
}

void ExprEmitter::TransposeNeighbouringLoads(ExprSpan roots) {
  if (lanes_ == 1) return;
  std::map<std::tuple<int, int, int64_t>, const Expr*> columns;  // By buffer, base and constant.
  for (const Expr* load : Reachable(roots)) {
    if (load->kind != ExprKind::kLoad || values_.contains({load, Form::kNatural})) continue;
    if (load->guard() != nullptr) continue;
    const Expr* offset = load->operands[0];
    const KernelBuffer& info = buffers_[load->buffer()].buffer;
    if (std::abs(LaneStride(offset).value_or(0)) < kMaxShortStride) continue;
    if (info.local || !InBounds(offset, info) || LevelOf(load) + 1 != levels_.size()) continue;
    const int64_t constant = AffineView(offset).constant;
    columns[{load->buffer(), pool_.Shift(offset, -constant)->id, constant}] = load;
  }
  for (const auto& [key, first] : columns) {
    if (values_.contains({first, Form::kNatural})) continue;
    const auto [buffer, base, constant] = key;
    int block = 1;
    const int widest = std::min(lanes_, kShuffleBlockBytes / SizeOf(first->dtype));
    while (block < widest && columns.contains({buffer, base, constant + block})) ++block;
    // Three columns are better read as four, with the one before them.
    const Expr* offset = first->operands[0];
    int spare = static_cast<int>(std::bit_ceil<unsigned>(block)) - block;
    if (spare > 0 && (spare > offset->range.min || buffers_[buffer].buffer.is_partial())) {
      block = static_cast<int>(std::bit_floor<unsigned>(block));
      spare = 0;
    }
    if (!PaysToTranspose(*LaneStride(offset), block + spare)) continue;
    block += spare;
    offset = pool_.Shift(offset, -spare);

    IrValues rows;
    for (int row = 0; row < block; ++row) {
      IrValues pieces;
      for (int lane = row; lane < lanes_; lane += block) {
        const Expr* start = pool_.Shift(offset, lane * *LaneStride(offset));
        pieces.push_back(b_.CreateAlignedLoad(MemoryType(buffer, block), AddressOf(buffer, start),
                                              AlignmentOf(buffer, start)));
      }
      rows.push_back(pieces.size() == 1 ? pieces[0] : Shuffle(b_, pieces, lanes_, [](int lane) {
        return lane;
      }));
    }
    const IrValues transposed = TransposeBlocks(b_, rows);
    for (int column = spare; column < block; ++column) {
      Define(columns.at({buffer, base, constant + column - spare}),
             FromMemory(buffer, transposed[column]));
    }
  }
}

void ExprEmitter::WriteContiguous(int buffer, const Expr* offset, llvm::Value* value,
                                  llvm::Value* mask) {
  llvm::Value* address = AddressOf(buffer, offset);
  const llvm::Align alignment = AlignmentOf(buffer, offset);
  if (mask != nullptr) return EmitMaskedStore(b_, value, address, alignment, mask);
  const auto store = [&] { b_.CreateAlignedStore(value, address, alignment); };
  const llvm::Align whole(
      std::min(lanes_ * SizeOf(buffers_[buffer].buffer.dtype), target_.features.vector_bytes));
  if (!buffers_[buffer].streaming || whole.value() < kShuffleBlockBytes) return store();
  const auto stream = [&] {
    b_.CreateAlignedStore(value, address, whole)
        ->setMetadata(
            llvm::LLVMContext::MD_nontemporal,
            llvm::MDNode::get(b_.getContext(), llvm::ConstantAsMetadata::get(b_.getInt32(1))));
  };
  llvm::Value* streams = streams_ != nullptr ? streams_ : b_.getTrue();
  if (alignment < whole) {
    llvm::Value* low_bits =
        b_.CreateAnd(b_.CreatePtrToInt(address, b_.getInt64Ty()), whole.value() - 1);
    streams = b_.CreateAnd(b_.CreateIsNull(low_bits), streams);
  }
  EmitIf(b_, streams, stream, store);
}

void ExprEmitter::WriteEachLane(int buffer, const Expr* offset, llvm::Value* value,
                                llvm::Value* mask) {
  const std::optional<int64_t> stride = LaneStride(offset);
  llvm::Value* first = stride ? AddressOf(buffer, offset) : buffers_[buffer].pointer;
  llvm::Value* offsets = stride ? LaneNumbers(b_.getInt64Ty(), lanes_, *stride) : Natural(offset);
  // These are mostly a loop's last step. AVX-512's scatter is slow, but a branch for each lane is
  // slow to compile.
  if (const int size = SizeOf(buffers_[buffer].buffer.dtype); stride && mask != nullptr &&
                                                              size >= 4 && lanes_ >= 8 &&
                                                              target_.features.vector_bytes == 64) {
    b_.CreateMaskedScatter(value, ElementAddress(buffer, first, offsets), llvm::Align(size), mask);
    return;
  }
  for (int lane = 0; lane < lanes_; ++lane) {
    EmitIf(b_, mask != nullptr ? b_.CreateExtractElement(mask, lane) : b_.getTrue(), [&] {
      b_.CreateStore(b_.CreateExtractElement(value, lane),
                     ElementAddress(buffer, first, b_.CreateExtractElement(offsets, lane)));
    });
  }
}

void ExprEmitter::StoreNow(int buffer, const Expr* offset, llvm::Value* value, llvm::Value* mask) {
  value = ToMemory(buffer, value);
  const std::optional<int64_t> stride = LaneStride(offset);
  if (lanes_ == 1 || HoldsRowsInLanes(buffer)) {
    // Rows that are masked off may as well fill their own local buffers.
    llvm::Value* address = AddressOf(buffer, offset);
    EmitIf(b_, mask != nullptr && lanes_ == 1 ? mask : b_.getTrue(), [&] {
      b_.CreateAlignedStore(value, address, llvm::Align(SizeOf(buffers_[buffer].buffer.dtype)));
    });
  } else if (stride == 1) {
    WriteContiguous(buffer, offset, value, mask);
  } else if (stride == -1) {
    WriteContiguous(buffer, pool_.Shift(offset, 1 - lanes_), Reversed(b_, value),
                    mask != nullptr ? Reversed(b_, mask) : nullptr);
  } else {
    WriteEachLane(buffer, offset, value, mask);
  }
}

// If the first few stores write all the fields of consecutive records, makes them as whole vectors
// and returns their number; otherwise 0.
size_t ExprEmitter::WriteInterleaved(absl::Span<const PendingStore> stores) {
  const PendingStore& first = stores[0];
  const int64_t fields = LaneStride(first.offset).value_or(0);
  if (fields < 2 || fields > 2 * kMaxShortStride || fields > stores.size()) return 0;
  IrValues columns;
  for (int64_t field = 0; field < fields; ++field) {
    const PendingStore& store = stores[field];
    if (store.buffer != first.buffer || store.mask != nullptr) return 0;
    if (store.offset != pool_.Shift(first.offset, field)) return 0;
    columns.push_back(ToMemory(first.buffer, store.value));
  }
  for (int64_t part = 0; part < fields; ++part) {
    llvm::Value* records = Shuffle(b_, columns, lanes_, [&](int lane) {
      const int64_t element = part * lanes_ + lane;
      return element % fields * lanes_ + element / fields;
    });
    WriteContiguous(first.buffer, pool_.Shift(first.offset, part * lanes_), records, nullptr);
  }
  return fields;
}

// Likewise, if they write neighbouring columns of a matrix that has a row in each lane.
size_t ExprEmitter::WriteTransposed(absl::Span<const PendingStore> stores) {
  const PendingStore& first = stores[0];
  const KernelBuffer& info = buffers_[first.buffer].buffer;
  const int64_t stride = LaneStride(first.offset).value_or(0);
  if (std::abs(stride) < kMaxShortStride || info.local) return 0;
  if (buffers_[first.buffer].streaming) return 0;
  if (target_.features.architecture == Architecture::kNvptx) return 0;
  IrValues columns;
  const int widest = std::min(lanes_, kShuffleBlockBytes / SizeOf(info.dtype));
  for (const PendingStore& store : stores.subspan(0, widest)) {
    if (store.buffer != first.buffer || store.mask != nullptr) break;
    if (store.offset != pool_.Shift(first.offset, std::ssize(columns))) break;
    columns.push_back(ToMemory(first.buffer, store.value));
  }
  const int block = static_cast<int>(std::bit_floor(columns.size()));
  if (!PaysToTranspose(stride, block)) return 0;
  columns.resize(block);
  const IrValues rows = TransposeBlocks(b_, columns);
  for (int row = 0; row < lanes_; ++row) {
    const Expr* start = pool_.Shift(first.offset, row * stride);
    llvm::Value* piece = Shuffle(b_, {rows[row % block]}, block,
                                 [&](int lane) { return row / block * block + lane; });
    b_.CreateAlignedStore(piece, AddressOf(first.buffer, start), AlignmentOf(first.buffer, start));
  }
  return block;
}

void ExprEmitter::EmitStores(absl::Span<const Store> stores, llvm::Value* mask) {
  ExprList exprs;
  for (const Store& store : stores) exprs.push_back(store.value);
  const IrValues values = Emit(exprs);
  // Offsets and guards may load too, from memory that a store is about to change.
  std::vector<PendingStore> pending;
  for (size_t i = 0; i < stores.size(); ++i) {
    const auto& [buffer, offset, value, guard, packs] = stores[i];
    if (guard != nullptr && ConstantInt(guard) == 0) continue;
    if (!LaneStride(offset)) Natural(offset);
    const int64_t constant = AffineView(offset).constant;
    const Expr* base = pool_.Shift(offset, -constant);
    if (LaneStride(offset)) AddressOf(buffer, base);
    llvm::Value* lanes = mask;
    if (guard != nullptr && !ConstantInt(guard)) {
      lanes = mask != nullptr ? b_.CreateAnd(Emit(guard), mask) : Emit(guard);
    }
    pending.push_back({buffer, offset, values[i], lanes, {buffer, base->id, constant}});
  }
  // In order of address, which brings the fields of records together and fills cache lines in turn.
  absl::c_sort(pending,
               [](const PendingStore& a, const PendingStore& b) { return a.order < b.order; });
  for (size_t i = 0; i < pending.size();) {
    const auto rest = absl::MakeConstSpan(pending).subspan(i);
    size_t written = WriteTransposed(rest);
    if (written == 0) written = WriteInterleaved(rest);
    if (written == 0)
      StoreNow(pending[i].buffer, pending[i].offset, pending[i].value, pending[i].mask);
    i += std::max<size_t>(written, 1);
  }
}

}  // namespace jitc

#include "codegen/cuda/intrinsics.h"

#include <string>

#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/IntrinsicsNVPTX.h"

#include "codegen/cuda/hardware.h"

namespace jitc::cuda {
namespace {

using namespace llvm::Intrinsic;

// By Geometry and Axis.
constexpr ID kGeometry[4][3] = {
    {nvvm_read_ptx_sreg_tid_x, nvvm_read_ptx_sreg_tid_y, nvvm_read_ptx_sreg_tid_z},
    {nvvm_read_ptx_sreg_ctaid_x, nvvm_read_ptx_sreg_ctaid_y, nvvm_read_ptx_sreg_ctaid_z},
    {nvvm_read_ptx_sreg_ntid_x, nvvm_read_ptx_sreg_ntid_y, nvvm_read_ptx_sreg_ntid_z},
    {nvvm_read_ptx_sreg_nctaid_x, nvvm_read_ptx_sreg_nctaid_y, nvvm_read_ptx_sreg_nctaid_z},
};
// By ShuffleKind.
constexpr ID kShuffles[] = {nvvm_shfl_sync_idx_i32, nvvm_shfl_sync_up_i32, nvvm_shfl_sync_bfly_i32};
constexpr ID kBarrier = nvvm_barrier_cta_sync_aligned_all;

constexpr llvm::AtomicOrdering kRelaxed = llvm::AtomicOrdering::Monotonic;

llvm::SyncScope::ID ScopeOf(llvm::Value* address) {
  const bool is_shared = address->getType()->getPointerAddressSpace() == kSharedSpace;
  return address->getContext().getOrInsertSyncScopeID(is_shared ? "block" : "device");
}

}  // namespace

void MarkKernel(llvm::Function& function, int threads, int resident_blocks) {
  function.setCallingConv(llvm::CallingConv::PTX_Kernel);
  function.addFnAttr("nvvm.reqntid", std::to_string(threads));
  if (resident_blocks > 0) function.addFnAttr("nvvm.minctasm", std::to_string(resident_blocks));
  function.setConvergent();
  function.setDoesNotThrow();
}

llvm::Value* EmitGeometry(IrBuilder& b, Geometry what, Axis axis) {
  return b.CreateIntrinsic(kGeometry[static_cast<int>(what)][static_cast<int>(axis)], {});
}

void EmitBarrier(IrBuilder& b) { b.CreateIntrinsic(kBarrier, {b.getInt32(0)}); }

llvm::Value* EmitShuffle(IrBuilder& b, ShuffleKind kind, llvm::Value* value, llvm::Value* n) {
  llvm::Value* whole_warp = b.getInt32(~0U);
  llvm::Value* farthest_lane = b.getInt32(kind == ShuffleKind::kUp ? 0 : kWarpSize - 1);
  llvm::IntegerType* type = b.getIntNTy(value->getType()->getPrimitiveSizeInBits());
  const auto shuffle_word = [&](llvm::Value* bits) {
    llvm::Value* word = b.CreateZExtOrTrunc(bits, b.getInt32Ty());
    word =
        b.CreateIntrinsic(kShuffles[static_cast<int>(kind)], {whole_warp, word, n, farthest_lane});
    return b.CreateZExtOrTrunc(word, type);
  };
  llvm::Value* bits = b.CreateBitCast(value, type);
  llvm::Value* result = shuffle_word(bits);
  if (type->getBitWidth() == 64) {
    result = b.CreateOr(result, b.CreateShl(shuffle_word(b.CreateLShr(bits, 32)), 32));
  }
  return b.CreateBitCast(result, value->getType());
}

llvm::Value* EmitAtomicLoad(IrBuilder& b, llvm::Type* type, llvm::Value* address) {
  llvm::LoadInst* load = b.CreateLoad(type, address);
  load->setAtomic(kRelaxed, ScopeOf(address));
  return load;
}

llvm::Value* EmitCompareAndSwap(IrBuilder& b, llvm::Value* address, llvm::Value* expected,
                                llvm::Value* desired) {
  llvm::Type* type = expected->getType();
  if (type->isIntegerTy(16)) {
    // LLVM would swap the whole word, which may reach outside the buffer.
    auto* signature = llvm::FunctionType::get(type, {address->getType(), type, type}, false);
    auto* swap = llvm::InlineAsm::get(signature, "atom.global.cas.b16 $0, [$1], $2, $3;",
                                      "=h,l,h,h,~{memory}", /*hasSideEffects=*/true);
    return b.CreateCall(swap, {address, expected, desired});
  }
  return b.CreateExtractValue(
      b.CreateAtomicCmpXchg(address, expected, desired, {}, kRelaxed, kRelaxed, ScopeOf(address)),
      0);
}

void EmitAtomic(IrBuilder& b, llvm::AtomicRMWInst::BinOp op, llvm::Value* address,
                llvm::Value* value) {
  b.CreateAtomicRMW(op, address, value, {}, kRelaxed, ScopeOf(address));
}

}  // namespace jitc::cuda

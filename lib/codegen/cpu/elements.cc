#include "codegen/cpu/elements.h"

namespace jitc::cpu {
namespace {

llvm::Type* InMemory(llvm::Type* type) {
  return type->isIntOrIntVectorTy(1) ? type->getWithNewBitWidth(8) : type;
}

llvm::Align ElementAlignment(llvm::Type* type) {
  return llvm::Align(type->getScalarSizeInBits() / 8);
}

}  // namespace

llvm::Value* ElementAt(IrBuilder& b, llvm::Type* element, llvm::Value* array, llvm::Value* index) {
  return b.CreateGEP(InMemory(element), array, index);
}

llvm::Value* LoadElements(IrBuilder& b, llvm::Type* type, llvm::Value* address, llvm::Value* mask) {
  llvm::Type* stored = InMemory(type);
  llvm::Value* loaded = nullptr;
  if (mask == nullptr) {
    loaded = b.CreateAlignedLoad(stored, address, ElementAlignment(stored));
  } else {
    loaded = b.CreateMaskedLoad(stored, address, ElementAlignment(stored), mask,
                                llvm::Constant::getNullValue(stored));
  }
  return stored == type ? loaded : b.CreateIsNotNull(loaded);
}

void StoreElements(IrBuilder& b, llvm::Value* value, llvm::Value* address, llvm::Value* mask) {
  llvm::Type* stored = InMemory(value->getType());
  value = b.CreateZExt(value, stored);
  if (mask == nullptr) {
    b.CreateAlignedStore(value, address, ElementAlignment(stored));
  } else {
    EmitMaskedStore(b, value, address, ElementAlignment(stored), mask);
  }
}

}  // namespace jitc::cpu

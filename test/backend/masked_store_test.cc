// LLVM 22 can widen a masked store of one lane for AVX-512: see EmitMaskedStore.

#include <map>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"

#include "codegen/cpu/code_generator.h"
#include "codegen/ir_helpers.h"
#include "test/backend/trial.h"

namespace jitc {
namespace {

using enum DType;

// The assembly for truncating a vector and storing one of its lanes.
std::string StoreOfOneLane(int wide_bytes, int narrow_bytes, int lanes, int lane) {
  const cpu::Target target = Unwrap(cpu::FindTarget("x86-64-v4"));
  llvm::LLVMContext context;
  llvm::Module module("store", context);
  cpu::Configure(module, target);
  IrBuilder b(context);
  const auto vector = [&](int bytes) {
    return llvm::FixedVectorType::get(b.getIntNTy(8 * bytes), lanes);
  };
  auto* function = llvm::Function::Create(
      llvm::FunctionType::get(b.getVoidTy(), {b.getPtrTy(), vector(wide_bytes)}, false),
      llvm::Function::ExternalLinkage, "store", module);
  b.SetInsertPoint(llvm::BasicBlock::Create(context, "", function));
  llvm::Value* mask =
      b.CreateICmpEQ(LaneNumbers(b.getInt32Ty(), lanes), Splat(b, b.getInt32(lane), lanes));
  EmitMaskedStore(b, b.CreateTrunc(function->getArg(1), vector(narrow_bytes)), function->getArg(0),
                  llvm::Align(narrow_bytes), mask);
  b.CreateRetVoid();
  return Unwrap(cpu::GenerateCode(module, target, cpu::CodeFormat::kAssembly));
}

// This needs no AVX-512 hardware.
TEST_CASE("AVX-512 code stores a lone lane in its own size", "[faults]") {
  const std::map<int, std::string_view> stores_by_size = {
      {1, " movb vpextrb "}, {2, " movw vpextrw "}, {4, " movl vmovd vmovss vpextrd vextractps "}};
  const auto [wide, narrow] =
      GENERATE(table<int, int>({{2, 1}, {4, 1}, {8, 1}, {4, 2}, {8, 2}, {8, 4}}));
  const int lanes = GENERATE(2, 4, 8, 16, 32);
  const std::string assembly = StoreOfOneLane(wide, narrow, lanes, GENERATE_COPY(0, lanes - 1));
  CAPTURE(wide, narrow, lanes, assembly);
  int stores = 0;
  for (const std::string_view line : absl::StrSplit(assembly, '\n')) {
    if (!line.ends_with("(%rdi)")) continue;
    ++stores;
    const std::string_view mnemonic = line.substr(1, line.find('\t', 1) - 1);
    CHECK(absl::StrContains(stores_by_size.at(narrow), fmt::format(" {} ", mnemonic)));
  }
  CHECK(stores == 1);
}

TEST_CASE("a tail of one lane leaves the next element alone", "[faults]") {
  const auto [narrow, wide] =
      GENERATE(table<DType, DType>({{kBF16, kF32}, {kI8, kI16}, {kU8, kU32}, {kI32, kI64}}));
  Trial t;
  for (const int64_t length : {9, 33, 257, 1025}) {
    const Value x = t.Whole({narrow, {length + 3}}, 1, 100);
    const Value front = t.Convert(t.Slice(x, {0}, {length}), wide);
    const Value changed =
        t.Apply(Op::kMaximum, {t.Apply(Op::kMultiply, {front, front}), t.Whole(front.type())});
    const Value updated =
        t.DynamicUpdateSlice(x, t.Convert(changed, narrow), {t.SplatInt(I32(), 0)});
    t.Expect(updated);
    t.Donate(x, updated);
  }
  t.Check();
}

}  // namespace
}  // namespace jitc

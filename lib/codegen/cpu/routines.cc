#include "codegen/cpu/routines.h"

#include <optional>
#include <type_traits>
#include <utility>

#include "absl/algorithm/container.h"

#include "passes/routine_calls.h"

namespace jitc::cpu {
namespace {

Routine RoutineFor(Op op) {
  // clang-format off
  switch (op) {
    case Op::kCholesky:           return Routine::kCholesky;
    case Op::kEigh:               return Routine::kEigh;
    case Op::kHouseholderProduct: return Routine::kHouseholderProduct;
    case Op::kLu:                 return Routine::kLu;
    case Op::kQr:                 return Routine::kQr;
    case Op::kSvd:                return Routine::kSvd;
    default:                      return Routine::kTriangularSolve;
  }
  // clang-format on
}

RoutineKernel KernelFor(const RoutineOp& routine, const CallSite& site) {
  const auto& [op, attrs] = routine;
  const bool takes_count = site.inputs[0].rank() == 0;
  std::vector<TensorType> arrays(site.inputs.begin() + (takes_count ? 1 : 0), site.inputs.end());
  arrays.insert(arrays.end(), site.outputs.begin(), site.outputs.end());
  const TensorType& matrices = arrays[op == Op::kTriangularSolve ? 1 : 0];
  const auto transpose = attrs.Enum<TransposeKind>(Attr::kTranspose);
  RoutinePlan plan = {.routine = RoutineFor(op),
                      .is_double = RealType(matrices.dtype) == DType::kF64,
                      .is_complex = IsComplex(matrices.dtype),
                      .is_lower = attrs.Flag(Attr::kLower),
                      .is_left_side = attrs.Flag(Attr::kLeftSide),
                      .has_unit_diagonal = attrs.Flag(Attr::kUnitDiagonal),
                      .transposes = transpose != TransposeKind::kNone,
                      .conjugates = transpose == TransposeKind::kAdjoint,
                      .has_vectors = attrs.Flag(Attr::kVectors),
                      .has_full_vectors = attrs.Enum<Vectors>(Attr::kVectors) == Vectors::kFull,
                      .takes_count = takes_count,
                      .rows = matrices.dims[matrices.rank() - 2],
                      .columns = matrices.dims.back(),
                      .scale_count = op == Op::kHouseholderProduct ? arrays[1].dims.back() : 0,
                      .matrix_count = Product(DimSpan(matrices.dims).first(matrices.rank() - 2))};
  KernelWork work = {.flops = 2 * plan.work() * static_cast<double>(plan.matrix_count)};
  work.description = fmt::format("{} of {}", Name(op), ToString(matrices));
  std::string listing = fmt::format("{} {} {}", site.target, site.config, takes_count);
  for (size_t i = 0; i < arrays.size(); ++i) {
    plan.array_bytes[i] = arrays[i].byte_size() / plan.matrix_count;
    work.bytes += static_cast<double>(arrays[i].byte_size());
    listing += " " + ToString(arrays[i]);
  }
  return {plan, std::move(work), std::move(listing)};
}

}  // namespace

std::vector<RoutineKernel> ExtractRoutines(Program& program, int32_t first_number) {
  std::vector<RoutineKernel> kernels;
  ForEachStep(program.steps, [&](Step& step) {
    auto* call = std::get_if<CallStep>(&step);
    if (call == nullptr) return;
    const std::optional<RoutineOp> routine = RoutineOpOf(call->site.target, call->site.config);
    if (!routine) return;
    RoutineKernel kernel = KernelFor(*routine, call->site);
    const auto is_same = [&](const RoutineKernel& other) {
      return other.listing == kernel.listing;
    };
    const auto place = static_cast<int32_t>(absl::c_find_if(kernels, is_same) - kernels.begin());
    if (place == kernels.size()) kernels.push_back(std::move(kernel));
    step = LaunchStep{first_number + place, std::move(call->arguments)};
  });
  return kernels;
}

KernelNeeds EmitRoutine(const RoutinePlan& plan, const Frame& frame) {
  static_assert(std::has_unique_object_representations_v<RoutinePlan>);
  IrBuilder& b = frame.builder;
  llvm::Function* kernel = b.GetInsertBlock()->getParent();
  llvm::GlobalVariable* bytes = b.CreateGlobalString(
      {reinterpret_cast<const char*>(&plan), sizeof(plan)}, "plan", 0, nullptr, /*AddNull=*/false);
  bytes->setAlignment(llvm::Align(alignof(RoutinePlan)));
  const auto declare = [&](std::string_view symbol, llvm::ArrayRef<llvm::Type*> parameters) {
    return kernel->getParent()->getOrInsertFunction(
        symbol, llvm::FunctionType::get(b.getVoidTy(), parameters, /*isVarArg=*/false));
  };
  const int vector_bytes = frame.target.features.vector_bytes;
  const IrValues arguments = {bytes,
                              declare(VectorFinderSymbol(vector_bytes), {}).getCallee(),
                              declare(TileFinderSymbol(vector_bytes), {}).getCallee(),
                              kernel->getArg(0),
                              frame.start,
                              frame.limit,
                              frame.scratch};
  llvm::SmallVector<llvm::Type*, 7> types;
  for (llvm::Value* argument : arguments) types.push_back(argument->getType());
  b.CreateCall(declare(kRunRoutineSymbol, types), arguments);
  return {plan.task_count(), plan.scratch_bytes()};
}

}  // namespace jitc::cpu

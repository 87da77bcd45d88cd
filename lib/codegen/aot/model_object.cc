#include "codegen/aot/model_object.h"

#include <deque>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/Object/ELF.h"

#include "artifact/codec.h"
#include "codegen/cpu/code_generator.h"
#include "codegen/llvm_memory.h"
#include "support/memory_reserve.h"

namespace jitc::aot {
namespace {

// The code and data of a whole program must lie within 2 GiB of each other.
constexpr size_t kMaxDataBytes = size_t{1536} << 20;

constexpr char kDataSection[] = ".rodata.jitc_model";

using Words = std::vector<llvm::Constant*>;

// Without what only people read, or what the library holds as objects.
Artifact Stripped(Artifact artifact) {
  artifact.llvm_ir.clear();
  if (artifact.is_for_cuda()) return artifact;
  artifact.code.clear();
  for (CompiledKernel& kernel : artifact.kernels) {
    kernel.symbol.clear();
    kernel.work = {};
  }
  for (PrepareStep& step : artifact.prepare_steps) step.recipe.clear();
  return artifact;
}

// Gives each distinct text one aligned place.
class DataLayout {
 public:
  size_t Place(std::string_view lasting) {
    const auto [place, is_new] = offsets_.try_emplace(lasting, size_);
    if (is_new) size_ += llvm::alignTo(lasting.size() + 1, kBufferAlignment);  // A NUL follows.
    return place->second;
  }

  // Makes the texts the contents of the object's kDataSection. LLVM would copy them many times.
  absl::Status AppendTo(std::string& object) const {
    if (size_ > kMaxDataBytes) {
      return ResourceExhausted(
          "the model has {} MiB of constants, and a static library holds {}; make some of them "
          "inputs",
          size_ >> 20, kMaxDataBytes >> 20);
    }
    const size_t start = llvm::alignTo(object.size(), kBufferAlignment);
    object.resize(start + size_);
    for (const auto& [text, offset] : offsets_) text.copy(&object[start + offset], text.size());
    using llvm::object::ELF64LE;
    const auto file = llvm::cantFail(llvm::object::ELFFile<ELF64LE>::create(object));
    for (const ELF64LE::Shdr& section : llvm::cantFail(file.sections())) {
      if (llvm::cantFail(file.getSectionName(section)) != kDataSection) continue;
      const_cast<ELF64LE::Shdr&>(section).sh_offset = start;
      const_cast<ELF64LE::Shdr&>(section).sh_size = size_;
    }
    return absl::OkStatus();
  }

 private:
  absl::flat_hash_map<std::string_view, size_t> offsets_;
  size_t size_ = 0;
};

class ModelEmitter {
 public:
  ModelEmitter(std::string_view name, llvm::Module& module)
      : name_(name),
        module_(module),
        b_(module.getContext()),
        data_(Define(b_.getInt8(1), /*is_constant=*/true)) {
    data_->setSection(kDataSection);
    data_->setAlignment(llvm::Align(kBufferAlignment));
  }

  void Emit(absl::Span<const Artifact* const> variants) {
    Words table;
    for (size_t i = 0; i < variants.size(); ++i) AddVariant(*variants[i], i, table);
    llvm::Constant* model =
        Table({Table(table), b_.getInt64(variants.size()), Null()}, /*is_constant=*/false);

    const Artifact& first = *variants.front();
    // A size is passed as a pointer would be.
    const size_t array_count = first.signature.parameters.size() + first.signature.results.size() +
                               first.signature.shapes.given_count();
    const char* launcher = first.is_for_cuda() ? "jitc_aot_cuda" : "jitc_aot_cpu";
    EmitLaunch(name_, model, launcher, array_count, /*takes_options=*/false);
    EmitLaunch(name_ + "_with", model, launcher, array_count, /*takes_options=*/true);
    if (first.is_for_cuda()) return;
    llvm::Function* size = Begin(name_ + "_workspace_size", b_.getInt64Ty(), {b_.getInt64Ty()});
    b_.CreateRet(b_.CreateCall(
        Declare("jitc_aot_workspace_size", b_.getInt64Ty(), {b_.getPtrTy(), b_.getInt64Ty()}),
        {model, size->getArg(0)}));
  }

  const DataLayout& layout() const { return layout_; }

 private:
  void AddVariant(const Artifact& artifact, size_t index, Words& table) {
    Encoder& encoder = encoders_.emplace_back();
    encoder.Write(Stripped(artifact));
    Words data = {Place(encoder.bytes()), b_.getInt64(encoder.bytes().size())};
    for (const SharedBlob& blob : encoder.blobs()) {
      data.insert(data.end(), {Place(blob->text()), b_.getInt64(blob->size())});
    }
    Words functions;
    for (const CompiledKernel& kernel : artifact.kernels) {
      if (artifact.is_for_cuda()) break;
      functions.push_back(Declare(LinkedName(name_, index, kernel.symbol), b_.getVoidTy(), {}));
    }
    table.insert(table.end(), {Place(artifact.architecture()), Table(data),
                               b_.getInt64(1 + encoder.blobs().size()), Table(functions)});
  }

  void EmitLaunch(const std::string& symbol, llvm::Constant* model, std::string_view launcher,
                  size_t array_count, bool takes_options) {
    llvm::Type* pointer = b_.getPtrTy();
    const size_t first_array = takes_options ? 1 : 0;
    llvm::Function* function =
        Begin(symbol, pointer, std::vector(first_array + array_count, pointer));
    llvm::Value* arrays = b_.CreateAlloca(pointer, b_.getInt64(array_count));
    for (size_t i = 0; i < array_count; ++i) {
      b_.CreateStore(function->getArg(first_array + i), b_.CreateConstGEP1_64(pointer, arrays, i));
    }
    llvm::Value* options = Null();
    if (takes_options) options = function->getArg(0);
    b_.CreateRet(b_.CreateCall(Declare(launcher, pointer, {pointer, pointer, pointer}),
                               {model, options, arrays}));
  }

  llvm::Function* Begin(const std::string& symbol, llvm::Type* result,
                        llvm::ArrayRef<llvm::Type*> parameters) {
    llvm::Function* function = Declare(symbol, result, parameters);
    function->setVisibility(llvm::GlobalValue::DefaultVisibility);
    function->setUWTableKind(llvm::UWTableKind::Default);
    // It runs before the processor has been checked.
    if (module_.getTargetTriple().isX86()) function->addFnAttr("target-cpu", "x86-64");
    b_.SetInsertPoint(llvm::BasicBlock::Create(b_.getContext(), "", function));
    return function;
  }

  llvm::Function* Declare(std::string_view symbol, llvm::Type* result,
                          llvm::ArrayRef<llvm::Type*> parameters) {
    auto* function = llvm::cast<llvm::Function>(
        module_
            .getOrInsertFunction(symbol,
                                 llvm::FunctionType::get(result, parameters, /*isVarArg=*/false))
            .getCallee());
    function->setVisibility(llvm::GlobalValue::HiddenVisibility);
    return function;
  }

  llvm::GlobalVariable* Define(llvm::Constant* value, bool is_constant) {
    return new llvm::GlobalVariable(module_, value->getType(), is_constant,
                                    llvm::GlobalValue::PrivateLinkage, value);
  }
  llvm::Constant* Table(const Words& words, bool is_constant = true) {
    return Define(llvm::ConstantStruct::getAnon(b_.getContext(), words), is_constant);
  }
  llvm::Constant* Place(std::string_view lasting) {
    return llvm::ConstantExpr::getGetElementPtr(b_.getInt8Ty(), data_,
                                                b_.getInt64(layout_.Place(lasting)));
  }
  llvm::Constant* Null() { return llvm::ConstantPointerNull::get(b_.getPtrTy()); }

  const std::string name_;
  llvm::Module& module_;
  llvm::IRBuilder<> b_;
  llvm::GlobalVariable* const data_;
  std::deque<Encoder> encoders_;  // The layout refers to their bytes.
  DataLayout layout_;
};

}  // namespace

std::string LinkedName(std::string_view model, size_t variant, std::string_view kernel) {
  return fmt::format("{}.{}.{}", model, variant, kernel);
}

absl::StatusOr<std::string> MakeModelObject(std::string_view name,
                                            absl::Span<const Artifact* const> variants,
                                            const cpu::Target& processor) {
  std::string object;
  JITC_RETURN_IF_ERROR(RunWithReserve(kReserveForEmitting, [&]() -> absl::Status {
    const LlvmPtr<llvm::LLVMContext> context(new llvm::LLVMContext);
    llvm::Module& module = *new llvm::Module(name, *context);  // Its context deletes it.
    Configure(module, processor);
    ModelEmitter emitter(name, module);
    emitter.Emit(variants);
    JITC_ASSIGN_OR_RETURN(object, GenerateCode(module, processor, cpu::CodeFormat::kObject));
    return emitter.layout().AppendTo(object);
  }));
  return object;
}

}  // namespace jitc::aot

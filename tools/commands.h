#pragma once

#include "llvm/Support/raw_ostream.h"

#include "tools/job.h"

namespace jitc::tool {

void Run(const Job& job, llvm::raw_ostream& out);
void Bench(const Job& job, llvm::raw_ostream& out);
void PrintIr(const Job& job, llvm::raw_ostream& out);
void CompileAhead(const Job& job);

}  // namespace jitc::tool

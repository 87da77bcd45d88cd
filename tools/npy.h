// NumPy's .npy format. bf16 and the narrow types are voids, as ml_dtypes writes them.
#pragma once

#include <memory>
#include <string>

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/raw_ostream.h"

#include "tools/array.h"

namespace jitc::tool {

// A file of any version, byte order and element order.
class NpyFile {
 public:
  // A file does not say which narrow type it holds, so that is taken to be `expected`.
  NpyFile(std::unique_ptr<llvm::MemoryBuffer> file, jitc_dtype expected);

  const ArrayType& type() const { return type_; }
  // Writes the elements in row-major order and this machine's byte order.
  void CopyTo(char* data) const;

 private:
  [[noreturn]] void Refuse(const std::string& reason) const;
  llvm::StringRef SplitOffHeader();
  void ParseHeader(llvm::StringRef header);
  void ParseElementType(llvm::StringRef description);
  void ParseShape(llvm::StringRef list);

  std::unique_ptr<llvm::MemoryBuffer> file_;
  llvm::StringRef elements_;
  jitc_dtype expected_;
  ArrayType type_;
  bool fortran_order_ = false;
  bool big_endian_ = false;
};

void WriteNpy(const ArrayType& type, const char* data, llvm::raw_ostream& out);

}  // namespace jitc::tool

// A compiled module, apart from the devices that it runs on.
#ifndef JITC_PJRT_PROGRAM_H_
#define JITC_PJRT_PROGRAM_H_

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "jitc/jitc.hpp"
#include "pjrt/placement.h"
#include "pjrt/shape.h"

namespace jitc::pjrt {

// Strings as PJRT lists them.
class StringList {
 public:
  explicit StringList(std::vector<std::string> strings);
  StringList(StringList&&) = default;

  const std::vector<std::string>& strings() const { return strings_; }
  void Lend(size_t& count, const char* const*& data, const size_t*& sizes) const;

 private:
  std::vector<std::string> strings_;
  std::vector<const char*> data_;
  std::vector<size_t> sizes_;
};

// The parameters or the results, as one device holds them.
struct Arrays {
  Arrays(std::vector<Shape> shapes, std::vector<std::string> shardings);

  std::vector<Shape> shapes;
  StringList shardings;
  StringList memory_kinds;
  std::vector<size_t> byte_sizes;
  std::vector<abi::Buffer_Type> element_types;
  std::vector<size_t> ranks;
  std::vector<int64_t> all_dims;
  std::vector<RowMajor> layouts;
  std::vector<const RowMajor*> layout_addresses;
};

struct Compiled {
  static Compiled FromModule(std::string_view module, std::string_view compile_options,
                             const cpp::Device& device);
  // `compile_options` replace the saved ones, unless they are empty.
  static Compiled FromSaved(std::string_view saved, std::string_view compile_options,
                            const cpp::Device& device);
  std::string Save() const;

  std::string compile_options;
  Placement placement;
  cpp::Device device;
  Executable executable;
  Arrays parameters;
  Arrays results;
};

// The caller's handle.
struct Program {
  std::shared_ptr<const Compiled> compiled;
};

}  // namespace jitc::pjrt

#endif  // JITC_PJRT_PROGRAM_H_

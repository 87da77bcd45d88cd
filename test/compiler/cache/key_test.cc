#include "compiler/cache/key.h"

#include <set>

#include "compiler/backends.h"
#include "compiler/static_values.h"
#include "graph/builder.h"
#include "test/compiler/cache/fixture.h"
#include "test/support/unwrap.h"

namespace jitc {
namespace {

// Every component of a key.
struct Request {
  std::string Key() const {
    Builder b(name);
    b.set_location({nullptr, line, 1});
    Values operands = {b.Parameter({dtype, {length}}, name),
                       b.Constant(Literal::Of({dtype, {length}}, elements))};
    if (is_swapped) std::swap(operands[0], operands[1]);
    const Value y = b.Reverse(b.Apply(op, operands), reversed);
    Values results =
        b.Reduce({y}, {b.Splat({dtype}, 0)}, {0}, Unwrap(BinaryCombiner(combiner, dtype)));
    if (returns_more) results.push_back(y);
    const GraphPtr graph = Unwrap(FoldStaticValues(Unwrap(b.Finish(results)), options));
    const BackendChoice choice = Unwrap(ChooseBackend(target));
    const std::string identity = Unwrap(choice.backend->identify(choice.suffix, options.backend));
    return ProgramKey(EnvironmentKey(build_id, identity, options.backend), *graph, options);
  }

  std::string name;
  int line = 1;
  DType dtype = DType::kF32;
  int64_t length = 5000;
  std::vector<float> elements = std::vector<float>(5000, 1);
  Op op = Op::kSubtract;
  Op combiner = Op::kAdd;
  Dims reversed;
  bool is_swapped = false;
  bool returns_more = false;
  CompileOptions options = {.backend = {.cuda_data_dir = "none"}};
  std::string target = "cpu:x86-64-v3";
  std::string build_id = "a";
};

TEST_CASE("every component changes the key") {
  Request r;
  std::set<std::string> keys;
  const auto is_new = [&] { return keys.insert(r.Key()).second; };
  const tool::Folder toolkit;
  const auto libdevice = toolkit.path / "nvvm/libdevice/libdevice.10.bc";
  std::filesystem::create_directories(libdevice.parent_path());
  const std::function<void()> changes[] = {
      [] {},
      [&] { r.dtype = DType::kI32; },
      [&] { r.length = 4999; },
      [&] { r.elements[0] = 2; },
      [&] { r.elements[2345] = 2; },
      [&] { r.op = Op::kDivide; },
      [&] { r.combiner = Op::kMaximum; },
      [&] { r.reversed = {0}; },
      [&] { r.is_swapped = true; },
      [&] { r.returns_more = true; },
      [&] { r.options.parameter_types[0] = {r.dtype, {r.length}}; },
      [&] { r.options.static_values[0] = Literal::SplatInt({r.dtype, {r.length}}, 1); },
      [&] { r.options.static_values[0] = Literal::SplatInt({r.dtype, {r.length}}, 2); },
      [&] { r.options.default_alignment = 16; },
      [&] { r.options.parameter_alignments[0] = 64; },
      [&] { r.options.result_alignments[0] = 64; },
      [&] { r.options.donations = {{0, 1}}; },
      [&] { r.options.backend.deterministic_scatter = true; },
      [&] { r.options.backend.fast_compile = true; },
      [&] { r.options.backend.tf32 = true; },
      [&] { r.options.backend.embed_ir = true; },
      [&] { r.build_id = "b"; },
      [&] { r.target = "cpu:x86-64-v4"; },
      [&] { r.target = "cuda:sm_80"; },
      [&] { r.target = "cuda:sm_90"; },
      [&] {
        std::ofstream(libdevice) << "one";
        r.options.backend.cuda_data_dir = toolkit.path;
      },
      [&] { std::ofstream(libdevice) << "two"; },
  };
  for (const auto& change : changes) {
    CAPTURE(&change - changes);
    change();
    CHECK(is_new());
  }
}

TEST_CASE("names and locations leave the key alone") {
  CHECK(Request{.name = "other", .line = 7}.Key() == Request().Key());
}

TEST_CASE("the build has an id") { CHECK(BuildId().size() == 20); }

}  // namespace
}  // namespace jitc

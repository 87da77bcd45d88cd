// The table in docs/ops.md is generated from the op table. JITC_UPDATE_DOCS=1 rewrites it.

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_join.h"

#include "graph/op.h"
#include "test/support/testing.h"

namespace jitc {
namespace {

std::string DescribeTypes(DTypeSet set) {
  const auto has_all = [&](const std::vector<DType>& dtypes) {
    return absl::c_all_of(dtypes, [&](DType dtype) { return Contains(set, dtype); });
  };
  if (has_all(DTypesWhere())) return "all";
  const std::pair<std::string_view, bool (*)(DType)> families[] = {
      {"bool", [](DType dtype) { return dtype == DType::kBool; }},
      {"signed", IsSigned},
      {"unsigned", IsUnsigned},
      {"float", IsFloat},
      {"complex", IsComplex}};
  std::vector<std::string_view> names;
  for (const auto& [name, is_member] : families) {
    if (has_all(DTypesWhere(is_member))) {
      names.push_back(name);
      continue;
    }
    for (const DType dtype : DTypesWhere(is_member)) {
      if (Contains(set, dtype)) names.push_back(Name(dtype));
    }
  }
  return absl::StrJoin(names, ", ");
}

std::string OpTable() {
  std::vector<std::string> rows;
  for (int i = 0; i < kOpCount; ++i) {
    const OpInfo& info = Info(static_cast<Op>(i));
    if (info.op == Op::kParameter) continue;
    if (info.Has(kInternal)) continue;
    const std::string attributes = absl::StrJoin(
        info.attributes, ", ", [](std::string* out, Attr attr) { *out += Name(attr); });
    rows.push_back(fmt::format("| `{}` | {} | {} | {} |\n", info.name, info.dialect,
                               DescribeTypes(info.dtypes), attributes));
  }
  absl::c_sort(rows);
  return "| Op | Dialect | Operand types | Attributes |\n|---|---|---|---|\n" +
         absl::StrJoin(rows, "");
}

TEST_CASE("the manual lists the ops of the op table", "[docs]") {
  constexpr const char* kPath = "docs/ops.md";
  std::stringstream page;
  page << std::ifstream(kPath).rdbuf();
  const size_t table = page.str().find("| Op | Dialect |");
  REQUIRE(table != std::string::npos);
  const std::string expected = page.str().substr(0, table) + OpTable();
  if (std::getenv("JITC_UPDATE_DOCS") != nullptr) std::ofstream(kPath) << expected;
  CHECK(page.str() == expected);
}

}  // namespace
}  // namespace jitc

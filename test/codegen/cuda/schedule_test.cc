// Arrays large or odd enough to reach each schedule's wide, ragged and multi-launch forms. The
// back-end tests cover the ops themselves.

#include <string>
#include <tuple>

#include "absl/strings/match.h"

#include "test/backend/devices.h"
#include "test/backend/trial.h"
#include "test/codegen/cuda/ptx.h"
#include "test/support/regions.h"

namespace jitc {
namespace {

// Checks the trial, and that its PTX has the kernel or instruction that the test is about.
void CheckWith(Trial& t, const Values& results, std::string_view marker, Tolerance tolerance = {}) {
  t.Expect(results, tolerance);
  const GraphPtr graph = t.Check();
  const bool has_marker = absl::StrContains(PtxOf(graph, "cuda", t.options()), marker);
  CAPTURE(marker);
  CHECK(has_marker);
}

// Enough elements for every thread to take 16 bytes of them.
constexpr int64_t kManyBytes = 264 * 128 * 16;

TEST_CASE("wide elementwise code handles a ragged end", "[schedule]") {
  const DType dtype = GENERATE(DType::kBool, DType::kI8, DType::kBF16, DType::kF32, DType::kF64);
  CAPTURE(Name(dtype));
  Trial t;
  const Value x = t.Random({dtype, {kManyBytes / SizeOf(dtype) + 3}});
  CheckWith(t, {t.Apply(Op::kMaximum, {x, t.Random(x.type())})}, "_unaligned");
}

TEST_CASE("wide accesses serve shifted, reversed, strided and padded reads", "[schedule]") {
  Trial t;
  const Value x = t.Random(I32({280, 520}));
  const Value joined = t.Concatenate({t.Slice(x, {0, 3}, {280, 260}), t.Reverse(x, {0, 1}),
                                      t.Slice(x, {0, 1}, {280, 520}, {1, 2})},
                                     1);
  const Value padded = t.Pad(x, t.Index(7), {1, 2}, {2, 2});
  const Value sum =
      t.Apply(Op::kAdd, {t.Slice(padded, {0, 1}, {280, 521}), t.Slice(padded, {3, 4}, {283, 524})});
  CheckWith(t, {t.Pad(joined, t.Index(-1), {0, 1}, {1, 2}), sum}, "ld.global.nc.v4");
}

TEST_CASE("a thread takes all the fields of a record", "[schedule]") {
  Trial t;
  const Value pixels = t.Random(I32({140000, 3}));
  CheckWith(t, {t.Transpose(pixels, {1, 0})}, "ld.global.nc.v4");
}

TEST_CASE("transposes pass whole and partial tiles through shared memory", "[schedule]") {
  const DType dtype = GENERATE(DType::kBool, DType::kI16, DType::kF32, DType::kI64);
  CAPTURE(Name(dtype));
  Trial t;
  const Value x = t.Random({dtype, {3, 45, 70}});
  const Value y = t.Apply(Op::kMinimum, {x, t.Random(x.type())});
  const Value mixed =
      t.Apply(Op::kMaximum, {t.Transpose(y, {0, 2, 1}), t.Random({dtype, {3, 70, 45}})});
  CheckWith(t, {y, mixed, t.Transpose(t.Random({dtype, {64, 32}}), {1, 0})}, "_transpose");
}

TEST_CASE("rows by part of a warp, a warp and a block", "[schedule]") {
  const auto [rows, length] = GENERATE(table<int64_t, int64_t>(
      {{9001, 12}, {2200, 100}, {301, 500}, {130, 1001}, {5, 8192}, {3, 12001}}));
  CAPTURE(rows, length);
  Trial t;
  const Value x = t.Random(F32({rows, length}));
  if (length % 2 != 0) t.options().donations = {{0, 0}};
  CheckWith(t, {Softmax(t, x, 1)}, "_rows", {.relative = 1e-5});
}

TEST_CASE("a row that other threads read back passes through shared memory", "[schedule]") {
  const int64_t length = GENERATE(40, 300, 9001);
  Trial t;
  const Value sums = CumSum(t, t.Whole(I32({5, length})), 1);
  const Value most = ReduceMax(t, sums, {1}, /*keep_dims=*/true);
  CheckWith(t, {Elementwise(t, Op::kSubtract, {t.Reverse(sums, {1}), most})}, "st.shared");
}

TEST_CASE("long reductions are split between blocks", "[schedule]") {
  const auto [dims, axis] = GENERATE(table<Dims, int64_t>({{{100003}, 0},
                                                           {{3, 40000}, 1},
                                                           {{3001, 100}, 0},
                                                           {{3000, 101}, 0},
                                                           {{50001, 3}, 0},
                                                           {{2, 3000, 20}, 1}}));
  CAPTURE(dims);
  Trial t;
  const Value x = t.Whole(F64(dims), -1000, 1000);
  CheckWith(t, {ReduceSum(t, x, {axis}), ArgMax(t, x, axis)}, "kernel_1_", kEitherZero);
}

TEST_CASE("scans keep their order within and across blocks", "[schedule]") {
  const auto [dims, axis, marker] =
      GENERATE(table<Dims, int64_t, std::string>({{{150001}, 0, "_rows_2"},
                                                  {{2, 70000}, 1, "_rows_2"},
                                                  {{5001, 40}, 0, "_columns_2"},
                                                  {{70, 300}, 0, "_columns"},
                                                  {{300, 70}, 1, "_rows"}}));
  const bool reverse = dims.size() == 1;
  CAPTURE(dims);
  // Composes the maps x -> ax + b, which do not commute.
  const GraphPtr compose = MakeGraph({I32(), I32(), I32(), I32()}, [](Builder& b, const Values& x) {
    return Values{b.Apply(Op::kMultiply, {x[0], x[2]}),
                  b.Apply(Op::kAdd, {b.Apply(Op::kMultiply, {x[1], x[2]}), x[3]})};
  });
  Trial t;
  const Value odd = WithConstant(t, Op::kOr, t.Random(I32(dims)), 1);
  CheckWith(t,
            t.Add(Op::kScan, {odd, t.Random(I32(dims)), t.SplatInt(I32(), 1), t.SplatInt(I32(), 0)},
                  {{Attr::kDimension, axis}, {Attr::kReverse, reverse}}, {compose}),
            marker);
}

// targets[indices[i]] = combiner(targets[indices[i]], updates[i]), for rows of any width.
Values ScatterRows(Trial& t, Values targets, Value indices, const Values& updates,
                   const GraphPtr& combiner) {
  targets.push_back(indices);
  targets.insert(targets.end(), updates.begin(), updates.end());
  return t.Add(Op::kScatter, targets,
               {{Attr::kWindowDims, Dims{1}},
                {Attr::kCollapsedDims, Dims{0}},
                {Attr::kIndexMap, Dims{0}},
                {Attr::kIndexVectorDim, 1}},
               {combiner});
}

TEST_CASE("scatters update atomically", "[schedule]") {
  const auto [op, dtype, marker] =
      GENERATE(table<Op, DType, std::string>({{Op::kAdd, DType::kF64, ".add.f64"},
                                              {Op::kMinimum, DType::kU64, ".min.u64"},
                                              {Op::kMaximum, DType::kF32, ".cas.b32"},
                                              {Op::kAdd, DType::kF16, ".cas.b16"},
                                              {Op::kAdd, DType::kU8, "_scatter_sorted"}}));
  Trial t;
  const Value indices = t.Whole(I32({500, 1}), -2, 60);
  CheckWith(t,
            ScatterRows(t, {t.Whole({dtype, {57, 3}}, 1, 9)}, indices,
                        {t.Whole({dtype, {500, 3}}, 1, 9)}, Combiner(op, dtype)),
            marker);
}

TEST_CASE("an atomic sum keeps subnormals", "[schedule]") {
  Trial t;
  const Value tiny = t.Bitcast(t.Whole(I32({400, 1}), 0, 1000), DType::kF32);
  CheckWith(t,
            ScatterRows(t, {t.Splat(F32({200, 1}), 0)}, t.Whole(I32({400, 1}), 0, 199), {tiny},
                        Combiner(Op::kAdd, DType::kF32)),
            ".add.f32");
}

TEST_CASE("a histogram is summed in shared memory first", "[schedule]") {
  const DType dtype = GENERATE(DType::kI32, DType::kF32);
  Trial t;
  CheckWith(t,
            ScatterRows(t, {t.Whole({dtype, {30, 1}})}, t.Whole(I32({5000, 1}), -1, 31),
                        {t.Whole({dtype, {5000, 1}})}, Combiner(Op::kAdd, dtype)),
            "_scatter_private", kEitherZero);
}

TEST_CASE("a deterministic scatter applies its updates in order", "[schedule]") {
  const auto [count, marker] =
      GENERATE(table<int64_t, std::string>({{50, "_scatter_serial"}, {4000, "_scatter_sorted"}}));
  const GraphPtr assign =
      MakeGraph({F32(), F32()}, [](Builder&, const Values& x) { return Values{x[1]}; });
  Trial t;
  t.options().backend.deterministic_scatter = true;
  const Value indices = t.Whole(I32({count, 1}), -2, 12);
  const Value target = t.Random(F32({11, 5}));
  const Value updates = t.Random(F32({count, 5}));
  CheckWith(t,
            {ScatterRows(t, {target}, indices, {updates}, Combiner(Op::kAdd, DType::kF32))[0],
             ScatterRows(t, {target}, indices, {updates}, assign)[0]},
            marker);
}

TEST_CASE("sorts of many tiles are stable", "[schedule]") {
  const auto [dims, axis] = GENERATE(table<Dims, int64_t>({{{2, 9001}, 1}, {{3585, 3}, 0}}));
  Trial t;
  CheckWith(
      t,
      t.Add(Op::kSort, {t.Whole(F32(dims), 1, 50), t.Random(I64(dims))}, {{Attr::kDimension, axis}},
            {Comparator(Direction::kGt, {DType::kF32, DType::kI64})}),
      "_sort_merge_2");
}

TEST_CASE("a comparator that leaves NaN unordered loses no element", "[schedule]") {
  Trial t;
  const Value x = t.Special(F32({2, 5001}));
  const auto sorted = [&](Value y, bool total_order) {
    return t.Apply(Op::kSort, {y}, {}, {Comparator(Direction::kLt, {DType::kF32}, total_order)});
  };
  CheckWith(t, {sorted(sorted(x, false), true)}, "_sort_merge_2");
}

TEST_CASE("top-k merges only what it keeps", "[schedule]") {
  const int64_t k = GENERATE(1, 40, 2500);
  Trial t;
  CheckWith(t, t.Add(Op::kTopK, {t.Whole(F32({2, 9001}), 1, 3000)}, {{Attr::kK, k}}),
            "_sort_merge_2");
}

TEST_CASE("products fill whole and partial register tiles", "[schedule]") {
  const bool lhs_along_k = GENERATE(true, false);
  Trial t;
  const auto operand = [&](int64_t rows, int64_t columns, bool is_stored_so) {
    return is_stored_so ? t.Whole(F32({40, rows, columns}))
                        : t.Transpose(t.Whole(F32({40, columns, rows})), {0, 2, 1});
  };
  const Value product = Matmul(t, operand(130, 20, lhs_along_k), operand(20, 132, lhs_along_k));
  CheckWith(t, {product}, "ld.shared.v4", kEitherZero);
}

}  // namespace
}  // namespace jitc

// The ops that the builder makes of others, with their sizes known and unknown.
#include <cmath>
#include <functional>
#include <map>

#include "graph/bounded_while.h"
#include "graph/einsum.h"
#include "graph/index_ops.h"
#include "test/backend/calls.h"
#include "test/backend/trial.h"

namespace jitc {
namespace {

using Body = std::function<Values(Builder&, const Values&)>;

GraphPtr GraphFor(const Literals& inputs, bool hides_sizes, const Body& body) {
  std::vector<TensorType> types;
  for (const Literal& input : inputs) {
    types.push_back(input.type());
    if (hides_sizes) types.back().dims.assign(input.type().rank(), kAny);
  }
  return MakeGraph(types, body);
}

void CheckOps(const Literals& inputs, const Body& body, const Literals& expected,
              Tolerance tolerance = {}) {
  for (const bool hides_sizes : {false, true}) {
    CAPTURE(hides_sizes);
    const GraphPtr graph = GraphFor(inputs, hides_sizes, body);
    CHECK_THAT(Exact(graph, inputs), AllClose(expected, tolerance));
    CheckCalls(graph, inputs, expected, tolerance);
  }
}

void CheckNotBuilt(const std::vector<TensorType>& types, const std::string& cause,
                   const std::function<Value(Builder&, const Values&)>& body) {
  Builder b;
  Values parameters;
  for (const TensorType& type : types) parameters.push_back(b.Parameter(type));
  body(b, parameters);
  CHECK_THAT(std::string(b.status().message()), Catch::Contains(cause));
}

TEST_CASE("variance is centred first, and real", "[everyday]") {
  CheckOps({Floats(F32({2, 2}), {1e6 + 1, 1e6 + 3, 2, 8}), Complexes(C64({2}), {{1, 1}, {3, 5}})},
           [](Builder& b, const Values& x) {
             return Values{
                 ReduceVariance(b, x[0], {-1}, true, 0), ReduceVariance(b, x[0], {1}, false, 1),
                 ReduceVariance(b, x[1], {0}, false, 0), ReduceVariance(b, x[1], {0}, false, 3)};
           },
           {Floats(F32({2, 1}), {1, 9}), Floats(F32({2}), {2, 18}), Floats(F32(), {5}),
            Floats(F32(), {INFINITY})});
}

TEST_CASE("running products and extremes go either way", "[everyday]") {
  CheckOps({Ints(I32({4}), {-2, -3, 4, 1})},
           [](Builder& b, const Values& x) {
             return Values{CumProduct(b, x[0], 0), CumMax(b, x[0], -1), CumMin(b, x[0], 0, true)};
           },
           {Ints(I32({4}), {-2, 6, 24, 24}), Ints(I32({4}), {-2, -2, 4, 4}),
            Ints(I32({4}), {-3, -3, 1, 1})});
}

TEST_CASE("take counts from the end, and then clamps", "[everyday]") {
  CheckOps(
      {Ints(I32({2, 3}), {1, 2, 3, 4, 5, 6}), Ints(I8({2, 2}), {-1, 1, 9, -9}), Ints(U64(), {-1})},
      [](Builder& b, const Values& x) {
        return Values{TakeSlices(b, x[0], x[1], -1), TakeSlices(b, x[0], x[2], 0)};
      },
      {Ints(I32({2, 2, 2}), {3, 2, 3, 1, 6, 5, 6, 4}), Ints(I32({3}), {4, 5, 6})});
  const auto take = [](Builder& b, const Values& x) { return TakeSlices(b, x[0], x[1], 0); };
  CheckOps({Floats(F32({0, 2}), {}), Ints(I32({0}), {})},
           [&](Builder& b, const Values& x) { return Values{take(b, x)}; },
           {Floats(F32({0, 2}), {})});
  CheckNotBuilt({F32({0}), I32({1})}, "no elements", take);
  CheckNotBuilt({F32({2}), F32({1})}, "must be integers", take);
}

TEST_CASE("a segment sum drops what is outside its rows", "[everyday]") {
  const auto sum = [](Builder& b, const Values& x) {
    return SegmentSum(b, x[0], x[1], b.Reshape(b.DimensionSize(x[2], 0), {}));
  };
  // In bf16, 256 + 1 is 256.
  CheckOps({Floats(BF16({5, 1}), {256, 1, 1, 7, 9}), Ints(I32({5}), {2, 2, 2, -1, 3}),
            Ints(I32({3}), {0, 0, 0})},
           [&](Builder& b, const Values& x) { return Values{sum(b, x)}; },
           {Floats(BF16({3, 1}), {0, 0, 258})});
  CheckNotBuilt({F32({3}), I32({2}), I32({3})}, "an integer for each row", sum);
}

TEST_CASE("borders repeat as far as they are asked to", "[everyday]") {
  CheckOps(
      {Ints(I32({3}), {1, 2, 3}), Ints(I32({1, 2}), {1, 2})},
      [](Builder& b, const Values& x) {
        return Values{PadBorder(b, x[0], Border::kEdge, {2}, {1}),
                      PadBorder(b, x[0], Border::kReflect, {5}, {3}),
                      PadBorder(b, x[0], Border::kWrap, {4}, {4}),
                      PadBorder(b, x[1], Border::kReflect, {1, 0}, {0, 1})};
      },
      {Ints(I32({6}), {1, 1, 1, 2, 3, 3}), Ints(I32({11}), {2, 1, 2, 3, 2, 1, 2, 3, 2, 1, 2}),
       Ints(I32({11}), {3, 1, 2, 3, 1, 2, 3, 1, 2, 3, 1}), Ints(I32({2, 3}), {1, 2, 1, 1, 2, 1})});
  const auto pad = [](Builder& b, const Values& x) {
    return PadBorder(b, x[0], Border::kWrap, {1}, {0});
  };
  CheckNotBuilt({F32({0})}, "no elements", pad);
  CheckNotBuilt({F32({2, 2})}, "each axis", pad);
  CheckRefused(
      MakeGraph({F32({kAny})}, [&](Builder& b, const Values& x) { return Values{pad(b, x)}; }),
      {Floats(F32({0}), {})}, "no elements");
}

// By the definition: a sum over all values of all letters.
Literal SumOfProducts(const std::vector<std::string>& subscripts, const std::string& result,
                      const Literals& inputs) {
  std::map<char, int64_t> sizes, at;
  for (size_t i = 0; i < inputs.size(); ++i) {
    for (size_t axis = 0; axis < subscripts[i].size(); ++axis) {
      sizes[subscripts[i][axis]] =
          std::max(sizes[subscripts[i][axis]], inputs[i].type().dims[axis]);
    }
  }
  const auto offset = [&](const std::string& letters, const Dims& dims) {
    int64_t position = 0;
    for (size_t axis = 0; axis < dims.size(); ++axis)
      position = position * dims[axis] + at[letters[axis]] % dims[axis];
    return position;
  };
  Dims dims;
  for (const char letter : result) dims.push_back(sizes[letter]);
  int64_t count = 1;
  for (const auto& [letter, size] : sizes) count *= size;
  std::vector<int64_t> sums(Product(dims));
  for (int64_t n = 0; n < count; ++n) {
    for (int64_t rest = n; const auto& [letter, size] : sizes)
      at[letter] = std::exchange(rest, rest / size) % size;
    int64_t product = 1;
    for (size_t i = 0; i < inputs.size(); ++i)
      product *= inputs[i].IntAt(offset(subscripts[i], inputs[i].type().dims));
    sums[offset(result, dims)] += product;
  }
  return Ints(I32(dims), sums);
}

TEST_CASE("einsum agrees with its definition", "[everyday]") {
  const struct {
    std::string equation;
    std::vector<Dims> shapes;
    std::vector<std::string> subscripts;
    std::string result;
  } cases[] = {
      {"bij, bjk -> kbi", {{2, 3, 4}, {2, 4, 3}}, {"bij", "bjk"}, "kbi"},
      {"ca,cB", {{2, 3}, {2, 4}}, {"ca", "cB"}, "Ba"},
      {"iji->ji", {{3, 2, 3}}, {"iji"}, "ji"},
      {"iii", {{3, 3, 3}}, {"iii"}, ""},
      {"i,,j", {{2}, {}, {3}}, {"i", "", "j"}, "ij"},
      {"ab,b,bcd,bc->a", {{2, 3}, {3}, {3, 4, 2}, {3, 4}}, {"ab", "b", "bcd", "bc"}, "a"},
      {"i...j,...j", {{2, 4, 1, 3}, {2, 3}}, {"ixyj", "yj"}, "xyi"},
  };
  Literals inputs, expected;
  for (const auto& c : cases) {
    for (const Dims& shape : c.shapes)
      inputs.push_back(RandomLiteral(I32(shape), inputs.size(), {.low = -9, .high = 9}));
    expected.push_back(
        SumOfProducts(c.subscripts, c.result, {inputs.end() - c.shapes.size(), inputs.end()}));
  }
  CheckOps(
      inputs,
      [&](Builder& b, const Values& x) {
        Values results;
        for (size_t first = 0; const auto& c : cases) {
          results.push_back(Einsum(b, c.equation, ValueSpan(x).subspan(first, c.shapes.size())));
          first += c.shapes.size();
        }
        return results;
      },
      expected);
}

TEST_CASE("einsum repeats an axis of size 1", "[everyday]") {
  Trial t;
  t.ExpectValue(
      Einsum(t, "ij,j", {t.Input(Ints(I32({2, 1}), {1, 2})), t.Input(Ints(I32({3}), {1, 2, 3}))}),
      Ints(I32({2}), {6, 12}));
  t.Check();
}

TEST_CASE("einsum starts a chain at its cheap end", "[everyday]") {
  const GraphPtr graph =
      MakeGraph({F32({99, 99}), F32({99, 99}), F32({99, 99}), F32({99})},
                [](Builder& b, const Values& x) { return Values{Einsum(b, "ij,jk,kl,l", x)}; });
  for (const Node& node : graph->nodes())
    CHECK((node.op == Op::kParameter || node.type() == F32({99})));
}

TEST_CASE("einsum names what is wrong with its equation", "[everyday]") {
  const std::pair<const char*, const char*> faults[] = {
      {"ij", "for 1 operands"},         {"ij,jk", "does not suit operand 1"},
      {"i1,j", "must be letters"},      {"ij,j->k", "in no operand"},
      {"ij,j->ii", "given twice"},      {"ij,i", "sizes 2 and 3"},
      {"ii,j", "sizes 2 and 3"},        {"...j,j->j", "needs a \"...\""},
      {"ij,j->i->i", "must be letters"}};
  for (const auto& [equation, cause] : faults) {
    CheckNotBuilt({F32({2, 3}), F32({3})}, cause,
                  [text = equation](Builder& b, const Values& x) { return Einsum(b, text, x); });
  }
  CheckRefused(MakeGraph({F32({kAny, kAny})},
                         [](Builder& b, const Values& x) { return Values{Einsum(b, "ii", x)}; }),
               {RandomLiteral(F32({2, 3}), 1)}, "'i' has the sizes");
}

TEST_CASE("a bounded loop may take all its steps, and no more", "[everyday]") {
  const TensorType type = F32({GENERATE(int64_t{2}, kAny)});
  const GraphPtr is_small = MakeGraph({type}, [](Builder& b, const Values& x) {
    return Values{b.Compare(Direction::kLt, ReduceSum(b, x[0], {0}), b.Splat(F32(), 16))};
  });
  const GraphPtr doubled = MakeGraph(
      {type}, [](Builder& b, const Values& x) { return Values{b.Apply(Op::kAdd, {x[0], x[0]})}; });
  const GraphPtr graph = MakeGraph({type}, [&](Builder& b, const Values& x) {
    return BoundedWhile(b, is_small, doubled, 3, x);
  });
  CheckCalls(graph, {Floats(F32({2}), {1, 1})}, {Floats(F32({2}), {8, 8})});
  CheckCalls(graph, {Floats(F32({2}), {3, 5})}, {Floats(F32({2}), {6, 10})});
  CheckRefused(graph, {Floats(F32({2}), {1, 0})}, "more steps than its limit of 3");
  CheckNotBuilt({type}, "negative", [&](Builder& b, const Values& x) {
    return BoundedWhile(b, is_small, doubled, -1, x)[0];
  });
  CheckNotBuilt({type}, "the condition must return", [&](Builder& b, const Values& x) {
    return BoundedWhile(b, doubled, doubled, 1, x)[0];
  });
}

}  // namespace
}  // namespace jitc

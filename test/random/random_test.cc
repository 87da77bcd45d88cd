// Tests of the generator and its judge. The search itself is the program random_graphs.
#include <csignal>
#include <filesystem>
#include <set>

#include "llvm/Support/MemoryBuffer.h"

#include "compiler/export/export.h"
#include "formats/stablehlo/reader.h"
#include "passes/rewriter.h"
#include "test/random/bounds.h"
#include "test/random/checker.h"
#include "test/random/isolate.h"
#include "test/random/shrink.h"
#include "test/random/unknown_sizes.h"
#include "test/support/testing.h"

namespace jitc::random {
namespace {

using enum Attr;

GraphPtr AsCompiled(const Case& subject) {
  if (subject.variety.source == SizeSource::kMask) {
    const auto general = WithUnknownSizes(*subject.graph, subject.variety.unknown_sizes);
    if (general.ok()) return Unwrap(WithSizeFromData(*subject.graph, *general, subject.variety));
  }
  return subject.dynamic_shapes ? WithDynamicShapes(subject.graph) : subject.graph;
}

TEST_CASE("every op and element type is generated", "[generator]") {
  std::set<Op> ops = {Op::kCustomCall};  // Only its host knows what it computes.
  std::set<DType> dtypes;
  for (uint64_t seed = 0; seed < 3000; ++seed) {
    AnyNode(*AsCompiled(Generate(seed)), [&](const Node& node) {
      ops.insert(node.op);
      for (const TensorType& type : node.types) dtypes.insert(type.dtype);
      return false;
    });
  }
  for (int op = 0; op < kOpCount; ++op) {
    INFO(Name(static_cast<Op>(op)));
    CHECK(ops.contains(static_cast<Op>(op)) != Info(static_cast<Op>(op)).Has(kInternal));
  }
  CHECK(dtypes.size() == kDTypeCount);
}

TEST_CASE("a random graph reads back as it was written", "[generator]") {
  const Format format = GENERATE(Format::kText, Format::kBytecode);
  for (uint64_t seed = 0; seed < 500; ++seed) {
    CAPTURE(seed, format);
    const GraphPtr generated = AsCompiled(Generate(seed));
    // A module declares the parameters of every region first, and so does a copy.
    const GraphPtr graph = Unwrap(Rewrite(
        generated, [](Builder& b, const Node& node, ValueSpan x, std::vector<GraphPtr> regions) {
          return b.Clone(node, x, std::move(regions));
        }));
    const std::string written = Unwrap(ExportGraph(*graph, format, {}));
    CHECK(StructurallyEqual(*Unwrap(ReadStableHlo(written, "random")).graph, *graph));
  }
}

TEST_CASE("bounds allow the stated liberties and no more", "[bounds]") {
  const auto passes = [](Op op, const std::vector<double>& inputs, double actual) {
    const Literal x = Floats(F32({std::ssize(inputs)}), inputs);
    const GraphPtr graph = MakeGraph({x.type()}, [&](Builder& b, const Values& v) -> Values {
      if (op == Op::kReduce)
        return b.Reduce(v, {b.Splat(F32(), 0)}, {0}, Combiner(Op::kAdd, DType::kF32));
      const Value first = b.Reshape(b.Slice(v[0], {0}, {1}), {});
      if (op == Op::kFma) return {b.Apply(op, {first, first, b.Splat(F32(), -1)})};
      if (op == Op::kReshape) return {first};
      if (op != Op::kMultiply) return {b.Apply(op, {first})};
      return {b.Apply(Op::kSubtract, {b.Apply(Op::kMultiply, {first, first}), b.Splat(F32(), 1)})};
    });
    return Violations(Floats(F32(), {actual}), BoundResults(*graph, {x})[0]).empty();
  };
  CHECK(passes(Op::kReduce, {1, 2, 4}, 7));
  CHECK_FALSE(passes(Op::kReduce, {1, 2, 4}, 7 + 0x1p-21));
  CHECK(passes(Op::kReduce, {0x1p24, 1, 1}, 0x1p24 + 2));
  CHECK_FALSE(passes(Op::kReduce, {0x1p24, 1, 1}, 0x1p24 + 64));
  CHECK_FALSE(passes(Op::kReduce, {1, NAN}, 1));
  CHECK_FALSE(passes(Op::kNegate, {0}, 0));
  CHECK(passes(Op::kExponential, {0}, 1 + 0x3p-23));
  CHECK_FALSE(passes(Op::kExponential, {0}, 1 + 0x5p-23));
  CHECK(passes(Op::kExp2, {0}, 1 + 0x3p-23));
  CHECK_FALSE(passes(Op::kExp2, {0}, 1 + 0x5p-23));
  CHECK(passes(Op::kLog2, {2}, 1 + 0x3p-23));
  CHECK_FALSE(passes(Op::kLog2, {2}, 1 + 0x5p-23));
  CHECK(passes(Op::kMultiply, {1 + 0x1p-12}, 0x1p-11));
  CHECK(passes(Op::kMultiply, {1 + 0x1p-12}, 0x1p-11 + 0x1p-24));
  CHECK_FALSE(passes(Op::kMultiply, {1 + 0x1p-12}, 0x1p-11 + 0x1p-22));
  CHECK(passes(Op::kFma, {1 + 0x1p-12}, 0x1p-11 + 0x1p-24));
  CHECK_FALSE(passes(Op::kFma, {1 + 0x1p-12}, 0x1p-11));
  CHECK(passes(Op::kExponential, {NAN}, -NAN));
  CHECK(passes(Op::kReshape, {NAN}, NAN));
  CHECK_FALSE(passes(Op::kReshape, {NAN}, -NAN));
}

TEST_CASE("the later results of every op that has them are compared", "[generator]") {
  std::set<Op> missing = {Op::kCall,
                          Op::kCase,
                          Op::kIf,
                          Op::kOptimizationBarrier,
                          Op::kReduce,
                          Op::kReduceWindow,
                          Op::kRngBitGenerator,
                          Op::kScan,
                          Op::kScatter,
                          Op::kSort,
                          Op::kTopK,
                          Op::kWhile};
  for (uint64_t seed = 0; seed < 30000 && !missing.empty(); ++seed) {
    AnyNode(*Generate(seed).graph, [&](const Node& node) {
      if (node.op != Op::kCompare) return false;
      const Value x = node.operand(0);
      if (x.dtype() != x.node->result(0).dtype()) missing.erase(x.node->op);
      return false;
    });
  }
  CAPTURE(missing);
  CHECK(missing.empty());
}

// A miscompile of one op, made by changing the graph that is compiled.
struct PlantedFault {
  const char* name;
  Op op;
  Values (*miscompile)(Builder&, const Node&, ValueSpan operands);
  int most_ops = 2;  // After shrinking.
};

Values WithAttribute(Builder& b, const Node& node, ValueSpan operands, const Attribute& changed) {
  Attributes attrs = node.attrs;
  attrs.Set(changed);
  return b.Add(node.op, operands, attrs, node.regions);
}

Values WithoutLastTerm(Builder& b, const Node& node, ValueSpan operands) {
  const Value x = operands[0];
  if (x.rank() == 0 || x.dims().back() % 8 != 1) return b.Clone(node, operands);
  const Value is_last = b.Compare(Direction::kEq, b.Iota(I32(x.dims()), x.rank() - 1),
                                  b.SplatInt(I32(x.dims()), x.dims().back() - 1));
  return b.Clone(node, {b.Select(is_last, b.Splat(x.type(), 0), x), operands[1]});
}

// Keeps a later result within the range of a first result that is a bool.
Values WithRangeOfFirstResult(Builder& b, const Node& node, ValueSpan operands) {
  const Value x = operands[0];
  if (!IsInteger(x.dtype()) || x.node->result(0).dtype() != DType::kBool) {
    return b.Clone(node, operands);
  }
  const Value bit = b.Apply(Op::kClamp, {b.SplatInt(x.type(), 0), x, b.SplatInt(x.type(), 1)});
  return b.Clone(node, {bit, operands[1]});
}

// Only a position that is chosen by a NaN changes, as JAX's argmax otherwise commutes.
Values WithLastNan(Builder& b, const Node& node, ValueSpan x) {
  Values results = b.Clone(node, x);
  if (results.size() != 2 || !IsFloat(x[0].dtype()) || !x[1].DefinedBy(Op::kIota)) return results;
  const Dims& axes = node.attrs.Ints(kDimensions);
  const Values backwards =
      b.Clone(node, {b.Reverse(x[0], axes), b.Reverse(x[1], axes), x[2], x[3]});
  results[1] =
      b.Select(b.Compare(Direction::kNe, results[0], results[0]), backwards[1], results[1]);
  return results;
}

Values WithSpillingTail(Builder& b, const Node& node, ValueSpan x) {
  Values operands(x.begin(), x.end());
  const int64_t length = x[1].rank() > 0 ? x[1].dims().back() : 0;
  if (SizeOf(x[1].dtype()) <= 2 && length > 1 && length % 8 == 1 && length < x[0].dims().back()) {
    const Dims none(x[1].rank(), 0);
    Dims high = none;
    high.back() = 1;
    operands[1] = b.Pad(x[1], b.Splat({x[1].dtype()}, 0), none, high);
  }
  return b.Clone(node, operands);
}

constexpr PlantedFault kFaults[] = {
    {"a later result has the range of the first", Op::kCompare, WithRangeOfFirstResult, 20},
    {"argmax gives the last NaN", Op::kReduce, WithLastNan, 20},
    {"a narrow update's tail of one lane spills", Op::kDynamicUpdateSlice, WithSpillingTail},
    {"a product drops a tail of one element", Op::kDotGeneral, WithoutLastTerm},
    {"a gather takes the size of a negative index", Op::kGather,
     [](Builder& b, const Node& node, ValueSpan x) {
       return b.Clone(node, {x[0], IsSigned(x[1].dtype()) ? b.Apply(Op::kAbs, {x[1]}) : x[1]});
     }},
    {"a maximum drops a NaN", Op::kMaximum,
     [](Builder& b, const Node&, ValueSpan x) {
       return Values{b.Select(b.Compare(Direction::kGt, x[0], x[1]), x[0], x[1])};
     }},
    {"a convolution ignores reversal", Op::kConvolution,
     [](Builder& b, const Node& node, ValueSpan x) {
       return WithAttribute(b, node, x, {kWindowReversal, Dims(node.rank() - 2, 0)});
     }},
    {"an f32 exponential loses its last four bits", Op::kExponential,
     [](Builder& b, const Node& node, ValueSpan x) {
       Values exact = b.Clone(node, x);
       if (x[0].dtype() != DType::kF32) return exact;
       return b.Add(Op::kReducePrecision, exact, {{kExponentBits, 8}, {kMantissaBits, 19}});
     }},
};

TEST_CASE("a planted miscompile is found and shrunk", "[shrink]") {
  const PlantedFault fault = GENERATE(from_range(std::begin(kFaults), std::end(kFaults)));
  INFO(fault.name);
  Checker checker({.adjust = [&](GraphPtr& graph, CompileOptions&) {
    graph = Unwrap(Rewrite(graph, [&](Builder& b, const Node& node, ValueSpan operands,
                                      std::vector<GraphPtr> regions) {
      return node.op == fault.op ? fault.miscompile(b, node, operands)
                                 : b.Clone(node, operands, std::move(regions));
    }));
  }});
  const auto fails = [&](const Case& subject) {
    return AnyNode(*subject.graph, [&](const Node& node) { return node.op == fault.op; }) &&
           absl::IsDataLoss(checker.Check(subject, 0));
  };
  uint64_t seed = 0;
  while (seed < 30000 && (!Generate(seed).variety.empty() || !fails(Generate(seed)))) ++seed;
  CAPTURE(seed);
  REQUIRE(seed < 30000);

  const Case small = Shrink(Generate(seed), fails);
  CHECK(fails(small));
  CHECK(OpCount(*small.graph) <= fault.most_ops);
  const std::vector<Literal> expected = Unwrap(Interpret(*small.graph, small.inputs));
  CHECK_THAT(Unwrap(Interpret(*ParseModule(PrintCase(small)), {})), AllClose(expected));
}

TEST_CASE("a fault that shows only at other sizes is found", "[generator]") {
  Checker checker({.adjust = [](GraphPtr& graph, CompileOptions&) {
    // Forgets to turn an axis whose size is unknown.
    graph = Unwrap(Rewrite(
        graph, [](Builder& b, const Node& node, ValueSpan x, std::vector<GraphPtr> regions) {
          const bool is_lost = node.op == Op::kReverse && !node.type().is_static();
          return is_lost ? Values{x[0]} : b.Clone(node, x, std::move(regions));
        }));
  }});
  const auto fails = [&](const Case& subject) {
    return !subject.variety.empty() &&
           AnyNode(*subject.graph, [](const Node& node) { return node.op == Op::kReverse; }) &&
           absl::IsDataLoss(checker.Check(subject, 0));
  };
  uint64_t seed = 0;
  while (seed < 30000 && !fails(Generate(seed))) ++seed;
  CHECK(seed < 30000);
}

TEST_CASE("modules that once went wrong stay right", "[regressions]") {
  Checker checker({.target = GENERATE("cpu", "cuda")});
  for (const auto& entry : std::filesystem::directory_iterator("test/random/regressions")) {
    INFO(entry.path());
    const auto file = llvm::MemoryBuffer::getFile(entry.path().string());
    REQUIRE(file);
    CHECK(checker.Check({.graph = ParseModule((*file)->getBuffer())}, 0) == absl::OkStatus());
  }
}

TEST_CASE("a crash in a child process is an error", "[isolate]") {
  CHECK(Isolated([] { return absl::DataLossError("wrong"); }) == absl::DataLossError("wrong"));
  CHECK(absl::IsAborted(Isolated([] { return std::raise(SIGKILL), absl::OkStatus(); })));
}

}  // namespace
}  // namespace jitc::random

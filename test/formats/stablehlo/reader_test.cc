#include "formats/stablehlo/reader.h"

#include <sys/mman.h>

#include <string>

#include "absl/strings/str_replace.h"
#include "catch2/catch.hpp"

#include "test/formats/stablehlo/text.h"

namespace jitc {
namespace {

using Catch::Contains;
using Catch::StartsWith;

constexpr std::string_view kPlain = R"(func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  %r = stablehlo.negate %x : tensor<2xf32>
  return %r : tensor<2xf32>
})";

constexpr std::string_view kAnnotated = R"mlir(#before = loc("model.py":1:2 to :9)
#table = [1, "two", {three}]
module @"jit_größe" attributes {a.b = #table, c = affine_map<(d0) -> (d0)>, d = unit, e = @a::@b} {
  // A comment, with "quotes and %brackets}.
  func.func public @main(%größe: tensor<2xf32> {x.y = 1.5 : f8E5M2} loc("a)\"" (#before)))
      -> (tensor<2xf32> {jax.result_info = "r[0]"}) attributes {f = (i32) -> !my.type<[]>} {
    %0 = stablehlo.negate %größe {g = dense<[0]> : tensor<1xindex>, h = #my.attr<"]">, i = -2.0,
        j = array<f32: 1.0>, k = dense<1> : tensor<i4>, "l m" = distinct[0]<42>}
        : tensor<2xf32> loc(fused[#before, callsite(#after at unknown)])
    func.return %0 : tensor<2xf32> loc(#after)
  } loc(#after)
} loc(unknown)
#after = loc("name"(#before)))mlir";

constexpr std::string_view kGeneric = R"("builtin.module"() <{sym_name = "m"}> ({
  "sdy.mesh"() <{mesh = #sdy.mesh<[]>, sym_name = "mesh"}> : () -> ()
  "func.func"() <{arg_attrs = [{tf.aliasing_output = 0 : i32}], sym_name = "main",
      function_type = (tensor<2xf32>) -> tensor<2xf32>, sym_visibility = "public"}> ({
  ^bb0(%arg0: tensor<2xf32>):
    %0 = "stablehlo.negate"(%arg0) : (tensor<2xf32>) -> tensor<2xf32>
    "func.return"(%0) : (tensor<2xf32>) -> ()
  }) : () -> ()
}) {mhlo.num_replicas = 1 : i32} : () -> ())";

std::string RefusalOf(std::string_view ops) {
  return Refusal(Main("%x: tensor<2xf32>", ops, "tensor<2xf32>"));
}

// @f0 calls @f1, and so on; the last calls `last`, if that is not empty.
std::string CallChain(int length, std::string_view last) {
  std::string text = "func.func @main() { call @f0() : () -> () return }\n";
  for (int i = 0; i < length; ++i) {
    const std::string callee = i + 1 < length ? fmt::format("f{}", i + 1) : std::string(last);
    text += fmt::format("func.func @f{}() {{ {} return }}\n", i,
                        callee.empty() ? "" : "call @" + callee + "() : () -> ()");
  }
  return text;
}

TEST_CASE("annotations and generic syntax do not change a module", "[reader]") {
  CHECK(ReadAlike(kAnnotated, kPlain));
  CHECK(ReadAlike(kGeneric, kPlain));
  CHECK(Unwrap(ReadStableHlo(kGeneric, "")).aliases.size() == 1);
}

TEST_CASE("a file reads the same however it was saved", "[reader]") {
  CHECK(ReadAlike("\xEF\xBB\xBF" + absl::StrReplaceAll(kAnnotated, {{"\n", "\r\n"}}), kPlain));
  CHECK(ReadAlike(absl::StrReplaceAll(kPlain, {{"@main", "@model"}, {"  ", "\t"}}), kPlain));
  std::string utf16 = "\xFF\xFE";
  for (char c : kPlain) utf16 += {c, '\0'};
  CHECK(ReadAlike(utf16, kPlain));
  CHECK(ReadAlike(
      absl::StrReplaceAll(kPlain, {{"@main", "@größe"}, {"%", "%ü"}, {"\n", " // é\r"}}), kPlain));
}

TEST_CASE("what JAX saves instead of a module is refused with the remedy", "[reader]") {
  CHECK_THAT(Refusal("HloModule jit_f, entry_computation_layout={}"), Contains("this is HLO"));
}

TEST_CASE("an elided constant is refused as such", "[reader]") {
  const std::string value =
      GENERATE("dense_resource<__elided__>", "dense<...>", R"(opaque<"_", "0xDEADBEEF">)");
  CHECK_THAT(RefusalOf("%r = stablehlo.constant " + value + " : tensor<2xf32>"),
             StartsWith("2:") && Contains("without eliding constants"));
}

TEST_CASE("types that start alike are told apart", "[reader]") {
  const GraphPtr graph = ParseModule(R"(func.func @main(%a: tensor<2xcomplex<f32>>,
      %b: tensor<2xcomplex<f32>>, %c: tensor<2x // >
      f32>, %d: tensor<2x // >
      i8>) { return })");
  CHECK(
      graph->parameter_types() ==
      std::vector<TensorType>{{DType::kC64, {2}}, {DType::kC64, {2}}, F32({2}), {DType::kI8, {2}}});
}

TEST_CASE("a node's location is its position in the text", "[reader]") {
  const Module module = Unwrap(ReadStableHlo(kAnnotated, "model.mlir"));
  const Location& location = module.graph->results()[0].node->location;
  CHECK(fmt::format("{}:{}:{}", *location.file, location.line, location.column) ==
        "model.mlir:7:5");
}

TEST_CASE("the entry point is @main or the only public function", "[reader]") {
  CHECK(ParseModule("func.func private @a() { return } func.func @b() { return }")->name() == "b");
  CHECK_THAT(Refusal("func.func @a() { return } func.func @b() { return }"),
             StartsWith("1:1: INVALID_ARGUMENT: the module has no @main"));
  CHECK(Refusal("") == "1:1: INVALID_ARGUMENT: the module has no function");
  CHECK(Refusal("func.func @a() { return }\nfunc.func @a() { return }") ==
        "2:1: INVALID_ARGUMENT: @a is defined twice");
}

TEST_CASE("a mistake is reported where it is", "[reader]") {
  CHECK(RefusalOf("%r = stablehlo.add %x, %y : tensor<2xf32>") ==
        "2:24: INVALID_ARGUMENT: %y is not defined here");
  CHECK(RefusalOf("%r = stablehlo.abs %x#1 : tensor<2xf32>") ==
        "2:20: INVALID_ARGUMENT: %x has no result #1");
  CHECK(RefusalOf("%x = stablehlo.abs %x : tensor<2xf32>") ==
        "2:1: INVALID_ARGUMENT: %x is defined twice");
  CHECK(RefusalOf("%r = stablehlo.abs %x tensor<2xf32>") ==
        "2:23: INVALID_ARGUMENT: expected ':', found 'tensor'");
  CHECK_THAT(RefusalOf("%r:2 = stablehlo.abs %x : tensor<2xf32>"), Contains("but 2 are named"));
  CHECK_THAT(RefusalOf("%r = stablehlo.abs %x : tensor<3xf32>"),
             StartsWith("2:1") && Contains("is tensor<2xf32>, but is declared as tensor<3xf32>"));
  CHECK_THAT(RefusalOf("%r = stablehlo.concatenate %x, %x, dim = 0 : tensor<2xf32>"),
             StartsWith("2:1") && Contains("is tensor<4xf32>, but is declared as tensor<2xf32>"));
  CHECK_THAT(RefusalOf("%r = stablehlo.reverse %x, dims = [1] : tensor<2xf32>"),
             StartsWith("2:1: INVALID_ARGUMENT: reverse"));
  CHECK_THAT(RefusalOf("%r = stablehlo.reverse %x : tensor<2xf32>"),
             Contains("needs the attribute dimensions"));
  CHECK_THAT(
      RefusalOf("%r = stablehlo.reduce_precision %x, format = e5m2147483648 : tensor<2xf32>"),
      Contains("mantissa_bits must fit in an i32"));
  CHECK_THAT(RefusalOf("%r = stablehlo.sideways %x"), Contains("stablehlo.sideways is not"));
  CHECK_THAT(RefusalOf("%r = call @f(%x) : (tensor<2xf32>) -> tensor<2xf32>"),
             StartsWith("2:1") && Contains("@f is not defined"));
  CHECK_THAT(Refusal("func.func @main() {}"), Contains("does not end with a return"));
  CHECK_THAT(Refusal("func.func @main() -> tensor<f32> {\nreturn }"), StartsWith("2:1: INVALID"));
  CHECK_THAT(Refusal("func.func @main(%x: tensor<f32> {tf.aliasing_output = 0}) { return }"),
             StartsWith("1:17") && Contains("tf.aliasing_output"));
}

TEST_CASE("what jitc lacks is refused by name", "[reader]") {
  for (const std::string type :
       {"tensor<2xf6E2M3FN>", "tensor<2xi3>", "tensor<2x!quant.any<i8:f32>>", "!async.token",
        "tensor<*xf32>", "tensor<2xcomplex<f16>>"}) {
    CHECK(Refusal(Main("%r: " + type, "", type)) ==
          "1:17: UNIMPLEMENTED: the type " + type + " is not supported");
  }
  CHECK_THAT(RefusalOf(R"(%r = "stablehlo.outfeed"(%x) : (tensor<2xf32>) -> tensor<2xf32>)"),
             StartsWith("2:1: UNIMPLEMENTED: stablehlo.outfeed is not supported"));
  CHECK(RefusalOf("%r = stablehlo.custom_call @log(%x) {has_side_effect = true} : (tensor<2xf32>) "
                  "-> tensor<2xf32>") ==
        "2:1: UNIMPLEMENTED: the custom call @log is not supported: it has side effects");
  CHECK_THAT(RefusalOf("%r = stablehlo.custom_call @lapack_f(%x) {operand_layouts = [dense<[0, 1]> "
                       ": tensor<2xindex>]} : (tensor<2xf32>) -> tensor<2xf32>"),
             Contains("of LAPACK, jitc has only"));
  CHECK_THAT(Refusal("ML\xEFR\x01"), Contains("bytecode"));
}

TEST_CASE("a module cut short anywhere is refused with a position", "[reader]") {
  for (std::string_view text :
       {kPlain, kGeneric, kAnnotated.substr(0, kAnnotated.rfind(" loc(unk"))}) {
    for (size_t length = 0; length < text.size(); ++length) {
      const std::string prefix(text.substr(0, length));
      CAPTURE(prefix);
      REQUIRE(LocationOf(ReadStableHlo(prefix, "model.mlir").status()).known());
    }
  }
}

TEST_CASE("deep nesting of any kind is refused", "[reader]") {
  const auto [start, opening] = GENERATE(table<std::string, std::string>({
      {"#a = ", "["},
      {"#a = ", "{a = "},
      {"#a = loc", "("},
      {"#a = dense<", "["},
      {"#a = ", "#stablehlo.dot<a = "},
      {"!a = ", "tuple<"},
      {"", "module {"},
      {"{-# ", "a: {"},
      {"func.func @main() {", "\"stablehlo.if\"() ({"},
  }));
  CHECK_THAT(Refusal(start + Repeat(opening, 100000)),
             Contains("RESOURCE_EXHAUSTED: the text nests"));
}

TEST_CASE("types and numbers past the limits are refused", "[reader]") {
  CHECK_THAT(Refusal("#a = 0." + Repeat("1", 5000)), Contains("more than 4096 characters"));
  CHECK_THAT(Refusal("!a = tensor<4294967296x4294967296xf32>"), Contains("elements"));
  CHECK_THAT(Refusal("!a = tensor<" + Repeat("1x", 1000) + "f32>"), Contains("dimensions"));
  CHECK_THAT(Refusal("!a = tuple<>" + Repeat("\n!a = tuple<!a, !a>", 60)), Contains("parts"));
  CHECK_THAT(Refusal("!a = tuple<>" + Repeat("\n!a = tuple<!a>", 1000)), Contains("nests"));
}

TEST_CASE("a short module cannot stand for an enormous one", "[reader]") {
  std::string parameters = "%last: !a";
  for (int i = 0; i < 100; ++i) parameters += fmt::format(", %p{}: !a", i);
  CHECK_THAT(Refusal("!a = tensor<f32>" + Repeat("\n!a = tuple<!a, !a>", 14) +
                     fmt::format("\nfunc.func @main({}) {{ return }}", parameters)),
             Contains("RESOURCE_EXHAUSTED: tuples and captures"));
  CHECK_THAT(Refusal("#a = [" + Repeat("1, ", 100000) + "1]\n#b = [" + Repeat("#a, ", 100000)),
             Contains("RESOURCE_EXHAUSTED: attribute aliases"));
}

TEST_CASE("constants that use one resource share its bytes", "[reader]") {
  const GraphPtr graph = ParseModule(R"(func.func @main() {
    %a = stablehlo.constant dense_resource<r> : tensor<2xi8>
    %b = stablehlo.constant dense_resource<r> : tensor<1x2xi8>
    return } {-# dialect_resources: { builtin: { r: "0x010000000102" } } #-})");
  const Literal& second = graph->nodes()[1].attrs.literal();
  CHECK(second == Literal::Of<int8_t>({DType::kI8, {1, 2}}, {1, 2}));
  CHECK(second.bytes().data() == graph->nodes()[0].attrs.literal().bytes().data());
}

TEST_CASE("reductions that apply one op to one type share their region", "[reader]") {
  const auto reduce = [](std::string_view op) {
    return fmt::format(
        "stablehlo.reduce(%x init: %x) applies stablehlo.{} across dimensions = [] : "
        "(tensor<f32>, tensor<f32>) -> tensor<f32>\n",
        op);
  };
  const GraphPtr graph = ParseModule("func.func @main(%x: tensor<f32>) {" + reduce("add") +
                                     reduce("maximum") + reduce("add") + "return }");
  CHECK(graph->nodes()[1].regions == graph->nodes()[3].regions);
  CHECK(graph->nodes()[2].regions[0]->results()[0].DefinedBy(Op::kMaximum) != nullptr);
}

TEST_CASE("a module past the limit on size is refused unread", "[reader]") {
  const size_t size = kMaxModuleTextBytes + 1;
  void* pages = mmap(nullptr, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  REQUIRE(pages != MAP_FAILED);
  CHECK_THAT(Refusal({static_cast<const char*>(pages), size}), Contains("longer than 2000000000"));
  munmap(pages, size);
}

TEST_CASE("calls may go in any order, but not in circles or without end", "[reader]") {
  CHECK(ParseModule(CallChain(100, ""))->nesting_depth() == 101);
  CHECK(Refusal(CallChain(3, "f1")) == "4:19: INVALID_ARGUMENT: the call of @f1 is recursive");
  CHECK_THAT(Refusal(CallChain(20000, "")), Contains("RESOURCE_EXHAUSTED"));
}

}  // namespace
}  // namespace jitc

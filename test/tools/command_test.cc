// Runs the `jitc` program as a user does.
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

#include "catch2/catch.hpp"
#include "fmt/format.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Program.h"

namespace {

namespace fs = std::filesystem;
using Catch::Contains;
using Catch::StartsWith;
using namespace std::string_literals;

std::string Npy(const std::string& header, const std::string& data, char version = 1) {
  std::string file = "\x93NUMPY"s + version + '\0' + static_cast<char>(header.size());
  return file + std::string(version == 1 ? 1 : 3, '\0') + header + data;
}

std::string Header(const std::string& type, const std::string& shape, bool fortran = false) {
  return fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': ({}), }}\n", type,
                     fortran ? "True" : "False", shape);
}

struct Shell {
  Shell() {
    llvm::SmallString<128> path;
    REQUIRE(!llvm::sys::fs::createUniqueDirectory("jitc test", path));
    folder = path.str().str();
  }
  ~Shell() { fs::remove_all(folder); }

  std::string Write(const std::string& name, const std::string& bytes) const {
    std::ofstream(folder / name, std::ios::binary) << bytes;
    return folder / name;
  }
  std::string Read(const std::string& name) const {
    return (std::ostringstream() << std::ifstream(folder / name, std::ios::binary).rdbuf()).str();
  }

  // A module that returns its argument twice.
  std::string Identity(const std::string& type) const {
    return Write(
        "id.mlir",
        fmt::format("func.func @main(%x: {0}) -> ({0}, {0}) {{ return %x, %x : {0}, {0} }}", type));
  }

  // Returns the exit status.
  int Jitc(const std::vector<std::string>& arguments) {
    std::vector<llvm::StringRef> words = {JITC_COMMAND};
    words.insert(words.end(), arguments.begin(), arguments.end());
    const std::string out_path = Write("stdout", "");
    const std::string err_path = Write("stderr", "");
    const int status = llvm::sys::ExecuteAndWait(words[0], words, std::nullopt,
                                                 {llvm::StringRef(), out_path, err_path});
    out = Read("stdout");
    err = Read("stderr");
    return status;
  }

  int Run(const std::string& type, const std::string& npy, std::vector<std::string> more = {}) {
    more.insert(more.begin(),
                {"run", Identity(type), "--target", "reference", "--input", Write("in.npy", npy)});
    return Jitc(more);
  }

  fs::path folder;
  std::string out;
  std::string err;
};

TEST_CASE_METHOD(Shell, "every way of saving an array reads alike") {
  const std::string rows = "\1\0\2\0\3\0\4\0\5\0\xff\xff"s;
  const std::string file =
      GENERATE_REF(Npy(Header("<i2", "2, 3"), rows), Npy(Header("<i2", "2, 3"), rows, 2),
                   Npy(Header("=i2", "2L, 3L"), rows, 3),
                   Npy(R"({"shape":(2,3,),"fortran_order":False,"descr":"<i2"})", rows),
                   Npy(Header("<i2", "2, 3", true), "\1\0\4\0\2\0\5\0\3\0\xff\xff"s),
                   Npy(Header(">i2", "2, 3", true), "\0\1\0\4\0\2\0\5\0\3\xff\xff"s));
  REQUIRE(Run("tensor<2x3xi16>", file) == 0);
  CHECK_THAT(out, StartsWith("out0: tensor<2x3xi16>\n[[1, 2, 3],\n [4, 5, -1]]\nout1"));
}

TEST_CASE_METHOD(Shell, "each kind of element is read and printed") {
  const auto printed = [&](const std::string& type, const std::string& header,
                           const std::string& data) {
    REQUIRE(Run(type, Npy(header, data)) == 0);
    return out.substr(out.rfind(">\n") + 2);
  };
  CHECK(printed("tensor<2xi1>", Header("|b1", "2,"), "\0\7"s) == "[false, true]\n");
  CHECK(printed("tensor<ui8>", Header("|u1", ""), "\xff") == "255\n");
  CHECK(printed("tensor<bf16>", Header("|V2", ""), "\xc0\x3f") == "1.5\n");
  CHECK(printed("tensor<f16>", Header("<f2", ""), "\0\xfc"s) == "-inf\n");
  CHECK(printed("tensor<complex<f32>>", Header(">c8", ""), "\x3f\x80\0\0\xc0\0\0\0"s) ==
        "(1, -2)\n");
  CHECK(printed("tensor<0x3xf64>", Header("<f8", "0, 3", true), "") == "[]\n");
}

TEST_CASE_METHOD(Shell, "aot takes shapes from its inputs, and promises no alignment unasked") {
  std::vector<std::string> command = {
      "aot", Identity("tensor<?xi16>"), "--name", "twice", "--output-dir", folder};
  CHECK(Jitc(command) == 1);
  CHECK_THAT(err, Contains("neither a size nor a bound"));
  command.insert(command.end(), {"--input", Write("in.npy", Npy(Header("<i2", "2,"), "abcd"))});
  REQUIRE(Jitc(command) == 0);
  CHECK_THAT(Read("twice.h"), Contains("out1: tensor<2xi16>\n"));
  CHECK_THAT(Read("libtwice.a"), StartsWith("!<arch>"));
  command.emplace_back("--alignment=32");
  REQUIRE(Jitc(command) == 0);
  CHECK_THAT(Read("twice.h"), Contains("out1: tensor<2xi16>, aligned to 32 bytes"));
}

TEST_CASE_METHOD(Shell, "aot leaves a bounded dimension to the caller") {
  const auto aot = [&](const std::string& bound) {
    return Jitc({"aot", Identity("tensor<3x?xi16>"), "--name", "twice", "--output-dir", folder,
                 "--bound", bound});
  };
  for (const std::string bound : {"70", "0:1=70"}) {
    REQUIRE(aot(bound) == 0);
    CHECK_THAT(Read("twice.h"), Contains("in0_dim1 is from 0 to 70"));
  }
  CHECK(aot("0:0=70") == 1);
  CHECK_THAT(err, Contains("takes no bound"));
  CHECK(aot("rows=70") == 2);
  CHECK_THAT(err, Contains("N or P:D=N"));
}

TEST_CASE_METHOD(Shell, "run prints a result whose size depends on data") {
  const std::string module = Write("count.mlir", R"(
    func.func @main(%n: tensor<1xi8>) -> tensor<?xi32> {
      %0 = stablehlo.dynamic_iota %n, dim = 0 : (tensor<1xi8>) -> tensor<?xi32>
      return %0 : tensor<?xi32>
    })");
  REQUIRE(Jitc({"run", module, "--input", Write("n.npy", Npy(Header("|i1", "1,"), "\3"))}) == 0);
  CHECK_THAT(out, Contains("tensor<3xi32>") && Contains("[0, 1, 2]"));
}

TEST_CASE_METHOD(Shell, "arguments come by name, from inputs and from weights") {
  const std::string module = Write("three.mlir", R"mlir(
    func.func @main(%a: tensor<i8> loc("a"), %w: tensor<i8> loc("w"), %b: tensor<i8> loc("b")) -> tensor<i8> {
      %0 = stablehlo.subtract %a, %b : tensor<i8>
      %1 = stablehlo.multiply %0, %w : tensor<i8>
      return %1 : tensor<i8>
    })mlir");
  const std::string header = R"({"w": {"dtype": "I8", "shape": [], "data_offsets": [0, 1]}})";
  const std::string weights = Write(
      "w.safetensors", static_cast<char>(header.size()) + std::string(7, '\0') + header + "\3");
  const std::string two = Write("two.npy", Npy(Header("|i1", ""), "\2")),
                    seven = Write("n=7.npy", Npy(Header("|i1", ""), "\7"));
  REQUIRE(Jitc({"run", module, "--weights", weights, "--input", "b=" + two, "--input", seven}) ==
          0);
  CHECK(out == "out0: tensor<i8>\n15\n");
  CHECK(Jitc({"run", module, "--input", two, "--input", seven}) == 1);
  CHECK_THAT(err, Contains("takes 3 inputs (a, w, b), but --input gave 2"));
  CHECK(Jitc({"run", module, "--input", "c=" + two}) == 1);
  CHECK_THAT(err, Contains("has no input 'c'"));
  CHECK(Jitc({"run", module, "--weights", weights, "--input", "b=" + two}) == 1);
  CHECK_THAT(err, Contains("there is no weight for 'a'"));
}

TEST_CASE_METHOD(Shell, "results are written as NumPy writes them") {
  REQUIRE(Run("tensor<?xbf16>", Npy(Header("<V2", "2,"), "abcd"),
              {"--output-dir", folder / "a/b"}) == 0);
  const std::string header =
      fmt::format("{:<117}\n", "{'descr': '<V2', 'fortran_order': False, 'shape': (2,), }");
  CHECK(Read("a/b/out1.npy") == Npy(header, "abcd"));
  CHECK(std::distance(fs::directory_iterator(folder / "a/b"), {}) == 2);
  CHECK(out.empty());
}

TEST_CASE_METHOD(Shell, "if one result cannot be written, none is") {
  fs::create_directories(folder / "results/out1.npy");
  CHECK(Run("tensor<i8>", Npy(Header("|i1", ""), "a"), {"--output-dir", folder / "results"}) == 1);
  CHECK_THAT(err, Contains("cannot write") && Contains("out1.npy"));
  CHECK(std::distance(fs::directory_iterator(folder / "results"), {}) == 1);
}

TEST_CASE_METHOD(Shell, "a write that is cut short leaves no file") {
  const std::string input = Write("in.npy", Npy(Header("|i1", "9999,"), std::string(9999, 'a')));
  const std::string script =
      R"(ulimit -c 0; ulimit -f 4; "$0" run "$1" --input "$2" --output-dir "$3")";
  const std::string results = folder / "results";
  CHECK(llvm::sys::ExecuteAndWait("/bin/sh", {"sh", "-c", script, JITC_COMMAND,
                                              Identity("tensor<?xi8>"), input, results}) != 0);
  CHECK(fs::is_empty(results));
}

TEST_CASE_METHOD(Shell, "paths may hold spaces, commas and any letter") {
  REQUIRE(Jitc({"run", Write("my mödel.mlir", Read(Identity("tensor<i8>"))), "--input",
                Write("a b,é.npy", Npy(Header("|i1", ""), "a")), "--output-dir", folder / "ö t"}) ==
          0);
  CHECK(Read("ö t/out1.npy").ends_with("\na"));
}

TEST_CASE_METHOD(Shell, "a bad input file is refused with its cause") {
  const auto [file, cause] = GENERATE(table<std::string, std::string>({
      {"", "not an .npy file"},
      {"PK\3\4", ".npz archive"},
      {"\x93NUMPY\1", "ends inside its header"},
      {Npy(Header("<i2", "2,"), "abcd", 4), "version, 4,"},
      {Npy("{}", ""), "header lacks"},
      {Npy(Header("<U3", "2,"), ""), "'<U3'"},
      {Npy("{'descr': [('a', '<i2')]}", ""), "records"},
      {Npy(Header("<i2", "-2,"), ""), "shape, (-2,),"},
      {Npy(Header("<i2", "2,"), "abc"), "3 bytes of data"},
      {Npy(Header("<i2", "4294967296, 4294967296"), ""), "0 bytes of data"},
      {Npy(Header("<u2", "2,"), "abcd"), "is tensor<2xi16>, but was given an array of ui16"},
      {Npy(Header("<i2", "1, 2"), "abcd"),
       "is tensor<2xi16>, but was given an array of i16 with rank 2"},
  }));
  CHECK(Run("tensor<2xi16>", file) == 1);
  CHECK_THAT(err, StartsWith("jitc: error: ") && Contains(cause));
}

TEST_CASE_METHOD(Shell, "bad input exits with 1 and bad usage with 2") {
  const std::string module = Identity("tensor<f32>");
  const std::string bad = Write("bad.mlir", "\n  ???");
  CHECK(Jitc({"run", bad}) == 1);
  CHECK_THAT(err, StartsWith(bad + ":2:3: error: "));
  CHECK(Jitc({"run", folder / "missing.mlir"}) == 1);
  CHECK_THAT(err, Contains("missing.mlir"));
  CHECK(Jitc({"run", module}) == 1);
  CHECK_THAT(err, Contains("takes 1 input, but --input gave 0"));

  CHECK(Jitc({}) == 2);
  CHECK(Jitc({"walk", module}) == 2);
  CHECK(Jitc({"run"}) == 2);
  CHECK(Jitc({"run", module, "--json"}) == 2);
  CHECK(Jitc({"run", module, "--threads", "-1"}) == 2);
  CHECK(Jitc({"ir", module}) == 2);
  CHECK(Jitc({"ir", module, "--stage", "machine"}) == 2);
  CHECK(Jitc({"run", "--help"}) == 0);
}

TEST_CASE_METHOD(Shell, "bench makes up its inputs and prints one JSON object") {
  REQUIRE(Jitc({"bench", Identity("tensor<100xf16>"), "--target", "reference", "--threads", "3",
                "--json"}) == 0);
  const llvm::json::Value figures = llvm::cantFail(llvm::json::parse(out));
  CHECK(*figures.getAsObject()->getNumber("compile_ms") > 0);
  CHECK(*figures.getAsObject()->getNumber("run_us") > 0);
  CHECK(*figures.getAsObject()->getInteger("launches") >= 5);
  CHECK(*figures.getAsObject()->getInteger("threads") == 3);
}

TEST_CASE_METHOD(Shell, "bytecode that ir writes can be run and profiled") {
  REQUIRE(Jitc({"ir", Identity("tensor<100xf32>"), "--stage", "input", "--format", "bytecode"}) ==
          0);
  CHECK_THAT(out, StartsWith("ML\xEFR"));
  REQUIRE(Jitc({"bench", Write("id.mlirbc", out), "--profile", "--dump-dir", folder}) == 0);
  CHECK_THAT(out, Contains("GFLOP/s") && Contains("copies"));
  CHECK_THAT(Read("compile-0/times.txt"), Contains("specialize"));
}

TEST_CASE_METHOD(Shell, "ir specialises for its inputs, and can leave out locations") {
  const std::string module =
      Write("abs.mlir", R"(func.func @main(%x: tensor<?xi8>) -> tensor<?xi8> {
    %y = stablehlo.abs %x : tensor<?xi8>
    return %y : tensor<?xi8> })");
  const std::string input = Write("in.npy", Npy(Header("|i1", "3,"), "abc"));
  REQUIRE(Jitc({"ir", module, "--target", "reference", "--stage", "input"}) == 0);
  CHECK_THAT(out, Contains("tensor<?xi8>") && Contains("loc("));
  REQUIRE(Jitc({"ir", module, "--target", "reference", "--stage", "graph", "--input", input,
                "--no-locations"}) == 0);
  CHECK_THAT(out, Contains("tensor<3xi8>") && !Contains("loc("));
}

}  // namespace

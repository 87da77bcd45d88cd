// A folder in which a user builds and runs programs.
#pragma once

#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

#include "catch2/catch.hpp"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Program.h"

namespace jitc {

struct Project {
  Project() {
    llvm::SmallString<128> path;
    REQUIRE(!llvm::sys::fs::createUniqueDirectory("jitc aot", path));
    folder = path.str().str();
  }
  ~Project() { std::filesystem::remove_all(folder); }

  std::string Path(const std::string& name) const { return folder / name; }
  std::string Read(const std::string& name) const {
    return (std::ostringstream() << std::ifstream(folder / name).rdbuf()).str();
  }

  // What the command prints. It must succeed.
  std::string Execute(const std::vector<std::string>& command) const {
    const auto program = llvm::sys::findProgramByName(command[0]);
    REQUIRE(program);
    const std::string log = Path("log");
    std::filesystem::remove(log);
    const std::vector<llvm::StringRef> words(command.begin(), command.end());
    const int status =
        llvm::sys::ExecuteAndWait(*program, words, std::nullopt, {llvm::StringRef(), log, log});
    INFO(command[0] << ": " << Read("log"));
    REQUIRE(status == 0);
    return Read("log");
  }

  // Compiles strict C99, and returns the path of what it made.
  std::string Link(const std::string& output, const std::string& source,
                   const std::vector<std::string>& flags) const {
    std::ofstream(Path("source.c")) << source << '\n';
    std::vector<std::string> command = {JITC_C_COMPILER, Path("source.c"), "-o" + Path(output),
                                        "-I" + folder.string(), "-L" + folder.string()};
    command.insert(command.end(), {"-std=c99", "-Wall", "-Wextra", "-Werror", "-pedantic",
                                   "-Wl,--fatal-warnings"});
    command.insert(command.end(), flags.begin(), flags.end());
    Execute(command);
    return Path(output);
  }

  std::filesystem::path folder;
};

}  // namespace jitc

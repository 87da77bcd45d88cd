// A host program that knows jitc only through dlopen.
#pragma once

#include <dlfcn.h>

#include <atomic>
#include <string>
#include <string_view>

#include "jitc/jitc.h"

#define EXPECT(condition) jitc::guest::Expect(condition, #condition, __LINE__)
// Calls a function of the library that is loaded now.
#define JITC(name) reinterpret_cast<decltype(&jitc_##name)>(jitc::guest::Find("jitc_" #name))

namespace jitc::guest {

void Expect(bool condition, const char* text, int line);
void Check(jitc_error* error);

// The first of these loads the library if need be.
void* Find(const char* name);
void Unload();

// The whole process's calls of pthread_create, and whether they fail.
inline std::atomic<int> thread_requests = 0;
inline std::atomic<bool> refuse_threads = false;

using Setter = jitc_error* (*)(jitc_context_options*, bool);

// A module that is read, compiled for two threads and loaded. Its kernels are parallel, and its
// results depend on the rounding mode, on subnormals and on how numbers are read.
class Program {
 public:
  // Turns on the option that `setter` sets.
  explicit Program(Setter setter = nullptr, const char* device = "cpu");
  Program(const Program&) = delete;
  ~Program();

  // Launches, and checks every element.
  void Run() const;
  void CompileAgain() const;
  std::string Export(jitc_stage stage, const char* target = "cpu") const;

 private:
  jitc_context* context_ = nullptr;
  jitc_device* device_ = nullptr;
  jitc_graph* graph_ = nullptr;
  jitc_executable* executable_ = nullptr;
};

// False if there is none of that name.
bool RunScenario(std::string_view name);

}  // namespace jitc::guest

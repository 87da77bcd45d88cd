// After dlopen, the C library allocates a thread's thread-local variables when it first uses one,
// as `throw` does, and ends the process if it cannot. But if a library has a TLS descriptor, they
// all go in the room that each thread has for that purpose, provided that some is left. This file
// is compiled to use descriptors.

namespace jitc::capi {
namespace {

[[gnu::used, gnu::retain]] void* UseTlsDescriptor() {
  thread_local char variable;
  return &variable;
}

}  // namespace
}  // namespace jitc::capi

# These link programs with the compiler's defaults, which lack a sanitizer's runtime.
if(JITC_SANITIZERS)
  return()
endif()

jitc_add_test(aot . jitc jitc_random cudasim)
set(definitions JITC_C_COMPILER="${CMAKE_C_COMPILER}" JITC_NM="${CMAKE_NM}"
  JITC_HOST_SOURCE="${CMAKE_CURRENT_SOURCE_DIR}/host.c.in")
set_source_files_properties(program_test.cc random_test.cc PROPERTIES
  COMPILE_DEFINITIONS "${definitions}")
if(TARGET jitc_runtime_aarch64)
  add_test(NAME aot_on_other_processors COMMAND aot_test --warn NoTests [qemu])
endif()

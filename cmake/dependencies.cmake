# Everything here is linked statically, so Abseil and fmt must be position-independent builds.
set(JITC_DEPENDENCY_PREFIX "" CACHE PATH
  "Holds static, position-independent Abseil and fmt. Empty: those that ./dev built, or new ones")
set(prefix ${JITC_DEPENDENCY_PREFIX})
if(NOT prefix)
  execute_process(COMMAND bash -euo pipefail -c "source \"$0\"; provide_dependencies \"$@\""
    ${PROJECT_SOURCE_DIR}/scripts/setup.sh ${PROJECT_BINARY_DIR}/dependencies ${CMAKE_CXX_COMPILER}
    OUTPUT_VARIABLE prefix OUTPUT_STRIP_TRAILING_WHITESPACE RESULT_VARIABLE failed)
  if(failed)
    message(FATAL_ERROR "Cannot build Abseil and fmt from Debian's sources: set JITC_DEPENDENCY_PREFIX.")
  endif()
endif()
# Not find_package, whose cache entries would steer an enclosing project to these copies.
foreach(config absl/abslConfig fmt/fmt-config)
  file(GLOB path ${prefix}/lib*/cmake/${config}.cmake)
  if(NOT path)
    message(FATAL_ERROR "${prefix} has no lib/cmake/${config}.cmake")
  endif()
  list(GET path 0 path)
  include(${path})
endforeach()

find_package(Threads REQUIRED)
find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)

# Debian's LLVM asks for shared zlib and zstd, and for Z3, which nothing here calls.
find_library(JITC_ZLIB libz.a REQUIRED)
find_library(JITC_ZSTD libzstd.a REQUIRED)
set_target_properties(LLVMSupport PROPERTIES
  INTERFACE_LINK_LIBRARIES "rt;dl;m;${JITC_ZLIB};${JITC_ZSTD};LLVMDemangle")

llvm_map_components_to_libnames(JITC_LLVM_LIBRARIES
  orcjit objcopy scalaropts instcombine ipo linker bitreader irreader
  x86codegen x86desc x86info
  aarch64codegen aarch64desc aarch64info
  nvptxcodegen nvptxdesc nvptxinfo)

# All that the runtime links to.
add_library(jitc_basics INTERFACE)
target_link_libraries(jitc_basics INTERFACE
  absl::cleanup absl::flat_hash_map absl::flat_hash_set absl::inlined_vector absl::span
  absl::status absl::statusor absl::strings absl::synchronization
  fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})

add_library(jitc_dependencies INTERFACE)
target_include_directories(jitc_dependencies SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(jitc_dependencies INTERFACE jitc_basics ${JITC_LLVM_LIBRARIES})

set(JITC_DEPENDENCY_PREFIX "" CACHE PATH
  "Is searched for Abseil and fmt before the system's folders. Empty: where ./dev builds them")
set(hints ${JITC_DEPENDENCY_PREFIX})
if(NOT hints)
  set(hints $ENV{XDG_CACHE_HOME}/jitc/dependencies $ENV{HOME}/.cache/jitc/dependencies)
endif()

# Takes an enclosing project's copy if it has one, and never steers that project to ours.
macro(jitc_find_package package target)
  if(NOT TARGET ${target})
    set(chosen $CACHE{${package}_DIR})
    find_package(${package} REQUIRED CONFIG HINTS ${hints})
    if(NOT chosen)
      unset(${package}_DIR CACHE)
    endif()
  endif()
endmacro()
jitc_find_package(absl absl::status)
jitc_find_package(fmt fmt::fmt)
find_package(Threads REQUIRED)
find_package(LLVM 22.1 REQUIRED CONFIG)

# The compiler's static C++ library, given the remaining flags. A bare name if it has none.
function(jitc_find_cxx_library variable)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} ${ARGN} -print-file-name=libstdc++.a
    OUTPUT_VARIABLE path OUTPUT_STRIP_TRAILING_WHITESPACE)
  set(${variable} ${path} PARENT_SCOPE)
endfunction()

# With static dependencies the library has its own C++ library too, and needs only the C library.
# Not with a sanitizer, whose runtime a shared library finds in the program that loads it.
get_target_property(absl_type absl::status TYPE)
get_target_property(fmt_type fmt::fmt TYPE)
if(absl_type STREQUAL STATIC_LIBRARY AND fmt_type STREQUAL STATIC_LIBRARY AND NOT JITC_SANITIZERS)
  set(JITC_SELF_CONTAINED -static-libstdc++ -static-libgcc LINKER:-z,defs)
  # LLVM asks for shared zlib and zstd, and perhaps for Z3, which nothing here calls.
  find_library(JITC_ZLIB libz.a REQUIRED)
  find_library(JITC_ZSTD libzstd.a REQUIRED)
  set_target_properties(LLVMSupport PROPERTIES
    INTERFACE_LINK_LIBRARIES "rt;dl;m;${JITC_ZLIB};${JITC_ZSTD};LLVMDemangle")
endif()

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

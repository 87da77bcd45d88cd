# One static library per folder. Each may use only the folders before it in this list.
set(folders
  support artifact runtime graph reference passes formats kernel lower codegen compiler)
set(llvm_folders codegen)

set(below jitc_internal)
foreach(folder IN LISTS folders)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cc)
  if(NOT sources)
    add_library(jitc_${folder} INTERFACE)
    target_link_libraries(jitc_${folder} INTERFACE ${below})
  else()
    add_library(jitc_${folder} STATIC ${sources})
    target_link_libraries(jitc_${folder} PUBLIC ${below})
    if(folder IN_LIST llvm_folders)
      target_precompile_headers(jitc_${folder} REUSE_FROM jitc_pch_llvm)
    else()
      target_precompile_headers(jitc_${folder} REUSE_FROM jitc_pch_base)
    endif()
  endif()
  set(below jitc_${folder})
endforeach()

# For the test that enforces the order.
list(JOIN folders "," folders)
list(JOIN llvm_folders "," llvm_folders)
set(JITC_LAYERS -DFOLDERS=${folders} -DLLVM_FOLDERS=${llvm_folders} PARENT_SCOPE)

# Square roots must be instructions: a program that is compiled ahead links no math library.
file(GLOB routines CONFIGURE_DEPENDS runtime/cpu/linear_algebra/*.cc)
set_source_files_properties(${routines} PROPERTIES
  COMPILE_OPTIONS "-Os;-fno-math-errno;-fno-exceptions" SKIP_PRECOMPILE_HEADERS ON)

# Micro-kernels and other inner loops are built once for each instruction set, and always optimised.
# As with generated code, guard pages check their accesses: a sanitizer would take minutes over them.
function(jitc_build_tiles name)
  set(options -O2 -ffp-contract=fast -fno-sanitize=all ${ARGN})
  set_source_files_properties(runtime/cpu/contraction/tile_${name}.cc PROPERTIES
    COMPILE_OPTIONS "${options}" SKIP_PRECOMPILE_HEADERS ON)
  set_source_files_properties(runtime/cpu/linear_algebra/vectors_${name}.cc PROPERTIES
    COMPILE_OPTIONS "${options};-fno-unroll-loops")
endfunction()
jitc_build_tiles(128)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  jitc_build_tiles(avx2 -march=x86-64-v3)
  jitc_build_tiles(avx512 -march=x86-64-v4 -mprefer-vector-width=512)
  jitc_build_tiles(avx512_narrow -march=x86-64-v4 -mprefer-vector-width=512)
endif()

include(${PROJECT_SOURCE_DIR}/cmake/aot_runtime.cmake)

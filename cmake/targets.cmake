# Flags and precompiled headers shared by jitc's own targets.

add_library(jitc_flags INTERFACE)
target_compile_options(jitc_flags INTERFACE
  -Wall -Wextra -Wno-sign-compare -Wno-missing-field-initializers
  -ffp-contract=off  # The reference interpreter must round every operation.
  -ffunction-sections -fdata-sections
  $<$<BOOL:${JITC_WERROR}>:-Werror>
  "$<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wno-nullability-completeness;SHELL:-Xclang -fno-pch-timestamp>")
target_link_options(jitc_flags INTERFACE LINKER:--gc-sections
  LINKER:--build-id=sha1)  # Stored code is used only by the build that made it.

if(JITC_SANITIZERS)
  add_compile_options(-fsanitize=${JITC_SANITIZERS} -fno-sanitize-recover=all -gline-tables-only
    -fno-omit-frame-pointer)
  # That check reads the bytes before a callee, and generated code may start its mapping.
  add_compile_options(-fno-sanitize=function)
  # To build in reasonable time, the tests' own code gets fewer checks, and the simulator none.
  set(header "$<TARGET_PROPERTY:NAME>$<SEMICOLON>$<TARGET_PROPERTY:PRECOMPILE_HEADERS_REUSE_FROM>")
  add_compile_options("$<$<IN_LIST:jitc_pch_test,${header}>:-fno-sanitize=undefined,fuzzer-no-link>"
    "$<$<IN_LIST:jitc_pch_cudasim,${header}>:-fno-sanitize=all>")
  add_link_options(-fsanitize=${JITC_SANITIZERS})
endif()

# How the library and the command are linked.
add_library(jitc_product_flags INTERFACE)
target_link_options(jitc_product_flags INTERFACE ${JITC_SELF_CONTAINED} LINKER:--as-needed)
include(CheckLinkerFlag)
check_linker_flag(CXX LINKER:--icf=all JITC_LINKER_FOLDS)
if(JITC_LINKER_FOLDS AND JITC_SELF_CONTAINED)
  target_link_options(jitc_product_flags INTERFACE LINKER:--icf=all)
endif()
if(JITC_SYSROOT)
  jitc_find_cxx_library(cxx_library)
  cmake_path(GET cxx_library PARENT_PATH gcc_dir)
  target_link_options(jitc_product_flags INTERFACE --sysroot=${JITC_SYSROOT} -B${gcc_dir} -L${gcc_dir})
  target_sources(jitc_product_flags INTERFACE ${PROJECT_SOURCE_DIR}/link/old_glibc.cc)
  target_link_libraries(jitc_product_flags INTERFACE pthread)
endif()

# Code inside the library includes its neighbours as "graph/builder.h".
add_library(jitc_internal INTERFACE)
target_include_directories(jitc_internal INTERFACE ${PROJECT_SOURCE_DIR}/lib)
target_link_libraries(jitc_internal INTERFACE jitc_flags jitc_dependencies)

# Defines `name`, a target that only holds a precompiled header for others to reuse.
function(jitc_add_precompiled_header name header)
  file(CONFIGURE OUTPUT ${name}.cc CONTENT "")
  add_library(${name} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/${name}.cc)
  target_link_libraries(${name} PRIVATE jitc_internal)
  target_precompile_headers(${name} PRIVATE ${header})
  target_compile_options(${name} PRIVATE ${ARGN})
endfunction()

jitc_add_precompiled_header(jitc_pch_base ${CMAKE_CURRENT_LIST_DIR}/pch/base.h)
jitc_add_precompiled_header(jitc_pch_llvm ${CMAKE_CURRENT_LIST_DIR}/pch/llvm.h)

# The simulator: build/cudasim/libcuda.so.1. A test that links `cudasim` finds it through dlopen too.
file(GLOB sources CONFIGURE_DEPENDS driver/*.cc isa/*.cc machine/*.cc ptx/*.cc)
add_library(cudasim SHARED ${sources})
set_target_properties(cudasim PROPERTIES
  OUTPUT_NAME cuda SOVERSION 1
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/cudasim
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_include_directories(cudasim PUBLIC ${PROJECT_SOURCE_DIR}/test)
target_include_directories(cudasim SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})  # Headers only.
# It runs only where it was built, and its lane loops need the host's vectors and FMA.
set(options -O2 -march=native -fno-math-errno -fno-strict-aliasing)
jitc_add_precompiled_header(jitc_pch_cudasim ${PROJECT_SOURCE_DIR}/cmake/pch/base.h ${options})
target_compile_options(cudasim PRIVATE ${options})
target_precompile_headers(cudasim REUSE_FROM jitc_pch_cudasim)
target_link_libraries(cudasim PRIVATE
  jitc_flags absl::cleanup absl::flat_hash_map absl::strings fmt::fmt Threads::Threads)
target_link_options(cudasim PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-z,nodelete,-Bsymbolic)

find_program(JITC_NVCC nvcc HINTS ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda PATH_SUFFIXES bin)
if(JITC_NVCC)
  set(ptx ${CMAKE_CURRENT_BINARY_DIR}/independent_kernels.ptx)
  add_custom_command(OUTPUT ${ptx} DEPENDS independent_kernels.cu
    COMMAND ${JITC_NVCC} -std=c++17 -arch=sm_80 --ptx -o ${ptx} ${CMAKE_CURRENT_SOURCE_DIR}/independent_kernels.cu)
  add_custom_target(cudasim_independent_kernels DEPENDS ${ptx})
  add_dependencies(cudasim_test cudasim_independent_kernels)
  target_compile_definitions(cudasim_test_objects PRIVATE CUDASIM_INDEPENDENT_PTX="${ptx}")
endif()

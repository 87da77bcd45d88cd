foreach(name launch_overhead function_call warm_start)
  add_executable(${name} ${name}.c)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PRIVATE jitc jitc_flags)
endforeach()
# The library's calls to the allocator must reach the benchmark's counting one.
set_target_properties(launch_overhead PROPERTIES ENABLE_EXPORTS ON)
add_test(NAME launch_allocates_nothing COMMAND launch_overhead)

add_executable(math_accuracy math_accuracy.cc)
target_link_libraries(math_accuracy PRIVATE jitc_op_harness)

# Built only on request. It needs libopenblas-dev and libdnnl-dev.
add_executable(versus_libraries EXCLUDE_FROM_ALL versus_libraries.cc)
target_include_directories(versus_libraries PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(versus_libraries PRIVATE jitc jitc_internal openblas dnnl -l:libgomp.so.1)

# Built only on request. Its plain loops are gcc's, whichever compiler builds jitc.
add_custom_command(OUTPUT queries.o DEPENDS queries.c queries.h
  COMMAND gcc -O3 -march=native -fPIE -I${PROJECT_SOURCE_DIR} -c ${CMAKE_CURRENT_SOURCE_DIR}/queries.c)
add_executable(any_length EXCLUDE_FROM_ALL any_length.cc queries.o)
target_include_directories(any_length PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(any_length PRIVATE jitc jitc_flags)

# A library that a part's Python loads. It is built as a user would build it, without jitc_flags.
function(add_bench_module name source)
  add_library(${name} MODULE EXCLUDE_FROM_ALL ${source})
  set_target_properties(${name} PROPERTIES C_VISIBILITY_PRESET default)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(${name} PRIVATE -Wall -Wextra ${ARGN})
endfunction()

add_bench_module(bench_sizes parts/sizes.c)
target_link_libraries(bench_sizes PRIVATE jitc)
add_bench_module(bench_floor parts/floor.c -O3 -march=native)
add_bench_module(bench_loops parts/c.c -O3 -march=native)
add_bench_module(bench_loops_fast_math parts/c.c -O3 -march=native -ffast-math -fveclib=libmvec)
target_link_libraries(bench_loops PRIVATE m)
target_link_libraries(bench_loops_fast_math PRIVATE m)

if(NOT JITC_SANITIZERS)
  jitc_add_model(dense_layer MODULE dense_layer.mlir)
  add_executable(ahead_of_time ahead_of_time.c)
  target_include_directories(ahead_of_time PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_definitions(ahead_of_time PRIVATE JITC_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(ahead_of_time PRIVATE classify dense_layer jitc jitc_flags)
endif()

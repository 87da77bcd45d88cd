# Optimised, unlike most tests: these loop over every element of every value.
add_library(jitc_random STATIC
  bounds.cc bounds_elementwise.cc bounds_sums.cc calls.cc checker.cc dynamic_shapes.cc folds.cc
  generator.cc isolate.cc scope.cc shrink.cc span.cc steps_combining.cc steps_control.cc
  steps_elementwise.cc steps_everyday.cc steps_movement.cc steps_numeric.cc steps_uses.cc
  unknown_sizes.cc ../backend/launch.cc)
target_link_libraries(jitc_random PUBLIC jitc_compiler jitc_test_support)
target_precompile_headers(jitc_random REUSE_FROM jitc_pch_base)

add_executable(random_graphs main.cc)
target_link_libraries(random_graphs PRIVATE jitc_random)
target_link_options(random_graphs PRIVATE ${JITC_SELF_CONTAINED})  # It is in the GPU kit.
add_dependencies(random_graphs cudasim)

# A sanitizer makes each graph several times slower.
if(JITC_SANITIZERS)
  set(cpu_graphs 120)
  set(simulator_graphs 80)
else()
  set(cpu_graphs 2500)
  set(simulator_graphs 800)
endif()
add_test(NAME random_graphs_on_cpu
  COMMAND random_graphs --jobs 1 --graphs ${cpu_graphs})
add_test(NAME random_graphs_on_simulator
  COMMAND random_graphs --target cuda --jobs 1 --graphs ${simulator_graphs})
set_tests_properties(random_graphs_on_simulator PROPERTIES
  ENVIRONMENT LD_LIBRARY_PATH=$<TARGET_FILE_DIR:cudasim>)

add_library(random_test_objects OBJECT effects_test.cc random_test.cc transform_test.cc)
target_compile_options(random_test_objects PRIVATE ${test_options})
target_precompile_headers(random_test_objects REUSE_FROM jitc_pch_test)
target_link_libraries(random_test_objects PUBLIC jitc_random cudasim)
add_executable(random_test)
target_link_libraries(random_test PRIVATE random_test_objects Catch2::Catch2WithMain)
add_test(NAME random COMMAND random_test WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

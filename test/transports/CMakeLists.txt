add_library(nccl_stand_in SHARED stand_in/nccl.cc)
set_target_properties(nccl_stand_in PROPERTIES
  OUTPUT_NAME nccl SOVERSION 2 LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/stand_in)
target_include_directories(nccl_stand_in PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(nccl_stand_in PRIVATE ${test_options})
target_link_libraries(nccl_stand_in PRIVATE jitc_flags cudasim)

jitc_add_test(transports . jitc cudasim)

# The tests load each library by its path, as the plugin does.
function(jitc_give_path macro target)
  if(TARGET ${target})
    add_dependencies(transports_test ${target})
    set_property(SOURCE gloo_test.cc ranks.cc transport_test.cc APPEND PROPERTY
      COMPILE_DEFINITIONS ${macro}="$<TARGET_FILE:${target}>")
  endif()
endfunction()
jitc_give_path(JITC_GLOO_TRANSPORT jitc_gloo)
jitc_give_path(JITC_NCCL_TRANSPORT jitc_nccl)
jitc_give_path(JITC_NCCL_STAND_IN nccl_stand_in)

if(JITC_CUDA_HEADERS)
  target_include_directories(transports_test_objects SYSTEM PRIVATE ${JITC_CUDA_HEADERS})
endif()

# An empty file hides any NCCL that is installed.
file(CONFIGURE OUTPUT without_nccl/libnccl.so.2 CONTENT "")
add_test(NAME transports_without_nccl COMMAND transports_test [without_nccl])
set_tests_properties(transports_without_nccl PROPERTIES
  ENVIRONMENT LD_LIBRARY_PATH=${CMAKE_CURRENT_BINARY_DIR}/without_nccl)

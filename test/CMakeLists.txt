find_package(Catch2 2.13 REQUIRED)

# Test code is compiled without optimisation: it spends its time in the library.
set(test_options -O0)
jitc_add_precompiled_header(jitc_pch_test ${PROJECT_SOURCE_DIR}/cmake/pch/test.h ${test_options})

# Builds the sources in `folder` as the program `<name>_test`, linked to the remaining arguments.
function(jitc_add_test name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cc)
  if(NOT sources)
    return()
  endif()
  add_library(${name}_test_objects OBJECT ${sources})
  target_include_directories(${name}_test_objects PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(${name}_test_objects PRIVATE ${test_options})
  target_precompile_headers(${name}_test_objects REUSE_FROM jitc_pch_test)
  target_link_libraries(${name}_test_objects PUBLIC jitc_internal ${ARGN})
  add_executable(${name}_test)
  target_link_libraries(${name}_test PRIVATE ${name}_test_objects Catch2::Catch2WithMain)
  add_test(NAME ${name} COMMAND ${name}_test WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endfunction()

# Helpers that the tests share. They loop over elements, so they are optimised.
file(GLOB support_sources CONFIGURE_DEPENDS support/*.cc)
add_library(jitc_test_support STATIC ${support_sources})
target_include_directories(jitc_test_support PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(jitc_test_support PUBLIC jitc_reference Catch2::Catch2)
target_precompile_headers(jitc_test_support REUSE_FROM jitc_pch_base)

# Compiles single ops and measures their error, for the code generation tests and for bench/.
add_library(jitc_op_harness STATIC codegen/harness/accuracy.cc codegen/harness/op_kernel.cc)
target_include_directories(jitc_op_harness PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(jitc_op_harness PUBLIC jitc_codegen)
target_precompile_headers(jitc_op_harness REUSE_FROM jitc_pch_llvm)

jitc_add_test(graph graph jitc_passes jitc_test_support)
jitc_add_test(stablehlo formats/stablehlo jitc_formats jitc_test_support)
jitc_add_test(onnx formats/onnx jitc_compiler jitc_test_support)
jitc_add_test(reference reference jitc_test_support)
jitc_add_test(passes passes jitc_passes jitc_test_support)
jitc_add_test(kernel kernel jitc_kernel jitc_test_support)
jitc_add_test(lower lower jitc_lower jitc_test_support)
jitc_add_test(runtime runtime jitc_runtime jitc_test_support)
jitc_add_test(codegen codegen jitc_op_harness jitc_test_support)
jitc_add_test(backend backend jitc_compiler jitc_test_support)
jitc_add_test(cuda codegen/cuda jitc_compiler jitc_test_support cudasim)
jitc_add_test(export compiler/export jitc_compiler jitc_test_support)
jitc_add_test(cuda_driver runtime/cuda jitc_runtime jitc_test_support cudasim)
jitc_add_test(capi capi jitc jitc_formats)
jitc_add_test(cache compiler/cache jitc jitc_compiler jitc_test_support)
jitc_add_test(tools tools)
jitc_add_test(embedding embedding jitc cudasim)

# The back-end tests run again on the simulator, and other tests borrow their helpers.
foreach(name backend onnx)
  add_test(NAME ${name}_on_simulator COMMAND ${name}_test)
  add_dependencies(${name}_test cudasim)
endforeach()
set_tests_properties(backend_on_simulator onnx_on_simulator cuda PROPERTIES
  ENVIRONMENT "JITC_TEST_TARGETS=cuda;LD_LIBRARY_PATH=$<TARGET_FILE_DIR:cudasim>")
set_tests_properties(onnx PROPERTIES ENVIRONMENT JITC_TEST_TARGETS=cpu)
foreach(program cuda_test onnx_test)
  add_dependencies(${program} backend_test_objects)
  target_sources(${program} PRIVATE "$<FILTER:$<TARGET_OBJECTS:backend_test_objects>,EXCLUDE,_test\\.cc>")
endforeach()
set(JITC_ONNX_TEST_DATA /usr/share/libonnx-testdata/data CACHE PATH "ONNX's backend test data")
target_compile_definitions(onnx_test_objects PRIVATE JITC_ONNX_TEST_DATA="${JITC_ONNX_TEST_DATA}")

# For `./dev gpu-kit`: all of those that a real GPU can run, in one program.
add_executable(gpu_test EXCLUDE_FROM_ALL
  "$<FILTER:$<TARGET_OBJECTS:cuda_test_objects>,EXCLUDE,traffic_test>")
add_dependencies(gpu_test cuda_test_objects)
target_link_libraries(gpu_test PRIVATE backend_test_objects Catch2::Catch2WithMain)
target_link_options(gpu_test PRIVATE -static-libstdc++ -static-libgcc LINKER:--as-needed)

# With a toolkit, the driver's declarations are compared with NVIDIA's.
find_path(JITC_CUDA_HEADERS cuda.h HINTS ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda PATH_SUFFIXES include)
if(JITC_CUDA_HEADERS)
  target_include_directories(cuda_driver_test_objects SYSTEM PRIVATE ${JITC_CUDA_HEADERS})
endif()

add_dependencies(tools_test jitc_command)
set_source_files_properties(tools/command_test.cc PROPERTIES
  COMPILE_DEFINITIONS JITC_COMMAND="$<TARGET_FILE:jitc_command>")

# The runtime links without LLVM, or this does not build.
if(JITC_SELF_CONTAINED)
  # LLVM's headers refer to this only to check how LLVM was built.
  file(CONFIGURE OUTPUT runtime_alone.cc CONTENT "namespace llvm { int DisableABIBreakingChecks; }")
  add_library(runtime_alone SHARED ${CMAKE_CURRENT_BINARY_DIR}/runtime_alone.cc)
  foreach(folder support artifact runtime)
    add_dependencies(runtime_alone jitc_${folder})
    target_link_options(runtime_alone PRIVATE
      "LINKER:--whole-archive,$<TARGET_FILE:jitc_${folder}>,--no-whole-archive")
  endforeach()
  target_link_libraries(runtime_alone PRIVATE jitc_basics)
  target_link_options(runtime_alone PRIVATE LINKER:-z,defs)
endif()

add_test(NAME layers COMMAND ${CMAKE_COMMAND} -DSOURCE_DIR=${PROJECT_SOURCE_DIR} ${JITC_LAYERS}
  -P ${CMAKE_CURRENT_SOURCE_DIR}/check_layers.cmake)
add_test(NAME docs COMMAND ${CMAKE_COMMAND} -DSOURCE_DIR=${PROJECT_SOURCE_DIR}
  -DWORK_DIR=${CMAKE_CURRENT_BINARY_DIR} -DC_COMPILER=${CMAKE_C_COMPILER}
  -DLIBRARY=$<TARGET_FILE:jitc> -P ${CMAKE_CURRENT_SOURCE_DIR}/check_docs.cmake)
add_test(NAME exports COMMAND ${CMAKE_COMMAND}
  -DLIBRARY=$<TARGET_FILE:jitc> -DHEADERS=${PROJECT_SOURCE_DIR}/include/jitc -DNM=${CMAKE_NM}
  -P ${CMAKE_CURRENT_SOURCE_DIR}/capi/check_exports.cmake)
add_test(NAME headers COMMAND ${CMAKE_COMMAND} -DINCLUDE_DIR=${PROJECT_SOURCE_DIR}/include
  -DC_COMPILER=${CMAKE_C_COMPILER} -DCXX_COMPILER=${CMAKE_CXX_COMPILER}
  -P ${CMAKE_CURRENT_SOURCE_DIR}/capi/check_headers.cmake)

jitc_add_test(cudasim cudasim cudasim)

# Folders that need more than jitc_add_test describe themselves.
file(GLOB described CONFIGURE_DEPENDS */CMakeLists.txt)
list(FILTER described EXCLUDE REGEX /test/package/CMakeLists.txt$)  # A project of its own.
foreach(file IN LISTS described)
  cmake_path(GET file PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

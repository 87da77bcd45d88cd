# Each NAME_fuzzer is a libFuzzer program where the build has its coverage. Elsewhere it only
# replays the inputs that it is given. Either way, the test replays corpus/NAME.
function(jitc_add_fuzzer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES;SEEDS")
  set(program ${name}_fuzzer)
  add_library(${program}_objects OBJECT ${program}.cc ${arg_SOURCES})
  target_link_libraries(${program}_objects PUBLIC jitc_fuzz_support ${arg_LIBRARIES})
  target_precompile_headers(${program}_objects REUSE_FROM jitc_pch_base)
  add_executable(${program})
  target_link_libraries(${program} PRIVATE ${program}_objects)
  if(JITC_SANITIZERS MATCHES fuzzer)
    target_link_options(${program} PRIVATE -fsanitize=fuzzer)
  else()
    target_link_libraries(${program} PRIVATE jitc_fuzz_replay)
  endif()
  file(GLOB inputs CONFIGURE_DEPENDS corpus/${name}/* ${arg_SEEDS})
  add_test(NAME fuzz_${name} COMMAND ${program} ${inputs})
endfunction()

add_library(jitc_fuzz_support STATIC graph_checks.cc)
target_include_directories(jitc_fuzz_support PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(jitc_fuzz_support PUBLIC jitc_formats)
target_precompile_headers(jitc_fuzz_support REUSE_FROM jitc_pch_base)

add_library(jitc_fuzz_replay OBJECT replay.cc)
target_link_libraries(jitc_fuzz_replay PRIVATE jitc_fuzz_support)
target_precompile_headers(jitc_fuzz_replay REUSE_FROM jitc_pch_base)

jitc_add_fuzzer(text SEEDS ../formats/stablehlo/fixtures/*.mlir)
jitc_add_fuzzer(bytecode SEEDS ../formats/stablehlo/fixtures/*.mlirbc ../formats/stablehlo/fixtures/*.jaxexport)
jitc_add_fuzzer(onnx SEEDS ${JITC_ONNX_TEST_DATA}/node/*/model.onnx)

jitc_add_fuzzer(executable LIBRARIES jitc_compiler)
jitc_add_fuzzer(api SOURCES api_builder.cc LIBRARIES jitc)
jitc_add_fuzzer(npy LIBRARIES jitc)
target_sources(npy_fuzzer PRIVATE
  "$<FILTER:$<TARGET_OBJECTS:jitc_command_objects>,INCLUDE,/(npy|array)\\.cc>")
add_dependencies(npy_fuzzer jitc_command_objects)

# The runtimes that `jitc aot` puts beside a model, built here and embedded, compressed, in the library.
#
# A runtime is an archive of sealed objects, so that a program links only the parts that it uses.
set(aot_dir ${CMAKE_CURRENT_BINARY_DIR}/aot)

# Each of PARTS is its symbols, with commas between them. They are weak, because several models may be
# linked whole.
function(jitc_add_aot_runtime name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "PARTS;ARCHIVES;FLAGS")
  file(MAKE_DIRECTORY ${aot_dir}/${name})
  set(objects)
  foreach(part IN LISTS arg_PARTS)
    string(REPLACE "," ";" symbols ${part})
    list(GET symbols 0 first)
    set(object ${aot_dir}/${name}/${first}.o)
    jitc_add_sealed_object(${object} SYMBOLS ${symbols} FLAGS ${arg_FLAGS} OBJCOPY_FLAGS --weaken
      FILES ${PROJECT_SOURCE_DIR}/link/no_streams.cc ${arg_ARCHIVES})
    list(APPEND objects ${object})
  endforeach()
  set(archive ${aot_dir}/${name}.a)
  set(script ${PROJECT_SOURCE_DIR}/cmake/compress.cmake)
  jitc_add_archive(${archive} ${objects})
  add_custom_command(OUTPUT ${archive}.zst ${archive}.size DEPENDS ${archive} ${script} VERBATIM
    COMMAND ${CMAKE_COMMAND} -DFILE=${archive} -P ${script})
  set(archives ${archives} ${archive}.zst ${archive}.size PARENT_SCOPE)
  set(each_runtime "${each_runtime} X(${name})" PARENT_SCOPE)
endfunction()

set(cpu_parts jitc_aot_cpu,jitc_aot_workspace_size jitc_rare_math jitc_run_contraction
  jitc_run_attention jitc_softmax_128 jitc_sort_keys jitc_tiles_128 jitc_run_routine
  jitc_vectors_128)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  set(wide_tiles jitc_tiles_avx2 jitc_tiles_avx512 jitc_tiles_avx512_narrow jitc_softmax_avx2
    jitc_softmax_avx512 jitc_vectors_avx2 jitc_vectors_avx512)
endif()
set(own $<TARGET_FILE:jitc_runtime> $<TARGET_FILE:jitc_artifact> $<TARGET_FILE:jitc_support>)
jitc_find_cxx_library(cxx_library)
if(IS_ABSOLUTE "${cxx_library}" AND NOT JITC_SANITIZERS)
  jitc_add_aot_runtime(cpu_${CMAKE_SYSTEM_PROCESSOR} PARTS ${cpu_parts} ${wide_tiles} ARCHIVES ${own})
endif()

# A GPU's launcher is the JIT's own, so it needs static Abseil and fmt.
if(JITC_SELF_CONTAINED)
  jitc_list_archives(own jitc_basics)
  jitc_add_aot_runtime(cuda_${CMAKE_SYSTEM_PROCESSOR} PARTS jitc_aot_cuda ARCHIVES ${own})
endif()

# An x86-64 build can also write libraries for AArch64, if it finds the tools.
find_program(JITC_AARCH64_LINKER aarch64-linux-gnu-ld.bfd)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64 AND CMAKE_CXX_COMPILER_ID STREQUAL Clang
    AND JITC_AARCH64_LINKER AND JITC_SELF_CONTAINED)
  set(target --target=aarch64-linux-gnu)
  jitc_find_cxx_library(aarch64_cxx_library ${target})
endif()
if(IS_ABSOLUTE "${aarch64_cxx_library}")
  file(GLOB sources CONFIGURE_DEPENDS artifact/*.cc runtime/aot/*.cc runtime/cpu/*.cc
    runtime/cpu/contraction/*.cc runtime/cpu/linear_algebra/*.cc)
  list(FILTER sources EXCLUDE REGEX "/(cuda_launcher|program|tile_avx.*|vectors_avx.*)\\.cc$")
  add_library(jitc_runtime_aarch64 STATIC ${sources} runtime/arguments.cc runtime/cgroup.cc
    runtime/process.cc runtime/thread.cc runtime/thread_pool.cc support/aligned_memory.cc)
  target_include_directories(jitc_runtime_aarch64 PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_include_directories(jitc_runtime_aarch64 SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS}
    $<TARGET_PROPERTY:absl::span,INTERFACE_INCLUDE_DIRECTORIES>
    $<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>)
  target_compile_definitions(jitc_runtime_aarch64 PUBLIC LLVM_DISABLE_ABI_BREAKING_CHECKS_ENFORCING)
  target_compile_options(jitc_runtime_aarch64 PUBLIC ${target})
  target_link_libraries(jitc_runtime_aarch64 PUBLIC jitc_flags)
  set_target_properties(jitc_runtime_aarch64 PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  jitc_add_aot_runtime(cpu_aarch64 PARTS ${cpu_parts} FLAGS ${target}
    ARCHIVES $<TARGET_FILE:jitc_runtime_aarch64>)
endif()

configure_file(${PROJECT_SOURCE_DIR}/link/runtimes.cc.in runtimes.cc @ONLY)
set(embedding ${CMAKE_CURRENT_BINARY_DIR}/runtimes.cc)
set_source_files_properties(${embedding} PROPERTIES OBJECT_DEPENDS "${archives}"
  SKIP_PRECOMPILE_HEADERS ON)
target_sources(jitc_codegen PRIVATE ${embedding})

# The runtimes that `jitc aot` puts beside a model, built here and embedded in the library.
#
# A runtime is an archive of parts, so that a program links only those that its models use. A part is
# one object: what its symbols reach, with a private copy of the C++ library, and nothing else global.
set(aot_dir ${CMAKE_CURRENT_BINARY_DIR}/aot)
file(MAKE_DIRECTORY ${aot_dir})
set(merge_sections ${CMAKE_CURRENT_LIST_DIR}/aot_runtime.ld)
set(no_streams ${CMAKE_CURRENT_LIST_DIR}/aot_no_streams.cc)

# Each of PARTS is its symbols, with commas between them. FLAGS are the compiler's, for linking.
function(jitc_add_aot_runtime name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "PARTS;LIBRARIES;FLAGS")
  list(TRANSFORM arg_LIBRARIES REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE files)
  set(objects)
  foreach(part IN LISTS arg_PARTS)
    string(REPLACE "," ";" symbols ${part})
    list(GET symbols 0 first)
    set(object ${aot_dir}/${name}/${first}.o)
    list(TRANSFORM symbols PREPEND -Wl,--require-defined= OUTPUT_VARIABLE roots)
    list(TRANSFORM symbols PREPEND --keep-global-symbol= OUTPUT_VARIABLE kept)
    # GNU ld, because lld cannot collect unwinding tables in a partial link.
    add_custom_command(OUTPUT ${object} DEPENDS ${arg_LIBRARIES} ${merge_sections} ${no_streams} VERBATIM
      COMMAND ${CMAKE_CXX_COMPILER} ${arg_FLAGS} -fuse-ld=bfd -nostdlib -r -o ${object} ${roots}
        -Wl,--gc-sections,--force-group-allocation,--build-id=none -T ${merge_sections}
        -fPIC -fvisibility=hidden ${no_streams}
        -Wl,--start-group ${files} -l:libstdc++.a -lgcc_eh -lgcc -Wl,--end-group
      COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-objcopy ${kept} --weaken ${object}
      COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-objcopy --strip-unneeded ${object})
    list(APPEND objects ${object})
  endforeach()
  file(MAKE_DIRECTORY ${aot_dir}/${name})
  set(archive ${aot_dir}/${name}.a)
  add_custom_command(OUTPUT ${archive} DEPENDS ${objects} VERBATIM
    COMMAND ${CMAKE_COMMAND} -E rm -f ${archive}
    COMMAND ${CMAKE_AR} rcSD ${archive} ${objects})
  set(archives ${archives} ${archive} PARENT_SCOPE)
  set(each_runtime "${each_runtime} X(${name})" PARENT_SCOPE)
endfunction()

set(cpu_parts jitc_aot_cpu,jitc_aot_workspace_size jitc_rare_math jitc_run_contraction
  jitc_sort_keys jitc_tiles_128)
set(own_libraries jitc_runtime jitc_artifact jitc_support)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  set(wide_tiles jitc_tiles_avx2 jitc_tiles_avx512)
endif()
jitc_add_aot_runtime(cpu_${CMAKE_SYSTEM_PROCESSOR} PARTS ${cpu_parts} ${wide_tiles}
  LIBRARIES ${own_libraries})

# A GPU's launcher is the JIT's own, so it has Abseil and fmt too.
set(abseil base city cord cord_internal cordz_functions cordz_handle cordz_info debugging_internal
  demangle_internal exponential_biased graphcycles_internal hash hashtablez_sampler int128
  low_level_hash malloc_internal raw_hash_set raw_logging_internal spinlock_wait stacktrace status
  statusor str_format_internal strerror strings strings_internal symbolize synchronization
  throw_delegate time time_zone)
list(TRANSFORM abseil PREPEND absl::)
jitc_add_aot_runtime(cuda_${CMAKE_SYSTEM_PROCESSOR} PARTS jitc_aot_cuda
  LIBRARIES ${own_libraries} ${abseil} fmt::fmt)

# An x86-64 build can also write libraries for AArch64, if it finds the tools.
find_program(JITC_AARCH64_LINKER aarch64-linux-gnu-ld.bfd)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64 AND CMAKE_CXX_COMPILER_ID STREQUAL Clang
    AND JITC_AARCH64_LINKER AND NOT JITC_SANITIZERS)
  set(target --target=aarch64-linux-gnu)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} ${target} -print-file-name=libstdc++.a
    OUTPUT_VARIABLE aarch64_cxx_library OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
if(IS_ABSOLUTE "${aarch64_cxx_library}")
  file(GLOB sources CONFIGURE_DEPENDS artifact/*.cc runtime/aot/*.cc runtime/cpu/*.cc
    runtime/cpu/contraction/*.cc)
  list(FILTER sources EXCLUDE REGEX "/(cuda_launcher|program|tile_avx.*)\\.cc$")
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
  jitc_add_aot_runtime(cpu_aarch64 PARTS ${cpu_parts} LIBRARIES jitc_runtime_aarch64 FLAGS ${target})
endif()

configure_file(${CMAKE_CURRENT_LIST_DIR}/runtimes.cc.in runtimes.cc @ONLY)
set(embedding ${CMAKE_CURRENT_BINARY_DIR}/runtimes.cc)
set_source_files_properties(${embedding} PROPERTIES OBJECT_DEPENDS "${archives}"
  SKIP_PRECOMPILE_HEADERS ON)
target_sources(jitc_codegen PRIVATE ${embedding})

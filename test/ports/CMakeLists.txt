# Runs the back-end tests on processors that the host is not. The sanitizers cannot share an address
# space with qemu, and only Clang compiles for another architecture.
if(NOT TARGET jitc_runtime_aarch64)
  return()
endif()
find_program(JITC_QEMU_AARCH64 qemu-aarch64 REQUIRED)
find_program(JITC_QEMU_X86_64 qemu-x86_64 REQUIRED)
set(lib ${PROJECT_SOURCE_DIR}/lib)

add_executable(aarch64_runner aarch64_runner.cc)
target_include_directories(aarch64_runner PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(aarch64_runner PRIVATE jitc_runtime_aarch64)
target_link_options(aarch64_runner PRIVATE --target=aarch64-linux-gnu -fuse-ld=lld -static)

# A copy of codegen/cpu/backend.cc that calls emulation.cc. The linker prefers it to the library's.
add_library(emulating_backend OBJECT ${lib}/codegen/cpu/backend.cc)
target_compile_definitions(emulating_backend PRIVATE
  GenerateCode=GenerateCodeOrEmulation OpenDevice=OpenDeviceOrEmulation)
set_target_properties(emulating_backend PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

add_library(emulation OBJECT aarch64_linker.cc aarch64_process.cc emulation.cc wide_tiles.cc)
target_include_directories(emulation PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(emulation PRIVATE JITC_QEMU_AARCH64="${JITC_QEMU_AARCH64}"
  JITC_AARCH64_RUNNER="$<TARGET_FILE:aarch64_runner>")
set_source_files_properties(wide_tiles.cc PROPERTIES
  COMPILE_OPTIONS "-O0;-Wno-psabi;-Wno-keyword-macro" SKIP_PRECOMPILE_HEADERS ON)
foreach(target emulating_backend emulation)
  target_link_libraries(${target} PRIVATE jitc_internal)
  target_precompile_headers(${target} REUSE_FROM jitc_pch_llvm)
endforeach()

# backend_test and random_graphs, whose targets may also be cpu:aarch64 and cpu:x86-64-v4.
add_executable(ports_test)
target_link_libraries(ports_test PRIVATE backend_test_objects Catch2::Catch2WithMain)
add_executable(ports_random_graphs ../random/main.cc)
target_link_libraries(ports_random_graphs PRIVATE jitc_random)
set_target_properties(ports_random_graphs PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
foreach(program ports_test ports_random_graphs)
  target_link_libraries(${program} PRIVATE emulating_backend emulation)
  add_dependencies(${program} aarch64_runner)
endforeach()

# Runs the named back-end tests for `target`. The remaining arguments are the command.
function(jitc_add_port_test name target cases)
  list(JOIN cases "," cases)
  add_test(NAME ports_${name} COMMAND ${ARGN} --warn NoTests ${cases})
  set_tests_properties(ports_${name} PROPERTIES ENVIRONMENT JITC_TEST_TARGETS=${target})
endfunction()

# These reach each routine that kernels call.
set(routines
  "tiled products of every type"
  "tiled products of unsigned*"
  "attention of every shape"
  "routines agree with the reference*"
  "rows of every length are sorted stably"
  "top-k takes the first*"
  "elementary functions hold*")
set(forms ${routines}
  "routines keep their accuracy*"
  "tiled products of bf16*"
  "every op on every real type"
  "conversions between all types"
  "lengths around the vector width"
  [=[[faults]~"long*"~"large*"]=]
  "transposes of whole and partial tiles"
  "the usual combiners on every type"
  "scans"
  "softmax is one kernel*"
  "gather clamps any index"
  "many updates of a small target*"
  "scatter assigns*"
  "loops carry their state")
jitc_add_port_test(aarch64 cpu:aarch64 "${forms}" ports_test)
jitc_add_port_test(aarch64_dot_product cpu:aarch64 "tiled products of unsigned*"
  ${CMAKE_COMMAND} -E env QEMU_CPU=neoverse-n1 $<TARGET_FILE:ports_test>)
jitc_add_port_test(avx512_width cpu:x86-64-v4 "${forms}" ports_test)
# The library's own instructions are emulated too, so any that is newer than SSE4.2 faults.
jitc_add_port_test(nehalem cpu "${routines}"
  ${JITC_QEMU_X86_64} -cpu Nehalem $<TARGET_FILE:backend_test>)

# The fast-compile level has instruction selectors of its own.
foreach(architecture aarch64 x86-64-v4)
  set(command ports_random_graphs --target cpu:${architecture} --graphs 50 --jobs 1)
  add_test(NAME ports_random_${architecture} COMMAND ${command})
  add_test(NAME ports_random_${architecture}_fast COMMAND ${command} --fast-compile --first-seed 50)
endforeach()

# On the processor `model`, the command must print `expected`.
function(jitc_add_processor_test name model target expected)
  add_test(NAME ports_${name} COMMAND ${JITC_QEMU_X86_64} -cpu ${model} $<TARGET_FILE:jitc_command>
    bench ${CMAKE_CURRENT_SOURCE_DIR}/negate.mlir --target ${target})
  set_tests_properties(ports_${name} PROPERTIES PASS_REGULAR_EXPRESSION ${expected})
endfunction()
jitc_add_processor_test(too_old Penryn cpu "lacks popcnt, sse4.2, and .* x86-64-v2")
jitc_add_processor_test(too_new SandyBridge cpu:x86-64-v3 "cannot run x86-64-v3 code")
jitc_add_processor_test(hidden_fma Haswell,-fma cpu "target +cpu:x86-64-v2")
jitc_add_processor_test(hidden_popcnt Haswell,-popcnt cpu "lacks popcnt, and")

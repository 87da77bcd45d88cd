# Each scenario is a process of its own, which loads the library with dlopen as a plug-in host does.
add_library(guest_main OBJECT host.cc)
target_include_directories(guest_main PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(guest_main PUBLIC jitc_flags Threads::Threads ${CMAKE_DL_LIBS})
target_compile_options(guest_main PUBLIC -O0)
target_compile_definitions(guest_main PUBLIC
  JITC_LIBRARY="$<TARGET_FILE:jitc>" OTHER_LLVM="${LLVM_LIBRARY_DIR}/libLLVM.so")

# The remaining arguments are the scenarios that `source` defines.
function(jitc_add_host host source)
  add_executable(${host} ${source})
  target_link_libraries(${host} PRIVATE guest_main)
  set_target_properties(${host} PROPERTIES ENABLE_EXPORTS ON)  # It stands in for C functions.
  add_dependencies(${host} jitc)
  foreach(scenario IN LISTS ARGN)
    add_test(NAME guest_${scenario} COMMAND ${host} ${scenario})
    set_tests_properties(guest_${scenario} PROPERTIES TIMEOUT 120)
  endforeach()
endfunction()

jitc_add_host(guest_host scenarios.cc affinity cached_start calling_thread exit float_mode fork idle
  locale no_threads other_llvm perf_map reload signals small_stack)
if(NOT JITC_SANITIZERS)  # They replace malloc too.
  jitc_add_host(starved_host starvation.cc
    address_limit address_limit_threads no_heap no_heap_large no_heap_threads one_refusal)
endif()

# A forked child leaves its parent's workers' records.
set_tests_properties(guest_fork guest_locale guest_reload PROPERTIES
  ENVIRONMENT_MODIFICATION LSAN_OPTIONS=set:detect_leaks=0)

# A locale with a decimal comma, and in which 'I' is not the capital of 'i'.
add_test(NAME guest_make_locale
  COMMAND localedef -i tr_TR -f ISO-8859-9 ${CMAKE_CURRENT_BINARY_DIR}/tr_TR)
set_tests_properties(guest_make_locale PROPERTIES FIXTURES_SETUP locale)
set_tests_properties(guest_locale PROPERTIES
  FIXTURES_REQUIRED locale ENVIRONMENT LOCPATH=${CMAKE_CURRENT_BINARY_DIR})

add_test(NAME guest_gdb COMMAND gdb -batch -nx -iex "set debuginfod enabled off"
  -ex run -ex "rbreak ^kernel_[0-9a-f]*$" -ex continue --args $<TARGET_FILE:guest_host> gdb)
set_tests_properties(guest_gdb PROPERTIES PASS_REGULAR_EXPRESSION "Breakpoint [0-9]+, 0x[0-9a-f]+ in kernel_")

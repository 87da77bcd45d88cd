# Fails unless LIBRARY exports exactly the functions that HEADERS declare, each with a version,
# and needs no library but the C library's own.
cmake_minimum_required(VERSION 3.25)
execute_process(COMMAND ${NM} -D --defined-only -j ${LIBRARY} OUTPUT_VARIABLE symbols
  COMMAND_ERROR_IS_FATAL ANY)
string(REGEX REPLACE "@@JITC_[0-9.]+\n" ";" exported "${symbols}")
list(FILTER exported INCLUDE REGEX ".")

file(GLOB headers ${HEADERS}/*.h)
foreach(header IN LISTS headers)
  file(READ ${header} text)
  string(REGEX MATCHALL "\nJITC_API [^(]+" declarations "${text}")
  list(TRANSFORM declarations REPLACE "^[^(]*[ *\n]" "")
  list(APPEND declared ${declarations})
endforeach()

list(SORT exported)
list(SORT declared)
if(NOT exported STREQUAL declared)
  set(extra ${exported})
  list(REMOVE_ITEM extra ${declared})
  list(REMOVE_ITEM declared ${exported})
  message(FATAL_ERROR "exported but not declared: ${extra}\ndeclared but not exported: ${declared}")
endif()

file(GET_RUNTIME_DEPENDENCIES LIBRARIES ${LIBRARY} RESOLVED_DEPENDENCIES_VAR needed
  PRE_EXCLUDE_REGEXES "^(libc|libdl|libm|libpthread|librt|ld-linux.*)\\.so")
if(needed)
  message(FATAL_ERROR "${LIBRARY} needs ${needed}")
endif()

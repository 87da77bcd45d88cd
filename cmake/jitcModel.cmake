# jitc_add_model(NAME MODULE file [TARGETS target...] [FLAGS flag...])
#
# Compiles a module ahead of time, as `jitc aot` does. Whatever links to NAME can include NAME.h.
function(jitc_add_model name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" MODULE "TARGETS;FLAGS")
  if(NOT arg_MODULE OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "usage: jitc_add_model(NAME MODULE file [TARGETS target...] [FLAGS flag...])")
  endif()
  if(NOT arg_TARGETS)
    set(arg_TARGETS cpu)
    if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
      set(arg_TARGETS cpu:aarch64)
    endif()
  endif()
  list(JOIN arg_TARGETS "," targets)
  get_filename_component(module "${arg_MODULE}" ABSOLUTE)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/jitc_models/${name})
  set(library ${folder}/lib${name}.a)
  add_custom_command(OUTPUT ${library} ${folder}/${name}.h DEPENDS jitc::command ${module} VERBATIM
    COMMAND jitc::command aot ${module} --name ${name} --output-dir ${folder} --target ${targets}
      ${arg_FLAGS}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  add_custom_target(${name}_compile DEPENDS ${library})
  add_library(${name} INTERFACE)
  add_dependencies(${name} ${name}_compile)
  target_include_directories(${name} INTERFACE ${folder})
  target_link_libraries(${name} INTERFACE ${library} m pthread dl)
endfunction()

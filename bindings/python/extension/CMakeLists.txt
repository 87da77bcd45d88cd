# libjitc_python.so, which lies beside the library and makes Python's warm calls short. It keeps to
# the limited API of Python 3.10, so one build serves every later release.
# FindPython3 is no help: it wants an interpreter that matches, where any release's headers will do.
foreach(minor RANGE 10 20)
  list(APPEND releases python3.${minor})
endforeach()
find_path(JITC_PYTHON_HEADERS Python.h PATH_SUFFIXES ${releases})
if(NOT JITC_PYTHON_HEADERS)
  message(STATUS "No Python.h: calls from Python will be slower")
  return()
endif()

add_library(jitc_python SHARED description.c plan.c replay.c)
target_compile_definitions(jitc_python PRIVATE Py_LIMITED_API=0x030A0000)
target_include_directories(jitc_python SYSTEM PRIVATE ${JITC_PYTHON_HEADERS})
target_link_libraries(jitc_python PRIVATE jitc jitc_flags)
set_target_properties(jitc_python PROPERTIES C_VISIBILITY_PRESET hidden INSTALL_RPATH $ORIGIN)
add_dependencies(jitc_command jitc_python)  # It is built whenever the rest of a package is.
if(JITC_INSTALL)
  install(TARGETS jitc_python)
endif()

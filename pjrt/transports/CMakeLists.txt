# libjitc_gloo.so and libjitc_nccl.so, which lie beside the library and use only its C API.
add_library(jitc_connection OBJECT connection.cc)
target_include_directories(jitc_connection PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(jitc_connection PUBLIC jitc jitc_flags fmt::fmt Threads::Threads)

function(jitc_add_transport name)
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  add_library(jitc_${name} SHARED ${name}.cc)
  target_link_libraries(jitc_${name} PRIVATE jitc_connection ${ARGN})
  target_link_options(jitc_${name} PRIVATE LINKER:--version-script=${exports})
  set_target_properties(jitc_${name} PROPERTIES INSTALL_RPATH $ORIGIN LINK_DEPENDS ${exports})
  add_dependencies(jitc_command jitc_${name})  # It is built whenever the rest of a package is.
  if(JITC_INSTALL)
    install(TARGETS jitc_${name})
  endif()
endfunction()

jitc_add_transport(nccl jitc_product_flags ${CMAKE_DL_LIBS})

# Gloo is a shared C++ library, so this one takes the system's C and C++ libraries, as Gloo does.
find_package(Gloo 0.5 QUIET CONFIG)
if(Gloo_FOUND)
  jitc_add_transport(gloo gloo)
else()
  message(STATUS "No Gloo: libjitc_gloo.so will not be built")
endif()

if(JITC_INSTALL)
  install(FILES transport.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/jitc)
endif()

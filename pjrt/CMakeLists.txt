# The PJRT plugin. It sees the public API only. Its file has the name that GoMLX looks for.
file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(jitc_pjrt SHARED ${sources})
target_include_directories(jitc_pjrt PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(jitc_pjrt PRIVATE jitc jitc_flags jitc_basics jitc_product_flags)
target_precompile_headers(jitc_pjrt PRIVATE <fmt/format.h> <jitc/jitc.hpp>)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(jitc_pjrt PRIVATE LINKER:--version-script=${exports})
set_target_properties(jitc_pjrt PROPERTIES PREFIX "" OUTPUT_NAME pjrt_c_api_jitc_plugin
  LINK_DEPENDS ${exports} INSTALL_RPATH $ORIGIN)
add_dependencies(jitc_command jitc_pjrt)  # It is built whenever the rest of a package is.

if(JITC_INSTALL)
  include(GNUInstallDirs)
  install(TARGETS jitc_pjrt LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()

add_subdirectory(transports)

# libjitc.so: the C API over the static libraries in lib/. It needs only the C library.
file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(jitc_capi OBJECT ${sources})
target_include_directories(jitc_capi PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(jitc_capi PUBLIC jitc_compiler)
target_precompile_headers(jitc_capi REUSE_FROM jitc_pch_base)
set_source_files_properties(base.cc PROPERTIES COMPILE_DEFINITIONS JITC_VERSION="${PROJECT_VERSION}")

set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
add_library(jitc SHARED)
add_library(jitc::jitc ALIAS jitc)
target_link_libraries(jitc PRIVATE jitc_capi)
target_include_directories(jitc INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_options(jitc PRIVATE
  ${JITC_SELF_CONTAINED} LINKER:--version-script=${exports} LINKER:--as-needed LINKER:-Bsymbolic)
set_target_properties(jitc PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} LINK_DEPENDS ${exports})

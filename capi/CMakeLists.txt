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
target_link_libraries(jitc PRIVATE jitc_capi jitc_product_flags)
target_include_directories(jitc INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_options(jitc PRIVATE LINKER:--version-script=${exports} LINKER:-Bsymbolic)
set_target_properties(jitc PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} LINK_DEPENDS ${exports})

# What stands between the library and the C library.
add_library(jitc_library_hooks OBJECT library/unloading.cc)
target_link_libraries(jitc_library_hooks PRIVATE jitc_internal)
target_link_libraries(jitc PRIVATE jitc_library_hooks)
set(wraps --wrap=__cxa_atexit)
if(JITC_SELF_CONTAINED)  # A shared C++ runtime would give the reserve's blocks to the wrong `free`.
  target_sources(jitc_library_hooks PRIVATE library/allocation.cc library/thread_storage.cc)
  target_compile_definitions(jitc_library_hooks PRIVATE JITC_OWNS_CXX_RUNTIME)
  string(APPEND wraps ,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc,--wrap=free)
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)  # AArch64 uses descriptors unasked.
    set_source_files_properties(library/thread_storage.cc PROPERTIES
      COMPILE_OPTIONS -mtls-dialect=gnu2)
  endif()
endif()
target_link_options(jitc PRIVATE LINKER:${wraps})

# libjitc.a: the same, as one sealed object. It takes a while, so it is built only on request.
if(JITC_SELF_CONTAINED)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${exports})
  file(READ ${exports} text)
  string(REGEX MATCHALL "jitc_[a-z0-9_]+" symbols "${text}")
  set(files $<TARGET_OBJECTS:jitc_capi> $<TARGET_OBJECTS:jitc_library_hooks>)
  jitc_list_archives(files jitc_compiler)
  set(object ${CMAKE_CURRENT_BINARY_DIR}/jitc.o)
  jitc_add_sealed_object(${object} SYMBOLS ${symbols} FILES ${files} FLAGS -Wl,${wraps})
  jitc_add_archive(${CMAKE_CURRENT_BINARY_DIR}/libjitc.a ${object})
  add_custom_target(jitc_static DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/libjitc.a)
  add_dependencies(jitc_static jitc_capi jitc_library_hooks)
endif()

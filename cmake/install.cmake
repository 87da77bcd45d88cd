# What `cmake --install` copies. Every file finds the others by a relative path, so the tree can move.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# Sets `variable` to the path from one installed folder to another.
function(jitc_installed_path variable from to)
  file(RELATIVE_PATH path ${from} ${to})
  set(${variable} ${path} PARENT_SCOPE)
endfunction()

jitc_installed_path(bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(jitc_command PROPERTIES INSTALL_RPATH $ORIGIN/${bin_to_lib})

install(TARGETS jitc EXPORT jitc INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS jitc_command EXPORT jitc)
install(FILES ${PROJECT_BINARY_DIR}/capi/libjitc.a TYPE LIB COMPONENT static EXCLUDE_FROM_ALL)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/jitc TYPE INCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/jitc)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/jitc)
install(EXPORT jitc NAMESPACE jitc:: FILE jitcTargets.cmake DESTINATION ${package_dir})
write_basic_package_version_file(jitcConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_LIST_DIR}/jitcConfig.cmake ${CMAKE_CURRENT_LIST_DIR}/jitcModel.cmake
  ${PROJECT_BINARY_DIR}/jitcConfigVersion.cmake DESTINATION ${package_dir})

jitc_installed_path(pc_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(${CMAKE_CURRENT_LIST_DIR}/jitc.pc.in jitc.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/jitc.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

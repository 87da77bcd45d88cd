include(${CMAKE_CURRENT_LIST_DIR}/jitcTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/jitcModel.cmake)

if(EXISTS ${CMAKE_CURRENT_LIST_DIR}/../../libjitc.a AND NOT TARGET jitc::static)
  add_library(jitc::static STATIC IMPORTED)
  set_target_properties(jitc::static PROPERTIES
    IMPORTED_LOCATION ${CMAKE_CURRENT_LIST_DIR}/../../libjitc.a
    INTERFACE_INCLUDE_DIRECTORIES $<TARGET_PROPERTY:jitc::jitc,INTERFACE_INCLUDE_DIRECTORIES>
    INTERFACE_LINK_LIBRARIES "m;pthread;dl")
endif()

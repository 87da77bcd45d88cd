include(${CMAKE_CURRENT_LIST_DIR}/jitcTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/jitcModel.cmake)

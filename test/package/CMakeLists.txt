# A user's project: it takes jitc from JITC_URL if that is set, and else from an installed package.
cmake_minimum_required(VERSION 3.25)
project(user LANGUAGES C)

if(JITC_URL)
  include(FetchContent)
  FetchContent_Declare(jitc GIT_REPOSITORY ${JITC_URL} GIT_TAG main)
  FetchContent_MakeAvailable(jitc)
else()
  find_package(jitc 0.1 REQUIRED)
endif()

add_executable(app formula.c)
target_link_libraries(app PRIVATE jitc::jitc)
target_link_libraries(app PRIVATE m)

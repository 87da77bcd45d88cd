# A user's project: it takes jitc from JITC_URL if that is set, and else from an installed package.
cmake_minimum_required(VERSION 3.25)
project(user LANGUAGES C CXX)

if(JITC_URL)
  # The project has an Abseil and an fmt of its own.
  find_package(absl REQUIRED)
  find_package(fmt REQUIRED)
  include(FetchContent)
  FetchContent_Declare(jitc GIT_REPOSITORY ${JITC_URL} GIT_TAG main)
  FetchContent_MakeAvailable(jitc)
else()
  find_package(jitc 0.1 REQUIRED)
  add_executable(static_app formula.c)
  target_link_libraries(static_app PRIVATE jitc::static)
endif()

add_executable(app formula.c)
target_link_libraries(app PRIVATE jitc::jitc)
target_link_libraries(app PRIVATE m)

jitc_add_model(classify MODULE ahead/classify.mlir)
add_executable(classifier ahead/c/main.c)
target_link_libraries(classifier PRIVATE classify)

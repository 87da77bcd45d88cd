cmake_minimum_required(VERSION 3.25)
project(classifier LANGUAGES C)

find_package(jitc 0.1 REQUIRED)
jitc_add_model(classify MODULE ../classify.mlir)
add_executable(classifier main.c)
target_link_libraries(classifier PRIVATE classify)

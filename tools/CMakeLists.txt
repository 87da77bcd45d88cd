# The `jitc` command. It sees the public API only, and takes its plumbing from LLVM Support and fmt.
file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(jitc_command_objects OBJECT ${sources})
target_include_directories(jitc_command_objects PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(jitc_command_objects PUBLIC jitc jitc_flags jitc_dependencies)
target_precompile_headers(jitc_command_objects REUSE_FROM jitc_pch_base)

add_executable(jitc_command)
target_link_libraries(jitc_command PRIVATE jitc_command_objects jitc_product_flags)
set_target_properties(jitc_command PROPERTIES OUTPUT_NAME jitc EXPORT_NAME command)
add_executable(jitc::command ALIAS jitc_command)

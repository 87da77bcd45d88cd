# A sealed object holds all that some symbols reach, with a private copy of the C++ library, and has no
# other global symbol. It links into any program that has the C library.

# Adds to `variable` the static libraries that the remaining arguments are, or link to.
function(jitc_list_archives variable)
  set(pending ${ARGN})
  set(seen)
  while(pending)
    list(POP_FRONT pending item)
    string(REGEX REPLACE "^\\$<LINK_ONLY:(.*)>$" "\\1" item "${item}")
    if(item IN_LIST seen)
      continue()
    endif()
    list(APPEND seen ${item})
    if(TARGET "${item}")
      get_target_property(type ${item} TYPE)
      get_target_property(linked ${item} INTERFACE_LINK_LIBRARIES)
      list(APPEND pending ${linked})
      list(FILTER pending EXCLUDE REGEX "-NOTFOUND$")
      if(type STREQUAL STATIC_LIBRARY)
        list(APPEND ${variable} $<TARGET_FILE:${item}>)
      endif()
    elseif(item MATCHES "\\.a$")
      list(APPEND ${variable} ${item})
    endif()
  endwhile()
  set(${variable} ${${variable}} PARENT_SCOPE)
endfunction()

# FILES are objects, archives or sources. FLAGS are the compiler's, for linking.
function(jitc_add_sealed_object object)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SYMBOLS;FILES;FLAGS;OBJCOPY_FLAGS")
  set(script ${PROJECT_SOURCE_DIR}/link/merge_sections.ld)
  set(files ${PROJECT_SOURCE_DIR}/link/old_glibc.cc ${arg_FILES})
  list(TRANSFORM arg_SYMBOLS PREPEND -Wl,--require-defined= OUTPUT_VARIABLE roots)
  list(TRANSFORM arg_SYMBOLS PREPEND --keep-global-symbol= OUTPUT_VARIABLE kept)
  # GNU ld, because the unwinding tables must be kept without keeping all that they describe.
  add_custom_command(OUTPUT ${object} DEPENDS ${files} ${script} VERBATIM COMMAND_EXPAND_LISTS
    COMMAND ${CMAKE_CXX_COMPILER} ${arg_FLAGS} -O2 -fPIC -fvisibility=hidden -ffunction-sections
      -fuse-ld=bfd -nostdlib -r -o ${object} ${roots} -T ${script}
      -Wl,--gc-sections,--force-group-allocation,--build-id=none
      -Wl,--start-group ${files} -l:libstdc++.a -lgcc_eh -lgcc -Wl,--end-group
    COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-objcopy ${kept} ${arg_OBJCOPY_FLAGS} ${object}
    COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-objcopy --strip-unneeded ${object})
endfunction()

function(jitc_add_archive archive)
  add_custom_command(OUTPUT ${archive} DEPENDS ${ARGN} VERBATIM
    COMMAND ${CMAKE_COMMAND} -E rm -f ${archive}
    COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-ar rcsD ${archive} ${ARGN})
endfunction()

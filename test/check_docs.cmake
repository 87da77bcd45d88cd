# Compiles and runs the manual's fenced blocks. Each is a whole program, and a comment in it that
# starts with "Prints " gives a line of its output. Anything else on a page is indented instead.
#
# Takes SOURCE_DIR, WORK_DIR and one of:
#   C_COMPILER and LIBRARY  for the C, C++ and CMake blocks. This is the `docs` test.
#   LANGUAGES               for a binding's. WORK_DIR is then a project that has that binding.
cmake_minimum_required(VERSION 3.25)
if(NOT LANGUAGES)
  set(LANGUAGES c cpp cmake)
endif()

macro(run)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY ${WORK_DIR}
    OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
endmacro()

macro(run_native)
  cmake_path(GET LIBRARY PARENT_PATH library_dir)
  run(${C_COMPILER} ${file} ${ARGN} -Wall -Wextra -Werror -pedantic -I${SOURCE_DIR}/include
    ${LIBRARY} -Wl,-rpath,${library_dir} -o doc_example)
  run(./doc_example)
endmacro()

# Each check_LANGUAGE is given `code`, which is also in `file`, and leaves its `output`.
macro(check_c)
  run_native(-std=c99)
endmacro()

macro(check_cpp)
  run_native(-std=c++17 -lstdc++ -lm)
endmacro()

# These are excerpts of the project that `./dev test-package` builds.
macro(check_cmake)
  file(READ ${SOURCE_DIR}/test/package/CMakeLists.txt project)
  string(REGEX MATCHALL "[A-Za-z_]+\\([^)]*\\)" commands "${code}")
  foreach(command IN LISTS commands)
    string(FIND "${project}" "${command}" position)
    if(position EQUAL -1)
      message(FATAL_ERROR "test/package/CMakeLists.txt lacks ${command}")
    endif()
  endforeach()
endmacro()

macro(check_python)
  run(ruff check --isolated --no-cache --select=F ${file} ECHO_OUTPUT_VARIABLE)
  if(NOT code MATCHES "import jax")  # The tests do without JAX.
    run(python3 ${file})
  endif()
endmacro()

macro(check_rust)
  file(COPY_FILE ${file} ${WORK_DIR}/src/main.rs)
  run(cargo run --quiet)
endmacro()

macro(check_go)
  run(go run ${file})
endmacro()

macro(check_julia)
  run(julia --startup-file=no --optimize=0 --compile=min --project=. ${file})
endmacro()

function(check_block language code)
  set(file ${WORK_DIR}/doc_example.${language})
  file(WRITE ${file} "${code}")
  cmake_language(CALL check_${language})
  if(code MATCHES "(//|#) Prints ([^\n]*)")
    string(FIND "\n${output}" "\n${CMAKE_MATCH_2}\n" position)
    if(position EQUAL -1)
      message(FATAL_ERROR "it does not print '${CMAKE_MATCH_2}', but:\n${output}")
    endif()
  endif()
endfunction()

file(GLOB pages ${SOURCE_DIR}/README.md ${SOURCE_DIR}/docs/*.md ${SOURCE_DIR}/bindings/*/README.md)
set(unseen ${LANGUAGES})
foreach(page IN LISTS pages)
  file(READ ${page} text)
  while(text MATCHES "```([^\n]*)\n(.*)")
    set(language "${CMAKE_MATCH_1}")
    string(FIND "${CMAKE_MATCH_2}" "```\n" end)
    if(end EQUAL -1 OR NOT COMMAND "check_${language}")
      message(FATAL_ERROR "${page}: nothing checks the block that starts with ```${language}")
    endif()
    string(SUBSTRING "${CMAKE_MATCH_2}" 0 ${end} code)
    math(EXPR end "${end} + 3")
    string(SUBSTRING "${CMAKE_MATCH_2}" ${end} -1 text)
    if(language IN_LIST LANGUAGES)
      message(STATUS "${page}: ${language}")
      check_block(${language} "${code}")
      list(REMOVE_ITEM unseen ${language})
    endif()
  endwhile()
endforeach()
if(unseen)
  message(FATAL_ERROR "the manual has no block of ${unseen}")
endif()

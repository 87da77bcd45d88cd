# Each example is strict C99 or C++17, and exits with 1 on a wrong result.
set(embed_arguments ${CMAKE_CURRENT_SOURCE_DIR}/toy_encoder.mlir 0 "0 2" 2)
foreach(name cuda_stream embed filter formula softmax train)
  file(GLOB source ${name}.c ${name}.cc)
  add_executable(example_${name} ${source})
  target_link_libraries(example_${name} PRIVATE jitc jitc_flags m)
  target_compile_options(example_${name} PRIVATE -O2 -pedantic)
  set_target_properties(example_${name} PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF CXX_STANDARD 17)
  add_test(NAME example_${name} COMMAND example_${name} ${${name}_arguments})
endforeach()

set_tests_properties(example_embed PROPERTIES PASS_REGULAR_EXPRESSION "^0.707\n0.447\n$")

file(GLOB sources generate/*.c)
add_executable(example_generate ${sources})
target_link_libraries(example_generate PRIVATE jitc jitc_flags m)
target_compile_options(example_generate PRIVATE -O2 -pedantic)
foreach(bits 16 8 4)
  add_test(NAME example_generate_${bits} COMMAND example_generate
    ${CMAKE_CURRENT_SOURCE_DIR}/generate/toy.safetensors ${bits} 12 "3 1 4 1 5" "2 32 4 2 32 24")
  # As generate/make_toy.py prints.
  set_tests_properties(example_generate_${bits} PROPERTIES
    PASS_REGULAR_EXPRESSION "(^|\n)11 11 22 3 3 3 2 7 7 7 12 3\n")
endforeach()

# The simulator stands in for libcuda. LD_LIBRARY_PATH can name the real driver's folder instead.
target_link_libraries(example_cuda_stream PRIVATE cudasim)
add_test(NAME example_filter_blur COMMAND example_filter blurred.pgm 33 7 0.25 0.25 0.25 0.25)

# `./dev test-package` builds the rest of ahead/ on the installed package.
if(NOT JITC_SANITIZERS)
  jitc_add_model(classify MODULE ahead/classify.mlir)
  add_executable(example_ahead ahead/c/main.c)
  target_link_libraries(example_ahead PRIVATE classify jitc_flags)
  add_test(NAME example_ahead COMMAND example_ahead)
  set_tests_properties(example_ahead PROPERTIES PASS_REGULAR_EXPRESSION "0.27 0.45 0.27")
endif()

find_package(MPI QUIET COMPONENTS C)
if(MPI_FOUND)
  add_executable(example_train_mpi train_mpi.c)
  target_link_libraries(example_train_mpi PRIVATE jitc jitc_flags m MPI::MPI_C)
  target_compile_options(example_train_mpi PRIVATE -O2 -pedantic)
  set_target_properties(example_train_mpi PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
  add_test(NAME example_train_mpi
    COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2 $<TARGET_FILE:example_train_mpi>)
  # MPICH's ranks use only loopback and shared memory. Open MPI is let run in a container.
  set(environment HYDRA_IFACE=lo UCX_TLS=self,sm OMPI_MCA_btl=self,vader
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1)
  set_tests_properties(example_train_mpi PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 120
    PASS_REGULAR_EXPRESSION "2 ranks agree with one")
endif()

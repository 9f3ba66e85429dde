# Cross-builds the workers for the other architecture, beside the native ones, so that --arch can name it.
include(ExternalProject)
ExternalProject_Add(other_workers
  SOURCE_DIR ${PROJECT_SOURCE_DIR}
  PREFIX ${PROJECT_BINARY_DIR}/other_workers
  CMAKE_ARGS
    --toolchain ${PROJECT_SOURCE_DIR}/cmake/cross.cmake
    -DGMPBENCH_SYSROOT=${GMPBENCH_SYSROOT}
    -DGMPBENCH_LIBEXEC_DIR=${GMPBENCH_LIBEXEC_DIR}
    -DCMAKE_BUILD_TYPE=${CMAKE_BUILD_TYPE}
  BUILD_COMMAND ${CMAKE_COMMAND} --build <BINARY_DIR> --target workers
  BUILD_ALWAYS ON
  INSTALL_COMMAND "")

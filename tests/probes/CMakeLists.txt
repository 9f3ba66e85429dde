file(GLOB sources CONFIGURE_DEPENDS *_test.cpp estimate/*_test.cpp)
gmpbench_test(probes_test SOURCES ${sources} LIBRARIES probes)
# One level below the build folder, it finds the workers as an installed gmpbench does.
set_target_properties(probes_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_dependencies(probes_test workers)

add_subdirectory(experiment)

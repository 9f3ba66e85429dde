gmpbench_test(probes_test
  SOURCES estimates_test.cpp phases_test.cpp plan_test.cpp process_test.cpp units_test.cpp workers_test.cpp
  LIBRARIES probes)
# One level below the build folder, it finds the workers as an installed gmpbench does.
set_target_properties(probes_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_dependencies(probes_test workers)

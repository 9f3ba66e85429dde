gmpbench_test(experiment_test SOURCES experiment_test.cpp LIBRARIES experiment fmt::fmt)

gmpbench_test(counters_test SOURCES counters_test.cpp LIBRARIES counters machine)

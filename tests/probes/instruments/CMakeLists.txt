include(machine.cmake)
include(counters.cmake)
gmpbench_test(instruments_test SOURCES clock_test.cpp decode_test.cpp stepper_test.cpp LIBRARIES clock stepper)

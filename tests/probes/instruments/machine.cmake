gmpbench_test(machine_test SOURCES machine_test.cpp topology_test.cpp LIBRARIES machine)
target_compile_definitions(machine_test PRIVATE CROSS_BUILT=$<BOOL:${CMAKE_CROSSCOMPILING}>)

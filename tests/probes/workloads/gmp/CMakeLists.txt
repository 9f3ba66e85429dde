gmpbench_test(gmp_scenarios_test SOURCES scenarios_test.cpp LIBRARIES gmp_scenarios gmp_switch)
target_link_options(gmp_scenarios_test PRIVATE LINKER:--wrap=gmp_touch LINKER:--wrap=gmp_idle_wait)

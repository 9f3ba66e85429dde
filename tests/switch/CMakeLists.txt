# The same tests run on the plain switch, and on one whose hooks change everything that they are allowed to.
add_library(switch_tests OBJECT switch_test.cpp ${GMPBENCH_ARCH}/arch_test.cpp ${GMPBENCH_ARCH}/registers.S)
target_link_libraries(switch_tests PUBLIC gmp_core GTest::gtest)
target_compile_options(switch_tests PRIVATE -O1)  # so that values really live in registers
gmpbench_switch_variant(clobbering_switch tests/switch/${GMPBENCH_ARCH}/clobbering_hooks.inc)
target_compile_definitions(clobbering_switch PRIVATE GMP_WITHOUT_LR)

gmpbench_test(switch_test LIBRARIES switch_tests gmp_switch)
gmpbench_test(hooked_switch_test LIBRARIES switch_tests clobbering_switch)

if(NOT CMAKE_CROSSCOMPILING)
  add_executable(debugged_goroutine debugged_goroutine.cpp)
  target_link_libraries(debugged_goroutine PRIVATE gmp_core gmp_switch)
  add_test(NAME Switch.GdbBacktraceEndsInGoexit
    COMMAND gdb -batch -nx -ex "break gmp_mcall" -ex run -ex backtrace -ex "echo end\\n" $<TARGET_FILE:debugged_goroutine>)
  set_tests_properties(Switch.GdbBacktraceEndsInGoexit PROPERTIES
    PASS_REGULAR_EXPRESSION "gmp::gopark.*gmp::chanrecv.*wait_for_value.* in gmp_goexit [^\n]*\nend")
endif()

gmpbench_test(core_test
  SOURCES chan_test.cpp functions_test.cpp lock_test.cpp mutex_test.cpp netpoll_test.cpp preempt_test.cpp
    run_queue_test.cpp scheduler_test.cpp select_test.cpp stack_test.cpp stress_test.cpp
  LIBRARIES gmp_core gmp_switch)
if(GMPBENCH_SANITIZE OR CMAKE_CROSSCOMPILING)
  set(operations 400000)
else()
  set(operations 10000000)
endif()
set_source_files_properties(netpoll_test.cpp stress_test.cpp PROPERTIES COMPILE_DEFINITIONS STRESS_OPERATIONS=${operations})

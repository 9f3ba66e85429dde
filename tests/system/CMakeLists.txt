find_program(BATS bats REQUIRED)
find_library(SECCOMP_LIBRARY seccomp REQUIRED)
add_executable(confine confine.cpp)
target_link_libraries(confine PRIVATE ${SECCOMP_LIBRARY})

# These install the build. The other files here have a stage of their own in scripts/test.
foreach(name install hard_places counters)
  add_test(NAME system.${name} COMMAND ${BATS} --print-output-on-failure ${CMAKE_CURRENT_SOURCE_DIR}/${name}.bats)
  set_tests_properties(system.${name} PROPERTIES
    LABELS system TIMEOUT 900 COST 100 ENVIRONMENT GMPBENCH_BUILD=${PROJECT_BINARY_DIR})
endforeach()

if(GMPBENCH_MEASURED_FLAGS MATCHES "-mbranch-protection=standard")
  add_executable(protected arm64/protected.cpp)
  target_link_libraries(protected PRIVATE catalog gmp_switch)
  add_test(NAME system.protected COMMAND protected)
endif()
if(CMAKE_CROSSCOMPILING)
  return()
endif()

find_program(BATS bats REQUIRED)
find_library(SECCOMP_LIBRARY seccomp REQUIRED)
add_executable(confine confine.cpp)
target_link_libraries(confine PRIVATE ${SECCOMP_LIBRARY})

# The other files here have a stage of their own in scripts/test.
foreach(name measured_code install hard_places counters profile profile_harm profile_findings experiment)
  add_test(NAME system.${name} COMMAND ${BATS} --print-output-on-failure ${CMAKE_CURRENT_SOURCE_DIR}/${name}.bats)
  set_tests_properties(system.${name} PROPERTIES
    LABELS system TIMEOUT 900 COST 100 ENVIRONMENT GMPBENCH_BUILD=${PROJECT_BINARY_DIR})
endforeach()

find_package(LibElf REQUIRED)

add_custom_target(workers)

# gmpbench_worker(NAME SOURCES file... LIBRARIES target...): the program gmpbench-NAME, which gmpbench starts.
# The instruments look its addresses up in its symbol table, so it is linked at a fixed address and never
# stripped. Built for the other architecture, it must run without that architecture's libraries.
function(gmpbench_worker name)
  cmake_parse_arguments(WORKER "" "" "SOURCES;LIBRARIES" ${ARGN})
  set(target gmpbench-${name})
  add_executable(${target} ${WORKER_SOURCES})
  target_link_libraries(${target} PRIVATE ${WORKER_LIBRARIES})
  target_link_options(${target} PRIVATE -no-pie $<$<BOOL:${CMAKE_CROSSCOMPILING}>:-static>)
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${GMPBENCH_WORKER_DIR})
  add_dependencies(workers ${target})
  set_property(GLOBAL APPEND PROPERTY GMPBENCH_WORKERS ${target})
endfunction()

# What every worker that hosts a scenario needs, except a variant of the switch.
add_library(worker_request STATIC worker/request.cpp)
target_link_libraries(worker_request PUBLIC machine)

add_library(probes STATIC interrupt.cpp job.cpp launch.cpp process.cpp)
target_link_libraries(probes PUBLIC results machine fmt::fmt)

include(counting.cmake OPTIONAL)
if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/trace/CMakeLists.txt)
  add_subdirectory(trace)
endif()

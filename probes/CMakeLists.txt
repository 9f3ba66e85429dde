find_package(benchmark REQUIRED)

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
target_link_libraries(worker_request PUBLIC machine catalog)

add_library(worker_plain OBJECT worker/plain.cpp)
target_link_libraries(worker_plain PUBLIC worker_request timing)
gmpbench_worker(plain LIBRARIES worker_plain gmp_switch)

add_library(worker_stamped OBJECT worker/stamped.cpp)
target_link_libraries(worker_stamped PUBLIC worker_request timing stamps)
target_link_options(worker_stamped INTERFACE LINKER:--wrap=gmp_touch,--wrap=gmp_idle_wait)
foreach(name stamped known)
  gmpbench_switch_variant(gmp_switch_${name} probes/instruments/stamp_hooks.inc)
  target_link_libraries(gmp_switch_${name} PRIVATE stamps)
  gmpbench_worker(${name} LIBRARIES worker_stamped gmp_switch_${name})
endforeach()
target_compile_definitions(gmp_switch_known PRIVATE STAMP_KNOWN_ANSWER)

# The switch with and without the moves of gobuf.lr, each in several layouts. Only hardware can time them.
set(lr_layouts 4)
if(GMPBENCH_ARCH STREQUAL "arm64" AND (GMPBENCH_TESTS OR NOT CMAKE_CROSSCOMPILING))
  foreach(layout RANGE 1 ${lr_layouts})
    foreach(name with-lr-${layout} without-lr-${layout})
      gmpbench_switch_variant(gmp_switch_${name} probes/instruments/layout_hooks.inc)
      target_compile_definitions(gmp_switch_${name} PRIVATE LAYOUT=${layout})
      gmpbench_worker(${name} LIBRARIES worker_plain gmp_switch_${name})
    endforeach()
    target_compile_definitions(gmp_switch_without-lr-${layout} PRIVATE GMP_WITHOUT_LR)
  endforeach()
endif()

add_library(probes STATIC
  borders.cpp checkup.cpp google_benchmark.cpp go_toolchain.cpp interrupt.cpp job.cpp launch.cpp lr_save.cpp names.cpp
  periods.cpp plan.cpp procedure.cpp process.cpp quiet.cpp sampling.cpp stamping.cpp stepped_worker.cpp
  stepping.cpp timed_job.cpp timing.cpp)
target_link_libraries(probes PUBLIC results machine timing stepping catalog fmt::fmt
  PRIVATE benchmark::benchmark INTERFACE $<TARGET_OBJECTS:gmp_switch>)
add_dependencies(probes gmp_switch)

string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
string(STRIP "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}}" flags)
if(GMPBENCH_SANITIZE)
  string(APPEND flags " -fsanitize=${GMPBENCH_SANITIZE}")
endif()
configure_file(build_facts.hpp.in build_facts.hpp)
target_include_directories(probes PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

include(counting.cmake)
add_subdirectory(trace)

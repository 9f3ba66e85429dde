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
endfunction()

# What every worker that hosts a scenario needs, except a variant of the switch.
add_library(worker_request STATIC request.cpp)
target_link_libraries(worker_request PUBLIC clock machine catalog)

add_library(worker_plain OBJECT plain.cpp sampled.cpp)
target_link_libraries(worker_plain PUBLIC worker_request sampler)
gmpbench_worker(plain LIBRARIES worker_plain gmp_switch)

add_library(worker_stamped OBJECT stamped.cpp)
target_link_libraries(worker_stamped PUBLIC worker_request stamps)
target_link_options(worker_stamped INTERFACE LINKER:--wrap=gmp_touch,--wrap=gmp_idle_wait)
foreach(name stamped known)
  gmpbench_switch_variant(gmp_switch_${name} probes/instruments/stamps/stamp_hooks.inc)
  target_link_libraries(gmp_switch_${name} PRIVATE stamps)
  gmpbench_worker(${name} LIBRARIES worker_stamped gmp_switch_${name})
endforeach()
target_compile_definitions(gmp_switch_known PRIVATE STAMP_KNOWN_ANSWER)

# The switch with and without the moves of gobuf.lr, each in several layouts. Only hardware can time them.
set(lr_layouts 4)
set(lr_layouts ${lr_layouts} PARENT_SCOPE)
if(GMPBENCH_ARCH STREQUAL "arm64" AND (GMPBENCH_TESTS OR NOT CMAKE_CROSSCOMPILING))
  foreach(layout RANGE 1 ${lr_layouts})
    foreach(name with-lr-${layout} without-lr-${layout})
      gmpbench_switch_variant(gmp_switch_${name} probes/workers/layout_hooks.inc)
      target_compile_definitions(gmp_switch_${name} PRIVATE LAYOUT=${layout})
      gmpbench_worker(${name} LIBRARIES worker_plain gmp_switch_${name})
    endforeach()
    target_compile_definitions(gmp_switch_without-lr-${layout} PRIVATE GMP_WITHOUT_LR)
  endforeach()
endif()

add_library(worker_counting STATIC counting.cpp)
target_link_libraries(worker_counting PUBLIC worker_request counters catalog)
gmpbench_worker(count SOURCES counting_totals.cpp LIBRARIES worker_counting gmp_switch)

gmpbench_switch_variant(counted_switch probes/workers/${GMPBENCH_ARCH}/counting_hooks.inc)
target_sources(counted_switch PRIVATE ${GMPBENCH_ARCH}/counting_control.S)
set_property(SOURCE counting_borders.cpp PROPERTY COMPILE_OPTIONS ${GMPBENCH_MID_SWITCH_OPTIONS})
gmpbench_worker(count-phases SOURCES counting_phases.cpp counting_borders.cpp
  LIBRARIES worker_counting counted_switch)

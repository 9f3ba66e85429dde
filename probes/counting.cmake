target_sources(probes PRIVATE counting.cpp)
target_link_libraries(probes PRIVATE counters)

add_library(worker_counting STATIC worker/counting.cpp)
target_link_libraries(worker_counting PUBLIC worker_request counters catalog)
gmpbench_worker(count SOURCES worker/counting_totals.cpp LIBRARIES worker_counting gmp_switch)

gmpbench_switch_variant(counted_switch probes/worker/${GMPBENCH_ARCH}/counting_hooks.inc)
target_sources(counted_switch PRIVATE worker/${GMPBENCH_ARCH}/counting_control.S)
set_property(SOURCE worker/counting_borders.cpp PROPERTY COMPILE_OPTIONS ${GMPBENCH_MID_SWITCH_OPTIONS})
gmpbench_worker(count-phases SOURCES worker/counting_phases.cpp worker/counting_borders.cpp
  LIBRARIES worker_counting counted_switch)

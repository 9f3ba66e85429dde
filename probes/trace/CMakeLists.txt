gmpbench_switch_variant(gmp_switch_traced probes/trace/${GMPBENCH_ARCH}/hooks.inc)
gmpbench_worker(trace SOURCES worker.cpp LIBRARIES worker_request gmp_core gmp_switch_traced)

target_sources(probes PRIVATE story.cpp trace.cpp)
target_link_libraries(probes PRIVATE gmp_core)

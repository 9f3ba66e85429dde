target_sources(probes PRIVATE counting.cpp)
target_link_libraries(probes PRIVATE counters)

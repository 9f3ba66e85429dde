include(machine.cmake)
include(counters.cmake)

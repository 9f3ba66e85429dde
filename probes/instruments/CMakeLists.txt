include(machine.cmake OPTIONAL)
include(counters.cmake OPTIONAL)

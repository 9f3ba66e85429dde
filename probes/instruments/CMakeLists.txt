find_package(LibElf REQUIRED)

include(machine.cmake)
include(counters.cmake)

add_library(timing STATIC clock.cpp sampler.cpp ${GMPBENCH_ARCH}/clock.cpp ${GMPBENCH_ARCH}/sampler.cpp)
target_link_libraries(timing PRIVATE Threads::Threads rt)

add_library(stamps STATIC stamps.cpp stamp_calls.S)
target_include_directories(stamps PUBLIC ${GMPBENCH_ARCH})

add_library(stepping STATIC
  symbols.cpp tracee.cpp stepper_qemu.cpp ${GMPBENCH_ARCH}/stepper.cpp amd64/decode.cpp arm64/decode.cpp)
target_link_libraries(stepping PRIVATE LibElf::LibElf fmt::fmt)

find_package(LibDw REQUIRED)
find_package(LibElf REQUIRED)
find_package(Pfm REQUIRED)
find_package(Zydis REQUIRED)

# gmpbench_instrument(NAME): a library of the folder NAME, with this architecture's part of it.
function(gmpbench_instrument name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp ${name}/*.S ${name}/${GMPBENCH_ARCH}/*.cpp
    ${name}/${GMPBENCH_ARCH}/*.S)
  add_library(${name} STATIC ${sources})
endfunction()

gmpbench_instrument(machine)
target_link_libraries(machine PRIVATE fmt::fmt-header-only Threads::Threads)

gmpbench_instrument(process)
target_link_libraries(process PRIVATE fmt::fmt)

gmpbench_instrument(clock)

gmpbench_instrument(sampler)
target_link_libraries(sampler PRIVATE Threads::Threads rt)

gmpbench_instrument(stamps)
target_include_directories(stamps PUBLIC stamps/${GMPBENCH_ARCH})

gmpbench_instrument(symbols)
target_link_libraries(symbols PRIVATE LibDw::LibDw LibElf::LibElf fmt::fmt)

gmpbench_instrument(stepper)
target_sources(stepper PRIVATE stepper/amd64/decode.cpp stepper/arm64/decode.cpp)  # either can be emulated
target_link_libraries(stepper PUBLIC symbols PRIVATE Zydis::Zydis fmt::fmt)

gmpbench_instrument(counters)
target_link_libraries(counters PRIVATE machine Pfm::Pfm fmt::fmt-header-only)

# For code that runs in the middle of a switch. On amd64, -mgeneral-regs-only makes Clang reject <atomic>.
set(no_vectors_amd64 -mno-sse -mno-mmx)
set(no_vectors_arm64 -mgeneral-regs-only)
set(GMPBENCH_MID_SWITCH_OPTIONS ${no_vectors_${GMPBENCH_ARCH}} -fno-stack-protector CACHE INTERNAL "")
set_property(SOURCE counters/counters_reader.cpp counters/${GMPBENCH_ARCH}/counters.cpp
  PROPERTY COMPILE_OPTIONS ${GMPBENCH_MID_SWITCH_OPTIONS})

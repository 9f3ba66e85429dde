find_package(Pfm REQUIRED)
add_library(counters STATIC counters.cpp counters_events.cpp counters_rules.cpp counters_reader.cpp
  ${GMPBENCH_ARCH}/counters.cpp)
target_link_libraries(counters PRIVATE machine Pfm::Pfm fmt::fmt-header-only)

# For code that runs in the middle of a switch. On amd64, -mgeneral-regs-only makes Clang reject <atomic>.
set(no_vectors_amd64 -mno-sse -mno-mmx)
set(no_vectors_arm64 -mgeneral-regs-only)
set(GMPBENCH_MID_SWITCH_OPTIONS ${no_vectors_${GMPBENCH_ARCH}} -fno-stack-protector CACHE INTERNAL "")
set_property(SOURCE counters_reader.cpp ${GMPBENCH_ARCH}/counters.cpp
  PROPERTY COMPILE_OPTIONS ${GMPBENCH_MID_SWITCH_OPTIONS})

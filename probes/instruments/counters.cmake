find_package(Pfm REQUIRED)
add_library(counters STATIC counters.cpp counters_events.cpp counters_rules.cpp counters_reader.cpp
  ${GMPBENCH_ARCH}/counters.cpp)
target_link_libraries(counters PRIVATE machine Pfm::Pfm fmt::fmt-header-only)
set_source_files_properties(counters_reader.cpp ${GMPBENCH_ARCH}/counters.cpp PROPERTIES
  COMPILE_OPTIONS "-mgeneral-regs-only;-fno-stack-protector")

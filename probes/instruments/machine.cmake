add_library(machine STATIC machine.cpp machine_files.cpp ${GMPBENCH_ARCH}/machine.cpp)
target_link_libraries(machine PRIVATE fmt::fmt-header-only)

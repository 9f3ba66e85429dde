file(GLOB sources CONFIGURE_DEPENDS *.cpp ${GMPBENCH_ARCH}/*.S)
add_library(gmp_scenarios STATIC ${sources})
target_link_libraries(gmp_scenarios PUBLIC gmp_core)
target_compile_options(gmp_scenarios PRIVATE -fno-optimize-sibling-calls)  # as in the runtime
set_source_files_properties(bare.cpp PROPERTIES COMPILE_OPTIONS "${bare_flags}")

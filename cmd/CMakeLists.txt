find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(gmpbench ${sources})
set_target_properties(gmpbench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_compile_definitions(gmpbench PRIVATE GMPBENCH_VERSION="${PROJECT_VERSION}")
target_link_libraries(gmpbench PRIVATE probes experiment profile results CLI11::CLI11 fmt::fmt)
add_dependencies(gmpbench workers)

file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
gmpbench_test(cmd_test SOURCES program.cpp ${sources} LIBRARIES results fmt::fmt)
add_dependencies(cmd_test gmpbench)

list(JOIN CMAKE_CROSSCOMPILING_EMULATOR " " emulator)
target_compile_definitions(cmd_test PRIVATE
  GMPBENCH_PROGRAM="$<TARGET_FILE:gmpbench>" GMPBENCH_EMULATOR="${emulator}" GMPBENCH_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

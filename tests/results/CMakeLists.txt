file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
find_package(nlohmann_json REQUIRED)
gmpbench_test(results_test SOURCES ${sources} LIBRARIES results fmt::fmt nlohmann_json::nlohmann_json)
target_compile_definitions(results_test PRIVATE FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")

# To fuzz the reader, the writers and the comparison, configure with Clang and
# -DGMPBENCH_SANITIZE=address,undefined,fuzzer-no-link, build this, and run:
#   reader_fuzzer -max_total_time=600 -max_len=8192 EMPTY_FOLDER tests/results/fixtures
if(GMPBENCH_SANITIZE MATCHES "fuzzer-no-link")
  add_executable(reader_fuzzer reader_fuzzer.cpp)
  target_link_libraries(reader_fuzzer PRIVATE results)
  target_link_options(reader_fuzzer PRIVATE -fsanitize=fuzzer)
endif()

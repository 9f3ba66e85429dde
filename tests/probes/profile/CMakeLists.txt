file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
gmpbench_test(profile_test SOURCES made_up_binary.cpp ${sources} LIBRARIES profile process)
set_property(SOURCE releases_test.cpp PROPERTY COMPILE_DEFINITIONS SUBJECT_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/subject")

# docs/profile-method.md says how to run it.
if(GMPBENCH_SANITIZE MATCHES "fuzzer-no-link")
  add_executable(binary_fuzzer binary_fuzzer.cpp made_up_binary.cpp)
  target_link_libraries(binary_fuzzer PRIVATE profile)
  target_link_options(binary_fuzzer PRIVATE -fsanitize=fuzzer)
endif()

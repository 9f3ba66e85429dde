find_package(benchmark REQUIRED)
find_package(nlohmann_json REQUIRED)

add_subdirectory(go)
add_subdirectory(workers)

file(GLOB sources CONFIGURE_DEPENDS subjects/*.cpp plan/*.cpp collect/*.cpp estimate/*.cpp)
add_library(probes STATIC ${sources} workers/wire.cpp)
target_link_libraries(probes PUBLIC results machine process clock sampler stepper catalog fmt::fmt
  PRIVATE go_runtime counters benchmark::benchmark nlohmann_json::nlohmann_json INTERFACE $<TARGET_OBJECTS:gmp_switch>)
add_dependencies(probes gmp_switch)

configure_file(collect/build_facts.hpp.in build_facts.hpp)
target_include_directories(probes PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

add_subdirectory(profile)
add_subdirectory(profile/experiment)
add_subdirectory(trace)

include(layers)
find_package(LibBpf REQUIRED)
find_package(Zydis REQUIRED)
find_program(GMPBENCH_BPF_COMPILER NAMES clang REQUIRED DOC "Clang, which compiles the kernel's side of the sampler")

# profile_layer(NAME FOLDER...): the library of the folder NAME, which sees probes/go and these folders.
function(profile_layer name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_library(profile_${name} STATIC ${sources})
  gmpbench_sees(profile_${name} probes/go probes/profile/${name} ${ARGN})
  target_link_libraries(profile_${name} PUBLIC go_runtime PRIVATE fmt::fmt)
endfunction()

profile_layer(binary)
target_link_libraries(profile_binary PRIVATE Zydis::Zydis)

profile_layer(observed results/model)
target_link_libraries(profile_observed PRIVATE nlohmann_json::nlohmann_json)

profile_layer(watch probes/profile/binary probes/profile/observed probes/instruments/process results/model)
target_link_libraries(profile_watch PUBLIC profile_binary PRIVATE LibBpf::LibBpf)

profile_layer(estimate probes/profile/observed results/model)
target_link_libraries(profile_estimate PUBLIC results)

set(object ${CMAKE_CURRENT_BINARY_DIR}/sampler.bpf.o)
add_custom_command(OUTPUT ${object}
  COMMAND ${GMPBENCH_BPF_COMPILER} -target bpf -O2 -g -Wall $<$<BOOL:${GMPBENCH_WERROR}>:-Werror>
    -DGMPBENCH_ARM64=$<STREQUAL:${GMPBENCH_ARCH},arm64> -ffile-prefix-map=${PROJECT_SOURCE_DIR}=.
    -I ${PROJECT_SOURCE_DIR} -idirafter ${LibBpf_INCLUDE_DIR} -c ${CMAKE_CURRENT_SOURCE_DIR}/watch/sampler.bpf.c -o ${object}
  DEPENDS watch/sampler.bpf.c watch/capture.h watch/capture_steps.h
  COMMAND_EXPAND_LISTS)
target_sources(profile_watch PRIVATE watch/sampler_object.S)
set_source_files_properties(watch/sampler_object.S PROPERTIES
  OBJECT_DEPENDS ${object} COMPILE_DEFINITIONS SAMPLER_OBJECT="${object}")

add_library(profile STATIC profile.cpp)
target_link_libraries(profile PUBLIC profile_watch profile_observed profile_estimate PRIVATE machine process fmt::fmt)

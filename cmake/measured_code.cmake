# Gives the code that is measured the same flags on every distribution. They follow the compiler's defaults and
# CXXFLAGS, and so overrule both. The rest of the program, which reads users' files, keeps its hardening.

set(GMPBENCH_MEASURED_FLAGS "" CACHE STRING "More flags for the code that is measured, which overrule the fixed ones")

# Go's code has none of these checks. Code that runs on a goroutine turns stack probes on again, for its guard page.
set(fixed_flags -fPIE -fno-lto -fno-stack-protector -U_FORTIFY_SOURCE -U_GLIBCXX_ASSERTIONS)
if(GMPBENCH_ARCH STREQUAL "amd64")
  list(APPEND fixed_flags -march=x86-64 -mtune=generic -fcf-protection=none)
else()
  list(APPEND fixed_flags -march=armv8-a -mtune=generic -mbranch-protection=none -mno-outline-atomics)
endif()
if(NOT (GMPBENCH_ARCH STREQUAL "arm64" AND CMAKE_CXX_COMPILER_ID STREQUAL "Clang"
    AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 18))
  list(APPEND fixed_flags -fno-stack-clash-protection)
endif()

# Skylake and its relatives cannot cache a jump that touches a 32-byte boundary. Go's compiler moves every
# jump, call and return off them with nops, and leaves hand-written assembly as it is.
set(padding_amd64_GNU -Wa,-malign-branch-boundary=32,-malign-branch=fused+jcc+jmp+call+ret+indirect,-malign-branch-prefix-size=0)
set(padding_amd64_Clang -malign-branch-boundary=32 -malign-branch=fused,jcc,jmp,call,ret,indirect)
set(jump_padding ${padding_${GMPBENCH_ARCH}_${CMAKE_CXX_COMPILER_ID}})

separate_arguments(chosen_flags UNIX_COMMAND "${GMPBENCH_MEASURED_FLAGS}")

# What each result records.
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
string(JOIN " " GMPBENCH_RECORDED_FLAGS ${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}} ${fixed_flags}
  ${jump_padding} ${chosen_flags})
if(GMPBENCH_SANITIZE)
  string(APPEND GMPBENCH_RECORDED_FLAGS " -fsanitize=${GMPBENCH_SANITIZE}")
endif()

# gmpbench_measured_target(TARGET [FLAG...])
function(gmpbench_measured_target target)
  get_target_property(type ${target} TYPE)
  if(NOT type MATCHES "^(UTILITY|INTERFACE_LIBRARY)$")
    # -g changes no code. It gives the cost by function its lines and inlined functions.
    set(flags -g ${fixed_flags} ${ARGN} ${chosen_flags})
    target_compile_options(${target} BEFORE PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${flags}>")
  endif()
endfunction()

# gmpbench_measured_folder(FOLDER [FLAG...]): every target in it and under it.
function(gmpbench_measured_folder folder)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  get_directory_property(inner_folders DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(target IN LISTS targets)
    gmpbench_measured_target(${target} ${ARGN})
  endforeach()
  foreach(inner IN LISTS inner_folders)
    gmpbench_measured_folder(${inner} ${ARGN})
  endforeach()
endfunction()

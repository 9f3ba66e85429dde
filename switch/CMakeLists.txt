# The header, and the flags that any code running on a goroutine needs. The switch is called from inline
# assembly, so the compiler must keep a frame and no data below the stack pointer even in what looks like a leaf.
add_library(gmp_switch_api INTERFACE)
set(arch_flags_amd64 -mno-red-zone)
set(arch_flags_arm64 -ffixed-x18)  # a goroutine preempted by a signal resumes through x18
set(flags -fno-omit-frame-pointer -mno-omit-leaf-frame-pointer -fstack-clash-protection ${arch_flags_${GMPBENCH_ARCH}})
if(GMPBENCH_ARCH STREQUAL "arm64" AND CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  list(REMOVE_ITEM flags -fstack-clash-protection)  # not implemented there before Clang 18
endif()
target_compile_options(gmp_switch_api INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:${flags}>")
set(g_register_amd64 r14)
set(g_register_arm64 x28)
target_compile_options(gmp_switch_api INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:SHELL:-include \"${CMAKE_CURRENT_SOURCE_DIR}/g_register.hpp\">")
target_compile_definitions(gmp_switch_api INTERFACE
  GMP_SWITCH_ARCH="switch/${GMPBENCH_ARCH}/arch.hpp" GMP_G_REGISTER="${g_register_${GMPBENCH_ARCH}}")

# Assembles the switch into the object library NAME, with the hooks that the file HOOKS defines.
# A program links exactly one variant, and links it directly.
function(gmpbench_switch_variant name hooks)
  set(folder ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${GMPBENCH_ARCH})
  add_library(${name} OBJECT ${folder}/switch.S ${folder}/stack.S ${folder}/preempt.S ${folder}/clock.S)
  target_compile_definitions(${name} PRIVATE GMP_SWITCH_HOOKS="${hooks}")
endfunction()

gmpbench_switch_variant(gmp_switch switch/no_hooks.inc)

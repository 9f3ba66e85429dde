# Toolchain file: builds for the architecture that this machine is not, and runs the result under qemu-user.
# GMPBENCH_SYSROOT names a folder with that architecture's libraries, as scripts/sysroot makes it.
set(CMAKE_SYSTEM_NAME Linux)
if(CMAKE_HOST_SYSTEM_PROCESSOR STREQUAL "aarch64")
  set(CMAKE_SYSTEM_PROCESSOR x86_64)
else()
  set(CMAKE_SYSTEM_PROCESSOR aarch64)
endif()
set(triplet ${CMAKE_SYSTEM_PROCESSOR}-linux-gnu)
set(CMAKE_CXX_COMPILER ${triplet}-g++)
set(CMAKE_ASM_COMPILER ${triplet}-gcc)

list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES GMPBENCH_SYSROOT)
set(CMAKE_FIND_ROOT_PATH ${GMPBENCH_SYSROOT})
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
foreach(kind LIBRARY INCLUDE PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()

set(libraries ${GMPBENCH_SYSROOT}/usr/lib/${triplet}:${GMPBENCH_SYSROOT}/lib/${triplet})
set(CMAKE_EXE_LINKER_FLAGS_INIT -Wl,-rpath-link,${libraries})
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-${CMAKE_SYSTEM_PROCESSOR} -L /usr/${triplet} -E LD_LIBRARY_PATH=${libraries})

# The runtime. A program adds one variant of the switch, such as gmp_switch.
add_library(gmp_core STATIC
  chan.cpp chan_memory.cpp fatal.cpp file.cpp find_runnable.cpp functions.cpp goroutine.cpp idle_wait.cpp
  lock.cpp mutex.cpp netpoll.cpp os.cpp preempt.cpp run.cpp run_queue.cpp schedule.cpp select.cpp sema.cpp
  signals.cpp stack.cpp status.cpp sudog.cpp syscall.cpp sysmon.cpp threads.cpp timers.cpp)
target_link_libraries(gmp_core PUBLIC gmp_switch_api Threads::Threads)

# Go makes no tail calls, and the frames that it leaves are part of what a switch costs.
target_compile_options(gmp_core PRIVATE -fno-optimize-sibling-calls)
# Binding a symbol on first use takes more stack than a goroutine may have.
target_link_options(gmp_core INTERFACE LINKER:-z,now)

# A sanitizer's own record of the call stack belongs to a thread, and cannot follow a goroutine.
if(GMPBENCH_SANITIZE MATCHES "thread")
  set(for_GNU "SHELL:--param tsan-instrument-func-entry-exit=0")
  set(for_Clang "SHELL:-mllvm -tsan-instrument-func-entry-exit=0")
elseif(GMPBENCH_SANITIZE MATCHES "address")
  set(for_GNU "SHELL:--param asan-use-after-return=0")
  set(for_Clang -fsanitize-address-use-after-return=never)
endif()
target_compile_options(gmp_core PUBLIC "$<$<COMPILE_LANGUAGE:CXX>:${for_${CMAKE_CXX_COMPILER_ID}}>")

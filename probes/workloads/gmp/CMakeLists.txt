add_library(gmp_scenarios STATIC
  bare.cpp buffered.cpp fan_out.cpp host.cpp preempt.cpp rings.cpp scenarios.cpp sleep.cpp stack_growth.cpp
  starvation.cpp syscalls.cpp touch.cpp yield.cpp)
target_link_libraries(gmp_scenarios PUBLIC gmp_core)
target_compile_options(gmp_scenarios PRIVATE -fno-optimize-sibling-calls)  # as in the runtime
# This one's callback stands for no function of Go's, so it may jump to gogo.
set_source_files_properties(bare.cpp PROPERTIES COMPILE_OPTIONS "-foptimize-sibling-calls;-momit-leaf-frame-pointer")

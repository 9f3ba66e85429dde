include(layers)
add_library(go_runtime STATIC functions.cpp names.cpp releases.cpp)
gmpbench_sees(go_runtime probes/go)

add_library(experiment STATIC experiment.cpp go_benchmarks.cpp work.cpp)
target_link_libraries(experiment PUBLIC results PRIVATE process fmt::fmt)

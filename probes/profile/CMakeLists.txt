file(GLOB sources CONFIGURE_DEPENDS *.cpp binary/*.cpp watch/*.cpp estimate/*.cpp ${GMPBENCH_ARCH}/*.cpp)
add_library(profile STATIC ${sources})
target_link_libraries(profile PUBLIC results PRIVATE process fmt::fmt)

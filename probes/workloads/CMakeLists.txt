# Linked statically, so that its switch is called as directly as the built-in one.
set(Boost_USE_STATIC_LIBS ON)
find_package(Boost QUIET CONFIG COMPONENTS context)

# Every runtime's `bare` is built alike. Its callback stands for no function of Go's, so it may end in a jump.
set(bare_flags -foptimize-sibling-calls -momit-leaf-frame-pointer)
set_source_files_properties(boost/bare.cpp ucontext/bare.cpp PROPERTIES COMPILE_OPTIONS "${bare_flags}")

add_subdirectory(gmp)

file(GLOB_RECURSE go_files CONFIGURE_DEPENDS go/program/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${go_files})
foreach(path IN LISTS go_files)
  file(RELATIVE_PATH name ${CMAKE_CURRENT_SOURCE_DIR}/go/program ${path})
  file(READ ${path} text)
  string(APPEND embedded "{\"${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()
configure_file(go/sources.cpp.in go_sources.cpp @ONLY)

file(GLOB sources CONFIGURE_DEPENDS *.cpp go/*.cpp threads/*.cpp ucontext/*.cpp)
add_library(catalog STATIC ${sources} ${CMAKE_CURRENT_BINARY_DIR}/go_sources.cpp)
target_link_libraries(catalog PUBLIC gmp_scenarios PRIVATE machine)
if(TARGET Boost::context)
  target_sources(catalog PRIVATE boost/bare.cpp)
  target_link_libraries(catalog PRIVATE Boost::context)
else()
  message(STATUS "Without the static library of Boost.Context, there is no boost runtime.")
  target_sources(catalog PRIVATE boost/absent.cpp)
endif()

# Linked statically, so that its switch is called as directly as the built-in one.
set(Boost_USE_STATIC_LIBS ON)
find_package(Boost QUIET CONFIG COMPONENTS context)

add_subdirectory(gmp)

file(GLOB go_files CONFIGURE_DEPENDS go/program/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${go_files})
foreach(path IN LISTS go_files)
  cmake_path(GET path FILENAME name)
  file(READ ${path} text)
  string(APPEND embedded "{\"${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()
configure_file(go/sources.cpp.in go_sources.cpp @ONLY)

add_library(catalog STATIC
  catalog.cpp go/scenarios.cpp threads/pingpong.cpp ucontext/bare.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/go_sources.cpp)
target_link_libraries(catalog PUBLIC gmp_scenarios PRIVATE machine)
if(TARGET Boost::context)
  target_sources(catalog PRIVATE boost/bare.cpp)
  target_link_libraries(catalog PRIVATE Boost::context)
else()
  message(STATUS "Without the static library of Boost.Context, there is no boost runtime.")
  target_sources(catalog PRIVATE boost/absent.cpp)
endif()

if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/gmp/CMakeLists.txt)
  add_subdirectory(gmp)
endif()

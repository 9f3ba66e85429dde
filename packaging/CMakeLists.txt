# gmpbench looks for its workers in ../libexec, so these folders are not a choice.
install(TARGETS gmpbench RUNTIME DESTINATION bin)
# Installed as plain files, so that --strip leaves the symbols that the instruments look up.
set(everyone_may_run OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
install(DIRECTORY ${GMPBENCH_LIBEXEC_DIR} DESTINATION libexec
  FILE_PERMISSIONS ${everyone_may_run} DIRECTORY_PERMISSIONS ${everyone_may_run})

configure_file(gmpbench.1.in gmpbench.1 @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/gmpbench.1 DESTINATION share/man/man1)
install(FILES completion.bash DESTINATION share/bash-completion/completions RENAME gmpbench)
install(FILES ${PROJECT_SOURCE_DIR}/README.md DESTINATION share/doc/gmpbench)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION share/doc/gmpbench)
install(FILES github-workflow.yml github-profile-gate.yml DESTINATION share/doc/gmpbench/packaging)

# The target `archive`: profile, report and compare for a machine that has nothing installed. A sanitizer cannot be
# linked statically.
if(NOT GMPBENCH_SANITIZE)
  add_executable(launcher EXCLUDE_FROM_ALL launcher.cpp)
  target_link_options(launcher PRIVATE -static -Wl,--gc-sections)
  if(CMAKE_CROSSCOMPILING)
    list(JOIN CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES : folders)
    string(APPEND folders :${libraries}) # of the toolchain file
  else()
    set(folders "")
  endif()
  set(archive ${PROJECT_BINARY_DIR}/gmpbench-linux-${GMPBENCH_ARCH}.tar.gz)
  # CMake warns of each library that it finds in those folders, so its output is shown only if it fails.
  add_custom_command(OUTPUT ${archive} DEPENDS gmpbench launcher archive.cmake VERBATIM
    COMMAND sh -c [["$@" 2>archive.log || ! cat archive.log]] sh
      ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:gmpbench> -DLAUNCHER=$<TARGET_FILE:launcher> -DARCHIVE=${archive}
      -DFOLDERS=${folders} -DCMAKE_OBJDUMP=${CMAKE_OBJDUMP} -DCMAKE_STRIP=${CMAKE_STRIP}
      -P ${CMAKE_CURRENT_SOURCE_DIR}/archive.cmake)
  if(GMPBENCH_TESTS)
    set(for_tests ALL)
  endif()
  add_custom_target(archive ${for_tests} DEPENDS ${archive})
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The gmpbench project")
set(CPACK_PACKAGE_DESCRIPTION "gmpbench has its own Go-style runtime, and measures the three phases of a goroutine
switch separately: goroutine to g0, scheduling, and g0 to goroutine.")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS golang-go)
if(GMPBENCH_SYSROOT)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS qemu-user)
endif()
include(CPack)

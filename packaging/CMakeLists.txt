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
install(FILES github-workflow.yml DESTINATION share/doc/gmpbench/packaging)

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

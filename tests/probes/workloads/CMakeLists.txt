add_subdirectory(gmp)

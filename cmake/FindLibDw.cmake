# Defines LibDw::LibDw.
find_path(LibDw_INCLUDE_DIR elfutils/libdw.h)
find_library(LibDw_LIBRARY dw)
include(ImportLibrary)
import_library(LibDw libdw-dev)

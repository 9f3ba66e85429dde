# Defines Pfm::Pfm. libpfm4 ships neither a CMake package nor a pkg-config file.
find_path(Pfm_INCLUDE_DIR perfmon/pfmlib.h)
if(CMAKE_CROSSCOMPILING)
  find_library(Pfm_LIBRARY libpfm.a)  # cross-built workers are static
endif()
find_library(Pfm_LIBRARY pfm)
include(ImportLibrary)
import_library(Pfm libpfm4-dev)

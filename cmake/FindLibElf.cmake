# Defines LibElf::LibElf.
find_path(LibElf_INCLUDE_DIR gelf.h)
find_library(LibElf_LIBRARY elf)
include(ImportLibrary)
import_library(LibElf libelf-dev)

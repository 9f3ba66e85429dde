# Defines Zydis::Zydis.
find_path(Zydis_INCLUDE_DIR Zydis/Disassembler.h)  # new in version 4
find_library(Zydis_LIBRARY Zydis)
include(ImportLibrary)
import_library(Zydis libzydis-dev)

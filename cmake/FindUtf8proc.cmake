# Defines Utf8proc::Utf8proc. Debian's utf8proc ships no CMake package.
find_path(Utf8proc_INCLUDE_DIR utf8proc.h)
find_library(Utf8proc_LIBRARY utf8proc)
include(ImportLibrary)
import_library(Utf8proc libutf8proc-dev)

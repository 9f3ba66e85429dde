# Defines LibBpf::LibBpf.
find_path(LibBpf_INCLUDE_DIR bpf/libbpf.h)
find_library(LibBpf_LIBRARY bpf)
include(ImportLibrary)
import_library(LibBpf libbpf-dev)

include_guard(GLOBAL)
include(FindPackageHandleStandardArgs)

# Ends a find module: turns NAME_LIBRARY and NAME_INCLUDE_DIR into the target NAME::NAME.
macro(import_library name debian_package)
  find_package_handle_standard_args(${name} REQUIRED_VARS ${name}_LIBRARY ${name}_INCLUDE_DIR
    REASON_FAILURE_MESSAGE "On Debian and Ubuntu, install ${debian_package}.")
  if(${name}_FOUND AND NOT TARGET ${name}::${name})
    add_library(${name}::${name} UNKNOWN IMPORTED GLOBAL)
    set_target_properties(${name}::${name} PROPERTIES
      IMPORTED_LOCATION ${${name}_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${${name}_INCLUDE_DIR})
  endif()
endmacro()

# Packs PROGRAM, its shared libraries and LAUNCHER into the file ARCHIVE. FOLDERS hold libraries that the machine's
# own loader does not know, as those of another architecture.
cmake_minimum_required(VERSION 3.22)
set(stage ${CMAKE_CURRENT_BINARY_DIR}/archive)
file(REMOVE_RECURSE ${stage})
file(MAKE_DIRECTORY ${stage}/gmpbench/lib)

function(add_file from name)
  file(COPY_FILE ${from} ${stage}/gmpbench/${name})
endfunction()

add_file(${LAUNCHER} gmpbench)
add_file(${PROGRAM} lib/program)
execute_process(COMMAND ${CMAKE_STRIP} gmpbench lib/program WORKING_DIRECTORY ${stage}/gmpbench
  COMMAND_ERROR_IS_FATAL ANY)

string(REPLACE ":" ";" folders "${FOLDERS}")
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${PROGRAM} DIRECTORIES ${folders} RESOLVED_DEPENDENCIES_VAR libraries
  CONFLICTING_DEPENDENCIES_PREFIX twice)
foreach(name IN LISTS twice_FILENAMES)
  list(GET twice_${name} 0 library)
  list(APPEND libraries ${library})
endforeach()
set(names "")
foreach(library IN LISTS libraries)
  cmake_path(GET library FILENAME name)
  string(APPEND names "${name}\n")
  string(REGEX REPLACE "^ld-linux.*" gmpbench name ${name})
  add_file(${library} lib/${name})
endforeach()
file(WRITE ${stage}/gmpbench/LIBRARIES
  "lib/ holds unchanged copies of these libraries, each under its own licence. lib/gmpbench is the loader.\n\n${names}")

execute_process(COMMAND tar --create --gzip --file ${ARCHIVE} --owner 0 --group 0 --mode u=rwx,go=rx gmpbench
  WORKING_DIRECTORY ${stage} COMMAND_ERROR_IS_FATAL ANY)

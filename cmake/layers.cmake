include_guard(GLOBAL)

# gmpbench_sees(TARGET FOLDER...): the target's sources can include the headers of these folders, and no others of
# the project. Its only include folder holds a link to each.
function(gmpbench_sees target)
  set(view ${CMAKE_CURRENT_BINARY_DIR}/sees/${target})
  foreach(folder IN LISTS ARGN)
    get_filename_component(parent ${view}/${folder} DIRECTORY)
    file(MAKE_DIRECTORY ${parent})
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${view}/${folder} SYMBOLIC)
  endforeach()
  set_property(TARGET ${target} PROPERTY INCLUDE_DIRECTORIES ${view})
endfunction()

find_package(Boost REQUIRED CONFIG)
find_package(nlohmann_json REQUIRED)

add_library(results STATIC
  document.cpp document_markdown.cpp document_terminal.cpp
  fields.cpp measurement.cpp reader.cpp reader_rows.cpp statistics.cpp text.cpp
  view_cells.cpp view_notes.cpp view_phases.cpp view_summary.cpp
  write_csv.cpp write_json.cpp write_table.cpp)
target_link_libraries(results PRIVATE fmt::fmt Boost::headers nlohmann_json::nlohmann_json)

find_package(Boost REQUIRED CONFIG)
find_package(nlohmann_json REQUIRED)
find_file(GMPBENCH_CHART_JS NAMES chart.min.js chart.umd.js PATHS /usr/share/javascript/chart.js
  NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH DOC "Chart.js 3 or 4, as in Debian's libjs-chart.js" REQUIRED)

macro(embed variable file)
  file(READ ${file} ${variable})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
endmacro()
embed(chart_library ${GMPBENCH_CHART_JS})
embed(script ${CMAKE_CURRENT_SOURCE_DIR}/views/page/charts.js)
embed(style ${CMAKE_CURRENT_SOURCE_DIR}/views/page/style.css)
configure_file(views/page/assets.cpp.in assets.cpp @ONLY)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(results STATIC ${sources} ${CMAKE_CURRENT_BINARY_DIR}/assets.cpp)
target_link_libraries(results PRIVATE fmt::fmt Boost::headers nlohmann_json::nlohmann_json)

find_package(Protozero REQUIRED)
find_package(ZLIB REQUIRED)
target_link_libraries(results PUBLIC Protozero::Protozero ZLIB::ZLIB)

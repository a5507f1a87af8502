carom_layer(report)
carom_optimise_lightly(carom_report)
target_link_libraries(carom_report PRIVATE
  carom_base carom_io carom_setup carom_simulation fmt::fmt nlohmann_json::nlohmann_json)

# Sets a variable to the text of these files of viewer/page, one after another.
function(carom_read_page variable)
  set(all "")
  foreach(name IN LISTS ARGN)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS viewer/page/${name})
    file(READ viewer/page/${name} text)
    string(APPEND all "${text}")
  endforeach()
  set(${variable} "${all}" PARENT_SCOPE)
endfunction()

carom_read_page(markup viewer.html)
carom_read_page(style viewer.css)
carom_read_page(script vectors.js film.js colours.js camera.js raster.js surfaces.js scene.js gestures.js viewer.js)
set(script "\"use strict\";\n${script}")
string(SHA256 script_sha256 "${script}")
configure_file(viewer/viewer_sources.hpp.in viewer_sources.hpp @ONLY)
target_include_directories(carom_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

if(NOT TARGET carom)
  return()
endif()

set(cases InstalledProgram FindPackage FetchContent)
find_program(CAROM_DPKG dpkg-shlibdeps)
if(CAROM_DPKG)
  list(APPEND cases DebianPackage)
endif()
foreach(case IN LISTS cases)
  add_test(NAME Install.${case} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check ${case} ${PROJECT_BINARY_DIR})
  # Installing writes a manifest into the build folder.
  set_tests_properties(Install.${case} PROPERTIES RESOURCE_LOCK build_folder)
endforeach()

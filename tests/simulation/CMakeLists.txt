carom_tests(simulation carom_simulation)

add_executable(stage_cost EXCLUDE_FROM_ALL programs/stage_cost.cpp)
target_link_libraries(stage_cost PRIVATE carom_engine)

# The example in the manual, which is the page's first block of C++.
set(manual ${PROJECT_SOURCE_DIR}/docs/library.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${manual})
file(READ ${manual} page)
string(REGEX MATCH "```cpp\n([^`]*)```" block "${page}")
file(CONFIGURE OUTPUT library_example.cpp CONTENT "${CMAKE_MATCH_1}" @ONLY)
add_executable(library_example ${CMAKE_CURRENT_BINARY_DIR}/library_example.cpp)
# It must print the page's first block of text.
string(REGEX MATCH "```text\n([^`]*)```" block "${page}")
add_test(NAME Manual.TheLibrarysExampleRuns COMMAND library_example)
set_tests_properties(Manual.TheLibrarysExampleRuns PROPERTIES PASS_REGULAR_EXPRESSION "^${CMAKE_MATCH_1}$")

foreach(program stage_cost library_example)
  carom_compile_settings(${program})
  target_link_libraries(${program} PRIVATE carom::carom)
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endforeach()

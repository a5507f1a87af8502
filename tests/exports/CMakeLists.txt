add_test(NAME Exports.OpenInOvitoAndAse
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check ${CMAKE_CURRENT_BINARY_DIR}/venv $<TARGET_FILE:carom>)
# It goes first, so that its download overlaps the tests that use the processors.
set_tests_properties(Exports.OpenInOvitoAndAse PROPERTIES COST 1000 SKIP_RETURN_CODE 77)

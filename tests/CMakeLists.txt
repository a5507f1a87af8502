include(GoogleTest)

add_library(test_support STATIC support/folder.cpp support/program.cpp)
carom_compile_settings(test_support)
target_include_directories(test_support PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(test_support PRIVATE
  CAROM_BUILT_PROGRAM="${PROJECT_BINARY_DIR}/carom" CAROM_BUILT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# Adds the executable NAME_tests, made of this folder's sources and linked to the given libraries.
function(carom_tests name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_tests ${sources})
  carom_compile_settings(${name}_tests)
  carom_batch_sources(${name}_tests)
  target_include_directories(${name}_tests PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name}_tests PRIVATE ${ARGN} test_support GTest::gmock GTest::gtest_main)
  # The tests' own code is not what takes time to run, but it is what takes time to compile.
  target_compile_options(${name}_tests PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O1>)
  set_target_properties(${name}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  gtest_discover_tests(${name}_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  get_filename_component(folder ${suite} DIRECTORY)
  add_subdirectory(${folder})
endforeach()

cmake_minimum_required(VERSION 3.22)
project(carom VERSION 1.0.0 DESCRIPTION "Exact parallel event-driven hard-sphere dynamics" LANGUAGES C CXX)

option(CAROM_CUDA "Build the CUDA back end if the toolkit is found" ON)
option(CAROM_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(CAROM_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)

# One target a layer, lowest first.
foreach(layer IN ITEMS engine measure formats setup io simulation report sweep cli)
  if(EXISTS ${PROJECT_SOURCE_DIR}/src/${layer}/CMakeLists.txt)
    add_subdirectory(src/${layer})
  endif()
endforeach()

if(CAROM_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

cmake_minimum_required(VERSION 3.22)
project(carom VERSION 1.1.0 DESCRIPTION "Exact parallel event-driven hard-sphere dynamics" LANGUAGES C CXX)

option(CAROM_CUDA "Build the CUDA back end if the toolkit is found" ON)
option(CAROM_MPI "Build MPI support for sweeps if MPI is found" ON)
option(CAROM_PROGRAM "Build and install the program, and not only the library" ${PROJECT_IS_TOP_LEVEL})
option(CAROM_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(CAROM_UNITY "Compile sources in batches: faster from scratch, slower after an edit" ON)
option(CAROM_WERROR "Treat warnings as errors" OFF)
option(CAROM_PYTHON_PACKAGE "Build the Python package, as pip does" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(GNUInstallDirs)
include(cmake/Toolchain.cmake)
if(CAROM_PYTHON_PACKAGE)
  # The module and the program link the same objects. Without interposition they inline as a program's do.
  set(CMAKE_POSITION_INDEPENDENT_CODE ON)
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-fno-semantic-interposition>)
endif()
include(cmake/Dependencies.cmake)

# One target a layer, lowest first.
set(layers base engine measure formats setup actions io simulation)
if(CAROM_PROGRAM)
  list(APPEND layers bench report sweep cli)
endif()
foreach(layer IN LISTS layers)
  add_subdirectory(src/${layer})
endforeach()

include(cmake/Library.cmake)
if(CAROM_PROGRAM)
  include(cmake/Install.cmake)
endif()

if(CAROM_PYTHON_PACKAGE)
  add_subdirectory(python)
endif()

if(CAROM_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

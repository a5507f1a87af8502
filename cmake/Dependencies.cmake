# Looks for everything before it fails, so that one message names all that is missing.
include(CheckCXXSourceCompiles)
include(${CMAKE_CURRENT_LIST_DIR}/Fallbacks.cmake)

set(missing "")
macro(carom_lacks what debian conda)
  string(APPEND missing "  ${what} (Debian: ${debian}; conda-forge: ${conda})\n")
endmacro()

# Further arguments go to find_package.
macro(carom_needs package debian conda)
  find_package(${package} ${ARGN} QUIET)
  if(NOT ${package}_FOUND)
    carom_lacks(${package} ${debian} ${conda})
  endif()
endmacro()

# For a library that not every distribution gives a CMake package. Its target is carom_NAME.
macro(carom_needs_library name debian conda)
  find_path(CAROM_${name}_HEADERS ${name}.h)
  find_library(CAROM_${name}_LIBRARY ${name})
  if(CAROM_${name}_HEADERS AND CAROM_${name}_LIBRARY)
    add_library(carom_${name} INTERFACE)
    target_link_libraries(carom_${name} INTERFACE ${CAROM_${name}_LIBRARY})
    carom_stand_in(carom_${name} carom::${name} INTERFACE ${CAROM_${name}_HEADERS})
  else()
    carom_lacks(${name} ${debian} ${conda})
  endif()
endmacro()

# Only a success is remembered, since the library can be updated under the same compiler.
if(NOT CAROM_HAS_CXX20)
  unset(CAROM_HAS_CXX20 CACHE)
endif()
check_cxx_source_compiles("
  #include <charconv>
  #include <span>
  int main() { char text[32]; std::to_chars(text, text + std::span(text).size(), 0.5); }" CAROM_HAS_CXX20)
if(NOT CAROM_HAS_CXX20)
  carom_lacks("A compiler with the C++20 library of GCC 11 or later" g++ cxx-compiler)
endif()

find_package(Threads REQUIRED)
carom_needs(OpenMP g++ cxx-compiler COMPONENTS CXX)
carom_needs(HDF5 libhdf5-dev hdf5 COMPONENTS C)
carom_needs(BZip2 libbz2-dev bzip2)
carom_needs(LibLZMA liblzma-dev xz)
carom_needs(ZLIB zlib1g-dev zlib)
carom_needs(fmt libfmt-dev fmt)
carom_needs(nlohmann_json nlohmann-json3-dev nlohmann_json)
carom_needs(pugixml libpugixml-dev pugixml)
carom_needs_library(utf8proc libutf8proc-dev libutf8proc)
carom_needs_library(zstd libzstd-dev zstd)
# What unpacks a text file and compares the names in it.
set(CAROM_TEXT_LIBRARIES BZip2::BZip2 LibLZMA::LibLZMA ZLIB::ZLIB carom_utf8proc carom_zstd)
if(CAROM_PROGRAM)
  carom_needs(CLI11 libcli11-dev cli11)
  carom_needs(spdlog libspdlog-dev spdlog)
endif()
if(CAROM_TESTS)
  carom_needs(GTest libgtest-dev gtest)
  if(NOT TARGET GTest::gmock)
    carom_lacks(GoogleMock libgmock-dev gmock)
  endif()
endif()

find_package(hwy 1.0 CONFIG QUIET)
if(NOT TARGET hwy::hwy)
  carom_provide_highway()
endif()
if(NOT TARGET hwy::hwy)
  carom_lacks("Highway 1.0 or later" libhwy-dev libhwy)
endif()

find_package(tomlplusplus 3 CONFIG QUIET)
if(NOT TARGET tomlplusplus::tomlplusplus)
  carom_provide_toml()
endif()
if(NOT TARGET tomlplusplus::tomlplusplus)
  carom_lacks("toml++ 3" libtomlplusplus-dev tomlplusplus)
endif()

# scripts/build reads this, to tell a missing library from any other failure.
set(CAROM_LACKS_LIBRARIES OFF CACHE INTERNAL "")
if(missing)
  set(CAROM_LACKS_LIBRARIES ON CACHE INTERNAL "")
  message(FATAL_ERROR "Carom needs these, and CMake did not find them:\n${missing}"
    "If they are installed, add their prefixes to CMAKE_PREFIX_PATH.")
endif()

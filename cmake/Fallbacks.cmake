# Highway and toml++ where CMake finds no package for them, as on Ubuntu 22.04.

set(CAROM_DOWNLOAD_FROM https://github.com CACHE STRING
  "Where to get Highway and toml++ if they are not installed; empty forbids it")

# Unpacks a project's release into the build folder's downloads/FOLDER. A failure is only reported, so that the
# caller can name all that is missing.
function(carom_download project tag folder sha256)
  set(downloads ${PROJECT_BINARY_DIR}/downloads)
  if(EXISTS ${downloads}/${folder} OR NOT CAROM_DOWNLOAD_FROM)
    return()
  endif()
  set(url ${CAROM_DOWNLOAD_FROM}/${project}/archive/refs/tags/${tag}.tar.gz)
  set(archive ${downloads}/${folder}.tar.gz)
  message(STATUS "Downloading ${url}")
  file(DOWNLOAD ${url} ${archive} STATUS status TIMEOUT 120 INACTIVITY_TIMEOUT 20)
  list(GET status 0 code)
  if(NOT code EQUAL 0)
    list(GET status 1 reason)
    message(WARNING "Cannot download ${url}: ${reason}")
    return()
  endif()
  file(SHA256 ${archive} found)
  if(NOT found STREQUAL sha256)
    message(WARNING "Not using ${url}: its SHA-256 is ${found}, and should be ${sha256}")
    return()
  endif()
  file(ARCHIVE_EXTRACT INPUT ${archive} DESTINATION ${downloads})
endfunction()

# Lets a target of ours go by a package's name. It is installed with the layers that link to it.
function(carom_stand_in target name scope headers)
  target_include_directories(${target} SYSTEM ${scope} $<BUILD_INTERFACE:${headers}>)
  add_library(${name} ALIAS ${target})
  set_property(GLOBAL APPEND PROPERTY CAROM_LAYERS ${target})
endfunction()

function(carom_provide_highway)
  find_path(CAROM_HWY_HEADERS hwy/highway.h)
  find_library(CAROM_HWY_LIBRARY hwy)
  if(CAROM_HWY_HEADERS AND CAROM_HWY_LIBRARY)
    # Releases differ in which of these holds the version.
    file(STRINGS ${CAROM_HWY_HEADERS}/hwy/highway.h in_highway REGEX "^#define HWY_MAJOR [1-9]")
    file(STRINGS ${CAROM_HWY_HEADERS}/hwy/base.h in_base REGEX "^#define HWY_MAJOR [1-9]")
    if(in_highway OR in_base)
      add_library(carom_hwy INTERFACE)
      target_link_libraries(carom_hwy INTERFACE ${CAROM_HWY_LIBRARY})
      carom_stand_in(carom_hwy hwy::hwy INTERFACE ${CAROM_HWY_HEADERS})
      return()
    endif()
  endif()

  carom_download(google/highway 1.2.0 highway-1.2.0 7e0be78b8318e8bdbf6fa545d2ecb4c90f947df03f7aadc42c1967f019e63343)
  set(root ${PROJECT_BINARY_DIR}/downloads/highway-1.2.0)
  if(EXISTS ${root})
    # Carom needs only the choice of an instruction set at run time.
    add_library(carom_hwy STATIC ${root}/hwy/abort.cc ${root}/hwy/per_target.cc ${root}/hwy/targets.cc)
    carom_stand_in(carom_hwy hwy::hwy PUBLIC ${root})
  endif()
endfunction()

function(carom_provide_toml)
  carom_download(marzer/tomlplusplus v3.4.0 tomlplusplus-3.4.0
    8517f65938a4faae9ccf8ebb36631a38c1cadfb5efa85d9a72e15b9e97d25155)
  set(root ${PROJECT_BINARY_DIR}/downloads/tomlplusplus-3.4.0)
  if(EXISTS ${root})
    add_library(carom_toml INTERFACE)
    carom_stand_in(carom_toml tomlplusplus::tomlplusplus INTERFACE ${root}/include)
  endif()
endfunction()

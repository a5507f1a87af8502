set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

set(CAROM_HAS_CUDA OFF)
if(CAROM_CUDA)
  include(CheckLanguage)
  check_language(CUDA)
  if(CMAKE_CUDA_COMPILER)
    if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
      include(${CMAKE_CURRENT_LIST_DIR}/GpuArchitectures.cmake)
      carom_gpu_architectures(CMAKE_CUDA_ARCHITECTURES ${CMAKE_CUDA_COMPILER})
    endif()
    enable_language(CUDA)
  endif()
  if(CMAKE_CUDA_COMPILER AND CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12)
    message(WARNING "CUDA ${CMAKE_CUDA_COMPILER_VERSION} has no C++20, so this build is for CPUs only")
  elseif(CMAKE_CUDA_COMPILER)
    set(CMAKE_CUDA_STANDARD 20)
    # CMake learnt nvcc's flag for C++20 only in 3.25.2.
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
    set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
    set(CAROM_HAS_CUDA ON)
    message(STATUS "Carom's GPU architectures: ${CMAKE_CUDA_ARCHITECTURES}")
  endif()
endif()
message(STATUS "Carom's CUDA back end: ${CAROM_HAS_CUDA}")

cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
if(cores LESS_EQUAL 4)
  set(CAROM_HAS_FEW_CORES ON)
endif()

# Adds the static library carom_NAME, made of the given sources or else of this folder's.
function(carom_layer name)
  set(sources ${ARGN})
  if(NOT sources)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  endif()
  add_library(carom_${name} STATIC ${sources})
  carom_compile_settings(carom_${name})
  carom_batch_sources(carom_${name})
  set_property(GLOBAL APPEND PROPERTY CAROM_LAYERS carom_${name})
endfunction()

# Most of a source's time goes on the libraries' headers, which a batch reads once. Names that are local to a file
# must then differ within a target.
function(carom_batch_sources target)
  set(size 12)
  if(CAROM_HAS_FEW_CORES)
    set(size 40)
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${CAROM_UNITY} UNITY_BUILD_BATCH_SIZE ${size})
  # GCC takes each source of a batch for a header.
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
endfunction()

function(carom_compile_settings target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target}
    PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>
    PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_compile_definitions(${target} PRIVATE
    CAROM_VERSION="${PROJECT_VERSION}" CAROM_HAS_CUDA=$<BOOL:${CAROM_HAS_CUDA}>)
  # A fused multiply-add that the source does not spell out would change the trajectory.
  target_compile_options(${target} PRIVATE
    $<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off -fno-math-errno -Wall -Wextra -Wshadow>
    $<$<COMPILE_LANGUAGE:CUDA>:-fmad=false --expt-relaxed-constexpr -Xcompiler=-ffp-contract=off,-Wall,-Wextra>)
  if(CAROM_WERROR)
    target_compile_options(${target} PRIVATE
      $<$<COMPILE_LANGUAGE:CXX>:-Werror> $<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>)
  endif()
endfunction()

# For code that only formats text, or hands arrays to a library: optimising it fully would take far longer than it ever runs.
function(carom_optimise_lightly target)
  target_compile_options(${target} PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
endfunction()

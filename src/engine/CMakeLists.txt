file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
set(model_sources ${CMAKE_CURRENT_SOURCE_DIR}/cpu/rounds_kernels.cpp)
list(REMOVE_ITEM sources ${model_sources})

# Appends CUDA sources to LIST. As the one file NAME they read their headers once, but with many cores it is quicker
# to compile them side by side.
function(carom_add_kernels list name)
  set(kernels ${ARGN})
  list(TRANSFORM kernels PREPEND ${PROJECT_SOURCE_DIR}/kernels/)
  if(CAROM_UNITY AND CAROM_HAS_FEW_CORES)
    list(TRANSFORM kernels REPLACE ".+" "#include \"\\0\"\n" OUTPUT_VARIABLE includes)
    string(JOIN "" includes ${includes})
    set(kernels ${CMAKE_CURRENT_BINARY_DIR}/${name})
    file(CONFIGURE OUTPUT ${kernels} CONTENT "${includes}" @ONLY)
  endif()
  set(${list} ${${list}} ${kernels} PARENT_SCOPE)
endfunction()
if(CAROM_HAS_CUDA)
  # This one sets a macro that the headers read, so it must be alone.
  list(PREPEND sources ${PROJECT_SOURCE_DIR}/kernels/rounds/merged.cu)
  carom_add_kernels(sources device.cu argmin.cu backend.cu foreign_work.cu scan.cu)
  carom_add_kernels(model_sources rounds.cu rounds/phased.cu rounds/resident.cu)
endif()

carom_layer(engine ${sources})
# Highway includes such a file again for each instruction set.
set_source_files_properties(cpu/argmin_kernels.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(carom_engine PUBLIC carom_base)
set(targets carom_engine)

# The hot code of `rounds` is compiled once for each model in dynamics/models.hpp.
function(carom_model model)
  add_library(carom_${model} OBJECT ${ARGN})
  carom_compile_settings(carom_${model})
  target_compile_definitions(carom_${model} PRIVATE CAROM_MODEL=${model})
  target_sources(carom_engine PRIVATE $<TARGET_OBJECTS:carom_${model}>)
  set(targets ${targets} carom_${model} PARENT_SCOPE)
endfunction()
foreach(model IN ITEMS PlainModel GeneralModel SteppedModel DrivenModel DrivenSteppedModel)
  carom_model(${model} ${model_sources})
endforeach()
if(CAROM_HAS_CUDA)
  foreach(model IN ITEMS BulkGrainModel SurfaceModel)
    carom_model(${model} ${PROJECT_SOURCE_DIR}/kernels/rounds/phased.cu)
  endforeach()
endif()

foreach(target IN LISTS targets)
  target_link_libraries(${target} PRIVATE OpenMP::OpenMP_CXX fmt::fmt hwy::hwy Threads::Threads)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/kernels)
  # The CPU back end relies on inlining, and an unoptimised engine is too slow to debug anything with.
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O3>)
endforeach()

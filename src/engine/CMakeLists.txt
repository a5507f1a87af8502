file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
set(model_sources ${CMAKE_CURRENT_SOURCE_DIR}/cpu/rounds_kernels.cpp)
list(REMOVE_ITEM sources ${model_sources})
if(CAROM_HAS_CUDA)
  file(GLOB kernels CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/*.cu)
  file(GLOB rounds_kernels CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/rounds/*.cu)
  list(APPEND sources ${kernels})
  list(APPEND model_sources ${rounds_kernels})
endif()
carom_layer(engine ${sources})
# Highway includes such a file again for each instruction set.
set_source_files_properties(cpu/argmin_kernels.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set(targets carom_engine)

# The hot code of `rounds` is compiled once for each model in dynamics/models.hpp.
foreach(model IN ITEMS PlainModel GeneralModel)
  add_library(carom_${model} OBJECT ${model_sources})
  carom_compile_settings(carom_${model})
  target_compile_definitions(carom_${model} PRIVATE CAROM_MODEL=${model})
  target_sources(carom_engine PRIVATE $<TARGET_OBJECTS:carom_${model}>)
  list(APPEND targets carom_${model})
endforeach()

foreach(target IN LISTS targets)
  target_link_libraries(${target} PRIVATE OpenMP::OpenMP_CXX fmt::fmt hwy::hwy Threads::Threads)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/kernels)
  # The CPU back end relies on inlining, and an unoptimised engine is too slow to debug anything with.
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O3>)
endforeach()

# The loops over pairs and waves are of no use unoptimised, even in a test.
set(loops structure/any_order.cpp structure/bond_order.cpp structure/cell_list.cpp thermodynamics/chemical_potential.cpp structure/crystal.cpp
  structure/grid_structure_factor.cpp motion/origin.cpp structure/rdf.cpp structure/spectral_density.cpp
  structure/structure_factor.cpp)
add_library(carom_measure_loops OBJECT ${loops})
carom_compile_settings(carom_measure_loops)
carom_batch_sources(carom_measure_loops)
target_compile_options(carom_measure_loops PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O3>)
target_link_libraries(carom_measure_loops PRIVATE OpenMP::OpenMP_CXX fmt::fmt)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(REMOVE_ITEM sources ${loops})
carom_layer(measure ${sources} $<TARGET_OBJECTS:carom_measure_loops>)
target_link_libraries(carom_measure
  PUBLIC carom_engine
  PRIVATE carom_setup OpenMP::OpenMP_CXX fmt::fmt)
# Optimising in full, GCC 12 takes an empty std::optional for one that is read.
target_compile_options(carom_measure PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-maybe-uninitialized>)
if(CAROM_HAS_CUDA)
  target_sources(carom_measure PRIVATE ${PROJECT_SOURCE_DIR}/kernels/measure/launch.cu)
  target_include_directories(carom_measure PRIVATE ${PROJECT_SOURCE_DIR}/kernels)
endif()

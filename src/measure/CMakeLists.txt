carom_layer(measure)
target_link_libraries(carom_measure
  PUBLIC carom_engine
  PRIVATE carom_setup OpenMP::OpenMP_CXX fmt::fmt)
# The loops over pairs and waves are of no use unoptimised, even in a test.
set_source_files_properties(bond_order.cpp cell_list.cpp chemical_potential.cpp crystal.cpp grid_structure_factor.cpp
  origin.cpp rdf.cpp spectral_density.cpp structure_factor.cpp
  PROPERTIES COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O3>)
if(CAROM_HAS_CUDA)
  target_sources(carom_measure PRIVATE ${PROJECT_SOURCE_DIR}/kernels/measure/launch.cu)
  target_include_directories(carom_measure PRIVATE ${PROJECT_SOURCE_DIR}/kernels)
endif()

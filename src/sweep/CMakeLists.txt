file(GLOB sources CONFIGURE_DEPENDS *.cpp)
carom_layer(sweep ${sources})
carom_optimise_lightly(carom_sweep)
target_link_libraries(carom_sweep
  PUBLIC carom_simulation
  PRIVATE carom_io carom_setup OpenMP::OpenMP_CXX fmt::fmt nlohmann_json::nlohmann_json Threads::Threads ${CMAKE_DL_LIBS})

set(module_folder ${CMAKE_INSTALL_LIBDIR}/carom)
file(RELATIVE_PATH from_program ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/carom)
target_compile_definitions(carom_sweep PRIVATE CAROM_MODULE_FOLDER="${from_program}")

if(CAROM_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI COMPONENTS CXX)
endif()
if(CAROM_MPI AND MPI_CXX_FOUND)
  add_library(carom_mpi MODULE mpi/mpi_ranks.cpp)
  carom_compile_settings(carom_mpi)
  target_link_libraries(carom_mpi PRIVATE MPI::MPI_CXX)
  set_target_properties(carom_mpi PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} INSTALL_RPATH_USE_LINK_PATH ON)
  add_dependencies(carom_sweep carom_mpi)
  install(TARGETS carom_mpi LIBRARY DESTINATION ${module_folder})
endif()

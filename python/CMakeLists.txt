if(NOT CAROM_PROGRAM)
  message(FATAL_ERROR "The Python package carries the program, so it needs CAROM_PROGRAM")
endif()
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_DIR OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS bindings/*.cpp)
nanobind_add_module(carom_python STABLE_ABI NB_SUPPRESS_WARNINGS ${sources})
carom_compile_settings(carom_python)
carom_batch_sources(carom_python)
target_link_libraries(carom_python PRIVATE carom_report carom_sweep carom_simulation fmt::fmt Threads::Threads)
# Hidden, Carom's inline functions and CUDA's runtime cannot be mixed up with another module's.
target_link_options(carom_python PRIVATE LINKER:--exclude-libs,ALL)
add_dependencies(carom_python carom)

# With this folder on PYTHONPATH, the package works without being installed.
set(package ${CMAKE_CURRENT_BINARY_DIR}/carom)
set_target_properties(carom_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH_USE_LINK_PATH ON)
file(MAKE_DIRECTORY ${package}/bin)
file(CREATE_LINK ${PROJECT_BINARY_DIR}/carom ${package}/bin/carom SYMBOLIC)
if(TARGET carom_mpi)
  file(CREATE_LINK ${PROJECT_BINARY_DIR}/libcarom_mpi.so ${package}/bin/libcarom_mpi.so SYMBOLIC)
endif()
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.py carom/*.py)
foreach(module IN LISTS modules)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${module} ${CMAKE_CURRENT_BINARY_DIR}/${module} SYMBOLIC)
endforeach()

# pip installs this component alone, and `cmake --install` all but it.
set(for_pip COMPONENT python EXCLUDE_FROM_ALL)
install(TARGETS carom_python LIBRARY DESTINATION carom ${for_pip})
install(TARGETS carom RUNTIME DESTINATION carom/bin ${for_pip})
if(TARGET carom_mpi)
  install(TARGETS carom_mpi LIBRARY DESTINATION carom/bin ${for_pip})
endif()
install(FILES _carom_program.py DESTINATION . ${for_pip})

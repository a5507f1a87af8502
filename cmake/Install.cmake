include(CMakePackageConfigHelpers)

install(TARGETS carom)
set_target_properties(carom PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(DIRECTORY configs DESTINATION ${CMAKE_INSTALL_DATADIR}/carom)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR}
  FILES_MATCHING PATTERN *.md PATTERN *.png PATTERN *.ipynb PATTERN .ipynb_checkpoints EXCLUDE)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)
install(FILES README.md CHANGELOG.md CITATION.cff CONTRIBUTING.md DESTINATION ${CMAKE_INSTALL_DOCDIR})

get_property(libraries GLOBAL PROPERTY CAROM_LAYERS)
list(REMOVE_ITEM libraries carom_report carom_sweep carom_bench carom_cli)
install(TARGETS carom_library ${libraries} EXPORT carom)
install(DIRECTORY include/carom DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/carom)
install(EXPORT carom NAMESPACE carom:: FILE carom-targets.cmake DESTINATION ${package_folder})
configure_file(cmake/carom-config.cmake.in carom-config.cmake @ONLY)
write_basic_package_version_file(carom-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/carom-config.cmake ${PROJECT_BINARY_DIR}/carom-config-version.cmake
  DESTINATION ${package_folder})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PACKAGE_CONTACT "The Carom authors")
  set(CPACK_PACKAGE_DESCRIPTION
    "Carom simulates hard spheres and disks on GPUs and CPUs. A config and a seed give the same\nbits on every device.")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "gnuplot-nox | gnuplot")
  # mpirun, and what a client of the library needs.
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "openmpi-bin, libbz2-dev, libfmt-dev, libhdf5-dev, libhwy-dev, liblzma-dev, \
libpugixml-dev, libtomlplusplus-dev, libutf8proc-dev, libzstd-dev, nlohmann-json3-dev")
  include(CPack)
endif()

# carom::carom, the one target that other projects link to.
add_library(carom_library INTERFACE)
add_library(carom::carom ALIAS carom_library)
set_target_properties(carom_library PROPERTIES EXPORT_NAME carom)
target_link_libraries(carom_library INTERFACE carom_simulation)
# The linker may keep a client's copy of an inline function, so that copy must round as ours does.
target_compile_options(carom_library INTERFACE $<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off>)

if(CAROM_HAS_CUDA)
  # CMake adds the runtime by itself only in projects that enable CUDA.
  find_package(CUDAToolkit REQUIRED)
  target_link_libraries(carom_library INTERFACE CUDA::cudart_static)
endif()

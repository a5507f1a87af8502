carom_layer(engine)
target_link_libraries(carom_engine PRIVATE OpenMP::OpenMP_CXX fmt::fmt hwy::hwy Threads::Threads)
# The CPU back end relies on inlining, and an unoptimised engine is too slow to debug anything with.
target_compile_options(carom_engine PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O3>)

if(CAROM_HAS_CUDA)
  file(GLOB kernels CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/*.cu)
  target_sources(carom_engine PRIVATE ${kernels})
endif()

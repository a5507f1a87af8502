option(CAROM_FUZZ "Build the libFuzzer targets; needs Clang" OFF)

set(sources frames.cpp config.cpp diameters.cpp)
if(NOT CAROM_FUZZ)
  # Never built, but listed in compile_commands.json for the linter.
  add_library(fuzz_sources OBJECT EXCLUDE_FROM_ALL ${sources})
  carom_compile_settings(fuzz_sources)
  target_compile_definitions(fuzz_sources PRIVATE CAROM_FUZZ_FILE="input")
  return()
endif()

# The parsers are compiled again, with the fuzzer's instrumentation and the sanitizers.
file(GLOB parsers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/formats/*.cpp ${PROJECT_SOURCE_DIR}/src/setup/config/*.cpp)
add_library(fuzzed_parsers STATIC ${parsers})
carom_compile_settings(fuzzed_parsers)
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
target_compile_options(fuzzed_parsers PUBLIC ${sanitizers} -O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS)
target_link_options(fuzzed_parsers PUBLIC ${sanitizers})
target_link_libraries(fuzzed_parsers PUBLIC fmt::fmt PRIVATE tomlplusplus::tomlplusplus)

add_custom_target(fuzzers)
function(carom_fuzzer name source)
  add_executable(fuzz_${name} ${source})
  carom_compile_settings(fuzz_${name})
  target_compile_definitions(fuzz_${name} PRIVATE CAROM_FUZZ_FILE="input.${name}")
  target_link_libraries(fuzz_${name} PRIVATE fuzzed_parsers)
  add_dependencies(fuzzers fuzz_${name})
endfunction()

foreach(format IN ITEMS xyz sph dump data csv)
  carom_fuzzer(${format} frames.cpp)
endforeach()
carom_fuzzer(diameters diameters.cpp)
carom_fuzzer(config config.cpp)

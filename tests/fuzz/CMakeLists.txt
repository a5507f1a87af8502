option(CAROM_FUZZ "Build the libFuzzer targets; needs Clang" OFF)

set(sources frames.cpp config.cpp diameters.cpp bonds.cpp checkpoint.cpp)
if(NOT CAROM_FUZZ)
  # Never built, but listed in compile_commands.json for the linter.
  add_library(fuzz_sources OBJECT EXCLUDE_FROM_ALL ${sources})
  carom_compile_settings(fuzz_sources)
  target_include_directories(fuzz_sources PRIVATE ..)
  target_compile_definitions(fuzz_sources PRIVATE CAROM_FUZZ_FILE="input")
  return()
endif()

# The parsers are compiled again, with the fuzzer's instrumentation and the sanitizers.
file(GLOB_RECURSE parsers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/formats/*.cpp ${PROJECT_SOURCE_DIR}/src/setup/config/*.cpp)
find_package(pugixml REQUIRED)
add_library(fuzzed_parsers STATIC ${parsers} ${PROJECT_SOURCE_DIR}/src/setup/size_distribution.cpp
  ${PROJECT_SOURCE_DIR}/src/base/bond_graph.cpp)
carom_compile_settings(fuzzed_parsers)
# The config's reader stays apart, since only its own target can link what it needs.
set(formats ${parsers})
list(FILTER formats INCLUDE REGEX /src/formats/)
set_source_files_properties(${formats} PROPERTIES UNITY_GROUP formats)
set_target_properties(fuzzed_parsers PROPERTIES UNITY_BUILD ${CAROM_UNITY} UNITY_BUILD_MODE GROUP)
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
target_compile_options(fuzzed_parsers PUBLIC ${sanitizers} -gline-tables-only -D_GLIBCXX_ASSERTIONS)
target_link_options(fuzzed_parsers PUBLIC ${sanitizers})
target_link_libraries(fuzzed_parsers PUBLIC fmt::fmt
  PRIVATE tomlplusplus::tomlplusplus pugixml::pugixml ${CAROM_TEXT_LIBRARIES})

add_custom_target(fuzzers)
function(carom_fuzzer name source)
  add_executable(fuzz_${name} ${source})
  carom_compile_settings(fuzz_${name})
  target_compile_definitions(fuzz_${name} PRIVATE CAROM_FUZZ_FILE="input.${name}")
  target_link_libraries(fuzz_${name} PRIVATE fuzzed_parsers)
  add_dependencies(fuzzers fuzz_${name})
endfunction()

foreach(format IN ITEMS xyz sph dump data csv xml)
  carom_fuzzer(${format} frames.cpp)
endforeach()
carom_fuzzer(diameters diameters.cpp)
carom_fuzzer(bonds bonds.cpp)
target_sources(fuzz_bonds PRIVATE ${PROJECT_SOURCE_DIR}/src/setup/bond_list.cpp)
carom_fuzzer(config config.cpp)
# An action's file has its keys. The linker drops the rest of it, which would need the whole engine.
set(actions barostat free_energy kicks renewal_keys species_drives stop swaps tether)
list(TRANSFORM actions REPLACE ".+" "${PROJECT_SOURCE_DIR}/src/actions/\\0.cpp")
target_sources(fuzz_config PRIVATE ${actions} ${PROJECT_SOURCE_DIR}/src/setup/unit_cell.cpp)
target_compile_options(fuzz_config PRIVATE -ffunction-sections -fdata-sections -fsanitize-address-globals-dead-stripping)
target_link_options(fuzz_config PRIVATE LINKER:--gc-sections,-z,start-stop-gc)

carom_fuzzer(checkpoint checkpoint.cpp)
set(io ${PROJECT_SOURCE_DIR}/src/io)
file(GLOB checkpoint_parser CONFIGURE_DEPENDS ${io}/checkpoint_format*.cpp)
target_sources(fuzz_checkpoint PRIVATE ${checkpoint_parser} ${io}/disk_file.cpp ${io}/sound_interactions.cpp
  ${io}/summary_json.cpp ${io}/lead_rules.cpp)
target_include_directories(fuzz_checkpoint PRIVATE ..)
find_package(ZLIB REQUIRED)
target_link_libraries(fuzz_checkpoint PRIVATE ZLIB::ZLIB nlohmann_json::nlohmann_json)

#pragma once

#include <cstddef>
#include <cstdint>

namespace carom {

inline constexpr std::uintmax_t max_file_bytes = std::uintmax_t{1} << 40;
/// A compressed file may unpack to this many times its size, or else to `free_unpacked_bytes`.
inline constexpr std::uintmax_t max_unpacking_ratio = 1000;
inline constexpr std::uintmax_t free_unpacked_bytes = std::uintmax_t{1} << 22;
inline constexpr int max_xml_nesting = 64;
/// An XML file is held in memory, with about three times as much for its elements.
inline constexpr std::size_t max_xml_bytes = std::size_t{1} << 32;
inline constexpr std::size_t max_line_bytes = std::size_t{1} << 20;
/// Lines of text above a file's header.
inline constexpr int max_title_lines = 1000;
inline constexpr std::size_t max_species = 1000;
/// Rows of a histogram or a sieve curve.
inline constexpr std::size_t max_size_rows = 100'000;
inline constexpr std::size_t max_name_bytes = 100;
/// Products of six such numbers, as collision times need, stay within a double's range.
inline constexpr double largest_magnitude = 1e50;
inline constexpr double smallest_magnitude = 1e-50;

}  // namespace carom

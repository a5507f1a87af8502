#pragma once

#include <array>

#include "formats/line_reader.hpp"

namespace carom {

/// Reads two ids a line, which count from 0 and must be below `particles`. Throws `InputError`.
std::vector<std::array<std::uint32_t, 2>> read_bond_list(LineReader& lines, std::size_t particles);

}  // namespace carom

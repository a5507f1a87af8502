#pragma once

#include "formats/line_reader.hpp"

namespace carom {

/// Refuses a file whose first bytes or extension show a format that Carom does not read, with its name and
/// what to do. The reader must not have moved yet.
void refuse_other_formats(LineReader& lines, std::string_view extension);

}  // namespace carom

#pragma once

#include <string_view>

#include "carom/summary.hpp"

namespace carom {

/// The exact inverse of `to_json`. Throws `RunError` for anything else.
Summary summary_from_json(std::string_view text);

}  // namespace carom

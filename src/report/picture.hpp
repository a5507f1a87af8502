#pragma once

#include "carom/system.hpp"
#include "report/html.hpp"

namespace carom::report {

/// The particles to scale, coloured by species. Of a large system it shows a corner of the box.
Html picture(const std::string& title, const System& system);

}  // namespace carom::report

#pragma once

#include <span>

#include "carom/measure/table.hpp"
#include "carom/system.hpp"
#include "report/html.hpp"

namespace carom::report {

/// The particles to scale, coloured by cluster or as rattlers if the properties tell, and else by species. Of
/// a large system it shows a corner of the box.
Html picture(const std::string& title, const System& system, std::span<const Property> properties = {});

}  // namespace carom::report

#pragma once

#include <optional>

#include "carom/config.hpp"
#include "setup/config/setting.hpp"

namespace carom {

/// The source's settings with its overrides applied. The [sweep] table is taken out of them into `sweep`.
Setting resolve_settings(const ConfigSource& source, std::optional<SweepConfig>& sweep);

/// The name of the stage or species at `index` if the config gives it none.
std::string default_name(std::string_view list, std::size_t index);

}  // namespace carom

#pragma once

#include <optional>

#include "carom/config.hpp"
#include "setup/config/setting.hpp"

namespace carom {

/// The source's settings with its overrides applied. The [sweep] table is taken out of them into `sweep`.
Setting resolve_settings(const ConfigSource& source, std::optional<SweepConfig>& sweep);

/// Makes the configs of a sweep's points, each at a cost that does not depend on the swept lists' lengths.
class PointConfigs {
 public:
  explicit PointConfigs(const ConfigSource& source);

  /// As `with_overrides` with these, but with no sweep, and with the resolved text as its source.
  [[nodiscard]] Config with(const std::vector<std::string>& overrides) const;

 private:
  std::filesystem::path path_;
  /// With the source's overrides, and only the first value of each swept list.
  Setting root_;
};

/// The name of the stage or species at `index` if the config gives it none.
std::string default_name(std::string_view list, std::size_t index);

}  // namespace carom

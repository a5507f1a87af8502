#pragma once

#include <string_view>

#include "carom/config.hpp"

// When a stage's keys ask for a value of its summary. A value's line in summary_fields.hpp names its rule.

namespace carom::summary_fields {

/// Why a value is shown before the others: `measure` names it; another key is there for its sake; or it is
/// what a stage that asks for nothing is run for.
enum class Lead : std::uint8_t { no, measured, implied, usual };

/// `part` is empty, or tells the value's surface, species or component: "z_low", "probe_x", "xy".
using LeadRule = Lead (*)(const StageConfig& stage, std::string_view part);

template <Lead lead>
Lead always(const StageConfig&, std::string_view) {
  return lead;
}

/// The rule of a value that names none: it leads for a surface that the stage heats or moves.
Lead at_driven_surface(const StageConfig& stage, std::string_view part);
Lead in_compression(const StageConfig& stage, std::string_view part);
Lead at_held_pressure(const StageConfig& stage, std::string_view part);
/// Grains find a temperature of their own if they are driven, and only cool if they are not.
Lead in_driven_grains(const StageConfig& stage, std::string_view part);
Lead in_cooling_grains(const StageConfig& stage, std::string_view part);
Lead pressure_rule(const StageConfig& stage, std::string_view part);
Lead stress_rule(const StageConfig& stage, std::string_view part);
Lead wall_pressure_rule(const StageConfig& stage, std::string_view part);
Lead force_rule(const StageConfig& stage, std::string_view part);
Lead drift_rule(const StageConfig& stage, std::string_view part);

/// The axis, other than `across`, along which shear, a sliding wall, a force or gravity drives the particles.
std::optional<int> driven_axis(const StageConfig& stage, int across = -1);

}  // namespace carom::summary_fields

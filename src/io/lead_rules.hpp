#pragma once

#include <string_view>

#include "carom/config.hpp"
#include "carom/summary.hpp"

// When a stage's keys ask for a value of its summary. A value's line in summary_fields.hpp names its rule.

namespace carom::summary_fields {

/// Why a value is shown before the others: `measure` names it; another key is there for its sake; or it is
/// what a stage that asks for nothing is run for.
enum class Lead : std::uint8_t { no, measured, implied, usual };

/// A value that may lead.
struct Candidate {
  const StageConfig& stage;
  /// Empty, or its surface, species or component: "z_low", "probe_x", "xy".
  std::string_view part;
  /// It tells of walls, which the stage's keys do not.
  const StageSummary& summary;
  /// As in `StageKind`.
  bool dissipates = false;
  bool is_driven = false;
  bool holds_pressure = false;
};

using LeadRule = Lead (*)(const Candidate& value);

template <Lead lead>
Lead always(const Candidate& /*value*/) {
  return lead;
}

/// The rule of a value that names none: it leads for a surface that the stage heats or moves.
Lead at_driven_surface(const Candidate& value);
Lead in_compression(const Candidate& value);
Lead at_held_pressure(const Candidate& value);
/// Grains find a temperature of their own if they are driven, and only cool if they are not.
Lead in_driven_grains(const Candidate& value);
Lead in_cooling_grains(const Candidate& value);
Lead pressure_rule(const Candidate& value);
Lead stress_rule(const Candidate& value);
Lead wall_pressure_rule(const Candidate& value);
Lead force_rule(const Candidate& value);
Lead drift_rule(const Candidate& value);

/// The axis, other than `across`, along which shear, a sliding wall, a force or gravity drives the particles.
std::optional<int> driven_axis(const StageConfig& stage, int across = -1);

}  // namespace carom::summary_fields

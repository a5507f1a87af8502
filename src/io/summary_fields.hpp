#pragma once

#include <tuple>

#include "base/member_count.hpp"
#include "carom/summary.hpp"
#include "io/lead_rules.hpp"

// Each value of a summary has one line here: its JSON key, its member and, if it is shown to people, its row
// and the rule by which it leads. The JSON has the keys in this order. A sweep's tables and the Python
// package read the JSON.

namespace carom::summary_fields {

using Stage = StageSummary;
using Estimates = std::map<std::string, Estimate>;

/// A value that is empty or NaN has no row. `Estimates` have one for each part.
struct Row {
  /// Rows go by rising place, and then in the order of their lines. 0 is for no row.
  int place = 0;
  int digits = 6;
  /// By default the key, with spaces.
  const char* label = nullptr;
  bool (*is_shown)(const Stage& stage, const std::string& part) = nullptr;
  LeadRule lead = nullptr;
};

template <class Struct, class Value>
struct Field {
  constexpr Field(const char* its_key, Value Struct::*its_member, Row its_row = {},
                  LeadRule lead = at_driven_surface)
      : key(its_key), member(its_member), row(its_row) {
    row.lead = lead;
  }

  const char* key;
  Value Struct::*member;
  Row row;
};

template <std::int64_t Stage::*count>
bool has_any(const Stage& stage, const std::string&) {
  return stage.*count > 0;
}
inline bool is_obstructed(const Stage& stage, const std::string&) {
  return stage.open_packing_fraction != stage.packing_fraction;
}
inline bool is_force(const Stage& stage, const std::string& part) { return stage.force.at(part).mean != 0; }
inline bool is_main_component(const Stage& stage, const std::string& part) {
  return part.front() == part.back() || (part == "xy" && stage.measured.contains("viscosity"));
}
/// In equilibrium the components only repeat the temperature.
inline bool may_differ_by_axis(const Stage& stage, const std::string& part) {
  return part.front() == part.back() &&
         (stage.energy_dissipated > 0 || !stage.wall_heat.empty() || stage.measured.contains("viscosity"));
}

/// Every stored summary has these.
inline constexpr std::tuple first{
    Field("name", &Stage::name),
    Field("finished", &Stage::finished),
    Field("time", &Stage::time, {1, 10}),
    Field("collisions", &Stage::collisions, {1}),
    Field("wall_hits", &Stage::wall_hits, {.place = 3, .is_shown = has_any<&Stage::wall_hits>}),
    Field("kicks", &Stage::kicks, {3, 0, "thermostat kicks", has_any<&Stage::kicks>}),
    Field("seconds", &Stage::seconds),
    Field("collisions_per_second", &Stage::collisions_per_second),
    Field("packing_fraction", &Stage::packing_fraction, {3, 12}, in_compression),
    Field("final_temperature", &Stage::final_temperature, {8}, in_cooling_grains),
    Field("mean_free_time", &Stage::mean_free_time, {11}),
    Field("energy_change", &Stage::energy_change, {12, 3}),
    Field("worst_overlap", &Stage::worst_overlap, {12, 3}),
    Field("contact_time", &Stage::contact_time, {11}),
    Field("temperature", &Stage::temperature, {7}, in_driven_grains),
    Field("pressure", &Stage::pressure, {6}, pressure_rule),
    Field("Z", &Stage::compressibility, {5}, always<Lead::usual>),
    Field("final_Z", &Stage::final_compressibility, {5, 4}, always<Lead::implied>),
    Field("pressure_tensor", &Stage::pressure_tensor, {6, 0, "pressure", is_main_component}, stress_rule),
    Field("wall_pressure", &Stage::wall_pressure, {6}, wall_pressure_rule)};

/// What the first release did not write. A new value goes last.
inline constexpr std::tuple later{
    Field("step_events", &Stage::step_events, {.place = 2, .is_shown = has_any<&Stage::step_events>}),
    Field("events_per_second", &Stage::events_per_second,
          {2, 3, "events a second", has_any<&Stage::step_events>}),
    Field("pair_energy", &Stage::pair_energy, {8}, always<Lead::usual>),
    Field("final_pair_energy", &Stage::final_pair_energy),
    Field("rotational_temperature", &Stage::rotational_temperature, {8}),
    Field("final_rotational_temperature", &Stage::final_rotational_temperature,
          {8, 6, "final rotational kT"}),
    Field("mean_packing_fraction", &Stage::mean_packing_fraction, {4}, at_held_pressure),
    Field("energy_put_in", &Stage::energy_put_in, {10}),
    Field("energy_dissipated", &Stage::energy_dissipated, {10}),
    Field("swap_acceptance", &Stage::swap_acceptance, {9, 4}),
    Field("stop_time", &Stage::stop_time, {9, 10, "stop met at time"}, always<Lead::implied>),
    Field("force", &Stage::force, {.place = 6, .is_shown = is_force}, force_rule),
    Field("open_packing_fraction", &Stage::open_packing_fraction, {3, 4, nullptr, is_obstructed}),
    Field("kinetic_energy", &Stage::kinetic_energy, {7}, in_driven_grains),
    Field("free_energy", &Stage::free_energy, {5}, always<Lead::implied>),
    Field("time_step", &Stage::time_step, {11}),
    Field("drift_velocity", &Stage::drift_velocity, {8}, drift_rule),
    Field("swim_pressure", &Stage::swim_pressure, {6}, always<Lead::implied>),
    Field("bed_height", &Stage::bed_height, {4, 5}, always<Lead::implied>),
    Field("bed_packing_fraction", &Stage::bed_packing_fraction, {4, 4}, always<Lead::implied>),
    Field("final_bridges", &Stage::final_bridges, {9}, always<Lead::implied>),
    Field("wall_heat", &Stage::wall_heat, {10}),
    Field("temperature_tensor", &Stage::temperature_tensor, {7, 0, "temperature", may_differ_by_axis})};

/// The rows of what a stage's `measure` key asked for. In the JSON these stand under the measurements' names.
inline constexpr std::tuple measured{Field("", &Stage::measured, {8}, always<Lead::measured>),
                                     Field("chemical_potential", &Stage::chemical_potentials,
                                           {8, 0, "chemical_potential"}, always<Lead::measured>)};

inline constexpr std::tuple jamming{
    Field("contacts", &Jamming::contacts, {11}),
    Field("mean_contact_number", &Jamming::mean_contact_number, {11}, always<Lead::implied>),
    Field("rattlers", &Jamming::rattlers, {11}, always<Lead::implied>)};

inline constexpr std::tuple run{
    Field("particles", &Summary::particles), Field("dimensions", &Summary::dimensions),
    Field("seed", &Summary::seed),           Field("engine", &Summary::engine),
    Field("device", &Summary::device),       Field("digest", &Summary::digest),
    Field("finished", &Summary::finished),   Field("stages", &Summary::stages)};

template <class... Tables>
constexpr std::size_t lines(const Tables&...) {
  return (std::tuple_size_v<Tables> + ...);
}
// The two others are `jamming` and `warnings`.
static_assert(lines(first, later, measured) + 2 == member_count<Stage>(), "each member needs a line");
static_assert(lines(jamming) == member_count<Jamming>() && lines(run) == member_count<Summary>(),
              "each member needs a line");

/// A value's name in a sweep's tables.
inline std::string flat_name(const std::string& key, const std::string& part) {
  return key.empty() || part.empty() ? key + part : key + '_' + part;
}

/// Calls `visit(key, value, row)` for each line of a table.
template <class Table, class Struct, class Visit>
void for_each(const Table& table, Struct& from, Visit&& visit) {
  std::apply([&](const auto&... field) { (visit(field.key, from.*field.member, field.row), ...); }, table);
}

}  // namespace carom::summary_fields

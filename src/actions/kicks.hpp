#pragma once

#include "actions/declarations.hpp"

namespace carom {

/// Andersen's thermostat. A kick is an event, so its rule is with the others, in dynamics/solo.hpp.
struct Kicks {
  /// For each particle, in unit time. 0 stands for none.
  double rate = 0;
  /// Kicks have the temperature `temperature` + `slope` x time, or 0 if that is less.
  double temperature = 0;
  double slope = 0;

  bool operator==(const Kicks&) const = default;
};

constexpr auto sections_of(const Kicks*) {
  return std::tuple{Section("kick_rate", &Kicks::rate), Section("kick_temperature", &Kicks::temperature),
                    Section("kick_temperature_slope", &Kicks::slope)};
}

struct Thermostat;
extern const KeyTable<Thermostat> thermostat_keys;
/// Those keys, and what a ramp needs of the stage.
Thermostat read_thermostat(const Value& table, const StageConfig& stage);
extern const Action& kicks_action;

}  // namespace carom

#pragma once

#include "actions/declarations.hpp"
#include "dynamics/integrals.hpp"

namespace carom {

/// At the end of each window it sets the next one's stretching of the box, from the last one's pressure and
/// a random number.
struct Barostat {
  double pressure = 0;
  /// The window's length; 0 stands for no barostat.
  double every = 0;
  /// About the time in which a difference of pressure falls by a factor e.
  double response_time = 0;
  /// Each of these follows its own normal pressure. With none, the box keeps its shape.
  std::array<bool, 3> axes{};

  bool operator==(const Barostat&) const = default;
};

constexpr auto sections_of(const Barostat*) {
  return std::tuple{Section("pressure", &Barostat::pressure), Section("every", &Barostat::every),
                    Section("response_time", &Barostat::response_time), Section("axes", &Barostat::axes)};
}

struct BarostatProgress {
  /// The windows that have ended, the counts when the present one began, and its sums over laps: of time, of
  /// kT, and of the normal pressures.
  std::int64_t windows = 0;
  EventCounts start_counts{};
  double time = 0;
  double temperature = 0;
  Vec3 stress{};
  /// An estimate of the bulk modulus, and the number of windows that it is the mean of.
  double stiffness = 0;
  std::int64_t stiffness_windows = 0;
  /// As in `Windows`.
  double head_start = 0;
};

constexpr auto sections_of(const BarostatProgress*) {
  using Own = BarostatProgress;
  return std::tuple{Section("barostat_windows", &Own::windows),
                    Section("window_time", &Own::time),
                    Section("window_start_counts", &Own::start_counts),
                    Section("window_temperature", &Own::temperature),
                    Section("window_stress", &Own::stress),
                    Section("stiffness", &Own::stiffness),
                    Section("stiffness_windows", &Own::stiffness_windows),
                    Section("barostat_head_start", &Own::head_start)};
}

extern const KeyTable<struct BarostatConfig> barostat_keys;
extern const Action& barostat_action;

}  // namespace carom

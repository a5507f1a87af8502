#pragma once

#include "carom/simulation.hpp"
#include "setup/build_system.hpp"

namespace carom::sweep {

/// One combination of the swept values.
struct Point {
  /// One for each of the plan's keys, as TOML.
  std::vector<std::string> values;
  /// With those values set, and no [sweep] table.
  Config config;
  SystemOutline outline;
  /// A hash of the resolved config. It tells results of these settings from earlier ones.
  std::string fingerprint;
};

/// One run.
struct Member {
  std::size_t point = 0;
  std::int64_t replica = 0;
  std::uint64_t seed = 0;
  /// A name in the sweep's folder. Like the seed, it does not depend on the other members.
  std::string file;
};

inline constexpr std::size_t max_members = 1'000'000;

struct Plan {
  /// Checks every point, and throws `InputError` for one that cannot run.
  explicit Plan(const Config& swept);

  /// The config with which `carom run` gives the same result.
  [[nodiscard]] Config config_of(const Member& member) const;

  Config config;
  std::vector<std::string> keys;
  /// The last key varies fastest. Keys that vary together count as their first.
  std::vector<Point> points;
  /// Point by point.
  std::vector<Member> members;
};

/// The part of a sweep that one task of a job array does.
struct Share {
  std::size_t index = 0;
  std::size_t count = 1;

  /// Reads "I/COUNT". I counts modulo COUNT, so that arrays from 0 and from 1 both cover the sweep.
  static Share parse(const std::string& text);

  /// Indices into `plan.members`.
  [[nodiscard]] std::vector<std::size_t> members(const Plan& plan) const;
};

}  // namespace carom::sweep

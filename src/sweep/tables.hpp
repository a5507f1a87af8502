#pragma once

#include <map>
#include <span>

#include "sweep/member.hpp"
#include "sweep/plan.hpp"

namespace carom::sweep {

/// What one call of a sweep did, over all its ranks.
struct Effort {
  std::string device;
  std::string hardware;
  int ranks = 1;
  std::int64_t collisions = 0;
  /// Wall-clock time, with the members' set-up and files.
  double seconds = 0;

  [[nodiscard]] double rate() const { return seconds > 0 ? static_cast<double>(collisions) / seconds : 0; }
};

struct Tables {
  /// sweep.json, results.csv and averages.csv.
  std::string json;
  std::string results;
  std::string averages;
};

/// `results` has an entry for each of the plan's members. Only finished ones enter the CSV tables.
Tables make_tables(const Plan& plan, std::span<const MemberResult> results, const Effort& effort);

/// The measurements' tables, averaged over the finished replicas of each point: the text of curves.json and
/// of a curves_NAME.csv for each table, by file name. Empty if nothing was measured.
std::map<std::string, std::string> curve_files(const Plan& plan, std::span<const MemberResult> results,
                                               const std::filesystem::path& folder);

}  // namespace carom::sweep

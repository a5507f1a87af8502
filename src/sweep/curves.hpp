#pragma once

#include <map>
#include <span>

#include "sweep/member.hpp"
#include "sweep/plan.hpp"

namespace carom::sweep {

/// The measurements' tables, averaged over the finished replicas of each point: the text of curves.json and
/// of a curves_NAME.csv for each table, by file name. Empty if nothing was measured.
std::map<std::string, std::string> curve_files(const Plan& plan, std::span<const MemberResult> results,
                                               const std::filesystem::path& folder);

}  // namespace carom::sweep

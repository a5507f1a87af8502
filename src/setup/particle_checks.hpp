#pragma once

#include "setup/cohort.hpp"

// What an engine would refuse of the particles when a stage begins, or could not follow, found before they
// have positions. All of these throw `InputError`.

namespace carom {

/// Refuses mobile particles whose masses are too far apart. Messages start with `source`.
void check_masses(const System& system, const std::string& source);

/// Refuses steps and bonds on fixed particles, more kinds of them than an engine holds, and a box too small
/// for their reach. Messages start with `source`.
void check_reach(const System& system, const std::string& source);

/// Both, for a start that is yet to be made of these species. `all_particles` is called only if one particle
/// of each cannot stand for the rest.
void check_planned_particles(const Config& config, const SystemOutline& outline,
                             const std::vector<Cohort>& cohorts,
                             const std::function<System()>& all_particles);

}  // namespace carom

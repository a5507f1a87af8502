#pragma once

// Which particles take the sites of a crystal. In all of these, `sites` holds the species of each site, or
// `Lattice::any_species`.

#include "setup/cohort.hpp"

namespace carom {

/// The config, in which each species that has no share of its own has that of its sites.
Config with_shares_of_sites(Config config, const std::vector<std::int32_t>& sites);

/// Refuses a species that has fewer particles than sites.
void check_occupants(const Config& config, const SystemOutline& outline,
                     const std::vector<std::int32_t>& sites);

/// The mean volume of the particles on the sites.
double occupant_volume(const std::vector<Cohort>& cohorts, const std::vector<std::int32_t>& sites);

/// Every id: first that of the particle on each site, and then the rest. Unequal particles go at random.
std::vector<std::uint32_t> occupants(const System& system, const std::vector<std::int32_t>& sites,
                                     std::uint64_t seed);

}  // namespace carom

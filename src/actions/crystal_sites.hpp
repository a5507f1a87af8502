#pragma once

// The geometry behind a crystal's free energy. `sites` is the crystal with each particle at its mean place.

#include "carom/system.hpp"
#include "dynamics/random.hpp"

namespace carom {

/// The side of the cube or square that each particle has.
double site_spacing(const System& sites);

/// The least gap between two cores, or `most` if that is less.
double least_gap(const System& sites, double most);

/// How many translations within the box bring every site to one of the same species, the null one included.
double lattice_translations(const System& sites, Random random);

/// The volume of the shifts of the whole crystal that leave every particle within `reach` of its site. It is
/// sampled, without bias.
double room_for_shifts(std::vector<Vec3> displacements, int dimensions, double reach, Random random);

}  // namespace carom

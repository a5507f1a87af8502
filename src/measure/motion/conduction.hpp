#pragma once

#include "measure/descriptor.hpp"

// The thermal conductivity from Fourier's law, in a slit between a hot and a cold wall.

namespace carom::measure {

/// Whether a stage has a thermal wall, and so can give a conductivity only in this way.
bool has_thermal_wall(const StageConfig& stage);

/// Refuses a stage in which anything but conduction from one wall to the other moves heat.
void check_conduction(const Checker& checker);

/// For a slit so narrow that its middle feels the walls.
const char* conduction_caveat(const Subject& subject, const System& mobile);

ObservablePointer make_conduction(const Subject& subject);

}  // namespace carom::measure

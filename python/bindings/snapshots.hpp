#pragma once

#include <map>

#include "watch.hpp"

// Arrays in a device's memory, for DLPack.

namespace carom::python {

struct DeviceArray;
using DeviceArrays = std::map<std::string, std::shared_ptr<DeviceArray>>;

/// The present particles by name, with no gaps between the rows.
DeviceArrays device_arrays(const Simulation& simulation);
nb::dict to_dict(const DeviceArrays& arrays);

/// Frees the arrays on a GPU that Python and other libraries have let go of. Their kernels may still be
/// reading one at that moment, and to wait for them then could spoil a graph that is being captured.
void free_released_snapshots();

void bind_snapshots(nb::module_& module);

}  // namespace carom::python

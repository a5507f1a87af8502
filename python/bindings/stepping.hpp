#pragma once

#include <optional>
#include <span>

#include "watch.hpp"

namespace carom::python {

/// A simulation that Python holds.
struct Held {
  /// Empty once it is closed.
  std::optional<Simulation> simulation;
  /// As the caller asked for it. Running together with others may have moved the simulation since.
  DeviceRequest device;
  std::shared_ptr<const StageResult> last_stage = {};
  /// Guarded by the GIL.
  bool is_busy = false;
};

/// The sole use of a simulation. Another thread, or a callback, is refused meanwhile.
class Claim {
 public:
  explicit Claim(Held& held) : held_(held) {
    if (held.is_busy) throw RunError("the simulation is in use by another call");
    if (!held.simulation) throw InputError("the simulation is closed");
    held.is_busy = true;
  }
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;
  ~Claim() { held_.is_busy = false; }

  Simulation& operator*() const { return *held_.simulation; }
  Simulation* operator->() const { return &*held_.simulation; }

 private:
  Held& held_;
};

/// Runs the stage that `keys` gives, or else the next one, and leaves its result in `last_stage`.
void run_stage(Held& held, const std::optional<std::string>& keys, const RunOptions& options);

/// The same for all, at once. Without keys it passes over those that have no next stage. One that fails does
/// not stop the others; the first failure is thrown at the end.
void run_together(std::span<Held* const> all, const std::optional<std::string>& keys, const Watch& watch);

void bind_simulation(nb::module_& module);
void bind_files(nb::module_& module);

}  // namespace carom::python

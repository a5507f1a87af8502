#pragma once

#include <unistd.h>

#include <optional>
#include <span>

#include "watch.hpp"

namespace carom::python {

/// A stage that has run. Its summary is turned into text by the thread that ran it, beside the other threads.
struct EndedStage {
  std::string summary;
  std::vector<Table> tables;
};

/// A simulation that Python holds.
struct Held {
  Held(Simulation given, DeviceRequest request);
  Held(Held&&) = default;
  ~Held() { abandon_if_inherited(); }

  /// Whether this is a forked process, and the simulation's file or GPU is the parent's.
  [[nodiscard]] bool is_inherited() const;
  /// Its destructor would write to that file, and wait for a thread that only the parent has.
  void abandon_if_inherited();

  /// Null once it is closed.
  std::unique_ptr<Simulation> simulation;
  /// As the caller asked for it. Running together with others may have moved the simulation since.
  DeviceRequest device;
  std::shared_ptr<const EndedStage> last_stage;
  /// Guarded by the GIL.
  bool is_busy = false;
  pid_t owner = getpid();
};

/// The sole use of a simulation. Another thread, or a callback, is refused meanwhile.
class Claim {
 public:
  explicit Claim(Held& held) : held_(held) {
    if (held.is_busy) throw RunError("the simulation is in use by another call");
    if (!held.simulation) throw InputError("the simulation is closed");
    if (held.is_inherited()) {
      throw RunError(
          "a simulation with a result file or on a GPU cannot be used after a fork: make it in the process "
          "that runs it");
    }
    held.is_busy = true;
  }
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;
  ~Claim() { held_.is_busy = false; }

  Simulation& operator*() const { return *held_.simulation; }
  Simulation* operator->() const { return held_.simulation.get(); }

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

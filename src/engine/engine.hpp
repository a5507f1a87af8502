#pragma once

#include <limits>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "carom/device.hpp"
#include "carom/engine_options.hpp"
#include "dynamics/event_record.hpp"
#include "dynamics/state.hpp"

namespace carom {

/// The first of these to be reached ends `Engine::advance`. All count from the start of the stage.
struct Stop {
  double time = never;
  std::int64_t collisions = std::numeric_limits<std::int64_t>::max();
  /// Z over one lap, from the pairs alone.
  double compressibility = never;
};

/// Times on the way to a stop at which only sums are wanted, so that the device need not wait there.
struct Waypoints {
  /// In order, and before the stop's.
  std::span<const double> times;
  /// Called for each, with the engine's `progress`, `totals`, `scale` and `box` as a stop there would leave
  /// them. The particles may have gone on, so it must not look at them.
  std::function<void()> visit;
};

enum class Outcome {
  /// A fraction of a second has passed and no stop was reached. The moment depends on the engine and machine.
  paused,
  time_reached,
  collisions_reached,
  compressibility_reached,
  /// Time cannot advance: the particles have no room, one has grown as wide as the box, or the range of a
  /// step or bond has grown to half a period, or a wall is crushing them. Or, with no number of collisions to
  /// end the stage, they are so
  /// close that their growth is lost in rounding.
  jammed,
  /// A number of collisions was asked for and the particles have stopped colliding, or
  /// `Engine::frozen_before`
  /// holds. Advancing again goes on.
  idle,
};

/// Sums over all particles at one moment, relative to the flow. They have the same bits on every engine and
/// device.
struct Totals {
  Integrals integrals;
  double kinetic_energy = 0;
  /// -m g . r, summed over unwrapped positions.
  double potential_energy = 0;
  Vec3 momentum{};
  /// Of all the pairs that are inside a step.
  double pair_energy = 0;
  double rotational_energy = 0;
  VolumeIntegrals by_volume{};
};

/// Every particle that is not fixed, at one moment, in id order, in the memory of `device`. Valid until the
/// engine is next used.
struct Snapshot {
  Device* device = nullptr;
  Box box;
  std::size_t size = 0;
  /// Unwrapped.
  const Vec3* position = nullptr;
  /// Relative to the flow.
  const Vec3* velocity = nullptr;
  /// With the swaps so far, but without growth: multiply the radii by `scale`.
  const Body* bodies = nullptr;
  double scale = 1;
  /// Each of these is null where it plays no part.
  const Vec3* spin = nullptr;
  /// Where the particles would be if the flow had not carried them.
  const Vec3* unconvected = nullptr;
  /// As in `State`.
  const std::uint32_t* origins = nullptr;
  const Swimmer* swimmers = nullptr;
};

/// One of a snapshot's arrays, on the host. Null gives none.
template <class Value>
std::vector<Value> download(const Snapshot& snapshot, const Value* values) {
  std::vector<Value> copy(values != nullptr ? snapshot.size : 0);
  if (!copy.empty()) snapshot.device->download(copy.data(), values, copy.size() * sizeof(Value));
  return copy;
}

/// What an engine has done since it was made or restarted.
struct Profile {
  struct Phase {
    std::string name;
    std::int64_t calls = 0;
    double seconds = 0;
  };
  /// Filled if `EngineOptions::profile` is set.
  std::vector<Phase> phases;
  /// Time that the host spent waiting for the device. It overlaps the phases.
  double waiting_seconds = 0;
  std::int64_t epochs = 0;
  /// Those of them that began with the lists of the one before.
  std::int64_t kept_lists = 0;
  std::int64_t rounds = 0;
  std::int64_t searches = 0;
  std::int64_t undone = 0;
  /// Steps and launches of `argmin`. A step is an event, or a look ahead after a long flight.
  std::int64_t steps = 0;
  std::int64_t launches = 0;
};

/// Runs one stage. The trajectory depends on the `State` alone: not on the options, the device or the stops.
class Engine {
 public:
  /// Throws `InputError`, before allocating, for a state that `begin_stage` could not have led to, or if the
  /// device has too little memory.
  Engine(const State& state, const std::shared_ptr<Device>& device, const EngineOptions& options = {});
  Engine(Engine&&) noexcept;
  Engine& operator=(Engine&&) noexcept;
  ~Engine();

  /// As making a new engine on the same device, but keeps the memory and the tuning where they still fit, so
  /// a short stage costs little. If it throws for want of memory, only another `restart` may follow.
  void restart(const State& state, const EngineOptions& options = {});

  /// Runs towards `stop`, and returns at least a few times a second. A stop time is met exactly, with every
  /// earlier event done; a collision count, just after that collision.
  Outcome advance(const Stop& stop, const Waypoints& waypoints = {});
  /// Calls `advance` until it returns something other than `paused`, or than `idle` with a stop time in
  /// reach.
  Outcome run(const Stop& stop);
  /// Whether the stop is out of reach because the particles have all but stopped moving against each other:
  /// they have cooled to the rounding of their common drift, or to the least speeds that a double can hold.
  [[nodiscard]] bool frozen_before(const Stop& stop) const;

  [[nodiscard]] const Progress& progress() const;
  /// The factor by which the radii have grown in this stage.
  [[nodiscard]] double scale() const;
  /// Its walls are at the middle of their vibration.
  [[nodiscard]] Box box() const;
  Totals totals();
  Snapshot snapshot();
  State state();
  /// As `progress`, with the present lap in the actions' sums.
  Progress progress_so_far();
  /// Those of `state`, without the cost of the rest.
  [[nodiscard]] std::vector<Capture> captures() const;
  /// The events since the last call, in order. Needs `EngineOptions::record_events`.
  std::vector<EventRecord> take_events();
  /// The virial of the events since the last call, as [bin, component of a `Tensor`]. Each event's is spread
  /// along the line between its two centres. Needs `EngineOptions::virial_bins`.
  std::vector<std::int64_t> take_binned_virial();
  [[nodiscard]] Profile profile() const;

 private:
  class Laps;
  std::shared_ptr<Device> device_;
  std::unique_ptr<Laps> laps_;
};

}  // namespace carom

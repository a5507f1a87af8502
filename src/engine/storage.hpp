#pragma once

#include "engine/body_statistics.hpp"
#include "engine/engine.hpp"
#include "engine/store/store.hpp"

namespace carom {

/// Owns the device memory behind a `Store`.
class Storage {
 public:
  /// Takes a stage's particles, into the memory of the last one's where that fits.
  void load(Device& device, const State& state, const ShellTable& table, const BodyStatistics& statistics,
            int log_capacity, const EngineOptions& options);

  static std::size_t bytes(std::size_t particles, Features features, std::size_t log_capacity,
                           bool record_events);

  /// Points a store at this memory.
  void attach(Store<>& store) const;
  /// Fills a state's arrays, straight after a `GatherState` pass.
  void download_gathered(Device& device, State& state) const;
  [[nodiscard]] std::vector<EventRecord> download_records(int count) const {
    return records_.download(count);
  }

  /// Room for what a snapshot has beyond positions and velocities.
  [[nodiscard]] Vec3* snapshot_spins() const { return snapshot_spins_.data(); }
  [[nodiscard]] Vec3* snapshot_unconvected() const { return snapshot_unconvected_.data(); }

  std::vector<std::int64_t> take_binned_virial();

 private:
  Body common_body_;
  double total_mass_ = 0;
  Buffer<Flight> flights_;
  Buffer<Id> ids_;
  PerSide<Buffer> sides_;
  Buffer<Body> bodies_;
  Buffer<Body> bodies_by_id_;
  Buffer<Wraps> wraps_by_id_;
  Buffer<LogEntry> log_entries_;
  Buffer<Flight> log_flights_;
  PerSide<Buffer> log_sides_;
  Buffer<LoggedShells> log_shells_;
  Buffer<Shell> shells_;
  Buffer<ShellIndex> outermost_shells_;
  int kind_count_ = 0;
  Buffer<std::uint16_t> kinds_by_id_;
  Buffer<double> reaches_by_id_;
  Buffer<JobCounters> counters_;
  Buffer<EventRecord> records_;
  Buffer<Wander> wanders_by_id_;
  Buffer<std::uint32_t> origins_by_id_;
  Buffer<std::int64_t> height_integrals_by_id_;
  Buffer<Vec3> snapshot_spins_;
  Buffer<Vec3> snapshot_unconvected_;
  Buffer<std::int64_t> binned_virial_;
  SpeciesTable species_;
  Scenery scenery_;
  Features features_;
  /// What those two point to.
  std::vector<Buffer<std::byte>> tables_;
};

}  // namespace carom

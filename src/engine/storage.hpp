#pragma once

#include "carom/engine.hpp"
#include "engine/body_statistics.hpp"
#include "engine/store/store.hpp"

namespace carom {

/// Owns the device memory behind a `Store`.
class Storage {
 public:
  /// Takes a stage's particles, into the memory of the last one's where that fits.
  void load(Device& device, const State& state, const ShellTable& table, const BodyStatistics& statistics,
            int log_capacity, bool record_events);

  static std::size_t bytes(std::size_t particles, Features features, std::size_t log_capacity,
                           bool record_events);

  /// Points a store at this memory.
  void attach(Store<>& store) const;
  /// Fills a state's arrays, straight after a `gather_state` job.
  void download_gathered(State& state) const;
  [[nodiscard]] std::vector<EventRecord> download_records(int count) const {
    return records_.download(count);
  }

 private:
  Body common_body_;
  double total_mass_ = 0;
  Buffer<Flight> flights_;
  Buffer<std::uint32_t> ids_;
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
};

}  // namespace carom

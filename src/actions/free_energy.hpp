#pragma once

// A stage's `free_energy`. The stage's own run shows where the sites are and how far particles stray from
// them. Tethered copies then give the integral from tethers so short that nothing collides up to that reach.
// docs/free-energy.md has the formula. Like `stop`, it changes no trajectory.

#include <memory>

#include "actions/declarations.hpp"
#include "carom/simulation.hpp"

namespace carom {

class Engine;
struct SystemOutline;

struct FreeEnergyLedger {
  /// Of the free crystal, and the time between them.
  std::int64_t samples = 0;
  double interval = 0;
  /// The particles' mean places about their centroid.
  std::vector<Vec3> sites{};
  /// In each of the next samples, the furthest that a particle is from its site; and in each of the rest,
  /// `room_for_shifts`.
  std::vector<double> strays{};
  std::vector<double> rooms{};
  /// As in `TetheredRuns::fill`. Empty while the free crystal is being sampled.
  std::vector<double> slopes{};
  std::int64_t is_done = 0;
  /// Wall-clock time in the tethered runs.
  double seconds = 0;
};

constexpr auto sections_of(const FreeEnergyLedger*) {
  return std::tuple{
      Section("samples", &FreeEnergyLedger::samples), Section("interval", &FreeEnergyLedger::interval),
      Section("sites", &FreeEnergyLedger::sites),     Section("strays", &FreeEnergyLedger::strays),
      Section("rooms", &FreeEnergyLedger::rooms),     Section("slopes", &FreeEnergyLedger::slopes),
      Section("is_done", &FreeEnergyLedger::is_done), Section("note_seconds", &FreeEnergyLedger::seconds)};
}

extern const KeyTable<FreeEnergyConfig> free_energy_keys;

/// Refuses a stage or a system whose free energy cannot be taken.
void check_free_energy_keys(const Config& config, std::size_t index, const SystemOutline& outline);

/// Measures a stage's `free_energy`, if it has that key.
class FreeEnergy {
 public:
  /// The references must outlive it. `stream` is the stage's.
  FreeEnergy(const StageConfig& stage, const System& start, std::uint64_t seed, std::uint32_t stream,
             FreeEnergyLedger& ledger);
  ~FreeEnergy();

  /// Of the next sample of the free crystal.
  [[nodiscard]] double next_time() const;
  /// Returns the cause if the particles are no crystal.
  std::string sample(Engine& engine);

  /// Whether the samples are over, and tethered runs are left.
  [[nodiscard]] bool is_integrating() const { return !ledger_.slopes.empty() && ledger_.is_done == 0; }
  /// Does some seconds of them.
  void integrate(const std::shared_ptr<Device>& device, const RunOptions& options);
  /// It falls back when more runs turn out to be needed.
  [[nodiscard]] double share_done() const;

  /// Adds the summary's value and the table, once it is done.
  void report(StageResult& result) const;

 private:
  struct Integral;

  [[nodiscard]] System crystal_at_sites() const;
  [[nodiscard]] double reach() const;
  /// The logarithm of the mean room for shifts.
  [[nodiscard]] Estimate log_room() const;
  [[nodiscard]] const Integral& integral() const;

  const StageConfig& stage_;
  const System& start_;
  std::uint64_t seed_;
  std::uint32_t stream_;
  FreeEnergyLedger& ledger_;
  /// Made when it is first needed.
  mutable std::unique_ptr<Integral> integral_;
};

}  // namespace carom

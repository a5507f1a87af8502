#pragma once

#include "carom/config.hpp"
#include "carom/measure/table.hpp"
#include "io/checkpoint.hpp"

namespace carom {

/// The stage's time at which the current block ends.
double next_block_time(const StageLedger& ledger);

/// Ends that block. When there are too many, pairs are merged and later ones are twice as long, so the
/// boundaries depend neither on the stage's length nor on the engine.
void end_block(StageLedger& ledger, const BlockMark& mark);

/// The pressure, temperature and energy of a stage, block by block.
class Thermodynamics {
 public:
  /// `now` ends a last, partial block. `start` is the system at the stage's start.
  Thermodynamics(const StageLedger& ledger, const BlockMark& now, const StageConfig& stage,
                 const System& start, const Physics& physics);

  /// Sets the averages, and adds the warnings about them.
  void summarize(StageSummary& summary) const;
  /// "ramp" if the thermostat has one, then "thermodynamics".
  [[nodiscard]] std::vector<Table> tables() const;

 private:
  /// One value a block.
  using Series = std::vector<double>;

  /// The pressure on each wall and the force on each surface, up to `to`. Those that `now` shows no force on
  /// are left out.
  void add_surfaces(const BlockMark& from, const BlockMark& to, const BlockMark& now, const Box& box,
                    double volume);

  [[nodiscard]] double mean(const Series& series) const;
  [[nodiscard]] std::optional<double> error(const Series& series) const;
  [[nodiscard]] Estimate estimate(const Series& series) const { return {mean(series), error(series)}; }
  [[nodiscard]] std::optional<Estimate> compressibility() const;
  /// Empty if the series has settled.
  [[nodiscard]] std::string drift_warning(const char* name, const Series& series) const;
  [[nodiscard]] Table ramp_table() const;

  /// Whether the physics lets the stage settle to a steady state.
  bool can_settle_;
  std::size_t whole_blocks_;
  Series middle_, duration_, temperature_, pressure_;
  /// (Z - 1) kT.
  Series excess_;
  /// Each is empty where it does not apply. Energies are for each particle.
  Series pair_energy_, surface_tension_, ramp_temperature_, ramp_energy_, viscosity_, rotational_temperature_,
      packing_fraction_;
  std::map<std::string, Series> tensor_, walls_, forces_;
};

}  // namespace carom
